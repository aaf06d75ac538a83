"""The prefix-tree engine: the trunk is computed once, and every other distinct token once."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from grounding.models.local.engine import kernels
from grounding.models.local.engine.attention import IMPLEMENTATION, TreePass, current_pass
from grounding.models.local.engine.decoder import Decoder
from grounding.models.local.engine.interface import Continuation, Engine, Search, Tokens
from grounding.models.local.engine.nodes import Nodes
from grounding.models.local.engine.pruning import find_best
from grounding.models.local.engine.store import KeyValueStore
from grounding.models.local.engine.tree import Key, TokenTree, even_capacity, grow_trees
from grounding.models.local.engine.trunk import Size

# Neighbours in a tree have most ancestors in common, and the ends of branches have few.
TREE_BLOCK, _END_BLOCK = 32, 8
# The nodes kept free for each input's search among its endings. It grows for those that need more.
_SEARCH_RESERVE = 32
ROWS_ON_CPU = 768  # In one pass.


class TreeEngine(Engine):
    """Takes the model over until `release`.

    It is wrong for a model that mixes positions anywhere but in attention, or that takes distances
    from the order of the rows. `proof` finds those.
    """

    name = "tree"

    def __init__(
        self, model: PreTrainedModel, chunk_tokens: int = 4096, packed_from: Size | None = None
    ) -> None:
        self.chunk_tokens = chunk_tokens
        self.packed_from = packed_from
        self.device = model.device
        self.split_attention = self.device.type == "cpu"
        kernels.speed_up(model.eval())
        self.decoder = Decoder(model)
        self._own_attention = self.decoder.body.config._attn_implementation
        self.decoder.body.set_attn_implementation(IMPLEMENTATION)
        self._last_layer: int | None = None
        self._last_mlp = _skip_rows_in_last_mlp(self.decoder.body)

    def release(self) -> None:
        self.decoder.body.set_attn_implementation(self._own_attention)

    @torch.inference_mode()
    def generate(
        self, prefix: Tokens, inputs: Sequence[Tokens], search: Search
    ) -> Iterator[dict[int, list[Continuation]]]:
        reserve = search.nodes_per_input
        capacity = even_capacity(inputs, self.chunk_tokens, reserve)
        store = self.plant(prefix, max(capacity, max(map(len, inputs)) + reserve))
        for chunk, frontier in self._frontiers(store, dict(enumerate(inputs)), capacity, reserve):
            yield dict(zip(chunk, search.run(frontier, chunk), strict=True))

    @torch.inference_mode()
    def score(
        self, prefix: Tokens, inputs: Sequence[Tokens], endings: Sequence[Sequence[Tokens]]
    ) -> Iterator[dict[int, list[float]]]:
        longest = max(len(i) + max(map(len, e)) for i, e in zip(inputs, endings, strict=True))
        store = self.plant(prefix, max(self.chunk_tokens, longest))
        # An ending's last token is predicted but never read, so it needs no node.
        sequences = (
            ((i, j), inputs[i] + endings[i][j][:-1])
            for i in sorted(range(len(inputs)), key=inputs.__getitem__)
            for j in sorted(range(len(endings[i])), key=endings[i].__getitem__)
        )
        scores: dict[int, dict[int, float]] = defaultdict(dict)
        for tree in grow_trees(sequences, self.chunk_tokens):
            targets = [endings[i][j] for i, j in tree.routes]
            for (i, j), total in zip(tree.routes, self._sum(store, tree, targets), strict=True):
                scores[i][j] = total
            complete = [i for i in scores if len(scores[i]) == len(endings[i])]
            yield {i: [total for _, total in sorted(scores.pop(i).items())] for i in complete}

    @torch.inference_mode()
    def best(
        self,
        prefix: Tokens,
        inputs: Sequence[Tokens],
        endings: Sequence[Sequence[Tokens]],
        count: int,
    ) -> Iterator[dict[int, dict[int, float]]]:
        most = max(sum(map(len, options)) for options in endings)
        store = self.plant(prefix, max(self.chunk_tokens, max(map(len, inputs)) + most))
        todo, reserve = dict(enumerate(inputs)), _SEARCH_RESERVE
        while todo:
            for chunk, frontier in self._frontiers(store, todo, self.chunk_tokens, reserve):
                found = find_best(frontier, {i: endings[i] for i in chunk}, count)
                todo = {i: tokens for i, tokens in todo.items() if i not in found}
                yield found
            reserve *= 4

    def _frontiers(
        self, store: KeyValueStore, inputs: Mapping[int, Tokens], capacity: int, reserve: int
    ) -> Iterator[tuple[list[int], "_TreeFrontier"]]:
        """Compute the inputs a chunk at a time, with `reserve` free slots for each."""
        ordered = sorted(inputs.items(), key=lambda pair: pair[1])
        for tree in grow_trees(ordered, capacity, reserve):
            ends = torch.tensor([route[-1] for route in tree.routes.values()])
            wanted, row_of_end = ends.unique(return_inverse=True)
            hidden, rows = self._compute(store, tree, wanted)
            tips = rows.select(ends.to(self.device), _END_BLOCK)
            yield list(tree.routes), _TreeFrontier(self, hidden[row_of_end.to(hidden.device)], tips)

    def _sum(
        self, store: KeyValueStore, tree: TokenTree[Key], targets: Sequence[Tokens]
    ) -> list[float]:
        """For each route, the log-probability of the target that its last nodes predict."""
        steps = [
            (owner, node, token)
            for owner, (route, target) in enumerate(zip(tree.routes.values(), targets, strict=True))
            for node, token in zip(route[-len(target) :], target, strict=True)
        ]
        owners, nodes, tokens = torch.tensor(steps).T
        wanted, rows = nodes.unique(return_inverse=True)
        hidden, _ = self._compute(store, tree, wanted)
        totals = torch.zeros(len(targets), dtype=torch.float64)
        for slab, log_probabilities in self.predict(hidden):
            here = (rows >= slab.start) & (rows < slab.stop)
            picked = log_probabilities[rows[here] - slab.start, tokens[here]]
            totals.index_add_(0, owners[here], picked.cpu().double())
        return totals.tolist()

    def plant(self, prefix: Tokens, branches: int) -> KeyValueStore:
        """A store with the trunk computed, and with room for so many more nodes."""
        store = KeyValueStore(len(prefix), branches, self.device)
        if prefix:
            positions = torch.arange(len(prefix), device=self.device)
            tokens = torch.tensor(prefix, device=self.device)
            self.forward(tokens, Nodes(store, positions, None, 0), wanted=positions[:0])
        return store

    def _compute(
        self, store: KeyValueStore, tree: TokenTree[Key], wanted: Tensor
    ) -> tuple[Tensor, Nodes]:
        """Run a chunk's nodes, and return the hidden states of the sorted `wanted` ones."""
        tokens, positions, paths = self._graft(store, tree)
        rows = Nodes(store, positions, paths, TREE_BLOCK)
        hidden = []
        for part in self._slices(len(tree), ROWS_ON_CPU):
            here = wanted[(wanted >= part.start) & (wanted < part.stop)] - part.start
            in_pass = Nodes(store, positions[part], paths[part], TREE_BLOCK)
            hidden.append(self.forward(tokens[part], in_pass, here.to(self.device)))
        return torch.cat(hidden), rows

    def compute_at_once(self, store: KeyValueStore, tree: TokenTree[Key], wanted: Tensor) -> Tensor:
        """The same in a single pass, as a gradient needs: none flows through the store."""
        tokens, positions, paths = self._graft(store, tree)
        rows = Nodes(store, positions, paths, TREE_BLOCK)
        return self.forward(tokens, rows, wanted.to(self.device))

    def _graft(self, store: KeyValueStore, tree: TokenTree[Key]) -> tuple[Tensor, Tensor, Tensor]:
        """Make room for a tree after the trunk, and return its tokens, positions and paths."""
        store.drop_branches()
        tokens = torch.tensor(tree.tokens, device=self.device)
        positions = torch.tensor(tree.depths, device=self.device) + store.trunk
        return tokens, positions, torch.from_numpy(tree.paths()).to(self.device) + store.trunk

    def forward(self, tokens: Tensor, rows: Nodes, wanted: Tensor | None = None) -> Tensor:
        """Add nodes to the store, and return the hidden states of the wanted ones."""
        tree = TreePass(
            slots=rows.store.claim(rows.positions),
            rows=rows,
            wanted=wanted,
            wanted_rows=rows if wanted is None else rows.select(wanted, _END_BLOCK),
            last_layer=self._last_layer,
            split=self.split_attention,
            packed_from=self.packed_from,
        )
        self._last_mlp.wanted = wanted
        token = current_pass.set(tree)
        try:
            hidden = self.decoder.hidden_states(tokens, rows.positions)
        finally:
            self._last_mlp.wanted = None
            current_pass.reset(token)
        if not tree.layers_done:
            raise NotImplementedError("it has no attention that transformers can replace")
        self._last_layer = tree.layers_done - 1
        return hidden if wanted is None else hidden[wanted.to(hidden.device)]

    def predict(self, hidden: Tensor) -> Iterator[tuple[slice, Tensor]]:
        """The next token's log-probabilities for each hidden state, a slab of rows at a time."""
        for slab in self._slices(len(hidden), rows_on_cpu=128):
            logits = self.decoder.logits(hidden[slab]).to(self.device, torch.float32)
            yield slab, torch.log_softmax(logits, dim=-1, out=logits)

    def _slices(self, count: int, rows_on_cpu: int) -> list[slice]:
        """Even parts: on a CPU, small enough for its caches and for the allocator to reuse."""
        most = rows_on_cpu if self.device.type == "cpu" else max(1, self.chunk_tokens // 2)
        parts = math.ceil(count / most)
        return [slice(count * i // parts, count * (i + 1) // parts) for i in range(parts)]


class _TreeFrontier:
    """A `Frontier` that can also go back, since every node stays in the store."""

    def __init__(self, engine: TreeEngine, hidden: Tensor, tips: Nodes) -> None:
        self._engine, self._hidden, self._tips = engine, hidden, tips
        self._visited = tips

    @property
    def room(self) -> int:
        return self._tips.store.capacity - self._tips.store.used

    def log_probabilities(self) -> Iterator[tuple[slice, Tensor]]:
        return self._engine.predict(self._hidden)

    def extend(self, rows: Tensor, tokens: Tensor) -> None:
        self._grow(self._tips, rows, tokens)

    def branch(self, visited: Sequence[int], tokens: Sequence[int]) -> None:
        self._grow(self._visited, *torch.tensor([visited, tokens], device=self._engine.device))
        self._visited = self._visited.followed_by(self._tips)

    def _grow(self, parents: Nodes, rows: Tensor, tokens: Tensor) -> None:
        store, paths = parents.store, parents.paths
        assert paths is not None
        slots = torch.arange(store.used, store.used + len(rows), device=rows.device)
        paths = torch.cat([slots[:, None], paths[rows]], dim=1)
        self._tips = Nodes(store, parents.positions[rows] + 1, paths, _END_BLOCK)
        self._hidden = self._engine.forward(tokens, self._tips)


def _skip_rows_in_last_mlp(body: nn.Module) -> kernels.OnlyWantedRows:
    """Wrap the last layer's dense network. Without one, the wrapper is simply never called."""
    stacks = [child for child in body.children() if isinstance(child, nn.ModuleList) and child]
    mlp = getattr(stacks[0][-1], "mlp", None) if len(stacks) == 1 else None
    if isinstance(mlp, kernels.OnlyWantedRows):
        return mlp
    if mlp is None or hasattr(mlp, "experts"):
        return kernels.OnlyWantedRows(nn.Identity())
    stacks[0][-1].mlp = wrapper = kernels.OnlyWantedRows(mlp)
    return wrapper
