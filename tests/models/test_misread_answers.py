"""Answers and states that are easily misread, and what old caches keep. All is synthetic."""

import json
import math
import shlex
from dataclasses import replace

import numpy as np
import pytest
import torch
from accelerate.utils import send_to_device

from grounding import api
from grounding.cli.arguments import parse_override
from grounding.instruments.rating.agreement import mean_rating
from grounding.instruments.rating.angles import IS_AN_ANGLE
from grounding.models.answering import answer_all, prepare
from grounding.models.cache import AnswerStore, StateStore
from grounding.models.decoding import Weighted
from grounding.models.interface import State, StateRequest
from grounding.models.local.engine.choice import EngineChoice
from grounding.models.local.engine.proof import Proof
from grounding.models.local.states.network import Network
from tests.support import tiny_model
from tests.support.families import WITH_STREAMS_OR_SHARED_KEYS
from tests.support.raters import Rater, guessing
from tests.support.repliers import TEMPLATE, tokenizer_of

pytestmark = pytest.mark.usefixtures("blank_figures")

TO_NINE = tuple(map(str, range(1, 10)))
OLD_LOCAL, OLD_API = {"engine": "tree"}, {"engine": "api", "replies_checked": True}


def is_reused(model, request, answers, provenance, cache):
    request = prepare(model, request)
    key = request.key(model.identity())
    AnswerStore(model, cache, key, request).add({request.queries[0]: answers}, provenance)
    return bool(AnswerStore(model, cache, key, request).known)


@pytest.mark.parametrize("kind", ["local", "completions", "chat"])
@pytest.mark.parametrize(
    ("labels", "cached", "is_right"),
    [
        (TO_NINE, {"4": 0.5, "5": 0.499}, True),
        (TO_NINE, {"1": 0.99, "9": 0.01}, False),  # It may have been a 10.
        (TO_NINE, {"2": 0.1}, False),  # The rest may have been spelt otherwise.
        (TO_NINE, {"2": 0.9, "3": 0.2}, False),
        (("negative", "positive"), {"negative": 0.01, "positive": 0.01}, False),
        (("negative", "positive"), {"negative": 0.9, "positive": 0.1}, "unless by first tokens"),
    ],
)
def test_older_ratings_are_kept_where_they_are_right(
    tiny, tmp_path, kind, labels, cached, is_right
):
    model, old = api.Causal(name=str(tiny)), OLD_LOCAL
    if kind != "local":
        model, old = api.Api(name="m", endpoint=kind), OLD_API
    request = api.Request("", ("Oak:",), (), labels, Weighted(), 0)
    answers = [api.Answer(text, text, math.log(p)) for text, p in cached.items()]
    expected = is_right if isinstance(is_right, bool) else kind != "chat"
    assert is_reused(model, request, answers, old, tmp_path / "old") == expected
    assert is_reused(model, request, answers, old | {"answers_read_whole": True}, tmp_path / "new")


def test_older_answers_after_two_start_tokens_or_with_no_end_are_not_kept(tmp_path):
    from tokenizers.processors import TemplateProcessing

    tokenizer = tokenizer_of((), TEMPLATE.replace("<end>", ""))
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        "<end> $A", None, [("<end>", 0)]
    )
    network = tiny_model("llama", len(tokenizer))
    base, chat = (api.InMemory(network, tokenizer, chat=chat) for chat in (False, True))
    for number, (model, query, decoding, text, raw, is_right) in enumerate(
        [
            (base, "<end>Oak:", api.Greedy(), "a", "a", False),
            (base, "<b>Oak:", api.Greedy(), "a", "a", True),
            (chat, "Oak:", api.Ranked(), "a", "a", False),
            (chat, "Oak:", api.Ranked(), "a", "a<user>", True),
            (chat, "Oak:", api.Greedy(), "a<user>b", "a<user>b", False),
            (chat, "Oak:", api.Greedy(), "a", "a", True),
        ]
    ):
        request, answers = api.Request("", (query,), (), ("a",), decoding, 0), [(text, raw, -1.0)]
        assert is_reused(model, request, answers, OLD_LOCAL, tmp_path / str(number)) == is_right


def test_a_refused_checkpoint_is_refused_whatever_an_older_cache_holds(tokenizer, tmp_path):
    tiny_model("gpt2", len(tokenizer)).save_pretrained(folder := tmp_path / "judge")
    tokenizer.save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    config["architectures"] = ["GPT2ForSequenceClassification"]
    (folder / "config.json").write_text(json.dumps(config))
    model, request = api.Causal(name=str(folder)), api.Request("", ("A",), (), (), api.Greedy(), 0)
    assert not is_reused(model, request, [("b", "b", -1.0)], OLD_LOCAL, tmp_path)
    with pytest.raises(api.Refused, match="GPT2ForSequenceClassification"):
        answer_all(model, [request], api.Runtime(tmp_path), "")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("spread", [0.02, 0.3])
def test_rounding_does_not_decide_whether_a_model_is_causal(dtype, spread):
    from transformers import AutoConfig, AutoModel

    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 97}
    shape |= {"intermediate_size": 48, "initializer_range": spread}
    for kind, own, is_causal in (
        ("mixtral", {"num_key_value_heads": 2}, True),
        ("bert", {"is_decoder": True}, True),
        ("bert", {}, False),
    ):
        torch.manual_seed(0)
        network = AutoModel.from_config(AutoConfig.for_model(kind, **shape, **own), dtype=dtype)
        assert Network(network).is_causal == is_causal


def test_rounding_that_depends_on_later_tokens_is_not_reading_both_ways():
    network = tiny_model("llama")
    network.model.layers[0].mlp.register_forward_hook(
        lambda _, __, output: output * (1 + 1e-3 * output[:, -1:].sign())
    )
    assert Network(network).is_causal


def test_older_states_of_experts_are_kept_unless_a_name_came_first(tokenizer, tmp_path):
    model = api.InMemory(tiny_model("mixtral", len(tokenizer), num_key_value_heads=2), tokenizer)
    first = StateRequest(("oak",), ("{name} is here.",))
    for request, is_right in ((first, False), (replace(first, carriers=("See {name}.",)), True)):
        place = model, tmp_path, request.key(model.state_identity()), request
        StateStore(*place).add({"oak": State(np.ones((1, 2)))}, {"states_checked": True})
        assert bool(StateStore(*place).known) == is_right


@pytest.mark.parametrize(("kind", "settings"), WITH_STREAMS_OR_SHARED_KEYS)
def test_the_tree_serves_gemma_3n_and_4(kind, settings):
    assert EngineChoice(tiny_model(kind, **settings)).engine_for(32, 32).name == "tree"


def test_the_places_of_kept_logits_stay_off_the_first_device():
    """accelerate moves each tensor among a model's arguments to its first device."""
    network, kept = tiny_model("llama"), []
    network.register_forward_pre_hook(
        lambda _, __, given: kept.append(send_to_device(given, "meta")["logits_to_keep"]),
        with_kwargs=True,
    )
    Proof(network, 24)
    assert kept == [[*range(7), *range(17, 24)]]


@pytest.mark.parametrize("is_in_root", [True, False])
def test_a_static_embedder_gives_sentence_transformers_vectors(tmp_path, is_in_root):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Normalize, StaticEmbedding

    torch.manual_seed(0)
    table = StaticEmbedding(tokenizer_of(()), embedding_dim=6)
    table.save_in_root = is_in_root
    peer, names = SentenceTransformer(modules=[table, Normalize()], device="cpu"), ["oak", "an elm"]
    peer.save(str(tmp_path / "static"), create_model_card=False)
    model = api.Causal(name=str(tmp_path / "static"))
    assert api.states(model, names, out=tmp_path)[:, 0] == pytest.approx(peer.encode(names))
    with pytest.raises(api.Refused, match="study=geometry"):
        api.rate(model, api.Pitch(), out=tmp_path)


def test_sampled_ratings_that_tie_stay_tied():
    rng = np.random.default_rng(0)
    ratings = rng.integers(1, 4, (5, 60)).astype(float)
    ratings[:, :10] = 2.0
    ratings[rng.integers(5, size=30), np.arange(0, 60, 2)] = np.nan  # These were examples.
    plain, found = np.nanmean(ratings, axis=0), mean_rating(ratings)
    assert len(set(zip(plain, found, strict=True))) == len(set(plain))


def places(folder, longitudes, **settings):
    rng = np.random.default_rng(0)
    rows = [f"spot{n}x,{rng.uniform(-60, 60):.1f},{x:.1f}" for n, x in enumerate(longitudes)]
    (folder / "spots.csv").write_text("\n".join(["name,latitude,longitude", *rows]))
    return api.Table(path=str(folder / "spots.csv"), **settings)


@pytest.mark.parametrize(("east", "not_asked"), [(179, {"longitude": IS_AN_ANGLE}), (-60, {})])
def test_a_longitude_is_rated_only_within_half_a_turn(tmp_path, east, not_asked):
    domain = places(tmp_path, np.linspace(-179, east, 20), geometry="sphere")
    run = api.rate(Rater(guessing), domain, examples=0, out=tmp_path)
    assert run.facts.get("not_asked", {}) == not_asked
    assert [*run.facts["axes"], *not_asked] == ["latitude", "longitude"]


def test_a_sphere_is_steered_on_its_latitude_and_a_circle_is_refused(tiny, tmp_path):
    domain = places(tmp_path, np.linspace(-179, 179, 90), geometry="sphere")
    run = api.steer(api.Causal(name=str(tiny)), domain, verdict_only=True, out=tmp_path)
    assert (run.facts["axes"], run.facts["not_asked"]) == (["latitude"], {"longitude": IS_AN_ANGLE})
    with pytest.raises(api.Refused, match="is an angle"):
        api.rate(Rater(guessing), api.Months(), out=tmp_path)


@pytest.mark.parametrize(
    "question", ['Is "{name}" big, or not?', "Is '{name}' big, or not?", 'Say "{name}", now!']
)
def test_the_advice_on_quoting_keeps_a_questions_own_marks(question):
    with pytest.raises(api.GroundingError) as raised:
        parse_override(f"question={question}")
    (typed,) = shlex.split(str(raised.value).partition("two kinds of quotes: ")[2])
    assert parse_override(typed).value() == question
