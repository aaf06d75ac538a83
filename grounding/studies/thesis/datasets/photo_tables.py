"""A user's table of images, with their captions or their pairs of boxes."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from grounding.runs.grouping import group_by
from grounding.spaces.files.headed import Entry, read_table
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.files.sheet import BadRow, TableFile
from grounding.studies.thesis.datasets.base import Pair, Photo, Triple, Words
from grounding.studies.thesis.datasets.lexicon import words_of
from grounding.studies.thesis.datasets.photos import (
    IMAGE_ENDINGS,
    SPLITS,
    PhotoChecker,
    Size,
    size_of,
)
from grounding.studies.thesis.datasets.relations import TRIPLE_COLUMNS
from grounding.text.sentences import note

_EDGES = ("x1", "y1", "x2", "y2")
_BOXES = [[f"{role}_{edge}" for edge in _EDGES] for role in ("target", "landmark")]
_NEEDED = {"image": ("file", "file_name", "filename", "id")}
_OPTIONAL = {
    "caption": ("description", "text"),
    "split": ("set", "partition"),
    "width": ("image_width",),
    "height": ("image_height",),
    **TRIPLE_COLUMNS,
    **{f"target_{e}": (f"t_{e}", f"s_{e}", f"subject_{e}") for e in _EDGES},
    **{f"landmark_{e}": (f"l_{e}", f"o_{e}", f"object_{e}") for e in _EDGES},
}
_SPLIT_NAMES = {"training": "train", "valid": "val", "validation": "val", "dev": "val"}
_LARGEST_SHARE = 2  # Not 1, since a box may reach a little past its image.


class _Row(NamedTuple):
    """`names` and `boxes` are empty without a pair. `size` is the one that they were drawn at."""

    image: str
    split: str
    caption: Words
    names: Sequence[str] = ()
    boxes: Sequence[Sequence[float]] = ()
    size: Size | None = None


def read_photos(file: TableFile) -> Loaded[Sequence[Photo]]:
    """The photos that a table names. They lie beside it, or in `images/`."""
    table = read_table(file, _NEEDED, _OPTIONAL)
    reader = _RowReader(any(map(_split, table.entries())), _are_pixels(table.entries()))
    rows = table.parse(reader.read)
    if any(row.boxes for row in rows):
        table.notes.append(note("datasets.box_unit", in_pixels=reader.in_pixels))
    checker, photos = PhotoChecker(table.problems), []
    for name, of_image in group_by(rows, lambda row: row.image).items():
        captions = [row.caption for row in of_image if row.caption]
        source = _image(file.path.parent, name)
        photo = Photo(name, source, of_image[0].split, captions, upright=True)
        photos.append(replace(photo, pairs=_pairs(checker, photo, of_image)))
    return checker.load(photos, file.path.name, *table.notes)


@dataclass
class _RowReader:
    """Reads rows in order, and holds each to the table's unit and to its image's earlier rows."""

    has_splits: bool
    in_pixels: bool
    _splits: dict[str, str] = field(default_factory=dict)

    def read(self, entry: Entry) -> _Row:
        image, split = entry["image"].replace("\\", "/"), _split(entry)
        if self.has_splits and split not in SPLITS:
            raise entry.misfit("split", "train, val or test")
        row = _Row(image, split, words_of(entry["caption"]) if entry.has("caption") else ())
        if _is_pair(entry):
            names = [entry[column] for column in Triple._fields]
            row = row._replace(names=names, boxes=self._boxes(entry), size=self._size(entry))
        if self._splits.setdefault(image, split) != split:
            raise BadRow(f"puts {image} in two splits, {self._splits[image]} and {split}")
        return row

    def _boxes(self, entry: Entry) -> list[list[float]]:
        boxes = [[entry.number(column) for column in box] for box in _BOXES]
        for columns, box in zip(_BOXES, boxes, strict=True):
            largest = columns[box.index(max(box))]
            if not self.in_pixels and max(box) > _LARGEST_SHARE:
                raise entry.misfit(largest, "a share of the image from 0 to 1, like most edges,")
            if self.in_pixels and max(box) <= 1 and any(edge % 1 for edge in box):
                raise entry.misfit(largest, "a number of pixels, like most edges,")
        return boxes

    def _size(self, entry: Entry) -> Size | None:
        if not self.in_pixels:
            return 1.0, 1.0
        if entry.has("width") or entry.has("height"):
            return entry.number("width"), entry.number("height")
        return None


def _are_pixels(entries: Iterable[Entry]) -> bool:
    """Going by most edges, so that one typo does not change the unit of all the others."""
    edges = []
    for entry in filter(_is_pair, entries):
        with suppress(BadRow):  # It is named when the row is read.
            edges += [entry.number(column) for box in _BOXES for column in box]
    return 2 * sum(edge > _LARGEST_SHARE for edge in edges) > sum(edge > 0 for edge in edges)


def _split(entry: Entry) -> str:
    name = entry.cells.get("split", "").lower()
    return _SPLIT_NAMES.get(name, name)


def _is_pair(entry: Entry) -> bool:
    return any(map(entry.has, Triple._fields))


def _image(folder: Path, name: str) -> Path:
    tops = (folder, folder / "images")
    places = [top / f"{name}{ending}" for ending in ("", *IMAGE_ENDINGS) for top in tops]
    return next(filter(Path.is_file, places), places[0])


def _pairs(checker: PhotoChecker, photo: Photo, rows: Sequence[_Row]) -> list[Pair]:
    """A row without a size takes the one that the image's other rows give, or the image's own."""
    given = {row.size for row in rows if row.size}
    usual = next(iter(given)) if len(given) == 1 else None
    if not given and any(row.boxes for row in rows) and not (usual := size_of(photo)):
        return []  # The checker names the image itself.
    pairs = []
    for row in rows:
        if row.boxes:
            pairs += checker.pair(photo.id, row.names, row.boxes, row.size or usual or (0, 0))
    return pairs
