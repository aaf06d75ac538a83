"""Answers made with no language at all. They pass through the same scorer as a model's."""

import json
import random
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from grounding.errors import Refused
from grounding.models.hub import fetch_file
from grounding.runs.digests import shuffled
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.runs.statistics import Floats
from grounding.spaces.points import PointDomain
from grounding.spaces.text import normalise
from grounding.studies.mapping.prompts import Prompt, Stimulus

# For each prompt and each of its queries, the answers.
Guesses = list[list[list[str]]]


class Baseline(Option, ABC):
    """Unlike a language model, a baseline sees the worlds themselves."""

    @abstractmethod
    def guess(self, prompts: Sequence[Prompt], seed: int) -> Guesses:
        """For each prompt and each of its queries, the answers, the best first."""

    def locate(self, prompt: Prompt, seed: int) -> list[str]:
        """For `task=locate`: the point of each query's name, as the domain writes it."""
        raise Refused(
            f"model={self.title} has no task=locate. "
            "Use shared_words, best_constant or random_domain."
        )


@hashed_as("grounding.mapping.baselines.RandomVocab")
@dataclass(frozen=True)
class RandomVocab(Baseline):
    """Three random tokens of GPT-2's vocabulary: the paper's R-IV."""

    def guess(self, prompts: Sequence[Prompt], seed: int) -> Guesses:
        return [_draw(prompt, seed, 3, _gpt2_vocabulary()) for prompt in prompts]


@hashed_as("grounding.mapping.baselines.RandomDomain")
@dataclass(frozen=True)
class RandomDomain(Baseline):
    """Three random labels: the paper's R-ID."""

    def guess(self, prompts: Sequence[Prompt], seed: int) -> Guesses:
        return [_draw(prompt, seed, 3, prompt.labels) for prompt in prompts]

    def locate(self, prompt: Prompt, seed: int) -> list[str]:
        (labels,), scene = self.guess([prompt], seed), prompt.scene
        return [scene.domain.write(scene.shown_points[label][0]) for label, *_ in labels]


@hashed_as("grounding.mapping.baselines.UnusedLabel")
@dataclass(frozen=True)
class UnusedLabel(Baseline):
    """A random label that no example shows."""

    def guess(self, prompts: Sequence[Prompt], seed: int) -> Guesses:
        if not all(prompt.unshown for prompt in prompts):
            raise Refused(
                "model=unused_label has nothing to name, since the examples show every label. "
                "Use a split that holds labels out."
            )
        return [_draw(prompt, seed, 1, prompt.unshown) for prompt in prompts]


@hashed_as("grounding.mapping.baselines.Nearest")
@dataclass(frozen=True)
class Nearest(Baseline):
    """The label of the nearest example."""

    def guess(self, prompts: Sequence[Prompt], seed: int) -> Guesses:
        return [self._nearest(prompt, seed) for prompt in prompts]

    def candidates(self, prompt: Prompt) -> Sequence[Stimulus]:
        """The examples to choose from."""
        return prompt.shots

    def _nearest(self, prompt: Prompt, seed: int) -> list[list[str]]:
        if not (shots := self.candidates(prompt)):
            raise Refused(f"model={self.title} needs examples. Use a split other than zero_shot.")
        position = prompt.scene.domain.position
        known = np.array([position(shot.world) for shot in shots])
        guesses = []
        for query in prompt.queries:
            gaps = np.square(known - position(query.world)).sum(axis=1)
            tied = [shots[i] for i in np.flatnonzero(gaps <= gaps.min() * (1 + 1e-9)).tolist()]
            if len(tied) > 1:
                # By name and not by place, so that a rotation breaks the tie in the same way.
                tied = shuffled(tied, seed, prompt.draw, query.item.unit, name=lambda s: s.item.id)
            guesses.append([tied[0].label])
        return guesses


@hashed_as("grounding.mapping.baselines.NearestAnchor")
@dataclass(frozen=True)
class NearestAnchor(Nearest):
    """The label of the nearest anchor, such as a basic colour."""

    def candidates(self, prompt: Prompt) -> Sequence[Stimulus]:
        domain = prompt.scene.domain
        if not isinstance(domain, PointDomain):
            raise Refused(f"domain={domain.title} has no anchors. Use model=nearest.")
        return [shot for shot in prompt.shots if shot.item.label in domain.anchors]


@hashed_as("grounding.mapping.baselines.BestConstant")
@dataclass(frozen=True)
class BestConstant(Baseline):
    """The one word or label with the highest Top-1 on the run's queries, or their mean point."""

    def guess(self, prompts: Sequence[Prompt], seed: int) -> Guesses:
        top1: dict[str, float] = defaultdict(float)
        for prompt in prompts:
            golds = Counter(normalise(q.label) for q in prompt.queries if prompt.is_headline(q))
            balanced, total = prompt.scene.domain.averages_over_labels, golds.total()
            for gold, count in golds.items():
                for answer in prompt.vocabulary.matching(gold) | set(gold.split()):
                    top1[answer] += 1 / len(golds) if balanced else count / total
        highest = max(top1.values(), default=0.0)
        tied = [answer for answer, score in top1.items() if score > highest - 1e-9]
        best = shuffled(tied or prompts[0].labels, seed)[0]
        return [[[best] for _ in prompt.queries] for prompt in prompts]

    def locate(self, prompt: Prompt, seed: int) -> list[str]:
        positions = [prompt.scene.domain.position(query.world) for query in prompt.queries]
        return _written(prompt, np.tile(np.mean(positions, axis=0), (len(positions), 1)))


@dataclass(frozen=True)
class SharedWords(Baseline):
    """Places each label at the mean of the examples that share a word with it.

    It names the label placed nearest, among those that no example shows if there are any.
    """

    def guess(self, prompts: Sequence[Prompt], seed: int) -> Guesses:
        from scipy.spatial import KDTree

        guesses = []
        for prompt in prompts:
            labels = shuffled(prompt.unshown or prompt.labels, seed, prompt.draw)
            # Of the labels at one place, the seed has chosen the first.
            places, first = np.unique(prompt.place_by_words(labels), axis=0, return_index=True)
            positions = [prompt.scene.domain.position(query.world) for query in prompt.queries]
            guesses.append([[labels[i]] for i in first[KDTree(places).query(positions)[1]]])
        return guesses

    def locate(self, prompt: Prompt, seed: int) -> list[str]:
        return _written(prompt, prompt.place_by_words(prompt.golds))


def _written(prompt: Prompt, positions: Floats) -> list[str]:
    domain = prompt.scene.domain
    assert isinstance(domain, PointDomain)
    worlds = map(domain.world_at, positions.tolist())
    return [domain.write(tuple(round(x, domain.decimals) for x in world)) for world in worlds]


def _draw(prompt: Prompt, seed: int, count: int, pool: Sequence[str]) -> list[list[str]]:
    streams = (random.Random(f"{seed}/{prompt.id}/{query.item.id}") for query in prompt.queries)
    return [stream.sample(pool, min(count, len(pool))) for stream in streams]


@cache
def _gpt2_vocabulary() -> list[str]:
    from tokenizers.decoders import ByteLevel

    tokens = json.loads(fetch_file("openai-community/gpt2", "vocab.json").read_text("utf-8"))
    decoder = ByteLevel()
    return [decoder.decode([token]) for token in sorted(tokens, key=tokens.get)]
