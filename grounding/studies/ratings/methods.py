"""The ratings study's methods paragraph."""

from grounding.report.methods import sources
from grounding.report.methods.setups import Setup, Setups, each, where
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.studies.ratings.findings import MARGIN
from grounding.text.escaping import one_line
from grounding.text.lists import counted, listed

_MOST_QUOTED = 3


def describe(setups: Setups) -> list[str]:
    """The sentences for some runs of the study."""
    return [
        f"We asked {each(setups, sources.model)} for ratings.",
        *map(_rated, group_by(setups, _has_pairs).values()),
        *where(setups, _questions),
        *where(setups, _examples),
        *where(setups, _second_wording),
        *where(setups, _rating),
        *where(setups, _predicted),
        *where(setups, _agreement),
        *where(setups, _verdict),
    ]


def _has_pairs(setup: Setup) -> bool:
    return setup.kind("domain") == "Matrix"


def _rated(setups: Setups) -> str:
    for setup in setups:
        setup.omit("limit")
    if not (scored := [setup for setup in setups if "domain" in setup.titles]):
        return ""
    counts = [setup.run.metrics["spearman"]["n"] for setup in scored]
    if _has_pairs(scored[0]):
        files = each(scored, lambda setup: setup.file_name("domain.path"))
        return f"We took {counted(counts, 'pair')} from {files}, and asked each in both orders."
    return f"We took {counted(counts, 'concept')} from {sources.spaces(scored)}."


def _first_prompts(setup: Setup) -> list[list[Record]]:
    """For each axis, the first prompt of each wording."""
    firsts = (prompt for prompt in setup.run.prompts if prompt["prompt"] == 0)
    return list(group_by(firsts, lambda prompt: prompt["axis"]).values())


def _quoted(prompts: list[Record]) -> str:
    def quote(prompt: Record) -> str:
        text = one_line(f"{prompt['instruction']} {prompt['question']}".strip())
        low, *between, high = prompt["scale"]
        return f"“{text}” ({low} {'to' if between else 'or'} {high})"

    if len(prompts) > _MOST_QUOTED:
        return f"one for each of {len(prompts)} axes, such as {quote(prompts[0])}"
    return listed(map(quote, prompts))


def _questions(setup: Setup) -> str:
    setup.omit("question", "questions", "instruction", "scale")
    mains = [wordings[0] for wordings in _first_prompts(setup)]
    return f"The {'questions were' if mains[1:] else 'question was'} {_quoted(mains)}."


def _examples(setup: Setup) -> str:
    setup.omit("examples", "prompts", "shuffle_labels")
    if not (shown := len(setup.run.prompts[0]["examples"])):
        return "No examples were shown."
    shuffled = ", with their answers shuffled among them" if setup["shuffle_labels"] else ""
    return (
        f"Each of {counted([setup['prompts']], 'prompt')} showed {counted([shown], 'example')} "
        f"that spanned the scale and were not rated in it{shuffled}. Ratings were averaged over "
        "the prompts, after each prompt's offset was removed."
    )


def _second_wording(setup: Setup) -> str:
    seconds = [wordings[1] for wordings in _first_prompts(setup) if wordings[1:]]
    return f"A second wording, with no examples, was {_quoted(seconds)}." if seconds else ""


def _rating(setup: Setup) -> str:
    samples = counted([setup["samples"]], "answer")
    if setup.facts["is_sampled"]:
        return f"A rating was the mean of {samples} sampled for each query, of those on the scale."
    return "A rating was the mean of the scale's answers, weighted by their probabilities."


def _predicted(setup: Setup) -> str:
    return f"The names in {setup.file_name('predict')} were rated." if setup["predict"] else ""


def _agreement(setup: Setup) -> str:
    if "spearman" not in setup.run.metrics:
        return ""
    units = "pairs that share a concept" if _has_pairs(setup) else "the sample of concepts"
    draws = " and for the draw of examples" if "spearman_best_prompt" in setup.run.metrics else ""
    return f"Agreement is Spearman's ρ, with 95% intervals that allow for {units}{draws}."


def _verdict(setup: Setup) -> str:
    if "spearman" not in setup.run.metrics:
        return ""
    controls = [setup["controls"]] if isinstance(setup["controls"], str) else setup["controls"]
    cheaper = " and ".join(filter(None, ["the names' character n-grams", listed(controls or ())]))
    fit = "a regression on all pairs" if _has_pairs(setup) else "ridge fits on the other rows"
    if controls and not _has_pairs(setup):
        fit += " and a regression on any controls that are single numbers"
    return (
        f"What {cheaper} predict of people's values and of the ratings, in {fit}, was partialled "
        "out. A property counts as expressed if, in some wording, ρ is above 0 and the partial ρ "
        f"is above {MARGIN} times the share of the ratings' variance that those fits predict. It "
        f"counts as not expressed if no wording leaves room for {MARGIN} more than that."
    )
