"""A loaded causal model: turns requests into engine calls, and tokens back into answers."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any, TypeVar

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from grounding.errors import require
from grounding.models.decoding import SamplingParams
from grounding.models.interface import Answer, ArrayBatch, Batch, Request
from grounding.models.local.chat import CLOSE_THOUGHT, end_of_turn
from grounding.models.local.editing.blocks import Blocks
from grounding.models.local.engine import mixed
from grounding.models.local.engine.beam import BeamSearch
from grounding.models.local.engine.choice import EngineChoice
from grounding.models.local.engine.encoder_decoder import EncoderDecoderEngine
from grounding.models.local.engine.interface import NOT_FINITE, Continuation, Engine, Tokens
from grounding.models.local.engine.memory import is_out_of_memory
from grounding.models.local.engine.prefix_tree import TreeEngine
from grounding.models.local.engine.sampling import Sampling
from grounding.models.local.scales.search import ScaleSearch
from grounding.models.local.scales.spelling import SpeltScale
from grounding.models.local.word_runner import Job, WordRunner
from grounding.models.local.words.passes import Passes, TreePasses
from grounding.models.scales.weighing import NO_ANSWER
from grounding.runs.digests import digest, uniforms
from grounding.spaces.text import normalise

T = TypeVar("T")
Endings = Mapping[str, Tokens]

log = logging.getLogger(__name__)

_END = "\0"
_NO_MEMORY = (
    "Out of memory, even with the smallest chunks. "
    "Try model.precision=mixed, model.device_map=auto or fewer domain.shots."
)


class CausalRunner(WordRunner):
    """Input i is `shared + rests[i]`. Each method yields answers by i, a chunk at a time.

    `content` names the model's weights, so that its choice of engine can be remembered.
    """

    engine: Engine

    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, content: object = None
    ) -> None:
        super().__init__(model)
        self.prepared_length = 0
        self._window: int | None = None
        self._choice = EngineChoice(model, content)
        self._tokenizer, self._tokenizer_size = tokenizer, len(tokenizer)
        self._device = model.device
        self._chunk_limit = math.inf
        ends = getattr(model.generation_config, "eos_token_id", None)
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._vocabulary_size = model.config.get_text_config(decoder=True).vocab_size
        self._newlines = self._find_newlines()

    def prepare(self, length: int, window: int | None) -> dict[str, Any]:
        """Choose the engine for inputs and answers of up to `length` tokens, and return facts."""
        try:
            if self._model.config.is_encoder_decoder:
                self.engine = EncoderDecoderEngine(self._model)
            else:
                self.engine = self._choice.engine_for(length, window)
        except RuntimeError as error:
            require(not is_out_of_memory(error), _NO_MEMORY)
            raise
        self.prepared_length, self._window = length, window
        return self.facts | {"engine": self.engine.name}

    def release(self) -> None:
        """Let the model run by itself, until it is next prepared."""
        self._choice.release()
        self.prepared_length = 0

    def generate(self, request: Request, shared: Tokens, rests: list[Tokens]) -> Iterator[Batch]:
        """Continuations of each input."""
        ends = self._ends | self._turn_ends if request.form == "chat" else self._ends
        stops = self._marked(ends) | self._newlines
        thoughts, rests = self._after_thinking(request, shared, rests)

        def answer(i: int, tokens: Tokens, logprob: float) -> Answer:
            raw = thoughts[i] + self._decode(tokens)
            return Answer(self._said(tokens, ends), raw, _finite(logprob))

        for chunk in self._continue(request, request.sampling, shared, rests, stops, ends):
            yield {i: [answer(i, *each) for each in found] for i, found in chunk.items()}

    def score(
        self, request: Request, shared: Tokens, rests: list[Tokens], endings: Sequence[Endings]
    ) -> Iterator[Batch]:
        """Each label with its log-probability. `endings[i]` has their texts and tokens."""
        thoughts, rests = self._after_thinking(request, shared, rests)

        def answers(i: int, scores: Mapping[int, float]) -> list[Answer]:
            labels, texts = request.labels_for(request.queries[i]), list(endings[i])
            return [Answer(labels[j], thoughts[i] + texts[j], _finite(scores[j])) for j in scores]

        def attempt(inputs: list[Tokens], own: list[Endings]) -> Iterator[Mapping[int, Any]]:
            options = [list(each.values()) for each in own]
            if request.decoding and request.decoding.kept_labels:
                return self.engine.best(shared, inputs, options, request.decoding.kept_labels)
            chunks = self.engine.score(shared, inputs, options)
            return ({i: dict(enumerate(scores)) for i, scores in c.items()} for c in chunks)

        with mixed.unrounded() if request.is_paired else nullcontext():
            for chunk in self._within_memory(attempt, rests, endings):
                yield {i: answers(i, scores) for i, scores in chunk.items()}

    def weigh(
        self, request: Request, shared: Tokens, rests: list[Tokens], spelt: SpeltScale
    ) -> Iterator[Batch]:
        """Each of a scale's answers that has any probability."""
        thoughts, rests = self._after_thinking(request, shared, rests)
        search = ScaleSearch(spelt, bool(request.examples), self._pieces, self._decode)

        def answer(i: int, found: Continuation) -> Answer:
            label = request.labels[found.tokens[0]]
            return Answer(label, thoughts[i] + label, found.logprob)

        attempt = partial(self.engine.generate, shared, search=search)
        for chunk in self._within_memory(attempt, rests):
            yield {i: [answer(i, each) for each in chunk[i]] or [NO_ANSWER] for i in chunk}

    def score_texts(self, texts: Sequence[Tokens]) -> Iterator[Batch]:
        """The log-probability of each text's tokens after its first."""
        starts, rests = [text[:1] for text in texts], [[text[1:]] for text in texts]
        for chunk in self._within_memory(partial(self.engine.score, ()), starts, rests):
            yield {i: [Answer("", "", _finite(total))] for i, (total,) in chunk.items()}

    def _passes(self) -> Passes:
        return TreePasses(self.engine) if isinstance(self.engine, TreeEngine) else self._rows

    def _find_blocks(self) -> Blocks:
        self._choice.release()
        try:
            return Blocks(self._model)
        finally:
            self.prepare(self.prepared_length, self._window)

    def _run(self, job: Job, *columns: Sequence[Any]) -> Iterator[ArrayBatch]:
        return self._within_memory(lambda *left: job(*left, self.engine.chunk_tokens), *columns)

    def _after_thinking(
        self, request: Request, shared: Tokens, rests: Sequence[Tokens]
    ) -> tuple[list[str], list[Tokens]]:
        """Each input's reasoning, closed if need be, and the rest of the input with it.

        An input reasons once. That is sampled if its answers are, and else greedy.
        """
        thoughts, extended = [""] * len(rests), list(rests)
        if not request.thinking:
            return thoughts, extended
        params = request.sampling if request.operation == "generate" else SamplingParams(0)
        params = params._replace(max_tokens=request.thinking, answers=1, beam_width=None)
        mark = CLOSE_THOUGHT.strip()
        closing = self._tokenizer.encode(mark, add_special_tokens=False)
        ends = self._ends | self._turn_ends
        stops = self._marked(ends | set(closing) if len(closing) == 1 else ends)
        closed = tuple(self._tokenizer.encode(CLOSE_THOUGHT, add_special_tokens=False))
        for chunk in self._continue(request, params, shared, rests, stops, ends, "thinking"):
            for i, ((tokens, _),) in chunk.items():
                kept = tokens[:-1] if tokens[-1] in ends else tokens
                if mark in (said := self._decode(kept)):
                    thought = said.partition(mark)[0].rstrip()
                    kept = tuple(self._tokenizer.encode(thought, add_special_tokens=False))
                thoughts[i] = self._decode(kept) + CLOSE_THOUGHT
                extended[i] = rests[i] + kept + closed
        return thoughts, extended

    def _within_memory(
        self, attempt: Callable[..., Iterator[Mapping[int, T]]], *columns: Sequence[Any]
    ) -> Iterator[dict[int, T]]:
        """Give `attempt` the rows that are left, and halve its chunks whenever memory runs out."""
        done: set[int] = set()
        while todo := [i for i in range(len(columns[0])) if i not in done]:
            self.engine.chunk_tokens = int(min(self.chunk_tokens, self._chunk_limit))
            try:
                for chunk in attempt(*([column[i] for i in todo] for column in columns)):
                    done.update(todo[i] for i in chunk)
                    yield {todo[i]: found for i, found in chunk.items()}
                return
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            # Outside the except block, whose traceback holds the tensors that must be freed.
            torch.cuda.empty_cache()
            require(self.engine.name != "plain" and self.engine.chunk_tokens > 32, _NO_MEMORY)
            self._chunk_limit = self.engine.chunk_tokens // 2
            log.warning("Out of memory. Going on with chunks of %d tokens.", self._chunk_limit)

    def _marked(self, tokens: set[Any]) -> torch.Tensor:
        """For each token of the vocabulary, whether it is one of these."""
        marked = torch.zeros_like(self._newlines)
        marked[[token for token in tokens if token is not None and token < len(marked)]] = True
        return marked

    def _continue(
        self,
        request: Request,
        params: SamplingParams,
        shared: Tokens,
        rests: Sequence[Tokens],
        stops: torch.Tensor,
        ends: set[Any],
        stage: str = "",
    ) -> Iterator[dict[int, list[Continuation]]]:
        """An input's draws depend on its text and on the `stage`, and on no other input."""
        stops = stops.to(self._device)
        if params.beam_width:

            def meaning(tokens: Tokens) -> str:
                return normalise(self._said(tokens, ends))

            beam = BeamSearch(params.answers, params.beam_width, params.max_tokens, stops, meaning)
            return self._within_memory(partial(self.engine.generate, shared, search=beam), rests)
        lockstep = self._device.type != "cpu" and self.engine.name == "tree"
        texts = (request.prefix + query + request.suffix + stage for query in request.queries)
        draws = [
            [uniforms(params.max_tokens, request.seed, text, n) for n in range(params.answers)]
            for text in map(digest, texts)
        ]

        def attempt(inputs: list[Tokens], own: list[Any]) -> Iterator[Mapping[int, Any]]:
            search = Sampling(torch.tensor(own), stops, lockstep, params.top_p, params.temperature)
            return self.engine.generate(shared, inputs, search)

        return self._within_memory(attempt, rests, draws)

    def _said(self, tokens: Tokens, ends: set[Any]) -> str:
        return self._decode(tokens[:-1] if tokens[-1] in ends else tokens)

    def _decode(self, tokens: Tokens) -> str:
        # After another token, because SentencePiece drops the space that starts a text.
        lead, text = self._lead
        known = [token for token in tokens if token < self._tokenizer_size]
        decoded = self._tokenizer.decode([*lead, *known], clean_up_tokenization_spaces=False)
        return str(decoded).removeprefix(text)

    @cached_property
    def _lead(self) -> tuple[list[int], str]:
        tokens = self._tokenizer.encode(":", add_special_tokens=False)
        return tokens, str(self._tokenizer.decode(tokens))

    @cached_property
    def _pieces(self) -> list[str]:
        """The text that each token adds to a reply. One that ends it or has no text adds an end."""
        (lead, before), size = self._lead, min(self._tokenizer_size, self._vocabulary_size)
        texts = self._decode_each([[*lead, token] for token in range(size)])
        pieces = [text.removeprefix(before) or _END for text in texts]
        pieces += [_END] * (self._vocabulary_size - size)
        return [_END if token in self._ends else piece for token, piece in enumerate(pieces)]

    @cached_property
    def _turn_ends(self) -> set[Any]:
        tokens = self._tokenizer.encode(end_of_turn(self._tokenizer), add_special_tokens=False)
        return set(tokens) & set(self._tokenizer.added_tokens_decoder)

    def _decode_each(self, rows: list[list[int]]) -> list[str]:
        if not self._tokenizer.is_fast:
            return list(self._tokenizer.batch_decode(rows))
        return list(self._tokenizer.backend_tokenizer.decode_batch(rows, skip_special_tokens=False))

    def _find_newlines(self) -> torch.Tensor:
        ids = [[token] for token in range(min(self._tokenizer_size, self._vocabulary_size))]
        texts = self._decode_each(ids)
        newlines = torch.zeros(self._vocabulary_size, dtype=torch.bool)
        newlines[: len(texts)] = torch.tensor(["\n" in text for text in texts])
        return newlines


def _finite(logprob: float) -> float:
    require(math.isfinite(logprob), NOT_FINITE)
    return logprob
