"""From a file's values for pairs to one symmetric matrix of dissimilarities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from grounding.spaces.ceilings import split_half_reliability
from grounding.spaces.domain import Array
from grounding.spaces.files.judgements import Judgements
from grounding.spaces.files.loaded import Problems
from grounding.spaces.files.sheet import Unreadable
from grounding.spaces.tails import Lopsided, Transform, find_lopsided, transformed
from grounding.text.sentences import note, say

ValueKind = Literal["similarities", "distances"]

_REMEDY = "Set domain.values=similarities or domain.values=distances."
_NAMES_CHECKED = 200  # For the triangle inequality, which takes n³ steps.


@dataclass(frozen=True)
class Dissimilarities:
    """People's values for each pair of `names`, with shape (n, n), and NaN for a missing pair.

    `reliability` is that of the raters' means, if the file names enough raters to tell.
    """

    names: Sequence[str]
    values: Array
    reliability: float | None
    highest_similarity: float | None
    lopsided: Sequence[Lopsided]
    notes: Sequence[str]
    problems: Problems = field(default_factory=Problems)


def as_dissimilarities(
    read: Judgements, kind: ValueKind | None, transform: Transform | None
) -> Dissimilarities:
    """The mean for each pair, in the order of the sorted names. `kind` may be left to the file."""
    size, notes = len(read.names), list[str]()
    sums, counts = np.zeros((2, size, size))
    np.add.at(sums, (read.first, read.second), read.values)
    np.add.at(counts, (read.first, read.second), 1)
    if read.raters is None:
        notes += _reconcile_halves(sums, counts)
    with np.errstate(invalid="ignore"):
        means = (sums + sums.T) / (counts + counts.T)
    diagonal = means.diagonal().copy()
    np.fill_diagonal(means, np.nan)
    if np.nanmin(means) == np.nanmax(means):
        raise Unreadable("all its pairs have the same value.")
    evident, reason = _evident_kind(means, diagonal, read.heading)
    if kind is None and evident is None:
        raise Unreadable(f"its values could be similarities or distances. {_REMEDY}")
    if kind == "distances" and evident == "similarities":
        raise Unreadable(f"its values cannot be distances, since {reason}. Check domain.values.")
    if kind is None:
        notes.append(note("spaces.kind_of_values", kind=evident, reason=reason))
    are_similarities, top = (kind or evident) == "similarities", float(read.values.max())
    if transform:
        means = _transformed(read.names, means, transform)
        top = float(np.nanmax(means))
        means = top - means if are_similarities else means - np.nanmin(means)
        notes.append(note("spaces.transformed_pairs", transform=transform))
    elif are_similarities:
        means = top - means
        notes.append(note("spaces.from_similarities", highest=top))
    elif np.nanmin(means) < 0:
        notes.append(note("spaces.negative_distances", added=-np.nanmin(means)))
    np.fill_diagonal(means, 0)
    if missing := np.isnan(means).sum() // 2:
        notes.append(note("spaces.unrated_pairs", missing=missing, total=size * (size - 1) // 2))
    if read.raters is None and counts.max() > 1:
        notes.append(note("spaces.repeated_pairs"))
    order = sorted(range(size), key=read.names.__getitem__)
    values = _rounded(means[np.ix_(order, order)])
    lopsided = [] if transform else _lopsided(read, are_similarities)
    highest = top if are_similarities else None
    return Dissimilarities(sorted(read.names), values, _reliability(read), highest, lopsided, notes)


def _transformed(names: Sequence[str], means: Array, transform: Transform) -> Array:
    rows, columns = np.nonzero(np.triu(~np.isnan(means), 1))
    values = transformed(
        _rounded(means[rows, columns]),
        transform,
        lambda pair: f"{names[rows[pair]]} – {names[columns[pair]]}",
    )
    changed = means.copy()
    changed[rows, columns] = changed[columns, rows] = values
    return changed


def _lopsided(read: Judgements, are_similarities: bool) -> list[Lopsided]:
    """From single judgements, in which a code for a gap is not yet averaged away."""
    pairs = np.flatnonzero(read.first != read.second)
    found = find_lopsided("", read.values[pairs], lambda i: read.name_of_pair(pairs[i]), True)
    # A few very similar pairs are usual, and only put some points close together.
    return [found] if found and (found.name or not are_similarities) else []


def _rounded(means: Array) -> Array:
    """So that the order of the sums breaks no tie."""
    return means.round(12 - int(np.log10(np.nanmax(np.abs(means)))))


def _reconcile_halves(sums: Array, counts: Array) -> list[str]:
    """Notes on pairs that have a value in both orders. A half of zeros is removed, in place."""
    rows, columns = np.nonzero(np.triu(counts * counts.T, 1))
    halves = [(rows, columns), (columns, rows)]
    upper, lower = (sums[half] / counts[half] for half in halves)
    if np.allclose(upper, lower, rtol=1e-6, atol=0):
        return []
    for half, values in zip(halves, (upper, lower), strict=True):
        if len(values) == len(sums) * (len(sums) - 1) // 2 and not values.any():
            counts[half] = 0
            return [note("spaces.triangle_of_zeros")]
    can_tell = len(upper) >= 10 and np.ptp(upper) and np.ptp(lower)
    if can_tell and (agreement := np.corrcoef(upper, lower)[0, 1]) < 0.3:
        raise Unreadable(
            f"its two triangles seem to hold different things (r = {agreement:.2f}). "
            "Empty one of them, or fill it with their means."
        )
    return [note("spaces.unequal_orders", gap=np.abs(upper - lower).max())]


def _evident_kind(means: Array, diagonal: Array, heading: str) -> tuple[ValueKind | None, str]:
    """What the file itself shows its values to be, and how."""
    if re.search("dissimilar|distance", heading, re.IGNORECASE):
        return "distances", say("spaces.evidence.heading", heading=heading)
    if re.search("similar", heading, re.IGNORECASE):
        return "similarities", say("spaces.evidence.heading", heading=heading)
    if (diagonal >= np.nanmax(means, axis=1)).all():
        return "similarities", say("spaces.evidence.highest_diagonal")
    # Zeros alone do not tell, since many files of similarities have them on the diagonal too.
    if (diagonal == 0).all() and _are_like_distances(means[:_NAMES_CHECKED, :_NAMES_CHECKED]):
        return "distances", say("spaces.evidence.triangle_inequality")
    return None, ""


def _are_like_distances(values: Array) -> bool:
    """Whether they keep the triangle inequality, and vary enough that they could have broken it."""
    detours = np.array([np.fmin.reduce(row[:, None] + values) for row in values])
    tested = ~np.isnan(detours + values)
    if len(values) < 5 or not tested.any():
        return False
    shortcuts = detours[tested] < 0.9 * values[tested]
    return bool(shortcuts.mean() <= 0.02 and np.nanmax(values) > 4 * np.nanmin(values) >= 0)


def _reliability(read: Judgements) -> float | None:
    if read.raters is None:
        return None
    differ = read.first != read.second
    low, high = np.sort([read.first[differ], read.second[differ]], axis=0)
    pairs = np.unique(low * len(read.names) + high, return_inverse=True)[1]
    return split_half_reliability(pairs, read.raters[differ], read.values[differ])
