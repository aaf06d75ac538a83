"""Checkpoints whose states are easy to get wrong, and states that an earlier version got wrong."""

import json
import logging
import shutil

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from transformers import AutoConfig, AutoModel, BertTokenizer, ByT5Tokenizer, T5EncoderModel

from grounding.api import (
    Causal,
    GroundingError,
    LanguageModel,
    Runtime,
    State,
    WordVectors,
)
from grounding.models import hub
from grounding.models.cache import StateStore
from grounding.models.interface import StateRequest
from grounding.models.representing import represent
from grounding.report.presenter import findings_of
from grounding.runs.folder import Run
from grounding.text.sentences import say
from tests.support import ROOT, tiny_model
from tests.support.findings import caveats_of, reason_of
from tests.support.state_oracle import (
    CARRIERS,
    NAMES,
    assert_plain,
    plain_states,
    saved,
    states_of,
    tiny_encoder,
)

SMALL = {"hidden_size": 32, "intermediate_size": 16, "num_hidden_layers": 2}
SMALL |= {"num_attention_heads": 2}
WORDS = ("Red", "dark Red", "Slate blue grey")


@pytest.fixture(scope="module")
def letters():
    """A cased tokenizer that spells with Latin letters, and knows no others."""
    alphabet = [*map(chr, range(33, 127)), "é"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *alphabet]
    pieces += [f"##{letter}" for letter in alphabet]
    return BertTokenizer({piece: i for i, piece in enumerate(pieces)}, do_lower_case=False)


def neo(tokenizer, window):
    layers = [[["global", "local"], 1]]
    return tiny_model("gpt_neo", len(tokenizer), attention_types=layers, window_size=window)


@pytest.mark.parametrize("window", [256, 40])
def test_a_window_that_counts_rows_changes_no_state(tmp_path, tokenizer, window):
    body, names = neo(tokenizer, window), tuple(f"{i} dark red {i}" for i in range(90))
    model = saved(tmp_path, body, tokenizer)
    found = states_of(model, names, carriers=CARRIERS[:1])
    expected = [plain_states(body.base_model, model.tokenizer, n, CARRIERS[0]) for n in names]
    np.testing.assert_allclose(found, expected, atol=2e-3)


def embedder(folder, letters, kind="bert", reader=None, pooling="mean", dense=None, **settings):
    if kind == "llama":
        body = tiny_model(kind, len(letters), tie_last_hidden_states=False).base_model
    else:
        body = tiny_encoder(kind, len(letters))
    saved(folder / "body", T5EncoderModel(body.config) if kind == "t5" else body, letters)
    steps = [modules.Transformer(str(folder / "body")), modules.Pooling(32, pooling)]
    steps += [modules.Dense(32, 32, **dense)] if dense is not None else []
    built = SentenceTransformer(modules=steps, **settings)
    built.save(str(folder / "m"), create_model_card=False, safe_serialization=dense != {})
    if reader:
        (folder / "m" / "sentence_bert_config.json").write_text(json.dumps(reader))
    return Causal(name=str(folder / "m"))


def as_released(model, cache, names, **facts):
    """Fill the cache with ones, as states that came with the facts of version 0.1.0."""
    request = StateRequest(names, CARRIERS)
    store = StateStore(model, cache, request.key(model.state_identity()), request)
    store.add(dict.fromkeys(names, State(np.ones((1, 32), np.float32))), facts)


@pytest.mark.parametrize(
    ("was_right", "recipe"),
    [
        (True, {}),
        (True, {"dense": {}}),
        (True, {"pooling": "weightedmean"}),
        (True, {"kind": "t5"}),
        (False, {"prompts": {"query": "query: "}, "default_prompt_name": "query"}),
        (False, {"reader": {"do_lower_case": True}}),
        (False, {"dense": {"use_residual": True}}),
        (False, {"truncate_dim": 8}),
        (False, {"kind": "llama", "pooling": "lasttoken"}),
    ],
    ids=str,
)
def test_an_embedder_equals_encode_and_keeps_what_was_right(tmp_path, letters, was_right, recipe):
    model = embedder(tmp_path, letters, **recipe)
    expected = SentenceTransformer(model.name).encode(list(WORDS))[:, None]
    assert states_of(model, WORDS) == pytest.approx(expected, abs=1e-5)
    assert abs(states_of(model, WORDS, source="untrained", seed=7) - expected).max() > 1e-3
    as_released(model, tmp_path / "cache", WORDS, reads_carriers=False)
    cached = states_of(model, WORDS, tmp_path / "cache")
    assert cached == pytest.approx(1 if was_right else expected, abs=1e-5)


def test_an_embedder_that_was_read_as_an_encoder_is_read_again(tmp_path, letters, caplog):
    model = embedder(tmp_path, letters)
    as_released(model, tmp_path / "cache", WORDS, reads_carriers=True)
    assert states_of(model, WORDS, tmp_path / "cache") == pytest.approx(states_of(model, WORDS))
    assert "Runs that were stored from them may be wrong" in caplog.text


def test_a_hub_model_stops_if_nothing_can_say_whether_it_is_an_embedder(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(GroundingError, match="Run this once with a connection"):
        assert not hub.Checkpoint("lab/embedder", "0" * 40, is_local=False).modules


def test_only_the_word_vectors_of_names_with_spaces_or_signs_are_dropped(tmp_path):
    rows = [f"{word} {' '.join('2' * 32)}" for word in ("red", "hot", "dog")]
    (tmp_path / "words.txt").write_text("\n".join(rows))
    model, names = WordVectors(path=tmp_path / "words.txt"), ("red", "hot dog")
    as_released(model, tmp_path / "cache", names)
    assert states_of(model, names, tmp_path / "cache")[:, 0, 0].tolist() == [1, 2]


@pytest.mark.parametrize("has_window", [True, False])
def test_a_stored_run_on_doubtful_states_has_no_verdict(tmp_path, monkeypatch, caplog, has_window):
    release = ROOT / "tests" / "released" / "61a39b7"
    (stored,) = release.glob("results/runs/geometry-table-._causal-*")
    config = json.loads((release / "causal" / "config.json").read_text())
    config |= {"window_size": 256} if has_window else {}
    (tmp_path / "causal").mkdir()
    (tmp_path / "causal" / "config.json").write_text(json.dumps(config))
    monkeypatch.chdir(tmp_path)
    with caplog.at_level(logging.WARNING):
        finding = findings_of([Run(shutil.copytree(stored, tmp_path / "run"))])[0]
    on_states = caveats_of(finding).get("stored.wrong_states")
    assert on_states == ({"fault": say("stored.faults.across_sentences")} if has_window else None)
    assert (finding.reply == "cannot tell") or not has_window
    assert (reason_of(finding) == "stored.wrong_states") == has_window
    assert ("Run it again" in caplog.text) == has_window


@pytest.mark.parametrize("kind", ["clip", "siglip"])
def test_of_two_towers_the_text_side_is_read_as_it_was_trained(tmp_path, letters, kind):
    text = SMALL | {"vocab_size": len(letters), "max_position_embeddings": 48}
    vision = SMALL | {"image_size": 8, "patch_size": 4}
    both = AutoModel.from_config(AutoConfig.for_model(kind, text_config=text, vision_config=vision))

    def tower(input_ids, **options):
        padding = 48 - input_ids.shape[1] if kind == "siglip" else 0
        return both.eval().text_model(torch.nn.functional.pad(input_ids, (0, padding)), **options)

    model, runtime = saved(tmp_path, both, letters), Runtime()
    assert_plain(states_of(model), tower, letters)
    represent(model, StateRequest(NAMES, CARRIERS), runtime)
    assert runtime.facts["parameters"] == both.text_model.num_parameters()


def test_xlnet_has_no_window(tmp_path, letters):
    config = AutoConfig.for_model("xlnet", vocab_size=len(letters), d_model=16, n_layer=2, n_head=2)
    body = AutoModel.from_config(config).eval()
    assert_plain(states_of(saved(tmp_path, body, letters)), body, letters)


def test_of_gemma_3ns_streams_the_active_one_is_read(tmp_path, tokenizer):
    sizes = {"vocab_size_per_layer_input": len(tokenizer), "hidden_size_per_layer_input": 8}
    sizes |= {"num_kv_shared_layers": 0, "num_key_value_heads": 2, "head_dim": 8, "laurel_rank": 4}
    body = tiny_model("gemma3n_text", len(tokenizer), **sizes).base_model

    def first_stream(**inputs):
        output = body(**inputs)
        output.hidden_states = [x[0] if x.dim() == 4 else x for x in output.hidden_states]
        return output

    model = saved(tmp_path, body, tokenizer)
    assert_plain(states_of(model), first_stream, model.tokenizer)


def test_a_tokenizer_without_offsets_serves_too(tmp_path):
    tokenizer, body = ByT5Tokenizer(), tiny_encoder("t5", 384)
    found = states_of(saved(tmp_path, body, tokenizer), ("café",), carriers=("A {name}.",))
    with torch.no_grad():
        last = body.encoder(torch.tensor([tokenizer.encode("A café.")])).last_hidden_state
    assert found[0, -1] == pytest.approx(last[0, 2:7].mean(0).numpy(), abs=1e-4)


def test_names_that_hold_an_unknown_token_are_found(tmp_path, letters):
    model = saved(tmp_path, tiny_encoder("bert", len(letters)), letters)
    request = StateRequest(("red", "red 红", "a ж b", "红"), CARRIERS)
    assert represent(model, request, Runtime())["model"].partly_unknown == ["red 红", "a ж b"]


@pytest.mark.parametrize(
    ("gives", "words"),
    [
        (lambda i: State(np.full((1, 3), np.nan)), r"not finite.*State\(None\)"),
        (lambda i: State(np.ones(3)), r"shape \(3,\).*\(layers, width\)"),
        (lambda i: State(np.ones((1, 2 + i))), r"\(1, 3\), and \(1, 2\) for other names"),
        (lambda i: State([[1.0], [1.0, 2.0]]), "no array"),
        (lambda i: np.ones((2, 3)), r"a ndarray\. Give State"),
    ],
)
def test_a_users_model_is_told_what_to_give(gives, words):
    class Own(LanguageModel):
        def represent(self, request):
            return ({index: gives(index)} for index in range(len(request.queries)))

    with pytest.raises(GroundingError, match=words):
        states_of(Own())


def test_a_users_model_is_told_to_yield_dicts():
    class Own(LanguageModel):
        def represent(self, request):
            return dict.fromkeys(range(len(request.queries)), State(np.ones((1, 3))))

    with pytest.raises(GroundingError, match="yield dicts from a query's index to its State"):
        states_of(Own())
