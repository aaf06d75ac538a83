"""A loaded network that gives the hidden states of chosen tokens.

Nothing is ever padded, so no state depends on the other sentences of its batch.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import torch
from torch import Tensor
from transformers import PreTrainedModel

from grounding.errors import Refused
from grounding.models.local.editing.blocks import Blocks
from grounding.models.local.engine import kernels, mixed
from grounding.models.local.engine.proof import PlainPass, random_tokens
from grounding.models.local.engine.tree import TokenTree, grow_trees
from grounding.models.local.states.spans import Span
from grounding.models.local.weights import text_stack
from grounding.runs.grouping import group_by

# Tokens in a pass. Attention costs the square of this, and a CPU gains nothing from more.
_CPU_TOKENS = 256
_GPU_TOKENS = 2048
# Sentences share their starts only up to this length, which no rescaling of positions reaches.
_LONGEST_SHARED = 64
# Rows and lengths are rounded up to these, so that one proof serves trees of about the same size.
_ROW_STEP, _LENGTH_STEP = 128, 16
# The trial of whether it is causal: the tokens that are changed, and the share that is rounding.
_EACH_SIDE, _MOST_FROM_LATER = 3, 0.05


class Network:
    """Takes over the layers of a model that read text."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._body = text_stack(model).eval()
        self._device = self._body.device
        self._tokens = _CPU_TOKENS if self._device.type == "cpu" else _GPU_TOKENS
        self._proofs: dict[tuple[int, int], bool] = {}
        kernels.speed_up(self._body)

    @cached_property
    @torch.inference_mode()
    @mixed.unrounded()
    def is_causal(self) -> bool:
        """Found by trial, since one architecture can be published both ways.

        Experts round differently when a later token changes. So what later tokens do to a state
        is set against what earlier ones do, which is about as much in a model that reads both ways.
        """
        usual = torch.tensor(random_tokens(self._body, 2 * _EACH_SIDE + 1))
        sentences = usual.repeat(3, 1)
        sentences[1, :_EACH_SIDE] -= 1
        sentences[2, -_EACH_SIDE:] -= 1
        state, *changed = self._forward(sentences)[-1, :, _EACH_SIDE]
        by_earlier, by_later = (float((each - state).norm()) for each in changed)
        return by_later <= _MOST_FROM_LATER * by_earlier or torch.allclose(state, changed[1])

    @torch.inference_mode()
    def states(
        self, spans: Sequence[Span], depth: int | None = None
    ) -> Iterator[tuple[int, Tensor]]:
        """Each span's index and its name's states, (layers, tokens, width), in any order.

        Only a model that can be steered takes a `depth`, at which its passes stop.
        """
        longest = max(len(span.tokens) for span in spans)
        if self.is_causal and longest <= _LONGEST_SHARED:
            ordered = sorted(enumerate(span.tokens for span in spans), key=lambda pair: pair[1])
            trees = list(grow_trees(ordered, self._tokens))
            if self._serves_trees(max(map(len, trees)), longest):
                for tree in trees:
                    for index, states in self._on_tree(tree, depth).items():
                        yield index, states[:, spans[index].start : spans[index].stop]
                return
        yield from self._in_batches(spans, depth)

    @torch.inference_mode()
    def embeddings(self, span: Span) -> Tensor:
        """The input embeddings of a name's tokens, (1, tokens, width)."""
        tokens = torch.tensor([span.name_tokens], device=self._device)
        embedded: Tensor = self._body.get_input_embeddings()(tokens)
        return embedded.float().cpu()

    def _on_tree(self, tree: TokenTree[int], depth: int | None = None) -> dict[int, Tensor]:
        """Sentences share the tokens that they start with, and each token sees its ancestors."""
        dtype = self._body.dtype
        mask = torch.full((len(tree), len(tree)), torch.finfo(dtype).min, dtype=dtype)
        mask.scatter_(1, torch.from_numpy(tree.paths()), 0.0)
        tokens, positions = torch.tensor([tree.tokens]), torch.tensor([tree.depths])
        hidden = self._forward(
            tokens, depth, position_ids=positions, attention_mask=mask[None, None]
        )
        return {index: hidden[:, 0, route] for index, route in tree.routes.items()}

    def _in_batches(self, spans: Sequence[Span], depth: int | None) -> Iterator[tuple[int, Tensor]]:
        for length, alike in group_by(range(len(spans)), lambda i: len(spans[i].tokens)).items():
            size = max(1, self._tokens // length)
            for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
                tokens = torch.tensor([spans[index].tokens for index in batch])
                hidden = self._forward(tokens, depth, attention_mask=torch.ones_like(tokens))
                for row, index in enumerate(batch):
                    yield index, hidden[:, row, spans[index].start : spans[index].stop]

    @cached_property
    def _blocks(self) -> Blocks:
        return Blocks(self._body)

    def _forward(self, tokens: Tensor, depth: int | None = None, **inputs: Tensor) -> Tensor:
        """The layers' states, (layers, sentences, tokens, width), on the CPU."""
        inputs["input_ids"] = tokens
        placed = {name: tensor.to(self._device) for name, tensor in inputs.items()}
        run = partial(self._body, **placed, use_cache=False)
        if depth is None:
            layers = run(output_hidden_states=True).hidden_states
        else:
            layers = self._blocks.inputs_up_to(depth, run)
        # Gemma 3n keeps several streams of states, of which its layers compute on one.
        if (active := getattr(self._body.config, "altup_active_idx", None)) is not None:
            layers = [layer[active] if layer.dim() == 4 else layer for layer in layers]
        if any(layer.shape[:-1] != tokens.shape for layer in layers):
            raise Refused(
                f"A {self._body.config.model_type} model does not keep one state for each token "
                "at each layer, so a name's states cannot be found."
            )
        # A few models project their last layer to another width. Zeros change no measure.
        width = max(layer.shape[-1] for layer in layers)
        padded = [torch.nn.functional.pad(x.cpu(), (0, width - x.shape[-1])) for x in layers]
        return torch.stack(padded).float()

    def _serves_trees(self, rows: int, longest: int) -> bool:
        """Found by trial at this size: a model may ignore or refuse our mask and our positions."""
        size = rows + -rows % _ROW_STEP, longest + -longest % _LENGTH_STEP
        # What is right at one size is right at smaller ones.
        if any(holds and size[0] <= r and size[1] <= n for (r, n), holds in self._proofs.items()):
            return True
        if size not in self._proofs:
            self._proofs[size] = self._tree_equals_plain_pass(*size)
        return self._proofs[size]

    @mixed.unrounded()
    def _tree_equals_plain_pass(self, rows: int, length: int) -> bool:
        """A sentence starts in the tree's first row and ends in its last, so a window shows."""
        drawn = random_tokens(self._body, length + rows)
        sentence = drawn[:length]
        tree: TokenTree[int] = TokenTree()
        for index, stranger in enumerate(drawn[length:]):
            if len(tree) <= max(rows - length, 2):
                tree.add(index, (sentence[0], stranger))
        tree.add(-1, sentence)

        def by_layer(states: Tensor) -> Sequence[Tensor]:
            return torch.nn.functional.rms_norm(states, states.shape[-1:]).unbind()

        tokens = torch.tensor([sentence])
        plain = PlainPass(self._body, lambda: by_layer(self._forward(tokens)[:, 0]))
        try:
            return plain.allows(plain.gap_to(by_layer(self._on_tree(tree)[-1])))
        except (RuntimeError, TypeError, ValueError, IndexError):
            return False
