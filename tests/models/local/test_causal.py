"""Causal models, from text to answers."""

import logging
import math
import shutil
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM, AutoTokenizer

from grounding import api
from grounding.models.local.engine import mixed
from grounding.models.local.engine.prefix_tree import TreeEngine
from grounding.models.local.pretrained import unload
from grounding.models.local.tokens import encode_inputs
from tests.support import GPT2, answers_of, plain_logprob, tiny_model

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
FEW = api.Colour(shots=8)


def assert_logprobs(run, model, tokenizer, context, most=None):
    for item in run.items:
        for answer in item["answers"][:most]:
            expected = plain_logprob(model, context(item), tokenizer.encode(answer["raw"]))
            assert answer["logprob"] == pytest.approx(expected, abs=1e-3)


def test_real_gpt2_equals_a_plain_pass_on_the_whole_default_prompt(tmp_path):
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(GPT2),
        AutoTokenizer.from_pretrained(GPT2),
    )
    run = api.evaluate(api.Causal(name=GPT2), limit=2, out=tmp_path)
    prefix = run.prompts[0]["prefix"]
    assert len(tokenizer.encode(prefix)) > 850
    assert run.facts["engine"] == "tree"
    assert_logprobs(run, model, tokenizer, lambda i: tokenizer.encode(prefix + i["query"]), most=2)
    months = api.evaluate(
        api.Causal(name=GPT2), api.Months(), decoding=api.Ranked(), limit=1, out=tmp_path
    )
    prefix = months.prompts[0]["prefix"]
    assert_logprobs(months, model, tokenizer, lambda i: tokenizer.encode(prefix + i["query"]))
    unload()


def test_a_chat_model_reads_its_own_template(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(SMOLLM)
    model = AutoModelForCausalLM.from_pretrained(SMOLLM, dtype=torch.float32)
    chat = api.InMemory(model, tokenizer, chat=True, system="Name the month.")
    for decoding in (api.Ranked(), api.Greedy()):
        run = api.evaluate(chat, api.Months(shots=3), decoding=decoding, limit=2, out=tmp_path)

        def context(item, run=run):
            turns = [{"role": "system", "content": "Name the month."}]
            for shot in run.prompts[0]["shots"]:
                turns += [{"role": "user", "content": f"Angle: {shot['world']}\nAnswer:"}]
                turns += [{"role": "assistant", "content": shot["label"]}]
            turns += [{"role": "user", "content": item["query"]}]
            return tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]

        assert run.facts["engine"] == "tree"
        assert_logprobs(run, model, tokenizer, context, most=2)
        item, form = run.items[0], run.prompts[0]["model_input"]
        assert tokenizer.encode(form["prefix"] + item["query"] + form["suffix"]) == context(item)
        assert item["answers"][0]["raw"].endswith("<|im_end|>")
        assert "<" not in item["answers"][0]["text"]


@pytest.fixture(scope="module")
def tokenizers(tokenizer):
    from tokenizers import SentencePieceBPETokenizer
    from transformers import PreTrainedTokenizerFast

    unsplit = SentencePieceBPETokenizer()
    unsplit.pre_tokenizer = None  # Tokens can then span words and lines.
    unsplit.train_from_iterator(["a b\na: 1\n\nb a 's 11"] * 9, vocab_size=60, show_progress=False)
    spanning = PreTrainedTokenizerFast(tokenizer_object=unsplit._tokenizer)
    return [tokenizer, spanning, *map(AutoTokenizer.from_pretrained, (GPT2, SMOLLM))]


TEXT = st.lists(st.sampled_from(["a", "b", " ", "\n", ":", "1", "'", "s", "é", "색"]), max_size=40)


@given(prefix=TEXT.map("".join), tails=st.lists(TEXT.map("".join), min_size=1, max_size=4))
def test_tokenising_the_prefix_once_equals_tokenising_each_input(tokenizers, prefix, tails):
    tails = [f"{tail}a" for tail in tails]
    for tokenizer in tokenizers:
        shared, rests = encode_inputs(tokenizer, "a b a: 1 b a\n" + prefix, tails, True, {})
        whole = [tokenizer.encode("a b a: 1 b a\n" + prefix + tail) for tail in tails]
        assert [list(shared + rest) for rest in rests] == whole
        assert all(rests)


def test_limit_and_chunk_size_change_no_answer(tiny, tmp_path):
    model = api.Causal(name=str(tiny))
    whole = answers_of(api.evaluate(model, FEW, out=tmp_path / "a"))
    part = answers_of(
        api.evaluate(replace(model, chunk_tokens=30), FEW, limit=25, out=tmp_path / "b")
    )
    assert len(part) == 25
    assert part.items() <= whole.items()
    assert len({tuple(found) for found in whole.values()}) > 300
    assert part != answers_of(api.evaluate(model, FEW, limit=25, seed=1, out=tmp_path / "b"))


@pytest.mark.parametrize(
    ("decoding", "count"), [(api.Nucleus(), 3), (api.Greedy(), 1), (api.Beam(), 3)]
)
def test_answers_stop_and_are_ordered_as_the_protocol_says(tiny, tmp_path, decoding, count):
    run = api.evaluate(api.Causal(name=str(tiny)), FEW, decoding=decoding, out=tmp_path)
    for item in run.items:
        order = [(not a["text"], -a["logprob"]) for a in item["answers"]]
        assert order == sorted(order)
        assert len(order) == count
        assert not any("<end>" in answer["text"] for answer in item["answers"])
        assert not any(answer["raw"].partition("\n")[2].strip() for answer in item["answers"])
        if isinstance(decoding, api.Beam):
            assert len({answer["text"] for answer in item["answers"]}) == 3
    assert (run.metrics["top3"]["value"] is None) == (count == 1)


def test_ranking_scores_every_label_with_its_space_and_newline(tiny, tokenizer, tmp_path):
    model = api.Causal(name=str(tiny), chunk_tokens=200)
    run = api.evaluate(model, FEW, decoding=api.Ranked(), limit=2, out=tmp_path)
    plain, prefix = AutoModelForCausalLM.from_pretrained(tiny), run.prompts[0]["prefix"]
    assert_logprobs(run, plain, tokenizer, lambda i: tokenizer.encode(prefix + i["query"]), most=30)
    for item in run.items:
        scores = {answer["raw"]: answer["logprob"] for answer in item["answers"]}
        gold = scores[f" {item['gold']}\n"]
        assert len(scores) == 367
        assert item["scores"]["gold_rank"] == 1 + sum(score > gold for score in scores.values())
        assert item["scores"]["gold_probability"] == pytest.approx(math.exp(gold))


def test_an_architecture_outside_the_tree_says_so(tokenizer, tmp_path, caplog):
    model = api.InMemory(tiny_model("bloom", len(tokenizer)), tokenizer)
    assert api.evaluate(model, FEW, limit=2, out=tmp_path).facts["engine"] == "batched"
    assert "does not serve this bloom model" in caplog.text


def test_chunks_shrink_after_running_out_of_memory(tiny, tmp_path, monkeypatch, caplog):
    model = api.Causal(name=str(tiny))
    expected = answers_of(api.evaluate(model, FEW, out=tmp_path / "a"))
    compute, calls = TreeEngine._compute, []

    def scarce(engine, store, tree, wanted):
        calls.append(engine.chunk_tokens)
        if len(calls) > 1 and engine.chunk_tokens > 1024:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return compute(engine, store, tree, wanted)

    monkeypatch.setattr(TreeEngine, "_compute", scarce)
    found = answers_of(api.evaluate(model, FEW, out=tmp_path / "b"))
    # Rounding depends on a chunk's size, and can tip a draw that lies between two tokens.
    assert sum(found[query] != expected[query] for query in expected) <= len(expected) / 100
    assert calls[:4] == [4096, 4096, 2048, 1024]
    assert "Out of memory" in caplog.text
    unload()


def test_a_device_map_that_offloads_gives_the_same_answers(tiny, tokenizer, tmp_path):
    placement = dict.fromkeys(["wte", "wpe", "drop", "h.0", "ln_f"], "cpu") | {"h.1": "disk"}
    placement = {f"transformer.{k}": v for k, v in placement.items()} | {"lm_head": "cpu"}
    spread = AutoModelForCausalLM.from_pretrained(
        tiny, device_map=placement, offload_folder=tmp_path
    )
    found = next(TreeEngine(spread).score((1, 2, 3), [(4, 5)], [[(6, 7)]]))[0][0]
    plain = AutoModelForCausalLM.from_pretrained(tiny)
    assert found == pytest.approx(plain_logprob(plain, (1, 2, 3, 4, 5), (6, 7)), abs=1e-3)
    automatic, usual = (
        api.evaluate(
            api.Causal(name=str(tiny), device_map=how), FEW, limit=9, out=tmp_path / str(how)
        )
        for how in ("auto", None)
    )
    assert answers_of(automatic) == answers_of(usual)
    assert automatic.path.name == usual.path.name


def test_bfloat16_is_close_is_cached_apart_and_warns_where_slow(
    tiny, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(mixed, "has_bfloat16", lambda device: False)
    exact, rough = (
        api.evaluate(
            api.Causal(name=str(tiny), precision=precision), api.Months(),
            decoding=api.Ranked(), devices="cpu", out=tmp_path,
        )
        for precision in ("float32", "bfloat16")
    )  # fmt: skip
    logprobs = [{a["raw"]: a["logprob"] for a in run.items[0]["answers"]} for run in (exact, rough)]
    assert logprobs[0] != logprobs[1]
    assert logprobs[1] == pytest.approx(logprobs[0], rel=0.03)
    assert rough.facts["cached"] == 0
    assert "slower than float32" in caplog.text


def test_new_weights_in_the_same_folder_are_not_served_from_the_cache(tiny, tokenizer, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "model")
    before = api.evaluate(api.Causal(name=str(folder)), FEW, limit=5, out=tmp_path)
    tiny_model("gpt2", len(tokenizer), seed=1).save_pretrained(folder)
    after = api.evaluate(api.Causal(name=str(folder)), FEW, limit=5, out=tmp_path)
    assert after.facts["cached"] == 0
    assert answers_of(after) != answers_of(before)


def test_a_model_in_memory_is_left_as_it_was_and_may_be_trained_on(tiny, tokenizer, tmp_path):
    model = AutoModelForCausalLM.from_pretrained(tiny)
    before, given = plain_logprob(model, (1, 2), (3,)), api.InMemory(model, tokenizer)
    first = api.evaluate(given, FEW, limit=5, out=tmp_path)
    assert plain_logprob(model, (1, 2), (3,)) == before
    from_disk = api.evaluate(api.Causal(name=str(tiny)), FEW, limit=5, out=tmp_path)
    assert answers_of(first) == answers_of(from_disk)
    assert api.evaluate(given, FEW, limit=5, out=tmp_path).facts["computed"] == 0
    with torch.no_grad():
        model.transformer.h[0].mlp.c_fc.weight.neg_()
    assert answers_of(api.evaluate(given, FEW, limit=5, out=tmp_path)) != answers_of(first)


def test_weights_that_would_give_wrong_numbers_are_refused(tokenizer, tmp_path):
    headless = tiny_model("llama", len(tokenizer))
    headless.model.save_pretrained(tmp_path / "headless")
    tokenizer.save_pretrained(tmp_path / "headless")
    with pytest.raises(api.GroundingError, match="lm_head"):
        api.evaluate(api.Causal(name=str(tmp_path / "headless")), FEW, limit=1, out=tmp_path)
    with torch.no_grad():
        headless.lm_head.weight[0, 0] = math.nan
    with pytest.raises(api.GroundingError, match="not finite"):
        api.evaluate(api.InMemory(headless, tokenizer), FEW, limit=1, out=tmp_path)


def test_a_label_longer_than_the_budget_is_reported_before_loading(tiny, tmp_path, caplog):
    unload()
    with caplog.at_level(logging.INFO, "grounding"):
        run = api.evaluate(api.Causal(name=str(tiny)), FEW, limit=1, out=tmp_path)
    assert caplog.text.index("decoding.max_tokens=") < caplog.text.index("Loading")
    assert any("longer than an answer's 5 tokens" in note for note in run.facts["notes"])
