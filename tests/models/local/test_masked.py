"""Masked models in the mapping study: filling the mask, and fine-tuning on the examples."""

import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertForMaskedLM

from grounding import api
from tests.support import answers_of


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    AutoTokenizer.from_pretrained("google-bert/bert-base-uncased").save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertForMaskedLM(BertConfig(hidden_size=32, initializer_range=0.2, **shape)).save_pretrained(
        folder
    )
    return str(folder)


@pytest.mark.parametrize(("setting", "examples"), [("no-context", 0), ("in-context", 7)])
def test_the_mask_is_filled_as_a_plain_pass_fills_it(bert, tmp_path, setting, examples):
    run = api.evaluate(api.Masked(name=bert, setting=setting), limit=6, out=tmp_path)
    model, tokenizer = BertForMaskedLM.from_pretrained(bert), AutoTokenizer.from_pretrained(bert)
    form = run.prompts[0]["model_input"]
    assert form["prefix"].count("Answer:") == run.facts["examples"] == examples
    for item in run.items:
        text = form["prefix"] + item["query"] + form["suffix"]
        with torch.no_grad():
            best = (
                model(**tokenizer(text, return_tensors="pt")).logits[0, -2].log_softmax(-1).topk(3)
            )
        expected = dict(
            zip(tokenizer.convert_ids_to_tokens(best.indices), best.values.tolist(), strict=True)
        )
        assert {a["raw"]: a["logprob"] for a in item["answers"]} == pytest.approx(
            expected, abs=1e-3
        )
    assert any("One mask can spell only" in note for note in run.facts["notes"])


def test_fine_tuning_learns_the_examples_in_a_fresh_copy_per_prompt(bert, tmp_path):
    tuned = api.Masked(name=bert, setting="fine-tuned", epochs=30, learning_rate=0.02)
    plain = api.Masked(name=bert, setting="no-context")

    def ask(model, out, prompts=1):
        return api.evaluate(model, api.Months(), prompts=prompts, out=tmp_path / out)

    before, two = ask(plain, "a"), ask(tuned, "a", prompts=2)
    shown = {p["id"]: {shot["label"].lower() for shot in p["shots"]} for p in two.prompts}
    assert all(item["answers"][0]["text"] in shown[item["prompt"]] for item in two.items)
    assert before.metrics["in_domain"]["value"] == 0
    assert answers_of(ask(tuned, "b")).items() <= answers_of(two).items()
    assert answers_of(ask(plain, "b")) == answers_of(before)


def test_a_masked_model_is_refused_where_it_has_no_meaning(bert, tmp_path):
    with pytest.raises(api.Refused, match="cannot score labels"):
        api.evaluate(api.Masked(name=bert), decoding=api.Ranked(), out=tmp_path)
    with pytest.raises(api.Refused, match="not a causal"):
        api.evaluate(api.Causal(name=bert), out=tmp_path)


def test_cached_notes_belong_to_their_own_domain(bert, tmp_path):
    model = api.Masked(name=bert, setting="no-context")
    for domain in (api.Colour(), api.Cities(), api.Colour()):
        notes = api.evaluate(model, domain, limit=1, out=tmp_path).facts["model_notes"]
        assert f"of the {len(domain.concepts)} labels" in notes[0]
