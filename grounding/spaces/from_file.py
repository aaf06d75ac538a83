"""What the domains that are read from a file have in common: a user's own, and published ones."""

import math
import re
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Self, TypeVar

import numpy as np

from grounding.errors import GroundingError, require
from grounding.runs.digests import digest, shuffled
from grounding.runs.options import added, forget_files
from grounding.spaces.ceilings import ceiling_of_axis, ceiling_of_means
from grounding.spaces.domain import Array, World
from grounding.spaces.files.choices import refuse_choices
from grounding.spaces.files.comments import settle_comments
from grounding.spaces.files.finding import Download, Pinned
from grounding.spaces.files.headed import Entry, Headings, read_table
from grounding.spaces.files.loaded import Concept, ConceptTable
from grounding.spaces.files.reader import read_sheet
from grounding.spaces.files.sheet import BadRowsSetting, HoldsNoNumbers, Sheet, TableFile
from grounding.spaces.files.values import Decimal, Separator
from grounding.spaces.item_columns import ItemColumns
from grounding.spaces.levels import Level
from grounding.spaces.points import PointDomain
from grounding.spaces.repeats import averaged
from grounding.spaces.tails import Lopsided, Transform, transformed
from grounding.text.sentences import note, say

T = TypeVar("T")

# The default number of examples is the same for every model, and aims to fit GPT-2's 1,024 tokens.
_TOKEN_BUDGET = 900
_ROUGH_TOKEN = re.compile(rb"[0-9]{1,3}|[A-Za-z]{1,6}|[^ ]")


@dataclass(frozen=True, kw_only=True)
class FileDomain(PointDomain):
    """A subclass gives `_read`. The file is read when it is first needed, and for each run."""

    reads_files = True

    @abstractmethod
    def _read(self) -> ConceptTable: ...

    def _finished(self, table: ConceptTable) -> ConceptTable:
        """Whatever is done to the values once any repeated rows are averaged."""
        return table

    @cached_property
    def _as_collected(self) -> ConceptTable:
        return self._read()

    @cached_property
    def _contents(self) -> ConceptTable:
        table = self._as_collected
        return self._finished(averaged(table, (), self._geometry) if table.has_raters else table)

    def with_repeats_averaged(self, columns: Sequence[str] = ()) -> Self:
        collected = self._as_collected
        if collected.has_raters and not columns:
            return self
        table = averaged(collected, columns, self._geometry)
        if table is collected and not collected.has_raters:
            return self
        other = copy(self)
        forget_files(other)
        vars(other).update(_as_collected=collected, _contents=self._finished(table))
        return other

    @cached_property
    def level_of(self) -> Mapping[str, Level]:
        return self._contents.levels

    @cached_property
    def _sorted(self) -> Sequence[Concept]:
        """The concepts, checked, and sorted so that the order of the rows changes nothing."""
        for name, point, *_ in self._contents.rows:
            if problem := self._geometry.misfit(point):
                raise GroundingError(f"{name!r} is at {point}, but {problem}.")
        return sorted(self._contents.rows)

    def points(self) -> list[tuple[str, World]]:
        return [(concept.name, concept.point) for concept in self._sorted]

    @property
    def axes(self) -> tuple[str, ...]:
        return self._contents.axes

    @property
    def name_heading(self) -> str:
        """The heading over the names in its file, or "" if there is none."""
        return self._contents.name_heading

    @cached_property
    def groups(self) -> Mapping[str, str] | None:
        return self._by_unit([concept.group for concept in self._sorted])

    @cached_property
    def concept_ids(self) -> Mapping[str, str] | None:
        return self._by_unit([concept.concept_id for concept in self._sorted])

    def _by_unit(self, texts: Sequence[str]) -> dict[str, str] | None:
        units = [item.unit for item in self.items]
        return dict(zip(units, texts, strict=True)) if any(texts) else None

    @cached_property
    def item_columns(self) -> ItemColumns:
        names, rows = [c.name for c in self._sorted], [c.cells for c in self._sorted]
        return replace(self._contents.columns, names=names, rows=rows)

    @cached_property
    def _means_and_errors(self) -> tuple[Array, Array]:
        """Each has shape (concepts, axes), but the errors are empty if the file gives none."""
        means = np.array([concept.point for concept in self._sorted])
        return means, np.array([concept.error_variances for concept in self._sorted])

    @cached_property
    def noise_ceiling(self) -> Mapping[str, float]:
        means, errors = self._means_and_errors
        return ceiling_of_means(means, errors) if errors.size else {}

    def axis_ceiling(self, axis: str, with_rsa: bool = True) -> Mapping[str, float]:
        means, errors = self._means_and_errors
        if not errors.size:
            return {}
        if axis in self.axes:
            place = self.axes.index(axis)
            return ceiling_of_axis(means[:, place], errors[:, place], with_rsa)
        places = list(map(self.axes.index, self.axes_by_property[axis]))
        return ceiling_of_means(means[:, places], errors[:, places], with_rsa)

    @property
    def checksum(self) -> str:
        extras = [(concept.group, concept.error_variances) for concept in self._sorted]
        checksum = digest([super().checksum, extras]) if any(map(any, extras)) else super().checksum
        return digest([checksum, self.concept_ids]) if self.concept_ids else checksum

    def default_shots(self) -> int:
        return self._shots_that_fit

    @cached_property
    def _shots_that_fit(self) -> int:
        sample = shuffled(self.items, "sizes", name=lambda item: item.id)[:500]
        examples = (f"{self.question(item.world)} {item.label}\n".encode() for item in sample)
        size = fmean(len(_ROUGH_TOKEN.findall(example)) for example in examples)
        return max(1, min(super().default_shots(), int(_TOKEN_BUDGET / size) - 1))

    def left_out(self) -> Mapping[str, Sequence[str]]:
        return self._contents.problems.named

    def notes(self) -> list[str]:
        return [
            *self._contents.notes,
            *self._contents.problems.notes(),
            *super().notes(),
            *filter(None, [self.doubt_on_points]),
            note("spaces.penalty", distance=self.out_of_domain_distance, unit=self.unit),
        ]


@dataclass(frozen=True, kw_only=True)
class Measured(FileDomain):
    """A domain whose numbers are measurements, which may have gaps or a heavy tail.

    Attributes:
        missing: The numbers that mark a gap, such as -999. Their rows or pairs are left out.
            With None, a number that looks like such a code and would decide a fit is refused.
        transform: Whether the values are replaced by their logarithms or by their ranks.
    """

    missing: tuple[float, ...] | float | None = added(None)
    transform: Transform | None = added(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            all(isinstance(code, int | float) for code in self.missing_codes),
            f"domain.missing is {self.missing}. Give numbers, such as [-999]. "
            "For empty cells and NA, set domain.bad_rows=skip.",
        )
        require(self.transform in (None, "log", "rank"), "domain.transform must be log or rank.")

    @property
    def missing_codes(self) -> tuple[float, ...]:
        """The numbers that mark a gap."""
        return () if self.missing is None else tuple(np.ravel(self.missing).tolist())

    @cached_property
    def lopsided_axes(self) -> Sequence[Lopsided]:
        return self._find_lopsided(can_be_mended=self.transform is None)

    def _transformed(self, table: ConceptTable) -> ConceptTable:
        """The table with `transform` applied to each axis."""
        if self.transform is None:
            return table
        require(not table.levels, "domain.transform is for numbers, and not for categories.")
        names, before = [row.name for row in table.rows], np.array([r.point for r in table.rows])
        after = np.transpose([transformed(x, self.transform, names.__getitem__) for x in before.T])
        errors = np.array([row.error_variances for row in table.rows])
        notes = [*table.notes, note("spaces.transformed", transform=self.transform)]
        if errors.size and self.transform == "log":
            errors /= np.square(before * math.log(10))  # The delta method.
        elif errors.size:
            errors = errors[:, :0]
            notes.append(note("spaces.no_ceiling_for_ranks"))
        rows = [
            row._replace(point=tuple(point), error_variances=tuple(error))
            for row, point, error in zip(table.rows, after.tolist(), errors.tolist(), strict=True)
        ]
        return replace(table, rows=rows, notes=notes, is_rgb=False)


@dataclass(frozen=True, kw_only=True)
class UserFile(Measured):
    """A concept space from the user's own file.

    Settings left at None are found from the file, and a file that could be read in two ways is
    refused with the setting that decides.

    Attributes:
        path: A file of CSV, TSV, plain text, JSON, JSON Lines or xlsx.
        name: The space's name in tables, figures and folders.
        header: Whether the first row holds headings.
        separator: What lies between the cells of a text file.
        decimal: The decimal mark, "point" or "comma".
        encoding: The encoding of a text file, such as "cp1252".
        sheet: The name of a workbook's sheet.
        comments: Whether a line such as "#metoo,1,2" is a comment, and not a row.
        bad_rows: Whether rows, values and names that cannot be used are refused, or left out and
            recorded.
    """

    path: str | Path
    name: str | None = added(None)
    header: bool | None = None
    separator: Separator | None = None
    decimal: Decimal | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    comments: bool | None = added(None)
    bad_rows: BadRowsSetting = added("refuse")

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.name not in ("colour", "spatial", "cardinal"),
            f"domain.name={self.name} would be compared with the paper's domain. "
            "Choose another name.",
        )

    @property
    def title(self) -> str:
        return self.name or super().title

    @property
    def _file(self) -> TableFile:
        return TableFile(
            Path(self.path).expanduser(),
            self.encoding,
            "domain",
            self.bad_rows,
            self.separator,
            worksheet=None if self.sheet is None else str(self.sheet),
            is_limited=True,
            has_header=self.header,
            are_comments=self.comments,
            decimal=self.decimal,
            codes=self.missing_codes,
        )

    def _read_sheet(self, file: TableFile) -> Sheet:
        try:
            sheet = settle_comments(read_sheet(file))
        except HoldsNoNumbers:  # Choices among words have none.
            refuse_choices(read_sheet(file, lambda cells: sum(map(bool, cells)) > 2))
            raise
        refuse_choices(sheet)
        return sheet


class PublishedDomain(Pinned, FileDomain):
    """A domain whose tables have a pinned address and SHA-256.

    Attributes:
        path: The file, or a folder that holds it. By default it is found or downloaded.
        encoding: The file's encoding. By default it is detected.
        bad_rows: Whether rows that cannot be used are refused, or left out and recorded.
        url: A mirror of the published file.
    """

    config_group = "domain"

    def _rows(
        self, download: Download, columns: Headings, read: Callable[[Entry], T], into: ConceptTable
    ) -> list[T]:
        """What `read` makes of each row. Notes go `into` the table, unless it is as published."""
        as_published = download.address.rpartition("/")[2]
        path, notes = self._obtain(download, as_published)
        table = read_table(self._table(path), columns)
        rows = table.parse(read)
        if notes or self.encoding:
            into.notes += [*notes, *table.notes]
        for problem, faults in table.problems.named.items():
            in_file = say("files.problems.from_file", problem=problem, file=path.name)
            into.problems.named[in_file] = faults
        return rows
