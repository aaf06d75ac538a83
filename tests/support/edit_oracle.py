"""Requests with edits, and their log-probabilities from plain hooks."""

import copy
import math

import numpy as np
import pytest
import torch

from grounding import api
from grounding.models.decoding import Weighted
from grounding.models.edits import Add, Edits, Swap
from grounding.models.local.causal_runner import CausalRunner
from grounding.models.local.words.spelling import Spelt, Text
from tests.support import plain_logprob
from tests.support.word_oracle import word_pieces

PREFIX, ENDINGS = tuple(range(20, 41)), [(5,), (6,), (5, 6), (9, 1, 1)]
NAMES = ("red", "dark slate grey", "zyx")
LABELS = ("1", "2", "10")


def random_vector(seed, width=32):
    return np.random.default_rng(seed).standard_normal(width, np.float32)


def blocks_of(model):
    stacks = (part for part in model.modules() if isinstance(part, torch.nn.ModuleList))
    # Mamba's layer 0 is its first block's output.
    return next(stacks)[model.config.model_type == "mamba" :]


def hooked_logprob(model, context, ending, layer, name, vector):
    """The oracle: one ordinary pass, with a hook."""

    def add(_, given):
        hidden = given[0].clone()
        hidden.flatten(0, -3)[0, name] += torch.as_tensor(vector, device=hidden.device)
        return hidden, *given[1:]

    with blocks_of(model)[layer].register_forward_pre_hook(add):
        return plain_logprob(model, context, ending)


def plain_state(model, context, layer, name):
    with torch.inference_mode():
        output = model(torch.tensor([context], device=model.device), output_hidden_states=True)
    return output.hidden_states[layer].flatten(0, -3)[0, name].mean(dim=0).cpu().numpy()


def runner_of(model, length=40):
    runner = CausalRunner(copy.deepcopy(model), word_pieces())
    runner.prepare(length, length)
    return runner


def texts_after(prefix):
    """The first starts with the same name as the second, and the third has it before its own."""
    rests = [((50, 51, 52), 0, 1), ((50, 54, 55, 56), 0, 3), ((50, 54, 55, 56, 57), 1, 4)]
    return [
        Text(prefix + tokens, name=range(len(prefix) + start, len(prefix) + stop))
        for tokens, start, stop in rests
    ]


def assert_agrees(runner, model, prefix=PREFIX):
    last = len(blocks_of(model)) - 1
    additions = [Add(layer, random_vector(layer), -0.7) for layer in range(last + 1)]
    texts = dict(zip("abc", texts_after(prefix), strict=True))
    edits = {"a": additions, "b": additions[::-1], "c": [Swap(0, ("b",))]}
    spelt = Spelt(list(texts.values()), ENDINGS, None)
    chunks = runner.score_edited(spelt, True, edits, lambda asked: [texts[q] for q in asked])
    found = {index: scores for chunk in chunks for index, scores in chunk.items()}
    donor, own = (plain_state(model, texts[q].before, 0, texts[q].name) for q in "bc")
    edits["c"] = [Add(0, donor - own)]
    for index, (query, (context, _, name)) in enumerate(texts.items()):
        expected = [
            [
                hooked_logprob(model, context, e, a.layer, name, a.amount * a.direction)
                for e in ENDINGS
            ]
            for a in edits[query]
        ]
        assert found[index] == pytest.approx(np.array(expected), abs=1e-3)
    assert abs(expected[0][0] - plain_logprob(model, context, ENDINGS[0])) > 1e-3


def request_with(edits_of, template="Warmth of {}:"):
    start = template.index("{}")
    names = {template.format(name): (start, start + len(name)) for name in NAMES}
    edits = Edits({query: edits_of(list(names)) for query in names}, names)
    prefix = "Warmth of blue: 1\nWarmth of orange: 10\n"
    return api.Request(prefix, tuple(names), (), LABELS, Weighted(), seed=0, edits=edits)


def located(model, request, query):
    """An input's tokens and its name's place, found by tokenising the text up to each end."""
    start, end = request.edits.names[query]
    cuts = [query[:start].rstrip(), query[:end], query]
    before, through, whole = (model.tokenizer.encode(request.prefix + cut) for cut in cuts)
    is_space = model.tokenizer.decode(whole[len(before)]).isspace()  # It is no part of the name.
    return whole, slice(len(before) + is_space, len(through))


def on_the_scale(model, request, logprob_of, is_chat=False):
    """Each label's log-probability in all of its spellings, less a 10 that starts as a 1."""
    found = dict.fromkeys(request.labels, 0.0)
    for opening in ("", " ", *["**"] * is_chat):
        spelt = {label: model.tokenizer.encode(opening + label) for label in found}
        own = {label: math.exp(logprob_of(tokens)) for label, tokens in spelt.items()}
        if spelt["10"][: len(spelt["1"])] == spelt["1"]:
            own["1"] -= own["10"]
        found = {label: found[label] + own[label] for label in found}
    return list(map(math.log, found.values()))
