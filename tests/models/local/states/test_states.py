"""The `represent` operation: each kind of model against a plain forward pass, and the cache."""

import json
import threading
from dataclasses import make_dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoTokenizer

from grounding.api import (
    Api,
    Causal,
    GroundingError,
    InMemory,
    Months,
    Ranked,
    Runtime,
    WordVectors,
    evaluate,
)
from grounding.models.interface import Request, StateRequest
from grounding.models.local import weights
from grounding.models.local.states import network
from grounding.models.representing import represent
from tests.support import tiny_model
from tests.support.state_oracle import (
    CARRIERS,
    NAMES,
    assert_plain,
    saved,
    states_of,
    tiny_encoder,
)

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def wordpiece():
    return AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        *((kind, {}) for kind in ("gpt2", "gpt_neox", "llama", "olmo2", "qwen2", "qwen3", "bloom")),
        ("mistral", {"sliding_window": 4}),
        ("mistral", {"sliding_window": 40}),
    ],
)
def test_a_causal_model_gives_the_states_of_a_plain_pass(tmp_path, tokenizer, kind, settings):
    model = tiny_model(kind, len(tokenizer), **settings)
    given = saved(tmp_path, model, tokenizer)
    assert_plain(states_of(given), model.base_model, given.tokenizer)


@pytest.mark.parametrize("kind", ["bert", "roberta", "t5", "bart"])
def test_an_encoder_gives_the_states_of_a_plain_pass(tmp_path, wordpiece, kind):
    model = tiny_encoder(kind, len(wordpiece))
    body = model.get_encoder() if model.config.is_encoder_decoder else model
    assert_plain(states_of(saved(tmp_path, model, wordpiece)), body, wordpiece)


def test_a_sentence_embedder_gives_its_model_cards_vectors():
    tokenizer, model = AutoTokenizer.from_pretrained(MINILM), AutoModel.from_pretrained(MINILM)
    batch = tokenizer(list(NAMES), padding=True, return_tensors="pt")
    with torch.no_grad():
        summed = (model(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1)
    expected = torch.nn.functional.normalize(summed).numpy()
    assert states_of(Causal(name=MINILM)) == pytest.approx(expected[:, None], abs=1e-5)


def test_a_sentence_embedders_own_modules_are_run_and_hashed(tmp_path, wordpiece):
    body = tiny_encoder("bert", len(wordpiece))
    model = saved(tmp_path / "m", body, wordpiece)
    kinds = {"": "Transformer", "1": "Pooling", "2": "Dense"}
    modules = [
        {"name": k, "path": path, "type": f"sentence_transformers.models.{k}"}
        for path, k in kinds.items()
    ]
    dense = {"in_features": 32, "out_features": 5, "bias": False}
    files = {
        "modules.json": modules,
        "1/config.json": {"embedding_dimension": 32, "pooling_mode": "cls"},
        "2/config.json": dense | {"activation_function": "torch.nn.modules.activation.Tanh"},
    }
    for name, content in files.items():
        (tmp_path / "m" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "m" / name).write_text(json.dumps(content))
    with torch.no_grad():
        first = body(**wordpiece("dark red", return_tensors="pt")).last_hidden_state[:, 0]
    for weight in torch.randn(2, 5, 32) / 10:
        save_file({"linear.weight": weight}, tmp_path / "m" / "2" / "model.safetensors")
        found = states_of(model, ("dark red",), tmp_path / "cache")
        assert found[0] == pytest.approx((first @ weight.T).tanh().numpy(), abs=1e-5)


def test_a_model_in_memory_is_read_and_left_unchanged(tokenizer):
    model = tiny_model("gpt2", len(tokenizer)).train()
    found = states_of(InMemory(model, tokenizer), pooling="last")
    assert model.training
    assert_plain(found, model.eval().base_model, tokenizer, last=True)


def test_batches_change_no_state(tiny, monkeypatch):
    model = Causal(name=str(tiny))
    together = states_of(model)
    monkeypatch.setattr(network, "_CPU_TOKENS", 1)
    alone = np.concatenate([states_of(model, (name,)) for name in NAMES])
    assert together == pytest.approx(alone, abs=1e-4)


def test_a_name_is_never_a_causal_models_first_token(tiny, tokenizer):
    found = states_of(Causal(name=str(tiny)), ("dark red",), carriers=("{name}",))
    tokens = torch.tensor([[tokenizer.eos_token_id, *tokenizer.encode("dark red")]])
    with torch.no_grad():
        last_layer = AutoModel.from_pretrained(tiny)(tokens).last_hidden_state[0, 1:].mean(0)
    assert found[0, -1] == pytest.approx(last_layer.numpy(), abs=1e-4)


def test_the_rungs_are_the_input_embeddings_and_seeded_random_weights(tiny, tokenizer):
    model = Causal(name=str(tiny))
    table = AutoModel.from_pretrained(tiny).get_input_embeddings().weight.detach().numpy()
    expected = [[table[tokenizer.encode(f" {name}")].mean(axis=0)] for name in NAMES[:4]]
    assert states_of(model, NAMES[:4], source="embeddings") == pytest.approx(
        np.array(expected), abs=1e-6
    )
    first, other, again = (states_of(model, source="untrained", seed=seed) for seed in (1, 2, 1))
    assert (first == again).all()
    assert first.shape == states_of(model).shape
    assert min(np.abs(first - x).mean() for x in (other, states_of(model))) > 0.1


def test_unreadable_names_have_no_state_and_long_ones_are_refused(tmp_path, wordpiece):
    model = saved(tmp_path, tiny_encoder("bert", len(wordpiece)), wordpiece)
    names = ("Turkey", "turkey", "\u200b", "🦜", "[MASK]")
    readings = represent(model, StateRequest(names, CARRIERS), Runtime())["model"].readings
    assert list(readings) == ["Turkey", "turkey", "[MASK]"]
    assert readings["Turkey"] == readings["turkey"]
    with pytest.raises(GroundingError, match="has 607 tokens, but the model holds 512"):
        states_of(model, ("red " * 600,))


def test_the_cache_keeps_each_name_and_mends_itself(tiny, tmp_path):
    def counts(names, **settings):
        runtime = Runtime(tmp_path, "cpu")
        represent(Causal(name=str(tiny)), StateRequest(names, CARRIERS, **settings), runtime)
        return runtime.facts["computed"], runtime.facts["cached"]

    assert counts(NAMES[:4]) == (3 * 4, 0)
    assert counts(NAMES[2:]) == (3 * 3, 3 * 2)
    expected = states_of(Causal(name=str(tiny)))
    assert states_of(Causal(name=str(tiny)), cache=tmp_path) == pytest.approx(expected, abs=1e-4)
    shard = min(tmp_path.rglob("*.npy"), key=lambda path: path.name)
    shard.write_bytes(shard.read_bytes()[:-4] + b"oops")
    assert counts(NAMES) == (4, 3 * 7 - 4)
    assert counts(NAMES, seed=1) == (7, 2 * 7)
    assert counts(NAMES, pooling="last") == (3 * 7, 0)


def test_word_vectors_are_looked_up_whole_and_then_word_by_word(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("red 1 0\ndark 0 2\nNew_York 5 5\nnew 9 9\nyork 9 9\n")
    names = ("Red", "dark red", "New York", "dark-red", "light red")
    assert states_of(WordVectors(path=path), names)[:, 0].tolist() == [
        [1, 0],
        [0.5, 1],
        [5, 5],
        [0.5, 1],
    ]


SPACED = {"hot dog": [0, 7], "hot": [1, 0], "dog": [0, 1], "route 66": [0.5, 3], "c": [2, 2]}


@pytest.mark.parametrize("ending", [None, b"", b"\n"], ids=["text", "gensim", "word2vec"])
def test_a_key_keeps_its_spaces_and_a_name_its_signs(tmp_path, ending):
    path = tmp_path / "vectors"
    if ending is None:
        path.write_text("".join(f"{key} {x} {y}\n" for key, (x, y) in SPACED.items()))
    else:
        entries = (f"{k} ".encode() + np.float32(v).tobytes() + ending for k, v in SPACED.items())
        path.write_bytes(b"5 2\n" + b"".join(entries))
    unread = ("route", "C♯", "C#", "C++", "c-", "hot & dog")
    names = (*SPACED, "dog (hot)", *unread)
    (states,) = WordVectors(path=path).represent(StateRequest(names, ("{name}",), "mean"))
    read = [state.vectors[0].tolist() for state in states.values() if state.vectors is not None]
    assert read == [*SPACED.values(), [0.5, 0.5]]
    assert "'hot dog', 'hot'" in WordVectors(path=path).on_unread_names()


def test_floats_that_look_like_a_word_are_no_part_of_a_key(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(3000, 4)).astype("<f4")
    entries = (b"w%d " % i + vector.tobytes() for i, vector in enumerate(vectors))
    (path := tmp_path / "v.bin").write_bytes(b"3000 4\n" + b"".join(entries))
    names = tuple(f"w{i}" for i in range(3000))
    assert (states_of(WordVectors(path=path), names)[:, 0] == vectors).all()


class Embeddings(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen += body["input"]
        data = [{"index": i, "embedding": [len(text), 1]} for i, text in enumerate(body["input"])]
        if body["model"] == "gemini":
            del data[0]["index"]
        if body["model"] == "unnumbered":
            data = [{"embedding": entry["embedding"]} for entry in reversed(data)]
        content = json.dumps(
            {"data": data[1:] if body["model"] == "lossy" else data[::-1]}
        ).encode()
        self.send_response(
            400 if body["model"] == "chatty" or "embeddings" not in self.path else 200
        )
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def test_an_embeddings_api_is_asked_for_each_name_once(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.seen, address = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        names = tuple("x" * length for length in range(1, 41))
        try:
            for _ in range(2):
                found = states_of(Api(name="m", base_url=address), names, tmp_path)
                assert found[:, 0, 0].tolist() == list(range(1, 41))
            assert sorted(server.seen) == sorted(names)
            for name in ("gemini", "unnumbered"):
                assert (states_of(Api(name=name, base_url=address), names) == found).all()
            for name, words in (("lossy", "one vector for each"), ("chatty", "an embedding model")):
                with pytest.raises(GroundingError, match=words):
                    states_of(Api(name=name, base_url=address), names)
        finally:
            server.shutdown()


def test_one_load_serves_answers_and_the_states_of_a_whole_sweep(tmp_path, tokenizer, monkeypatch):
    body = tiny_model("llama", len(tokenizer))
    model = saved(tmp_path / "m", body, tokenizer)
    loads = Mock(wraps=weights.load_weights)
    monkeypatch.setattr(weights, "load_weights", loads)

    def scores(seed):
        return evaluate(model, Months(shots=3), decoding=Ranked(), limit=1, out=tmp_path / seed)

    before, runtime = scores("a"), Runtime(None, "cpu")
    for names in (NAMES[:2], NAMES[2:]):
        represent(model, StateRequest(names, CARRIERS), runtime)
    assert_plain(states_of(model), body.base_model, model.tokenizer)
    assert scores("b").items == before.items
    assert loads.call_count == 1
    assert runtime.facts["parameters"] == before.facts["parameters"] == body.num_parameters()


def test_a_size_comes_from_the_config_whatever_holds_the_weights(tokenizer):
    model = tiny_model("llama", len(tokenizer))
    size = model.num_parameters()
    for layer in model.model.layers:  # As GPTQ does, which keeps its weights in buffers.
        weight = layer.mlp.up_proj._parameters.pop("weight")
        layer.mlp.up_proj.register_buffer("weight", weight.data)
    assert model.num_parameters() < size
    assert InMemory(model, tokenizer).load("cpu")["parameters"] == size


@pytest.mark.parametrize(
    "given", [StateRequest(NAMES, CARRIERS), Request("p", NAMES, (), ("a",), Ranked(), 0)]
)
def test_a_new_field_of_a_request_joins_its_key_unless_it_is_the_default(given):
    longer = make_dataclass("Longer", [("dose", float, 0.0)], bases=(type(given),), frozen=True)
    assert longer(**vars(given)).key(None) == given.key(None)
    assert longer(**vars(given), dose=1.0).key(None) != given.key(None)
