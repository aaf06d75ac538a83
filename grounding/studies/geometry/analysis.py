"""Every measure of a model's states, and of each baseline, under one design."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.distance import cdist

from grounding.instruments.arrays import Features, Floats, Indices, standardised
from grounding.instruments.baselines import group_centroids, lengths, letter_counts, spelling
from grounding.instruments.categories import auc_by_level, mean_of_levels, r2_by_level
from grounding.instruments.correlations import UNSCORED, correlations
from grounding.instruments.folds import Folds, tie, unit_folds
from grounding.instruments.inference import Statistic
from grounding.instruments.probe import CrossValidation, cross_validate_each, pooled
from grounding.instruments.rank_correlation import RankCorrelation
from grounding.instruments.stacking import added_r2
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import (
    FEWEST_FOR_CORRELATION,
    SPEARMAN,
    TRANSFER,
    WITHIN,
    key_of,
)
from grounding.studies.geometry.similarity import cosine_distances


@dataclass(frozen=True)
class Measured:
    """What one representation scored. The dicts are by the metric's key.

    Attributes:
        probes: Its probes.
        similarities: Its comparisons of distances.
        correlations: Its probes' ρ, and their Pearson's r in other groups and within words.
        transferred: The probe of the whole space on all rows, if `train_on` is set.
        of_levels: The AUC of each category, and the scores of each of its levels.
    """

    probes: dict[str, CrossValidation]
    similarities: dict[str, Statistic]
    correlations: dict[str, Statistic] = field(default_factory=dict)
    transferred: CrossValidation | None = None
    of_levels: dict[str, Statistic] = field(default_factory=dict)

    @property
    def probe(self) -> CrossValidation | None:
        """The main probe, if there is one."""
        return self.probes.get("probe_r2")

    @property
    def scores(self) -> dict[str, Statistic]:
        """The score to report for each measure."""
        probes = {key: probe.score for key, probe in self.probes.items()}
        return probes | self.similarities | self.correlations | self.of_levels

    @property
    def by_layer(self) -> dict[str, list[float]]:
        """Each measure's value at each layer."""
        curves = {key: score.values.tolist() for key, score in self.similarities.items()}
        return {key: probe.by_layer for key, probe in self.probes.items()} | curves

    def as_one_layer(self) -> "Measured":
        """For a baseline that chose among ways to use what it knows, and has no layers."""
        return replace(
            self,
            probes={key: replace(p, by_layer=[p.score.value]) for key, p in self.probes.items()},
            similarities={key: score.at_best_layer() for key, score in self.similarities.items()},
        )


@dataclass(frozen=True)
class Analysis:
    """Applies a design.

    Attributes:
        is_in_context: Whether a word's rows are read in their own sentences.
        verdict_only: Whether to leave out the measures on which no verdict rests.
    """

    design: Design
    is_in_context: bool = False
    verdict_only: bool = False

    @property
    def probes_only(self) -> bool:
        """Whether the main probes are all that is measured."""
        return self.verdict_only and bool(self.design.folds) and not self.design.is_sparse

    def measure(
        self,
        layers: Sequence[Features],
        test: bool = False,
        distances: Iterable[Floats] | None = None,
    ) -> Measured:
        """The measures of some layers, which have a row for each of the design's.

        With `test`, also their permutation tests. `distances` replaces their cosine distances.
        """
        design, at_home = self.design, self.design.at_home(layers)
        orders = design.orders if test else None
        found = self._probes(at_home, design.folds["probe_r2"], orders) if design.folds else {}
        probes = {key_of(axis, "probe_r2"): probe for axis, probe in found.items()}
        ranks = {key_of(axis, SPEARMAN): RankCorrelation(p).score for axis, p in found.items()}
        transferred, transfer = self._transfer(layers)
        similarities = {}
        if not self.probes_only:
            probes |= self._on_new_groups(at_home, design.targets)
            similarities = design.distances.compare(distances or self._cosines(at_home), orders)
        correlations = ranks | transfer | self._within(probes, at_home)
        return Measured(probes, similarities, correlations, transferred, self._levels(probes))

    def with_other_measures(
        self, model: Measured, layers: Sequence[Features], axes: Collection[str]
    ) -> Measured:
        """The model's probes, with what `probes_only` left out for some axes."""
        design, at_home = self.design, self.design.at_home(layers)
        similarities = design.distances_for(axes).compare(self._cosines(at_home), design.orders)
        probes = model.probes | self._on_new_groups(at_home, axes)
        return replace(model, probes=probes, similarities=similarities)

    def spelling(self, texts: Sequence[str]) -> Measured:
        """The baseline that knows each row's letters and length. Distances take the better one."""

        def distances() -> Iterator[Floats]:
            sampled = [texts[place] for place in self.design.home[: self.design.sample]]
            length = lengths(sampled)[:, :1]
            yield cosine_distances(letter_counts(sampled))
            yield cdist(length, length)

        return self.measure([spelling(texts)], distances=distances()).as_one_layer()

    def controls(self, sources: Sequence[Floats]) -> Measured:
        """The baseline that knows the controls. It takes the best of each source, and of all."""
        choices = [*sources, np.hstack(sources)] if len(sources) > 1 else sources
        sampled = [each[self.design.home[: self.design.sample]] for each in choices]
        scaled = (standardised(each, each) for each in sampled)
        # A cosine says little about a few columns, and the straight distance little about vectors.
        distances = (way for x in scaled for way in (cdist(x, x), cosine_distances(x)))
        return self.measure(choices, distances=distances).as_one_layer()

    def centroids(self) -> Measured | None:
        """The baseline that knows nothing of a concept but its group, if the folds leave it any."""
        design, groups = self.design, self.design.concepts.groups
        if not (groups and design.folds) or design.method.hold_out == "groups":
            return None
        if design.method.home_groups:
            return None
        folds, probes = design.folds["probe_r2"], {}
        for axis, target in design.targets.items():
            fits = [group_centroids(groups, target.points, fold) for fold in folds.each]
            probes[key_of(axis, "probe_r2")] = pooled(fits, target, folds)
        if self.probes_only:
            return Measured(probes, {})
        sampled = probes["probe_r2"].predictions[: design.sample]
        return Measured(probes, design.distances.compare([cdist(sampled, sampled)]))

    def added(
        self, model: Measured, spelling: Measured, controls: Sequence[Floats]
    ) -> dict[str, Statistic]:
        """By the probe's key, the R² that the model adds to spelling and the controls."""
        design = self.design
        if not design.folds:
            return {}
        others = [
            cross_validate_each([source[design.home]], design.targets, design.folds["probe_r2"])
            for source in controls
        ]
        added = {}
        for axis in design.targets:
            key = key_of(axis, "probe_r2")
            cheaper = [spelling.probes[key], *(other[axis] for other in others)]
            added[key] = added_r2(model.probes[key], cheaper)
        return added

    def _cosines(self, layers: Sequence[Features]) -> Iterator[Floats]:
        return (cosine_distances(features[: self.design.sample]) for features in layers)

    def _on_new_groups(
        self, layers: Sequence[Features], axes: Collection[str]
    ) -> dict[str, CrossValidation]:
        measure, design = "probe_r2_new_groups", self.design
        if measure not in design.folds:
            return {}
        targets = {key_of(axis, measure): design.targets[axis] for axis in axes}
        return cross_validate_each(layers, targets, design.folds[measure])

    def _probes(
        self, layers: Sequence[Features], folds: Folds, orders: Indices | None
    ) -> dict[str, CrossValidation]:
        design, sample = self.design, self.design.sample
        if orders is None or sample == len(design.home):
            return cross_validate_each(layers, design.targets, folds, orders)
        tests = cross_validate_each(
            (features[:sample] for features in layers),
            {axis: target[:sample] for axis, target in design.targets.items()},
            unit_folds(tie(design.twins[:sample].tolist()), design.method.folds),
            orders,
        )
        return {
            axis: replace(probe, score=replace(probe.score, shuffled=tests[axis].score.shuffled))
            for axis, probe in cross_validate_each(layers, design.targets, folds).items()
        }

    def _levels(self, probes: Mapping[str, CrossValidation]) -> dict[str, Statistic]:
        scores: dict[str, Statistic] = {}
        for category, columns in self.design.levels.items() if probes else ():
            probe = probes[key_of(category, "probe_r2")]
            if areas := auc_by_level(probe, columns):
                scores[key_of(category, "probe_auc")] = mean_of_levels(areas)
            for measure, found in {
                "probe_r2": r2_by_level(probe, columns),
                "probe_auc": areas,
            }.items():
                scores |= {key_of(level, measure): score for level, score in found.items()}
        return scores

    def _transfer(
        self, layers: Sequence[Features]
    ) -> tuple[CrossValidation | None, dict[str, Statistic]]:
        design = self.design
        if design.transfer_folds is None:
            return None, {}
        targets = {"": design.rows.target} | design.rows.axis_targets
        probes = cross_validate_each(layers, targets, design.transfer_folds)
        scores: dict[str, Statistic] = {}
        for axis, probe in probes.items():
            by_group = correlations(probe, layers, design.other_groups)
            scores |= {key_of(axis, f"{TRANSFER}_{group}"): r for group, r in by_group.items()}
        return probes[""], scores

    def _within(
        self, probes: Mapping[str, CrossValidation], layers: Sequence[Features]
    ) -> dict[str, Statistic]:
        design = self.design
        if not (probes and self.is_in_context) or len(design.senses) < FEWEST_FOR_CORRELATION:
            return {}
        words = np.full(len(design.home), UNSCORED)
        for word, rows in enumerate(design.senses):
            words[rows] = word
        scores: dict[str, Statistic] = {}
        for axis in design.targets:
            cells = {key_of(axis, WITHIN): words}
            scores |= correlations(probes[key_of(axis, "probe_r2")], layers, cells)
        return scores
