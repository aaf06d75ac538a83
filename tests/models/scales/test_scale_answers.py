"""Which texts count as an answer, read alike from local models and servers. All is synthetic."""

import math
import random
from collections import defaultdict

import numpy as np
import pytest
from tokenizers import processors

from grounding import api
from grounding.models.answering import answer_all, prepare
from grounding.models.decoding import Weighted
from grounding.models.edits import Add, Edits
from grounding.models.local.chat import end_of_turn
from grounding.models.local.engine.choice import EngineChoice
from grounding.models.local.engine.plain import PlainEngine
from grounding.models.scales.answers import ScaleAnswers
from grounding.models.scales.weighing import UNSETTLED
from grounding.models.spacing import lead_after
from tests.support import build_tokenizer, tiny_model
from tests.support.api_server import serving
from tests.support.repliers import END, TEMPLATE, completing_with, network_of, tokenizer_of

TO_NINE, TO_TEN = (tuple(map(str, range(1, top + 1))) for top in (9, 10))
POLES = ("negative", "positive")
NAMES = [f"thing{letter}" for letter in "abcdefghijkl"]


@pytest.fixture(scope="module")
def one_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server")) as mock:
        yield mock


@pytest.fixture
def server(one_server):
    one_server.seen.clear()
    one_server.refuses = lambda body: None
    return one_server


@pytest.fixture(autouse=True)
def plain_engine(monkeypatch):
    """A scripted model has no true layers for a faster engine to run."""
    monkeypatch.setattr(EngineChoice, "engine_for", lambda self, *_: PlainEngine(self._model))


def served(server, endpoint, **settings):
    return api.Api(name="m", base_url=server.address, endpoint=endpoint, retries=0, **settings)


def local(replies, chat=False, template=TEMPLATE, tokens=()):
    tokenizer = tokenizer_of({*tokens, *(t for reply in replies for t in reply)}, template)
    network = network_of(replies, tokenizer, "<assistant>" if chat else "?")
    return api.InMemory(network, tokenizer, chat=chat)


def weigh(model, scale, query="How is it?", cache=None):
    request = api.Request("", (query,), (), scale, Weighted(max_tokens=16), 0, may_decline=True)
    ((answers,),) = answer_all(model, [prepare(model, request)], api.Runtime(cache), "")
    if UNSETTLED in answers:
        return None
    given = {answer.text: math.exp(answer.logprob) for answer in answers if answer.text}
    return np.array([given.get(answer, 0.0) for answer in scale])


@pytest.mark.parametrize(
    ("scale", "reply", "answer"),
    [
        *[(TO_NINE, reply, "7") for reply in ("7", "  7", "7.", "7/9", "7, as", "7.0", "7分")],
        *[(TO_NINE, reply, None) for reply in ("10", "7.5", "7,5", "7.05", "7th", "-7", "", "a 7")],
        (TO_TEN, "10.", "10"),
        (TO_TEN, "100", None),
        (("-1", "0", "1"), "-1", "-1"),
        (("0.5", "1", "1.5"), "1.5!", "1.5"),
        (POLES, "NEGATIVE.", "negative"),
        *[(POLES, reply, None) for reply in ("Ne", "Neutral", "negatively")],
        (("плохо", "хорош"), "Хорошо", None),
        (("good", "good enough"), "Good enough!", "good enough"),
        (("坏", "好"), "好的", "好"),
        (("*", "**"), "** ", "**"),
        (TO_NINE, "\n**7**", "7"),
    ],
)
def test_what_a_reply_gives(scale, reply, answer):
    assert ScaleAnswers(scale, is_chat=True).given_by(reply) == answer


def drawn_replies(rng):
    """A scale, replies in random spellings and tokens, and each answer's probability by design."""
    scale, others = rng.choice(
        [
            (TO_NINE, ["10", "12", "Sorry"]),
            (TO_TEN, ["100", "11", "I"]),
            (("-2", "-1", "0", "1", "2"), ["-3", "10"]),
            (POLES, ["neutral", "negatively", "possibly"]),
            (("bad", "fair", "very good"), ["very bad", "fairly"]),
        ]
    )
    first = rng.randrange(len(scale) - 1)
    texts = [*scale[first : first + 2], scale[-1], rng.choice(others)]
    replies, right = defaultdict(float), np.zeros(len(scale))
    spellings = [(text, rng.uniform(1, 2)) for text in texts for _ in range(rng.randint(1, 2))]
    total = sum(weight for _, weight in spellings)
    for text, weight in spellings:
        spelt = rng.choice([str, str.capitalize, str.upper])(text)
        spelt = rng.choice(["", " "]) + spelt + rng.choice(["", ".", "!", "\n", ","])
        cuts = sorted(rng.sample(range(1, len(spelt)), min(rng.randint(0, 2), len(spelt) - 1)))
        tokens = tuple(spelt[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True))
        replies[tokens] += weight / total
        if text in scale:
            right[scale.index(text)] += weight / total
    return scale, dict(replies), right


def has_one_future(replies):
    """A server that is sent a text cannot know its tokens, so they must not change what follows."""
    paths = {reply[:length] for reply in replies for length in range(len(reply) + 1)}
    return len(paths) == len(set(map("".join, paths)))


@pytest.mark.parametrize("seed", range(20))
def test_every_kind_of_model_reads_one_distribution_alike(server, seed):
    rng = random.Random(seed)
    draws = iter(lambda: drawn_replies(rng), None)
    scale, replies, right = next(each for each in draws if has_one_future(each[1]))
    server.complete = completing_with(lambda _: replies)
    for model in (local(replies, chat=seed % 2 == 1), served(server, "completions")):
        found = weigh(model, scale)
        assert found == pytest.approx(right, abs=1e-5)
        assert found.sum() <= 1 + 1e-9
    # A chat server shows only the replies that it draws, so it is held to the documented bound.
    found, places = weigh(served(server, "chat"), scale), np.arange(len(scale))
    assert found.sum() <= 1 + 1e-9
    assert found @ places / found.sum() == pytest.approx(right @ places / right.sum(), abs=0.1)


@pytest.mark.parametrize("kind", ["local", "chat", "completions"])
@pytest.mark.parametrize(
    ("scale", "replies", "right"),
    [
        (POLES, {("Ne", "utral"): 0.9, ("Pos", "itive"): 0.1}, {"positive": 0.1}),
        (TO_NINE[:5], {("1", "0"): 0.7, ("5",): 0.3}, {"5": 0.3}),
        (TO_NINE, {("1", "0"): 0.4, ("1",): 0.4, ("2",): 0.2}, {"1": 0.4, "2": 0.2}),
        (TO_NINE, {("7", ".", "5"): 0.8, ("7", "."): 0.1, ("8",): 0.1}, {"7": 0.1, "8": 0.1}),
        (TO_NINE, {("I", " decline"): 1.0}, {}),
        (TO_NINE, {(): 1.0}, {}),
    ],
)
def test_a_longer_number_or_another_word_is_off_the_scale(server, kind, scale, replies, right):
    server.complete = completing_with(lambda _: replies)
    found = weigh(local(replies) if kind == "local" else served(server, kind), scale)
    assert found == pytest.approx([right.get(answer, 0) for answer in scale], abs=1e-5)


def test_a_chat_models_marks_come_before_its_answer(server):
    replies = {("**", "7", "**"): 0.6, ("\n", "3"): 0.4}
    server.complete = completing_with(lambda _: replies)
    for model in (local(replies, chat=True), served(server, "chat")):
        assert weigh(model, TO_NINE)[[2, 6]] == pytest.approx([0.4, 0.6])
    replies = {("Answer", ":", " 7"): 0.6, ("Answer", ":", " 3"): 0.4}
    assert weigh(served(server, "chat"), TO_NINE)[[2, 6]] == pytest.approx([0.4, 0.6])


@pytest.mark.parametrize("endpoint", ["chat", "completions"])
def test_a_server_that_lists_tokens_without_their_spaces(server, endpoint):
    replies = {(" very", " good"): 0.5, (" bad", " indeed"): 0.3, (" very", " odd"): 0.2}
    server.complete = completing_with(lambda _: replies, lambda token: token.removeprefix(" "))
    assert weigh(served(server, endpoint), ("bad", "very good")) == pytest.approx([0.3, 0.5])


@pytest.mark.parametrize("endpoint", ["chat", "completions"])
@pytest.mark.parametrize(
    ("message", "most"),
    [("logprobs must be between 0 and 8 for gpt-5.2", 8), ("Too many top_logprobs.", 5)],
)
def test_a_server_that_lists_fewer_tokens_is_asked_for_fewer(server, endpoint, message, most):
    def listed(body):
        return body.get("top_logprobs") or body["logprobs"]

    server.refuses = lambda body: listed(body) > most and (400, {"error": {"message": message}})
    server.complete = completing_with(lambda _: {(" 3",): 0.25, (" 4",): 0.75})
    assert weigh(served(server, endpoint), TO_NINE)[2:4] == pytest.approx([0.25, 0.75])
    assert [*dict.fromkeys(map(listed, server.seen))] == [20, most]
    server.refuses = lambda body: (400, {"error": {"message": "No logprobs here."}})
    with pytest.raises(api.GroundingError, match=r"model\.logprobs=false.*model\.top_logprobs"):
        weigh(served(server, endpoint), TO_NINE)


@pytest.mark.parametrize(("unlisted", "is_rated"), [(0.01, True), (0.1, False)])
def test_an_unlisted_answer_must_be_too_rare_to_matter(server, unlisted, is_rated):
    top = {"negative": math.log(0.4 - unlisted), "So": math.log(0.3), "Hm": math.log(0.3)}
    logprobs = {"tokens": ["So"], "token_logprobs": [top["So"]], "top_logprobs": [top]}
    choice = {"text": "So", "finish_reason": "length", "logprobs": logprobs}
    stop = {"text": "", "finish_reason": "stop"}
    server.complete = lambda body: {"choices": [choice if body["prompt"][-1] == "?" else stop]}
    found = weigh(served(server, "completions", top_logprobs=3), POLES)
    assert (found is not None) == is_rated


def rate(model, folder, **settings):
    rows = [f"{name},{2 + place % 7}" for place, name in enumerate(NAMES)]
    (folder / "things.csv").write_text("\n".join(["name,size", *rows]))
    table = api.Table(path=str(folder / "things.csv"))
    return api.rate(model, table, question="Size of {name}?", examples=0, out=folder, **settings)


def sizes(question):
    return {(str(2 + NAMES.index(question.split()[-1]) % 7),): 1.0}


@pytest.mark.parametrize(
    ("endpoint", "logprobs"), [("chat", True), ("chat", False), ("completions", True)]
)
def test_queries_with_no_answer_are_counted_and_end_no_job(server, tmp_path, endpoint, logprobs):
    own = {"thinga": {("No", "."): 1 - 1e-5, ("5",): 1e-5}, "thingb": {(): 1.0}}
    complete = completing_with(lambda question: own.get(question.split()[-1]) or sizes(question))
    filtered = {"choices": [{"finish_reason": "content_filter"}]}
    server.complete = lambda body: filtered if "thingc" in str(body) else complete(body)
    refusal = 400, {"error": {"message": "Filtered.", "code": "content_filter"}}
    server.refuses = lambda body: "thingd" in str(body) and refusal
    run = rate(served(server, endpoint, logprobs=logprobs), tmp_path)
    assert run.facts["unanswered"] == {"size": {"queries": 12, "off_scale": 4, "unsettled": 0}}
    assert {item["name"] for item in run.items} == set(NAMES[4:])
    assert run.metrics["spearman"]["value"] == pytest.approx(1)


def test_a_run_whose_lists_settle_nothing_cannot_tell(server, tmp_path):
    replies = {(token,): 0.1 for token in "5abcdefghi"}
    server.complete = completing_with(lambda _: replies)
    run = rate(served(server, "completions", top_logprobs=2), tmp_path)
    assert run.facts["unanswered"]["size"]["unsettled"] == 12
    assert (run.items, run.facts["verdict"]["reply"]) == ([], "cannot tell")


def test_a_character_of_several_tokens_is_one_answer():
    tokenizer, scale = build_tokenizer(), ("坏", "好")
    assert len(tokenizer.encode("好")) == 3
    replies = {tuple(tokenizer.tokenize(a)): p for a, p in zip(scale, (0.2, 0.8), strict=True)}
    model = api.InMemory(network_of(replies, tokenizer, "?"), tokenizer)
    assert weigh(model, scale) == pytest.approx([0.2, 0.8])


def test_a_template_that_writes_nothing_after_a_reply():
    replies = {("1", "<user>"): 0.3, ("1", "0", "<user>"): 0.7}
    model = local(replies, chat=True, template=TEMPLATE.replace(END, ""))
    assert end_of_turn(model.tokenizer) == "<user>"
    assert weigh(model, TO_TEN)[[0, 9]] == pytest.approx([0.3, 0.7])


def edited(model, query):
    """The answers when the name "oak" is edited, which shows where it was found."""
    start = query.index("oak")
    edits = Edits({query: [Add(1, np.arange(32, dtype=np.float32))]}, {query: (start, start + 3)})
    request = prepare(model, api.Request("", (query,), (), TO_NINE, Weighted(), 0, edits=edits))
    return [a.logprob for a in answer_all(model, [request], api.Runtime(), "")[0][0]]


def test_a_template_that_trims_a_question():
    tokenizer = tokenizer_of((), TEMPLATE.replace("m.content", "m.content | trim"))
    model = api.InMemory(tiny_model("llama", len(tokenizer)), tokenizer, chat=True)
    for query in ("Size of oak:\n", "\n Size of oak:\n"):
        assert weigh(model, TO_NINE, query) == pytest.approx(weigh(model, TO_NINE, query.strip()))
        assert edited(model, query) == pytest.approx(edited(model, query.strip()))


def test_a_question_that_brings_its_own_start_token_gets_no_second():
    tokenizer = tokenizer_of(())
    tokenizer.add_special_tokens({"bos_token": "<go>"})
    starting = processors.TemplateProcessing("<go> $A", None, [("<go>", tokenizer.bos_token_id)])
    tokenizer.backend_tokenizer.post_processor = starting
    model, query = api.InMemory(tiny_model("llama", len(tokenizer)), tokenizer), "Size of oak:"
    assert weigh(model, TO_NINE, f"<go>{query}") == pytest.approx(weigh(model, TO_NINE, query))
    assert edited(model, f"<go>{query}") == pytest.approx(edited(model, query))


def test_no_space_follows_an_opening_mark():
    assert {lead_after(f"It is{end}") for end in (" (", " [", ' "', ": “", " **", "\n", "：")} == {
        ""
    }
    assert {lead_after(f"It is{end}") for end in ("", ":", ' "oak"', " (oak)", " **oak:**")} == {
        " "
    }
