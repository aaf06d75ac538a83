"""Answers and states on disk, under a hash of all that determines them.

Each key has a folder of entries, and an entry holds one batch. Entries are never changed and arrive
by rename, so concurrent jobs need no lock, which NFS does not always honour. A batch of states has
an array beside its entry, (layers, names, width), which arrives first. So does a batch of arrays,
which lie end to end in one. States that stop short of the last layer are in a subfolder.
"""

import hashlib
import io
import json
import logging
import math
import tempfile
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from grounding.errors import GroundingError, first_line, require
from grounding.models.interface import Answer, LanguageModel, Request, State, StateRequest, Vectors
from grounding.runs.digests import digest
from grounding.runs.files import write_atomically
from grounding.runs.options import Record

FORMAT = 1

_WHAT_TO_GIVE = (
    "Give State(vectors), with a NumPy array of shape (layers, width), or State(None) for a name "
    "that the model cannot read."
)

log = logging.getLogger(__name__)


class Store(ABC):
    """What is `known` of the queries that share a key, and the facts of where it was computed.

    What an earlier version stored is kept only if it is right for the `request`.
    """

    def __init__(self, model: LanguageModel, folders: Sequence[Path], request: Any) -> None:
        self.known: dict[str, Any] = {}
        self.provenance: Record = {}
        self._model, self._request = model, request
        paths = (path for folder in folders for path in folder.glob("*.json"))
        for path in sorted(paths, key=lambda path: path.name):  # The oldest entry always wins.
            if content := _read(path):
                self._remember(self._reusable(content, path), content["provenance"])

    @abstractmethod
    def add(self, batch: Mapping[str, Any], provenance: Record) -> None:
        """Store one batch, with the facts about where it was computed."""

    @abstractmethod
    def _reusable(self, content: Record, path: Path) -> Mapping[str, Any]:
        """What still holds of a stored entry, by query."""

    def _or_scratch(self, cache: Path | None) -> Path:
        """With no cache, arrays go to a folder that lasts as long as the store."""
        if cache:
            return cache
        self._scratch = tempfile.TemporaryDirectory(prefix="grounding-")
        return Path(self._scratch.name)

    def _remember(self, batch: Mapping[str, Any], provenance: Record) -> None:
        for query, given in batch.items():
            self.known.setdefault(query, given)
        self.provenance = provenance


class AnswerStore(Store):
    """Each query's answers. With no cache, they stay in memory."""

    def __init__(
        self, model: LanguageModel, cache: Path | None, key: str, request: Request | None
    ) -> None:
        self._folder = cache and cache / f"v{FORMAT}" / key[:2] / key
        super().__init__(model, [self._folder] if self._folder else [], request)

    def add(self, batch: Mapping[str, Any], provenance: Record) -> None:
        batch = {query: list(map(_with_plain_float, given)) for query, given in batch.items()}
        if folder := self._folder:
            _write(folder, {"key": folder.name, "provenance": provenance, "answers": batch})
        self._remember(batch, provenance)

    def _reusable(self, content: Record, path: Path) -> Mapping[str, Any]:
        from grounding import migrations  # Late: it needs the models.

        provenance = content["provenance"]
        found = {q: [Answer(*a) for a in given] for q, given in content["answers"].items()}
        return found and migrations.reusable_answers(self._model, self._request, found, provenance)


def _with_plain_float(answer: Answer) -> Answer:
    """A user's model may give NumPy's or torch's, which JSON does not take."""
    text, raw, logprob = answer
    return Answer(text, raw, None if logprob is None else float(logprob))


class StoredArray(NamedTuple):
    """Where a query's numbers are. `start` is negative, since it counts from the shard's end."""

    shard: Path
    start: int
    shape: list[int]


class ArrayStore(Store):
    """Each query's `StoredArray`."""

    def __init__(
        self, model: LanguageModel, cache: Path | None, key: str, request: Request
    ) -> None:
        self._shards = self._or_scratch(cache) / "arrays" / f"v{FORMAT}" / key
        super().__init__(model, [self._shards], request)

    def add(self, batch: Mapping[str, Any], provenance: Record) -> None:
        arrays = {query: np.asarray(given, np.float32) for query, given in batch.items()}
        joined = np.concatenate([array.ravel() for array in arrays.values()])
        require(np.isfinite(joined).all(), f"{self._model.title} gave numbers that are not finite.")
        saved = io.BytesIO()
        np.save(saved, joined)
        shapes = [[query, array.shape] for query, array in arrays.items()]
        content = {"shapes": shapes, "provenance": provenance}
        path = _write(self._shards, content, saved.getvalue())
        self._remember(self._reusable(content, path), provenance)

    def read(self, queries: Iterable[str]) -> Iterator[Vectors]:
        """Their arrays in turn, so that memory holds one at a time."""
        for query in queries:
            shard, start, shape = self.known[query]
            with shard.open("rb") as file:
                # From the end, which spares parsing the header for each query.
                file.seek(start * np.float32().itemsize, io.SEEK_END)
                yield np.fromfile(file, np.float32, math.prod(shape)).reshape(shape)

    def _reusable(self, content: Record, path: Path) -> Mapping[str, Any]:
        shard, start, found = path.with_suffix(".npy"), 0, {}
        for query, shape in reversed(content["shapes"]):
            start -= math.prod(shape)
            found[query] = StoredArray(shard, start, shape)
        return found


class StoredState(NamedTuple):
    """Where a name's state is. `row` is None if the model could not read the name."""

    shard: Path
    row: int | None
    reading: str


class StateStore(Store):
    """Each name's `StoredState`. States of every layer also serve a request for fewer."""

    def __init__(
        self, model: LanguageModel, cache: Path | None, key: str, request: StateRequest
    ) -> None:
        folders = [self._or_scratch(cache) / "states" / f"v{FORMAT}" / key]
        if request.depth is not None:
            folders.append(folders[0] / f"depth-{request.depth}")
        self._shards = folders[-1]
        self._layers = slice(None if request.depth is None else request.depth + 1)
        self._shape: tuple[int, int] | None = None
        self._outdated: dict[str, str] = {}
        super().__init__(model, folders, request)
        if reasons := [why for name, why in self._outdated.items() if name not in self.known]:
            from grounding import migrations

            migrations.warn_of_outdated_states(model, reasons[0])

    @property
    def shape(self) -> tuple[int, int] | None:
        """The layers that are asked for and their width, once the model has read a name."""
        if self._shape is None:
            shards = (state.shard for state in self.known.values() if state.row is not None)
            if shard := next(shards, None):
                self._shape = np.load(shard, mmap_mode="r")[self._layers, 0].shape
        return self._shape

    def add(self, batch: Mapping[str, Any], provenance: Record) -> None:
        checked = {name: self._checked(name, state) for name, state in batch.items()}
        readable = {name: vectors for name, vectors in checked.items() if vectors is not None}
        stacked = np.stack(list(readable.values()), axis=1) if readable else np.zeros(0)
        array = io.BytesIO()
        np.save(array, stacked)
        rows = {name: row for row, name in enumerate(readable)}
        names = {name: [rows.get(name), str(state.reading)] for name, state in batch.items()}
        content = {"names": names, "provenance": provenance}
        path = _write(self._shards, content, array.getvalue())
        self._remember(self._reusable(content, path), provenance)

    def _reusable(self, content: Record, path: Path) -> Mapping[str, Any]:
        from grounding import migrations  # Late: it needs the models.

        shard, names = path.with_suffix(".npy"), content["names"]
        outdated = migrations.outdated_states(
            self._model, list(names), content["provenance"], self._request.carriers
        )
        self._outdated |= outdated
        return {name: StoredState(shard, *names[name]) for name in names if name not in outdated}

    def _checked(self, name: str, state: object) -> Vectors | None:
        """A state's vectors, which must be finite and shaped like all the others."""
        gave = f"For {name!r}, {self._model.title} gave"
        if not isinstance(state, State):
            raise GroundingError(f"{gave} a {type(state).__name__}. {_WHAT_TO_GIVE}")
        if state.vectors is None:
            return None
        try:
            vectors = np.asarray(state.vectors, np.float32)
        except (TypeError, ValueError, RuntimeError) as error:
            raise GroundingError(f"{gave} no array: {first_line(error)}\n{_WHAT_TO_GIVE}") from None
        shaped = f"{gave} vectors of shape {vectors.shape}"
        require(vectors.ndim == 2 and vectors.size, f"{shaped}. {_WHAT_TO_GIVE}")
        vectors = vectors[self._layers]
        self._shape = self.shape or vectors.shape
        require(
            vectors.shape == self._shape,
            f"{shaped}, and {self._shape} for other names. Every name needs the same shape. If "
            "the model has changed since those were cached, its identity() must change too.",
        )
        require(
            np.isfinite(vectors).all(),
            f"{gave} states that are not finite. Check its weights, or raise model.precision. "
            "A model of your own gives State(None) for a name that it cannot read.",
        )
        return vectors


def _write(folder: Path, content: Record, array: bytes | None = None) -> Path:
    # The time comes first, so that every reader prefers the same one of two entries.
    path = folder / f"{time.time_ns():020}-{uuid.uuid4().hex[:12]}.json"
    if array:
        write_atomically(path.with_suffix(".npy"), array)
        content = content | {"array": hashlib.sha256(array).hexdigest()}
    write_atomically(path, json.dumps({"sha256": digest(content), "content": content}))
    return path


def _read(path: Path) -> Record | None:
    """An entry's content. A damaged entry is deleted."""
    try:
        entry = json.loads(path.read_bytes())
        content: Record = entry["content"]
        if "array" in content:
            with path.with_suffix(".npy").open("rb") as file:
                belongs = content["array"] == hashlib.file_digest(file, "sha256").hexdigest()
        else:
            belongs = content["key"] == path.parent.name
        if belongs and entry["sha256"] == digest(content):
            return content
        fault = "its checksum is wrong"
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        fault = first_line(error)
    if path.exists():  # Another job may just have discarded it.
        log.warning("Discarding the damaged cache entry %s (%s), to compute it again.", path, fault)
        path.unlink(missing_ok=True)
        path.with_suffix(".npy").unlink(missing_ok=True)
    return None
