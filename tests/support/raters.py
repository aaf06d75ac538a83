"""Synthetic raters, whose knowledge is known, and synthetic words for them to rate."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from grounding.models.interface import Answer, ArrayBatch, Batch, LanguageModel, Request
from grounding.runs.digests import uniforms
from grounding.spaces.points import PointDomain

# From a name, or a pair's two, and the request to an opinion whose spread is about 1.
Opinion = Callable[[Sequence[str], Request], float]

_NAME = re.compile(r"(?: of|that|and) ([^:]+?)(?=:$| is$| are$| and )")
ENDS = {
    "low_words": ("poor", "cheap", "low", "paltry"),
    "high_words": ("rich", "dear", "high", "fine"),
}

_LETTERS = list("abdefgiklmnoprstuz")


@dataclass(frozen=True)
class Words(PointDomain):
    """Made-up words and their values."""

    values: Mapping[str, float]

    axes = ("worth",)

    def points(self) -> dict[str, tuple[float]]:
        return {name: (value,) for name, value in self.values.items()}


def made_up_words(count: int, seed: int = 0) -> dict[str, float]:
    """A third of the values' variance comes from how the words are spelt."""
    rng = np.random.default_rng(seed)
    names: dict[str, None] = {}
    while len(names) < count:
        names["".join(rng.choice(_LETTERS, rng.integers(4, 10)))] = None
    spelt = np.array(list(map(look_of, names)))
    values = spelt / spelt.std() + math.sqrt(2) * rng.standard_normal(count)
    return dict(zip(names, ((values - values.mean()) / values.std()).tolist(), strict=True))


def look_of(name: str) -> float:
    """What its letters alone say of a word."""
    return (sum(map(name.count, "aoum")) - sum(map(name.count, "ikzt"))) / 1.7


def noise(*key: object) -> float:
    """A fixed number of variance 1 for each key."""
    return (sum(uniforms(3, *key)) - 1.5) * 2


def unasked(values: Mapping[str, float]) -> Opinion:
    """Gives the values whatever the question is."""
    return lambda names, request: values[names[0]] + noise(names, request.prefix)


def when_asked(opinion: Opinion) -> Opinion:
    """Has that opinion, and guesses where the property is unnamed."""
    return lambda names, request: (
        guessing if request.queries[0].startswith("Code of") else opinion
    )(names, request)


def knowing(values: Mapping[str, float]) -> Opinion:
    return when_asked(unasked(values))


def by_spelling(names: Sequence[str], request: Request) -> float:
    return look_of(names[0]) + 0.3 * noise(names, request.prefix)


def copying(names: Sequence[str], request: Request) -> float:
    return (float(request.examples[-1][1]) - 5) / 2 if request.examples else 0.0


def guessing(names: Sequence[str], request: Request) -> float:
    return noise(names, request.prefix)


def by_likeness(values: Mapping[str, float]) -> Opinion:
    """Reads no question, and gives the answer of the example whose name it finds most alike."""

    def opinion(names: Sequence[str], request: Request) -> float:
        def gap(example: tuple[str, str]) -> float:
            other = _NAME.findall(example[0])[0]
            return abs(
                values[other] + 0.5 * noise(other) - values[names[0]] - 0.5 * noise(names[0])
            )

        copied = float(min(request.examples, key=gap)[1])
        return (copied - 5) / 2 + 0.3 * noise(names, request.prefix)

    return opinion


def by_shared_names(names: Sequence[str], request: Request) -> float:
    """Knows no word, and gives the mean answer of the examples that share a name with the pair."""
    seen = [float(said) for asked, said in request.examples if {*_NAME.findall(asked)} & {*names}]
    return ((sum(seen) / len(seen) - 5) / 2 if seen else 0.0) + 0.3 * noise(names, request.prefix)


class WordRater(LanguageModel):
    """A word's log-probability is its `loading` times the name's value, plus noise."""

    def __init__(
        self, values: Mapping[str, float], loading: Callable[[str], float], seed: int = 0
    ) -> None:
        self._values, self._loading, self._seed = values, loading, seed

    def score_words(self, request: Request) -> Iterator[ArrayBatch]:
        loadings, batch = np.array(list(map(self._loading, request.labels))), {}
        rng = np.random.default_rng(self._seed)
        for index, query in enumerate(request.queries):
            name = next(word for word in re.findall(r"\w+", query) if word in self._values)
            own = self._values[name] + noise(name, self._seed)
            batch[index] = (loadings * own + rng.standard_normal(len(loadings))).astype(np.float32)
        yield batch


def by_meaning(seed: int = 0) -> Callable[[str], float]:
    """The loadings of a model that knows which end each word of `ENDS` belongs to."""
    return lambda word: (1 if word in ENDS["high_words"] else -1) * (1 + 0.3 * noise(word, seed))


def at_random(seed: int = 0) -> Callable[[str], float]:
    """Those of a model that ignores the question. Every word goes with the values by chance."""
    return lambda word: noise(word, seed)


class Rater(LanguageModel):
    """Its answers lie in a bell about its opinion, and together have the probability `on_scale`."""

    def __init__(self, opinion: Opinion, on_scale: float = 0.9) -> None:
        self._opinion, self._on_scale = opinion, on_scale

    def score(self, request: Request) -> Iterator[Batch]:
        places, batch = np.linspace(-3, 3, len(request.labels)), {}
        for index, query in enumerate(request.queries):
            opinion = self._opinion(_NAME.findall(query.rpartition(", ")[2]), request)
            weights = np.exp(-np.square(places - opinion) / 8)
            logprobs = np.log(self._on_scale * weights / weights.sum()).tolist()
            batch[index] = [Answer(a, a, p) for a, p in zip(request.labels, logprobs, strict=True)]
        yield batch
