"""Synthetic participants: the ceiling beside the truth, the AUC's errors, and time on many rows.

python benchmarks/participants.py
"""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from grounding.instruments.arrays import Target
from grounding.instruments.categories import CHANCE_AUC, auc_by_level, level_folds, mean_of_levels
from grounding.instruments.inference import Uncertainty
from grounding.instruments.probe import cross_validate
from grounding.spaces.ceilings import split_half_errors
from grounding.spaces.table import Table

rng = np.random.default_rng(0)


def ceilings(raters: int, each: int, words: int = 500, repeats: int = 40) -> None:
    """The ceiling of R², and what the true values score against the means."""
    found = []
    for _ in range(repeats):
        true, items = rng.normal(size=words), np.repeat(np.arange(words), each)
        who = rng.random((words, raters)).argsort(axis=1)[:, :each].ravel()
        values = true[items] + rng.normal(0, 0.4, raters)[who] + rng.normal(0, 1.5, len(items))
        means, errors = (
            values.reshape(words, each).mean(axis=1),
            split_half_errors(items, who, values[:, None]),
        )
        assert errors is not None
        found.append([1 - errors.mean() / means.var(), 1 - (means - true).var() / means.var()])
    ceiling, truth = np.mean(found, axis=0)
    print(f"{each} of {raters} raters: ceiling {ceiling:.3f}, true values {truth:.3f}")


def false_areas(concepts: int = 120, repeats: int = 600) -> None:
    """How often the interval of `probe_auc` lies above chance, for states that hold nothing."""
    above = 0
    for _ in range(repeats):
        levels = np.eye(3)[rng.choice(3, concepts, p=[0.5, 0.35, 0.15])]
        folds = level_folds(levels, np.arange(concepts), 5)
        probe = cross_validate([rng.normal(size=(concepts, 20))], Target(levels), folds)
        score = mean_of_levels(auc_by_level(probe, {"a": 0, "b": 1, "c": 2}))
        above += (Uncertainty(score).interval()["low"] or 0) > CHANCE_AUC
    print(f"AUC above chance in {above} of {repeats} runs on noise")


def loading(rows: int) -> None:
    """The CPU time and the peak memory of reading 40 answers for each word."""
    with tempfile.TemporaryDirectory() as folder:
        path, ratings = Path(folder) / "trials.csv", rng.integers(1, 10, rows).tolist()
        with path.open("w") as file:
            file.write("participant,word,rating\n")
            file.writelines(f"p{n % 400},word{n // 40},{x}\n" for n, x in enumerate(ratings))
        start = time.process_time()
        words = len(Table(path=path, rater="participant").items)
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{rows:,} rows of {words:,} words: {seconds:.1f} CPU s, {peak / 1024:,.0f} MB")


if __name__ == "__main__":
    ceilings(6, 6)
    ceilings(60, 3)
    false_areas()
    loading(250_000)
    loading(1_000_000)
