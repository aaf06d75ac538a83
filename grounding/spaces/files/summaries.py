"""Rows such as Total and Mean, which summarise a table and are none of its concepts."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from grounding.spaces.domain import Array, World
from grounding.spaces.text import normalise

_TOTALS = {"total", "totals", "grand total"}
_SUMMARIES = _TOTALS | {"sum", "average", "mean"}
_STATISTICS = _SUMMARIES | {"sd", "std", "stdev", "se", "median", "min", "max", "n", "count"}
_TOLERANCE = 0.05  # Of a sum or an SD, since a row may have been edited after the summary was made.


def find_summaries(
    names: Mapping[int, str], points: Mapping[int, World]
) -> tuple[set[int], list[int]]:
    """The numbers of the summary rows, and of the rows that are only named like one.

    They are closing rows such as Mean and SD, or a total above the others. Both arguments go by a
    row's number, and `points` lacks the rows that could not be read.
    """
    numbers = list(names)
    closing = list(itertools.takewhile(lambda n: normalise(names[n]) in _STATISTICS, numbers[::-1]))
    opening = numbers[:1] if normalise(names[numbers[0]]) in _TOTALS else []
    suspects = {*opening, *closing}
    if not suspects:
        return set(), []
    others = np.array([point for number, point in points.items() if number not in suspects])
    summaries, namesakes = set[int](), list[int]()
    for run in (opening, closing):
        named = [n for n in run if n in points and normalise(names[n]) in _SUMMARIES]
        if len(others) and any(_summarises(points[number], others) for number in named):
            summaries.update(run)
        else:
            namesakes += named
    return summaries, sorted(namesakes)


def _summarises(point: Sequence[float], others: Array) -> bool:
    """Whether at least half of its values are their column's sum or mean, up to rounding."""
    decimals = [len(np.format_float_positional(x).partition(".")[2]) for x in point]
    rounding, sums = 0.5 / 10.0 ** np.array(decimals), np.nansum(others, axis=0)
    is_sum = abs(point - sums) <= rounding + _TOLERANCE * abs(sums)
    is_mean = abs(point - np.nanmean(others, axis=0)) <= rounding + _TOLERANCE * np.nanstd(
        others, axis=0
    )
    return bool((is_sum | is_mean).mean() >= 0.5)
