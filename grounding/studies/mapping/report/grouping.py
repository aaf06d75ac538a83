"""What a mapping run is, as far as that decides which others it is compared with."""

from collections.abc import Iterable, Sequence

from grounding.runs.folder import Run
from grounding.text.sentences import say

# The settings that a table's rows and columns stand for.
AXES = ("domain", "split", "world_transform", "shuffle_labels", "model")
SHUFFLED = ", shuffled labels"
WORLDS = ("original", f"original{SHUFFLED}", "rotated", "inverted", f"inverted{SHUFFLED}",
          "random", "permuted")  # fmt: skip


def world_of(run: Run) -> str:
    """The name of a run's world, which says so if the examples' labels were shuffled."""
    is_shuffled = run.facts["settings"].get("shuffle_labels")
    return run.titles["world_transform"] + (SHUFFLED if is_shuffled else "")


def examples_kept(run: Run) -> str:
    """Such as "7 of 60 examples", if `overflow=drop` left a model with fewer. Otherwise ""."""
    if run.facts["settings"].get("overflow") != "drop" or run.facts["is_baseline"]:
        return ""
    short = run.facts.get("examples_short")
    return say("mapping.examples_kept", **short) if short else ""


def language_models(runs: Iterable[Run]) -> list[Run]:
    """The runs that are not of a baseline."""
    return [run for run in runs if not run.facts["is_baseline"]]


def queries_scored(run: Run) -> int:
    """How many queries the main scores count. A run may also ask about labels that it showed."""
    return sum(item["headline"] for item in run.items)


def weight(runs: Sequence[Run]) -> tuple[int, bool, int]:
    """How much a set of runs has to show: its models first, and then its answers."""
    models = {run.titles["model"] for run in language_models(runs)}
    has_pairs = any("pair_accuracy" in run.metrics for run in runs)
    return len(models), has_pairs, sum(len(run.items) for run in runs)


def accuracy_key(runs: Iterable[Run]) -> str | None:
    """The Top-1 that all these runs have."""
    shared = [{key for key, interval in run.metrics.items() if interval["n"]} for run in runs]
    return next(
        (key for key in ("top1", "exact_top1") if all(key in keys for keys in shared)), None
    )
