"""The mapping study's methods paragraph."""

import math

from grounding.report.methods import sources
from grounding.report.methods.setups import Setup, Setups, each, values, where
from grounding.runs.grouping import group_by
from grounding.text.lists import counted, listed
from grounding.text.references import citep, citet

_SPLITS = {
    "UnseenWorlds": "the examples showed every label and the queries were new grids",
    "UnseenConcepts": "no example showed the label of a scored query",
    "Subspace": "the examples came from one region and the queries from outside it",
    "Compositions": "the examples were pure compass directions and the queries were diagonals",
    "ZeroShot": "there were no examples",
}
_WORLDS = {
    "Original": "as it is",
    "Inverted": "with every coordinate turned end for end",
    "Random": "with its points shuffled among the concepts",
    "Permuted": "with each label given another's grids",
}
_BASELINES = {
    "RandomVocab": "random tokens of GPT-2's vocabulary",
    "RandomDomain": "random answers from the space",
    "Nearest": "the nearest example's label",
    "NearestAnchor": "the nearest anchor's label",
    "BestConstant": "the best constant answer",
    "UnusedLabel": "a label that no example shows",
    "SharedWords": "a guess from the words that a label shares with the examples",
}
_REFINEMENTS = {
    "by_forms": "inflections and compounds",
    "by_length": "the names' lengths",
    "by_medians": "medians in place of means",
}
_METRICS = {
    "pair_accuracy": "Pair accuracy is the share of pairs of queries for which the answers fit "
    "the two true labels better than the same labels exchanged; a tie counts a half, so chance "
    "is 0.5.",
    "top1": "Top-1 accuracy counts the best answer as right if it is a run of the true label's "
    "whole words, or the reverse.",
    "top3": "Top-3 accuracy accepts any of the three best answers.",
    "exact_top1": "Exact accuracy needs the answer to equal the label.",
    "distance": "Distance is measured from the answer's point to the true one.",
    "error": "Error is the distance from the written point to the true one, over the answers "
    "that could be read as a point.",
}


def describe(setups: Setups) -> list[str]:
    """The sentences for some runs of the study."""
    models = [setup for setup in setups if not setup.facts["is_baseline"]]
    baselines = [setup for setup in setups if setup.facts["is_baseline"]]
    for setup in baselines:
        setup.omit("decoding")
    return [
        f"We ran the mapping experiment of {citet('patel2022mapping')}, in which a language "
        "model is given examples from a concept space as text, and is then asked about new points.",
        *map(_space, group_by(setups, sources.space).values()),
        *where(setups, _task),
        *where(setups, _split),
        *_worlds(setups),
        *where(setups, _shuffling),
        *where(setups, _wording),
        *where(setups, _nonsense),
        f"We tested {each(models, sources.model)}." if models else "",
        *where(models, _input),
        *where(models, _decoding),
        f"Baselines with no language model gave {each(baselines, _baseline)}." if baselines else "",
        *(text for key, text in _METRICS.items() if any(setup.has(key) for setup in setups)),
        *where(setups, _placing),
        *where(setups, _penalty),
        *where(setups, _other_metric),
        *where(setups, _intervals),
        f"Accuracies have Wilson intervals {citep('wilson1927interval')} at their effective "
        "sample size."
        if any(setup.has("top1") or setup.has("exact_top1") for setup in setups)
        else "",
        "" if _is_crossed(models) else "Not every combination of these settings was run.",
    ]


def _space(setups: Setups) -> str:
    # Baselines read every example, where a model may have room for fewer.
    models = [setup for setup in setups if not setup.facts["is_baseline"]] or setups
    examples = counted((setup.facts["examples"] for setup in models), "example")
    queries = counted((setup.facts["queries"] for setup in setups), "query", "queries")
    cut = [s for s in setups if s.facts["queries"] < s.facts["queries_without_limit"]]
    for setup in setups:
        setup.omit("domain.shots", "limit")
    sample = f", sampled to at most {values(cut, 'limit')} a prompt" if cut else ""
    return (
        f"On {sources.space(setups[0])}, a prompt had {examples} and a run had {queries}{sample}."
    )


def _placing(setup: Setup) -> str:
    placing = setup.facts.get("placing", {})
    if used := [words for key, words in _REFINEMENTS.items() if placing.get(key)]:
        return f"The control for shared words also used {listed(used)}."
    return ""


def _task(setup: Setup) -> str:
    return "The model was given a name and wrote its point." if setup["task"] == "locate" else ""


def _split(setup: Setup) -> str:
    if division := _SPLITS.get(setup.kind("split")):
        return f"{division.capitalize()}."
    return f"The split into examples and queries was {setup.own('split')}."


def _worlds(setups: Setups) -> list[str]:
    """Spaces can have angles of their own, so each is given all the ways that it was shown."""
    by_space = group_by(setups, sources.space)
    ways = {space: each(of_space, _world) for space, of_space in by_space.items()}
    return where(setups, lambda setup: f"The space was shown {ways[sources.space(setup)]}.")


def _world(setup: Setup) -> str:
    kind = setup.kind("world_transform")
    if kind == "Rotated":
        setup.omit("world_transform.angles")  # The prompts have them, where they are a default too.
        angles = {prompt["rotation"] for prompt in setup.run.prompts}
        return f"rotated by {listed(angles)} degrees" if setup.kind("domain") else "rotated"
    return _WORLDS.get(kind) or f"after the transform {setup.own('world_transform')}"


def _shuffling(setup: Setup) -> str:
    return "The labels were shuffled among the examples." if setup["shuffle_labels"] else ""


def _wording(setup: Setup) -> str:
    lead = "wording.locate_" if setup["task"] == "locate" else "wording."
    question, instruction = setup[f"{lead}question"], setup[f"{lead}instruction"]
    setup.omit("wording")
    prefixes = setup["domain.world_prefix"], setup["domain.answer_prefix"]
    changes = [f"began with “{instruction}”"] if instruction else []
    if question:
        changes.append(f"asked “{question.replace('{prefix}', prefixes[0] or '{prefix}')}”")
    else:
        changes += [f"put “{prefixes[0]}” before each point"] if prefixes[0] else []
        is_usual = prefixes[1] in (None, "Answer:") or setup["task"] == "locate"
        changes += [] if is_usual else [f"put “{prefixes[1]}” before each label"]
    return f"The prompt {' and '.join(changes)}.".replace("\n", " / ") if changes else ""


def _nonsense(setup: Setup) -> str:
    return "Made-up words stood in place of the labels." if setup["domain.nonsense"] else ""


def _input(setup: Setup) -> str:
    if setup.kind("model") == "Masked":
        if setup["model.setting"] != "fine-tuned":
            shown = (
                "the first examples" if setup["model.setting"] == "in-context" else "no examples"
            )
            return f"A masked model read {shown}, and filled one mask after the query."
        return (
            f"A masked model was fine-tuned on each prompt's examples (AdamW, learning rate "
            f"{setup['model.learning_rate']:g}, {counted([setup['model.epochs']], 'epoch')}, "
            f"batches of {setup['model.batch_size']}), and filled one mask after the query."
        )
    if setup["model.chat"] or setup["model.endpoint"] == "chat":
        return "The examples were given as the turns of a chat."
    return ""


def _decoding(setup: Setup) -> str:
    kind = setup.kind("decoding")
    if setup.kind("model") == "Masked":
        setup.omit("decoding")
        return "The answers were the likeliest word pieces."
    if kind == "Pairs":
        return (
            f"Queries were put in groups of {setup['decoding.group']}, and each was scored by "
            "the log-probability of its group's labels."
        )
    if kind == "Ranked":
        kept = f", and the best {top} were kept" if (top := setup["decoding.top"]) else ""
        return f"Labels were ranked by log-probability, with no normalisation for length{kept}."
    if kind not in ("Greedy", "Nucleus", "Beam"):
        return f"The decoding was {setup.own('decoding')}."
    length = f"of up to {counted([setup['decoding.max_tokens']], 'token')}"
    if setup["task"] == "locate":
        length += ", or as many as the longest point needs,"
    if kind == "Greedy":
        return f"One answer {length} was decoded greedily."
    if kind == "Beam":
        return (
            f"The likeliest {counted([setup['decoding.answers']], 'answer')} {length} came from "
            f"a beam search of width {setup['decoding.width']}."
        )
    return (
        f"We drew {counted([setup['decoding.samples']], 'answer')} {length} by nucleus sampling "
        f"{citep('holtzman2019nucleus')} at p = {setup['decoding.top_p']:g} and temperature "
        f"{setup['decoding.temperature']:g}."
    )


def _baseline(setup: Setup) -> str:
    return _BASELINES.get(setup.kind("model")) or f"the answers of {setup.own('model')}"


def _penalty(setup: Setup) -> str:
    penalty = setup["domain.penalty"]
    if not setup.has("distance"):
        return ""
    distance = "beyond any two concepts" if penalty is None else f"of {penalty:g}"
    return f"An answer that is no label counted as a distance {distance}."


def _other_metric(setup: Setup) -> str:
    if setup.kind("metric") == "Ratings":
        return f"Answers were also scored by the human ratings of {citet('logan1996spatial')}."
    return "" if setup.kind("metric") else f"Answers were scored by {setup.own('metric')}."


def _intervals(setup: Setup) -> str:
    if setup.kind("split") == "ZeroShot":
        return "The 95% intervals cover the queries."
    if setup["prompts"] == 1:
        return "The examples were drawn once, so 95% intervals cover the queries alone."
    return (
        f"The examples were drawn {setup['prompts']} times, and 95% intervals cover both the "
        "queries and those draws."
    )


def _is_crossed(setups: Setups) -> bool:
    keys = ("model", "domain", "split", "world_transform", "decoding", "wording", "task")
    combinations = {tuple(s[key] for key in (*keys, "shuffle_labels", "seed")) for s in setups}
    sizes = (len(set(column)) for column in zip(*combinations, strict=True))
    return not setups or len(combinations) == math.prod(sizes)
