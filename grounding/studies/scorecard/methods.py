"""The scorecard's one paragraph of methods. Each run's own folder has its study's in full."""

from grounding.report.methods import sources
from grounding.report.methods.setups import Setup, Setups, each, values, where
from grounding.report.scorecard.grid import QUESTIONS
from grounding.report.scorecard.table import sizes
from grounding.runs.findings import Finding
from grounding.runs.grouping import group_by
from grounding.text.lists import counted


def describe(setups: Setups) -> list[str]:
    """The sentences for the runs of all three studies."""
    for setup in setups:
        setup.omit("limit", "verdict_only", "untrained", "tested")
    by_study = group_by(setups, lambda setup: setup.titles["study"])
    writers = {"geometry": _encoded, "ratings": _expressed, "steering": _used}
    return [
        f"We tested {each(setups, sources.model)} on {sources.spaces(setups)}.",
        *(write(by_study[study]) for study, write in writers.items() if study in by_study),
        "A reply is yes if its 95% intervals lie above the level of no effect, no if they rule out "
        "a small effect, and otherwise “cannot tell”. Within each model and question, a yes also "
        "had to hold at a false discovery rate of 5% over the properties (Benjamini-Hochberg). "
        "Any comparison of two models, or of two families of properties, is by paired differences "
        "on the concepts that they share.",
    ]


def _encoded(setups: Setups) -> str:
    has_untrained = [_has_untrained(setup) for setup in setups]
    where = "" if all(has_untrained) else ", where it was run"
    untrained = f" and the same network with random weights{where}" if any(has_untrained) else ""
    ways = []
    for measure, findings in group_by(_findings(setups), lambda finding: finding.measure).items():
        ways.append(
            "a ridge probe on the hidden states of a name predicts it for held-out concepts (R², "
            f"{sizes(findings)}, {values(setups, 'folds')} folds, with the layer and the penalty "
            "chosen within each training set)"
            if "R²" in measure
            else "the distances between the names' hidden states follow the true ones (Spearman's "
            f"ρ, {sizes(findings)}, at the best layer)"
        )
    return (
        f"A property counts as encoded if {' or if '.join(ways)}, better than the same analysis "
        f"of the name's spelling{untrained}."
    )


def _expressed(setups: Setups) -> str:
    sentences = [
        "It counts as expressed if the model's own ratings follow the true values (Spearman's ρ, "
        f"{sizes(_findings(setups))}), also with what spelling predicts partialled out.",
        *where(setups, _rating),
    ]
    if any(key.endswith("spearman_words") for setup in setups for key in setup.run.metrics):
        sentences.append(
            "A built-in property was also asked as a choice between two words, with no examples. "
            "A yes in either wording counts, and a no needs both."
        )
    return " ".join(sentences)


def _rating(setup: Setup) -> str:
    how = (
        "sampled answers"
        if setup.facts["is_sampled"]
        else "answers, weighted by their probabilities"
    )
    return f"A rating is the mean of a scale's {how}, {_prompts([setup])}."


def _prompts(setups: Setups) -> str:
    """A small table gives fewer examples than were asked for."""
    for setup in setups:
        setup.omit("examples", "prompts")
    if not any(shown := [len(setup.run.prompts[0]["examples"]) for setup in setups]):
        return "with no examples"
    prompts = counted((setup["prompts"] for setup in setups), "prompt")
    return f"over {prompts} of {counted(shown, 'example')}"


def _used(setups: Setups) -> str:
    tested = f"{edited}, held out, " if (edited := sizes(_findings(setups))) else ""
    return (
        "It counts as used if moving a name's state along the property's regression pattern, and "
        "along the probe's weights, each shifts its rating by over 0.05 of the natural slope "
        f"({tested}{_prompts(setups)}), and by more than {values(setups, 'shuffles')} directions "
        "fitted to shuffled values. The score is the pattern's shift, at a layer chosen on other "
        "concepts. Ratings that do not follow the truth leave nothing to move, and give “cannot "
        "tell”."
    )


def _has_untrained(setup: Setup) -> bool:
    return any(key.endswith("_untrained") for key in setup.run.metrics)


def _findings(setups: Setups) -> list[Finding]:
    found = (finding for setup in setups for finding in setup.run.findings if finding.is_main)
    return [finding for finding in found if finding.question in QUESTIONS]
