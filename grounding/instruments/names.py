"""The parts of a name, through which one name can give another away, in any script."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import regex

_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_RUN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*")
# A Han character means something by itself, and nothing marks where its words end.
_PART = regex.compile(r"\p{Han}|\P{Han}+")
SHORTEST_STEM = 3
LONGEST_ENDING = 3


def words_of(name: str) -> list[str]:
    """Its runs of letters and digits in lower case, whatever separates them."""
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name))
    words: list[str] = _RUN.findall(spaced.casefold())
    return words


def parts_of(name: str) -> list[str]:
    """Its words, with each Han character apart. Accents and Korean syllables are decomposed."""
    parts = [part for word in words_of(name) for part in _PART.findall(word)]
    return [unicodedata.normalize("NFD", part) for part in parts or [name]]


def are_forms(part: str, other: str) -> bool:
    """Whether two parts could be one word, inflected: city and cities, or kitabu and vitabu."""
    if part == other:
        return True
    stem = _same_start(part, other)
    shorter, longer = sorted((part[stem:], other[stem:]), key=len)
    # Three letters are a stem only if they are nearly a whole word, or black would be blank.
    is_stem = stem > SHORTEST_STEM or (stem == SHORTEST_STEM and len(shorter) <= 1)
    if is_stem and len(longer) <= LONGEST_ENDING:
        return not any(map(str.isdigit, shorter + longer))
    end = _same_start(part[::-1], other[::-1])
    return end > SHORTEST_STEM + 1 and max(len(part), len(other)) - end <= 2


def is_inflection(name: str, other: str) -> bool:
    """Whether two names are the same but for their separators, case and inflections."""
    parts, others = parts_of(name), parts_of(other)
    return len(parts) == len(others) and all(map(are_forms, parts, others))


class NameIndex:
    """Some names, by their parts."""

    def __init__(self, names: Sequence[str]) -> None:
        self._having: dict[str, set[int]] = defaultdict(set)
        for index, name in enumerate(names):
            for part in parts_of(name):
                self._having[part].add(index)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        self._by_end: dict[str, list[str]] = defaultdict(list)
        for part in self._having:
            self._by_start[part[:SHORTEST_STEM]].append(part)
            self._by_end[part[-SHORTEST_STEM:]].append(part)

    def sharing(self, name: str) -> list[int]:
        """The indices of the names that are most like this one, part by part.

        A part that none of them has takes those with its longest start and its longest end. That
        finds inflections, compounds, and the words of scripts that are written without spaces.
        """
        found = []
        for part in parts_of(name):
            found += [part] if part in self._having else self._closest(part)
        return self._names_with(found)

    def sharing_a_part(self, name: str) -> list[int]:
        """The indices of all the names that have one of this one's parts, just as it is."""
        return self._names_with([part for part in parts_of(name) if part in self._having])

    def sharing_a_form(self, name: str) -> list[int]:
        """The indices of all the names that have one of this one's parts, in any inflection."""
        found = []
        for part in parts_of(name):
            alike = self._by_start[part[:SHORTEST_STEM]] + self._by_end[part[-SHORTEST_STEM:]]
            found += [other for other in alike if are_forms(part, other)]
        return self._names_with(found)

    def _closest(self, part: str) -> list[str]:
        starts = self._by_start[part[:SHORTEST_STEM]]
        ends = self._by_end[part[-SHORTEST_STEM:]]
        by_start = {other: _same_start(part, other) for other in starts}
        by_end = {other: _same_start(part[::-1], other[::-1]) for other in ends}
        closest = _longest(by_start) + _longest(by_end)
        return [other for other in closest if are_forms(part, other)] or closest

    def _names_with(self, parts: Sequence[str]) -> list[int]:
        return sorted({index for part in parts for index in self._having[part]})


def _longest(lengths: dict[str, int]) -> list[str]:
    most = max(lengths.values(), default=0)
    return [part for part, length in lengths.items() if length == most]


def _same_start(part: str, other: str) -> int:
    """How many letters the two begin with alike."""
    shorter = min(len(part), len(other))
    return next((place for place in range(shorter) if part[place] != other[place]), shorter)
