"""Causal language models from transformers. The work itself is in `causal_runner`."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from grounding.errors import Refused, require
from grounding.models.decoding import NextWord, Weighted
from grounding.models.estimates import runs_of
from grounding.models.interface import (
    READ_WHOLE,
    Answer,
    ArrayBatch,
    Batch,
    Lengths,
    Request,
    Source,
    StateBatch,
    StateRequest,
    Vectors,
)
from grounding.models.local import tokens
from grounding.models.local.chat import CLOSE_THOUGHT, as_chat, end_of_turn
from grounding.models.local.editing import counting
from grounding.models.local.fitness import (
    check_can_edit,
    check_predicts_text,
    check_token_ids,
    misreadings,
)
from grounding.models.local.pretrained import Placement, Precision, Pretrained
from grounding.models.local.scales.spelling import SpeltScale, spell_scale
from grounding.models.local.tokens import TokenCount, Tokens, distinct_tokens, tokenise
from grounding.models.local.words import spelling
from grounding.models.scales.answers import ScaleAnswers
from grounding.runs.digests import digest
from grounding.runs.grouping import group_by
from grounding.runs.ids import hashed_as
from grounding.runs.options import Record, added
from grounding.runs.planning import Work
from grounding.runs.study import Runtime
from grounding.text.sentences import note

if TYPE_CHECKING:
    from grounding.models.local.causal_runner import CausalRunner
    from grounding.models.local.states.extraction import Extractor
    from grounding.models.local.states.static import StaticEmbedder
    from grounding.models.local.word_runner import MaskFiller, WordRunner

# A pruned ranking follows about this many tokens for each label that it keeps, and this many more.
_PRUNED_PER_LABEL, _PRUNED_ANYWAY = 4, 20
# How the names of transformers' classes end, if they fill masks, and if they predict any tokens.
_MASKED_HEADS = ("ForMaskedLM", "ForPreTraining")
_WORD_HEADS = (*_MASKED_HEADS, "CausalLM", "LMHeadModel", "ConditionalGeneration")
_ON_TREE = "It is assumed that the prefix tree serves each causal model. Other engines are slower."


@hashed_as("grounding.models.causal.Causal")
@dataclass(frozen=True, kw_only=True)
class Causal(Pretrained):
    """A transformers model that writes text: a causal one, or an encoder-decoder.

    Of a multimodal model, the text side is used. For its states alone, the model may also be an
    encoder or a sentence embedder. An encoder that has a masked model's head also scores words
    and scales, and can be steered.

    Attributes:
        precision: The type of its weights and products. "mixed" has bfloat16 in the blocks alone.
        chat: Whether the examples go through its chat template, as turns.
        system: A system message, with `chat`.
        device_map: "auto" spreads one copy over all GPUs.
        chunk_tokens: How many tokens are computed at once. Lower it to save memory.
        thinking_tokens: With `chat`, the most reasoning that may come before an answer.
    """

    precision: Precision = "float32"
    chat: bool = False
    system: str | None = None
    device_map: str | None = None
    chunk_tokens: int = 4096
    thinking_tokens: int = added(0)

    operational: ClassVar[frozenset[str]] = frozenset({"device_map", "chunk_tokens"})
    state_sources: ClassVar[tuple[Source, ...]] = ("model", "embeddings", "untrained")

    def __post_init__(self) -> None:
        require(self.chunk_tokens >= 1, "model.chunk_tokens must be 1 or more.")
        require(self.chat or not self.system, "model.system needs model.chat=true.")
        require(self.thinking_tokens >= 0, "model.thinking_tokens must be 0 or more.")
        require(
            self.chat or not self.thinking_tokens, "model.thinking_tokens needs model.chat=true."
        )

    @property
    def title(self) -> str:
        return super().title + ("-chat" if self.chat else "")

    @property
    def can_be_copied(self) -> bool:
        return self.device_map is None

    @property
    def takes_contrasts(self) -> bool:
        config = self.saved_config
        has_head = all(kind.endswith(_WORD_HEADS) for kind in config.get("architectures") or ())
        return has_head and not self.chat and not config.get("is_encoder_decoder")

    @property
    def fills_masks(self) -> bool:
        """Whether it was saved with a masked model's head."""
        kinds = self.saved_config.get("architectures") or ()
        return any(kind.endswith(_MASKED_HEADS) for kind in kinds)

    @property
    def saved_config(self) -> Record:
        """Its config, from the file, since a cached run must not import transformers."""
        return self.checkpoint.read("config.json")

    def identity(self) -> dict[str, Any] | None:
        files = self.checkpoint
        return self._identity(files.content, tokens.files_close_texts(files.of_tokenizer))

    def _identity(self, revision: str, closes_texts: bool) -> dict[str, Any]:
        # The revision covers the tokenizer and the chat template too.
        identity = {"kind": "causal", "revision": revision, "precision": self.precision}
        # Caches may hold answers that such a model gave after an end token, under the plain key.
        return identity | ({"end_token": "left out"} if closes_texts and not self.chat else {})

    def adapt(self, request: Request) -> Request:
        if not self.chat:
            return request
        return as_chat(request, self.tokenizer, self.system, self.thinking_tokens)

    def measure(self, request: Request) -> Lengths:
        if request.names:
            check_can_edit(self, self.fills_masks)
        if not self._is_for_masks(request):
            check_predicts_text(self, request)
        if request.operation == "score_words" or self._is_for_masks(request):
            return spelling.measure(self, self._spell(request))
        if request.operation == "score_texts":
            check_token_ids(self, texts := self._encode_texts(request))
            return Lengths(list(map(len, texts)), 1, 0, self.window)
        shared, rests = self.encode(request)
        check_token_ids(self, [shared, *rests])
        if request.operation == "generate":
            room = request.sampling.max_tokens
        else:
            endings = [ending for each in self._distinct_endings(request) for ending in each]
            check_token_ids(self, endings)
            room = max(map(len, endings))
            if isinstance(request.decoding, Weighted):
                room = self._scale(request).room
        if request.thinking:
            room += request.thinking + len(self.tokenizer.tokenize(CLOSE_THOUGHT))
        return Lengths([len(shared) + len(rest) for rest in rests], len(shared), room, self.window)

    def warnings(self, request: Request) -> list[str]:
        notes = misreadings(self, request)
        if request.thinking or request.suffix.endswith(CLOSE_THOUGHT):
            notes += [note("models.reasoning_closed", tokens=self.thinking_tokens)]
        if request.operation != "generate":
            return notes
        spelt = [self._lead(request) + label for label in request.labels]
        sizes = map(len, tokens.encode_endings(self.tokenizer, self._context(request, ""), spelt))
        return notes + request.sampling.too_long(dict(zip(request.labels, sizes, strict=True)))

    def state_identity(self) -> dict[str, Any] | None:
        identity, checkpoint = self.identity(), self.checkpoint
        # A sentence embedder's modules lie in subfolders, which a folder's revision omits.
        folders = [m["path"] for m in checkpoint.modules if m["path"] and checkpoint.is_local]
        files = sorted(p for name in folders for p in Path(checkpoint.source, name).glob("*.*"))
        if identity and files:
            identity["modules"] = digest([path.read_bytes().hex() for path in files])
        return identity

    def state_shape(self) -> tuple[int, int]:
        if self.checkpoint.is_static:
            return 1, self.saved_config.get("hidden_dim") or super().state_shape()[1]
        config = self.architecture.get_text_config()
        return 1 if self._is_embedder else config.num_hidden_layers + 1, config.hidden_size

    @property
    def _is_embedder(self) -> bool:
        return bool(self.checkpoint.modules)

    def estimate(self, requests: Sequence[Any], runtime: Runtime) -> Work:
        from grounding.models.local.arithmetic import work_on

        assert runtime.planner
        if isinstance(first := requests[0], StateRequest):
            if first.source == "embeddings" or self.checkpoint.is_static:  # Those are looked up.
                return Work()
            return work_on(self, [self._count_names(first)], runtime, first.source)
        work = work_on(self, list(map(self._count, requests)), runtime)
        if self.architecture.is_encoder_decoder or self.fills_masks:
            return work
        # Only a model's weights can show that the prefix tree does not serve it, so a run must.
        engines = {facts.get("engine", "tree") for facts in runs_of(self.title, runtime.planner)}
        if engines <= {"tree", "states"}:
            return replace(work, basis=[*work.basis, _ON_TREE])
        earlier = super().estimate(requests, runtime)
        return replace(work, seconds=earlier.seconds, basis=earlier.basis)

    def load_for_states(self, request: StateRequest) -> dict[str, Any]:
        facts = self._extractor(request).facts
        if request.source != "embeddings" and not self.checkpoint.is_static:
            self._suggest_mixed(facts, map(self._count_names, [request]), request.device)
        return facts

    def represent(self, request: StateRequest) -> Iterator[StateBatch]:
        return self._extractor(request).represent(request)

    def load(self, device: str) -> dict[str, Any]:
        self.place(device)
        return self._runner(device).facts

    def load_for_answers(self, requests: Sequence[Request]) -> dict[str, Any]:
        if self._is_for_masks(requests[0]):
            self.place(requests[0].device)
            return self._load_filler(requests[0].device).facts | {READ_WHOLE: True}
        facts, runner = self.load(requests[0].device), self._runner(requests[0].device)
        roundable = (self._count(request) for request in requests if not request.is_paired)
        self._suggest_mixed(facts, roundable, requests[0].device)
        longest = max(self.measure(request).needed for request in requests)
        return facts | runner.prepare(longest, self.window) | {READ_WHOLE: True}

    def generate(self, request: Request) -> Iterator[Batch]:
        return self._ready(request).generate(request, *self.encode(request))

    def score(self, request: Request) -> Iterator[Batch]:
        if self._is_for_masks(request):
            return self._word_answers(request)
        if isinstance(request.decoding, Weighted):
            return self._ready(request).weigh(request, *self.encode(request), self._scale(request))
        endings = [self.endings(request, query) for query in request.queries]
        return self._ready(request).score(request, *self.encode(request), endings)

    def score_words(self, request: Request) -> Iterator[ArrayBatch]:
        return self._word_scores(request, normalised=False)

    def score_edited(self, request: Request) -> Iterator[Batch]:
        def labels_of(index: int) -> Hashable:
            query = request.queries[index]
            return None if self.fills_masks else tuple(self.endings(request, query).items())

        for alike in group_by(range(len(request.queries)), labels_of).values():
            own = replace(request, queries=tuple(request.queries[index] for index in alike))
            for batch in self._word_answers(own):
                yield {alike[index]: answers for index, answers in batch.items()}

    def differentiate(self, request: Request) -> Iterator[ArrayBatch]:
        assert request.gradients
        return self._word_runner(request).differentiate(self._spell(request), request.gradients)

    def editable_layers(self) -> int:
        check_can_edit(self, self.fills_masks)
        if self._is_embedder:
            raise Refused(f"{self.name} is a sentence embedder, which has no layers to steer.")
        return int(self.architecture.get_text_config().num_hidden_layers)

    def score_texts(self, request: Request) -> Iterator[Batch]:
        return self._ready(request).score_texts(self._encode_texts(request))

    def encode(self, request: Request) -> tuple[Tokens, list[Tokens]]:
        """The tokens that all the request's inputs start with, and the rest of each."""
        tails = [request.as_read(query) + request.suffix for query in request.queries]
        if self.architecture.is_encoder_decoder:  # Its input is a whole text, with an end token.
            texts = [request.prefix + tail for tail in tails]
            return (), tokenise(self.tokenizer, texts, True, request.memo)
        special = not self.chat  # A chat template writes its own start token.
        return tokens.encode_inputs(self.tokenizer, request.prefix, tails, special, request.memo)

    def endings(self, request: Request, query: str) -> dict[str, Tokens]:
        """Each label to score after a query, as a whole answer: its text and its tokens."""
        if isinstance(request.decoding, Weighted):
            return {text: spelt for spelt, text in self._scale(request).texts.items()}
        if self.architecture.is_encoder_decoder:  # Its answer is a text of its own.
            labels, end = request.labels_for(query), self.tokenizer.eos_token_id
            spelt = tokenise(self.tokenizer, labels, False, request.memo)
            return {label: (*each, end) for label, each in zip(labels, spelt, strict=True)}
        context = self._context(request, query)
        known: dict[str, Tokens] = request.memo.setdefault((id(self), "endings", context), {})
        stop = end_of_turn(self.tokenizer) if self.chat else "\n"
        texts = [self._lead(request) + label + stop for label in request.labels_for(query)]
        # Most queries end alike, so a label is seldom tokenised twice.
        if unknown := [text for text in texts if text not in known]:
            spelt = tokens.encode_endings(self.tokenizer, context, unknown)
            known.update(zip(unknown, spelt, strict=True))
        return {text: known[text] for text in texts}

    def _scale(self, request: Request) -> SpeltScale:
        """The request's answers, which are spelt the same after every query."""
        if (key := (id(self), "scale")) not in request.memo:
            is_masked, scale = self.fills_masks, ScaleAnswers(request.labels, self.chat)
            context = spelling.CONTEXT if is_masked else self._context(request, "")
            request.memo[key] = spell_scale(self, scale, context, self._lead(request), is_masked)
        known: SpeltScale = request.memo[key]
        return known

    def _is_for_masks(self, request: Request) -> bool:
        return isinstance(request.decoding, NextWord | Weighted) and self.fills_masks

    def _spell(self, request: Request) -> spelling.Spelt:
        shares = None
        if isinstance(request.decoding, Weighted):
            words, shares = list(self._scale(request).texts), self._scale(request).shares
        elif request.operation == "score_words" or self.fills_masks:
            words = spelling.spell_words(self, request)
        else:
            words = list(self.endings(request, request.queries[0]).values())
        texts = spelling.spell_texts(self, request, request.queries, self.fills_masks)
        mask = self.tokenizer.mask_token_id if self.fills_masks else None
        return spelling.Spelt(texts, words, mask, shares)

    def _word_scores(self, request: Request, normalised: bool) -> Iterator[ArrayBatch]:
        runner, spelt = self._word_runner(request), self._spell(request)
        if not request.edits:
            return runner.score_words(spelt, normalised)
        edits = {query: request.edits.by_query[query] for query in request.queries}
        texts_of = partial(spelling.spell_texts, self, request, is_masked=self.fills_masks)
        return runner.score_edited(spelt, normalised, edits, texts_of)

    def _word_answers(self, request: Request) -> Iterator[Batch]:
        """The labels' log-probabilities as answers: all for the first edit, and so on."""
        labels = request.labels_for(request.queries[0])
        shares = self._scale(request).shares if isinstance(request.decoding, Weighted) else None

        def answers(scores: Vectors) -> list[Answer]:
            logprobs = scores.astype(float)
            if shares is not None:  # Rounding may leave a 1 a little less than its 10.
                logprobs = np.log((np.exp(logprobs) @ shares.T).clip(np.finfo(float).tiny))
            return [Answer(a, "", p) for a, p in zip(cycle(labels), logprobs.ravel().tolist())]

        for batch in self._word_scores(request, normalised=True):
            yield {index: answers(scores) for index, scores in batch.items()}

    def _word_runner(self, request: Request) -> "WordRunner":
        assert not request.thinking
        if not self.fills_masks:
            return self._ready(request)
        filler = self._filler(request.device)
        filler.chunk_tokens = self.chunk_tokens
        return filler

    def _encode_texts(self, request: Request) -> list[Tokens]:
        """Each after the token that starts a document, so that its first word is predicted too."""
        tokenizer = self.tokenizer
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        require(start is not None, f"{self.title} has no start token, so it cannot score a text.")
        encoded = tokenise(tokenizer, request.queries, False, request.memo)
        require(all(encoded), f"{self.title} cannot score an empty text. Leave it out.")
        return [(start, *text) for text in encoded]

    def _lead(self, request: Request) -> str:
        if self.chat:
            return request.lead
        return request.decoding.lead if isinstance(request.decoding, Weighted) else " "

    def _context(self, request: Request, query: str) -> str:
        """The end of an input, from its last line's start: all that a label's tokens depend on."""
        text = request.as_read(query or request.queries[0]) + request.suffix
        return text[text.rstrip().rfind("\n") + 1 :]

    def _distinct_endings(self, request: Request) -> list[list[Tokens]]:
        """The endings of each query, or of the first alone if all have the same labels."""
        asked = request.queries if request.candidates else request.queries[:1]
        return [list(self.endings(request, query).values()) for query in asked]

    def _count(self, request: Request) -> TokenCount:
        """Each distinct token counts once, as on the prefix tree. A last token is never read."""
        if request.operation == "score_texts":
            texts = self._encode_texts(request)
            nodes = distinct_tokens(text[:-1] for text in texts)
            return TokenCount(nodes, 0, fmean(map(len, texts)) / 2, nodes)
        if request.names:
            return counting.count_tokens(request, self._spell(request), self.editable_layers())
        if request.operation == "score_words" or self.fills_masks:
            return spelling.count_tokens(self._spell(request))
        shared, rests = self.encode(request)
        queries, length = len(rests), len(shared) + fmean(map(len, rests))
        if self.architecture.is_encoder_decoder:  # It reads both ways, so inputs share nothing.
            read = queries * length
        else:
            read = len(shared) + distinct_tokens(rests)
        thought, fed = queries * request.thinking, queries * self._fed_back(request)
        if request.operation == "score":
            return TokenCount(read + fed, thought, length, queries + fed + thought)
        return TokenCount(read, fed + thought, length, queries + fed + thought)

    def _fed_back(self, request: Request) -> float:
        """The tokens read after one query: of its labels, or of answers that are as long."""
        if isinstance(request.decoding, Weighted):  # After examples, few answers are read back.
            stems = distinct_tokens(text[:-1] for text in self._scale(request).texts)
            return stems + (1 if request.examples else len(request.labels))
        if request.decoding and request.operation == "score":
            options, top = self._distinct_endings(request), request.decoding.kept_labels
            whole = fmean(distinct_tokens(ending[:-1] for ending in each) for each in options)
            return min(whole, _PRUNED_ANYWAY + _PRUNED_PER_LABEL * top) if top else whole
        sampling, steps = request.sampling, request.sampling.max_tokens - 1
        if sampling.beam_width:
            return sampling.beam_width * steps
        spelt = tokenise(self.tokenizer, [f" {label}" for label in request.labels[:200]], False, {})
        return sampling.answers * fmean([min(len(label), steps) for label in spelt] or [steps])

    def _count_names(self, request: StateRequest) -> TokenCount:
        """A causal model computes a carrier's start once, and stops after the name."""
        kinds = self.architecture.architectures or []
        is_causal = any(kind.endswith(("CausalLM", "LMHeadModel")) for kind in kinds)
        mentions = [mention for query in request.queries for mention in request.sentences(query)]
        sentences = [m.before + m.name if is_causal else "".join(m) for m in mentions]
        encoded = tokenise(self.tokenizer, sentences, True, {})
        read = distinct_tokens(encoded) if is_causal else sum(map(len, encoded))
        share = 1 if request.depth is None else request.depth / self.editable_layers()
        return TokenCount(read * share, 0, fmean(map(len, encoded)), 0)

    def _suggest_mixed(
        self, facts: dict[str, Any], counts: Iterable[TokenCount], device: str
    ) -> None:
        from grounding.models.local.arithmetic import suggest_mixed

        if self.precision == "float32" and not self.checkpoint.is_quantised:
            suggest_mixed(facts["parameters"], counts, device)

    def _ready(self, request: Request) -> "CausalRunner":
        runner = self._runner(request.device)
        runner.chunk_tokens = self.chunk_tokens
        if (needed := self.measure(request).needed) > runner.prepared_length:
            runner.prepare(needed, self.window)
        return runner

    def _extractor(self, request: StateRequest) -> "Extractor | StaticEmbedder":
        from grounding.models.local import loading

        return loading.extractor(self, request, self._placement(request.device), self.fills_masks)

    def _runner(self, device: str) -> "CausalRunner":
        from grounding.models.local import loading

        return loading.runner(self, self._placement(device))

    def _filler(self, device: str) -> "MaskFiller":
        from grounding.models.local import loading

        return loading.filler(self, self._placement(device))

    def _load_filler(self, device: str) -> "MaskFiller":
        return self._filler(device)

    def _placement(self, device: str) -> Placement:
        return Placement(self.precision, device, self.device_map)
