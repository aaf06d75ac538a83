"""The works that a methods paragraph can cite, from `data/references.yaml`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources

import yaml

# How a citation stands in a paragraph until that is printed: its natbib command, and its key.
CITATION = re.compile("\x02(cite[pt]) (\\w+)\x03")


@dataclass(frozen=True)
class Reference:
    """One BibTeX entry."""

    key: str
    kind: str
    fields: Mapping[str, str]

    @property
    def bibtex(self) -> str:
        """The entry as a `.bib` file holds it."""
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in self.fields.items())
        return f"@{self.kind}{{{self.key},\n{lines}}}\n"

    def cited(self, command: str) -> str:
        """The authors and the year, as natbib's `citet` or `citep` prints them."""
        names = [author.partition(",")[0] for author in self.fields["author"].split(" and ")]
        who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        year = self.fields["year"]
        return f"{who} ({year})" if command == "citet" else f"({who}, {year})"

    def __str__(self) -> str:
        title = re.sub("[{}]", "", self.fields["title"]).replace("--", "–")
        venue = next(self.fields[k] for k in ("journal", "booktitle", "school") if k in self.fields)
        return f"{self.cited('citet')}. {title}. {venue}."


def citet(key: str) -> str:
    """A citation that is part of its sentence, as in "the experiment of Patel and Pavlick"."""
    return f"\x02citet {references()[key].key}\x03"


def citep(key: str) -> str:
    """A citation in parentheses."""
    return f"\x02citep {references()[key].key}\x03"


@cache
def references() -> dict[str, Reference]:
    """Every entry by its key."""
    path = resources.files("grounding") / "data" / "references.yaml"
    entries = yaml.load(path.read_bytes(), yaml.BaseLoader)  # Every value is text.
    return {key: Reference(key, fields.pop("kind"), fields) for key, fields in entries.items()}
