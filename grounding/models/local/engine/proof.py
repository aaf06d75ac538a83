"""Does a fast path give what an ordinary forward pass gives, on this model and at this size?"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from grounding.models.local.engine.interface import Continuation, Engine, Frontier, Search, Tokens
from grounding.models.local.engine.plain import last_logits_only

# The ends of the sequence are reached as branches of these lengths, and then by decoding steps.
_BRANCHES, _STEPS = (1, 2, 5), 3
_END = max(_BRANCHES) + _STEPS - 1
SHORTEST = 3 * _END

# In log-probability, or as a share of a state. A larger gap is set against the model's rounding.
_NEGLIGIBLE = 1e-4
_TIMES_ROUNDING = 4


class PlainPass:
    """What `run` gives by ordinary passes, in parts that each hold a row for some tokens."""

    def __init__(self, model: PreTrainedModel, run: Callable[[], Sequence[Tensor]]) -> None:
        self._model, self._run = model, run
        self._parts = run()

    def gap_to(self, found: Sequence[Tensor]) -> float:
        """How far the furthest of these parts lies from its own."""
        return _largest_gap(zip(found, self._parts, strict=True))

    def allows(self, gap: float) -> bool:
        """Whether rounding explains this gap. Ask once any engine has released the model."""
        return gap <= _NEGLIGIBLE or gap <= _TIMES_ROUNDING * self._rounding

    @cached_property
    def _rounding(self) -> float:
        """How far the results move when the input embeddings move by their last bit."""
        stream = torch.Generator().manual_seed(0)

        def jitter(_: nn.Module, __: object, embedded: Tensor) -> Tensor:
            noise = torch.randn(embedded.shape, generator=stream).to(embedded)
            return embedded + embedded * noise * torch.finfo(embedded.dtype).eps

        with self._model.get_input_embeddings().register_forward_hook(jitter):
            return self.gap_to(self._run())


class Proof(PlainPass):
    """One sequence of random tokens, and what a plain pass predicts at its start and at its end.

    It is as long as the inputs to come, so a window or a rescaling that they would meet shows.
    """

    def __init__(self, model: PreTrainedModel, length: int) -> None:
        self._tokens = random_tokens(model, length)
        super().__init__(model, lambda: _plain_pass(model, self._tokens).split(_END))

    def gap(self, engine: Engine) -> float:
        """How far the engine's log-probabilities lie from the plain pass's."""
        # The start shows a model whose early tokens depend on how long the sequence grows.
        parts = zip((0, len(self._tokens) - _END), self._parts, strict=True)
        return _largest_gap(self._replay(engine, cut, expected) for cut, expected in parts)

    def _replay(self, engine: Engine, cut: int, expected: Tensor) -> tuple[Tensor, Tensor]:
        """The engine's predictions after `cut` tokens of prefix, and the plain pass's for them."""
        prefix, rest = self._tokens[:cut], self._tokens[cut : cut + _END]
        # Strangers come first in a pass, so that no token's row is its position.
        strangers = [(rest[0] - 1, *rest[:length]) for length in (1, max(_BRANCHES) - 1)]
        inputs = [rest[:length] for length in _BRANCHES]
        replay = _Replay([rest[length:] for length in _BRANCHES] + [rest] * 2, expected.device)
        list(engine.generate(prefix, inputs + strangers, replay))
        places = [(i, step) for i in range(len(inputs)) for step in range(_STEPS)]
        found = torch.stack([replay.predicted[place] for place in places])
        return found, expected[[_BRANCHES[i] - 1 + step for i, step in places]]


@dataclass(frozen=True)
class _Replay(Search):
    """Feeds each input its given tokens, and keeps what was predicted at each step."""

    following: Sequence[Tokens]
    device: torch.device
    predicted: dict[tuple[int, int], Tensor] = field(default_factory=dict)
    nodes_per_input: int = _STEPS - 1
    rows_per_input: int = 1

    def run(self, frontier: Frontier, inputs: Sequence[int]) -> list[list[Continuation]]:
        order = list(inputs)
        for step in range(_STEPS):
            rows = torch.cat([slab for _, slab in frontier.log_probabilities()])
            self.predicted.update({(i, step): row for i, row in zip(order, rows, strict=True)})
            if step < _STEPS - 1:
                order.reverse()  # A cache that cannot follow its rows then shows.
                links = [range(len(order))[::-1], [self.following[i][step] for i in order]]
                frontier.extend(*torch.tensor(links, device=self.device))
        return [[] for _ in inputs]


def random_tokens(model: PreTrainedModel, count: int) -> Tokens:
    """From the middle of the vocabulary, since special tokens lie at its ends."""
    size, stream = model.config.get_text_config().vocab_size, torch.Generator().manual_seed(0)
    return tuple(torch.randint(size // 8 + 1, size // 2 + 2, (count,), generator=stream).tolist())


@torch.inference_mode()
def _plain_pass(model: PreTrainedModel, tokens: Tokens) -> Tensor:
    """The log-probabilities after each of the first and the last `_END` tokens."""
    # A list, since a model on several GPUs moves a tensor to the first, and indexes on the last.
    kept = [*range(_END), *range(len(tokens) - _END, len(tokens))]
    options = last_logits_only(model, kept)
    batch = torch.tensor([tokens], device=model.device)
    logits: Tensor = model(input_ids=batch, use_cache=False, **options).logits[0]
    return (logits if options else logits[kept]).to(model.device).float().log_softmax(dim=-1)


def _largest_gap(pairs: Iterable[tuple[Tensor, Tensor]]) -> float:
    gaps = [_gap(found, expected) for found, expected in pairs]
    return float(torch.tensor(gaps).max())  # Python's max would pass over a NaN.


def _gap(found: Tensor, expected: Tensor) -> float:
    """The root mean square of each row's differences, averaged over the rows."""
    differences = torch.where(found == expected, 0.0, found - expected)  # Both may be infinite.
    return float(differences.square().mean(dim=-1).sqrt().mean())
