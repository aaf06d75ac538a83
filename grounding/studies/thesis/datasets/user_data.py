"""A user's own data: a table of text, or a folder of images with a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grounding.errors import require
from grounding.runs.ids import hashed_as
from grounding.runs.options import added
from grounding.spaces.files.finding import existing
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.files.sheet import BadRowsSetting, TableFile
from grounding.spaces.templates import Templates, read_templates
from grounding.studies.thesis.datasets import relations
from grounding.studies.thesis.datasets.base import Dataset, Photo, Phrase, Triple, Words
from grounding.studies.thesis.datasets.photo_tables import read_photos
from grounding.studies.thesis.datasets.photos import IMAGE_ENDINGS, PhotoChecker
from grounding.studies.thesis.datasets.phrases import read_phrases


@dataclass(frozen=True, kw_only=True)
class _UserData(Dataset):
    path: str
    encoding: str | None = added(None)
    bad_rows: BadRowsSetting = added("refuse")

    is_comparable = False


@hashed_as("grounding.datasets.own.OwnTable")
class UserTable(_UserData):
    """A table at `path` with the columns that a study needs.

    `encoding` overrides detection, and `bad_rows="skip"` leaves out rows that cannot be used.
    """

    @property
    def title(self) -> str:
        return Path(self.path).name

    def templates(self) -> Loaded[Templates]:
        return read_templates(self._file())

    def phrases(self) -> Loaded[Sequence[Phrase]]:
        return read_phrases(self._file())

    def triples(self) -> Loaded[Counter[Triple]]:
        return relations.read_triples(self._file())

    def descriptions(self) -> Loaded[Sequence[Words]]:
        return relations.read_descriptions(self._file())

    def _file(self) -> TableFile:
        return TableFile(Path(self.path).expanduser(), self.encoding, bad_rows=self.bad_rows)


@hashed_as("grounding.datasets.own.OwnFolder")
class UserFolder(_UserData):
    """Images with one table of captions or boxes. `path` is their folder, or that table."""

    @property
    def title(self) -> str:
        return Path(self.path).resolve().name

    def photos(self) -> Loaded[Sequence[Photo]]:
        path = existing(self.path, "data.path")
        tables = [path] if path.is_file() else sorted(path.glob("[!.]*.[ct]sv"))
        problem = f"{path} has {len(tables)} CSV or TSV files."
        require(len(tables) == 1, f"{problem} Set data.path to the table itself.")
        return read_photos(TableFile(tables[0], self.encoding, bad_rows=self.bad_rows))


def loose_images(path: str) -> Loaded[Sequence[Photo]]:
    """One image, or those in a folder, with no table."""
    given = existing(path, "the path of the images")
    files = [f for f in sorted(given.glob("[!.]*")) if f.suffix.lower() in IMAGE_ENDINGS]
    photos = [Photo(f.name, f, upright=True) for f in ([given] if given.is_file() else files)]
    return PhotoChecker().load(photos, str(given))
