"""Synthetic data for every study, with an effect that is planted or, as a control, left out."""

import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from grounding.errors import require
from grounding.runs.digests import digest
from grounding.runs.ids import hashed_as
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.templates import CELLS, Templates
from grounding.studies.thesis.datasets.base import Dataset, Photo, Phrase, Triple, Words
from grounding.studies.thesis.datasets.lexicon import ADJECTIVE_CATEGORIES, FUNCTIONAL, GEOMETRIC
from grounding.text.sentences import note

T = TypeVar("T")

_DIRECTIONS = {"above": (-1, 0), "below": (1, 0), "left_of": (0, -1), "right_of": (0, 1)}
_ADJECTIVES = [word for category in ADJECTIVE_CATEGORIES.values() for word in category]
_NOUNS = [f"noun{number}" for number in range(120)]
# In each family, the first, third and so on are of one pole, and the others of the other.
_FAMILIES = ["left right", "above below over under", "front back", "in out", "near away",
             "with without", "up down"]  # fmt: skip


@hashed_as("grounding.datasets.demo.Demo")
@dataclass(frozen=True, kw_only=True)
class Demo(Dataset):
    """Every kind of data. `planted=False` leaves the effect out; `scenes` counts the images."""

    planted: bool = True
    scenes: int = 600

    is_synthetic = True
    is_comparable = False

    def __post_init__(self) -> None:
        require(self.scenes >= 30, "data.scenes must be 30 or more.")

    def templates(self) -> Loaded[Templates]:
        """Without the effect, scores differ too little for any cell to get more sentences."""

        def score(row: int, column: int, direction: tuple[int, int]) -> float:
            along = (row - 3) * direction[0] + (column - 3) * direction[1]
            cosine = along / math.hypot(row - 3, column - 3)
            return round((1 + cosine) / 2 if self.planted else 0.7 + cosine / 100, 6)

        scores = {name: [score(*cell, to) for cell in CELLS] for name, to in _DIRECTIONS.items()}
        return self._loaded(scores, "templates")

    def phrases(self) -> Loaded[Sequence[Phrase]]:
        draw, vectors = random.Random(0), self.word_vectors()
        phrases = [
            Phrase(adjective, noun, vectors[noun][0] > 0 if self.planted else draw.random() < 0.5)
            for adjective in _ADJECTIVES
            for noun in draw.sample(_NOUNS, 60)
        ]
        return self._loaded(sorted(phrases), "phrases")

    def word_vectors(self) -> Mapping[str, Sequence[float]]:
        draw = random.Random(0)
        marks = {noun: 1.5 if i % 2 == 0 else -1.5 for i, noun in enumerate(_NOUNS)}
        return {
            word: [marks.get(word, 1.5), *(draw.gauss(0, 0.3) for _ in range(63))]
            for word in (*_ADJECTIVES, *_NOUNS)
        }

    def triples(self) -> Loaded[Counter[Triple]]:
        draw, counts = random.Random(0), Counter[Triple]()
        for relation in (*FUNCTIONAL, *GEOMETRIC):
            nouns = draw.sample(_NOUNS[:20], 4 if self.planted and relation in FUNCTIONAL else 20)
            for _ in range(300):
                counts[Triple(draw.choice(nouns), relation, draw.choice(nouns))] += 1
        return self._loaded(
            Counter(dict(sorted(counts.items()))), "triples", sorted(counts.items())
        )

    def descriptions(self) -> Loaded[Sequence[Words]]:
        draw, sentences = random.Random(0), []
        for number, family in enumerate(_FAMILIES):
            nouns = _NOUNS[4 * number : 4 * number + 4] if self.planted else _NOUNS[:28]
            for place, relation in enumerate(family.split()):
                odds = (3, 1) if place % 2 else (1, 3)
                for _ in range(250):
                    (size,) = draw.choices(("big", "small"), odds if self.planted else None)
                    sentences.append((size, draw.choice(nouns), relation, draw.choice(nouns)))
        return self._loaded(sorted(sentences), "descriptions")

    def photos(self) -> Loaded[Sequence[Photo]]:
        from grounding.studies.thesis.datasets.scenes import draw_scenes

        photos = draw_scenes(self.scenes, self.planted)
        essence = [(photo.checksum, photo.captions, photo.pairs) for photo in photos]
        return self._loaded(photos, "photos", essence)

    def _loaded(self, content: T, kind: str, essence: object = None) -> Loaded[T]:
        origin = note("datasets.synthetic", kind=kind, is_planted=self.planted)
        return Loaded(content, digest(essence or content), [origin])
