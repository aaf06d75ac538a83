"""The geometry study's methods paragraph."""

from grounding.report.methods import sources
from grounding.report.methods.setups import Setup, Setups, each, where
from grounding.text.lists import counted, listed
from grounding.text.references import citep

_HELD_OUT = {
    "concepts": "held-out concepts",
    "words": "held-out concepts that share no word with a training concept",
    "groups": "held-out groups of concepts",
}
_RUNGS = {
    "spelling": "counts of the names' character n-grams (lengths 1 to 4)",
    "controls": "the controls",
    "untrained": "the same architecture with random weights",
    "embeddings": "the model's input embeddings",
    "group": "the centroid of each concept's group",
}


def describe(setups: Setups) -> list[str]:
    """The sentences for some runs of the study."""
    return [
        "We asked whether a model's representations of concept names hold the concepts' true "
        "positions.",
        _spaces(setups),
        f"We tested {each(setups, sources.model)}.",
        *where(setups, _states),
        *where(setups, _probe),
        f"Representational similarity {citep('kriegeskorte2008rsa')} is Spearman's correlation "
        "between the true distances and the cosine distances of standardised states.",
        *where(setups, _neighbours),
        "Distances are compared at the best layer, with intervals that hold for all layers at "
        "once.",
        *where(setups, _sample),
        *where(setups, _ladder),
        *where(setups, _added),
        *where(setups, _transfer),
        *where(setups, _within),
        *where(setups, _tests),
    ]


def _spaces(setups: Setups) -> str:
    for setup in setups:
        setup.omit("limit")
    concepts = counted((setup.facts["items"] for setup in setups), "concept")
    return f"We took {concepts} from {sources.spaces(setups)}."


def _states(setup: Setup) -> str:
    carriers, pooling = setup["carriers"], setup["pooling"]
    if not setup.facts.get("reads_carriers", True):
        return "The model gave one vector for each name, with no sentence around it."
    state = "the mean over its tokens" if pooling == "mean" else "that of its last token"
    sentences = listed(f"“{carrier}”" for carrier in carriers)
    averaged = "averaged over" if len(carriers) > 1 else "in"
    stop = "" if sentences.endswith(".”") else "."
    return f"A name's state at each layer was {state}, {averaged} {sentences}{stop}"


def _probe(setup: Setup) -> str:
    setup.omit("folds", "hold_out")
    if not setup.has("probe_r2"):
        return "There were too few concepts, or too few rated pairs, for a probe."
    folds = len(setup.facts["chosen_layers"]["probe_r2"])  # Few groups make fewer than asked.
    held_out = _HELD_OUT[setup["hold_out"]]
    return (
        f"A ridge regression from standardised states to coordinates was scored by its R² on "
        f"{held_out}, in {folds} folds, with the layer and the penalty chosen within each "
        "training set."
    )


def _neighbours(setup: Setup) -> str:
    if not setup.has("neighbours"):
        setup.omit("neighbours")
        return "Few pairs were rated, so the correlation over those decided the verdict."
    count = min(setup["neighbours"], setup.run.metrics["rsa"]["n"] // 3)
    return (
        f"Neighbour overlap {citep('huh2024platonic')} is the share of each concept's {count} "
        "nearest on which the two spaces agree."
    )


def _sample(setup: Setup) -> str:
    # With train_on, only the probe's own concepts are compared in pairs.
    count = setup.run.metrics["probe_r2"]["n"] if setup.has("probe_r2") else setup.facts["items"]
    if count <= setup["sample"]:
        return ""
    return f"These and the permutation tests used a sample of {setup['sample']:,} concepts."


def _ladder(setup: Setup) -> str:
    setup.omit("untrained", "predict")
    rungs = {rung: words for rung, words in _RUNGS.items() if setup.has(f"rsa_{rung}")}
    if setup.facts["identity"]["protocol"] > 1:
        rungs["spelling"] += " with their lengths"
    return f"The same analysis was applied to {listed(rungs.values())}."


def _added(setup: Setup) -> str:
    setup.omit("controls", "language")
    controls = setup.facts.get("controls", [])
    said = f"The controls were {listed(controls)}. Any single number also entered by its ranks."
    sentences = [said] if controls else []
    if setup.has("probe_r2_added"):
        sentences.append(
            "Added R² is the held-out gain from stacking the states' predictions on those of "
            f"spelling{' and the controls' if controls else ''}, with no negative weight."
        )
    return " ".join(sentences)


def _transfer(setup: Setup) -> str:
    setup.omit("train_on")
    if not (groups := setup.facts.get("train_on")):
        return ""
    return (
        f"The probe was fitted on {listed(groups)} alone. Each other group was scored by "
        "Pearson's r within folds, on concepts that the fit had not seen."
    )


def _within(setup: Setup) -> str:
    if not setup.has("within_r"):
        return ""
    return "Within-word r correlates predictions and truth about the mean of each word's rows."


def _tests(setup: Setup) -> str:
    over = "concepts"
    if setup.has("probe_r2") and setup["hold_out"] != "concepts":
        units = "groups" if setup["hold_out"] == "groups" else "sets of names that share a word"
        over = f"{units} for the probe, and over concepts otherwise"
    return (
        f"Intervals are 95% jackknife intervals over {over}, and a score counts as above chance "
        f"only if it also passes a test with {setup['permutations']:,} permutations."
    )
