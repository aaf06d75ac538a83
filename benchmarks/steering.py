"""The gradients behind steering's verdicts on all nine Glasgow scales, beside nnsight's.

`python -m benchmarks.steering [--names 125] [--batches 2]`

The figures are processor seconds on one thread, from when gpt2 is loaded. nnsight gets texts of one
length as a batch, so nothing is padded, with frozen weights and logits at the last token alone. It
runs `--batches` of them, and its time is scaled by tokens. It is only ever run on this machine.
"""

import argparse
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.geometry import MODEL
from benchmarks.measuring import hardware, print_table
from benchmarks.ratings import glasgow_contrasts, glasgow_words
from grounding import api
from grounding.instruments.rating.questions import FRAMES
from grounding.models.steering import contrast_gradients
from grounding.runs.grouping import group_by

LAYERS = (2, 4, 6, 8)
BATCH = 32


def texts_about(names: Sequence[str]) -> dict[str, tuple[int, int]]:
    """Each name in its turn of the frames, with where it starts and ends."""
    spans = {}
    for place, name in enumerate(names):
        frame = FRAMES[place % len(FRAMES)]
        start = frame.index("{name}")
        spans[frame.format(name=name)] = start, start + len(name)
    return spans


def in_nnsight(
    peer: Any, tokenizer: Any, spans: Mapping[str, tuple[int, int]], weights: torch.Tensor
) -> torch.Tensor:
    """(texts, contrasts, layers, width), for (vocabulary, contrasts) weights."""
    encoded = tokenizer(list(spans), return_offsets_mapping=True, return_tensors="pt")
    (starts, ends), names = encoded["offset_mapping"].unbind(-1), torch.tensor(list(spans.values()))
    is_name = ((ends > names[:, :1]) & (starts < names[:, 1:]))[..., None]
    shifts = torch.zeros(len(spans), len(LAYERS), 1, peer.config.n_embd, requires_grad=True)
    with peer.trace(encoded["input_ids"], logits_to_keep=1, use_cache=False):
        for place, layer in enumerate(LAYERS):
            block = peer.transformer.h[layer]
            block.input = block.input + is_name * shifts[:, place]
        logits = peer.lm_head.output[:, -1].save()
    ratings = (logits @ weights).sum(dim=0)
    each = [torch.autograd.grad(rating, shifts, retain_graph=True)[0] for rating in ratings]
    return torch.stack(each, dim=1)[:, :, :, 0]


def main() -> None:
    from nnsight import NNsight

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=int, default=125)
    parser.add_argument("--batches", type=int, default=2)
    given = parser.parse_args()
    torch.set_num_threads(1)
    spans, model = texts_about(glasgow_words(given.names)), api.Causal(name=MODEL)
    contrasts = [contrast.weights for contrast in glasgow_contrasts()]
    with tempfile.TemporaryDirectory() as cache:
        runtime = api.Runtime(Path(cache), "cpu")
        contrast_gradients(model, texts_about(["warm-up"]), contrasts, LAYERS, runtime)
        start = time.process_time()
        found = contrast_gradients(model, spans, contrasts, LAYERS, runtime)
        ours = time.process_time() - start

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    peer = NNsight(AutoModelForCausalLM.from_pretrained(MODEL).eval().requires_grad_(False))
    weights = torch.zeros(len(tokenizer), len(contrasts))
    for column, contrast in enumerate(contrasts):
        for word, weight in contrast.items():
            weights[tokenizer.encode(f" {word}"), column] = weight
    lengths = {text: len(tokenizer.encode(text)) for text in spans}
    alike = sorted(group_by(spans, lengths.__getitem__).values(), key=len, reverse=True)
    batches = [texts[:BATCH] for texts in alike[: given.batches]]
    start = time.process_time()
    theirs = [in_nnsight(peer, tokenizer, {t: spans[t] for t in each}, weights) for each in batches]
    seconds, timed = time.process_time() - start, [text for each in batches for text in each]
    seconds *= sum(lengths.values()) / sum(map(lengths.__getitem__, timed))
    expected = torch.cat(theirs).numpy()
    gap = np.abs(found[list(map(list(spans).index, timed))] - expected).max() / abs(expected).max()
    print(hardware())
    print_table(
        [
            "texts",
            "ours, s",
            "nnsight, s",
            "timed on",
            "ratio",
            "largest gap, of the largest value",
        ],
        [[len(spans), ours, seconds, len(timed), seconds / ours, float(gap)]],
    )


if __name__ == "__main__":
    main()
