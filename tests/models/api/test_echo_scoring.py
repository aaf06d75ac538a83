"""Scoring labels through `echo`, against a mock whose log-probabilities are known."""

import math

import pytest

from grounding.api import Api, GroundingError, Ranked, Request, Runtime
from grounding.models.answering import answer_all, prepare
from tests.support.api_server import plant_in, serving, split

LABELS = ("moss", "tree fern", "añil", "赤")
SPELLINGS = {
    "text": lambda token: [token],
    "pieces": lambda token: [token.replace(" ", "▁").replace("\n", "<0x0A>")],
    "no spaces": lambda token: [token.strip(" ")],
    "bytes": lambda token: [token] if token.isascii() else ["bytes:" + repr(token.encode())[2:-1]],
    "partial characters": lambda token: [token] if token.isascii() else ["", token],
}


def echoing(spell=SPELLINGS["text"], writes=("\n",), change=lambda steps: steps):
    """Each character costs 0.1, and a word after "Answer:" 5 more unless it is the right one."""

    def choice(index, text):
        steps, seen = [("<s>", None)], ""
        for token in split(text):
            is_wrong = seen.endswith("Answer:") and token.strip() != plant_in(seen).split()[0]
            parts = spell(token)
            steps += [(part, (-0.1 * len(token) - 5 * is_wrong) / len(parts)) for part in parts]
            seen += token
        steps = change(steps + [(token, -7.0) for token in writes])
        ends = writes in ((), ("</s>",))
        return {
            "index": index,
            "text": text + ("" if ends else writes[0]),
            "finish_reason": "stop" if ends else "length",
            "logprobs": {"tokens": [t for t, _ in steps], "token_logprobs": [p for _, p in steps]},
        }

    def complete(body):
        texts = body["prompt"] if isinstance(body["prompt"], list) else [body["prompt"]]
        return {"choices": [choice(*numbered) for numbered in enumerate(texts)][::-1]}

    return complete


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as mock:
        mock.complete = echoing()
        yield mock


def score(server, **settings):
    model = Api(name="m", base_url=server.address, retries=0, **settings)
    prefix = "Size: 3\nAnswer: reed\nSize: 4\nAnswer: pine\n"
    request = prepare(model, Request(prefix, ("Size: 2\nAnswer:",), (), LABELS, Ranked(), 0))
    return {a.text: a.logprob for a in answer_all(model, [request], Runtime(None), "")[0][0]}


EXPECTED = pytest.approx({"moss": -5.6, "tree fern": -1.1, "añil": -5.6, "赤": -5.3})


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_label_has_its_own_tokens_however_they_are_spelt(server, spelling):
    server.complete = echoing(SPELLINGS[spelling])
    assert score(server) == EXPECTED


@pytest.mark.parametrize("writes", [(" moss",), (":",), ("</s>",), ()])
def test_the_token_that_the_server_writes_is_not_counted(server, writes):
    server.complete = echoing(writes=writes)
    assert score(server, samples_per_request=2) == EXPECTED
    assert len(server.seen) == 3


def joined(steps):
    """One token holds the question's colon and the label's first word."""
    at = max(i for i, (token, _) in enumerate(steps) if token == ":")
    return (
        [*steps[:at], (":" + steps[at + 1][0], -1.0), *steps[at + 2 :]]
        if steps[at + 2 :]
        else steps
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda steps: steps[-1:], "does not echo"),
        (lambda steps: [], "does not echo"),
        (lambda steps: steps[-12:], "not the whole prompt"),
        (lambda steps: [(t, None) for t, _ in steps], "placeholders"),
        (lambda steps: [(t, 0.0) for t, _ in steps[:-1]] + steps[-1:], "placeholders"),
        (lambda steps: [(t, -9999.0 if t == " moss" else p) for t, p in steps], "of 'moss'"),
        (joined, "cannot be told from"),
    ],
)
def test_a_server_that_cannot_score_is_refused(server, change, cause):
    server.complete = echoing(change=change)
    with pytest.raises(GroundingError, match=f"{cause}.*\nUse nucleus or greedy"):
        score(server)


def test_a_refusal_of_echo_or_of_chat_says_what_to_use(server):
    with pytest.raises(GroundingError, match="Use nucleus or greedy"):
        score(server, endpoint="chat")
    assert not server.seen
    server.refuses = lambda body: (400, {"error": "No 'echo' with 'logprobs'"})
    with pytest.raises(GroundingError, match=r"No 'echo'(.|\n)*Use nucleus or greedy") as raised:
        score(server)
    assert "logprobs=false" not in str(raised.value)


def test_ranked_runs_and_its_dry_run_counts_the_requests(cli, server):
    job = ["model=vllm", *server.job, "decoding=ranked", "model.samples_per_request=4"]
    planned = cli(*job, "dry_run=true").out
    done = cli(*job)
    assert f"requests: {len(server.seen)}\n" in planned
    assert done.values["top1"] == 1
    for item in done.run.items:
        expected = math.exp(-0.1 * (len(item["gold"]) + 2))
        assert item["scores"]["gold_probability"] == pytest.approx(expected)


def test_pairs_sends_only_its_groups_labels(cli, server):
    done = cli("model=vllm", *server.job, "decoding=pairs", "decoding.group=2")
    assert done.values["pair_accuracy"] == 1
    assert max(len(body["prompt"]) for body in server.seen) <= 4
