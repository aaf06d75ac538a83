"""How a model's answers move with the state of a name: by the gradient, and by real edits.

A gradient is with respect to a vector that is added to each of the name's tokens, at the input to a
block. Its product with a direction is the first-order effect of `Add(layer, direction)`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grounding.errors import Refused, require
from grounding.models.answering import compute_arrays
from grounding.models.edits import Edits, Gradients, Spans
from grounding.models.interface import LanguageModel, Request, Vectors
from grounding.models.words import REMEDIES, places_in, word_request
from grounding.runs.study import Runtime

Contrast = Mapping[str, float]  # Each word's weight. They sum to 0.


class ScaleReadout(NamedTuple):
    """The mean of a scale's values, weighted by their answers' probabilities.

    Attributes:
        request: Asks for those probabilities with `Weighted`, as `prepare` gives it.
        names: Where the name starts and ends in each of its queries.
        values: The value of each of its labels.
    """

    request: Request
    names: Spans
    values: Sequence[float]


def contrast_gradients(
    model: LanguageModel,
    names: Spans,
    contrasts: Sequence[Contrast],
    layers: Sequence[int],
    runtime: Runtime,
) -> Vectors:
    """(texts, contrasts, layers, width), for the texts that `names` has. A rehearsal gets zeros."""
    request = contrast_request(model, names, contrasts, layers)
    return _gradients(model, [request], runtime, REMEDIES)[0]


def contrast_request(
    model: LanguageModel, names: Spans, contrasts: Sequence[Contrast], layers: Sequence[int]
) -> Request:
    """What `contrast_gradients` asks of the model, which `preview` can describe."""
    require(names and contrasts, "A gradient needs a text and a contrast.")
    for contrast in contrasts:
        size = sum(map(abs, contrast.values()))
        require(
            0 < size < math.inf and abs(sum(contrast.values())) <= 1e-6 * size,
            f"The weights of a contrast must sum to 0, and not all be 0: {dict(contrast)}.",
        )
    request = word_request(model, list(names), [word for each in contrasts for word in each])
    weights = [[float(each.get(word, 0)) for word in request.labels] for each in contrasts]
    return replace(request, gradients=Gradients(names, layers, weights))


def scale_gradients(
    model: LanguageModel,
    readouts: Sequence[ScaleReadout],
    layers: Sequence[int],
    runtime: Runtime,
    remedies: str,
) -> list[Vectors]:
    """For each readout, (queries, layers, width). A rehearsal gets zeros.

    `remedies` is the advice to give if an input does not fit the model.
    """
    requests = [scale_request(readout, layers) for readout in readouts]
    found = _gradients(model, requests, runtime, remedies) if requests else []
    return [gradients[:, 0] for gradients in found]


def scale_request(readout: ScaleReadout, layers: Sequence[int]) -> Request:
    """What `scale_gradients` asks of the model, which `preview` can describe."""
    request, names, values = readout
    assert request.operation == "score"
    assert len(values) == len(request.labels)
    own = {query: names[query] for query in request.queries}
    return replace(request, gradients=Gradients(own, layers, [list(map(float, values))], True))


def score_words_edited(
    model: LanguageModel, edits: Edits, words: Sequence[str], runtime: Runtime
) -> dict[str, NDArray[np.float64]]:
    """As `score_words`, with (its edits, words) for each text. A rehearsal gets zeros."""
    _check_steerable(model)
    scores = {text: np.zeros((len(own), len(words))) for text, own in edits.by_query.items()}
    if texts := [text for text in scores if scores[text].size]:
        request = replace(word_request(model, texts, words), edits=edits)
        (found,) = compute_arrays(model, [request], runtime, REMEDIES)
        columns = places_in(request.labels, words)
        for text, values in zip(texts, found, strict=not runtime.planner):
            scores[text][:] = values[:, columns]
    return scores


def _gradients(
    model: LanguageModel, requests: Sequence[Request], runtime: Runtime, remedies: str
) -> list[Vectors]:
    """Each request's, as (queries, readouts, layers, width)."""
    _check_steerable(model)
    results, found = [], compute_arrays(model, requests, runtime, remedies)
    for request, arrays in zip(requests, found, strict=True):
        assert request.gradients
        if runtime.planner:
            sizes = len(request.gradients.weights), len(request.gradients.layers)
            first = np.zeros((*sizes, model.state_shape()[1]), np.float32)
        else:
            first = next(arrays)
        # Filled row by row, since a stack of the rows would hold them all twice.
        gradients = np.zeros((len(request.queries), *first.shape), np.float32)
        gradients[0] = first
        for row, array in enumerate(arrays, start=1):
            gradients[row] = array
        results.append(gradients)
    return results


def _check_steerable(model: LanguageModel) -> None:
    if not model.supports("differentiate"):
        raise Refused(
            f"{model.title} cannot be steered: that takes a model whose states can be changed on "
            "this machine, such as model=gpt2, model=bert or model=hf."
        )
