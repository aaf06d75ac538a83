"""A user's own concept space, from a file of names and coordinates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from grounding.errors import require
from grounding.runs.ids import hashed_as
from grounding.runs.options import added
from grounding.spaces.codes import refuse_codes
from grounding.spaces.colour import RGB_CUBE, hex_code
from grounding.spaces.domain import World
from grounding.spaces.files.archives import refusing
from grounding.spaces.files.layout import ColumnSettings, Layout, find_layout
from grounding.spaces.files.loaded import ConceptTable
from grounding.spaces.files.points import read_points
from grounding.spaces.files.reader import read_sheet
from grounding.spaces.files.roles import latitude_and_longitude
from grounding.spaces.files.sheet import HoldsNoNumbers, Sheet, Unreadable
from grounding.spaces.files.square import names_its_rows_again
from grounding.spaces.files.study_columns import EACH_COLUMN
from grounding.spaces.from_file import UserFile
from grounding.spaces.geometries import Circle, Geometry, Sphere
from grounding.text.sentences import note

_HOURS = 24
_IS_A_MATRIX = (
    "it has a column for each of its rows, as a matrix of distances or similarities has. "
    "Use domain=matrix, or set domain.coordinates if its rows are points."
)


@hashed_as("grounding.mapping.domains.table.Table")
@dataclass(frozen=True, kw_only=True)
class Table(ColumnSettings, UserFile):
    """A concept space from a file with a name and a point in each row.

    `UserFile` has the settings for reading the file, and `ColumnSettings` those for its columns.

    Attributes:
        geometry: "sphere" takes a latitude and a longitude in degrees, and "circle" one angle.
        period: The length of a full turn of a circle, such as 24 for hours.
    """

    geometry: Literal["euclidean", "sphere", "circle"] = added("euclidean")
    period: float = added(360.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.period > 0, "domain.period must be above 0.")
        is_used = self.period == 360 or self.geometry == "circle"
        require(is_used, "domain.period is for domain.geometry=circle. Set that too.")
        require((self.sd is None) == (self.n is None), "Set domain.sd and domain.n together.")
        is_flat = self.geometry == "euclidean"
        require(is_flat or self.sd is None, "domain.sd is for domain.geometry=euclidean only.")
        require(
            is_flat or not self.categories, "domain.categories is for domain.geometry=euclidean."
        )
        require(not (self.rater and self.sd), "Set domain.rater or domain.sd, not both.")
        require(
            self.rater != EACH_COLUMN or (is_flat and not self.categories),
            f"domain.rater={EACH_COLUMN} is for ratings on a line. Give a row for each answer.",
        )
        require(is_flat or not self.transform, "domain.transform is for domain.geometry=euclidean.")

    @cached_property
    def _geometry(self) -> Geometry:
        curved = {"sphere": Sphere(), "circle": Circle(self.period)}
        return curved.get(self.geometry, Geometry())

    def _read(self) -> ConceptTable:
        file, is_sphere = self._file, self.geometry == "sphere"
        are_chosen = bool(self.named_coordinates or self.rater)
        with refusing(file.path):
            sheet = self._sheet()
            if not are_chosen and names_its_rows_again(sheet):
                raise Unreadable(_IS_A_MATRIX)
            layout = find_layout(sheet, self, self.geometry)
            read = read_points(sheet, layout, self._geometry.misfit)
            if not are_chosen and _is_symmetric([row.point for row in read.rows]):
                raise Unreadable(_IS_A_MATRIX)
            self._refuse_codes(read)
        notes = [*read.notes, *self._geometry_notes(layout, read)]
        axes = ("latitude", "longitude") if is_sphere else read.axes
        axes = (self.name,) if layout.is_wide and self.name else axes
        return replace(read, axes=axes, notes=notes)

    def _sheet(self) -> Sheet:
        """A table that holds nothing but text is split by the headings that the settings name."""
        try:
            return self._read_sheet(self._file)
        except HoldsNoNumbers:
            sheet = read_sheet(self._file, self.is_header)
            if any(self.is_header(row.cells) for row in sheet.rows[:300]):
                return sheet
            raise

    def _refuse_codes(self, read: ConceptTable) -> None:
        if read.is_rgb or self.geometry != "euclidean":
            return
        given = None if self.missing is None else self.missing_codes
        for axis, values in zip(
            read.axes, np.transpose([row.point for row in read.rows]), strict=True
        ):
            if axis not in read.levels:
                refuse_codes(values[~np.isnan(values)], repr(axis), given)

    def _finished(self, table: ConceptTable) -> ConceptTable:
        return self._transformed(table)

    def _geometry_notes(self, layout: Layout, read: ConceptTable) -> list[str]:
        """Where the numbers suggest another geometry. A plainly wrong default is refused."""
        is_named = latitude_and_longitude(layout.coordinates)
        if self.geometry == "euclidean" and is_named and len(read.axes) == len(layout.coordinates):
            longitudes = [row.point[layout.coordinates.index(is_named[1])] for row in read.rows]
            if max(longitudes) - min(longitudes) > 180:
                require(
                    self.coordinates,
                    "These longitudes span over half of the globe, and on a flat map 179° is far "
                    "from −179°. Set domain.geometry=sphere, or name the columns in "
                    "domain.coordinates for a flat map.",
                )
                return [note("spaces.flat_map")]
        if self.geometry == "sphere" and not is_named and len(read.rows[0].point) == 2:
            name, (latitude, longitude), *_ = read.rows[0]
            return [note("spaces.unnamed_axes", name=name, latitude=latitude, longitude=longitude)]
        firsts = [row.point[0] for row in read.rows]
        if self.geometry == "circle" and max(firsts) - min(firsts) < self.period / 2:
            require(
                self.period != 360 or max(firsts) - min(firsts) > _HOURS,
                f"The angles lie within {_HOURS} of 360 degrees, so they may be hours, months or "
                "radians. Set domain.period to a full turn, or leave domain.geometry unset.",
            )
            return [note("spaces.narrow_arc", period=self.period)]
        return []

    def bounds(self) -> tuple[World, World] | None:
        return RGB_CUBE if self._contents.is_rgb else None

    def default_world_prefix(self) -> str:
        if self._contents.is_rgb:
            return "RGB:"
        by_unit = {"km": "Location:", "degrees": "Angle:"}
        return by_unit.get(self._geometry.unit, self.usual_prefix)

    def picture(self, world: World) -> dict[str, object]:
        return {"colour": hex_code(world)} if self._contents.is_rgb else {}


def _is_symmetric(points: list[World]) -> bool:
    """Whether the points are the rows of a symmetric square, too large to be one by chance."""
    return len(points) == len(points[0]) > 3 and points == list(zip(*points, strict=True))
