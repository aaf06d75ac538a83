"""Adjective-noun pairs, labelled as metaphorical or literal."""

from collections import Counter
from collections.abc import Sequence

from grounding.runs.digests import digest
from grounding.runs.facts import DataSize
from grounding.runs.ids import hashed_as
from grounding.spaces.files.checks import tidy
from grounding.spaces.files.finding import Download, Pinned
from grounding.spaces.files.headed import Entry, read_table
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.files.sheet import TableFile
from grounding.studies.thesis.datasets.base import Dataset, Phrase
from grounding.text.sentences import note, say

_COLUMNS = {"adjective": (), "noun": (), "metaphorical": ("metaphorical?", "metaphor", "label")}
_LABELS = dict.fromkeys(("y", "yes", "true", "1", "metaphorical"), True)
_LABELS |= dict.fromkeys(("n", "no", "false", "0", "literal"), False)


@hashed_as("grounding.datasets.phrases.Gutierrez")
class Gutierrez(Pinned, Dataset):
    """The pairs that the annotators of Gutiérrez et al. (2016) labelled."""

    download = Download(
        "metaphor/AN-phrase-annotations.csv",
        "https://raw.githubusercontent.com/GhadiNF/2018_10_1_compusing_adj_noun/"
        "a1c80efc659a3a5c8ea812732bda39c4336d8a85/AN-phrase-annotations.csv",
        "802c020553c1c6d3f89045714f8aeb1911f5259b0a14cfc7e2b9ef36b95773fd",
    )

    def phrases(self) -> Loaded[Sequence[Phrase]]:
        path, notes = self._obtain(self.download)
        return read_phrases(self._table(path), *notes)


def read_phrases(file: TableFile, *notes: str) -> Loaded[Sequence[Phrase]]:
    """The pairs of a table, sorted. `notes` join those of the result."""
    table = read_table(file, _COLUMNS)
    phrases, problems = sorted(table.parse(_phrase)), table.problems
    for words, count in Counter(phrase[:2] for phrase in phrases).items():
        if count > 1:
            problems.add(say("datasets.problems.repeated_pair"), " ".join(words))
    size = DataSize(count=len(phrases), units="pairs")
    origin = note("datasets.size", origin=file.path.name, **size)
    return Loaded(phrases, digest(phrases), [origin, *notes, *table.notes], problems, size)


def _phrase(entry: Entry) -> Phrase:
    adjective, noun, label = (tidy(entry[column]).lower() for column in _COLUMNS)
    if label not in _LABELS:
        raise entry.misfit("metaphorical", "y or n")
    return Phrase(adjective.removesuffix("_j"), noun.removesuffix("_n"), _LABELS[label])
