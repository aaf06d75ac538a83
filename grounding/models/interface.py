"""The one interface that a language model has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from importlib.metadata import version
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grounding.models.decoding import Decoding, SamplingParams
from grounding.models.edits import Edits, Gradients, Spans
from grounding.models.estimates import like_earlier_runs
from grounding.runs.digests import digest
from grounding.runs.options import Option, Record, hashed_settings
from grounding.runs.planning import Work
from grounding.runs.study import Runtime

NAME = "{name}"  # Where the name goes in a context sentence.

# Stored with each batch that was read by the rule of `scales.answers`, from a checked checkpoint.
READ_WHOLE = "answers_read_whole"

Pooling = Literal["mean", "last"]
Source = Literal["model", "embeddings", "untrained"]
Vectors = NDArray[np.float32]


class Answer(NamedTuple):
    """One answer to a query.

    Attributes:
        text: What was said, without the end token. The scorer normalises it.
        raw: All that was generated.
        logprob: The natural logarithm of its probability, if the model gives one.
    """

    text: str
    raw: str
    logprob: float | None


@dataclass(frozen=True)
class Request:
    """Queries that share their examples. Input i is `prefix + queries[i] + suffix`.

    Attributes:
        prefix: The examples as text, which every input starts with.
        queries: The questions to answer, each as text.
        examples: Each question and label in the prefix.
        labels: Every label that could be right.
        decoding: How to find answers. With None, each query is a whole text to score.
        seed: Decides any random draws.
        suffix: Text that follows each query, such as a chat template's opening of the reply.
        form: Whether the inputs are plain text, a conversation, or text with a mask.
        instruction: The text that opens the prefix, before the examples.
        candidates: For each query's text, the labels to score, if not all of them.
        lead: What a chat template writes between the input and an answer, such as a space.
        thinking: How many tokens of reasoning may come before an answer.
        edits: Changes to the state of a name in each query, under which its labels are scored.
        gradients: Asks for the slopes of its labels' scores by such changes, and for no answers.
        trims: The ends of a query from which a chat template takes spaces and line breaks.
        may_decline: Whether an empty or filtered reply is an answer that names no label. If not,
            a server is asked again.
        device: The torch device to compute on.
        memo: Where a model keeps this request's tokens, so that it tokenises each input once.
    """

    prefix: str
    queries: tuple[str, ...]
    examples: tuple[tuple[str, str], ...]
    labels: tuple[str, ...]
    decoding: Decoding | None
    seed: int
    suffix: str = ""
    form: Literal["text", "chat", "masked"] = "text"
    instruction: str = ""
    candidates: Mapping[str, Sequence[str]] | None = field(default=None, hash=False)
    lead: str = ""
    thinking: int = 0
    device: str = "cpu"
    memo: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)
    edits: Edits | None = None
    gradients: Gradients | None = None
    trims: Literal["neither", "last", "both"] = "neither"
    may_decline: bool = False

    def as_read(self, query: str) -> str:
        """A query as it stands in its input."""
        return {"neither": query, "last": query.rstrip(), "both": query.strip()}[self.trims]

    def labels_for(self, query: str) -> Sequence[str]:
        """The labels to score after this query."""
        return self.labels if self.candidates is None else self.candidates[query]

    @property
    def operation(self) -> str:
        """The name of the model's method that serves it."""
        return self.decoding.operation if self.decoding else "score_texts"

    @property
    def names(self) -> Spans | None:
        """Where the name is in each query, if its state is to be changed."""
        changes = self.edits or self.gradients
        return changes.names if changes else None

    @property
    def is_paired(self) -> bool:
        """Whether its queries' scores are compared in pairs, whose near ties rounding turns."""
        return bool(self.decoding and self.decoding.group_size)

    @property
    def sampling(self) -> SamplingParams:
        """How to generate, for a request whose operation is `generate`."""
        assert self.decoding is not None
        return self.decoding.sampling

    def conversation(self, query: str, system: str | None) -> list[dict[str, str]]:
        """The messages that ask one query. Each example is a user's turn and the reply."""
        turns = []
        for asked, label in self.examples:
            turns += [{"role": "user", "content": asked}, {"role": "assistant", "content": label}]
        turns.append({"role": "user", "content": query})
        # In the user's first turn, since some templates have no place for a system message.
        turns[0]["content"] = self.instruction + turns[0]["content"]
        return [{"role": "system", "content": system}, *turns] if system else turns

    def key(self, identity: Record | None) -> str:
        """Names its answers in the cache. A new field joins it wherever it is not the default."""
        rest, scores = _keyed_fields(self), self.operation in ("score", "score_words")
        decoding, labels = rest.pop("decoding"), rest.pop("labels")
        method = [decoding.title, hashed_settings(decoding)] if decoding else ["likelihood", {}]
        candidates = rest.pop("candidates") or labels
        layout = {
            "model": identity,
            "input": [rest.pop(name) for name in ("form", "prefix", "suffix", "examples")],
            "decoding": method,
            "candidates": candidates if scores else None,
            "seed": rest.pop("seed"),
        }
        del rest["instruction"]  # The prefix holds it.
        del rest["may_decline"]  # It changes no answer that is given.
        rest["lead"] = self.lead if scores else ""
        rest["edits"] = self.edits and self.edits.checksum
        rest["gradients"] = self.gradients and self.gradients.checksum
        return digest(layout | _changed(self, rest))


@dataclass(frozen=True)
class Lengths:
    """A request's size in tokens."""

    inputs: Sequence[int]
    shared: int  # How many of them all inputs have in common.
    answer: int  # The room that an answer needs.
    window: int | None

    @property
    def needed(self) -> int:
        """The tokens of the longest input and its answer."""
        return max(self.inputs) + self.answer

    @property
    def fits(self) -> bool:
        """Whether the model's context window holds that many."""
        return self.window is None or self.needed <= self.window


# Answers to some of a request's queries, by their index.
Batch = Mapping[int, Sequence[Answer]]
# The same for an operation that gives each query an array of numbers.
ArrayBatch = Mapping[int, NDArray[np.float32]]


class Mention(NamedTuple):
    """A sentence, cut around the name in it."""

    before: str
    name: str
    after: str


@dataclass(frozen=True)
class StateRequest:
    """Names to turn into vectors.

    Attributes:
        queries: The names.
        carriers: Sentences with `{name}` in them. A name's state is its mean over them.
        pooling: Whether to take the mean over a name's tokens, or its last token.
        source: The model's layers, its input embeddings alone, or the layers of an untrained copy.
        seed: Decides the untrained copy's weights.
        device: The torch device to compute on.
        mentions: Each query's own sentences, if the carriers name columns. A query is then its
            name and its cells, which with the carriers decide those sentences.
        depth: The last layer that is needed, if not all are. A model may give more.
    """

    queries: tuple[str, ...]
    carriers: tuple[str, ...]
    pooling: Pooling = "mean"
    source: Source = "model"
    seed: int = 0
    device: str = "cpu"
    mentions: Mapping[str, Sequence[Mention]] = field(default_factory=dict, hash=False)
    depth: int | None = None

    def sentences(self, query: str) -> Sequence[Mention]:
        """What a model reads for a query: a sentence for each carrier."""
        if self.mentions:
            return self.mentions[query]
        cut = (carrier.partition(NAME) for carrier in self.carriers)
        return [Mention(before, query, after) for before, _, after in cut]

    def key(self, identity: Record | None) -> str:
        """Names its states in the cache. A new field joins it wherever it is not the default."""
        rest = _keyed_fields(self)
        del rest["mentions"], rest["depth"]  # Neither changes the state of any query and layer.
        layout = {name: rest.pop(name) for name in ("carriers", "pooling", "source")}
        # Another version may draw other weights from one seed, and two draws must never be mixed.
        draw = [rest.pop("seed"), version("torch"), version("transformers")]
        layout |= {"model": identity, "weights": draw if self.source == "untrained" else None}
        return digest(layout | _changed(self, rest))


def _keyed_fields(request: Request | StateRequest) -> Record:
    """Every field that could change what one of its queries is given."""
    return {k: v for k, v in vars(request).items() if k not in ("queries", "device", "memo")}


def _changed(request: Request | StateRequest, values: Record) -> Record:
    """Those of its fields' values that are not the default, which so leave older keys alone."""
    usual = {each.name: each.default for each in fields(request)}
    return {name: value for name, value in values.items() if value != usual[name]}


class State(NamedTuple):
    """One name as a model has it.

    Attributes:
        vectors: Its state at each layer, (layers, width). None if the model cannot read the name.
        reading: What the model read, such as token ids. Names that share it cannot be told apart.
    """

    vectors: Vectors | None
    reading: str = ""


# The states of some of a request's names, by their index.
StateBatch = Mapping[int, State]


class LanguageModel(Option):
    """A model is frozen settings, with a method for each operation that it supports.

    An operation yields batches: dicts from a query's index to its answers. Each batch is cached as
    it comes. The other methods have safe defaults.
    """

    # What `represent` can give. The others are baselines of the geometry study.
    state_sources: ClassVar[tuple[Source, ...]] = ("model",)

    def generate(self, request: Request) -> Iterator[Batch]:
        """Continue each input, as `request.sampling` says."""
        raise NotImplementedError

    def score(self, request: Request) -> Iterator[Batch]:
        """Give each of `request.labels_for(query)` as an answer, with its log-probability."""
        raise NotImplementedError

    def score_texts(self, request: Request) -> Iterator[Batch]:
        """Give each query one empty answer, with the log-probability of the query's whole text."""
        raise NotImplementedError

    def score_words(self, request: Request) -> Iterator[ArrayBatch]:
        """Give each query the log-probability of each label as its next word, in an array.

        One query's values may all be off by a constant. A model without this is asked to `score`.
        One that can `differentiate` also serves `request.edits` here, as (edits, labels).
        """
        raise NotImplementedError

    def score_edited(self, request: Request) -> Iterator[Batch]:
        """As `score`, once under each of a query's edits: all labels for the first, and so on."""
        raise NotImplementedError

    def differentiate(self, request: Request) -> Iterator[ArrayBatch]:
        """Give each query the `request.gradients`, as (readouts, layers, width)."""
        raise NotImplementedError

    def editable_layers(self) -> int:
        """How many layers `score_edited` can edit, found without loading weights."""
        raise NotImplementedError

    def represent(self, request: StateRequest) -> Iterator[StateBatch]:
        """Give each query, which is a name, its `State` in place of answers."""
        raise NotImplementedError

    def answer(self, request: Request) -> Iterator[Batch]:
        """Carry out the request's operation. Override this to both generate and score."""
        if request.edits:
            return self.score_edited(request)
        batches: Iterator[Batch] = getattr(self, request.operation)(request)
        return batches

    def supports(self, operation: str) -> bool:
        """Whether its class has written this operation."""
        methods = [operation, "answer"] if operation in ("generate", "score") else [operation]
        return any(
            getattr(type(self), name) is not getattr(LanguageModel, name) for name in methods
        )

    def weighs(self, answers: Sequence[str]) -> bool:
        """Whether it gives the probabilities of a scale's answers. If not, they are sampled."""
        return self.supports("score")

    @property
    def takes_contrasts(self) -> bool:
        """Whether it rates by contrasts of words unless told otherwise. This loads nothing."""
        return self.supports("score_words") or self.supports("score")

    def identity(self) -> dict[str, Any] | None:
        """All about the model that determines its answers. With None, they are never cached."""
        return None

    def state_identity(self) -> dict[str, Any] | None:
        """The same for its states."""
        return self.identity()

    def adapt(self, request: Request) -> Request:
        """The request as this model will read it. Raise `Refused` if it cannot serve it."""
        return request

    def measure(self, request: Request) -> Lengths | None:
        """Count tokens, without loading weights."""
        return None

    def warnings(self, request: Request) -> list[str]:
        """What limits this model's score on the request, found without loading weights."""
        return []

    def cost(self, requests: Sequence[Request]) -> list[str]:
        """Lines for a dry run, on what the requests would take."""
        sizes = [size for request in requests if (size := self.measure(request))]
        if not sizes:
            return []
        inputs = [length for size in sizes for length in size.inputs]
        unshared = sum(sum(size.inputs) - size.shared * (len(size.inputs) - 1) for size in sizes)
        window = f", of {sizes[0].window} that fit" if sizes[0].window else ""
        return [
            f"tokens per input: {min(inputs)} to {max(inputs)}{window}",
            f"tokens per answer: up to {max(size.answer for size in sizes)}",
            f"input tokens in all: {sum(inputs)}, or {unshared} with each prefix counted once",
        ]

    def estimate(self, requests: Sequence[Any], runtime: Runtime) -> Work:
        """For a sweep's plan, the work on requests for answers or for states. None is done."""
        assert runtime.planner
        count = sum(len(request.queries) for request in requests)
        decoding = getattr(requests[0], "decoding", None)
        return like_earlier_runs(self.title, decoding, count, runtime.planner)

    def state_shape(self) -> tuple[int, int]:
        """The likely layers and width of its states, for a sweep's plan."""
        return 1, 768

    @classmethod
    def description(cls, settings: Record, revision: str | None) -> Record | None:
        """For a run's methods: its `name`, `paper`, `details` and the `libraries` that ran it."""
        return None

    def load(self, device: str) -> dict[str, Any]:
        """Get ready to answer, and return facts for `run.json`."""
        return {}

    def load_for_answers(self, requests: Sequence[Request]) -> dict[str, Any]:
        """The same, for a model that needs to see the job's requests first."""
        return self.load(requests[0].device)

    def load_for_states(self, request: StateRequest) -> dict[str, Any]:
        """The same before `represent`, which may need other weights."""
        return self.load(request.device)

    @property
    def runs_locally(self) -> bool:
        """Whether it computes with torch, on the device that `load` names."""
        return False

    @property
    def can_be_copied(self) -> bool:
        """Whether several processes may each load their own copy."""
        return self.runs_locally
