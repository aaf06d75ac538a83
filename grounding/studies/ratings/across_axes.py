"""Several axes together: each question against each property, and the axes against each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from grounding.instruments.arrays import Floats
from grounding.instruments.rating.agreement import (
    Correlation,
    Ratings,
    Sampling,
    combined,
    correlate,
)
from grounding.runs.comparison import holm
from grounding.runs.findings import Caveat
from grounding.runs.measures import Measures
from grounding.runs.statistics import ALPHA, spearman
from grounding.text.numbers import p_value
from grounding.text.sentences import say


@dataclass(frozen=True)
class AcrossAxes:
    """By axis: people's values, the model's ratings, and the correlation of those two."""

    sampling: Sampling
    truth: Mapping[str, Floats]
    ratings: Mapping[str, Ratings]
    own: Mapping[str, Correlation]

    @cached_property
    def matrix(self) -> dict[str, dict[str, float]]:
        """By question and then by property, Spearman's ρ. Flat ratings count as 0."""
        found = {}
        for asked, ratings in self.ratings.items():
            is_rated = ~np.isnan(ratings.mean)
            found[asked] = {
                axis: (is_rated.any() and spearman(truth[is_rated], ratings.mean[is_rated])) or 0.0
                for axis, truth in self.truth.items()
            }
        return found

    @cached_property
    def strays(self) -> dict[str, str]:
        """The questions whose ratings follow another property more than their own, and which."""
        found = {}
        for asked, row in self.matrix.items():
            other = max(row, key=lambda axis: abs(row[axis]))
            if other == asked:
                continue
            rival = correlate(np.sign(row[other]) * self.truth[other], self.ratings[asked])
            own = combined([self.own[asked]], [np.sign(row[asked]) or 1.0])
            # Bonferroni's correction, since the rival is the best of the other properties.
            if self.sampling.lead(rival, own)[1] * (len(row) - 1) < ALPHA:
                found[asked] = other
        return found

    def caveat_on(self, asked: str) -> Caveat | None:
        """The mark of a question whose ratings stray."""
        if (other := self.strays.get(asked)) is None:
            return None
        figures = {"other": other, "rho": self.matrix[asked][other]}
        return Caveat("ratings.follows_another", figures, "on yes")

    def tables(self) -> list[Measures]:
        """The matrix, and the paired test of each two axes with the better one first."""
        on_strays = say("ratings.notes.matrix") if self.strays else ""
        matrix = Measures("Each question against each property", "question", note=on_strays)
        for asked, row in self.matrix.items():
            for axis, rho in row.items():
                matrix.add(asked, axis, rho)
            if self.strays:
                matrix.add(asked, "follows more", self.strays.get(asked, ""))
        note = say("geometry.notes.axes_compared")
        compared, leads = Measures("Axes compared", "axes", note=note, keeps_intervals=True), {}
        for pair in combinations(self.own, 2):
            better, worse = sorted(pair, key=lambda axis: -self.own[axis].value)
            leads[f"{better} over {worse}"] = self.sampling.lead(self.own[better], self.own[worse])
        corrected = holm([p for _, p in leads.values()])
        for (pair_name, (lead, _)), p in zip(leads.items(), corrected, strict=True):
            compared.add(pair_name, "lead in ρ", lead)
            compared.add(pair_name, "paired test", p_value(p))
        return [matrix, compared]
