"""How a domain's names give their places away, which the controls for copying must see."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import fmean

import numpy as np

from grounding.instruments.names import NameIndex, is_inflection, parts_of
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Floats
from grounding.spaces.domain import Domain, World
from grounding.spaces.points import PointDomain
from grounding.spaces.text import normalise
from grounding.studies.mapping.pairs import tally_pairs

Placed = tuple[str, World]  # A name and its position.

# A scale is coarse if it has fewer points than this, with more names than that at each.
_FEW_POINTS, _MANY_NAMES = 20, 5
_MOST_CHECKED_FOR_PLAIN = 300  # The check can take a time that grows with their square.
# A way of placing is tried on three sets of examples, and kept if pair accuracy gains this much.
_TRIALS, _TRIAL_EXAMPLES, _TRIAL_NAMES, _FEWEST_FOR_TRIAL = 3, 60, 300, 20
_LEAST_GAIN = 0.02


@dataclass(frozen=True)
class Placing:
    """Places "dark teal" by its name alone: at the mean of the dark and the teal examples.

    Attributes:
        by_forms: Whether a part that no example has takes its closest inflection or compound.
        by_length: Whether it starts from a line through the examples' lengths and positions.
        by_medians: Whether medians replace means, which an outlier or a heavy tail would mislead.
    """

    by_forms: bool = False
    by_length: bool = False
    by_medians: bool = False

    def place(self, labels: Sequence[str], examples: Sequence[str], positions: Floats) -> Floats:
        """(labels, dimensions). A label that shares no part lies among all the examples."""
        trend = np.zeros((len(labels), positions.shape[1]))
        if self.by_length:
            line = np.linalg.lstsq(_lengths(examples), positions)[0]
            trend, positions = _lengths(labels) @ line, positions - _lengths(examples) @ line
        centre = np.median if self.by_medians else np.mean
        index = NameIndex(examples)
        find = index.sharing if self.by_forms else index.sharing_a_part
        sharing = [tuple(find(label) or range(len(examples))) for label in labels]
        centres = {some: centre(positions[list(some)], axis=0) for some in set(sharing)}
        return np.asarray(trend + [centres[some] for some in sharing])


@dataclass(frozen=True)
class Leakage:
    """What one name of a domain tells of another, besides the words that they share.

    Attributes:
        first_units: For each concept at a point with several, the one that stands for them all.
        is_coarse: Whether concepts share points for want of finer ones, and so are no synonyms.
        has_plain_names: Whether spaces alone part the names, and none is an inflection of another.
        placing: The way of placing a name that does best in this domain.
    """

    first_units: Mapping[str, str] = field(default_factory=dict)
    is_coarse: bool = False
    has_plain_names: bool = True
    placing: Placing = field(default_factory=Placing)

    @classmethod
    def of(cls, domain: Domain) -> "Leakage":
        """Grids have no points, and go by their whole words alone."""
        if not isinstance(domain, PointDomain):
            return cls()
        points = group_by(domain.items, lambda item: item.world).values()
        shared = [sorted(item.unit for item in items) for items in points if len(items) > 1]
        first_units = {unit: units[0] for units in shared for unit in units}
        is_coarse = len(points) < _FEW_POINTS and len(domain.items) > _MANY_NAMES * len(points)
        if domain.nonsense:
            return cls(first_units, is_coarse)
        # In the order of their points, so that neither the names nor the rows decide the trials.
        ordered = sorted(domain.items, key=lambda item: (item.world, item.unit))
        sample = ordered[:: max(1, len(ordered) // _TRIAL_NAMES)]
        placing = _best_placing(tuple((item.label, domain.position(item.world)) for item in sample))
        return cls(first_units, is_coarse, are_plain(domain.concepts), placing)

    @property
    def protocol_version(self) -> int:
        """Version 1 saw only words between spaces, and still holds where there is no more."""
        return 1 if self == Leakage() else 2


@lru_cache(maxsize=4)
def are_plain(names: tuple[str, ...]) -> bool:
    """Whether spaces alone part these names, and none is an inflection of another."""
    if len(names) > _MOST_CHECKED_FOR_PLAIN:
        return False
    if any(parts_of(name) != normalise(name).split() for name in names):
        return False
    return not any(found - {name} for name, found in inflections(names, names).items())


def inflections(names: Sequence[str], others: Sequence[str]) -> dict[str, set[str]]:
    """For each name, those of the `others` that are the same name in any inflection."""
    index, found = NameIndex(others), {}
    for name in names:
        likely = set.intersection(*(set(index.sharing_a_form(part)) for part in parts_of(name)))
        found[name] = {others[each] for each in likely if is_inflection(name, others[each])}
    return found


@lru_cache(maxsize=4)
def _best_placing(concepts: tuple[Placed, ...]) -> Placing:
    """Each refinement is kept if it makes the control stronger on the domain's own names."""
    best = Placing()
    if len(concepts) < _FEWEST_FOR_TRIAL:
        return best
    trials = [random.Random(trial).sample(concepts, len(concepts)) for trial in range(_TRIALS)]
    highest = fmean(_pair_accuracy(best, trial) for trial in trials)
    for refinement in ("by_forms", "by_length", "by_medians"):
        refined = replace(best, **{refinement: True})
        accuracy = fmean(_pair_accuracy(refined, trial) for trial in trials)
        if accuracy > highest + _LEAST_GAIN:
            best, highest = refined, accuracy
    return best


def _pair_accuracy(placing: Placing, concepts: Sequence[Placed]) -> float:
    """With the first concepts as the examples, and the others as the queries."""
    from scipy.spatial.distance import cdist

    names, positions = [name for name, _ in concepts], np.array([at for _, at in concepts])
    shown = min(_TRIAL_EXAMPLES, len(concepts) // 2)
    asked = names[shown:]
    strengths = -cdist(positions[shown:], placing.place(asked, names[:shown], positions[:shown]))
    right, tied, wrong = np.sum(
        tally_pairs(asked, [range(len(asked))], lambda _: strengths), axis=0
    )
    return float((right + tied / 2) / max(right + tied + wrong, 1))


def _lengths(names: Sequence[str]) -> Floats:
    """A column of ones, and each name's length without its separators."""
    return np.array([[1, len("".join(parts_of(name)))] for name in names], dtype=float)
