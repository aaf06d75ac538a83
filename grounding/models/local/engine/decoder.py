"""A language model in two steps: tokens to hidden states, and chosen states to logits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel


class Decoder:
    """Both steps run the model's own code, so a cap or a scale on its logits is kept."""

    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self.body = text_body(model)
        self.device: torch.device = model.device
        self._output_type: Any = None

    @property
    def output_layer(self) -> Any:
        """The module that gives the logits, if the model names one."""
        return self._model.get_output_embeddings()

    def hidden_states(self, tokens: Tensor, positions: Tensor) -> Tensor:
        """(tokens, width), from one pass."""
        output = self.body(
            input_ids=tokens[None],
            position_ids=positions[None],
            # With none, transformers would take positions out of order for packed sequences.
            attention_mask=torch.ones_like(tokens)[None],
            use_cache=False,
        )
        self._output_type = type(output)
        hidden: Tensor = output.last_hidden_state[0]
        return hidden

    def states_of_rows(self, tokens: Tensor) -> Tensor:
        """(rows, tokens, width), from an ordinary pass on rows of one length."""
        output = self.body(input_ids=tokens, use_cache=False)
        self._output_type = type(output)
        hidden: Tensor = output.last_hidden_state
        return hidden

    def logits(self, hidden: Tensor) -> Tensor:
        """(states, vocabulary). The whole model runs, with its body giving these states at once."""
        unread = torch.zeros(1, len(hidden), dtype=torch.long, device=self.device)
        output = self._output_type(last_hidden_state=hidden[None])
        with replacing_forward(self.body, lambda *_, **__: output):
            logits: Tensor = self._model(input_ids=unread, use_cache=False).logits[0]
        return logits


def text_body(model: PreTrainedModel) -> PreTrainedModel:
    """The stack of layers that reads text: no output layer, and no tower for images or sound."""
    embeddings = model.get_input_embeddings()
    parts = [part for part in model.modules() if isinstance(part, PreTrainedModel)]
    return next(part for part in reversed(parts) if embeddings in part.modules())


@contextmanager
def replacing_forward(module: nn.Module, forward: Callable[..., Any]) -> Iterator[None]:
    """Have a module call `forward` in place of its own. Its hooks still run."""
    hooked = vars(module).get("forward")  # accelerate puts its own there.
    vars(module)["forward"] = forward
    try:
        yield
    finally:
        del vars(module)["forward"]
        if hooked:
            vars(module)["forward"] = hooked
