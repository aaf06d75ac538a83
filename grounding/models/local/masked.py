"""Masked language models, which fill one mask after the query (the paper's Appendix G)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal

from grounding.errors import Refused, require
from grounding.models.interface import ArrayBatch, Batch, Lengths, Request
from grounding.models.local.causal import Causal
from grounding.models.local.pretrained import Pretrained, load_once
from grounding.models.local.tokens import TokenCount, Tokens, tokenise
from grounding.runs.ids import hashed_as
from grounding.runs.planning import Work
from grounding.runs.study import Runtime
from grounding.text.sentences import note

if TYPE_CHECKING:
    from transformers import PreTrainedModel

# Stands for the tokenizer's own mask token, which takes seconds of imports to learn.
MASK = "[MASK]"


class _Encoder(Causal):
    """A checkpoint that is known to fill masks, whatever its config says."""

    @property
    def fills_masks(self) -> bool:
        return True


@hashed_as("grounding.models.masked.Masked")
@dataclass(frozen=True, kw_only=True)
class Masked(Pretrained):
    """A masked language model, such as BERT.

    Attributes:
        setting: Whether it sees no examples, reads some, or is trained on them.
        shots: How many examples it reads in context.
        after_mask: Text that follows the mask.
        epochs, batch_size, learning_rate: The recipe for fine-tuning.
    """

    setting: Literal["no-context", "in-context", "fine-tuned"] = "in-context"
    shots: int = 7
    after_mask: str = ""
    epochs: int = 3
    batch_size: int = 16
    learning_rate: float = 5e-5

    def __post_init__(self) -> None:
        for name in ("shots", "epochs", "batch_size", "learning_rate"):
            require(getattr(self, name) > 0, f"model.{name} must be above 0.")

    @property
    def title(self) -> str:
        model = super().title
        return f"{'bert' if model == 'bert-base-uncased' else model}-{self.setting}"

    @property
    def absent_from_yaml(self) -> frozenset[str]:
        shots = [] if self.setting == "in-context" else ["shots"]
        tuning = [] if self.setting == "fine-tuned" else ["epochs", "batch_size", "learning_rate"]
        return frozenset(shots + tuning)

    def identity(self) -> dict[str, Any]:
        tuning = [self.epochs, self.batch_size, self.learning_rate]
        return {
            "kind": "masked",
            "revision": self.checkpoint.content,
            "fine_tuning": tuning if self.setting == "fine-tuned" else None,
        }

    def adapt(self, request: Request) -> Request:
        if self.setting != "no-context" and not request.examples:
            raise Refused(f"{self.title} needs examples. With none, use model=bert-no-context.")
        shown = request.examples[: self.shots] if self.setting == "in-context" else ()
        examples = "".join(f"{question} {label}{self.after_mask}\n" for question, label in shown)
        return replace(
            request,
            prefix=request.instruction + examples,
            examples=request.examples if self.setting == "fine-tuned" else shown,
            suffix=f" {MASK}{self.after_mask}",
            form="masked",
        )

    def measure(self, request: Request) -> Lengths:
        if request.operation == "score_words":
            return self._encoder.measure(request)
        limit = min(self.window or 10**9, self.tokenizer.model_max_length)
        return Lengths(list(map(len, self._encode(request))), shared=0, answer=0, window=limit)

    def warnings(self, request: Request) -> list[str]:
        if request.operation == "score_words":
            return self._encoder.warnings(request)
        spelt = self.tokenizer([f" {label}" for label in request.labels], add_special_tokens=False)
        single = sum(len(pieces) == 1 for pieces in spelt["input_ids"])
        notes: list[str] = []
        if single < len(request.labels):
            notes.append(note("models.one_mask", count=single, total=len(request.labels)))
        if not self.after_mask and self.setting != "fine-tuned":
            notes.append(note("models.nothing_after_mask"))
        return notes

    def estimate(self, requests: Sequence[Request], runtime: Runtime) -> Work:
        from grounding.models.local.arithmetic import work_on

        if requests[0].operation == "score_words":
            return self._encoder.estimate(requests, runtime)
        return work_on(self, list(map(self._count, requests)), runtime, "masked")

    def load(self, device: str) -> dict[str, Any]:
        from grounding.models.local.weights import describe

        self.place(device)
        return {"engine": "masked"} | describe(self._weights(device))

    def load_for_answers(self, requests: Sequence[Request]) -> dict[str, Any]:
        if requests[0].operation == "score_words":
            return self._encoder.load_for_answers(requests)
        return super().load_for_answers(requests)

    def score_words(self, request: Request) -> Iterator[ArrayBatch]:
        return self._encoder.score_words(request)

    def differentiate(self, request: Request) -> Iterator[ArrayBatch]:
        return self._encoder.differentiate(request)

    def editable_layers(self) -> int:
        return self._encoder.editable_layers()

    def state_shape(self) -> tuple[int, int]:
        return self._encoder.state_shape()

    def generate(self, request: Request) -> Iterator[Batch]:
        from grounding.models.local.masked_runner import fill_masks, fine_tuned

        model = self._weights(request.device)
        if self.setting == "fine-tuned":
            examples = [(question, label, self.after_mask) for question, label in request.examples]
            recipe = self.epochs, self.batch_size, self.learning_rate
            model = fine_tuned(model, self.tokenizer, examples, *recipe, request.seed)
        sampling = request.sampling
        count = 3 if sampling.top_p or sampling.beam_width else 1
        return fill_masks(model, self.tokenizer, self._encode(request), count)

    @property
    def _encoder(self) -> Causal:
        """The checkpoint as model=hf has it. Words are scored with no examples, in any setting."""
        return _Encoder(name=self.name, revision=self.revision)

    def _count(self, request: Request) -> TokenCount:
        """Each input counts in full, and a token of fine-tuning thrice, for its backward pass."""
        lengths = self.measure(request).inputs
        read, length = float(sum(lengths)), fmean(lengths)
        if self.setting == "fine-tuned":
            read += 3 * self.epochs * len(request.examples) * length
        return TokenCount(read, 0, length, len(lengths))

    def _encode(self, request: Request) -> list[Tokens]:
        mask = self.tokenizer.mask_token
        require(mask, f"{self.name} is not a masked language model. Use model=hf.")
        suffix = request.suffix.replace(MASK, mask, 1)
        inputs = [request.prefix + query + suffix for query in request.queries]
        return tokenise(self.tokenizer, inputs, True, request.memo)

    def _weights(self, device: str) -> "PreTrainedModel":
        from transformers import AutoModelForMaskedLM

        from grounding.models.local.weights import load_weights

        key = (self.checkpoint, "float32", device, None)
        return load_once(("masked", *key), lambda: load_weights(AutoModelForMaskedLM, *key))
