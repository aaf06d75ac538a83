"""Words' scores after frames, beside a batched transformers script and minicons.

`python -m benchmarks.contrasts [--model NAME] [--names 1000] [--minicons 20]`

The figures are processor seconds on one thread, from when each model is loaded. Ours include
writing the cache. minicons scores each word in a sentence of its own, so it gets `--minicons` of
the texts, and its time is scaled up to all. With 0 it is left out. It needs
`pip install --no-deps --target FOLDER minicons wonderwords`, and that folder on PYTHONPATH.
"""

import argparse
import importlib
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
from wordfreq import top_n_list

from benchmarks.measuring import hardware, print_table
from grounding import api
from grounding.models.words import score_words
from grounding.runs.grouping import group_by

Scores = NDArray[np.float64]

FRAMES = (
    "I think that {} is very",
    "People describe {} as",
    "Most people would say that {} is",
    "In general, {} is something that is",
    "To me, {} seems",
)
# Each is one token of GPT-2's.
WORDS = """bad unpleasant awful good pleasant wonderful calm dull boring exciting intense thrilling
weak helpless small powerful strong dominant abstract vague theoretical concrete solid physical
invisible obscure unclear vivid visual colorful rare strange unfamiliar common familiar ordinary
simple basic childish advanced technical adult tiny little slight huge large massive feminine
female pink masculine male tough""".split()
# The same number of words, of which one in eighteen has several tokens.
WITH_LONGER = [*WORDS[:-3], "manly", "boyish", "unladylike"]
BATCH = 64


def common_words(count: int) -> list[str]:
    common = [word for word in top_n_list("en", 20_000) if word.isalpha()]
    return random.Random(0).sample(common, count)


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
    return np.array([score([text] * len(WITH_LONGER), WITH_LONGER) for text in texts])


def gap(found: Scores, expected: Scores) -> float:
    """The largest error in a difference between two words after one text."""
    return float(np.ptp(found - expected, axis=1).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--names", type=int, default=1000)
    parser.add_argument("--minicons", type=int, default=20)
    given = parser.parse_args()
    torch.set_num_threads(1)
    names = common_words(given.names)
    texts = [frame.format(name) for frame in FRAMES for name in names]
    print(f"{hardware()}, of which one is used. {len(texts):,} texts.")

    model = api.Causal(name=given.model)
    ours(model, texts[:8], WORDS)
    _, few = timed(lambda: ours(model, texts, WORDS[:6]))
    short, own = timed(lambda: ours(model, texts, WORDS))
    longer, with_longer = timed(lambda: ours(model, texts, WITH_LONGER))
    rows: list[list[object]] = [
        ["ours, 6 words", few, few / own, few / with_longer, ""],
        [f"ours, {len(WORDS)} words", own, 1.0, own / with_longer, ""],
        ["ours, 3 of them longer", with_longer, with_longer / own, 1.0, ""],
    ]

    network = AutoModelForCausalLM.from_pretrained(given.model).eval()
    tokenizer = AutoTokenizer.from_pretrained(given.model)
    batched(network, tokenizer, texts[:8])
    found, seconds = timed(lambda: batched(network, tokenizer, texts))
    ratios = seconds / own, seconds / with_longer
    rows.append(["batched transformers, first tokens", seconds, *ratios, gap(short, found)])

    if given.minicons:
        scorers = importlib.import_module("minicons.scorer")
        scorer = scorers.IncrementalLMScorer(given.model, "cpu")
        sample = random.Random(0).sample(range(len(texts)), min(given.minicons, len(texts)))
        in_minicons(scorer, texts[:1])
        found, seconds = timed(lambda: in_minicons(scorer, [texts[index] for index in sample]))
        seconds *= len(texts) / len(sample)
        ratios = seconds / own, seconds / with_longer
        rows.append([f"minicons, from {len(sample)}", seconds, *ratios, gap(longer[sample], found)])
    print_table(["", "seconds", "times ours", "times ours with longer words", "largest gap"], rows)


if __name__ == "__main__":
    main()
