"""Two ways to the last states of some texts: on the prefix tree, or as whole rows."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import torch
from torch import Tensor
from transformers import PreTrainedModel

from grounding.errors import Refused, first_line
from grounding.models.local.engine import mixed
from grounding.models.local.engine.decoder import Decoder
from grounding.models.local.engine.memory import is_out_of_memory
from grounding.models.local.engine.prefix_tree import TreeEngine
from grounding.models.local.engine.proof import PlainPass, random_tokens
from grounding.models.local.engine.tree import TokenTree
from grounding.models.local.tokens import Tokens, distinct_tokens
from grounding.models.local.words.places import Place, Places
from grounding.models.local.words.spelling import Text
from grounding.runs.grouping import group_by

# The indices of some texts, and their last states as (texts, places, width).
Chunk = tuple[list[int], Tensor]


class Passes(Protocol):
    """Runs a model's blocks. Its `decoder` turns their states into logits."""

    decoder: Decoder

    def run(self, texts: Sequence[Text], places: Places, tokens: int) -> Iterator[Chunk]:
        """The states at each place, from about so many tokens at a time."""


class TreePasses:
    """Texts share the tokens that they start with, and so do the words after a text."""

    def __init__(self, engine: TreeEngine) -> None:
        self._engine, self.decoder = engine, engine.decoder

    def run(self, texts: Sequence[Text], places: Places, tokens: int) -> Iterator[Chunk]:
        """A tree at a time."""
        filled = distinct_tokens(places.fillings)
        longest = max(len(text.before) for text in texts) + filled
        store = self._engine.plant((), max(tokens, longest))
        for indices, tree in _trees(texts, places.fillings, tokens):
            nodes = [
                [tree.routes[i, filling][len(texts[i].before) + at] for filling, at in places.all]
                for i in indices
            ]
            wanted, rows = torch.tensor(nodes).unique(return_inverse=True)
            hidden, _ = self._engine.compute(store, tree, wanted)
            yield indices, hidden[rows.to(hidden.device)]


def _trees(
    texts: Sequence[Text], fillings: Sequence[Tokens], capacity: int
) -> Iterator[tuple[list[int], TokenTree[tuple[int, Tokens]]]]:
    """All of a text's fillings are in one tree."""
    filled = distinct_tokens(fillings)
    indices: list[int] = []
    tree: TokenTree[tuple[int, Tokens]] = TokenTree()
    for index in sorted(range(len(texts)), key=lambda i: texts[i].before):
        before = texts[index].before
        if indices and len(tree) + tree.cost(before) + filled > capacity:
            yield indices, tree
            indices, tree = [], TokenTree()
        indices.append(index)
        for filling in fillings:
            tree.add((index, filling), before + filling)
    yield indices, tree


class RowPasses:
    """A row for each text and filling. None is padded or shared, so it is right for any model."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.decoder, self._device = Decoder(model), model.device
        if fault := self._fault(model):
            raise Refused(
                f"The output layer of this {model.config.model_type} model cannot be run apart "
                f"from its blocks ({fault}), so it cannot compare words. Use a numbered scale."
            )

    def run(self, texts: Sequence[Text], places: Places, tokens: int) -> Iterator[Chunk]:
        """Texts of one length at a time."""
        lengths = [len(text.before) + len(text.after) for text in texts]
        for length, alike in group_by(range(len(texts)), lengths.__getitem__).items():
            size = max(1, tokens // (length + max(map(len, places.fillings))))
            for start in range(0, len(alike), size):
                indices = alike[start : start + size]
                yield indices, self._states([texts[index] for index in indices], places)

    def _states(self, texts: Sequence[Text], places: Places) -> Tensor:
        states: dict[Place, Tensor] = {}
        gaps = torch.tensor([len(text.before) for text in texts])
        for filling, own in group_by(places.all, lambda place: place.filling).items():
            rows = [text.before + filling + text.after for text in texts]
            hidden = self.decoder.states_of_rows(torch.tensor(rows, device=self._device))
            states |= {place: hidden[torch.arange(len(rows)), gaps + place.offset] for place in own}
        return torch.stack([states[place] for place in places.all], dim=1)

    @torch.inference_mode()
    @mixed.unrounded()
    def _fault(self, model: PreTrainedModel) -> str | None:
        """Why the decoder's two steps do not give what a plain pass gives, if they do not."""
        tokens = torch.tensor([random_tokens(model, 4)], device=self._device)
        plain = PlainPass(model, lambda: [model(input_ids=tokens, use_cache=False).logits[0]])
        try:
            gap = plain.gap_to([self.decoder.logits(self.decoder.states_of_rows(tokens)[0])])
        except Exception as error:  # A model's own code can refuse in any way.
            if is_out_of_memory(error):
                raise
            return first_line(error)
        return None if plain.allows(gap) else f"its logits move by {gap:.2g}"
