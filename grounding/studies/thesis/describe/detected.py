"""Pairs whose boxes come from a detector."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.statistics import Interval, mean_of
from grounding.studies.thesis.datasets.base import Box, Pair, Photo, Triple
from grounding.studies.thesis.describe.tables import MODEL_KEYS, mean_over_words
from grounding.studies.thesis.vision.boxes import area, iou
from grounding.studies.thesis.vision.detection import Detection
from grounding.text.sentences import say

_WHOLE: Box = (0.0, 0.0, 1.0, 1.0)
_FOUND_AT = 0.5  # The usual intersection over union.
_MOST_THINGS = 3


def with_detected_boxes(photo: Photo, things: Sequence[Detection]) -> Photo:
    """Each given box gives way to the detected one most like it, or else to the whole image.

    The given box only says which thing a description is about. The model never sees it.
    """

    def nearest(given: Box) -> Box:
        touching = [thing.box for thing in things if iou(thing.box, given)]
        return max(touching, key=lambda box: iou(box, given), default=_WHOLE)

    pairs = [Pair(p.triple, nearest(p.target_box), nearest(p.landmark_box)) for p in photo.pairs]
    return replace(photo, pairs=pairs)


def with_detected_pairs(photo: Photo, things: Sequence[Detection]) -> Photo:
    """Each two of the surest things, the smaller as the target; or one thing and the scene."""
    named = [(thing.label, thing.box) for thing in things[:_MOST_THINGS]]
    if len(named) == 1:
        named.append(("the scene", _WHOLE))
    named.sort(key=lambda thing: area(thing[1]))
    pairs = [
        Pair(Triple(a, "", b), one, other)
        for (a, one), (b, other) in itertools.combinations(named, 2)
    ]
    return replace(photo, pairs=pairs)


def compare(
    given: Sequence[Record], detected: Sequence[Record], model: str
) -> tuple[dict[str, Interval], Measures]:
    """Metrics and a table, from the items of the same pairs with given and with detected boxes."""
    table = Measures(
        "Loss per word with a detector's boxes",
        "Model",
        MODEL_KEYS,
        note=say("training.describe.detector_table", overlap=_FOUND_AT),
    )
    items: list[Record] = []
    for before, after in zip(given, detected, strict=True):
        rise = [b - a for a, b in zip(before["losses"], after["losses"], strict=True)]
        is_found = min(map(iou, before["boxes"], after["boxes"])) >= _FOUND_AT
        items.append(before | {"rise": rise, "found": is_found})
    metrics = {
        "loss_detected": mean_over_words(detected),
        "detected_rise": mean_over_words(items, key="rise"),
        "pairs_found": mean_of([i["found"] for i in items], [i["photo"] for i in items]),
        "detected_rise_where_found": mean_over_words([i for i in items if i["found"]], key="rise"),
    }
    columns = ("Loss", "Rise over given boxes", "Pairs found", "Rise where found")
    for column, value in zip(columns, metrics.values(), strict=True):
        table.add(model, column, value)
    return metrics, table
