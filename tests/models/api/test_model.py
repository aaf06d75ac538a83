"""The API back end, against a mock server on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from grounding.report.naming.names import variants

KEY = "sk-test-0123456789"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            fault = server.faults.pop(0) if server.faults else server.otherwise
            server.seen.append((time.monotonic(), self.headers["Authorization"], body))
            server.active += 1
            server.most = max(server.most, server.active)
        time.sleep(1.5 if fault == "slow" else 0.03)
        with server.lock:
            server.active -= 1
        choices = [
            self.choice(body, i, fault) for i in range(1 if fault == "ignores n" else body["n"])
        ]
        status, content = 200, {"choices": choices}
        if isinstance(fault, int):
            status, content = fault, {"error": {"message": f"No luck with {KEY}"}}
        data = json.dumps(content).encode()
        data = data[:20] if fault == "half a body" else data
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data) + 50 * (fault == "cut")))
        self.send_header("Retry-After", "0.7" if fault == 429 else "0.01")
        self.end_headers()
        self.wfile.write(data)

    def choice(self, body, index, fault):
        tokens = [] if fault == "empty" else [[" red", " blue", " pink"][index], "\n", "RGB"]
        numbers = [[-3.0, -1.0, -2.0][index], -0.5, -9.0][: len(tokens)]
        if fault == "blank lines":
            tokens, numbers = ["\n\n", *tokens], [-1.0, *numbers]
        choice = {
            "index": index,
            "finish_reason": "content_filter" if fault == "filtered" else "length",
        }
        if "messages" in body:
            steps = [{"token": t, "logprob": n} for t, n in zip(tokens, numbers, strict=True)]
            choice |= {"message": {"role": "assistant", "content": "".join(tokens)}}
            choice |= {"logprobs": {"content": steps}}
        else:
            choice |= {
                "text": "".join(tokens),
                "logprobs": {"tokens": tokens, "token_logprobs": numbers},
            }
        return choice | ({"logprobs": None} if fault == "no logprobs" else {})

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        vars(mock).update(faults=[], otherwise=None, seen=[], active=0, most=0)
        mock.lock, mock.handle_error = threading.Lock(), lambda *_: None
        mock.job = [
            "model=api",
            "model.name=m",
            f"model.base_url=http://127.0.0.1:{mock.server_port}/v1",
        ]
        mock.job += ["limit=2", "model.retries=2", "model.concurrency=1"]
        threading.Thread(target=mock.serve_forever, args=[0.02]).start()
        yield mock
        mock.shutdown()


def said(run):
    return {tuple((a["raw"], a["logprob"]) for a in item["answers"]) for item in run.items}


ORDERED = {((" blue\n", -1.5), (" pink\n", -2.5), (" red\n", -3.5))}


def test_completions_send_the_exact_prompt_with_bounded_concurrency(cli, server):
    done = cli(*server.job, "limit=12", "model.concurrency=3", "wandb.mode=offline")
    run = done.run
    assert said(run) == ORDERED
    prompts = {run.prompts[0]["prefix"] + item["query"] for item in run.items}
    assert {body["prompt"] for *_, body in server.seen} == prompts
    _, key, body = server.seen[0]
    assert (key, body["top_p"], body["max_tokens"]) == (f"Bearer {KEY}", 0.85, 5)
    assert server.most <= 3
    assert not any(KEY.encode() in p.read_bytes() for p in done.folder.rglob("*") if p.is_file())


def test_chat_sends_examples_as_turns(cli, server):
    run = cli(*server.job, "model.endpoint=chat", "domain.shots=6", "limit=1").run
    messages = server.seen[0][2]["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant"] * 6 + ["user"]
    assert messages[-1]["content"] == run.items[0]["query"]
    assert said(run) == ORDERED


@pytest.mark.parametrize("fault", [429, 500, "slow", "cut", "half a body", "empty", "filtered"])
def test_a_passing_fault_is_retried(cli, server, fault):
    server.faults = [fault]
    assert said(cli(*server.job, "model.timeout=1").run) == ORDERED
    assert len(server.seen) >= 3
    if fault == 429:
        assert server.seen[1][0] - server.seen[0][0] >= 0.7


@pytest.mark.parametrize(
    ("fault", "words"),
    [(401, "refused the key"), (429, "model.concurrency"), (500, "500"), ("slow", "model.timeout"),
     ("cut", "failed"), ("empty", "not scored")],
)  # fmt: skip
def test_a_lasting_fault_is_never_scored_and_paid_answers_are_kept(cli, server, fault, words):
    server.faults, server.otherwise = [None], fault
    done = cli(*server.job, "model.retries=0", "model.timeout=1")
    assert done.fails_with(words)
    assert KEY not in done.err
    assert not done.runs
    server.otherwise = None
    run = cli(*server.job).run
    assert (run.facts["cached"], said(run)) == (1, ORDERED)


def test_without_log_probabilities_the_order_drawn_is_kept(cli, server):
    server.otherwise = "no logprobs"
    assert said(cli(*server.job).run) == {((" red\n", None), (" blue\n", None), (" pink\n", None))}


def test_a_server_that_ignores_n_is_asked_again_with_other_seeds(cli, server):
    server.otherwise = "ignores n"
    assert len(cli(*server.job, "limit=1").run.items[0]["answers"]) == 3
    assert len({body["seed"] for *_, body in server.seen}) == 3


def test_a_dry_run_counts_requests_and_sends_none(cli, server):
    done = cli(*server.job, "limit=5", "model.samples_per_request=1", "dry_run=true")
    assert "requests: 15\n" in done.out
    assert "up to 75" in done.out
    assert 15 * 850 < int(done.out.partition("about ")[2].partition(",")[0]) < 15 * 1024
    assert not server.seen


def test_what_an_api_cannot_do_is_refused(cli, server):
    assert cli(*server.job, "decoding=beam").fails_with("Use nucleus or greedy")
    assert cli(*server.job, "model.base_url=http://u:p@127.0.0.1:9/v1").fails_with("holds a login")


def test_blank_lines_before_a_chat_reply_are_not_its_answer(cli, server):
    server.otherwise = "blank lines"
    best = cli(*server.job, "model.endpoint=chat").run.items[0]["answers"][0]
    assert best == {"text": "blue", "raw": "\n\n blue\n", "logprob": -2.5}


def test_one_name_on_two_servers_is_two_models(cli, server, monkeypatch):
    job = [override for override in server.job if "base_url" not in override]
    for path in ("v1", "v2"):
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/{path}")
        done = cli(*job)
    assert len(set(variants(done.runs).values())) == 2
    assert "longer than an answer's 5 tokens" in done.err
