"""Why an answer is right or wrong, from what its run recorded."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from grounding.runs.options import Record
from grounding.spaces.text import normalise
from grounding.text.numbers import number

Outcome = Literal["right", "wrong", "unjudged"]


class Judgement(NamedTuple):
    """An answer's outcome, and the reason for it in a sentence."""

    outcome: Outcome
    reason: str


def is_right(item: Record) -> bool | None:
    """By Top-1, or else by exact match. None if the run's metric has neither."""
    found = (item["scores"].get(key) for key in ("top1", "exact_top1"))
    return next((bool(score) for score in found if score is not None), None)


def judge(item: Record, labels: Collection[str], shown: Collection[str]) -> Judgement:
    """Judge a query's best answer. `labels` are all, and `shown` the examples', both normalised."""
    outcome, reason = _judge(item, labels, shown)
    aside = " The main scores leave this query out, since its label is not the held-out one."
    return Judgement(outcome, reason if item["headline"] else reason + aside)


def _judge(item: Record, labels: Collection[str], shown: Collection[str]) -> Judgement:
    scores, best, gold = item["scores"], item["answers"][0]["text"], normalise(item["gold"])
    if "located" in item:
        if item["located"] is None:
            return Judgement("wrong", "It is not a point of this space.")
        if scores["error"] == 0:
            return Judgement("right", "It is the true point.")
        return Judgement("unjudged", "It is a point, and is scored by its distance.")
    if (right := is_right(item)) is None:
        if "gold_probability" in scores and "top1" in scores:
            place = 1 + [answer["text"] for answer in item["answers"]].index(gold)
            reason = (
                f"Of the {len(item['answers'])} labels offered, the true one is number {place}."
            )
            return Judgement("unjudged", reason)
        given = (f"{key} is {float(value):g}" for key, value in scores.items() if value is not None)
        return Judgement("unjudged", f"This run's metric has no Top-1. Here {', '.join(given)}.")
    if right:
        if best == gold:
            return Judgement("right", "It is the true label.")
        relation = "is part of" if best in gold else "contains" if gold in best else "matches"
        return Judgement("right", f"It {relation} the true label, which counts for Top-1 only.")
    return Judgement("wrong", _fault(item, best, labels, shown))


def distance_of(item: Record) -> str:
    """How far the answer lies from the truth, if it has a place."""
    distance = item["scores"].get("error", item["scores"].get("distance_in_domain"))
    return number(distance, "distance") if distance else ""


def _fault(item: Record, best: str, labels: Collection[str], shown: Collection[str]) -> str:
    if not best:
        return "It is empty."
    if item["scores"].get("any_valid"):
        return "It is also true of this grid, but is not the label that was asked for."
    if best in shown:
        return "It is another label, copied from an example."
    return "It is another label." if best in labels else "It is none of the labels."
