"""A transformers model that the caller has already loaded."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from grounding.errors import require
from grounding.models.interface import StateBatch, StateRequest
from grounding.models.local.causal import Causal
from grounding.models.local.tokens import Tokenizer, closes_texts
from grounding.runs.digests import digest
from grounding.runs.ids import hashed_as
from grounding.runs.options import Record

if TYPE_CHECKING:
    from transformers import PreTrainedConfig, PreTrainedModel

    from grounding.models.local.causal_runner import CausalRunner
    from grounding.models.local.word_runner import MaskFiller

_SWITCHES = ("active_adapters", "disable_adapters", "merged_adapters", "scaling")


@hashed_as("grounding.models.in_memory.InMemory")
class InMemory(Causal):
    """The model is never changed, and stays on its own device and in its own precision.

    Its weights are hashed at each run, so answers from before more training are never reused.
    """

    def __init__(
        self,
        model: "PreTrainedModel",
        tokenizer: Tokenizer,
        *,
        name: str = "in-memory",
        chat: bool = False,
        system: str | None = None,
        chunk_tokens: int = 4096,
        thinking_tokens: int = 0,
    ) -> None:
        precision: Any = str(model.dtype).removeprefix("torch.")
        super().__init__(
            name=name,
            precision=precision,
            chat=chat,
            system=system,
            chunk_tokens=chunk_tokens,
            thinking_tokens=thinking_tokens,
        )
        self._model: Any = model
        self._tokenizer = tokenizer
        if hasattr(model, "get_base_model"):  # A PEFT model, whose inner layers hold the adapters.
            require(
                not model.active_peft_config.is_prompt_learning,
                "This PEFT model learns a prompt, which is not supported. Use LoRA or the like.",
            )
            self._model = model.get_base_model()

    @property
    def title(self) -> str:
        return self.name

    @property
    def can_be_copied(self) -> bool:
        return False

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer

    @property
    def architecture(self) -> "PreTrainedConfig":
        return self._model.config

    @property
    def saved_config(self) -> Record:
        return {**self.architecture.to_dict(), "architectures": [type(self._model).__name__]}

    def identity(self) -> dict[str, Any] | None:
        import torch

        model, tokenizer = self._model, self.tokenizer
        tensors = model.state_dict()
        if not tokenizer.is_fast or any(t.is_meta or t.is_quantized for t in tensors.values()):
            return None  # Its content cannot be named, so nothing is cached.
        weights = hashlib.sha256()
        for name, tensor in tensors.items():
            weights.update(name.encode())
            weights.update(tensor.cpu().flatten().view(torch.uint8).numpy().data)
        generation = getattr(model, "generation_config", None)  # A masked model has none.
        ends = [tokenizer.eos_token_id, getattr(generation, "eos_token_id", None)]
        content = [weights.hexdigest(), model.config.to_json_string(), ends]
        content.append(tokenizer.backend_tokenizer.to_str())
        # Which adapters are on, and how strongly, is in no weight.
        adapted = (layer for layer in model.modules() if hasattr(layer, "base_layer"))
        content += [repr([getattr(layer, key, None) for key in _SWITCHES]) for layer in adapted]
        return self._identity(digest(content), closes_texts(tokenizer))

    @property
    def _is_embedder(self) -> bool:
        return False

    def state_identity(self) -> dict[str, Any] | None:
        return self.identity()

    def load_for_states(self, request: StateRequest) -> dict[str, Any]:
        from grounding.models.local.states.extraction import Extractor
        from grounding.models.local.untrained import untrained

        if request.source == "untrained":
            placement = self._placement(str(self._model.device))
            network = untrained(self.architecture, request.seed, placement)
        else:
            network = self._copy()
        self._states = Extractor(network, self.tokenizer, self.window)
        return self._states.facts

    def represent(self, request: StateRequest) -> Iterator[StateBatch]:
        yield from self._states.represent(request)
        del self._states  # It may hold a second copy of the weights.

    def load(self, device: str) -> dict[str, Any]:
        from grounding.models.local.causal_runner import CausalRunner

        self._answers = CausalRunner(self._copy(), self.tokenizer)
        return self._answers.facts

    def _suggest_mixed(self, facts: dict[str, Any], counts: object, device: str) -> None:
        """Its precision is its owner's choice."""

    def _runner(self, device: str) -> "CausalRunner":
        return self._answers

    def _load_filler(self, device: str) -> "MaskFiller":
        from grounding.models.local.word_runner import MaskFiller

        self._masks = MaskFiller(self._copy())
        return self._masks

    def _filler(self, device: str) -> "MaskFiller":
        return self._masks

    def _copy(self) -> "PreTrainedModel":
        from grounding.models.local.engine.kernels import sharing_weights

        network = sharing_weights(self._model)
        network.config.architectures = [type(network).__name__]  # Its size counts the head it has.
        return network
