"""Ratings from each kind of model, against a plain forward pass or a server's known beliefs."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from grounding import api
from grounding.instruments.rating.asking import Questionnaire, ask, requests_for
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.stimuli import Stimuli
from grounding.models.answering import answer_all
from grounding.models.scales.weighing import Weighing
from grounding.runs.study import Runtime
from tests.support import plain_logprob, tiny_model
from tests.support.api_server import serving

TO_TEN = tuple(range(1, 11))
CHAT = (
    "{% for m in messages %}{{ m.role }}>{{ m.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant>{% endif %}"
)


def by_characters(joined=()):
    """A tokenizer of single characters, and of the `joined` texts."""
    tokens = ["<end>", "<unk>", "\n", *map(chr, range(32, 127)), *joined]
    inner = Tokenizer(models.WordLevel({t: i for i, t in enumerate(tokens)}, unk_token="<unk>"))
    pattern = "|".join([*sorted(joined, key=len, reverse=True), r"[\s\S]"])
    inner.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), "isolated")
    inner.normalizer, inner.decoder = normalizers.NFKC(), decoders.Fuse()
    return PreTrainedTokenizerFast(
        tokenizer_object=inner, eos_token="<end>", unk_token="<unk>", chat_template=CHAT
    )


def questionnaire(scale, examples=3):
    domain = api.Pitch()
    stimuli = Stimuli.of(domain)
    design = Design(question="{name} is", scale=scale, examples=examples, prompts=1)
    prompts = design.draw(design.asking(domain, stimuli, False)["1"], stimuli, "1")
    rows = [row for row in range(60) if prompts[0].may_ask(stimuli, row)][:3]
    return Questionnaire(prompts, stimuli, rows, "1")


def probabilities(model, asked):
    ((found,),) = ask(model, [asked], Runtime(), seed=0)
    return found


def plain_answers(network, tokenizer, context, scale, openings):
    """Each answer after any of the openings, less what goes on as a longer number or a word."""
    longer = [t for text, t in tokenizer.get_vocab().items() if text[0].isalnum()]
    found = np.zeros(len(scale))
    for (place, answer), opening in product(enumerate(scale), openings):
        spelt = tokenizer.encode(f"{opening}{answer}")
        with torch.no_grad():
            following = network(torch.tensor([context + spelt])).logits[0, -1].softmax(-1)
        ended = 1 - float(following[longer].sum())
        found[place] += math.exp(plain_logprob(network, context, spelt)) * ended
    return found


@pytest.mark.parametrize(("kind", "chat"), [("llama", False), ("llama", True), ("bloom", False)])
def test_ratings_equal_plain_forward_passes(kind, chat):
    tokenizer, asked = by_characters([f" {n}" for n in range(1, 6)]), questionnaire(TO_TEN[:5], 0)
    network = tiny_model(kind, len(tokenizer))
    # Random weights give rare spellings as much as the usual ones, and the oracle lists few.
    rare = [tokenizer.convert_tokens_to_ids(text) for text in " \n.,*_`\"'"]
    head = torch.nn.Linear(32, len(tokenizer))
    head.weight.data, head.bias.data = network.lm_head.weight.data / 2, torch.zeros(len(tokenizer))
    head.bias.data[rare] = -30
    network.lm_head = head
    found = probabilities(api.InMemory(network, tokenizer, chat=chat), asked)
    for (_, query), given in zip(asked.queries[0], found, strict=True):
        context = tokenizer.encode(f"user>{query}<end>assistant>" if chat else query)
        plain = plain_answers(network, tokenizer, context, TO_TEN[:5], ["", " "])
        # The end of a spelling with under 0.2% of the scale's probability is not looked at.
        assert given == pytest.approx(plain, abs=0.002 * plain.sum())


def test_after_examples_few_answers_are_read_back(monkeypatch):
    tokenizer, asked = by_characters([f" {n}" for n in TO_TEN]), questionnaire(TO_TEN[:9])
    followed, follow = [], Weighing.follow
    monkeypatch.setattr(
        Weighing, "follow", lambda self, b, listed: followed.append(b) or follow(self, b, listed)
    )
    network = tiny_model("llama", len(tokenizer))
    network.lm_head.weight.data /= 100  # No answer then has most of the probability.
    probabilities(api.InMemory(network, tokenizer), asked)
    assert {branch.text.strip(" .,0") for branch in followed} == {"", "1"}


def test_a_reasoning_models_ratings_follow_its_reasoning():
    tokenizer, asked = by_characters(), questionnaire(TO_TEN[:9], examples=0)
    tokenizer.chat_template = CHAT.replace("assistant>", "assistant><think>\n")
    network = tiny_model("llama", len(tokenizer))
    model = api.InMemory(network, tokenizer, chat=True, thinking_tokens=4)
    (request,) = requests_for(model, [asked], seed=0)
    (found,) = answer_all(model, [request], Runtime(), "")
    for query, given in zip(request.queries, found, strict=True):
        start = tokenizer(f"user>{query}<end>assistant><think>\n", return_tensors="pt").input_ids
        written = network.generate(start, max_new_tokens=4, do_sample=False)[0, start.shape[1] :]
        thought = tokenizer.decode(written) + "\n</think>\n\n"
        assert [answer.raw for answer in given] == [f"{thought}{n}" for n in TO_TEN[:9]]
        # The same text, with the reasoning as a part of the input.
        after = replace(request, queries=(query,), suffix=request.suffix + thought, thinking=0)
        ((plain,),) = answer_all(model, [after], Runtime(), "")
        assert [a.logprob for a in given] == pytest.approx([a.logprob for a in plain], abs=1e-3)


@pytest.mark.parametrize(
    ("scale", "message"), [(("好", "坏"), "cannot spell the word '好'"), (("2", "²"), "apart")]
)
def test_answers_that_the_tokenizer_confuses_are_refused_without_weights(tmp_path, scale, message):
    tokenizer = by_characters()
    tokenizer.save_pretrained(tmp_path)
    tiny_model("llama", len(tokenizer)).config.save_pretrained(tmp_path)
    (tmp_path / "model.safetensors").write_text("These are no weights.")
    with pytest.raises(api.GroundingError, match=message):
        probabilities(api.Causal(name=str(tmp_path)), questionnaire(scale))


# What the mock goes on with, after each end of a prompt. It splits the space from each digit.
NEXT = {
    "is": {" ": 0.8, " a": 0.2},
    "is ": {"1": 0.5, "7": 0.25, "x": 0.25},
    "is 1": {"0": 0.6, "\n": 0.3, "2": 0.1},
}


def completing(body):
    tokens = next((own for end, own in NEXT.items() if body["prompt"].endswith(end)), {"\n": 1})
    top, first = {token: math.log(p) for token, p in tokens.items()}, next(iter(tokens))
    logprobs = {"tokens": [first], "token_logprobs": [top[first]], "top_logprobs": [top]}
    return {"choices": [{"text": first, "finish_reason": "length", "logprobs": logprobs}]}


def chatting(body):
    steps = [{"**": 0.9, "2": 0.1}, {"7": 0.5, " 7": 0.1, "8": 0.2, "I": 0.2}, {"**": 1}]
    content = [
        {
            "token": next(iter(step)),
            "logprob": -0.1,
            "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in step.items()],
        }
        for step in steps
    ]
    choice = {"message": {"content": "**7**"}, "finish_reason": "stop"}
    return {
        "choices": [
            choice | {"logprobs": {"content": content}} if "top_logprobs" in body else choice
        ]
    }


def sampling(body):
    replies = ["10", "**1**", "10/10", "It depends", "7."][: body["n"]]
    return {"choices": [{"message": {"content": r}, "finish_reason": "stop"} for r in replies]}


@pytest.mark.parametrize(
    ("complete", "settings", "scale", "expected"),
    [
        (completing, {}, TO_TEN, {1: 0.12, 7: 0.2, 10: 0.24}),
        (chatting, {"endpoint": "chat"}, TO_TEN[:9], {2: 0.1, 7: 0.54, 8: 0.18}),
        (sampling, {"endpoint": "chat", "logprobs": False}, TO_TEN, {1: 0.2, 7: 0.2, 10: 0.4}),
        # A reply's first token cannot tell 1 from 10, so these are sampled too.
        (sampling, {"endpoint": "chat"}, TO_TEN, {1: 0.2, 7: 0.2, 10: 0.4}),
    ],
)
def test_an_api_gives_its_probabilities_or_samples(tmp_path, complete, settings, scale, expected):
    with serving(tmp_path) as server:
        server.complete = complete
        model = api.Api(name="m", base_url=server.address, retries=0, **settings)
        found = probabilities(model, questionnaire(scale))
    assert found == pytest.approx(np.array([[defaultdict(int, expected)[n] for n in scale]] * 3))


def test_a_server_that_lists_no_tokens_is_not_scored(tmp_path):
    with serving(tmp_path) as server:
        server.complete = lambda body: chatting({})
        model = api.Api(name="m", base_url=server.address, endpoint="chat", retries=0)
        with pytest.raises(api.GroundingError, match=r"model\.logprobs=false"):
            probabilities(model, questionnaire(TO_TEN[:9]))


def test_a_model_that_writes_nothing_cannot_be_asked(tmp_path):
    for model in (api.WordVectors(path=str(tmp_path / "v.txt")), api.Masked(name="absent")):
        with pytest.raises(api.Refused):
            probabilities(model, questionnaire(TO_TEN))
