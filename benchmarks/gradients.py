"""What the gradients of nine contrasts cost, and how well they predict real edits.

`python -m benchmarks.gradients [--model NAME] [--precision mixed] [--names 100] [--layers 2 4]`

The figures are processor seconds on one thread, once the model is loaded and proven.
"""

import argparse
import resource
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from benchmarks.contrasts import FRAMES, WITH_LONGER, WORDS, common_words
from benchmarks.measuring import hardware, print_table
from grounding import api
from grounding.models.edits import Add, Edits
from grounding.models.steering import Contrast, contrast_gradients, score_words_edited
from grounding.models.words import score_words

EDITED = 32
WEIGHTS = (-1 / 3,) * 3 + (1 / 3,) * 3


def contrasts_of(words: list[str]) -> list[Contrast]:
    return [dict(zip(words[i : i + 6], WEIGHTS, strict=True)) for i in range(0, len(words), 6)]


def row(title: str, count: int, work: Callable[[], object]) -> list[object]:
    start = time.process_time()
    work()
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    return [title, count, seconds, 1000 * seconds / count, peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--precision", default="float32")
    parser.add_argument("--names", type=int, default=100)
    parser.add_argument("--layers", type=int, nargs="+", default=[2, 4, 6, 8])
    given = parser.parse_args()
    torch.set_num_threads(1)
    model, runtime = (
        api.Causal(name=given.model, precision=given.precision),
        api.Runtime(None, "cpu"),
    )
    names = {
        frame.format(name): (frame.index("{"), frame.index("{") + len(name))
        for name in common_words(given.names)
        for frame in FRAMES
    }
    short, longer, texts = contrasts_of(WORDS), contrasts_of(WITH_LONGER), list(names)
    few = {text: names[text] for text in texts[:EDITED]}
    first = contrast_gradients(model, few, short[:1], given.layers[:1], runtime)[:, 0, 0]
    # Along the mean gradient, and so far that the rating moves by about 0.05.
    direction = 0.05 * first.mean(axis=0) / np.square(first.mean(axis=0)).sum()
    both = [Add(given.layers[0], direction, sign) for sign in (1, -1)]
    edited = partial(score_words_edited, model, Edits(dict.fromkeys(few, both), few), WORDS[:6])
    effects = [(up - down) @ WEIGHTS / 2 for up, down in edited(runtime).values()]

    gradients = partial(contrast_gradients, model, names, layers=given.layers, runtime=runtime)
    rows = [
        row("ratings", len(texts), lambda: score_words(model, texts, WORDS, runtime)),
        row("real edits", 2 * len(few), lambda: edited(runtime)),
        row("1 gradient", len(texts), lambda: gradients(short[:1])),
        row("9 gradients", 9 * len(texts), lambda: gradients(short)),
        row("9, one with longer words", 9 * len(texts), lambda: gradients(longer)),
    ]
    print(f"{hardware()}, of which one is used. {len(texts):,} texts.")
    print_table(["", "count", "seconds", "ms each", "peak MB so far"], rows)
    error = np.linalg.norm(first @ direction - effects) / np.linalg.norm(effects)
    print(f"\nThe gradient's effects differ from real edits' by {error:.2%}.")


if __name__ == "__main__":
    main()
