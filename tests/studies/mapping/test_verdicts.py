"""Synthetic models of each kind get their own verdict, although their Top-1 is near 0."""

import math
import random

import pytest

from grounding import api
from grounding.studies.mapping.report import verdicts as v
from grounding.studies.mapping.report.evidence import evidence
from grounding.studies.mapping.report.paper_tests import paper_verdicts
from tests.own.options import Constant
from tests.support import ROOT
from tests.support.findings import caveats_of, reason_of
from tests.support.namers import NAMES, POINTS, Space, Synthetic, experiment

pytestmark = pytest.mark.usefixtures("blank_figures")


def figure_of(verdict):
    """Its pair accuracy in the original world."""
    return verdict.evidence[0].figure


@pytest.mark.parametrize(
    ("model", "replies"),
    [
        (Synthetic("mapper"), "yes, no, yes, yes, yes"),
        (Synthetic("memoriser"), "yes, yes, no, yes, yes"),
        (Synthetic("rattled memoriser"), "yes, yes, no, yes, yes"),
        (Synthetic("mostly memoriser"), "yes, yes, memory wins, yes, yes"),
        (Synthetic("copier"), "yes, no, yes, no, not asked"),
        (Synthetic("word matcher"), "yes, no, yes, yes, no"),
        (Constant("kind1 sort1"), "no" + ", not asked" * 4),
        (Synthetic("guesser"), "no" + ", not asked" * 4),
    ],
    ids=lambda value: getattr(value, "title", "") if not isinstance(value, str) else "",
)
def test_each_synthetic_model_gets_its_own_verdict(tmp_path, model, replies):
    # Shuffles differ most for a model that reads the examples, so a "no" to memory takes many.
    runs = experiment(model, tmp_path, prompts=50 if replies.startswith("yes, no") else 15)
    (verdict,) = v.verdicts(runs)
    assert runs[0].metrics["top1"]["value"] < 0.08
    assert ", ".join(map(verdict.reply, v.QUESTIONS)) == f"{replies}, yes"
    finding = verdict.finding
    asked = [reply for reply in replies.split(", ") if reply != "not asked"]
    given = [each.reply for each in (finding, *finding.follow_ups)]
    assert given == [reply.replace("memory wins", "cannot tell") for reply in asked]
    assert ("mapping.memory_wins" in caveats_of(finding)) == ("memory wins" in asked)
    assert ("mapping.one_answer" in caveats_of(finding)) == isinstance(model, Constant)


def test_noise_that_lifts_the_inverted_world_is_not_called_learning(tmp_path):
    (verdict,) = v.verdicts(experiment(Synthetic("contradicted memoriser"), tmp_path, prompts=30))
    alone = [each.reply for each, _ in verdict.evidence if each.question == v.EXAMPLES]
    assert alone == ["no", "yes"]
    assert verdict.reply(v.EXAMPLES) == "memory wins"
    assert "mapping.memory_wins" in caveats_of(verdict.finding)


@pytest.mark.parametrize(("kind", "reply"), [("mapper", "yes"), ("word matcher", "no")])
def test_log_probabilities_go_beyond_copying_only_if_they_beat_shared_words(tmp_path, kind, reply):
    run = api.evaluate(Synthetic(kind), Space(), decoding=api.Pairs(), prompts=10, out=tmp_path)
    (verdict,) = v.verdicts([run])
    assert [verdict.reply(q) for q in v.QUESTIONS[:4]] == ["yes", "not run", "not run", reply]
    assert "mapping.controls_not_run" in caveats_of(verdict.finding)


def test_one_shuffle_decides_nothing(tmp_path):
    (verdict,) = v.verdicts(experiment(Synthetic("memoriser"), tmp_path, prompts=1))
    assert verdict.reply(v.MEMORY) == "cannot tell"
    memory = verdict.finding.follow_ups[0]
    assert (memory.question, memory.is_void) == (v.MEMORY, True)
    assert caveats_of(memory) == {"mapping.few_shuffles": {"needed": 5}}


def test_another_answer_for_each_prompt_is_still_one_answer_per_prompt(tmp_path):
    class Echo(api.LanguageModel):
        def generate(self, request):
            last = request.examples[-1][1]
            yield {i: [api.Answer(last, last, None)] for i in range(len(request.queries))}

    (verdict,) = v.verdicts([api.evaluate(Echo(), Space(), prompts=5, out=tmp_path)])
    assert caveats_of(verdict.finding)["mapping.one_answer"] == {"share": 1}


def test_cannot_tell_says_about_how_much_would_decide(tmp_path):
    def run(prompts):
        return api.evaluate(Synthetic("guesser"), Space(), prompts=prompts, seed=2, out=tmp_path)

    (verdict,) = v.verdicts([run(1)])
    assert verdict.reply(v.FOLLOWS) == "cannot tell"
    advice = caveats_of(verdict.finding)["mapping.more_data"]
    assert advice["now"]["prompts"] == 1
    needed = advice["sizes"][0]["prompts"]
    figure = figure_of(verdict)
    aim = max(figure.value - 0.5, 0.55 - figure.value)
    (later,) = v.verdicts([run(needed)])
    assert aim / 2 < figure_of(later).half_width() < 2 * aim


def test_grids_with_one_gold_and_old_folders_say_what_to_do(tmp_path):
    (verdict,) = v.verdicts([api.evaluate(Constant("x"), api.Cardinal(), limit=2, out=tmp_path)])
    assert reason_of(verdict.finding) == "mapping.no_pairs"
    (folder,) = ROOT.glob("tests/released/6fca5da/results/runs/cardinal-*")
    (verdict,) = v.verdicts([api.Run(folder)])
    assert caveats_of(verdict.finding) == {"stored.no_pair_accuracy": {"prompts": 1}}


@pytest.mark.parametrize("limit", [6, 20, 45, 90])
def test_every_interval_agrees_with_its_reply(tmp_path, limit):
    worlds = (api.Original(), api.Rotated(), api.Random())
    runs = [
        api.evaluate(model, world_transform=world, limit=limit, out=tmp_path)
        for model in (api.NearestAnchor(), Constant("dark"), Constant("blue"))
        for world in worlds
    ]
    for record in evidence("", runs).records:
        is_above, is_small = record["low"] > 0, record["high"] < 0.05
        expected = "yes" if is_above else "no" if is_small else "cannot tell"
        if record["question"] == "holds under rotation":
            expected = "yes" if is_small else "no" if is_above else "cannot tell"
        if record["question"] == "models differ":
            assert (is_above or record["high"] < 0) == record["reply"].endswith("is better")
        elif record["question"] != v.SOUND:
            assert record["reply"] == expected
    for verdict in paper_verdicts(runs):
        lowest = verdict.findings[0].ends[0]
        assert lowest >= -verdict.run.facts["chance"] or math.isclose(
            -lowest, verdict.run.facts["chance"]
        )


def test_answers_that_cannot_be_read_decide_nothing_and_one_wild_answer_ties_no_other(tmp_path):
    class Locator(api.LanguageModel):
        def __init__(self, form):
            self.form = form

        def generate(self, request):
            points = [POINTS[query[len("Name: ") :].split("\n")[0]] for query in request.queries]
            points[0] = (10**15, 0, 0)
            texts = [self.form.format(*point) for point in points]
            yield {i: [api.Answer(text, text, None)] for i, text in enumerate(texts)}

    def verdict(form):
        run = api.evaluate(Locator(form), Space(), task="locate", prompts=3, out=tmp_path)
        return next(v.verdicts([run]))

    assert figure_of(verdict("({}, {}, {})")).value > 0.95
    chatty = verdict("It is at ({}, {}, {})")
    assert chatty.reply(v.FOLLOWS) == "cannot tell"
    assert caveats_of(chatty.finding)["mapping.few_readable"] == {"share": 0, "are_points": True}


def test_a_model_that_is_always_right_on_grids_is_no_constant_and_no_copier(tmp_path):
    domain = api.Cardinal()
    truth = {domain.question(item.world): item.label for item in domain.items}

    class Oracle(api.LanguageModel):
        def generate(self, request):
            yield {i: [api.Answer(truth[q], "", None)] for i, q in enumerate(request.queries)}

    split = api.UnseenConcepts(query_seen=True)
    (verdict,) = v.verdicts([api.evaluate(Oracle(), domain, split=split, limit=16, out=tmp_path)])
    assert (verdict.reply(v.FOLLOWS), verdict.reply(v.BEYOND_COPYING)) == ("yes", "not asked")
    assert "mapping.one_answer" not in caveats_of(verdict.finding)


def test_repeating_one_prompt_narrows_nothing_and_is_never_advised(tmp_path):
    class Hasher(api.LanguageModel):
        def generate(self, request):
            labels = [random.Random(query).choice(NAMES) for query in request.queries]
            yield {i: [api.Answer(label, label, None)] for i, label in enumerate(labels)}

    once, thrice = (
        api.evaluate(Hasher(), Space(), split=api.ZeroShot(), prompts=n, out=tmp_path)
        for n in (1, 3)
    )
    assert thrice.metrics["pair_accuracy"]["high"] == pytest.approx(
        once.metrics["pair_accuracy"]["high"]
    )
    advice = caveats_of(next(v.verdicts([once])).finding)["mapping.more_data"]
    assert not any(size["prompts"] for size in advice["sizes"])


def test_a_users_domain_may_know_distances_between_its_own_worlds_only(tmp_path):
    stops = {(float(n),): n * n for n in range(12)}

    class Line(api.PointDomain):
        distances = "by rail"

        def points(self):
            return {
                f"stop {name}": world for name, world in zip("abcdefghijkl", stops, strict=True)
            }

        def distance(self, first, second):
            return abs(stops[first] - stops[second])

    run = api.evaluate(api.RandomDomain(), Line(), prompts=3, out=tmp_path)
    assert run.metrics["pair_accuracy"]["n"] == 18
