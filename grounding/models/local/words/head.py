"""A model's output layer, for a few tokens of its vocabulary."""

from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from grounding.models.local.engine.decoder import Decoder, replacing_forward
from grounding.models.local.engine.kernels import PackedLinear
from grounding.models.local.engine.memory import is_out_of_memory
from grounding.models.local.tokens import Tokens

_ROWS = 128  # States whose logits over the whole vocabulary are held at once.


class Head:
    """The model's own code runs around the layer, so a cap or a scale on its logits is kept."""

    def __init__(self, decoder: Decoder, tokens: Tokens) -> None:
        self._decoder, self._tokens = decoder, list(tokens)
        self._few_rows: Callable[[Tensor], Tensor] | None = None
        self._is_tried = False

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        """(states, tokens). Their normaliser takes the whole layer."""
        slabs = (self._decoder.logits(slab).float() for slab in hidden.split(_ROWS))
        return torch.cat([slab.log_softmax(dim=-1)[:, self._tokens] for slab in slabs])

    def logits(self, hidden: Tensor) -> Tensor:
        """The same but for a constant in each row, from the tokens' rows of the layer alone."""
        if not self._is_tried:
            self._is_tried = True
            self._few_rows = _with_rows(self._decoder.output_layer, self._tokens)
            if not self._few_rows_agree(hidden[:1]):
                self._few_rows = None
        return self._from_few_rows(hidden) if self._few_rows else self.log_probabilities(hidden)

    def _from_few_rows(self, hidden: Tensor) -> Tensor:
        assert self._few_rows
        with replacing_forward(self._decoder.output_layer, self._few_rows):
            return self._decoder.logits(hidden).float()

    @torch.no_grad()
    def _few_rows_agree(self, hidden: Tensor) -> bool:
        """Found by trial, since a model's code may treat some tokens' logits in its own way."""
        if self._few_rows is None:
            return False
        expected = self._decoder.logits(hidden)
        try:
            found = self._from_few_rows(hidden)
        except (RuntimeError, IndexError) as error:
            if is_out_of_memory(error):
                raise
            return False
        rounding = max(1e-5, 2 * torch.finfo(hidden.dtype).eps)
        expected = expected[:, self._tokens].float()
        allowed = rounding * float(expected.abs().max())
        return found.shape == expected.shape and torch.allclose(found, expected, 0, allowed)


def _with_rows(layer: nn.Module | None, rows: list[int]) -> Callable[[Tensor], Tensor] | None:
    """A plain linear layer cut down to some of its outputs. Any other computes something else."""
    if isinstance(layer, PackedLinear):
        weight = layer.rows(rows)
    elif type(layer) is nn.Linear and "forward" not in vars(layer):
        weight = layer.weight.detach()[rows]
    else:
        return None
    bias = None if layer.bias is None else layer.bias.detach()[rows]
    return partial(F.linear, weight=weight, bias=bias)
