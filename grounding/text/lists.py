"""Lists, counts and qualified names as they stand in a sentence."""

import re
from collections.abc import Iterable, Sequence


def listed(things: Iterable[object], word: str = "and") -> str:
    """The distinct things in natural order, as "a, b and c". Empty ones are left out."""
    texts = sorted({_written(t) for t in things if t not in (None, "")}, key=natural_order)
    if len(texts) < 2:
        return "".join(texts)
    if any(", " in re.sub(r"\[.*?\]|\(.*?\)", "", text) for text in texts):
        return f"{'; '.join(texts[:-1])}; {word} {texts[-1]}"
    return f"{', '.join(texts[:-1])} {word} {texts[-1]}"


def first_few(things: Sequence[object], joint: str = ", ", most: int = 12) -> str:
    """The first few things, and how many more there are."""
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return joint.join(map(str, things[:most])) + more


def counted(numbers: int | Iterable[int], one: str, many: str = "") -> str:
    """A count with its noun, or the range of several: "1 query", "20 to 60 queries"."""
    found = list(numbers) if isinstance(numbers, Iterable) else [numbers]
    low, high = min(found), max(found)
    noun = one if high == 1 else many or f"{one}s"
    return f"{low:,} {noun}" if low == high else f"{low:,} to {high:,} {noun}"


def with_variant(name: str, *variants: str) -> str:
    """A name, with whatever sets it apart in brackets."""
    said = ", ".join(filter(None, variants))
    return f"{name} ({said})" if said else name


def natural_order(text: str) -> list[str]:
    """A key under which table2 comes before table10."""
    return [part.zfill(20) for part in re.split(r"(\d+)", text)]


def _written(thing: object) -> str:
    if isinstance(thing, float):
        return f"{thing:g}"
    return f"{thing:,}" if isinstance(thing, int) and abs(thing) < 10**6 else str(thing)
