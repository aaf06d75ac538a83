"""Gradients against small real edits, made by plain hooks on plain transformers."""

import subprocess
import sys
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from grounding import api
from grounding.errors import GroundingError
from grounding.models.answering import answer_all, prepare
from grounding.models.decoding import Weighted
from grounding.models.edits import Add, Edits, Gradients, Swap
from grounding.models.local.causal_runner import CausalRunner
from grounding.models.local.engine import kernels, mixed, onednn
from grounding.models.local.words.spelling import Spelt
from grounding.models.steering import (
    ScaleReadout,
    contrast_gradients,
    contrast_request,
    scale_gradients,
    score_words_edited,
)
from grounding.runs.planning import Planner
from tests.support import DEVICE, ROOT, plain_logprob, tiny_model
from tests.support.edit_oracle import (
    ENDINGS,
    PREFIX,
    blocks_of,
    located,
    on_the_scale,
    random_vector,
    request_with,
    runner_of,
    texts_after,
)
from tests.support.families import WITH_STREAMS_OR_SHARED_KEYS
from tests.support.mixed_precision import in_mixed
from tests.support.word_oracle import (
    FAMILIES,
    RUNTIME,
    causal_oracle,
    centred,
    masked_oracle,
    saved,
    spare_the_trees_proof,
    tiny_masked,
    word_pieces,
)

STEP = 1e-3
# The first two need no token of a word to be read, and the others do.
WEIGHTS = np.array([[1, -1, 0, 0], [-2, 2, 0, 0], [1, 0, 1, -2], [0, 1, -2, 1]])
CONTRASTS = [
    {"red": 1, "blue": -1},
    {"redder": 0.5, "dark": 0.5, "red": -1},
    {"dark": 1, "red": -1},
]
NAMES = {
    frame.format(name): (frame.index("{"), frame.index("{") + len(name))
    for frame in ("i think {} is", "{} is", "we call {}")
    for name in ("dark", "dark slate")
}

needs_packing = pytest.mark.skipif(not onednn.can_pack(torch.float32), reason="needs oneDNN")


def adding(network, layer, name, vector):
    """A plain hook, which gives the first row's tokens the vector, or each row its own."""

    def add(_, given):
        hidden, vectors = given[0].clone(), torch.as_tensor(vector, device=given[0].device)
        rows = hidden if hidden.dim() == 3 else hidden[0]  # Gemma 3n's first stream.
        rows[:, name] += vectors[..., None, :]
        return hidden, *given[1:]

    return blocks_of(network)[layer].register_forward_pre_hook(add)


def slope(network, layer, name, direction, read):
    """How `read()` moves under two small edits of opposite signs."""
    values = []
    for sign in (1, -1):
        with adding(network, layer, name, sign * STEP * direction):
            values.append(np.array(read()))
    return (values[0] - values[1]) / (2 * STEP)


@torch.no_grad()
def plain_effects(network, text, directions):
    """(readouts, layers): the slope in each layer's direction. A row has one edit and ending."""
    rows = [(*text.before, *ending, 1, 1)[: len(text.before) + 2] for ending in ENDINGS]
    tokens, effects = torch.tensor(rows * 2, device=network.device), []
    for layer, direction in enumerate(directions):
        vectors = np.repeat([STEP * direction, -STEP * direction], len(rows), axis=0)
        with adding(network, layer, text.name, vectors):
            logits = network(tokens, use_cache=False).logits[:, len(text.before) - 1 :]
        scores = [
            float(predicted[range(len(ending)), list(ending)].sum())
            for predicted, ending in zip(logits.double().log_softmax(-1), ENDINGS * 2, strict=True)
        ]
        effects.append(WEIGHTS @ np.subtract(*np.reshape(scores, (2, -1))) / (2 * STEP))
    return np.transpose(effects)


def gradients_of(runner, layers, texts):
    asked = Gradients({}, range(layers), WEIGHTS.tolist())
    chunks = runner.differentiate(Spelt(texts, ENDINGS, None), asked)
    found = {index: each for chunk in chunks for index, each in chunk.items()}
    return np.stack([found[index] for index in range(len(texts))])


def assert_close(found, expected):
    assert np.abs(expected).max() > 0.01
    assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected)


def assert_equal_small_edits(runners, network):
    layers, texts = len(blocks_of(network)), texts_after(PREFIX)[1:]
    directions = np.stack([random_vector(layer) for layer in range(layers)])
    expected = np.array([plain_effects(network, text, directions) for text in texts])
    for runner in runners:
        assert_close((gradients_of(runner, layers, texts) * directions).sum(axis=-1), expected)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [*FAMILIES, *WITH_STREAMS_OR_SHARED_KEYS],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_every_family_in_float32_and_mixed(tokenizer, tmp_path, monkeypatch, kind, settings):
    spare_the_trees_proof(monkeypatch, kind, settings)
    network = tiny_model(kind, **settings).to(DEVICE)
    for weight in network.parameters():  # Mixed then rounds no weight.
        weight.data = weight.data.bfloat16().float()
    narrow = CausalRunner(in_mixed(network, tmp_path), tokenizer)
    narrow.prepare(32, 32)
    with mixed.unrounded():
        assert_equal_small_edits([runner_of(network, 32), narrow], network)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "mixtral"])
def test_bfloat16_products_only_round_the_gradient(tokenizer, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(mixed, "has_bfloat16", lambda device: True)
    runner = CausalRunner(in_mixed(tiny_model(kind, num_key_value_heads=4), tmp_path), tokenizer)
    runner.prepare(32, 32)
    rounded = gradients_of(runner, 2, texts_after(PREFIX))
    with mixed.unrounded():
        exact = gradients_of(runner, 2, texts_after(PREFIX))
    assert 0 < np.linalg.norm(rounded - exact) < 0.1 * np.linalg.norm(exact)


@pytest.mark.parametrize("dropped", ["mlp", "self_attn.k_proj"])
def test_a_dropped_path_is_refused_and_would_fail_the_test(monkeypatch, dropped):
    network = tiny_model("llama").to(DEVICE)
    runner = runner_of(network)
    part = runner.engine.decoder.body.layers[0].get_submodule(dropped)
    part.register_forward_hook(lambda _, __, output: output.detach())
    with pytest.raises(api.Refused, match="differs from small real edits"):
        gradients_of(runner, 2, texts_after(PREFIX))
    monkeypatch.setattr("grounding.models.local.word_runner.prove_gradients", lambda *_: None)
    with pytest.raises(AssertionError):
        assert_equal_small_edits([runner], network)


@needs_packing
def test_a_packed_product_never_leaves_its_path_out(monkeypatch):
    monkeypatch.setattr(kernels, "needs_gradient", lambda _: False)
    with pytest.raises(api.Refused, match="no backward pass"):
        gradients_of(runner_of(tiny_model("gpt2")), 2, texts_after(PREFIX))


def test_a_gradient_that_is_not_finite_is_an_error():
    runner = runner_of(tiny_model("llama").to(DEVICE))
    gradients_of(runner, 2, texts_after(PREFIX))
    runner.engine.decoder.body.norm.register_forward_hook(
        lambda _, __, output: output + (output - output).sqrt()
    )
    with pytest.raises(GroundingError, match="gradients are not finite"):
        gradients_of(runner, 2, texts_after(PREFIX))


@needs_packing
def test_one_small_pass_serves_all_readouts_and_goes_back_no_further_than_asked(monkeypatch):
    runner = runner_of(tiny_model("llama", num_hidden_layers=4))
    gradients_of(runner, 1, texts_after(PREFIX))
    forward, back = [], []
    first = runner.engine.decoder.body.layers[1].mlp
    first.register_forward_hook(
        lambda _, __, out: forward.append((out.shape[1], out.requires_grad))
    )
    transposed = onednn.transposed

    def counted(rows, packed):
        back.append(rows.shape[:-1])
        return transposed(rows, packed)

    monkeypatch.setattr(onednn, "transposed", counted)
    asked = Gradients({}, (3, 2), [[1, -1]] * 5)
    runner.chunk_tokens = 8 * 30
    list(runner.differentiate(Spelt(texts_after(PREFIX)[:1] * 30, ENDINGS[:2], None), asked))
    assert forward == [(len(PREFIX), False)] + [(30, False)] * 3
    assert len(back) == 3 * 2 * 7  # Passes, blocks and their matrices.
    assert set(back) == {(5, 1, 30), (5, 1, 10)}


def network_of(is_masked, tokenizer):
    """With its tokenizer, and a word's score by a plain pass."""
    if is_masked:
        return tiny_masked(), word_pieces(), masked_oracle
    return tiny_model("gpt2", len(tokenizer)), tokenizer, causal_oracle


def name_in(tokenizer, text, start, end):
    encoded = tokenizer(text)
    return slice(encoded.char_to_token(start), encoded.char_to_token(end - 1) + 1)


@pytest.mark.parametrize("precision", ["float32", "mixed"])
@pytest.mark.parametrize("is_masked", [False, True])
def test_contrasts_of_a_checkpoint(tokenizer, tmp_path, is_masked, precision):
    network, tokenizer, oracle = network_of(is_masked, tokenizer)
    model = api.Causal(name=saved(network, tokenizer, tmp_path), precision=precision)
    with mixed.unrounded():
        found = contrast_gradients(model, NAMES, CONTRASTS, [1, 0], api.Runtime(**RUNTIME))
    assert (found.dtype, found.shape) == (np.float32, (len(NAMES), len(CONTRASTS), 2, 32))
    for gradients, (text, span) in zip(found, NAMES.items(), strict=True):

        def read(text=text):
            scores = {w: oracle(network, tokenizer, text, w) for each in CONTRASTS for w in each}
            return [sum(each[word] * scores[word] for word in each) for each in CONTRASTS]

        name, direction = name_in(tokenizer, text, *span), random_vector(0)
        expected = [slope(network, layer, name, direction, read) for layer in (1, 0)]
        assert_close(gradients @ direction, np.transpose(expected))


@pytest.mark.parametrize("is_masked", [False, True])
def test_words_under_real_edits(tokenizer, is_masked):
    network, tokenizer, oracle = network_of(is_masked, tokenizer)
    first, donor, *_ = NAMES
    words, vector = ["red", "redder", "blue", "red"], random_vector(0)
    edits = Edits({first: [Add(1, vector, 2), Swap(1, (donor,))], donor: []}, NAMES)
    found = score_words_edited(api.InMemory(network, tokenizer), edits, words, api.Runtime())
    assert found[donor].shape == (0, len(words))

    def state_of(text):
        tokens = torch.tensor([tokenizer.encode(text + " [MASK]." * is_masked)])
        states = network(tokens, output_hidden_states=True).hidden_states[1].detach()
        return states[0, name_in(tokenizer, text, *NAMES[text])].mean(dim=0)

    for scores, shift in zip(
        found[first], [2 * vector, state_of(donor) - state_of(first)], strict=True
    ):
        with adding(network, 1, name_in(tokenizer, first, *NAMES[first]), shift):
            expected = [oracle(network, tokenizer, first, word) for word in words]
        assert centred(scores) == pytest.approx(centred(expected), abs=1e-3)


def mean_of(logprobs, values):
    return np.exp(logprobs) @ values / np.exp(logprobs).sum()


@pytest.mark.parametrize("chat", [False, True])
def test_a_scale_after_examples(tokenizer, monkeypatch, chat):
    template = "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}"
    template += "{% if add_generation_prompt %}assistant:{% endif %}"
    monkeypatch.setattr(tokenizer, "chat_template", template)
    network, values, direction = tiny_model("llama", len(tokenizer)), [0, 2, 10], random_vector(0)
    model = api.InMemory(network, tokenizer, chat=chat)
    asked = prepare(model, request_with(lambda _: []))
    readout = ScaleReadout(replace(asked, edits=None), asked.names, values)
    (found,) = scale_gradients(model, [readout], [0, 1], api.Runtime(**RUNTIME), "")
    assert all(weight.requires_grad and weight.grad is None for weight in network.parameters())
    expected = []
    for query in asked.queries:
        tokens, name = located(model, asked, query)
        tokens += tokenizer.encode(asked.suffix)

        def read(tokens=tokens):
            plain = partial(plain_logprob, network, tokens)
            return mean_of(on_the_scale(model, asked, plain, chat), values)

        expected.append([slope(network, layer, name, direction, read) for layer in (0, 1)])
    assert_close(found @ direction, np.array(expected))


def test_a_masked_model_on_a_scale():
    network, tokenizer, vector = tiny_masked(), word_pieces(), random_vector(0)
    model, runtime = api.InMemory(network, tokenizer), api.Runtime(**RUNTIME)
    prefix, query, labels = "we call red 1. ", "i think dark slate is", ("1", "blue", "redder")
    request = api.Request(prefix, (query,), (), labels, Weighted(), seed=0)
    edited = replace(request, edits=Edits({query: [Add(1, vector)]}, NAMES))
    (plain,), (moved,) = answer_all(model, [request, edited], runtime, "")
    (found,) = scale_gradients(model, [ScaleReadout(request, NAMES, [1, 2, 3])], [1], runtime, "")

    def read():
        return [masked_oracle(network, tokenizer, prefix + query, label) for label in labels]

    name = name_in(tokenizer, prefix + query, *(len(prefix) + end for end in NAMES[query]))
    assert [answer.logprob for answer in plain] == pytest.approx(read(), abs=1e-3)
    with adding(network, 1, name, vector):
        assert [answer.logprob for answer in moved] == pytest.approx(read(), abs=1e-3)
    expected = slope(network, 1, name, vector, lambda: mean_of(read(), [1, 2, 3]))
    assert found[0, 0] @ vector == pytest.approx(expected, rel=0.01)


def test_gradients_are_planned_cached_and_read_again_without_torch(tiny, tmp_path):
    model, planner = api.Causal(name=str(tiny)), Planner(tmp_path)
    rehearsed = contrast_gradients(
        model, NAMES, CONTRASTS, [1], api.Runtime(tmp_path, "cpu", planner)
    )
    assert planner.work[0].new == len(NAMES) < planner.work[0].tokens_read
    found = contrast_gradients(model, NAMES, CONTRASTS, [1], api.Runtime(tmp_path, "cpu"))
    assert rehearsed.shape == found.shape
    script = f"""import pathlib, sys
from grounding.models.local.causal import Causal
from grounding.models.steering import contrast_gradients
from grounding.runs.study import Runtime
runtime = Runtime(pathlib.Path({str(tmp_path)!r}))
found = contrast_gradients(Causal(name={str(tiny)!r}), {NAMES}, {CONTRASTS}, [1], runtime)
assert found.tolist() == {found.tolist()} and "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-"], input=script, text=True, check=True, cwd=ROOT)


def test_every_part_of_a_gradient_is_in_the_key_and_bad_ones_are_refused(tiny):
    model, moved = api.Causal(name=str(tiny)), dict.fromkeys(NAMES, (0, 1))
    variants = [
        (NAMES, CONTRASTS, [0]),
        (NAMES, CONTRASTS, [1]),
        (NAMES, CONTRASTS[::-1], [0]),
        (moved, CONTRASTS, [0]),
    ]
    requests = [contrast_request(model, *each) for each in variants]
    requests.append(replace(requests[0], gradients=None))
    assert len({request.key(None) for request in requests}) == len(requests)
    for asked, contrasts, layers, message in [
        (model, [{"red": 1, "blue": 1}], [0], "sum to 0"),
        (model, CONTRASTS, [0, 0], "each once"),
        (model, CONTRASTS, [2], "reads layer 2"),
        (api.Api(name="any", base_url="http://127.0.0.1:9/v1"), CONTRASTS, [0], "be steered"),
    ]:
        with pytest.raises(GroundingError, match=message):
            contrast_gradients(asked, NAMES, contrasts, layers, api.Runtime(**RUNTIME))
