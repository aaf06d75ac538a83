"""Whole sequences, with nothing shared: the oracle of the other engines, and the last resort."""

import inspect
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from transformers import PreTrainedModel

from grounding.models.local.engine.interface import Continuation, Engine, Search, Tokens


class PlainEngine(Engine):
    """Uses no cache, mask or position id, so that it is right for any causal model."""

    name = "plain"

    def __init__(self, model: PreTrainedModel, chunk_tokens: int = 4096) -> None:
        self.chunk_tokens = chunk_tokens
        self.model = model.eval()

    @torch.inference_mode()
    def generate(
        self, prefix: Tokens, inputs: Sequence[Tokens], search: Search
    ) -> Iterator[dict[int, list[Continuation]]]:
        for index, tokens in enumerate(inputs):
            yield {index: search.run(_PlainFrontier(self, prefix + tokens), [index])[0]}

    @torch.inference_mode()
    def score(
        self, prefix: Tokens, inputs: Sequence[Tokens], endings: Sequence[Sequence[Tokens]]
    ) -> Iterator[dict[int, list[float]]]:
        for index, tokens in enumerate(inputs):
            totals = []
            for ending in endings[index]:
                predicted = self.predict(prefix + tokens + ending[:-1], last=len(ending))
                totals.append(sum(predicted[range(len(ending)), list(ending)].tolist()))
            yield {index: totals}

    @torch.inference_mode()
    def sees_ahead(self) -> bool:
        """Whether a later token changes an earlier prediction, as in an encoder."""
        first, second = (self.predict((1, 2, later), last=3)[0] for later in (3, 4))
        # Experts are batched by their tokens, so rounding may differ a little.
        has_experts = any("expert" in name for name, _ in self.model.named_modules())
        rounding = 100 * torch.finfo(self.model.dtype).eps + 1e-3 if has_experts else 1e-5
        return bool((first - second).abs().max() > rounding)

    def predict(self, sequence: Tokens, last: int) -> Tensor:
        """(last, vocabulary): the next token's log-probabilities after each of the last tokens."""
        tokens = torch.tensor([sequence], device=self.model.device)
        options = last_logits_only(self.model, last)
        logits: Tensor = self.model(input_ids=tokens, use_cache=False, **options).logits[0, -last:]
        return logits.float().log_softmax(dim=-1)


def last_logits_only(model: PreTrainedModel, last: int | list[int]) -> dict[str, int | list[int]]:
    """The argument that spares a model the logits of other positions, if it has one."""
    is_known = "logits_to_keep" in inspect.signature(model.forward).parameters
    return {"logits_to_keep": last} if is_known else {}


class _PlainFrontier:
    def __init__(self, engine: PlainEngine, sequence: Tokens) -> None:
        self._engine, self._sequences = engine, [sequence]

    def log_probabilities(self) -> Iterator[tuple[slice, Tensor]]:
        for row, sequence in enumerate(self._sequences):
            yield slice(row, row + 1), self._engine.predict(sequence, last=1)

    def extend(self, rows: Tensor, tokens: Tensor) -> None:
        pairs = zip(rows.tolist(), tokens.tolist(), strict=True)
        self._sequences = [(*self._sequences[row], token) for row, token in pairs]
