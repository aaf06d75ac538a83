"""The arithmetic of a request's edits or gradients, in whole tokens' worth, for a sweep's plan."""

from grounding.models.interface import Request
from grounding.models.local.tokens import TokenCount
from grounding.models.local.words import spelling

_BACKWARD = 1.2  # A token's way back beside its way forward, as `benchmarks.gradients` finds it.


def count_tokens(request: Request, spelt: spelling.Spelt, layers: int) -> TokenCount:
    """`layers` is how many the model has."""
    if request.edits:
        pairs = zip(request.queries, spelt.texts, strict=True)
        copies = [text for query, text in pairs for _ in request.edits.by_query[query]]
        count = spelling.count_tokens(spelt._replace(texts=copies))
        normalised = len(copies) if request.operation == "score" else 0
        return count._replace(predicting=count.predicting + normalised)
    assert request.gradients
    count, readouts = spelling.count_tokens(spelt), len(request.gradients.weights)
    backward = _BACKWARD * (1 - min(request.gradients.layers) / layers)
    trunk = len(spelling.shared_start(spelt.texts)) if spelt.mask is None else 0
    # Only the readouts that have a longer word go back through it, and that is mostly one.
    plain = spelling.count_tokens(spelt._replace(words=[spelt.words[0][:1]])).read
    read = count.read + backward * (count.read - trunk + (readouts - 1) * (plain - trunk))
    return count._replace(read=read, predicting=count.predicting * (1 + _BACKWARD))
