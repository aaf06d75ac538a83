"""Word vectors, from a word2vec or GloVe file or from a model's input embeddings."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from grounding.models.local.causal import Causal
from grounding.models.local.pretrained import load_once
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.spaces.files.finding import existing
from grounding.spaces.files.word_vectors import Vector, read_vectors


@hashed_as("grounding.datasets.vectors.Vectors")
@dataclass(frozen=True, kw_only=True)
class Vectors(Option):
    """The vectors in the file at `path`, or else the input embeddings of `model`."""

    path: str | None = None
    model: str = "openai-community/gpt2"

    @property
    def title(self) -> str:
        return Path(self.path).name if self.path else Causal(name=self.model).title

    def of(self, words: Collection[str]) -> dict[str, Vector]:
        """The vectors of those words that have one."""
        if self.path is None:
            return _embedded(Causal(name=self.model), sorted(words))
        return read_vectors(existing(self.path, "vectors.path"), words)


def _embedded(model: Causal, words: list[str]) -> dict[str, Vector]:
    """The mean over a word's tokens, as it is written inside a sentence."""
    tokenizer = model.tokenizer

    def load() -> Vector:
        from transformers import AutoModel

        from grounding.models.local.weights import load_weights

        network = load_weights(AutoModel, model.checkpoint, "float32", "cpu", None, ("pooler",))
        return np.array(network.get_input_embeddings().weight.detach().numpy())

    table = load_once(("embeddings", model.checkpoint), load)
    encoded = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return {
        word: table[tokens].mean(axis=0)
        for word, tokens in zip(words, encoded, strict=True)
        if tokens and tokenizer.unk_token_id not in tokens
    }
