"""The log-probabilities of many words after many short texts, for contrasts between the words."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grounding.errors import GroundingError, Refused, require
from grounding.models.answering import answer_all, compute_arrays, prepare
from grounding.models.decoding import NextWord, Weighted
from grounding.models.interface import Answer, LanguageModel, Request
from grounding.models.spacing import lead_of
from grounding.runs.study import Runtime

REMEDIES = "Shorten the frames, the names or the words."


def score_words(
    model: LanguageModel, texts: Sequence[str], words: Sequence[str], runtime: Runtime
) -> NDArray[np.float64]:
    """Each word's log-probability after each text, as (texts, words). A rehearsal gets zeros.

    A text's values may all be off by one constant, so use only their differences.
    """
    if not (len(texts) and len(words)):
        return np.zeros((len(texts), len(words)))
    request = word_request(model, texts, words)
    if request.operation == "score_words":
        (found,) = compute_arrays(model, [request], runtime, REMEDIES)
    else:
        (answers,) = answer_all(model, [request], runtime, REMEDIES)
        found = (_logprobs(model, request.labels, given) for given in answers)
    scores = np.zeros((len(request.queries), len(request.labels)))
    for row, values in enumerate(() if runtime.planner else found):
        scores[row] = values
    return scores[np.ix_(places_in(request.queries, texts), places_in(request.labels, words))]


def word_request(model: LanguageModel, texts: Sequence[str], words: Sequence[str]) -> Request:
    """What `score_words` asks of the model, which `preview` can describe."""
    require(not isinstance(texts, str), "Give a list of texts, and not one text.")
    require(not isinstance(words, str), "Give a list of words, and not one word.")
    require(all(text.strip() for text in texts), "A word cannot follow an empty text.")
    require(all(word.strip() for word in words), "One of the words is empty. Leave it out.")
    # Sorted, so that the order of the words is no part of the cache's key.
    queries, labels = tuple(dict.fromkeys(texts)), tuple(sorted(set(words)))
    if model.supports("score_words"):
        return Request("", queries, (), labels, NextWord(), seed=0)
    if not model.supports("score"):
        raise Refused(f"{model.title} gives no probabilities, so it cannot compare words.")
    lead = max(map(lead_of, labels))
    return prepare(model, Request("", queries, (), labels, Weighted(lead=lead), seed=0))


def places_in(distinct: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """The index of each wanted string among the distinct ones."""
    place_of = {text: place for place, text in enumerate(distinct)}
    return [place_of[text] for text in wanted]


def _logprobs(
    model: LanguageModel, words: Sequence[str], answers: Sequence[Answer]
) -> NDArray[np.float32]:
    given = {answer.text: answer.logprob for answer in answers}
    for word in words:
        if (logprob := given.get(word)) is None or not math.isfinite(logprob):
            raise GroundingError(
                f"{model.title} gave the word {word!r} the log-probability {logprob}, and a "
                "contrast needs a finite one for every word. Ask it with a numbered scale."
            )
    return np.array([given[word] for word in words], np.float32)
