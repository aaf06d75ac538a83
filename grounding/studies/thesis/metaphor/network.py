"""A phrase vector p from two frozen word vectors, and its likeness to a metaphor vector q."""

import numpy as np
import torch
from torch import Tensor, nn

from grounding.runs.ids import hashed_as
from grounding.spaces.files.word_vectors import Vector
from grounding.studies.thesis.metaphor.composition import Composition
from grounding.studies.thesis.training.examples import Examples
from grounding.studies.thesis.training.loop import Minibatch, Network

_JOIN = {"cat": lambda u, v: torch.cat([u, v], dim=-1), "sum": torch.add, "mul": torch.mul}
_PHRASE_SIZE = 300


@hashed_as("grounding.studies.metaphor.network.Detector")
class MetaphorClassifier(Network):
    """Tells metaphors from literal pairs, given word vectors of `size` dimensions."""

    def __init__(self, size: int, model: Composition, dropout: float) -> None:
        super().__init__()
        self.join = model.join
        self.w = nn.Linear(2 * size if model.join == "cat" else size, _PHRASE_SIZE)
        self.activation = nn.ReLU() if model.relu else nn.Identity()
        self.dropout = nn.Dropout(dropout)
        self.q = nn.Linear(_PHRASE_SIZE, 1)
        for layer in (self.w, self.q):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
        self.w.requires_grad_(not model.random_w)

    def extra_repr(self) -> str:
        """What its layers do not show, since `repr` names its checkpoint."""
        return f"join={self.join}, trains_w={self.w.weight.requires_grad}"

    def phrase(self, adjective: Tensor, noun: Tensor) -> Tensor:
        """The phrase vectors p, of shape (pairs, 300), from two tensors of shape (pairs, size)."""
        vector: Tensor = self.activation(self.w(_JOIN[self.join](adjective, noun)))  # type: ignore[operator]
        return vector

    def forward(self, batch: Minibatch) -> Tensor:
        """The logit that each pair is a metaphor, of shape (pairs,)."""
        logits: Tensor = self.q(self.dropout(self.phrase(batch["adjective"], batch["noun"])))
        return logits[:, 0]

    def losses(self, batch: Minibatch) -> Tensor:
        loss = nn.functional.binary_cross_entropy_with_logits
        return loss(self(batch), batch["label"], reduction="none")

    @torch.inference_mode()
    def probabilities(self, examples: Examples) -> list[float]:
        """The probability that each pair is a metaphor."""
        logits = [self(batch) for batch in self.batches(examples, 4096)]
        return torch.cat(logits).sigmoid().tolist()

    @torch.inference_mode()
    def abstractness(self, nouns: dict[str, Vector]) -> dict[str, float]:
        """Each noun's cosine with q when its adjective is all zeros, the most abstract first."""
        vectors = torch.from_numpy(np.stack(list(nouns.values()))).to(self.device)
        alone = self.phrase(torch.zeros_like(vectors), vectors)
        cosines = torch.cosine_similarity(alone, self.q.weight).tolist()
        return dict(sorted(zip(nouns, cosines, strict=True), key=lambda pair: -pair[1]))
