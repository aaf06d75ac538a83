"""Everyday objects, placed by how often people say that they have each colour."""

from dataclasses import dataclass, replace
from pathlib import Path

from grounding.spaces.files.finding import Download
from grounding.spaces.files.headed import Entry
from grounding.spaces.files.loaded import Concept, ConceptTable
from grounding.spaces.files.sheet import BadRow
from grounding.spaces.from_file import PublishedDomain
from grounding.spaces.levels import levels_of
from grounding.text.sentences import credit_of, note

PROPERTY = "colour of things"
COLOURS = (
    *("black", "blue", "brown", "gray", "green", "orange"),
    *("pink", "purple", "red", "white", "yellow"),
)

_CODA = (
    "https://raw.githubusercontent.com/nala-cub/coda/"
    "581608cfc4d9b485182c6f5f40dd2ab7540cec66/projects/coda/data/coda/"
)


@dataclass(frozen=True, kw_only=True)
class ObjectColours(PublishedDomain):
    """The 521 objects of CoDa (Paik et al., 2021), with each of 11 colours' share.

    Attributes:
        path: The file of annotations, or its folder. The file of objects lies beside it.
        url: A mirror of the published files' folder, ending in a slash.
    """

    annotations = Download(
        "object_colours/annotations.jsonl",
        f"{_CODA}annotations.jsonl",
        "3cf9c4e85264712a907cf3a2947bf34a0016483b980e11c8cef5eec3a1aa5bd0",
    )
    objects = Download(
        "object_colours/objects.jsonl",
        f"{_CODA}objects.jsonl",
        "0b36761456f6c84eebd539b2ef3643373790c6544235d81855554ed4778ca8fa",
    )
    usual_prefix = "Shares:"

    def write(self, world: tuple[float, ...]) -> str:
        return super().write(tuple(round(share, 2) for share in world))

    def _read(self) -> ConceptTable:
        levels = levels_of(PROPERTY, COLOURS, noun="colour")
        table = ConceptTable(tuple(levels), levels=levels, has_raters=True)
        names = self._names(table)

        def read(entry: Entry) -> Concept | None:
            # The makers left out a few objects after they were rated.
            if entry["included"].lower() != "true" or entry["class_id"] not in names:
                return None
            ratings = [entry.number(colour) for colour in COLOURS]
            if min(ratings) < 0 or not any(ratings):
                raise BadRow("gives no colour a rating above 0, or gives one below 0")
            shares = tuple(rating / sum(ratings) for rating in ratings)
            return Concept(names[entry["class_id"]], shares, rater=entry["worker_id"])

        columns = dict.fromkeys(["class_id", "worker_id", "included", *COLOURS], ())
        rows = list(filter(None, self._rows(self.annotations, columns, read, table)))
        count, credit = len({row.name for row in rows}), credit_of("ObjectColours")
        about = note("spaces.object_colours", count=count, colours=COLOURS, credit=credit)
        return replace(table, rows=rows, notes=[about, *table.notes])

    def _names(self, into: ConceptTable) -> dict[str, str]:
        """Each object's name by its id: in the singular, if it has one."""
        given = Path(self.path).expanduser() if self.path else None
        finder = replace(self, path=str(given.parent)) if given and given.is_file() else self

        def read(entry: Entry) -> tuple[str, str]:
            return entry["class_id"], entry["object_s" if entry.has("object_s") else "object_pl"]

        columns = dict.fromkeys(["class_id", "object_s", "object_pl"], ())
        return dict(finder._rows(self.objects, columns, read, into))
