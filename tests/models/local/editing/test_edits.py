"""Edited log-probabilities against plain hooks, and against nnsight."""

import copy
import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from grounding import api
from grounding.models.answering import answer_all
from grounding.models.edits import Add, Swap
from grounding.models.local.engine import mixed
from grounding.models.local.words.spelling import Spelt
from tests.support import DEVICE, tiny_model
from tests.support.edit_oracle import (
    LABELS,
    PREFIX,
    assert_agrees,
    hooked_logprob,
    located,
    on_the_scale,
    plain_state,
    random_vector,
    request_with,
    runner_of,
    texts_after,
)
from tests.support.families import OFF_THE_TREE, ON_THE_TREE, WITH_STREAMS_OR_SHARED_KEYS


@pytest.mark.parametrize(
    ("kind", "settings", "name"),
    [*((kind, settings, "tree") for kind, settings in ON_THE_TREE), *OFF_THE_TREE],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_edits_equal_plain_hooks_in_every_family(kind, settings, name):
    model = tiny_model(kind, **settings).to(DEVICE)
    runner = runner_of(model, 120)
    assert runner.engine.name == name
    assert_agrees(runner, model)


@pytest.mark.parametrize(("kind", "settings"), WITH_STREAMS_OR_SHARED_KEYS)
def test_gemma_3n_and_4_are_edited_in_the_active_stream_and_with_shared_keys(kind, settings):
    model = tiny_model(kind, **settings).to(DEVICE)
    assert_agrees(runner_of(model), model)


@pytest.mark.parametrize("prefix", [(), PREFIX])
def test_small_chunks_and_a_gpus_attention(prefix):
    model = tiny_model("llama", num_hidden_layers=4).to(DEVICE)
    runner = runner_of(model)
    runner.chunk_tokens, runner.engine.split_attention = 10, False
    assert_agrees(runner, model, prefix)


def test_the_trunk_runs_once_and_passes_do_not_grow():
    runner = runner_of(tiny_model("gpt2", num_hidden_layers=4).to(DEVICE))
    assert_agrees(runner, tiny_model("gpt2", num_hidden_layers=4).to(DEVICE))
    runner.chunk_tokens, rows = 64, []
    mlp = runner.engine.decoder.body.h[1].mlp
    mlp.register_forward_pre_hook(lambda _, given: rows.append(given[0].shape[1]))
    spelt = Spelt(texts_after(PREFIX)[:1], [(5,), (6,)], None)
    edits = {"a": [Add(2, random_vector(seed)) for seed in range(500)]}
    list(runner.score_edited(spelt, True, edits, list))
    assert sum(rows) == len(PREFIX) + 3 * 500
    assert max(rows) <= 64


def test_a_request_adds_swaps_and_erases_and_leaves_the_model_alone(tokenizer, tmp_path):
    network = tiny_model("gpt2", len(tokenizer), num_hidden_layers=3).to(DEVICE)
    model, along = (
        api.InMemory(network, tokenizer),
        (random_vector(1), random_vector(1) + random_vector(2)),
    )
    request = request_with(
        lambda queries: [
            Add(1, along[0], 2),
            Swap(1, (queries[1],)),
            Swap(2, (queries[0],), along),
            Swap(1, tuple(queries), along),
        ]
    )
    before = model.identity()
    (answers,) = answer_all(model, [request], api.Runtime(tmp_path), "")
    assert model.identity() == before
    assert not any(part._forward_pre_hooks or "forward" in vars(part) for part in network.modules())

    places = [located(model, request, query) for query in request.queries]
    first, second = (
        [plain_state(network, t, layer, name) for t, name in places] for layer in (1, 2)
    )
    direction, weights = along
    for index, (tokens, name) in enumerate(places):
        erasing = direction * (weights @ (np.mean(first, 0) - first[index]) / (weights @ direction))
        moving = direction * (weights @ (second[0] - second[index]) / (weights @ direction))
        shifts = [(1, 2 * direction), (1, first[1] - first[index]), (2, moving), (1, erasing)]
        expected = []
        for layer, vector in shifts:
            hooked = partial(hooked_logprob, network, tokens, layer=layer, name=name, vector=vector)
            expected += on_the_scale(model, request, hooked)
        assert [answer.text for answer in answers[index]] == [*LABELS] * 4
        assert [answer.logprob for answer in answers[index]] == pytest.approx(expected, abs=1e-3)


def test_every_part_of_an_edit_is_in_the_key():
    vector = random_vector(0)
    edits = [
        Add(1, vector),
        Add(0, vector),
        Add(1, vector, -1),
        Add(1, random_vector(1)),
        Swap(1, ("Warmth of red:",)),
        Swap(1, ("Warmth of zyx:",)),
        Swap(1, ("Warmth of red:",), (vector, vector)),
        Swap(1, ("Warmth of red:",), (vector, random_vector(1))),
    ]
    requests = [request_with(lambda _, edit=edit: [edit]) for edit in edits]
    elsewhere = replace(requests[0].edits, names=dict.fromkeys(requests[0].queries, (0, 6)))
    requests += [replace(requests[0], edits=other) for other in (None, elsewhere)]
    assert len({request.key(None) for request in requests}) == len(requests)
    assert request_with(lambda _: [Add(1, vector.copy(), 1)]).key(None) == requests[0].key(None)


def test_edits_of_gpt2_equal_nnsights():
    nnsight = pytest.importorskip("nnsight")
    from transformers import AutoModelForCausalLM

    model, vector = api.Causal(name="openai-community/gpt2"), 2 * random_vector(0, 768)
    request = request_with(lambda _: [Add(layer, vector) for layer in (0, 6, 11)])
    (answers,) = answer_all(model, [request], api.Runtime(devices="cpu"), "")
    peer = nnsight.NNsight(AutoModelForCausalLM.from_pretrained(model.name).eval())
    for query, given in zip(request.queries, answers, strict=True):
        (tokens, name), expected = located(model, request, query), []
        for layer in (0, 6, 11):
            with torch.no_grad(), peer.trace(torch.tensor([tokens])):
                peer.transformer.h[layer].input[0, name] += torch.from_numpy(vector)
                predicted = peer.lm_head.output[0, -1].log_softmax(dim=-1).save()
            expected += on_the_scale(model, request, lambda ending, p=predicted: float(p[ending]))
        assert [answer.logprob for answer in given] == pytest.approx(expected, abs=1e-3)
        assert not math.isclose(expected[0], expected[len(LABELS)], abs_tol=0.01)


def test_a_chat_model_in_mixed_precision_is_edited_at_the_name(tokenizer, tmp_path):
    talking = copy.deepcopy(tokenizer)
    talking.chat_template = (
        "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}"
        "{% if add_generation_prompt %}assistant:{% endif %}"
    )
    network = tiny_model("llama", len(tokenizer))
    for weight in network.parameters():  # Mixed then rounds no weight. Buffers are not saved.
        weight.data = weight.data.bfloat16().float()
    network.save_pretrained(tmp_path)
    talking.save_pretrained(tmp_path)
    model, vector = api.Causal(name=str(tmp_path), chat=True, precision="mixed"), random_vector(0)
    request = model.adapt(request_with(lambda _: [Add(1, vector)]))
    with mixed.unrounded():
        ((_, given, _),) = answer_all(model, [request], api.Runtime(devices="cpu"), "")
    query = request.queries[1]
    tokens, name = located(model, request, query)
    tokens += talking.encode(request.suffix)
    hooked = partial(hooked_logprob, network, tokens, layer=1, name=name, vector=vector)
    expected = on_the_scale(model, request, hooked, is_chat=True)
    assert [answer.logprob for answer in given] == pytest.approx(expected, abs=1e-3)
