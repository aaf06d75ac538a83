"""Baselines: things cheaper than a model's layers that could explain its score."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
import regex
from scipy import sparse

from grounding.instruments.arrays import Floats
from grounding.instruments.folds import Partition, tie
from grounding.instruments.names import parts_of
from grounding.instruments.ridge import Fit

# Each baseline's suffix in the metrics, and its name in tables and sentences.
BASELINES = {
    "spelling": "spelling",
    "controls": "the controls",
    "untrained": "untrained weights",
    "embeddings": "input embeddings",
    "group": "group centroids",
}
# Each Han character is a part by itself, but most words that are written with them have two.
_HAN_PAIR = regex.compile(r"\p{Han}{2}")


def spelling(names: Sequence[str]) -> sparse.csr_array:
    """All that a probe can see of names without knowing a language: letters and lengths."""
    return sparse.hstack([letter_counts(names), sparse.csr_array(lengths(names))], format="csr")


def letter_counts(names: Sequence[str]) -> sparse.csr_array:
    """Counts of character n-grams of lengths 1 to 4 in each part, and of the signs between."""
    from sklearn.feature_extraction import DictVectorizer

    # Names have many parts in common, so each distinct one is taken apart once.
    pieces = DictVectorizer()
    by_name = pieces.fit_transform(map(_pieces, names))
    by_piece = DictVectorizer().fit_transform(map(_runs_of_letters, pieces.feature_names_))
    return sparse.csr_array(by_name @ by_piece).sorted_indices()


def lengths(names: Sequence[str]) -> Floats:
    """(names, 3): each one's characters, their logarithm, and its parts.

    They vary far more than a count of letters does, so the ridge that those need spares them.
    """
    characters = np.array([len(name) for name in names], dtype=float)
    parts = np.array([len(parts_of(name)) for name in names], dtype=float)
    return np.column_stack([characters, 10 * np.log1p(characters), 3 * parts])


def group_centroids(groups: Sequence[Hashable], points: Floats, fold: Partition) -> Fit:
    """Each test concept at the mean of its group's training concepts, or of all if it has none."""
    group = tie(groups)
    members = sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))))
    train, test, known = members[:, fold.train], members[:, fold.test], points[fold.train]
    sizes = train.sum(axis=1)[:, None]
    centroids = np.where(sizes, train @ known / sizes.clip(1), known.mean(axis=0))
    predictions = centroids[group[fold.test]]
    pulls = train.T @ (test @ (points[fold.test] - predictions) / sizes.clip(1))
    return Fit(predictions, pulls, left_out=np.empty(0))


def _pieces(name: str) -> Counter[str]:
    """Its signs and Han pairs, and its parts with a space on each side."""
    counts = Counter(sign for sign in name if not (sign.isalnum() or sign.isspace()))
    counts.update(_HAN_PAIR.findall(name, overlapped=True))
    # So that a run at a word's end differs from one inside it.
    counts.update(f" {part} " for part in parts_of(name))
    return counts


def _runs_of_letters(piece: str) -> Counter[str]:
    if not piece.startswith(" "):
        return Counter([piece])
    return Counter(piece[i : i + n] for n in range(1, 5) for i in range(len(piece) - n + 1))
