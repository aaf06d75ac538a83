"""Ask a model some prompts, and read its ratings from the probabilities of its answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grounding.errors import Refused
from grounding.instruments.arrays import Floats
from grounding.instruments.rating.forms import Form
from grounding.instruments.rating.prompts import Prompt
from grounding.instruments.rating.questions import Question
from grounding.instruments.rating.stimuli import Stimuli
from grounding.models.answering import answer_all, prepare
from grounding.models.decoding import Decoding, Nucleus, Weighted
from grounding.models.interface import Answer, LanguageModel, Request
from grounding.models.scales.answers import ScaleAnswers
from grounding.models.scales.weighing import UNSETTLED
from grounding.runs.options import Record
from grounding.runs.study import Runtime

SAMPLES = 5

_ROOM_BEYOND_ANSWER = 4  # Tokens.
REMEDIES = "Lower examples, or shorten the question."


@dataclass(frozen=True)
class Questionnaire:
    """One axis's question about some rows of the stimuli, after each of its prompts."""

    prompts: Sequence[Prompt]
    stimuli: Stimuli
    rows: Sequence[int]
    axis: str

    @property
    def question(self) -> Question:
        """What is asked."""
        return self.prompts[0].question

    @cached_property
    def forms(self) -> list[Form]:
        """The question's alone."""
        return [Form(self.question.text, self.stimuli, self.axis)]

    @property
    def places(self) -> list[int]:
        """Those in `rows` that some prompt asks about."""
        return sorted({place for queries in self.queries for place, _ in queries})

    @property
    def unnamed(self) -> "Questionnaire | None":
        """The control for its examples, if it has any."""
        controls = [prompt.control for prompt in self.prompts if prompt.control]
        return replace(self, prompts=controls) if controls else None

    def records(self) -> list[Record]:
        """A line of `prompts.jsonl` for each prompt, with its first query."""
        records = []
        for number, (prompt, queries) in enumerate(zip(self.prompts, self.queries, strict=True)):
            name = self.stimuli.label(self.rows[queries[0][0]]) if queries else ""
            records.append(prompt.record(self.axis, number, name, queries[0][1] if queries else ""))
        return records

    @cached_property
    def queries(self) -> list[list[tuple[int, str]]]:
        """For each prompt, the text of each query that it asks, with its row's place in `rows`."""
        (form,) = self.forms
        texts = [(i, row, form.queries(row)) for i, row in enumerate(self.rows) if form.fits(row)]
        return [
            [
                (place, query.text)
                for place, row, queries in texts
                if prompt.may_ask(form.stimuli, row)
                for query in queries
            ]
            for prompt in self.prompts
        ]


def request_for(
    model: LanguageModel, prompt: Prompt, queries: Sequence[str], seed: int, samples: int = SAMPLES
) -> Request:
    """The queries after a prompt, as the model will read them."""
    answers = prompt.question.scale.answers
    room = max(len(answer.encode()) for answer in answers) + _ROOM_BEYOND_ANSWER
    decoding: Decoding = Nucleus(samples=samples, top_p=1.0, max_tokens=room)
    if model.weighs(answers):
        decoding = Weighted(lead=prompt.lead, max_tokens=room)
    if not model.supports(decoding.operation):
        raise Refused(f"{model.title} writes no answers, so it cannot be asked for ratings.")
    request = Request(
        prompt.prefix, tuple(queries), prompt.examples, answers, decoding, seed,
        instruction=prompt.opening, may_decline=True,
    )  # fmt: skip
    request = prepare(model, request)
    if request.form == "masked":
        raise Refused(f"{model.title} only fills a mask, so it needs low_words and high_words.")
    return request


def requests_for(
    model: LanguageModel, questionnaires: Sequence[Questionnaire], seed: int, samples: int = SAMPLES
) -> list[Request]:
    """A request for each prompt that has anything to ask."""
    return [
        request_for(model, prompt, [text for _, text in queries], seed, samples)
        for each in questionnaires
        for prompt, queries in zip(each.prompts, each.queries, strict=True)
        if queries
    ]


def ask(
    model: LanguageModel,
    questionnaires: Sequence[Questionnaire],
    runtime: Runtime,
    seed: int,
    samples: int = SAMPLES,
) -> list[Floats]:
    """For each questionnaire, the probabilities as (prompts, rows, answers), through the cache.

    They are NaN where a row was not asked, or where a server listed too few tokens to settle them.
    A pair's are the mean over its two orders.
    """
    if not (requests := requests_for(model, questionnaires, seed, samples)):
        return []
    replies = zip(requests, answer_all(model, requests, runtime, REMEDIES), strict=True)
    found: list[Floats] = []
    for each in questionnaires:
        scale = each.question.scale
        shape = len(each.prompts), len(each.rows)
        totals, counts = np.zeros((*shape, len(scale.answers))), np.zeros((*shape, 1))
        for number, queries in enumerate(each.queries):
            if not queries:
                continue
            request, answers = next(replies)
            read = _given if request.operation == "score" else _counted
            on_scale = ScaleAnswers(scale.answers, is_chat=request.form == "chat")
            for (place, _), given in zip(queries, answers, strict=True):
                totals[number, place] += read(on_scale, given)
                counts[number, place] += 1
        found.append(totals / np.where(counts > 0, counts, np.nan))
    return found


def _given(scale: ScaleAnswers, answers: Sequence[Answer]) -> list[float]:
    """An answer that is not given has a probability of 0."""
    if UNSETTLED in answers:
        return [math.nan] * len(scale.answers)
    known = {answer.text: answer.logprob for answer in answers if answer.logprob is not None}
    return [math.exp(known.get(answer, -math.inf)) for answer in scale.answers]


def _counted(scale: ScaleAnswers, samples: Sequence[Answer]) -> list[float]:
    given = [scale.given_by(sample.text.strip()) for sample in samples]
    return [given.count(answer) / len(given) for answer in scale.answers]
