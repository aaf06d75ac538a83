"""The captioner of Lu et al. (2017), which can attend to a sentinel instead of the image."""

import torch
from torch import nn

from grounding.runs.ids import hashed_as
from grounding.studies.thesis.training.loop import Minibatch
from grounding.studies.thesis.training.lstm import DecoderOutput, LanguageLstm, State

_ATTENTION_UNITS = 49


@hashed_as("grounding.studies.attention.network.SentinelCaptioner")
class SentinelCaptioner(LanguageLstm):
    """Its attention has the 49 cells, and then the sentinel, whose weight is β."""

    def __init__(self, words: int, units: int, channels: int, dropout: float) -> None:
        super().__init__(words, units, units, dropout)
        del self.lstm  # The sentinel needs the memory cell at each step, which only this shows.
        self.step = nn.LSTMCell(2 * units, units)
        self.whole, self.part = nn.Linear(channels, units), nn.Linear(channels, units)
        self.gate = nn.Linear(3 * units, units, bias=False)
        self.region_key = nn.Linear(units, _ATTENTION_UNITS, bias=False)
        self.sentinel_key = nn.Linear(units, _ATTENTION_UNITS, bias=False)
        self.query = nn.Linear(units, _ATTENTION_UNITS, bias=False)
        self.score = nn.Linear(_ATTENTION_UNITS, 1, bias=False)

    def encode(self, batch: Minibatch) -> Minibatch:
        """The "context" (sentences, units), the 49 "regions" and their attention "keys"."""
        grid = batch["grid"].float()
        regions = self.dropout(self.part(grid[:, 1:]).relu())
        encoded = {"context": self.dropout(self.whole(grid[:, 0]).relu()), "regions": regions}
        encoded["keys"] = self.region_key(regions)
        return {name: values.index_select(0, batch["photo"]) for name, values in encoded.items()}

    def decode(self, tokens: torch.Tensor, encoded: Minibatch, state: State = ()) -> DecoderOutput:
        """Its attention has the shape (sentences, steps, 50)."""
        inputs = self.inputs(tokens, encoded)
        states = [state or (torch.zeros_like(encoded["context"]),) * 2]
        for step in inputs.unbind(dim=1):
            states.append(self.step(step, states[-1]))
        hiddens = torch.stack([hidden for hidden, _ in states], dim=1)
        cells = torch.stack([cell for _, cell in states], dim=1)
        hidden = hiddens[:, 1:]
        gate = self.gate(torch.cat([inputs, hiddens[:, :-1]], dim=-1)).sigmoid()
        sentinel = gate * cells[:, 1:].tanh()
        query = self.query(hidden)
        on_regions = self.score((encoded["keys"][:, None] + query[:, :, None]).tanh())[..., 0]
        on_sentinel = self.score((self.sentinel_key(sentinel) + query).tanh())
        attention = torch.cat([on_regions, on_sentinel], dim=-1).softmax(dim=-1)
        mixed = attention[..., :-1] @ encoded["regions"] + attention[..., -1:] * sentinel
        return DecoderOutput(mixed + hidden, states[-1], attention)
