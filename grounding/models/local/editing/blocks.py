"""A model's blocks, at whose inputs states are read and edited."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from grounding.errors import Refused, require
from grounding.models.local.engine.decoder import text_body
from grounding.models.local.engine.proof import random_tokens
from grounding.models.local.words.passes import NO_NAME

_TRIAL_TOKENS = 3


class _DeepEnough(Exception):
    """Ends a pass whose later blocks are not needed."""


class Blocks:
    """Block k's input is the hidden state of layer k. No engine may hold the model at first.

    The numbers are found by trial, since some models report their first block's output as layer 0.
    """

    @torch.no_grad()
    def __init__(self, model: PreTrainedModel) -> None:
        self._model, body = model, text_body(model)
        stacks = (part for part in body.modules() if isinstance(part, nn.ModuleList))
        depth = body.config.num_hidden_layers
        self._blocks = list(next((stack for stack in stacks if len(stack) == depth), []))
        # Gemma 3n keeps several streams of states, of which its blocks compute on one.
        self._stream: int | None = getattr(body.config, "altup_active_idx", None)
        tokens = torch.tensor([random_tokens(model, _TRIAL_TOKENS)], device=model.device)
        inputs: dict[int, Tensor] = {}

        def keep(layer: int, hidden: Tensor) -> Tensor:
            inputs[layer] = hidden.clone()  # A block may change it in place.
            return hidden

        with ExitStack() as hooks:
            for layer in range(len(self)):
                hooks.enter_context(self.editing(layer, partial(keep, layer)))
            states = body(tokens, output_hidden_states=True, use_cache=False).hidden_states
        for start in (0, 1):
            pairs = [
                (inputs.get(k), self._in_stream(states[k - start])) for k in range(start, depth)
            ]
            if pairs and all(_is_same(*pair) for pair in pairs):
                self._blocks, self.width = self._blocks[start:], inputs[start].shape[-1]
                return
        raise Refused(
            f"The hidden states of this {model.config.model_type} model are not single vectors "
            "that pass from block to block, so they cannot be edited."
        )

    def __len__(self) -> int:
        return len(self._blocks)

    @contextmanager
    def editing(self, layer: int, change: Callable[[Tensor], Tensor]) -> Iterator[None]:
        """Give a block what `change` makes of its (rows, tokens, width) input."""

        def changed(hidden: Tensor) -> Tensor:
            if self._stream is None:
                return change(hidden)
            return hidden.select_scatter(change(hidden[self._stream]), 0, self._stream)

        def hook(_: nn.Module, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
            if given:
                return (changed(given[0]), *given[1:]), named
            return given, named | {"hidden_states": changed(named["hidden_states"])}

        if layer not in range(len(self)):
            raise Refused(
                f"No block of this model reads layer {layer}. Choose from 0 to {len(self) - 1}."
            )
        with self._blocks[layer].register_forward_pre_hook(hook, with_kwargs=True):
            yield

    def inputs_up_to(self, last: int, run: Callable[[], object]) -> list[Tensor]:
        """The states of layers 0 to `last` in a pass, which stops there."""
        inputs = []

        def keep(hidden: Tensor) -> Tensor:
            inputs.append(hidden.clone())  # A block may change it in place.
            if len(inputs) > last:
                raise _DeepEnough
            return hidden

        with ExitStack() as hooks, suppress(_DeepEnough):
            for layer in range(last + 1):
                hooks.enter_context(self.editing(layer, keep))
            run()
        return inputs

    @contextmanager
    def adding(self, vectors: Mapping[int, Tensor], owners: Tensor) -> Iterator[None]:
        """For one pass, add to each name's tokens its own row of each layer's (texts, width).

        `owners` has the index of the text whose name each token is a part of, or `NO_NAME`.
        """
        is_name = (owners != NO_NAME)[..., None]

        def add(own: Tensor, hidden: Tensor) -> Tensor:
            require(
                own.shape[1] == self.width,
                f"An edit has {own.shape[1]} numbers, and this model's states have {self.width}.",
            )
            return (hidden + (own[owners] * is_name).to(hidden.device)).to(hidden.dtype)

        with ExitStack() as hooks:
            for layer, own in vectors.items():
                hooks.enter_context(self.editing(layer, partial(add, own)))
            yield

    @contextmanager
    def differentiating(self) -> Iterator[None]:
        """Have autograd follow no weight, so that it records nothing below the first edit."""
        # They are put back, since the weights of a model in memory are its owner's too.
        learning = [weight for weight in self._model.parameters() if weight.requires_grad]
        try:
            for weight in learning:
                weight.requires_grad_(False)
            with torch.inference_mode(False), torch.enable_grad():
                yield
        finally:
            for weight in learning:
                weight.requires_grad_(True)

    def _in_stream(self, state: Tensor) -> Tensor:
        return state[self._stream] if self._stream is not None and state.dim() == 4 else state


def _is_same(given: Tensor | None, state: Tensor) -> bool:
    if given is None or given.shape[:-1] != (1, _TRIAL_TOKENS):
        return False
    return torch.equal(given.cpu(), state.cpu())
