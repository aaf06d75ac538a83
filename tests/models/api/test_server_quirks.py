"""The quirks of today's servers and reasoning models, against a mock on loopback."""

import json
import time

import pytest

from grounding.api import Api, Greedy, GroundingError, Request, Runtime
from grounding.models.answering import answer_all, prepare
from grounding.models.api.client import Client
from grounding.models.api.requests import Sender
from grounding.runs.digests import digest
from tests.support.api_server import PLANTS, serving

CHAT = ("model=api", "model.endpoint=chat")
KEY = "sk-test-0123456789"


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as mock:
        yield mock


def ask(server, size=2, shots=3, cache=None, max_tokens=5, **settings):
    """The greedy answer for the plant of this size."""
    model = Api(name="m", base_url=server.address, **{"endpoint": "chat", "retries": 0} | settings)
    examples = tuple((f"Size: {i % 8 + 1}\nAnswer:", PLANTS[i % 8]) for i in range(shots))
    prefix = "".join(f"{question} {label}\n" for question, label in examples)
    queries, decoding = (f"Size: {size}\nAnswer:",), Greedy(max_tokens=max_tokens)
    request = prepare(model, Request(prefix, queries, examples, tuple(PLANTS), decoding, 0))
    return answer_all(model, [request], Runtime(cache), "")[0][0][0]


def refusing(field, message, status=400):
    return lambda body: field in body and (status, message)


def error(message, **more):
    return {"error": {"message": message, **more}}


def test_a_refused_field_is_named_and_leaving_it_out_helps(cli, server):
    server.refuses = refusing("seed", error("field seed is not known here"))
    assert cli(*CHAT, *server.job).fails_with("seed is not known here", "model.omit=[seed]")
    assert cli(*CHAT, *server.job, "model.omit=[seed]").values["top1"] == 1


@pytest.mark.parametrize(
    ("status", "reply", "settings", "advice"),
    [
        (400, [error('Unknown name "seed"')], {"omit": ["n"]}, "model.omit=[n,seed]"),
        (422, {"message": {"detail": [{"loc": ["max_completion_tokens"], "input": "seed"}]}},
         {}, "Try model.omit=[max_completion_tokens]."),
        (400, error("Unsupported value", param="temperature"), {}, "model.omit=[temperature]"),
        (403, error("You may not request logprobs from this model"), {}, "model.logprobs=false"),
        (400, error("n must be 1"), {}, "model.samples_per_request=1"),
        (400, error("Unknown argument: top_k"), {"extra": {"top_k": 1}}, "model.extra.top_k=null"),
        (400, error("max_tokens is over the context length"), {}, "Lower domain.shots"),
        (400, error("Could not finish the message"), {}, "model.thinking_tokens=4096"),
        (400, error("Not 'max_tokens'. Use 'max_completion_tokens'."),
         {"omit": ["max_completion_tokens"]}, "out of model.omit"),
        (404, error("This is a chat model"), {"endpoint": "completions"}, "model.endpoint=chat"),
        (401, error("Wrong key: sk-tes****6789."), {}, "Wrong key: [key]\nCheck the environment"),
    ],
)  # fmt: skip
def test_an_error_names_the_setting_that_helps(
    server, monkeypatch, status, reply, settings, advice
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.refuses = refusing("model", reply, status)
    with pytest.raises(GroundingError) as raised:
        ask(server, **settings)
    assert advice in str(raised.value)


@pytest.mark.parametrize(
    ("preset", "variable", "sent", "unsent"),
    [
        ("openai", "OPENAI", "messages reasoning_effort logprobs top_p", "max_tokens"),
        ("openai-reasoning", "OPENAI", "max_completion_tokens", "temperature top_p logprobs"),
        ("vllm", "VLLM", "prompt top_k max_tokens", "messages"),
        ("ollama", "OLLAMA", "messages max_tokens", "max_completion_tokens"),
        ("gemini", "GEMINI", "messages", "seed logprobs"),
        ("claude", "ANTHROPIC", "messages temperature", "top_p"),
    ],
)
def test_a_preset_sends_what_its_server_takes(
    cli, server, monkeypatch, preset, variable, sent, unsent
):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    monkeypatch.setenv(f"{variable}_API_KEY", KEY)
    done = cli(f"model={preset}", *server.job)
    assert done.values["top1"] == 1
    assert set(server.seen[0]) >= set(sent.split())
    assert set(server.seen[0]).isdisjoint(unsent.split())
    assert server.keys == {f"Bearer {KEY}"}
    assert preset != "claude" or server.seen[0]["max_completion_tokens"] > 8192
    assert ("top_p is not sent" in str(done.run.facts["notes"])) == ("top_p" in unsent)


@pytest.mark.parametrize("sweep", [[], ["-m"]])
def test_extra_fields_are_added_changed_and_dropped(cli, server, sweep):
    extra = ["model.extra={options:{think:false}}", "model.extra.top_k=3"]
    assert cli(*sweep, *CHAT, *server.job, *extra, "model.omit=[n,seed]").status == 0
    assert server.seen[-1].items() >= {"options": {"think": False}, "top_k": 3}.items()
    assert cli(*sweep, "model=vllm", *server.job, *extra, "model.extra.min_p=null").status == 0
    assert (server.seen[-1]["top_k"], "min_p" in server.seen[-1]) == (3, False)


def test_settings_that_would_mislead_are_refused():
    with pytest.raises(GroundingError, match="holds 'sead'"):
        Api(name="m", omit=("sead",))
    with pytest.raises(GroundingError, match=r"decoding\.temperature"):
        Api(name="m", extra={"temperature": 1})
    assert Api(name="m", omit=[], extra={}).identity() == Api(name="m").identity()


@pytest.mark.parametrize("logprobs", [True, False])
def test_a_server_that_ignores_the_limit_is_caught(server, logprobs):
    server.limits, server.says = ["max_tokens"], "It could be any of " + " ".join(PLANTS)
    with pytest.raises(GroundingError, match=r"token limit(.|\n)*omit=\[max_completion_tokens\]"):
        ask(server, logprobs=logprobs)
    answer = ask(server, logprobs=logprobs, omit=["max_completion_tokens"])
    assert answer.text == "It could be any of"


@pytest.mark.parametrize("endpoint", ["chat", "completions"])
def test_a_server_that_cuts_even_a_little_of_the_prompt_is_caught(server, endpoint):
    ask(server, shots=200, endpoint=endpoint)
    whole = server.complete(server.seen[0])["usage"]["prompt_tokens"]
    assert len(server.seen) == 2
    for server.window in (8, whole // 2, whole - 5):
        with pytest.raises(GroundingError, match="cuts the prompt"):
            ask(server, shots=200, endpoint=endpoint)
    assert "tree fern" in ask(server, shots=200, endpoint=endpoint, check_prompt=False).text


def test_a_server_that_refuses_a_longer_prompt_does_not_cut(server):
    server.refuses = lambda body: len(server.seen) > 1 and (400, error("context length exceeded"))
    assert ask(server, shots=200).text == "tree fern"


@pytest.mark.parametrize("placeholder", [-9999.0, None, 3.0])
def test_a_placeholder_is_no_log_probability(server, placeholder):
    server.logprob = placeholder
    assert ask(server) == ("tree fern", "tree fern", None)


@pytest.mark.parametrize("thinks", ["inline", "untagged", "field", "tokens", "hidden", "total"])
def test_the_answer_after_the_reasoning_is_scored_if_it_has_room(server, thinks):
    server.thinks = thinks
    answer = ask(server, thinking_tokens=20)
    assert (answer.text, answer.logprob) == ("tree fern", -0.5)
    assert ("Is it moss or yew?" in answer.raw) == (thinks not in ("hidden", "total"))
    assert ask(server, thinking_tokens=20, logprobs=False)[::2] == ("tree fern", None)
    # The last leaves room for "tree", which is not the answer that was coming.
    for room in (0, 2, 4 if thinks == "untagged" else 6):
        with pytest.raises(GroundingError, match=r"not scored(.|\n)*model\.thinking_tokens"):
            ask(server, thinking_tokens=room)


def test_the_long_trial_for_hidden_reasoning_may_outlast_the_timeout(server):
    def slow_if_long(body):
        time.sleep(1.5 * (body["max_completion_tokens"] > 1000))

    server.thinks, server.refuses = "untagged", slow_if_long
    with pytest.raises(GroundingError, match="no room to finish its reasoning"):
        ask(server, timeout=1)


def test_a_trial_that_is_shorter_than_an_answer_keeps_the_whole_timeout(server):
    model = Api(name="m", base_url=server.address, endpoint="chat", retries=0)
    query = "Size: 2\nAnswer:"
    request = prepare(model, Request("", (query,), (), tuple(PLANTS), Greedy(max_tokens=8192), 0))
    with Client(model) as client:
        (choice,) = Sender(client, request).send(query, 1, 0, limit=4096)
    assert choice.line(PLANTS, query).text == "tree fern"


def test_a_run_stores_the_reasoning_and_has_no_score_without_room(cli, server):
    server.thinks = "inline"
    failed = cli(*CHAT, *server.job)
    assert failed.fails_with("model.thinking_tokens=4096")
    assert not failed.runs
    done = cli(*CHAT, *server.job, "decoding.max_tokens=200")
    assert done.values["top1"] == 1
    assert done.run.items[0]["answers"][0]["raw"].startswith("<think>\nIs it moss")


@pytest.mark.parametrize("logprobs", [True, False])
def test_room_for_thinking_is_no_room_to_list_every_label(server, logprobs):
    server.thinks, server.says = "inline", "It could be any of " + " ".join(PLANTS)
    answer = ask(server, thinking_tokens=99, logprobs=logprobs)
    assert answer[::2] == ("It could be any of", -1.25 if logprobs else None)


@pytest.mark.parametrize("says", ["**{}**", '"{}".', "**Answer:** `{}`", "```text\n{}\n```"])
@pytest.mark.parametrize("logprobs", [True, False])
def test_marks_neither_spoil_an_answer_nor_take_its_room(server, says, logprobs):
    server.says = says
    assert ask(server, max_tokens=2, logprobs=logprobs).text.rstrip(".") == "tree fern"


def test_a_base_models_marks_stay(server):
    server.says = " **{}**\n"
    assert ask(server, endpoint="completions") == (" **tree fern**\n", " **tree fern**\n", -1.25)


@pytest.mark.parametrize(
    ("endpoint", "stored", "is_reused"),
    [("chat", ["oak", "oak", -3.0], False), ("completions", [" oak", " oak", -3.0], True),
     ("completions", [" oak", " oak", -9999.5], False),
     ("completions", ["<think>", "<think>", -1.0], False)],
)  # fmt: skip
def test_an_answer_cached_with_no_checks_is_not_served_silently(
    server, tmp_path, caplog, endpoint, stored, is_reused
):
    from grounding.migrations import _warn_once

    _warn_once.cache_clear()
    ask(server, cache=tmp_path, endpoint=endpoint)
    (path,) = tmp_path.glob("v1/*/*/*.json")
    content = json.loads(path.read_text())["content"]
    content["provenance"] = {"engine": "api", "device": server.address}
    content["answers"] = {query: [stored] for query in content["answers"]}
    path.write_text(json.dumps({"sha256": digest(content), "content": content}))
    for _ in range(2):
        assert ("oak" in ask(server, cache=tmp_path, endpoint=endpoint).text) == is_reused
    assert len(server.seen) == 2 - is_reused
    assert "cached" in caplog.text


@pytest.mark.parametrize("content", [None, "", "\n"])
def test_a_reply_that_hidden_reasoning_used_up_is_never_drawn_again(server, content):
    cut = {"choices": [{"finish_reason": "length", "message": {"content": content}}]}
    server.refuses = lambda body: len(server.seen) == 1 and (200, cut)
    with pytest.raises(GroundingError, match=r"model\.thinking_tokens=4096"):
        ask(server, retries=3)
    assert len(server.seen) == 1
