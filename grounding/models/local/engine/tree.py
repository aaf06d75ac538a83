"""A tree of tokens, in which sequences share the nodes of their common start."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from grounding.models.local.tokens import Tokens, common_length, distinct_tokens

Key = TypeVar("Key")


class TokenTree(Generic[Key]):
    """Nodes are numbered parents first. Sequences must be added in sorted order to share nodes."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.depths: list[int] = []
        self.routes: dict[Key, list[int]] = {}
        self._last_sequence: Tokens = ()
        self._last_route: list[int] = []

    def __len__(self) -> int:
        return len(self.tokens)

    def cost(self, sequence: Tokens) -> int:
        """How many nodes this sequence would add."""
        return len(sequence) - common_length(self._last_sequence, sequence)

    def add(self, key: Key, sequence: Tokens) -> None:
        """Add a sequence, and keep its nodes in `routes[key]`."""
        route = self._last_route[: common_length(self._last_sequence, sequence)]
        for depth in range(len(route), len(sequence)):
            self.parents.append(route[-1] if route else -1)
            route.append(len(self.tokens))
            self.tokens.append(sequence[depth])
            self.depths.append(depth)
        self.routes[key] = self._last_route = route
        self._last_sequence = sequence

    def share_only(self, length: int) -> None:
        """Let the next sequence share no more than this many nodes with the last."""
        self._last_sequence = self._last_sequence[:length]

    def paths(self) -> NDArray[np.int64]:
        """A row per node: itself and its ancestors, padded by repeating its root."""
        nodes = np.arange(len(self))
        parents = np.where(np.array(self.parents) < 0, nodes, self.parents)
        columns = [nodes]
        for _ in range(max(self.depths)):
            columns.append(parents[columns[-1]])
        return np.stack(columns, axis=1)


def grow_trees(
    sequences: Iterable[tuple[Key, Tokens]], capacity: int, reserve: int = 0
) -> Iterator[TokenTree[Key]]:
    """Cut sorted sequences into trees of `capacity` nodes, with `reserve` spare for each sequence.

    A sequence that exceeds the capacity by itself gets a tree of its own.
    """
    tree: TokenTree[Key] = TokenTree()
    for key, sequence in sequences:
        needed = len(tree) + tree.cost(sequence) + reserve * (len(tree.routes) + 1)
        if tree.routes and needed > capacity:
            yield tree
            tree = TokenTree()
        tree.add(key, sequence)
    if tree.routes:
        yield tree


def even_capacity(sequences: Sequence[Tokens], capacity: int, reserve: int) -> int:
    """A lower capacity at which `grow_trees` makes no more trees, and so trees of even size."""
    total = distinct_tokens(sequences) + reserve * len(sequences)
    # A tree may end one sequence short, and the next starts with nothing to share.
    slack = 2 * (max(map(len, sequences)) + reserve)
    return min(capacity, math.ceil(total / math.ceil(total / capacity)) + slack)
