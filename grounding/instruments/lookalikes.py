"""Names whose states nearly coincide, as those of synonyms and translations do."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.folds import Partition
from grounding.instruments.ridge import Ridge

# A name's lookalikes lie within this share of its squared distance to every other name.
_GAP = 0.75
_MOST_LOOKALIKES = 32
_ROWS_AT_ONCE = 500
# All pairs of more names than this are compared only if some of the first rows have lookalikes.
_ALWAYS_SEARCHED, _FEWEST_IN_FIRST_ROWS = 2000, 5
# So many of the strongest directions count no more than the next one. An offset for each language
# would otherwise hide the translations from us, though not from a probe.
_MOST_EVENED = 8


def lookalikes(states: Floats) -> Indices:
    """Numbers the small sets of rows that lie much nearer to each other than to any other row.

    The rows must be in a random order. A row without a lookalike is a set by itself.
    """
    points, count = _evened(states), len(states)
    most = max(1, min(_MOST_LOOKALIKES, count // 6))
    blocks = [_nearest(points, 0, most)]
    if count > _ALWAYS_SEARCHED and np.count_nonzero(blocks[0].sum(1)) < _FEWEST_IN_FIRST_ROWS:
        return np.arange(count)
    blocks += [_nearest(points, row, most) for row in range(_ROWS_AT_ONCE, count, _ROWS_AT_ONCE)]
    is_near = sparse.vstack(blocks)
    sets = connected_components(is_near.multiply(is_near.T), directed=False)[1]
    is_a_chain = np.bincount(sets)[sets] > most + 1
    return np.unique(np.where(is_a_chain, -1 - np.arange(count), sets), return_inverse=True)[1]


def _evened(states: Floats) -> Floats:
    components, variances = Ridge(states, Partition.without_test(len(states))).principal_axes
    strongest = variances[-1 - min(_MOST_EVENED, len(states) // 20) :].min(initial=np.inf)
    return np.asarray(components * np.sqrt(variances.clip(max=strongest)), dtype=np.float32)


def _nearest(points: Floats, start: int, most: int) -> sparse.csr_array:
    """For a block of rows, the other rows that lie before the last gap in their distances."""
    squares = np.einsum("ij,ij->i", points, points)
    block = slice(start, start + _ROWS_AT_ONCE)
    distances = points[block] @ points.T
    distances *= -2
    distances += squares
    distances += squares[block, None]
    np.fill_diagonal(distances[:, start:], np.inf)
    nearest = np.partition(distances, most, axis=1)[:, : most + 1]
    nearest = np.sort(nearest, axis=1).clip(1e-4 * squares.mean())  # Less is rounding.
    is_before_a_gap = nearest[:, :-1] < _GAP * nearest[:, 1:]
    reach = np.where(is_before_a_gap, nearest[:, :-1], -np.inf).max(axis=1, keepdims=True)
    return sparse.csr_array(distances <= reach)
