"""Measures that compare distances: representational similarity, and shared neighbours."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from grounding.instruments.arrays import Features, Floats, Indices, standardised
from grounding.instruments.inference import Statistic

_ROWS_AT_ONCE = 32  # Their shuffled distances then stay in the cache.


def cosine_distances(features: Features) -> Floats:
    """One minus the cosine of each two rows, (concepts, concepts)."""
    if not isinstance(features, np.ndarray):
        products = (features @ features.T).toarray()
    else:
        states = features.astype(float)
        states = standardised(states, states)
        products = states @ states.T
    lengths = np.sqrt(products.diagonal()).clip(1e-30)
    distances: Floats = 1 - products / np.outer(lengths, lengths)
    return distances


class TrueDistances:
    """The true distances, ready to be compared with any number of layers.

    Args:
        distances: (concepts, concepts), with NaN where a pair has none.
        neighbours: How many nearest concepts each has. With 0 they are not compared.
        seed: Breaks ties between neighbours.
        units: Each concept's unit. By default each is its own.
        axes: The distances along each axis, by the key of its score.

    Attributes:
        pairs: How many pairs have a distance.
    """

    def __init__(
        self,
        distances: Floats,
        neighbours: int,
        seed: int,
        units: Indices | None = None,
        axes: Iterable[tuple[str, Floats]] = (),
    ) -> None:
        self._count, self._neighbours, self._seed = len(distances), neighbours, seed
        self._units = np.arange(self._count) if units is None else units
        self._all_pairs = np.triu_indices(self._count, 1)
        is_known = ~np.isnan(distances[self._all_pairs])
        self._pairs = self._all_pairs[0][is_known], self._all_pairs[1][is_known]
        self._is_complete, self.pairs = bool(is_known.all()), int(is_known.sum())
        self._ranks = {"rsa": _rank_scores(distances[self._pairs])}
        self._ranks |= {key: _rank_scores(along[self._pairs]) for key, along in axes}
        # Each side breaks its ties in an order of its own, or ties would count as agreement.
        self._nearest = self._nearest_of(distances, side=0)

    def compare(
        self, layers: Iterable[Floats], orders: Indices | None = None
    ) -> dict[str, Statistic]:
        """Spearman's ρ and the share of neighbours, given each layer's distances."""
        rho: dict[str, list[tuple[float, Floats]]] = {key: [] for key in self._ranks}
        ranks, nearest = [], []
        for distances in layers:
            scores = _rank_scores(distances[self._pairs])
            for key, true in self._ranks.items():
                rho[key].append(self._spearman(scores, true))
            nearest.append(self._nearest_of(distances, side=1))
            if orders is not None:
                # A shuffle moves the rated pairs, so it needs the ranks of all.
                every = scores if self._is_complete else _rank_scores(distances[self._all_pairs])
                ranks.append(every.astype(np.float32))
        found = {key: self._stacked(by_layer) for key, by_layer in rho.items()}
        if orders is not None:
            for key, shuffled in self._shuffled_rho(np.array(ranks), orders).items():
                found[key] = replace(found[key], shuffled=shuffled)
        if self._neighbours:
            found["neighbours"] = self._shared(nearest, orders)
        return found

    def _spearman(self, scores: Floats, true: Floats) -> tuple[float, Floats]:
        products = scores * true
        rho = float(products.sum())
        parts = products - rho / 2 * (np.square(scores) + np.square(true))
        influence = sum(np.bincount(side, parts, self._count) for side in self._pairs)
        # Without one concept, the other pairs weigh this much more.
        return rho, np.asarray(influence) * (self._count - 1) / (self._count - 2)

    def _shared(self, nearest: list[Indices], orders: Indices | None) -> Statistic:
        chance = self._neighbours / (self._count - 1)
        return replace(
            self._stacked([self._share(found) for found in nearest]),
            least_error=np.sqrt(chance * (1 - chance) / self._nearest.size),
            shuffled=None if orders is None else self._shuffled_shares(nearest, orders),
        )

    def _share(self, nearest: Indices) -> tuple[float, Floats]:
        shares = (nearest[:, :, None] == self._nearest[:, None]).any(axis=2).mean(axis=1)
        # Neighbours are mostly mutual, so one agreement is counted by two concepts.
        return float(shares.mean()), np.sqrt(2) * (shares - shares.mean()) / self._count

    def _nearest_of(self, distances: Floats, side: int) -> Indices:
        gaps = np.nan_to_num(_rounded(distances), nan=10.0)
        gaps += 1e-13 * np.random.default_rng([self._seed, side]).random(gaps.shape)
        np.fill_diagonal(gaps, np.inf)
        return np.argpartition(gaps, self._neighbours - 1)[:, : self._neighbours].copy()

    def _shuffled_rho(self, ranks: Floats, orders: Indices) -> Mapping[str, Floats]:
        """The best ρ among the layers' `ranks`, for each order of the concepts."""
        if not self._is_complete:
            return {"rsa": self._shuffled_rated_pairs(ranks, orders)}
        true = self._as_square(np.stack(list(self._ranks.values()), axis=1, dtype=np.float32))
        true = true.reshape(self._count, self._count, -1)
        rho, done = np.zeros((len(orders), len(ranks), len(self._ranks))), 0
        for start in range(0, self._count, _ROWS_AT_ONCE):
            rows = np.arange(start, min(start + _ROWS_AT_ONCE, self._count))
            is_pair = (rows[:, None] < np.arange(start, self._count)).ravel()
            block = np.zeros((len(ranks), len(is_pair)), np.float32)
            block[:, is_pair] = ranks[:, done : done + is_pair.sum()]
            done += is_pair.sum()
            for total, order in zip(rho, orders, strict=True):
                moved = true[order[rows]].take(order[start:], axis=1)
                total += block @ moved.reshape(len(is_pair), -1)
        return dict(zip(self._ranks, rho.max(axis=1).T, strict=True))

    def _shuffled_rated_pairs(self, ranks: Floats, orders: Indices) -> Floats:
        """Each order has its own spread, since people mostly rate pairs that are close."""
        numbers, (first, second) = self._as_square(np.arange(ranks.shape[1])), self._pairs
        best = []
        for order in orders:
            moved = ranks[:, numbers[order[first] * self._count + order[second]]]
            spreads = moved.std(axis=1).clip(1e-30) * np.sqrt(self.pairs)
            best.append(np.max(moved @ self._ranks["rsa"] / spreads))
        return np.array(best)

    def _as_square(self, by_pair: np.ndarray) -> np.ndarray:
        """The entry for concepts i and j is at i × concepts + j."""
        square = np.zeros((self._count, self._count, *by_pair.shape[1:]), by_pair.dtype)
        square[self._all_pairs] = square[self._all_pairs[::-1]] = by_pair
        return square.reshape(-1, *by_pair.shape[1:])

    def _shuffled_shares(self, nearest: list[Indices], orders: Indices) -> Floats:
        concepts = np.arange(self._count)[:, None]
        is_near = np.zeros((self._count, self._count, len(nearest)), dtype=bool)
        for layer, found in enumerate(nearest):
            is_near[concepts, found, layer] = True
        agreed = (is_near[order[:, None], order[self._nearest]] for order in orders)
        return np.array([found.sum(axis=(0, 1)).max() for found in agreed], dtype=float)

    def _stacked(self, layers: list[tuple[float, Floats]]) -> Statistic:
        values, influence = zip(*layers, strict=True)
        return Statistic(np.array(values), np.array(influence), self._units)


def _rounded(distances: Floats) -> Floats:
    """From 0 to 1, with equal distances made equal whatever arithmetic gave them."""
    rounded: Floats = (distances / (np.nanmax(np.abs(distances), initial=0) or 1)).round(11)
    return rounded


def _rank_scores(pairs: Floats) -> Floats:
    """Centred ranks of unit length, so that a dot product is ρ."""
    _, group, sizes = np.unique(_rounded(pairs), return_inverse=True, return_counts=True)
    centred = (np.cumsum(sizes) - (sizes + len(pairs)) / 2)[group]
    scores: Floats = centred / (np.linalg.norm(centred) or 1)
    return scores
