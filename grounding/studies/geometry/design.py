"""Which concepts are held out, paired and shuffled. A model and its baselines share that."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from scipy.spatial.distance import cdist

from grounding.errors import TooLittleData, require
from grounding.instruments.arrays import Features, Floats, Indices, Target
from grounding.instruments.categories import level_folds
from grounding.instruments.correlations import UNSCORED
from grounding.instruments.folds import (
    FEWEST_TO_TRAIN_ON,
    Folds,
    Partition,
    can_train,
    group_folds,
    shuffles,
    tie,
    unit_folds,
    word_folds,
)
from grounding.instruments.sample import FEWEST_CONCEPTS, Sample
from grounding.runs.grouping import group_by
from grounding.studies.geometry.method import (
    FEWEST_FOR_CORRELATION,
    FEWEST_FOR_PROBE,
    Method,
    key_of,
)
from grounding.studies.geometry.similarity import TrueDistances
from grounding.text.lists import first_few

Layer = TypeVar("Layer", bound=Features)

_MOST_FOLDS = 100  # Or more, up to this many folds times concepts:
_MOST_FITTED = 250_000


class Design:
    """The design for some rows. `readings` says what the model read of each name.

    Attributes:
        rows: All of them.
        home: The places of those in the groups `train_on`, or of all if it is not set.
        concepts: The rows at those places. Every measure but transfer is about these alone.
        twins: Their units.
        sample: How many of the first concepts are compared in pairs, and shuffled.
        is_sparse: Whether the domain lists fewer than half of all pairs.
        neighbours: How many nearest concepts are compared, or 0 if that means nothing.
        folds: The folds of each probe measure. It is empty if there can be no probe.
        transfer_folds: Folds that train at home and test all rows, if `train_on` is set.
    """

    def __init__(self, rows: Sample, readings: Sequence[str], method: Method) -> None:
        self.rows, self.method = rows, method
        self._row_twins = rows.twins(readings)
        self.home = self._home()
        self.concepts = rows.at(self.home)
        self.twins = tie(self._row_twins[self.home].tolist())
        distinct = len(set(self.twins))
        if distinct < FEWEST_CONCEPTS:
            raise TooLittleData(
                f"Too few concepts can be told apart: {distinct}, where comparing distances needs "
                f"{FEWEST_CONCEPTS} and a probe needs {FEWEST_FOR_PROBE}."
            )
        require(self.concepts.target.points.size, "All of the concepts are at one point.")
        self.sample = min(len(self.home), method.sample)
        rated, names = rows.domain.rated_pairs, len(rows.domain.items)
        self.is_sparse = rated is not None and len(rated.values) < names * (names - 1) / 4
        # With more than a third, most concepts would be neighbours in any space.
        self.neighbours = 0 if self.is_sparse else min(method.neighbours, self.sample // 3)
        self.folds: dict[str, Folds] = {}
        self.transfer_folds: Folds | None = None
        if distinct >= FEWEST_FOR_PROBE and not rows.domain.doubt_on_points:
            self._add_folds()
        require(
            not self.is_sparse or self.distances.pairs >= FEWEST_FOR_CORRELATION,
            f"Too few pairs are rated among these {self.sample:,} concepts: a correlation needs "
            f"{FEWEST_FOR_CORRELATION}. Raise limit or sample.",
        )

    @cached_property
    def targets(self) -> dict[str, Target]:
        """The whole space under "", and then each axis."""
        return {"": self.concepts.target} | self.concepts.axis_targets

    @cached_property
    def levels(self) -> dict[str, dict[str, int]]:
        """For each of the `targets` that is one category, each level's column in it."""
        domain, own_targets = self.concepts.domain, self.concepts.axis_targets
        return {
            name if own_targets else "": {domain.axes[p]: n for n, p in enumerate(places)}
            for name, places in self.concepts.varying_axes.items()
            if places and domain.axes[places[0]] in domain.level_of
            if own_targets or len(self.concepts.varying_axes) == 1
        }

    @cached_property
    def distances(self) -> TrueDistances:
        """The true distances within the sample, in the whole space and along each axis."""
        return self.distances_for(self.targets)

    def distances_for(self, axes: Collection[str]) -> TrueDistances:
        """The same for only some axes. Neighbours are compared if "" is among them."""
        along = ((key_of(axis, "rsa"), self.distances_along(axis)) for axis in axes if axis)
        neighbours, units = self.neighbours if "" in axes else 0, self.twins[: self.sample]
        return TrueDistances(self.distances_along(""), neighbours, self.method.seed, units, along)

    def distances_along(self, axis: str) -> Floats:
        """(sample, sample), along an axis or with "" in the whole space."""
        if not axis:
            return self.concepts.domain.dissimilarities(self.concepts.indices[: self.sample])
        points = self.targets[axis].points[: self.sample]
        return np.asarray(cdist(points, points))

    @cached_property
    def orders(self) -> Indices:
        """The true order of the sample, and then its shuffles."""
        rng = np.random.default_rng(self.method.seed)
        return shuffles(self.twins[: self.sample], self.method.permutations, rng)

    @cached_property
    def other_groups(self) -> dict[str, Indices]:
        """For each group that is not trained on, its rows' cells: the folds that test them.

        Each fold's probe may put a whole group too high or too low, and still transfer.
        """
        if not (self.transfer_folds and self.rows.groups):
            return {}
        fold_of = np.empty(len(self.rows.names), dtype=np.intp)
        for number, fold in enumerate(self.transfer_folds.each):
            fold_of[fold.test] = number
        groups = np.array(self.rows.groups)
        others = sorted(set(self.rows.groups) - set(self.method.home_groups))
        return {group: np.where(groups == group, fold_of, UNSCORED) for group in others}

    @cached_property
    def senses(self) -> list[list[int]]:
        """The places of each word's rows, for the words that lie at several points."""
        concepts = self.concepts
        rows = group_by(range(len(concepts.names)), concepts.concept_ids.__getitem__).values()
        return [same for same in rows if np.ptp(concepts.points[same], axis=0).any()]

    def at_home(self, layers: Sequence[Layer]) -> Sequence[Layer]:
        """Layers of all rows, cut to `concepts`."""
        if not self.method.home_groups:
            return layers  # They stay on the disk until each is needed.
        return [cast(Layer, features[self.home]) for features in layers]

    def _home(self) -> Indices:
        groups, wanted = self.rows.groups, self.method.home_groups
        if self.method.hold_out == "groups" or wanted:
            require(
                groups,
                f"{'train_on' if wanted else 'hold_out=groups'} needs groups, and "
                f"{self.rows.domain.title} has none. For a table, name their column with "
                "domain.group.",
            )
        if not (groups and wanted):
            return np.arange(len(self.rows.names))
        members = group_by(range(len(groups)), groups.__getitem__)
        counts = {group: len(set(self._row_twins[rows])) for group, rows in members.items()}
        unknown = [repr(group) for group in wanted if group not in counts]
        require(
            not unknown,
            f"train_on names {first_few(unknown)}, but the groups are: "
            f"{first_few(sorted(counts))}.",
        )
        require(
            len(counts) > len(set(wanted)), "train_on names every group, so none is left to test."
        )
        home = np.flatnonzero(np.isin(groups, wanted))
        require(
            (count := len(set(self._row_twins[home]))) >= FEWEST_FOR_PROBE,
            f"train_on leaves {count} concepts to train on, and a probe needs {FEWEST_FOR_PROBE}.",
        )
        small = [
            f"{group!r} has {count}"
            for group, count in counts.items()
            if count < FEWEST_FOR_CORRELATION and group not in wanted
        ]
        require(
            not small,
            f"A group needs {FEWEST_FOR_CORRELATION} concepts to be scored, but "
            f"{first_few(small)}. Raise limit, or leave the group out with domain.filter.",
        )
        require(
            self.rows.domain.concept_ids,
            "train_on needs domain.concept, or the probe could be fitted on a test row's "
            "translation. Name the column that says which rows are one concept. If no two are, "
            "name the column of the names.",
        )
        return home

    def _add_folds(self) -> None:
        method, groups, count = self.method, self.rows.groups, len(self.home)
        most = max(_MOST_FOLDS, _MOST_FITTED // count)
        require(
            min(method.folds, count) <= most,
            f"folds is {method.folds:,}, and the limit for {count:,} concepts is {most:,}. Every "
            "fold fits every layer anew, and 5 or 10 are usual.",
        )
        folds = self._folds(method.hold_out)
        if method.home_groups:
            each = [Partition(np.intersect1d(train, self.home), test) for train, test in folds.each]
            self.transfer_folds = Folds(each, folds.units)
            folds = folds.among(self.home)
        if method.hold_out == "groups":
            require(
                len(set(folds.units)) > 2,
                f"hold_out=groups needs 3 or more groups, and there are {len(set(folds.units))}. "
                "With two, fit on one and test on the other: set train_on in its place.",
            )
        require(
            can_train(folds),
            f"With hold_out={method.hold_out}, a fold leaves too little to train on: it needs "
            f"{FEWEST_TO_TRAIN_ON} concepts that can be held out in two or more parts. "
            "Raise folds, or choose another hold_out.",
        )
        self.folds["probe_r2"] = folds
        if groups and method.hold_out != "groups" and not method.home_groups:
            by_group = self._folds("groups")
            if can_train(by_group):
                self.folds["probe_r2_new_groups"] = by_group

    def _folds(self, hold_out: str) -> Folds:
        groups, count = self.rows.groups, self.method.folds
        if hold_out == "words":
            return word_folds(self.rows.names, self._row_twins, count)
        if hold_out == "concepts" and self.rows.domain.level_of:
            is_level = np.isin(self.rows.domain.axes, list(self.rows.domain.level_of))
            return level_folds(self.rows.points[:, is_level], self._row_twins, count)
        if hold_out == "concepts":
            return unit_folds(self._row_twins, count)
        assert groups is not None
        return group_folds(groups, self._row_twins, count)
