"""Ordinary checkpoints with a quirk: the model must read what the run records, or be refused."""

import copy
import json
import shutil
from datetime import datetime

import pytest
import torch
from peft import LoraConfig, PromptTuningConfig, get_peft_model
from tokenizers.processors import TemplateProcessing
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForPreTraining,
    AutoModelForSequenceClassification,
    BertConfig,
    BertLMHeadModel,
    BertTokenizer,
)

from grounding import api
from grounding.models.ranks import devices
from tests.support import answers_of, plain_logprob, tiny_model

TURNS = "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>\n{% endfor %}"
FEW = api.Months(shots=3)


def template(asking):
    return TURNS + "{% if add_generation_prompt %}" + asking + "{% endif %}"


@pytest.fixture
def model(tokenizer):
    return tiny_model("llama", len(tokenizer))


@pytest.fixture
def words(tokenizer):
    """A tokenizer that the test may change."""
    return copy.deepcopy(tokenizer)


@pytest.fixture
def ask(tmp_path, model, words):
    def run(decoding=None, name="model", **settings):
        if name == "model":
            model.save_pretrained(tmp_path / name)
            words.save_pretrained(tmp_path / name)
        causal = api.Causal(name=str(tmp_path / name), **settings)
        return api.evaluate(causal, FEW, decoding=decoding or api.Ranked(), limit=2, out=tmp_path)

    return run


def input_of(run, item):
    form = run.prompts[0].get("model_input", {"prefix": run.prompts[0]["prefix"], "suffix": ""})
    return form["prefix"] + item["query"] + form["suffix"]


def assert_scored_after(run, model, words, start=()):
    for item in run.items:
        context = [*start, *words.encode(input_of(run, item), add_special_tokens=False)]
        for answer in item["answers"][:3]:
            ending = words.encode(answer["raw"], add_special_tokens=False)
            assert answer["logprob"] == pytest.approx(
                plain_logprob(model, context, ending), abs=1e-3
            )


@pytest.mark.parametrize(("form", "start"), [("$A <end>", []), ("<end> $A <end>", [0])])
def test_an_end_token_never_follows_the_query(ask, model, words, form, start):
    usual = ask().facts["identity"]["model"]
    words.backend_tokenizer.post_processor = TemplateProcessing(form, special_tokens=[("<end>", 0)])
    run = ask()
    assert_scored_after(run, model, words, start)
    assert run.facts["identity"]["model"].keys() - usual.keys() == {"end_token"}


@pytest.mark.parametrize("asking", ["assistant:", "assistant: "])
def test_a_label_is_scored_as_the_template_writes_an_examples(ask, model, words, asking):
    words.chat_template = template(asking)
    run = ask(chat=True)
    item = run.items[0]
    shot = run.prompts[0]["shots"][0]["label"]
    assert f"assistant: {shot}<end>" in input_of(run, item)
    assert input_of(run, item).endswith("assistant:")
    assert f" {item['gold']}<end>" in [answer["raw"] for answer in item["answers"]]
    assert_scored_after(run, model, words)


def test_a_template_that_prints_the_date_is_the_same_on_every_day(ask, words):
    words.chat_template = "It is {{ strftime_now('%Y-%m-%d') }}.\n" + template("assistant:")
    text = input_of(run := ask(chat=True), run.items[0])
    assert text.startswith("It is 2024-07-26.")
    assert datetime.now().strftime("%Y-%m-%d") not in text


@pytest.mark.parametrize("budget", [0, 6])
def test_the_answer_after_the_reasoning_is_scored(ask, model, words, budget):
    words.chat_template = template("assistant: <think>\n")
    run = ask(api.Greedy(max_tokens=1), chat=True, thinking_tokens=budget)
    assert f"closed at model.thinking_tokens={budget}" in " ".join(run.facts["notes"])
    for item in run.items:
        tokens = torch.tensor([words.encode(input_of(run, item))])
        if budget:
            tokens = model.generate(tokens, max_new_tokens=budget, do_sample=False)
            tokens = torch.tensor([tokens[0].tolist() + words.encode("\n</think>\n\n")])
        assert words.decode(tokens[0]).endswith("</think>\n\n")
        best = model(tokens).logits[0, -1].log_softmax(-1).max(-1)
        (answer,) = item["answers"]
        assert input_of(run, item) + answer["raw"] == words.decode([*tokens[0], best.indices])
        assert answer["logprob"] == pytest.approx(best.values.item(), abs=1e-3)
        assert "think" not in answer["text"]


def test_reasoning_stops_where_the_model_closes_it(tmp_path, words):
    words.add_tokens(["</think>"])
    words.chat_template = template("assistant: <think>\n")
    model = tiny_model("gpt2", len(words), tie_word_embeddings=False)
    with torch.no_grad():  # The closing mark is then always the likeliest token.
        model.transformer.ln_f.bias[0], model.lm_head.weight[-1, 0] = 100, 100
    thinker = api.InMemory(model, words, chat=True, thinking_tokens=50)
    run = api.evaluate(thinker, FEW, decoding=api.Ranked(), limit=1, out=tmp_path)
    answer = run.items[0]["answers"][0]
    assert answer["raw"].casefold() == f"\n</think>\n\n{answer['text']}<end>"


def test_thinking_needs_a_template_that_has_a_place_for_it(ask, words):
    words.chat_template = template("assistant:")
    with pytest.raises(api.GroundingError, match=r"model\.thinking_tokens=0"):
        ask(chat=True, thinking_tokens=5)


def with_lora(model):
    torch.manual_seed(1)
    lora = LoraConfig(r=2, target_modules=["v_proj", "up_proj"], init_lora_weights=False)
    return get_peft_model(copy.deepcopy(model), lora).eval()


def test_an_adapter_is_applied_from_its_own_folder_from_the_models_and_in_memory(
    ask, model, words, tmp_path
):
    base, adapted = ask(), with_lora(model)
    adapted.peft_config["default"].base_model_name_or_path = str(tmp_path / "model")
    adapted.save_pretrained(tmp_path / "adapter")
    shutil.copytree(tmp_path / "model", tmp_path / "both")
    adapted.save_pretrained(tmp_path / "both")

    def in_memory():
        held = api.InMemory(adapted, words)
        return api.evaluate(held, FEW, decoding=api.Ranked(), limit=2, out=tmp_path)

    for run in (ask(name="adapter"), ask(name="both"), in_memory()):
        assert run.facts["engine"] == "tree"
        assert run.items[0]["answers"] != base.items[0]["answers"]
        assert_scored_after(run, adapted, words)
    with adapted.disable_adapter():
        assert answers_of(in_memory()) == answers_of(base)


def test_an_adapter_that_does_not_fit_or_learns_a_prompt_is_refused(ask, model, words, tmp_path):
    ask()
    with_lora(model).save_pretrained(tmp_path / "adapter")
    path = tmp_path / "adapter" / "adapter_config.json"
    changed = {"base_model_name_or_path": str(tmp_path / "model"), "target_modules": ["q_proj"]}
    path.write_text(json.dumps(json.loads(path.read_text()) | changed))
    with pytest.raises(api.GroundingError, match="does not fit its base model"):
        ask(name="adapter")
    prompted = get_peft_model(
        model, PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    )
    with pytest.raises(api.GroundingError, match="learns a prompt"):
        api.InMemory(prompted, words)


def test_ids_that_the_model_lacks_are_refused_only_where_they_are_read(ask, words):
    words.add_tokens(["<unused>"])
    assert ask().items
    words.add_tokens(["Answer:"])
    with pytest.raises(api.Refused, match=r"ids that the model lacks: it gives 'Answer:'"):
        ask()


def test_a_head_that_predicts_no_next_token_is_refused(ask, words, tmp_path):
    config = tiny_model("gpt2", len(words)).config
    AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path / "judge")
    words.save_pretrained(tmp_path / "judge")
    with pytest.raises(api.Refused, match="GPT2ForSequenceClassification"):
        ask(name="judge")
    shape = {"num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = BertConfig(vocab_size=len(words), hidden_size=8, initializer_range=0.5, **shape)
    with pytest.raises(api.Refused, match="both directions"):
        api.evaluate(api.InMemory(BertLMHeadModel(config), words), FEW, limit=1, out=tmp_path)


@pytest.mark.parametrize("kind", ["bert", "ernie"])
@pytest.mark.parametrize("says_its_class", [True, False])
def test_an_encoder_is_refused_whatever_it_is_called(ask, words, tmp_path, kind, says_its_class):
    shape = {"num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = AutoConfig.for_model(kind, vocab_size=len(words), hidden_size=32, **shape)
    torch.manual_seed(0)
    AutoModelForPreTraining.from_config(config).save_pretrained(tmp_path / "encoder")
    words.save_pretrained(tmp_path / "encoder")
    if not says_its_class:
        config.architectures = None
        config.save_pretrained(tmp_path / "encoder")
    with pytest.raises(api.Refused, match="not a causal language model"):
        ask(name="encoder")


@pytest.mark.parametrize("kind", ["bert", "mpnet", "clip_text_model", "llama"])
def test_a_network_with_no_head_is_refused_and_fails_no_sweep(words, tmp_path, kind):
    shape = {"num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = AutoConfig.for_model(kind, vocab_size=len(words), hidden_size=32, **shape)
    AutoModel.from_config(config).save_pretrained(tmp_path / "bare")
    words.save_pretrained(tmp_path / "bare")
    model = api.Causal(name=str(tmp_path / "bare"))
    with pytest.raises(api.Refused, match="lm_head" if kind == "llama" else "writes no text"):
        api.evaluate(model, limit=1, out=tmp_path)
    (tmp_path / "bare" / "modules.json").write_text('[{"path": ""}]')
    with pytest.raises(api.Refused, match="embedder" if kind == "llama" else "with an encoder"):
        model.editable_layers()


def test_a_head_of_an_unknown_class_shows_by_its_weights(ask, words, tmp_path):
    config = tiny_model("gpt2", len(words)).config
    AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path / "judge")
    config.architectures = ["Critic"]
    for part in (config, words):
        part.save_pretrained(tmp_path / "judge")
    with pytest.raises(api.Refused, match=r"score\.weight have no place"):
        ask(name="judge")


@pytest.mark.parametrize("kind", ["gemma", "gpt2", "t5", "bert"])
def test_a_folder_without_tokenizer_files_is_refused(ask, tmp_path, kind):
    AutoConfig.for_model(kind).save_pretrained(tmp_path / "bare")
    with pytest.raises(api.GroundingError, match="no tokenizer files"):
        ask(name="bare")


def test_a_tokenizer_that_cannot_spell_the_prompt_is_refused(model, tmp_path):
    chinese = BertTokenizer({word: i for i, word in enumerate(["[UNK]", *"红黄蓝绿"])})
    with pytest.raises(api.Refused, match="cannot spell the prompt"):
        api.evaluate(api.InMemory(model, chinese), FEW, limit=1, out=tmp_path)


def test_a_folder_has_no_revisions(ask):
    with pytest.raises(api.GroundingError, match="Remove revision=step9000"):
        ask(revision="step9000")


def test_a_driver_that_is_too_old_leaves_the_work_to_the_cpu(ask, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    devices._warn_of_driver.cache_clear()
    assert ask().facts["device"] == "cpu"
    assert "driver is probably too old" in caplog.text


def test_marks_around_a_chat_models_answer_do_not_make_it_wrong(tmp_path, model, words):
    class Bold(api.InMemory):
        def generate(self, request):
            yield {
                i: [api.Answer(" **May**", " **May**", -1.0)] for i in range(len(request.queries))
            }

    words.chat_template = template("assistant:")
    runs = [
        api.evaluate(Bold(model, words, chat=chat), FEW, out=tmp_path) for chat in (True, False)
    ]
    assert [run.items[0]["answers"][0]["text"] for run in runs] == ["may", "**may**"]
