"""Encoder-decoders, multimodal checkpoints, a short ranking and Apple's GPU, from text to score."""

import pytest
import torch
import transformers
from transformers import AutoConfig, AutoModelForImageTextToText, AutoModelForSeq2SeqLM

from grounding import api
from grounding.models.local.engine.prefix_tree import TreeEngine
from grounding.models.ranks import devices
from tests.support import plain_logprob

FEW = api.Months(shots=3)
FLAN = "google/flan-t5-small"
TEXT = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "head_dim": 8}
TEXT |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
VISION = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
VISION |= {"num_attention_heads": 1, "image_size": 8, "patch_size": 4}
MROPE = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}


def assert_is_teacher_forced(run, model, tokenizer, opening):
    for item in run.items:
        read = torch.tensor([tokenizer.encode(run.prompts[0]["prefix"] + item["query"])])
        for answer in item["answers"][:3]:
            said = [*tokenizer.encode(answer["raw"], add_special_tokens=False)]
            said.append(tokenizer.eos_token_id)
            with torch.inference_mode():
                fed = torch.tensor([[*opening, *said[:-1]]])
                predicted = model(read, decoder_input_ids=fed).logits[0, -len(said) :]
            expected = predicted.log_softmax(-1)[range(len(said)), said].sum()
            assert answer["logprob"] == pytest.approx(float(expected), abs=1e-3)


def test_flan_t5_answers_as_generate_does_and_scores_as_a_plain_pass(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(FLAN)
    model, flan = AutoModelForSeq2SeqLM.from_pretrained(FLAN), api.Causal(name=FLAN)
    run = api.evaluate(flan, FEW, decoding=api.Greedy(), limit=2, out=tmp_path)
    assert run.facts["engine"] == "encoder-decoder"
    for item in run.items:
        read = tokenizer(run.prompts[0]["prefix"] + item["query"], return_tensors="pt")
        said = model.generate(**read, max_new_tokens=5, do_sample=False)[0]
        assert (
            item["answers"][0]["text"] == tokenizer.decode(said, skip_special_tokens=True).lower()
        )
    ranked = api.evaluate(flan, FEW, decoding=api.Ranked(), limit=1, out=tmp_path)
    assert_is_teacher_forced(ranked, model, tokenizer, [0])
    braces = api.evaluate(flan, api.Months(shots=1, world_prefix="{"), limit=1, out=tmp_path)
    assert "Its tokenizer has no token for these characters: {" in braces.facts["notes"]


def test_bart_scores_after_its_forced_start_and_no_text_by_itself(tokenizer, tmp_path):
    shape = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.3}
    config = AutoConfig.for_model("bart", vocab_size=len(tokenizer), eos_token_id=0, **shape)
    torch.manual_seed(0)
    model = AutoModelForSeq2SeqLM.from_config(config).eval()
    model.generation_config.forced_bos_token_id = 7
    bart = api.InMemory(model, tokenizer)
    run = api.evaluate(bart, FEW, decoding=api.Ranked(), limit=2, out=tmp_path)
    assert_is_teacher_forced(run, model, tokenizer, [config.decoder_start_token_id, 7])
    beams = api.evaluate(bart, FEW, decoding=api.Beam(), limit=1, out=tmp_path)
    assert len(beams.items[0]["answers"]) == 3
    with pytest.raises(api.Refused, match="no probability to a text by itself"):
        bart.measure(api.Request("", ("a text",), (), (), decoding=None, seed=0))


@pytest.mark.parametrize(
    ("kind", "text", "vision"),
    [
        ("llava", {"model_type": "llama"}, VISION | {"model_type": "clip_vision_model"}),
        ("mistral3", {"model_type": "mistral"}, VISION | {"model_type": "pixtral"}),
        ("gemma3", {"sliding_window": 6}, VISION),
        ("qwen2_5_vl", {"rope_parameters": MROPE}, {"depth": 1, "hidden_size": 8, "num_heads": 1}),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_multimodal_checkpoint_runs_its_text_side(kind, text, vision, tokenizer, tmp_path):
    tokens = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0}
    config = AutoConfig.for_model(kind, text_config=TEXT | tokens | text, vision_config=vision)
    torch.manual_seed(0)
    model = AutoModelForImageTextToText.from_config(config).eval()
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "model")
    stored = api.Causal(name=str(tmp_path / "model"))
    run = api.evaluate(stored, FEW, decoding=api.Ranked(), limit=1, out=tmp_path)
    assert run.facts["engine"] == "tree"
    sizes = {name: weight.numel() for name, weight in model.named_parameters()}
    text_side = [size for name, size in sizes.items() if "language_" in name or "lm_head" in name]
    assert run.facts["parameters"] == sum(text_side)
    read = stored.tokenizer.encode(run.prompts[0]["prefix"] + run.items[0]["query"])
    for answer in run.items[0]["answers"][:3]:
        expected = plain_logprob(model, read, stored.tokenizer.encode(answer["raw"]))
        assert answer["logprob"] == pytest.approx(expected, abs=1e-3)


def test_the_top_three_are_those_of_the_whole_ranking_for_far_less_work(
    tiny, tmp_path, monkeypatch
):
    def ranked(top):
        nodes.append(0)
        model, decoding = api.Causal(name=str(tiny)), api.Ranked(top=top)
        return api.evaluate(model, api.Colour(shots=3), decoding=decoding, limit=9, out=tmp_path)

    def counting(engine, tokens, *others, **options):
        nodes[-1] += len(tokens)
        return forward(engine, tokens, *others, **options)

    nodes, forward = [], TreeEngine.forward
    monkeypatch.setattr(TreeEngine, "forward", counting)
    whole, short = ranked(None), ranked(3)
    for found, expected in zip(short.items, whole.items, strict=True):
        assert found["answers"] == [pytest.approx(a, abs=1e-3) for a in expected["answers"][:3]]
    assert short.metrics["top3"] == whole.metrics["top3"]
    assert "gold_rank" not in short.metrics
    assert nodes[1] < nodes[0] / 3


def test_apples_gpu_is_used_unless_the_cpu_is_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(devices, "work", lambda *given: given[-1])
    model = api.Causal(name="any")
    assert [devices.spread(model, [], how) for how in ("auto", "cpu")] == ["mps", "cpu"]
