"""Ratings on all nine Glasgow scales, beside one scale, batched transformers and minicons.

`python -m benchmarks.ratings [peers|scales] [--names 1000] [--minicons 10]`

`scales` times whole commands. `peers` counts processor seconds on one thread, from when each model
is loaded, and ours include writing the cache. minicons scores each word in a sentence of its own,
so it gets `--minicons` of the texts, and its time is scaled up to all. It needs
`pip install --no-deps --target FOLDER minicons wonderwords`, and that folder on PYTHONPATH.
"""

import argparse
import importlib
import os
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.geometry import COLUMNS, MODEL, measured
from benchmarks.measuring import hardware, print_table
from grounding import api
from grounding.instruments.rating.properties import built_in
from grounding.instruments.rating.questions import FRAMES, Contrast
from grounding.instruments.sample import Sample
from grounding.models.words import score_words
from grounding.runs.grouping import group_by

Scores = NDArray[np.float64]

BATCH = 64


def glasgow_words(count: int) -> list[str]:
    return list(Sample.of(api.Norms(), seed=0, limit=count).names)


def glasgow_contrasts() -> list[Contrast]:
    properties = filter(None, (built_in(api.Norms(), scale) for scale in api.Norms.scales))
    return list(filter(None, (each.contrast for each in properties)))


WORDS = list(dict.fromkeys(word for contrast in glasgow_contrasts() for word in contrast.words))


def timed(score: Callable[[], Scores]) -> tuple[Scores, float]:
    start = time.process_time()
    return score(), time.process_time() - start


def ours(model: api.Causal, texts: Sequence[str], words: Sequence[str]) -> Scores:
    with tempfile.TemporaryDirectory() as cache:
        return score_words(model, texts, words, api.Runtime(Path(cache), "cpu"))


@torch.inference_mode()
def batched(network: Any, tokenizer: Any, texts: Sequence[str]) -> Scores:
    """Every word is read from the logits of the last position. Nothing is padded."""
    tokens = [tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in WORDS]
    encoded, scores = tokenizer(list(texts))["input_ids"], np.zeros((len(texts), len(WORDS)))
    for alike in group_by(range(len(texts)), lambda index: len(encoded[index])).values():
        for batch in (alike[start : start + BATCH] for start in range(0, len(alike), BATCH)):
            rows = torch.tensor([encoded[index] for index in batch])
            logits = network(rows, logits_to_keep=1, use_cache=False).logits
            scores[batch] = logits[:, -1, tokens].numpy()
    return scores


def in_minicons(scorer: Any, texts: Sequence[str]) -> Scores:
    """A batch is one text with each of the words."""
    score = partial(scorer.conditional_score, reduction=lambda steps: steps.sum(0).item())
    return np.array([score([text] * len(WORDS), WORDS) for text in texts])


def gap(found: Scores, expected: Scores) -> float:
    """The largest error in a difference between two words after one text."""
    return float(np.ptp(found - expected, axis=1).max())


def peers(names: int, for_minicons: int) -> None:
    torch.set_num_threads(1)
    texts = [frame.format(name=name) for frame in FRAMES for name in glasgow_words(names)]
    model = api.Causal(name=MODEL)
    ours(model, texts[:8], WORDS)
    scores, own = timed(lambda: ours(model, texts, WORDS))
    rows: list[list[object]] = [["ours", own, 1.0, ""]]

    network = AutoModelForCausalLM.from_pretrained(MODEL).eval()
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    batched(network, tokenizer, texts[:8])
    found, seconds = timed(lambda: batched(network, tokenizer, texts))
    rows.append(["batched transformers", seconds, seconds / own, gap(scores, found)])

    if for_minicons:
        scorer = importlib.import_module("minicons.scorer").IncrementalLMScorer(MODEL, "cpu")
        sample = random.Random(0).sample(range(len(texts)), min(for_minicons, len(texts)))
        found, seconds = timed(lambda: in_minicons(scorer, [texts[index] for index in sample]))
        seconds *= len(texts) / len(sample)
        name = f"minicons, from {len(sample)}"
        rows.append([name, seconds, seconds / own, gap(scores[sample], found)])
    heading = f"{len(texts):,} texts and {len(WORDS)} words"
    print_table([heading, "seconds", "times ours", "largest gap"], rows)


def scales(names: int) -> None:
    os.environ["OMP_NUM_THREADS"], used = "1", {}
    study = ["grounding.run", "study=ratings", "model=gpt2", "domain=norms", "wandb.mode=disabled"]
    for chosen in ("valence", "all"):
        with tempfile.TemporaryDirectory() as out:
            settings = [f"domain.coordinates={chosen}", f"limit={names}", f"out={out}"]
            used[chosen] = measured([*study, *settings])[1]
    used["ratio"] = [every / one for one, every in zip(*used.values(), strict=True)]
    print_table(["scales", *COLUMNS], [[name, *figures] for name, figures in used.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["peers", "scales"], default="peers")
    parser.add_argument("--names", type=int, default=1000)
    parser.add_argument("--minicons", type=int, default=10)
    given = parser.parse_args()
    print(f"{hardware()}, of which one is used")
    if given.part == "peers":
        peers(given.names, given.minicons)
    else:
        scales(given.names)


if __name__ == "__main__":
    main()
