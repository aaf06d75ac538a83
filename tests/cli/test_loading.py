"""A sweep loads each network once, and reads each published table once."""

import pytest
from transformers import AutoModelForMaskedLM, BertConfig

from grounding import api
from grounding.cli.building import build, sharing_domains
from grounding.models.interface import StateRequest
from grounding.models.local import loading, precision
from grounding.models.local.pretrained import Placement, unload
from grounding.models.representing import represent
from grounding.models.words import score_words
from grounding.runs.study import Runtime

NAMES = StateRequest(("red", "dark red"), ("I like {name}.",))


def masked_checkpoint(folder, tokenizer, with_head):
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokenizer), num_hidden_layers=2, **sizes)
    network = AutoModelForMaskedLM.from_config(config)
    kept = {k: v for k, v in network.state_dict().items() if with_head or k.startswith("bert.")}
    network.save_pretrained(folder, state_dict=kept)
    tokenizer = type(tokenizer)(
        tokenizer_object=tokenizer.backend_tokenizer, mask_token=tokenizer.eos_token
    )
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def built(monkeypatch):
    """The kind of each network that is loaded or drawn."""
    kinds = []

    def noting(kind, build):
        return lambda *given: kinds.append(kind) or build(*given)

    unload()
    monkeypatch.setattr(
        loading.weights, "load_weights", noting("trained", loading.weights.load_weights)
    )
    monkeypatch.setattr(loading, "untrained", noting("untrained", loading.untrained))
    return kinds


@pytest.mark.parametrize("is_masked", [False, True])
def test_states_and_words_share_one_copy(tiny, tokenizer, tmp_path, built, is_masked):
    folder = masked_checkpoint(tmp_path / "bert", tokenizer, True) if is_masked else tiny
    model = api.Causal(name=str(folder))
    for _ in range(2):
        represent(model, NAMES, Runtime())
        score_words(model, ["Red is"], ["a", "b"], Runtime())
    assert built == ["trained", "untrained"]


def test_a_masked_model_whose_head_is_missing_still_gives_states(tokenizer, tmp_path, built):
    model = api.Causal(name=str(masked_checkpoint(tmp_path / "bert", tokenizer, False)))
    for _ in range(2):
        assert list(represent(model, NAMES, Runtime())["model"].readings) == list(NAMES.queries)
    assert built == ["trained", "trained", "untrained"]


def test_a_copy_must_fit_into_what_slurm_grants(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "8000")
    placement = Placement("float32", "cpu", None)
    assert precision.has_room_for_copy(10**6, placement)
    assert not precision.has_room_for_copy(15 * 10**8, placement)


def test_only_the_jobs_of_one_sweep_share_a_published_domain():
    node = {"_target_": "grounding.spaces.norms.Norms"}
    with sharing_domains():
        first = build(node, "domain")
        assert build(node, "domain") is first
        assert build(node | {"senses": False}, "domain").senses is False
    assert build(node, "domain") is not first
