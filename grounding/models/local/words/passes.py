"""Two ways to the last states of some texts: on the prefix tree, or as whole rows."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

import torch
from torch import Tensor
from transformers import PreTrainedModel

from grounding.errors import Refused, first_line
from grounding.models.local.engine import mixed
from grounding.models.local.engine.decoder import Decoder
from grounding.models.local.engine.memory import is_out_of_memory
from grounding.models.local.engine.prefix_tree import ROWS_ON_CPU, TreeEngine
from grounding.models.local.engine.proof import PlainPass, random_tokens
from grounding.models.local.engine.store import KeyValueStore
from grounding.models.local.engine.tree import TokenTree
from grounding.models.local.tokens import Tokens, common_length, distinct_tokens
from grounding.models.local.words.places import Place, Places
from grounding.models.local.words.spelling import Text, shared_start
from grounding.runs.grouping import group_by

NO_NAME = -1

# Sets up hooks for one pass. It is given (rows, tokens): the index of the text whose name each
# token is a part of, or `NO_NAME`.
Hooks = Callable[[Tensor], AbstractContextManager[object]]


class Passes(Protocol):
    """Runs a model's blocks. Its `decoder` turns their states into logits."""

    decoder: Decoder

    def begin(self, texts: Sequence[Text]) -> None:
        """Learn what the texts to come have in common."""

    def chunks(self, texts: Sequence[Text], places: Places, tokens: int) -> Iterator[list[int]]:
        """The indices of texts that go together, and that take about so many tokens."""

    def states(self, texts: Sequence[Text], places: Places, hooks: Hooks = nullcontext) -> Tensor:
        """One chunk's last states, as (texts, places, width)."""


class TreePasses:
    """Texts share their first tokens up to a name, and the words after a text share theirs."""

    def __init__(self, engine: TreeEngine) -> None:
        self._engine, self.decoder = engine, engine.decoder
        self._trunk: Tokens = ()
        self._store: KeyValueStore | None = None

    def begin(self, texts: Sequence[Text]) -> None:
        """Their common start is the trunk, which is computed once."""
        self._trunk, self._store = shared_start(texts), None

    def chunks(self, texts: Sequence[Text], places: Places, tokens: int) -> Iterator[list[int]]:
        """In the order of their tokens, so that neighbours share the most."""
        filled, size = distinct_tokens(places.fillings), 0
        chunk: list[int] = []
        for index in sorted(range(len(texts)), key=lambda i: texts[i].before):
            text = texts[index]
            shared = _shared(texts[chunk[-1]], text) if chunk else len(self._trunk)
            if chunk and size + len(text.before) - shared + filled > tokens:
                yield chunk
                chunk, size, shared = [], 0, len(self._trunk)
            chunk.append(index)
            size += len(text.before) - shared + filled
        yield chunk

    def states(self, texts: Sequence[Text], places: Places, hooks: Hooks = nullcontext) -> Tensor:
        """From one pass."""
        tree: TokenTree[Tokens] = TokenTree()
        owner_of: dict[int, int] = {}
        trunk, nodes = len(self._trunk), []
        for index, text in enumerate(texts):
            tree.share_only(_shared(texts[index - 1], text) - trunk if index else 0)
            rest = text.before[trunk:]
            for filling in places.fillings:
                tree.add(filling, rest + filling)
            nodes.append([tree.routes[filling][len(rest) + at] for filling, at in places.all])
            route = tree.routes[places.fillings[0]]
            owner_of |= {route[place - trunk]: index for place in text.name or ()}
        owners = torch.tensor([[owner_of.get(node, NO_NAME) for node in range(len(tree))]])
        wanted, rows = torch.tensor(nodes).unique(return_inverse=True)
        store = self._with_room(len(tree))
        with hooks(owners):
            hidden = self._engine.compute_at_once(store, tree, wanted)
        return hidden[rows.to(hidden.device)]

    @torch.no_grad()
    def _with_room(self, nodes: int) -> KeyValueStore:
        if self._store is None or self._store.capacity < len(self._trunk) + nodes:
            self._store = None  # Freed before the next is made.
            # With some to spare, since the next chunk may be a little larger.
            self._store = self._engine.plant(self._trunk, nodes + ROWS_ON_CPU // 4)
        return self._store


def _shared(first: Text, second: Text) -> int:
    return min(common_length(first.before, second.before), first.shareable, second.shareable)


class RowPasses:
    """A row for each text and filling. None is padded or shared, so it is right for any model."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.decoder = Decoder(model)
        if fault := self._fault(model):
            raise Refused(
                f"The output layer of this {model.config.model_type} model cannot be run apart "
                f"from its blocks ({fault}), so it cannot compare words or be steered."
            )

    def begin(self, texts: Sequence[Text]) -> None:
        """Rows share nothing."""

    def chunks(self, texts: Sequence[Text], places: Places, tokens: int) -> Iterator[list[int]]:
        """Texts of one length."""
        lengths = [len(text.before) + len(text.after) for text in texts]
        for length, alike in group_by(range(len(texts)), lengths.__getitem__).items():
            size = max(1, tokens // sum(length + len(filling) for filling in places.fillings))
            yield from (alike[start : start + size] for start in range(0, len(alike), size))

    def states(self, texts: Sequence[Text], places: Places, hooks: Hooks = nullcontext) -> Tensor:
        """From a pass for each filling."""
        states: dict[Place, Tensor] = {}
        gaps = torch.tensor([len(text.before) for text in texts])
        for filling, own in group_by(places.all, lambda place: place.filling).items():
            rows = torch.tensor([text.before + filling + text.after for text in texts])
            owners = torch.full_like(rows, NO_NAME)
            for index, text in enumerate(texts):
                owners[index, list(text.name or ())] = index
            with hooks(owners):
                hidden = self.decoder.states_of_rows(rows.to(self.decoder.device))
            states |= {place: hidden[torch.arange(len(rows)), gaps + place.offset] for place in own}
        return torch.stack([states[place] for place in places.all], dim=1)

    @torch.no_grad()
    @mixed.unrounded()
    def _fault(self, model: PreTrainedModel) -> str | None:
        """Why the decoder's two steps do not give what a plain pass gives, if they do not."""
        tokens = torch.tensor([random_tokens(model, 4)], device=model.device)
        plain = PlainPass(model, lambda: [model(input_ids=tokens, use_cache=False).logits[0]])
        try:
            gap = plain.gap_to([self.decoder.logits(self.decoder.states_of_rows(tokens)[0])])
        except Exception as error:  # A model's own code can refuse in any way.
            if is_out_of_memory(error):
                raise
            return first_line(error)
        return None if plain.allows(gap) else f"its logits move by {gap:.2g}"
