"""What spelling predicts, as a baseline, and what the controls do, which is partialled out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grounding.instruments.arrays import Features, Floats, Target, standardised
from grounding.instruments.baselines import letter_counts, spelling
from grounding.instruments.controls import Controls, expected_from, with_ranks
from grounding.instruments.rating.stimuli import Stimuli
from grounding.instruments.sample import Sample
from grounding.spaces.domain import Domain

# Spelling is only a baseline here, and a fit to a whole large table would outlast the model's work.
_CONCEPTS_FOR_SPELLING = 1000


@dataclass(frozen=True)
class Explanations:
    """Spelling and the `controls`, for the rows of a domain's stimuli.

    Attributes:
        seed: With `limit`, it decides which rows are rated.
    """

    domain: Domain
    stimuli: Stimuli
    controls: Controls
    seed: int = 0
    limit: int | None = None

    @cached_property
    def covered(self) -> tuple[list[int], list[str]]:
        """The rows that have a value for every control, and notes on the others."""
        concepts, notes = self.controls.covered(self._concepts)
        if (pairs := self.domain.rated_pairs) is None:
            return concepts.indices, notes
        has_both = np.isin(pairs.first, concepts.indices) & np.isin(pairs.second, concepts.indices)
        return np.flatnonzero(has_both).tolist(), notes

    @property
    def vectors(self) -> dict[str, Floats]:
        """The controls that are no single numbers."""
        return {
            name: values for name, values in self.controls.values.items() if values.shape[1] > 1
        }

    @cached_property
    def truth_by_spelling(self) -> dict[str, Floats]:
        """For each axis, (rows,). It is fitted on a sample that holds the rated rows and more."""
        most = self.limit and max(self.limit, _CONCEPTS_FOR_SPELLING)
        rows = set(self.stimuli.sample(self.seed, most)).intersection(self.covered[0])
        return self._of_truth(self._by_spelling, sorted(rows))

    @cached_property
    def truth_by_controls(self) -> dict[str, Floats]:
        """The same for the controls, which are fitted on the whole table."""
        return self._of_truth(self.by_controls, self.covered[0])

    def by_controls(self, rows: Sequence[int], values: Floats) -> Floats:
        """What the controls make of some covered rows' (rows, columns) values.

        Vectors predict each row from the others. Single numbers are too few to learn the values by
        heart, and a category's mean without a row would give that row away.
        """
        from scipy.stats import rankdata  # Late: it is slow to import.

        if self.stimuli.are_pairs:
            return _fitted([self._controls_of_pairs[rows]], values)
        numbers = [each[rows] for each in self.controls.values.values() if each.shape[1] == 1]
        numbers += [rankdata(column, axis=0) for column in numbers]
        if not self.vectors:
            return _fitted(numbers, values)
        concepts = Sample(self._concepts.domain, list(rows))
        left_out = expected_from(Controls(self.vectors).sources(concepts), concepts, Target(values))
        each = zip(left_out.T, values.T, strict=True)
        return np.column_stack([_fitted([own, *numbers], y[:, None]) for own, y in each])

    def _by_spelling(self, rows: Sequence[int], values: Floats) -> Floats:
        if self.stimuli.are_pairs:
            counts = letter_counts([item.label for item in self.domain.items])
            return _fitted([self._distances(counts)[rows]], values)
        concepts = Sample(self._concepts.domain, list(rows))
        return expected_from([spelling(concepts.names)], concepts, Target(values))

    def _of_truth(
        self, predict: Callable[[Sequence[int], Floats], Floats], rows: Sequence[int]
    ) -> dict[str, Floats]:
        truth = np.column_stack(list(self.stimuli.truth.values()))
        expected = np.full_like(truth, np.nan)
        expected[rows] = predict(rows, truth[rows])
        return dict(zip(self.stimuli.truth, expected.T, strict=True))

    @cached_property
    def _concepts(self) -> Sample:
        return Sample.of(self.domain)

    @cached_property
    def _controls_of_pairs(self) -> Floats:
        """(pairs, features): how alike the two names are in each control."""
        pairs, features = self.domain.rated_pairs, []
        assert pairs is not None
        for values in map(np.nan_to_num, self.controls.values.values()):
            if values.shape[1] == 1:
                first, second = with_ranks(values)[[pairs.first, pairs.second]]
                features += [first + second, np.abs(first - second)]
            else:
                features.append(self._distances(values))
        return np.column_stack(features)

    def _distances(self, vectors: Features) -> Floats:
        """The cosine distance within each pair, from a vector for each name."""
        from sklearn.metrics.pairwise import paired_cosine_distances  # Late: it is slow to import.

        pairs = self.domain.rated_pairs
        assert pairs is not None
        return np.asarray(paired_cosine_distances(vectors[pairs.first], vectors[pairs.second]))


def _fitted(features: Sequence[Floats], values: Floats) -> Floats:
    """By least squares, in standard deviations of the values. Rows that are alike stay tied."""
    known, wanted = (standardised(each, each) for each in (np.column_stack(features), values))
    fitted: Floats = known @ np.linalg.lstsq(known, wanted, rcond=1e-10)[0]
    return fitted.round(12)
