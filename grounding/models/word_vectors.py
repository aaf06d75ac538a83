"""A file of word vectors, as a model with one layer."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import regex

from grounding.errors import require
from grounding.models.interface import LanguageModel, State, StateBatch, StateRequest, Vectors
from grounding.spaces.files.word_vectors import first_keys, read_vectors

# The marks that only part a name's words. The ♯ of C♯ and the - of B- belong to theirs.
_BETWEEN_WORDS = regex.compile(
    r"""(?<=\w)[\p{Pd}/'’](?=\w)|\s\p{Pd}\s|[\s()\[\]"“”«»!?]|[.,;:](?!\d)|[、。，（）]"""
)


@dataclass(frozen=True, kw_only=True)
class WordVectors(LanguageModel):
    """word2vec, GloVe or fastText vectors. `path` is a text file, or word2vec's binary one.

    A name takes its own entry, with `_` or spaces between its words, or else the mean of its
    words' entries. Each is looked up as it is written, and then in lower case.
    """

    path: str | Path

    @property
    def title(self) -> str:
        return Path(self.path).name

    def identity(self) -> dict[str, Any]:
        path = Path(self.path).expanduser()
        require(path.is_file(), f"There is no file {path}. Check model.path.")
        with path.open("rb") as file:
            return {"kind": "vectors", "revision": hashlib.file_digest(file, "sha256").hexdigest()}

    @classmethod
    def description(cls, settings: dict[str, Any], revision: str | None) -> dict[str, Any]:
        name = f"the word vectors in {PureWindowsPath(settings['path']).name}"
        return {"name": name, "paper": None, "details": [], "libraries": []}

    def load_for_states(self, request: StateRequest) -> dict[str, Any]:
        return {"engine": "vectors", "reads_carriers": False, "states_checked": True}

    def on_unread_names(self) -> str:
        """What to tell a user none of whose names has an entry."""
        keys = ", ".join(map(repr, first_keys(Path(self.path).expanduser(), 5)))
        return f"The file's first keys are {keys}. Write the names as it writes its keys."

    def represent(self, request: StateRequest) -> Iterator[StateBatch]:
        spellings = [_spellings(name) for name in request.queries]
        wanted = {word for options in spellings for words in options for word in words}
        known = read_vectors(Path(self.path).expanduser(), wanted | set(map(str.lower, wanted)))
        yield {index: _state(options, known) for index, options in enumerate(spellings)}


def _spellings(name: str) -> list[list[str]]:
    words, parts = name.split(), list(filter(None, _BETWEEN_WORDS.split(name)))
    return [["_".join(words)], [" ".join(words)], words, parts]


def _state(spellings: list[list[str]], known: Mapping[str, Vectors]) -> State:
    for words in spellings:
        entries = sorted(word if word in known else word.lower() for word in words)
        if entries and all(entry in known for entry in entries):
            return State(np.mean([known[e] for e in entries], axis=0)[None], " ".join(entries))
    return State(None)
