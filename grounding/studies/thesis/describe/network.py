"""Networks that describe a pair of boxes, with and without attention."""

import torch
from torch import Tensor, nn

from grounding.runs.ids import hashed_as
from grounding.studies.thesis.training import lstm
from grounding.studies.thesis.training.loop import Minibatch
from grounding.studies.thesis.training.lstm import DecoderOutput, LanguageLstm, State


@hashed_as("grounding.studies.describe.network.SimpleDescriber")
class SimpleDescriber(LanguageLstm):
    """It sees only the mean of the image's grid, and so not which pair is meant."""

    def __init__(
        self, words: int, units: int, channels: int, dropout: float, contexts: int = 1
    ) -> None:
        super().__init__(words, units, contexts * units, dropout)
        self.project = nn.Sequential(nn.Linear(channels, units), nn.ReLU(), nn.Dropout(dropout))

    def encode(self, batch: Minibatch) -> Minibatch:
        """The projected mean of the grid as "context", of shape (sentences, units)."""
        whole = self.project(batch["grid"][:, 0].float())
        return {"context": whole.index_select(0, batch["photo"])}


@hashed_as("grounding.studies.describe.network.AttendingDescriber")
class AttendingDescriber(SimpleDescriber):
    """A second LSTM weighs the visual vectors, then any geometry, and last the language state.

    The next word is predicted from that weighted sum. The language LSTM reads the geometry too:
    through attention alone, its weight falls to nothing before its layers have learned anything.
    """

    def __init__(
        self, words: int, units: int, channels: int, dropout: float, visual: int, geometry: int
    ) -> None:
        super().__init__(words, units, channels, dropout, contexts=2 if geometry else 1)
        if geometry:
            first, second = nn.Linear(geometry, units), nn.Linear(units, units)
            self.geometry = nn.Sequential(first, nn.ReLU(), second, nn.Tanh())
        self.attender = nn.LSTM(2 * units, units, batch_first=True)
        size = (units + 1) // 2
        # Tells attention which cell or which crop a vector is, which its content cannot.
        self.places = nn.Embedding(visual + (2 if geometry else 1), size)
        self.key, self.query = nn.Linear(units, size), nn.Linear(units, size)
        self.score = nn.Linear(size, 1, bias=False)

    def encode(self, batch: Minibatch) -> Minibatch:
        """Adds the "sources" (sentences, sources, units), their "keys" and a visual "summary"."""
        encoded = super().encode(batch)
        if "crops" in batch:
            sources = self.project(batch["crops"].float())
        else:
            sources = self.project(batch["grid"][:, 1:].float()).index_select(0, batch["photo"])
        encoded["summary"] = sources.mean(dim=1)
        if "geometry" in batch:
            shape = self.geometry(batch["geometry"])
            sources = torch.cat([sources, shape[:, None]], dim=1)
            encoded["context"] = torch.cat([encoded["context"], shape], dim=1)
        return encoded | {"sources": sources, "keys": self.key(sources) + self.places.weight[:-1]}

    def decode(self, tokens: Tensor, encoded: Minibatch, state: State = ()) -> DecoderOutput:
        """Its attention has the shape (sentences, steps, sources + 1), the language state last."""
        language, first, _ = super().decode(tokens, encoded, state[:2])
        inputs = lstm.with_context(language, encoded["summary"])
        attending, second = lstm.run_lstm(self.attender, inputs, state[2:])
        query = self.query(attending)
        on_sources = self.score((encoded["keys"][:, None] + query[:, :, None]).tanh())[..., 0]
        on_language = self.score((self.key(language) + self.places.weight[-1] + query).tanh())
        attention = torch.cat([on_sources, on_language], dim=-1).softmax(dim=-1)
        mixed = attention[..., :-1] @ encoded["sources"] + attention[..., -1:] * language
        return DecoderOutput(mixed, (*first, *second), attention)
