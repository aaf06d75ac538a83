"""Words' scores after short texts, against plain passes of transformers."""

import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import AutoModel

from grounding import api
from grounding.errors import GroundingError
from grounding.models.interface import Answer
from grounding.models.local.engine import mixed
from grounding.models.local.engine.kernels import PackedLinear
from grounding.models.words import score_words
from grounding.runs.planning import Planner
from tests.support import DEVICE, ROOT, tiny_model
from tests.support.word_oracle import (
    FAMILIES,
    RUNTIME,
    causal_oracle,
    centred,
    masked_oracle,
    saved,
    spare_the_trees_proof,
    tiny_masked,
    with_biases,
    word_pieces,
)

NAMES = ("red", "dark red", "zyx", "dark slate grey")
TEXTS = [frame.format(name) for frame in ("I think {} is", "We call {}") for name in NAMES]
SHORT = ["red", "blue", "green", "dark"]
# Some share their first tokens, and one starts with another word.
WORDS = [*SHORT, "redder", "reddish", "dark blue", "quux"]


def assert_agrees(model, oracle, texts=TEXTS, words=WORDS):
    found = score_words(model, texts, words, api.Runtime(**RUNTIME))
    expected = [[oracle(text, word) for word in words] for text in texts]
    assert centred(found) == pytest.approx(centred(expected), abs=1e-3)


@pytest.mark.parametrize(("kind", "settings"), FAMILIES, ids=[kind for kind, _ in FAMILIES])
def test_every_family_equals_plain_passes(tokenizer, monkeypatch, kind, settings):
    spare_the_trees_proof(monkeypatch, kind, settings)
    network = with_biases(tiny_model(kind, len(tokenizer), **settings)).to(DEVICE)
    model = api.InMemory(network, tokenizer, chunk_tokens=40)
    assert_agrees(model, lambda *pair: causal_oracle(network, tokenizer, *pair), TEXTS[1:6:2])


@pytest.mark.parametrize("words", [SHORT, WORDS, WORDS[-2:]])
@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "esm"])
def test_a_masked_model_gets_a_mask_for_each_piece(kind, words):
    network, tokenizer = tiny_masked(kind).to(DEVICE), word_pieces()
    model = api.InMemory(network, tokenizer, chunk_tokens=20)
    assert_agrees(model, lambda *pair: masked_oracle(network, tokenizer, *pair), words=words)


@pytest.mark.parametrize("precision", ["float32", "mixed"])
def test_checkpoints_in_each_precision(tokenizer, tmp_path, precision):
    causal, masked, pieces = tiny_model("llama", len(tokenizer)), tiny_masked(), word_pieces()
    with mixed.unrounded():
        model = api.Causal(name=saved(causal, tokenizer, tmp_path / "causal"), precision=precision)
        assert_agrees(model, lambda *pair: causal_oracle(causal, tokenizer, *pair))
        name = saved(masked, pieces, tmp_path / "masked")
        for model in (api.Causal(name=name, precision=precision), api.Masked(name=name)):
            assert_agrees(model, lambda *pair: masked_oracle(masked, pieces, *pair))


def test_chinese_words_follow_with_no_space(tokenizer):
    texts, words = ["red很"], ["好", "坏", "不好"]
    causal, masked, pieces = tiny_model("gpt2", len(tokenizer)), tiny_masked(), word_pieces()
    model = api.InMemory(causal, tokenizer)
    assert_agrees(model, lambda *pair: causal_oracle(causal, tokenizer, *pair, ""), texts, words)
    model = api.InMemory(masked, pieces)
    assert_agrees(model, lambda *pair: masked_oracle(masked, pieces, *pair, "。"), texts, words)


def test_a_chat_model_reads_the_plain_text(tokenizer):
    network = tiny_model("gpt2", len(tokenizer))
    model = api.InMemory(network, tokenizer, chat=True)
    assert_agrees(model, lambda *pair: causal_oracle(network, tokenizer, *pair))


def test_logits_that_a_model_changes_by_their_place_take_the_whole_layer(tokenizer):
    network = tiny_model("llama", len(tokenizer))
    network.lm_head.register_forward_hook(lambda _, __, out: out + torch.arange(out.shape[-1]) / 99)
    network.lm_head.quantization_scheme = None  # Packing would drop the hook.
    model = api.InMemory(network, tokenizer)
    assert_agrees(model, lambda *pair: causal_oracle(network, tokenizer, *pair))


def test_short_words_add_no_token_and_need_no_whole_output_layer(tokenizer, monkeypatch):
    model = api.InMemory(tiny_model("gpt2", len(tokenizer)), tokenizer)
    model.load("cpu")
    monkeypatch.setattr(api.InMemory, "load", lambda *_: {})
    score_words(model, TEXTS, SHORT, api.Runtime(devices="cpu"))  # The engine is proven by now.
    rows = {3 * 32: 0, len(tokenizer): 0}

    def count(layer, _, output):
        if isinstance(layer, PackedLinear | torch.nn.Linear) and output.shape[-1] in rows:
            rows[output.shape[-1]] += output.shape[1]

    with torch.nn.modules.module.register_module_forward_hook(count):
        score_words(model, TEXTS, SHORT, api.Runtime(devices="cpu"))
    encoded = tokenizer(TEXTS)["input_ids"]
    starts = {tuple(tokens[: end + 1]) for tokens in encoded for end in range(len(tokens))}
    assert rows[3 * 32] <= 2 * len(starts)
    assert rows[len(tokenizer)] <= 1  # The trial of the few rows.


def test_scores_are_planned_cached_and_read_again_without_torch(tiny, tmp_path):
    model, planner = api.Causal(name=str(tiny)), Planner(tmp_path)
    rehearsed = score_words(model, TEXTS, WORDS, api.Runtime(tmp_path, "cpu", planner))
    assert rehearsed.shape == (len(TEXTS), len(WORDS))
    assert planner.work[0].new == len(TEXTS) < planner.work[0].tokens_read
    first = score_words(model, TEXTS[:3], WORDS, api.Runtime(tmp_path, "cpu"))
    runtime = api.Runtime(tmp_path, "cpu")
    again = score_words(model, [*TEXTS, TEXTS[0]], [*WORDS[::-1], WORDS[0]], runtime)
    assert (runtime.facts["cached"], runtime.facts["computed"]) == (3, len(TEXTS) - 3)
    assert np.array_equal(again[:3, -2::-1], first)
    assert again[-1, -1] == first[0, 0]
    script = f"""import pathlib, sys
from grounding.models.local.causal import Causal
from grounding.models.words import score_words
from grounding.runs.study import Runtime
model = Causal(name={str(tiny)!r})
score_words(model, {TEXTS}, {WORDS}, Runtime(pathlib.Path({str(tmp_path)!r})))
assert model.takes_contrasts and "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


class Counting(api.LanguageModel):
    """Has only `score`, and gives its answers in an order of its own."""

    def score(self, request):
        for index, query in enumerate(request.queries):
            known = [label for label in request.labels[::-1] if label != "unheard"]
            yield {index: [Answer(w, w, -len(w) * len(query) / 4) for w in known]}


def test_a_users_model_is_asked_to_score():
    found = score_words(Counting(), ["a", "abc"], ["long", "no"], api.Runtime())
    assert found.tolist() == [[-1, -0.5], [-3, -1.5]]
    with pytest.raises(GroundingError, match="'unheard'"):
        score_words(Counting(), ["a"], ["no", "unheard"], api.Runtime())
    with pytest.raises(api.Refused, match="no probabilities"):
        score_words(api.LanguageModel(), ["a"], ["no"], api.Runtime())


def test_which_models_take_contrasts(tiny, tmp_path):
    masked, pieces = tiny_masked(), word_pieces()
    name = saved(masked, pieces, tmp_path / "masked")
    bare = AutoModel.from_config(copy.deepcopy(masked.config))
    taking = [api.Causal(name=str(tiny)), api.Causal(name=name), api.Masked(name=name)]
    assert all(m.takes_contrasts for m in [*taking, api.InMemory(masked, pieces), Counting()])
    others = [
        api.Causal(name=str(tiny), chat=True),
        api.Causal(name=saved(bare, pieces, tmp_path / "bare")),
        api.InMemory(bare, pieces),
        api.Api(name="any", base_url="http://127.0.0.1:9/v1"),
        api.LanguageModel(),
    ]
    assert not any(model.takes_contrasts for model in others)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["red", "mauve"], "cannot spell the word 'mauve'"),
        (["red", "\u200b"], "cannot spell the word"),
        (["red", "Red"], "'Red' and 'red' alike"),
        (["red", " "], "is empty"),
        (["red", "red " * 600], "does not fit"),
    ],
)
def test_bad_words_are_refused_before_the_weights_load(tmp_path, words, message):
    name = saved(tiny_masked(), word_pieces(), tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"")
    with pytest.raises(GroundingError, match=message):
        score_words(api.Masked(name=name), TEXTS, words, api.Runtime())
