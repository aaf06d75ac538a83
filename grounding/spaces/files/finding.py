"""Where a file is: at its `path` setting, under GROUNDING_DATA, in the cache, or downloaded."""

import hashlib
import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

import platformdirs

from grounding.errors import GroundingError, first_line, require
from grounding.runs.options import Option, added
from grounding.spaces.files.sheet import BadRowsSetting, TableFile
from grounding.text.sentences import note

log = logging.getLogger(__name__)


class Download(NamedTuple):
    """A published file: its name in a data folder, its address and its SHA-256."""

    name: str
    address: str
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Stored(Option):
    """An option whose data is in files. `path` is the file, or a folder that holds it."""

    path: str | None = None

    config_group: ClassVar[str] = "data"
    reads_files = True

    def _find(self, names: Sequence[str], advice: str) -> Path:
        """The first of `names` that exists. They are relative to a data folder."""
        if found := self._look(names):
            return found
        raise self._missing("was not found", advice, names[0])

    def _look(self, names: Sequence[str]) -> Path | None:
        if self.path is None:
            folders = filter(None, [os.environ.get("GROUNDING_DATA"), _user_cache()])
            return first_existing(Path(f).expanduser() / name for f in folders for name in names)
        setting = f"{self.config_group}.path"
        given = existing(self.path, setting)
        if given.is_file():
            return given
        found = first_existing(given / part for name in names for part in (Path(name).name, name))
        wanted = " or ".join(Path(name).name for name in names)
        require(found, f"The folder {given} has no {wanted}. Set {setting} to the file itself.")
        return found

    def _missing(self, problem: str, advice: str, name: str) -> GroundingError:
        group, folder = self.config_group, Path(os.environ.get("GROUNDING_DATA") or _user_cache())
        demo = " data=demo needs no file." if group == "data" else ""
        remedy = f"Put it at {folder / name}, or set {group}.path to it.{demo}"
        return GroundingError(f"{group}={self.title} {problem}.\n{advice}\n{remedy}")


@dataclass(frozen=True, kw_only=True)
class StoredTable(Stored):
    """Its file may be a table.

    Attributes:
        encoding: The table's encoding. By default it is detected.
        bad_rows: Whether rows that cannot be used are refused, or left out and recorded.
    """

    encoding: str | None = added(None)
    bad_rows: BadRowsSetting = added("refuse")

    def _table(self, path: Path) -> TableFile:
        return TableFile(path, self.encoding, self.config_group, self.bad_rows)


@dataclass(frozen=True, kw_only=True)
class Pinned(StoredTable):
    """Its file is downloaded if it is nowhere to be found.

    `url` is a mirror of its address or, if it ends in a slash, of that address's folder.
    """

    url: str | None = None

    operational: ClassVar[frozenset[str]] = frozenset({"url"})

    def _obtain(self, download: Download, *other_names: str) -> tuple[Path, list[str]]:
        """The file, and a note if it is not the published one."""
        found, cached = self._look([download.name, *other_names]), _user_cache() / download.name
        if found and hashlib.sha256(found.read_bytes()).hexdigest() == download.sha256:
            return found, []
        if found and found != cached:
            return found, [note("files.not_as_published", file=found.name)]
        self._fetch(download, cached)
        return cached, []

    def _fetch(self, download: Download, target: Path) -> None:
        import pooch

        url = self.url or download.address
        if url.endswith("/"):
            url += download.address.rpartition("/")[2]
        log.info("Downloading %s", url)
        pooch.get_logger().setLevel(logging.ERROR)
        try:
            # pooch moves the file into place only once its sum is right.
            pooch.retrieve(url, f"sha256:{download.sha256}", target.name, target.parent)
        except (OSError, ValueError) as error:
            wrong_sum = "hash of downloaded file" in str(error)
            cause = "what arrived has another SHA-256" if wrong_sum else first_line(error)[:200]
            advice = f"Fetch {download.address} (SHA-256 {download.sha256})."
            raise self._missing(f"cannot be downloaded: {cause}", advice, download.name) from None


def existing(path: str, setting: str) -> Path:
    """The file or folder that a setting names, which must be there."""
    found = Path(path).expanduser()
    require(found.exists(), f"There is no {found}. Check {setting}.")
    return found


def first_existing(places: Iterable[Path]) -> Path | None:
    """The first of these files or folders that is there."""
    return next(filter(Path.exists, places), None)


def _user_cache() -> Path:
    return platformdirs.user_cache_path("grounding") / "data"
