"""The tokens of one pass, and which stored keys each of them may see."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property

import torch
import torch.nn.functional as F
from torch import Tensor

from grounding.models.local.engine.store import KeyValueStore


@dataclass(frozen=True, eq=False)
class Reach:
    """How far back a layer looks. It stands where transformers would put the layer's mask.

    Attributes:
        window: Below this position a token sees all that came before it. None is no limit.
        sees: The model's own rule, from (batch, head, position, earlier position).
    """

    window: int | None
    sees: Callable[[int, int, Tensor, Tensor], Tensor]

    def __getitem__(self, index: tuple[slice, ...]) -> "Reach":
        """Gemma 4 cuts its masks down to the rows that it keeps, which here are all of them."""
        if any(part not in (slice(None), slice(0, None)) for part in index):
            raise NotImplementedError("it takes a part of its attention mask")
        return self


@dataclass
class Nodes:
    """Some nodes of a pass. Each mask is 0 where a node sees a slot, and very low elsewhere."""

    store: KeyValueStore
    positions: Tensor
    paths: Tensor | None  # Each node's slot and its ancestors'; None for the trunk itself.
    block: int  # How many neighbouring nodes share one gather of ancestors.
    _masks: dict[Hashable, Tensor] = field(default_factory=dict)

    def select(self, rows: Tensor, block: int) -> "Nodes":
        """The nodes at these rows."""
        paths = None if self.paths is None else self.paths[rows]
        return Nodes(self.store, self.positions[rows], paths, block)

    def followed_by(self, others: "Nodes") -> "Nodes":
        """These nodes, and then some whose paths are one longer."""
        assert self.paths is not None
        assert others.paths is not None
        paths = torch.cat([torch.cat([self.paths, self.paths[:, -1:]], dim=1), others.paths])
        return Nodes(self.store, torch.cat([self.positions, others.positions]), paths, self.block)

    def is_within(self, reach: Reach) -> bool:
        """Whether no window hides anything from any of them."""
        return reach.window is None or int(self.positions.max()) < reach.window

    def dense_mask(self, reach: Reach, like: Tensor) -> Tensor:
        """(nodes, slots), over the whole store."""
        if (key := ("dense", reach, like.device)) not in self._masks:
            visible = self._sees(reach, self.store.used)
            if self.paths is not None:
                is_ancestor = torch.zeros_like(visible).scatter_(1, self.paths, True)
                is_ancestor[:, : self.store.trunk] = True
                visible = visible & is_ancestor
            self._masks[key] = _as_mask(visible, like)
        return self._masks[key]

    def trunk_mask(self, reach: Reach, like: Tensor) -> Tensor | None:
        """(nodes, trunk), or None if every node sees the whole trunk."""
        if (key := ("trunk", reach)) not in self._masks and not self.is_within(reach):
            self._masks[key] = _as_mask(self._sees(reach, self.store.trunk), like)
        return self._masks.get(key)

    def branch_mask(self, reach: Reach, like: Tensor) -> Tensor:
        """(blocks, 1, block, slots), over each block's `gathered` slots."""
        if (key := ("branch", reach)) not in self._masks:
            slots, visible = self.gathered
            if not self.is_within(reach):
                positions = self._in_blocks(self.positions[:, None])
                earlier = self.store.positions[slots[:, None]]
                visible = visible & reach.sees(0, 0, positions, earlier)
            self._masks[key] = _as_mask(visible, like)[:, None]
        return self._masks[key]

    @cached_property
    def gathered(self) -> tuple[Tensor, Tensor]:
        """For each block of nodes: the slots of all their ancestors, and whose each one is."""
        assert self.paths is not None
        paths = self._in_blocks(self.paths)
        ordered, origin = paths.flatten(1).sort()
        rank = F.pad(ordered.diff().bool().cumsum(1), (1, 0))
        slots = ordered[:, :1].repeat(1, int(rank.max()) + 1).scatter_(1, rank, ordered)
        columns = torch.empty_like(rank).scatter_(1, origin, rank).view_as(paths)
        is_ancestor = torch.zeros(len(paths), self.block, slots.shape[1], dtype=torch.bool)
        return slots, is_ancestor.scatter_(2, columns, True)

    def _sees(self, reach: Reach, slots: int) -> Tensor:
        return reach.sees(0, 0, self.positions[:, None], self.store.positions[None, :slots])

    def _in_blocks(self, rows: Tensor) -> Tensor:
        padding = rows[-1:].expand(-len(rows) % self.block, -1)
        return torch.cat([rows, padding]).unflatten(0, (-1, self.block))  # type: ignore[no-any-return]


def _as_mask(visible: Tensor, like: Tensor) -> Tensor:
    # Finite, since a window may hide the whole trunk, and that must weigh 0 and not NaN.
    hidden = torch.finfo(like.dtype).min / 2
    return like.new_zeros(visible.shape).masked_fill_(~visible.to(like.device), hidden)
