"""Names' states as the project reads them, and from one plain pass."""

from unittest.mock import patch

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from grounding.api import (
    Causal,
    Runtime,
)
from grounding.models.interface import StateRequest
from grounding.models.representing import represent

NAMES = ("red", "dark red", "dark slate blue", "dark slate grey", "café au lait", "xqzzyx", "a")
CARRIERS = ("I like {name} a lot.", "The colour is {name}")


def states_of(model, names=NAMES, cache=None, carriers=CARRIERS, source="model", **settings):
    """(names, layers, width)."""
    request = StateRequest(names, carriers, **settings)
    with patch.object(type(model), "state_sources", dict.fromkeys(["model", source])):
        states = represent(model, request, Runtime(cache, "cpu"))[source]
    return np.stack(states.layers(list(states.readings)), axis=1)


def plain_states(body, tokenizer, name, carrier, last=False):
    """The oracle: the whole sentence alone, with the name's tokens found by counting."""
    before = carrier.partition("{name}")[0].rstrip()
    tokens = tokenizer(carrier.format(name=name), return_tensors="pt").input_ids
    lead = int(tokens[0, 0] == tokenizer.cls_token_id) if tokenizer.cls_token_id else 0
    start, stop = (lead + len(tokenizer.tokenize(text)) for text in (before, f"{before} {name}"))
    start += tokenizer.decode(tokens[0, start]) == " "  # A space alone is no part of the name.
    with torch.no_grad():
        layers = torch.cat(body(input_ids=tokens, output_hidden_states=True).hidden_states)
    return (layers[:, stop - 1] if last else layers[:, start:stop].mean(1)).numpy()


def assert_plain(found, body, tokenizer, last=False):
    for name, states in zip(NAMES, found, strict=True):
        expected = np.mean([plain_states(body, tokenizer, name, c, last) for c in CARRIERS], axis=0)
        assert states == pytest.approx(expected, abs=2e-4 * float(np.abs(expected).max()))


def saved(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Causal(name=str(folder))


def tiny_encoder(kind, vocabulary):
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    if kind == "bart":
        shape |= {"decoder_layers": 1, "decoder_attention_heads": 4, "init_std": 0.3}
    elif kind != "t5":
        shape |= {"intermediate_size": 48, "initializer_range": 0.3}
    torch.manual_seed(0)
    return AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=vocabulary, **shape)).eval()
