"""How often the ratings study's intervals cover, and what it replies to synthetic raters.

`python -m benchmarks.ratings_simulation [--trials 1000] [--verdicts 200]`
"""

import argparse
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import print_table
from grounding.instruments.arrays import Floats, Indices
from grounding.instruments.controls import Controls
from grounding.instruments.rating.agreement import Ratings, Sampling, correlate
from grounding.instruments.rating.asking import SAMPLES
from grounding.instruments.rating.contrasts import FramedRows, WordScores
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.questions import Contrast
from grounding.instruments.rating.stimuli import Stimuli
from grounding.models.interface import LanguageModel
from grounding.runs.findings import CANNOT_TELL, NEGLIGIBLE, NO, YES, Reply
from grounding.runs.study import Runtime
from grounding.spaces.domain import Domain
from grounding.spaces.matrix import Matrix
from grounding.studies.ratings.explanations import Explanations
from grounding.studies.ratings.outcome import Outcome
from grounding.studies.ratings.survey import Survey
from tests.support import raters

# People's values, the ratings, and each row's units.
Trial = tuple[Floats, Ratings, Indices]
Draw = Callable[[np.random.Generator], Trial]

SLOPES = (0.0, 0.4, 1.2)
DRAWS = 5  # Of prompts or frames.
REPLIES: tuple[Reply, ...] = (YES, NEGLIGIBLE, NO, CANNOT_TELL)


def rated(truth: Floats, own: Floats, slope: float, rng: np.random.Generator) -> Ratings:
    """Prompts differ in their offset, and in how well they bring the values out."""
    slopes, offsets = slope * (1 + 0.4 * rng.standard_normal((DRAWS, 1))), rng.random((DRAWS, 1))
    noise = rng.standard_normal((DRAWS, len(truth)))
    return Ratings.over_prompts(offsets + slopes * truth + 0.7 * own + noise)


def concepts(count: int, slope: float) -> Draw:
    def draw(rng: np.random.Generator) -> Trial:
        truth, own = rng.standard_normal((2, count))
        return truth, rated(truth, own, slope, rng), np.arange(count)[:, None]

    return draw


def contrast_slopes(slope: float, words: int, rng: np.random.Generator) -> Floats:
    """(frames, words), the low words first. Each frame and each word has a strength of its own."""
    of_frames = 1 + 0.3 * rng.standard_normal((DRAWS, 1))
    of_words = np.repeat([-slope / 2, slope / 2], words) + 0.15 * rng.standard_normal(2 * words)
    return np.asarray(of_frames * of_words)


def contrasts(count: int, words: int, slope: float) -> Draw:
    """With so many words at each end. The frames and the words are drawn anew in each trial."""
    names = tuple(map(str, range(2 * words)))
    asked = FramedRows(Contrast(names[:words], names[words:]), Stimuli([], [], []), (), "")

    def draw(rng: np.random.Generator) -> Trial:
        truth, own = rng.standard_normal((2, 1, count, 1))
        signs, of_word = np.repeat([-0.5, 0.5], words), rng.standard_normal((count, 2 * words))
        of_frame = rng.standard_normal((DRAWS, count, 1))
        scores = contrast_slopes(slope, words, rng)[:, None] * truth + 0.5 * of_word
        scores += signs * (0.7 * own + of_frame)
        return truth.ravel(), WordScores(asked, scores).ratings, np.arange(count)[:, None]

    return draw


def pairs(names: int, count: int, slope: float) -> Draw:
    """Half of the variance, in people and in the model, belongs to a pair's two concepts."""

    def draw(rng: np.random.Generator) -> Trial:
        every = np.transpose(np.triu_indices(names, 1))
        units = every[rng.choice(len(every), count, replace=False)]
        of_names = rng.standard_normal((2, names))[:, units].sum(axis=-1) / 2
        truth, own = of_names + rng.standard_normal((2, count)) / np.sqrt(2)
        return truth, rated(truth, own, slope, rng), units

    return draw


def population_rho(slope: float, words: int = 0) -> float:
    """Spearman's ρ among endless rows, as a mean over draws of prompts, or of frames and words."""
    rng, noise = np.random.default_rng(0), 0.7**2 + 1 / DRAWS
    slopes = slope * (1 + 0.4 * rng.standard_normal(10**5) / np.sqrt(DRAWS))
    if words:
        weights, noise = np.repeat([-1 / words, 1 / words], words), noise + 0.5 / words
        drawn = (contrast_slopes(slope, words, rng).mean(axis=0) for _ in range(20_000))
        slopes = np.array([each @ weights for each in drawn])
    return float(np.mean(6 / np.pi * np.arcsin(slopes / np.sqrt(slopes**2 + noise) / 2)))


def coverage(draw: Draw, target: float, trials: int, seed: int = 0) -> float:
    rng, hits = np.random.default_rng(seed), 0
    for _ in range(trials):
        truth, ratings, units = draw(rng)
        interval = Sampling(units).interval(correlate(truth, ratings))
        assert interval["low"] is not None
        assert interval["high"] is not None
        hits += interval["low"] <= target <= interval["high"]
    return hits / trials


def coverages(trials: int) -> Iterator[list[object]]:
    for count, words in ((30, 3), (300, 3), (300, 10), (1000, 10)):
        found = [
            coverage(contrasts(count, words, s), population_rho(s, words), trials) for s in SLOPES
        ]
        yield [f"{count:,} concepts, {words} words at each end", *found]
    designs: dict[str, Callable[[float], Draw]] = {
        "30 concepts after examples": partial(concepts, 30),
        "300 concepts after examples": partial(concepts, 300),
        "all 66 pairs of 12": partial(pairs, 12, 66),
        "all 435 pairs of 30": partial(pairs, 30, 435),
        "300 pairs of 300": partial(pairs, 300, 300),
    }
    for name, design in designs.items():
        yield [name, *(coverage(design(s), population_rho(s), trials) for s in SLOPES)]


def outcome_of(
    model: LanguageModel, explained: Explanations, limit: int | None = None, **settings: Any
) -> Outcome:
    """The study without its figures and its folder."""
    design, stimuli = Design(**settings), explained.stimuli
    rows = stimuli.sample(design.seed, limit)
    survey = Survey(design, explained.domain, stimuli, rows, model.takes_contrasts)
    return Outcome(explained, survey, survey.put_to(model, Runtime(), design.seed, SAMPLES))


def explanations_of(domain: Domain) -> Explanations:
    return Explanations(domain, Stimuli.of(domain), Controls({}))


def matrix_in(folder: Path, count: int) -> Matrix:
    """The similarities of all pairs of some made-up words."""
    names = list(raters.made_up_words(count))
    points = dict(zip(names, np.random.default_rng(0).standard_normal((count, 3)), strict=True))
    lines = [
        f"{a},{b},{9 - math.dist(points[a], points[b]):.2f}" for a, b in combinations(names, 2)
    ]
    (folder / "pairs.csv").write_text("\n".join(["first,second,similarity", *lines]))
    return Matrix(path=str(folder / "pairs.csv"))


def planted(folder: Path) -> dict[str, Callable[[int], Outcome]]:
    """Each rater's run for a seed, which draws the sample, the examples and its own noise."""
    values = raters.made_up_words(1000)
    words, matrix = explanations_of(raters.Words(values)), explanations_of(matrix_in(folder, 24))

    def by_words(loading: Callable[[int], Callable[[str], float]]) -> Callable[[int], Outcome]:
        return lambda seed: outcome_of(
            raters.WordRater(values, loading(seed), seed), words, 200, seed=seed, **raters.ENDS
        )

    def on_a_scale(opinion: raters.Opinion, data: Explanations) -> Callable[[int], Outcome]:
        return lambda seed: outcome_of(raters.Rater(opinion), data, 100, seed=seed, examples=12)

    return {
        "knows the property, by a contrast": by_words(raters.by_meaning),
        "ignores which words are asked": by_words(raters.at_random),
        "knows nothing, by a contrast": by_words(lambda seed: lambda word: 0.0),
        "knows the property, after examples": on_a_scale(raters.knowing(values), words),
        "gives the values under any question": on_a_scale(raters.unasked(values), words),
        "copies the likest example": on_a_scale(raters.by_likeness(values), words),
        "copies pairs that share a name": on_a_scale(raters.by_shared_names, matrix),
    }


def replies(run: Callable[[int], Outcome], trials: int) -> dict[str, float]:
    found = Counter(run(seed).findings[0].reply for seed in range(trials))
    return {reply: found[reply] / trials for reply in REPLIES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--verdicts", type=int, default=200)
    given = parser.parse_args()
    if given.trials:
        targets = [f"ρ = {population_rho(slope):.1f}" for slope in SLOPES]
        print_table(["coverage", *targets], coverages(given.trials))
    if given.verdicts:
        with tempfile.TemporaryDirectory() as folder:
            runs = planted(Path(folder)).items()
            rows = ([name, *replies(run, given.verdicts).values()] for name, run in runs)
            print_table(["rater", *REPLIES], rows)


if __name__ == "__main__":
    main()
