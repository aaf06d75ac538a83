"""Which of many names are forms of one word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from grounding.instruments.arrays import Indices
from grounding.instruments.folds import tie
from grounding.instruments.names import LONGEST_ENDING, SHORTEST_STEM, are_forms, parts_of

_MOST_TRIED = 8  # Of the names with one stem. It keeps the time linear in the number of names.

Parts = tuple[str, ...]


def word_families(names: Sequence[str]) -> Indices:
    """Each name's family, such as walk, walks and walking, numbered from 0.

    A name joins the one shorter name that is most like it. Joining every likely form would chain
    a large vocabulary together: bake, baking, making, make.
    """
    parts = [tuple(parts_of(name)) for name in names]
    with_stem: dict[Parts, list[Parts]] = defaultdict(list)
    heads: dict[Parts, Parts] = {}
    for name in sorted(set(parts), key=lambda each: (sum(map(len, each)), each)):
        stems = list(_stems(name))
        likely = (other for stem in stems for other in with_stem[stem][:_MOST_TRIED])
        closest = next((other for other in likely if all(map(are_forms, name, other))), None)
        heads[name] = heads[closest] if closest else name
        for stem in stems:
            with_stem[stem].append(name)
    return tie([heads[name] for name in parts])


def _stems(name: Parts) -> Iterator[Parts]:
    """What it could share with its other forms: its longest starts first, and then its ends."""
    *others, last = name
    starts = [part[:SHORTEST_STEM] if part.isalpha() else part for part in others]
    lengths = range(len(last), max(len(last) - LONGEST_ENDING, SHORTEST_STEM) - 1, -1)
    for length in lengths or [len(last)]:
        yield *starts, last[:length], "…"
    for length in lengths:
        yield *starts, "…", last[-length:]
