"""The sentences in which a model reads each name, filled from the name's row."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from grounding.errors import require
from grounding.models.interface import NAME, Mention, Pooling, StateRequest
from grounding.spaces.item_columns import ItemColumns
from grounding.text.lists import first_few

CARRIERS = ("They talked about {name}.", "The next entry is {name}.")

_SLOT = regex.compile(r"\{([^{}]+)\}")
# A name must not be found inside a longer word, in a script that shows where words end.
_SPACED_LETTER = (
    r"[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}]]"
)


@dataclass(frozen=True)
class Rows:
    """Names to read, each with its cells in the columns that the context sentences name."""

    names: Sequence[str]
    carriers: tuple[str, ...]
    cells: Sequence[dict[str, str]]

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        carriers: Sequence[str],
        table: ItemColumns,
        indices: Sequence[int] | None = None,
    ) -> "Rows":
        """`indices` says which of the table's rows the names are, if they are not all."""
        check_carriers(carriers)
        columns = {column: table.text(column, "carriers") for column in columns_in(carriers)}
        rows = range(len(names)) if indices is None else indices
        cells = [{column: texts[row] for column, texts in columns.items()} for row in rows]
        return cls(names, tuple(carriers), cells)

    @property
    def queries(self) -> list[str]:
        """What each row's state is cached under: its name, with any cells."""
        return [
            json.dumps([name, *cells.values()], ensure_ascii=False) if cells else name
            for name, cells in zip(self.names, self.cells, strict=True)
        ]

    @property
    def texts(self) -> list[str]:
        """All of each row's own words that a model reads, which spelling must see as well."""
        pairs = zip(self.names, self.cells, strict=True)
        return [" ".join([name, *cells.values()]) for name, cells in pairs]

    def mentions(self) -> dict[str, tuple[Mention, ...]]:
        """Each query's sentences. A name that its sentence does not hold is refused."""
        found, lacking = {}, []
        for query, name, cells in zip(self.queries, self.names, self.cells, strict=True):
            mentions = [_mention(carrier, name, cells) for carrier in self.carriers]
            found[query] = tuple(mention for mention in mentions if mention)
            if None in mentions:
                lacking.append(f"{name!r} in {' '.join(cells.values())[:60]!r}")
        require(
            not lacking,
            f"A context sentence without {NAME} must hold the name as a whole word, in any case. "
            f"{len(lacking):,} of the {len(self.names):,} do not: {first_few(lacking, most=3)}. "
            "Mend those rows, or write the name as the sentence has it.",
        )
        return found

    def request(self, pooling: Pooling, seed: int, depth: int | None = None) -> StateRequest:
        """What a model is asked, for these rows."""
        mentions = self.mentions() if columns_in(self.carriers) else {}
        queries = tuple(dict.fromkeys(self.queries))
        return StateRequest(
            queries, self.carriers, pooling, seed=seed, mentions=mentions, depth=depth
        )


def columns_in(carriers: Sequence[str]) -> list[str]:
    """The columns that the context sentences name."""
    slots = (slot for carrier in carriers for slot in _SLOT.findall(carrier))
    return list(dict.fromkeys(slot for slot in slots if slot != "name"))


def check_carriers(carriers: Sequence[str]) -> None:
    """Refuse context sentences that cannot say where the name is."""
    is_clear = [c.count(NAME) == 1 or (NAME not in c and columns_in([c])) for c in carriers]
    require(
        carriers and all(is_clear),
        f"Each of the carriers needs {NAME} once, as in \"carriers=['The colour {NAME}.']\", or a "
        "column whose sentence holds the name.",
    )


def _mention(carrier: str, name: str, cells: dict[str, str]) -> Mention | None:
    def filled(template: str) -> str:
        return str(_SLOT.sub(lambda slot: cells[slot[1]], template))

    if NAME in carrier:
        before, after = carrier.split(NAME)
        return Mention(filled(before), name, filled(after))
    whole_word = rf"(?V1i)(?<!{_SPACED_LETTER}){regex.escape(name)}(?!{_SPACED_LETTER})"
    for slot in _SLOT.finditer(carrier):  # In the row's own text, and not in the words around it.
        text = cells[slot[1]]
        if found := regex.search(whole_word, text):
            before = filled(carrier[: slot.start()]) + text[: found.start()]
            return Mention(before, found[0], text[found.end() :] + filled(carrier[slot.end() :]))
    return None
