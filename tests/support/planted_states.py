"""A model whose states hold a domain's points in one known layer."""

from dataclasses import dataclass

import numpy as np

from grounding import api
from grounding.instruments.sample import Sample
from grounding.runs.digests import digest


@dataclass(frozen=True, kw_only=True)
class Planted(api.LanguageModel):
    """Three layers of noise, of which the middle one also holds the domain's points."""

    domain: api.Domain
    strength: float = 1.0
    embedded: float = 0.0

    state_sources = ("model", "embeddings", "untrained")

    def represent(self, request):
        concepts = Sample.of(self.domain, 0, None)
        points = concepts.target.points - concepts.target.points.mean(axis=0)
        signal = points / points.std() @ np.random.default_rng(0).normal(size=(points.shape[1], 24))
        by_name = dict(zip(concepts.names, signal, strict=True))
        strengths = {
            "model": [0, self.strength, 0],
            "embeddings": [self.embedded],
            "untrained": [0],
        }
        for index, name in enumerate(request.queries):
            rng = np.random.default_rng(int(digest([name, request.source])[:8], 16))
            layers = [s * by_name[name] + rng.normal(size=24) for s in strengths[request.source]]
            yield {index: api.State(np.float32(layers))}
