"""A model's time by its finished runs, which are the only guide where nothing can be timed."""

from grounding.models.decoding import Decoding
from grounding.runs.facts import Facts
from grounding.runs.planning import Planner, Work


def runs_of(model: str, planner: Planner) -> list[Facts]:
    """The facts of the finished runs in which the model of this title computed something."""
    return [f for f in planner.earlier_runs if f["options"].get("model") == model and f["computed"]]


def like_earlier_runs(model: str, decoding: Decoding | None, count: int, planner: Planner) -> Work:
    """The time for `count` inputs, at the pace of the runs with this decoding."""
    title = decoding.title if decoding else None
    alike = [f for f in runs_of(model, planner) if f["options"].get("decoding") == title]
    if not alike:
        how = f" with decoding={title}" if title else ""
        reason = (
            f"The speed of {model} is unknown until it has run{how}. Run one job with a "
            "small limit and the same out, and the plan will go by that."
        )
        return Work(seconds=None, basis=[reason])
    known = sum(facts["computed"] for facts in alike)
    each = sum(facts["inference_seconds"] for facts in alike) / known
    basis = f"{model} goes by the {known:,} inputs of its earlier runs, at {each:.2g} s each."
    return Work(seconds=count * each, basis=[basis])
