"""Work for an engine, and the check of its answers against plain forward passes."""

import random

import pytest
import torch

from grounding.models.local.engine.sampling import Sampling
from tests.support import DEVICE, plain_logprob

VOCABULARY = 97


def workload(count=12, prefix=20, seed=0):
    """Inputs from three tokens, so that many share a start, contain another or repeat."""
    stream = random.Random(seed)
    inputs = [tuple(stream.choices(range(1, 4), k=stream.randint(1, 6))) for _ in range(count)]
    return tuple(stream.choices(range(VOCABULARY), k=prefix)), [*inputs, inputs[0]]


def sampling(count, top_p=0.9, **options):
    uniforms = torch.rand(count, 3, 4, generator=torch.Generator().manual_seed(0))
    stops = torch.arange(VOCABULARY, device=DEVICE) % 4 == 0
    return Sampling(uniforms, stops, top_p=top_p, **options)


def merged(chunks):
    return {index: found for chunk in chunks for index, found in chunk.items()}


def assert_agrees(engine, model, prefix, inputs):
    endings = [(5,), (5, 6), (5, 7, 8), (9, 1, 1)]
    scores = merged(engine.score(prefix, inputs, [endings] * len(inputs)))
    samples = merged(engine.generate(prefix, inputs, sampling(len(inputs))))
    for index, tokens in enumerate(inputs):
        found = [*zip(endings, scores[index], strict=True), *samples[index]]
        assert len(found) == 7
        for ending, logprob in found:
            assert logprob == pytest.approx(plain_logprob(model, prefix + tokens, ending), abs=1e-3)
