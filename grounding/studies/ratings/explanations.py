"""What spelling and the controls predict, which is then partialled out of a correlation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grounding.instruments.arrays import Floats, Target, standardised
from grounding.instruments.baselines import letter_counts
from grounding.instruments.controls import Controls, expected_from, with_ranks
from grounding.instruments.rating.stimuli import Stimuli
from grounding.instruments.sample import Sample
from grounding.spaces.domain import Domain


@dataclass(frozen=True)
class Explanations:
    """Spelling and the `controls`, for the rows of a domain's stimuli."""

    domain: Domain
    stimuli: Stimuli
    controls: Controls

    @cached_property
    def covered(self) -> tuple[list[int], list[str]]:
        """The rows that have a value for every control, and notes on the others."""
        concepts, notes = self.controls.covered(self._concepts)
        if (pairs := self.domain.rated_pairs) is None:
            return concepts.indices, notes
        has_both = np.isin(pairs.first, concepts.indices) & np.isin(pairs.second, concepts.indices)
        return np.flatnonzero(has_both).tolist(), notes

    @cached_property
    def of_truth(self) -> dict[str, Floats]:
        """For each axis, (rows,). They are fitted on the whole table, whatever the sample."""
        (rows, _), truth = self.covered, np.column_stack(list(self.stimuli.truth.values()))
        expected = np.full_like(truth, np.nan)
        expected[rows] = self.predict(rows, truth[rows])
        return dict(zip(self.stimuli.truth, expected.T, strict=True))

    def predict(self, rows: Sequence[int], values: Floats) -> Floats:
        """What they make of some covered rows' (rows, columns) values.

        Spelling and vectors predict each row from the others. Single numbers are too few to learn
        the values by heart, and a category's mean without a row would give that row away.
        """
        from scipy.stats import rankdata  # Late: it is slow to import.

        if self.stimuli.are_pairs:
            return _fitted([self._of_pairs[rows]], values)
        vectors = {name: v for name, v in self.controls.values.items() if v.shape[1] > 1}
        numbers = [v[rows] for name, v in self.controls.values.items() if name not in vectors]
        numbers += [rankdata(column, axis=0) for column in numbers]
        concepts = Sample(self._concepts.domain, list(rows))
        left_out = expected_from(Controls(vectors), concepts, Target(values))
        each = zip(left_out.T, values.T, strict=True)
        return np.column_stack([_fitted([own, *numbers], y[:, None]) for own, y in each])

    @cached_property
    def _concepts(self) -> Sample:
        return Sample.of(self.domain)

    @cached_property
    def _of_pairs(self) -> Floats:
        """(pairs, features): how alike the two names are spelled, and how alike in each control."""
        from sklearn.metrics.pairwise import paired_cosine_distances  # Late: it is slow to import.

        pairs = self.domain.rated_pairs
        assert pairs is not None
        counts = letter_counts([item.label for item in self.domain.items])
        features = [paired_cosine_distances(counts[pairs.first], counts[pairs.second])]
        for values in map(np.nan_to_num, self.controls.values.values()):
            if values.shape[1] == 1:
                first, second = with_ranks(values)[[pairs.first, pairs.second]]
                features += [first + second, np.abs(first - second)]
            else:
                features.append(paired_cosine_distances(values[pairs.first], values[pairs.second]))
        return np.column_stack(features)


def _fitted(features: Sequence[Floats], values: Floats) -> Floats:
    """By least squares, in standard deviations of the values. Rows that are alike stay tied."""
    known, wanted = (standardised(each, each) for each in (np.column_stack(features), values))
    fitted: Floats = known @ np.linalg.lstsq(known, wanted, rcond=1e-10)[0]
    return fitted.round(12)
