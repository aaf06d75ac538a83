"""Triples and region descriptions, from tables or from another reader's records."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from grounding.errors import require
from grounding.runs.digests import digest
from grounding.runs.facts import DataSize
from grounding.spaces.files.checks import tidy_id
from grounding.spaces.files.headed import Entry, read_table
from grounding.spaces.files.loaded import Loaded, Problems
from grounding.spaces.files.sheet import TableFile
from grounding.studies.thesis.datasets.base import Triple, Words
from grounding.studies.thesis.datasets.lexicon import canonical, words_of
from grounding.text.sentences import note, say

TRIPLE_COLUMNS = {"target": ("subject",), "relation": ("predicate",), "landmark": ("object",)}
_COUNTS = ("count", "count_train", "count_val", "count_test")
# Not "1.200", which may be either of two whole numbers.
_WHOLE_NUMBER = re.compile(r"\d+(\.0|(\.\d+)?[eE]\+?\d+)?")

# An image if it is known, the three names as they were written, and how often they occur.
Mention = tuple[object, Sequence[str], int]


def count_triples(mentions: Iterable[Mention], path: Path, *notes: str) -> Loaded[Counter[Triple]]:
    """Each triple counts once in an image."""
    name, relation = cache(lambda text: " ".join(words_of(text))), cache(canonical)
    counts: Counter[Triple] = Counter()
    seen, problems = set(), Problems()
    for image, (target, predicate, landmark), count in mentions:
        triple = Triple(name(target), relation(predicate), name(landmark))
        if not all(triple):
            problems.add(say("datasets.problems.wordless_triple"), repr(tuple(triple)))
        elif image is None:
            counts[triple] += count
        elif (image, triple) not in seen:
            seen.add((image, triple))
            counts[triple] += 1
    counts = Counter(dict(sorted((+counts).items())))
    require(counts, f"{path} has no triples. Check that it is the right file.")
    size = DataSize(count=counts.total(), units="triples")
    origin = [note("datasets.size", origin=path.name, **size)]
    if not seen:
        origin.append(note("datasets.no_images"))
    return Loaded(counts, digest(list(counts.items())), [*origin, *notes], problems, size)


def read_triples(file: TableFile) -> Loaded[Counter[Triple]]:
    """The triples of a table, which may give each a count or an image."""
    optional = dict.fromkeys(_COUNTS, ()) | {"count": ("frequency", "freq"), "image": ("image_id",)}
    table = read_table(file, TRIPLE_COLUMNS, optional)
    counted = [column for column in _COUNTS if column in table.columns]
    if "image" in table.columns and counted:
        table.notes.append(note("datasets.count_ignored"))
    elif "image" not in table.columns and not counted:
        table.notes.append(note("datasets.no_count"))
    loaded = count_triples(table.parse(_mention), file.path, *table.notes)
    return replace(loaded, problems=Problems(table.problems.named | loaded.problems.named))


def _mention(entry: Entry) -> Mention:
    # "count" is the total, where the parts stand beside it.
    columns = ["count"] if "count" in entry.cells else [c for c in _COUNTS if c in entry.cells]
    for column in columns:
        if not (_WHOLE_NUMBER.fullmatch(entry[column]) and entry.number(column).is_integer()):
            raise entry.misfit(column, "a whole number such as 1234")
    count = sum(int(entry.number(column)) for column in columns) if columns else 1
    image = tidy_id(entry["image"]) if entry.has("image") else None
    return image, [entry[column] for column in TRIPLE_COLUMNS], count


def as_descriptions(texts: Iterable[str], path: Path, *notes: str) -> Loaded[Sequence[Words]]:
    """The words of each text that has any, sorted."""
    sentences, problems = [], Problems()
    for text in texts:
        if words := words_of(text):
            sentences.append(words)
        else:
            problems.add(say("datasets.problems.wordless_description"), repr(text))
    sentences.sort()
    require(sentences, f"{path} has no descriptions. Check that it is the right file.")
    size = DataSize(count=len(sentences), units="descriptions")
    origin = note("datasets.size", origin=path.name, **size)
    return Loaded(sentences, digest(sentences), [origin, *notes], problems, size)


def read_descriptions(file: TableFile) -> Loaded[Sequence[Words]]:
    """The descriptions of a table."""
    table = read_table(file, {"phrase": ("description", "sentence", "caption", "text")})
    texts = table.parse(lambda entry: entry["phrase"])
    loaded = as_descriptions(texts, file.path, *table.notes)
    return replace(loaded, problems=Problems(table.problems.named | loaded.problems.named))
