"""A concept space from people's similarities or distances between its concepts."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grounding.errors import Refused, require
from grounding.runs.digests import digest
from grounding.runs.statistics import spearman
from grounding.spaces.codes import refuse_codes
from grounding.spaces.dissimilarities import Dissimilarities, ValueKind, as_dissimilarities
from grounding.spaces.domain import Array, Indices, RatedPairs, World, straight_distances
from grounding.spaces.files.archives import refusing
from grounding.spaces.files.checks import Names
from grounding.spaces.files.columns import ColumnName, as_list
from grounding.spaces.files.delimited import SPLIT_AT_SPACES
from grounding.spaces.files.judgements import MAX_NAMES, Judgements, check_count, name_stimuli
from grounding.spaces.files.loaded import Concept, ConceptTable
from grounding.spaces.files.pairs import read_pairs
from grounding.spaces.files.sheet import BadRow, Sheet, TableFile, Unreadable
from grounding.spaces.files.square import has_no_names, is_square, read_square
from grounding.spaces.from_file import UserFile
from grounding.spaces.scaling import count_parts, held_out_agreement, scale, stress
from grounding.spaces.tails import Lopsided
from grounding.text.lists import first_few
from grounding.text.sentences import note

_GOOD_STRESS = 0.05
_POOR_STRESS = 0.2
_MOST_LOOSE = 0.1  # The share of names that may have too few pairs to fix their points.
_LEAST_AGREEMENT = 0.7

_NEEDS_NAMES = (
    "it is a square of numbers with no names. Give them in domain.labels, in the order of its "
    "rows. If its first row and column are names, set domain.header=true."
)


@dataclass(frozen=True, kw_only=True)
class Matrix(UserFile):
    """A concept space from a square, a triangle or a list of pairs.

    `dissimilarities` gives the file's own values. Worlds are points that multidimensional scaling
    fits to them, and `distance` is between those points. `UserFile` has more settings, and here
    its `path` may also be an npy or a mat file.

    Attributes:
        values: Whether a higher value means more alike ("similarities") or less ("distances").
        pair: In a list of pairs, the two columns of names, by heading or by number from 1.
        value: Its column of values, or one column for each rater.
        rater: Its column that says who gave a value.
        labels: Names for numbered stimuli, from the lowest number up, or the path of a table
            with the columns `id` and `name`.
        dimensions: Of the points. None takes the fewest, up to 3, with a stress of 0.05 or less.
        unit: The unit of the distances, such as "km".
    """

    values: ValueKind | None = None
    pair: tuple[ColumnName, ColumnName] | None = None
    value: tuple[ColumnName, ...] | ColumnName | None = None
    rater: ColumnName | None = None
    labels: tuple[str, ...] | str | None = None
    dimensions: int | None = None
    name: str | None = None  # It is as old as this class, so hashes hold it.
    unit: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        is_possible = self.dimensions is None or self.dimensions >= 1
        require(is_possible, "domain.dimensions must be 1 or more.")
        require(not (self.unit and self.transform), "domain.transform takes no domain.unit.")

    @property
    def checksum(self) -> str:
        values = np.nan_to_num(self._judged.values, nan=-1).astype("<f8").tobytes()
        reliability = round(self._judged.reliability or 0, 6)
        # Parts that no pair joins could lie otherwise on another machine.
        items = super().checksum if self._parts == 1 else digest(self._judged.names)
        return digest([items, hashlib.sha256(values).hexdigest(), reliability])

    @cached_property
    def rated_pairs(self) -> RatedPairs:
        first, second = np.nonzero(np.triu(~np.isnan(self._judged.values), 1))
        return RatedPairs(first, second, self._judged.values[first, second])

    @property
    def highest_similarity(self) -> float | None:
        """The number from which similarities were subtracted, or None for distances."""
        return self._judged.highest_similarity

    @cached_property
    def lopsided_axes(self) -> Sequence[Lopsided]:
        return self._judged.lopsided

    @cached_property
    def doubt_on_points(self) -> str:
        values = self._to_scale
        if not np.isnan(values).any():
            return ""
        if self._parts > 1:
            return note("spaces.unjoined_sets", sets=self._parts)
        dimensions = len(self.axes)
        partners = (~np.isnan(values)).sum(axis=1) - 1
        # A point in d dimensions is fixed by its distances to d + 1 others.
        if (loose := (partners <= dimensions).sum()) > _MOST_LOOSE * len(values):
            return note("spaces.loose_names", loose=loose, total=len(values), needed=dimensions + 1)
        if (agreement := held_out_agreement(values, dimensions)) < _LEAST_AGREEMENT:
            return note("spaces.poor_prediction", agreement=agreement, needed=_LEAST_AGREEMENT)
        return ""

    def write(self, world: World) -> str:
        if self._parts > 1:
            raise Refused(
                f"A prompt cannot show this space. {self.doubt_on_points} "
                "Use study=geometry, which needs only the rated pairs."
            )
        return super().write(world)

    def dissimilarities(self, indices: Indices) -> Array:
        return self._judged.values.take(indices, axis=0).take(indices, axis=1)

    @cached_property
    def noise_ceiling(self) -> Mapping[str, float]:
        reliability = self._judged.reliability
        return {} if reliability is None else {"rsa": reliability**0.5}

    @cached_property
    def _parts(self) -> int:
        return count_parts(self._judged.values)

    @cached_property
    def _to_scale(self) -> Array:
        """The dissimilarities, raised by a constant if any is below 0."""
        raised = self._judged.values - np.nanmin(self._judged.values)
        np.fill_diagonal(raised, 0)
        return np.asarray(raised)

    @cached_property
    def _judged(self) -> Dissimilarities:
        file = replace(self._file, max_columns=MAX_NAMES + 1)
        with refusing(file.path):
            sheet, read = self._read_judgements(file)
            notes = [read.account, *sheet.notes]
            if comments := [row.number for row in sheet.comments]:
                notes.append(note("files.comments", noun=sheet.noun, numbers=comments))
            notes += sheet.encoding_notes(read.names)
            names, label_notes = name_stimuli(read.names, self.labels, file)
            usable = _usable_names(names, read, sheet)
            problems = sheet.settle_faults()
            read = read.renamed(usable).without(self.missing_codes, problems)
            check_count(len(read.names))
            # Pairs with nothing in common often get a real 0, and so does an empty triangle.
            rated = read.values[(read.first != read.second) & (read.values != 0)]
            refuse_codes(rated, "the pairs", None if self.missing is None else self.missing_codes)
            judged = as_dissimilarities(read, self.values, self.transform)
        return replace(judged, notes=[*notes, *label_notes, *judged.notes], problems=problems)

    def _read_judgements(self, file: TableFile) -> tuple[Sheet, Judgements]:
        sheet = self._read_sheet(file)
        if not (self.pair or self.value or self.rater) and is_square(sheet):
            is_unnamed = not self.header and has_no_names(sheet)
            if is_unnamed and self.labels is None:
                raise Unreadable(_NEEDS_NAMES)
            return sheet, read_square(sheet, is_unnamed)
        if sheet.form == SPLIT_AT_SPACES:  # Two words side by side are a pair, and not one name.
            sheet = self._read_sheet(replace(file, separator="space", joins_words=False))
        return sheet, read_pairs(sheet, self.pair, as_list(self.value), self.rater)

    def _read(self) -> ConceptTable:
        names, values, notes = self._judged.names, self._to_scale, list(self._judged.notes)
        most = len(names) - 1
        require((self.dimensions or 0) <= most, f"domain.dimensions can be {most} at most.")
        tried = [self.dimensions] if self.dimensions else range(1, min(3, most) + 1)
        if self._parts > 1:  # No fit could fix these points, so no time is spent on one.
            points = scale(values, tried[-1], steps=0)
        else:
            for dimensions in tried:
                points = scale(values, dimensions)
                if stress(values, points) <= _GOOD_STRESS:
                    break
            notes.append(_describe_fit(values, points))
        if (reliability := self._judged.reliability) is not None:
            notes.append(note("spaces.reliability", reliability=reliability))
        rows = [Concept(n, tuple(point)) for n, point in zip(names, points.tolist(), strict=True)]
        axes = tuple(str(i + 1) for i in range(points.shape[1]))
        return ConceptTable(axes, rows, notes, self._judged.problems)


def _usable_names(cells: Sequence[str], read: Judgements, sheet: Sheet) -> dict[int, str]:
    """The names that answers can tell apart, by their place. The others are faults.

    Of two spellings, the one with more values stays, since the other is likely to be a typo.
    """
    names, usable = Names(), {}
    uses = np.bincount(np.concatenate([read.first, read.second]), minlength=len(cells))
    for place in np.argsort(-uses, kind="stable").tolist():
        try:
            usable[place] = names.take(cells[place], f"stimulus {place + 1}")
        except BadRow as fault:
            sheet.add_fault(place + 1, fault, "stimulus")
    if names.repeats:
        raise Unreadable(f"a name stands for two stimuli: {first_few(names.repeats)}. Rename one.")
    return dict(sorted(usable.items()))


def _describe_fit(values: Array, points: Array) -> str:
    pairs = np.triu(~np.isnan(values), 1)
    fit = stress(values, points)
    return note(
        "spaces.scaling",
        dimensions=points.shape[1],
        stress=fit,
        agreement=spearman(values[pairs], straight_distances(points)[pairs]) or 0,
        is_poor=fit > _POOR_STRESS,
    )
