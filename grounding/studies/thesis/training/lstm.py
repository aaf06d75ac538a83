"""The one LSTM language model. A subclass changes what it encodes and how it decodes."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn

from grounding.runs.ids import hashed_as
from grounding.studies.thesis.training.examples import Examples
from grounding.studies.thesis.training.loop import Minibatch, Network
from grounding.studies.thesis.training.vocabulary import PAD

State = tuple[Tensor, ...]  # Each has a row for each sentence.


class DecoderOutput(NamedTuple):
    """What `decode` returns for a minibatch."""

    outputs: Tensor  # By sentence, step and unit. The next word is predicted from these.
    state: State
    attention: Tensor | None = None  # By sentence, step and source.


class Prediction(NamedTuple):
    """For one sentence, a row for each of its words and then one for its end."""

    logprobs: Tensor
    attention: Tensor | None


@hashed_as("grounding.learning.lstm.LanguageLstm")
class LanguageLstm(Network):
    """At each step it reads a word, joined with a `context` vector if it has one."""

    def __init__(self, words: int, units: int, context: int = 0, dropout: float = 0.0) -> None:
        super().__init__()
        self.embed = nn.Embedding(words, units)
        nn.init.uniform_(self.embed.weight, -0.1, 0.1)
        self.lstm = nn.LSTM(units + context, units, batch_first=True)
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(units, words)

    def encode(self, batch: Minibatch) -> Minibatch:
        """What stays the same through a sentence, as tensors with a row for each sentence."""
        return {"context": batch["context"]} if "context" in batch else {}

    def decode(self, tokens: Tensor, encoded: Minibatch, state: State = ()) -> DecoderOutput:
        """Run over `tokens`, of shape (sentences, steps), going on from `state` if there is one."""
        return DecoderOutput(*run_lstm(self.lstm, self.inputs(tokens, encoded), state))

    def inputs(self, tokens: Tensor, encoded: Minibatch) -> Tensor:
        """Each embedded word with its context, of shape (sentences, steps, units + context)."""
        words: Tensor = self.dropout(self.embed(tokens))
        return with_context(words, encoded["context"]) if "context" in encoded else words

    def losses(self, batch: Minibatch) -> Tensor:
        return self._teacher_force(batch)[0]

    @torch.inference_mode()
    def predict(self, examples: Examples) -> Iterator[Prediction]:
        """Each example's log-probabilities and attention, with the true words fed in."""
        self.eval()
        for batch in self.batches(examples, 256):
            losses, lengths, decoded = self._teacher_force(batch)
            maps = None if decoded.attention is None else decoded.attention.cpu()
            for row, logprobs in enumerate((-losses).cpu().split(lengths.tolist())):
                yield Prediction(logprobs, None if maps is None else maps[row, : len(logprobs)])

    def sentence_logprobs(self, examples: Examples) -> list[float]:
        """The log-probability of each whole sentence, its end included."""
        return [float(prediction.logprobs.sum()) for prediction in self.predict(examples)]

    def _teacher_force(self, batch: Minibatch) -> tuple[Tensor, Tensor, DecoderOutput]:
        """Every true word's loss, the number of those in each sentence, and the decoding."""
        tokens = batch["tokens"]
        tokens = tokens[:, : int((tokens != PAD).sum(dim=1).max())]
        decoded = self.decode(tokens[:, :-1], self.encode(batch))
        is_word = tokens[:, 1:] != PAD
        # The output layer is most of the work, so it is spared the padding.
        logits = self.head(self.dropout(decoded.outputs[is_word]))
        losses = nn.functional.cross_entropy(logits, tokens[:, 1:][is_word], reduction="none")
        return losses, is_word.sum(dim=1), decoded


def run_lstm(lstm: nn.LSTM, inputs: Tensor, state: State) -> tuple[Tensor, State]:
    """The outputs, of shape (sentences, steps, units), and the state after the last step."""
    outputs, (hidden, cell) = lstm(inputs, tuple(part[None] for part in state) or None)
    return outputs, (hidden[0], cell[0])


def with_context(steps: Tensor, constant: Tensor) -> Tensor:
    """(sentences, steps, a) joined with (sentences, b), as (sentences, steps, a + b)."""
    return torch.cat([steps, constant[:, None].expand(-1, steps.shape[1], -1)], dim=-1)
