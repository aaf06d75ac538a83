"""Values on which a few rows would decide a least-squares fit, and the transforms that mend it."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from grounding.errors import require
from grounding.text.sentences import note

Transform = Literal["log", "rank"]

_FALSE_ALARMS = 0.001  # How often normal values may have an outlier, by Grubbs's test.
_TAIL = 0.05  # So large a share of normal values holds 28% of their variance.
_HEAVY = 2 / 3
_FEWEST_FOR_A_TAIL = 20


class Lopsided(NamedTuple):
    """An axis whose variance lies mostly in a few rows.

    Attributes:
        axis: Its name, or "" for the values of pairs.
        name: The row or the pair that holds most of the variance, or None for a heavy tail.
        sentence: What to tell the user.
    """

    axis: str
    name: str | None
    sentence: str


def find_lopsided(
    axis: str,
    values: NDArray[np.float64],
    name_at: Callable[[int], str],
    can_be_mended: bool,
    noun: str = "axis",
) -> Lopsided | None:
    """What rules these values, if anything. The sentence names settings if they `can_be_mended`."""
    squares = np.square(values - values.mean())
    if not squares.any():
        return None
    shares, farthest = squares / squares.sum(), int(squares.argmax())
    transforms = ["log", "rank"] if values.min() > 0 else ["rank"]
    name = name_at(farthest)
    figures = {
        "axis": axis,
        "noun": noun,
        "name": name,
        "value": float(values[farthest]),
        "transforms": transforms if can_be_mended else [],
    }
    alike = values == values[farthest]  # A code for a missing value often stands in several rows.
    if shares[alike].sum() > 0.5 and _stands_apart(values[farthest], values[~alike], alike.sum()):
        others, share = alike.sum() - 1, shares[alike].sum()
        return Lopsided(axis, name, note("spaces.outlier", others=others, share=share, **figures))
    count = max(2, math.ceil(_TAIL * len(values)))
    held = np.sort(shares)[-count:].sum()
    is_a_flag = len(np.unique(values)) == 2  # No transform would change it.
    if len(values) < _FEWEST_FOR_A_TAIL or held <= _HEAVY or is_a_flag:
        return None
    sentence = note("spaces.heavy_tail", count=count, total=len(values), share=held, **figures)
    return Lopsided(axis, None, sentence)


def _stands_apart(value: float, others: NDArray[np.float64], uses: int) -> bool:
    """Whether it is an outlier, and not the rarer end of a scale with two or three steps."""
    if len(others) <= max(uses, 2) or (uses > 1 and len(np.unique(others)) < 3):
        return False
    limit = stdtrit(len(others) - 1, 1 - _FALSE_ALARMS / (2 * len(others)))
    return bool(abs(value - others.mean()) > limit * others.std(ddof=1))


def transformed(
    values: NDArray[np.float64], transform: Transform, name_at: Callable[[int], str]
) -> NDArray[np.float64]:
    """Ranks, of which ties take the mean, or logarithms rounded to five digits of their range."""
    if transform == "rank":
        from scipy.stats import rankdata  # Late: it is slow to import.

        return np.asarray(rankdata(values), dtype=float)
    lowest = int(values.argmin())
    require(
        values[lowest] > 0,
        f"domain.transform=log needs values above 0, but {name_at(lowest)!r} has "
        f"{values[lowest]:g}. Set domain.transform=rank, or domain.missing if that marks a gap.",
    )
    logarithms = np.log10(values)
    return logarithms.round(4 - math.floor(math.log10(np.ptp(logarithms) or 1)))
