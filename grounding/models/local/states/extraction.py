"""From names to states, with a loaded transformers network."""

from collections.abc import Iterator, Sequence

from torch import Tensor
from transformers import PreTrainedModel

from grounding.errors import require
from grounding.models.interface import State, StateBatch, StateRequest
from grounding.models.local.engine.memory import explaining_lack_of_memory
from grounding.models.local.states.network import Network
from grounding.models.local.states.spans import Span, find_spans, for_causal, padded
from grounding.models.local.tokens import Tokenizer, unknown_token
from grounding.models.local.weights import describe

_NAMES_PER_BATCH = 256


class Extractor:
    """A network with its tokenizer. `window` is the most tokens that it can read, if any."""

    def __init__(self, model: PreTrainedModel, tokenizer: Tokenizer, window: int | None) -> None:
        self.facts = describe(model) | {"engine": "states", "states_checked": True}
        self.facts["direction_checked"] = True
        self.facts["unknown_token"] = unknown_token(tokenizer)
        # SigLIP was trained on texts that were padded to its window, with no mask.
        self._pads = model.config.model_type.startswith("siglip")
        self.network, self.tokenizer, self.window = Network(model), tokenizer, window

    def represent(self, request: StateRequest) -> Iterator[StateBatch]:
        """The state of each of the request's names."""
        for start in range(0, len(request.queries), _NAMES_PER_BATCH):
            names = request.queries[start : start + _NAMES_PER_BATCH]
            with explaining_lack_of_memory("while reading the names"):
                states = self._states(names, request)
            yield dict(enumerate(states, start))

    def _states(self, names: Sequence[str], request: StateRequest) -> list[State]:
        carriers = list(zip(*map(request.sentences, names), strict=True))
        by_carrier = [find_spans(self.tokenizer, mentions) for mentions in carriers]
        owners: list[int] = []
        spans: list[Span] = []
        for index, found in enumerate(zip(*by_carrier, strict=True)):
            if all(found):
                owners += [index] * len(found)
                spans += found
                self._check_fit(names[index], found)
        sums: dict[int, Tensor] = {}
        for place, vectors in self._pooled(spans, request) if spans else ():
            sums[owners[place]] = sums.get(owners[place], 0) + vectors
        return [
            State((sums[index] / len(carriers)).numpy(), " ".join(map(str, span.name_tokens)))
            if span and index in sums
            else State(None)
            for index, span in enumerate(by_carrier[0])
        ]

    def _pooled(self, spans: Sequence[Span], request: StateRequest) -> Iterator[tuple[int, Tensor]]:
        """Each span's index, and its name's state as (layers, width)."""
        if request.source == "embeddings":
            # Always the mean: with no context, the last token alone would be a straw man.
            yield from enumerate(self.network.embeddings(span).mean(1) for span in spans)
        else:
            if self.network.is_causal:
                spans = [for_causal(span, self.tokenizer) for span in spans]
            elif self._pads and self.window:
                spans = [padded(span, self.tokenizer, self.window) for span in spans]
            for place, states in self.network.states(spans, request.depth):
                yield place, states.mean(1) if request.pooling == "mean" else states[:, -1]

    def _check_fit(self, name: str, spans: Sequence[Span]) -> None:
        length = max(len(span.tokens) for span in spans)
        limit = min(self.window or length, self.tokenizer.model_max_length)
        require(
            length <= limit,
            f"The sentence for {name[:40]!r} has {length} tokens, but the model holds {limit}. "
            "Shorten the name or the carriers.",
        )
