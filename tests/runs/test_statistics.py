"""Intervals and paired tests against scipy, and the paper's tests on synthetic models."""

import random

import numpy as np
import pytest
from scipy import stats

from grounding import api
from grounding.report.naming.names import model_names
from grounding.runs.comparison import holm, paired
from grounding.runs.statistics import summarise
from grounding.studies.mapping.report.diagnostics import confusion, habits
from grounding.studies.mapping.report.paper_tests import (
    ORDER,
    QUESTIONS,
    between_models,
    paper_verdicts,
)
from tests.own.options import Constant


def items(count, repeats=1):
    plain = {"draw": 0, "fold": "", "stratum": ""}
    return [{"id": unit, "unit": unit, **plain} for unit in range(count)] * repeats


@pytest.mark.parametrize("successes", [0, 3, 150, 307])
def test_a_rate_gets_wilsons_interval(successes):
    found = summarise(items(307), [i < successes for i in range(307)])
    expected = stats.binomtest(successes, 307).proportion_ci(method="wilson")
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected), abs=5e-4)


def test_means_and_differences_equal_students_t():
    first, second = np.random.default_rng(0).random((2, 200)).tolist()
    found = summarise(items(200), first)
    expected = stats.ttest_1samp(first, 0).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(tuple(expected))
    gap = paired((items(200), first), (items(200), second))
    assert gap.p_differs(0.09) == pytest.approx(
        stats.ttest_1samp(np.subtract(first, second), 0.09).pvalue, rel=1e-4
    )


def test_repeating_a_unit_in_other_rotations_adds_no_certainty():
    scores = [i % 3 == 0 for i in range(60)]
    once, thrice = summarise(items(60), scores), summarise(items(60, 3), scores * 3)
    assert thrice == pytest.approx(once | {"n": 180})


def test_a_few_agreeing_items_prove_nothing():
    assert paired((items(4), [1] * 4), (items(4), [0] * 4)).p_differs() > 0.05
    assert paired((items(20), [0] * 20), (items(20), [0] * 20)).p_within(0.05) > 0.05
    assert summarise(items(1), [3.0]) == {"value": 3.0, "low": None, "high": None, "n": 1}


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


class Synthetic(api.LanguageModel):
    """Reads colours from its prompt as text, and guesses on 40% of queries."""

    def __init__(self, kind):
        self.kind = kind

    @property
    def title(self):
        return self.kind

    def answer(self, request):
        def point(question):
            return [float(x) for x in question.partition("(")[2].partition(")")[0].split(",")]

        known = api.Colour().points()
        names, true_points = list(known), np.array(list(known.values()))
        shown = np.array([[*point(question), 1] for question, _ in request.examples])
        to_truth = np.linalg.lstsq(shown, [known[label] for _, label in request.examples])[0]
        for index, query in enumerate(request.queries):
            stream = random.Random(self.kind + request.prefix + query)
            believed = [*point(query), 1] @ to_truth if self.kind == "structure" else point(query)
            label = names[np.linalg.norm(true_points - believed, axis=1).argmin()]
            if self.kind == "guess" or stream.random() < 0.4:
                label = stream.choice(names)
            yield {index: [api.Answer(label, label, None)]}


def in_all_worlds(model, out, **settings):
    worlds = (api.Original(), api.Rotated(), api.Random())
    return [api.evaluate(model, world_transform=world, out=out, **settings) for world in worlds]


@pytest.mark.parametrize(
    ("model", "replies"),
    [
        (Synthetic("structure"), ["yes", "yes", "yes", "yes"]),
        (Synthetic("memory"), ["yes", "yes", "no", "yes"]),
        (Synthetic("guess"), ["no", "no", "yes", "no"]),
        (Constant("dark"), ["yes", "no", "yes", "no"]),
    ],
    ids=["structure", "memory", "guess", "constant"],
)
def test_each_synthetic_model_gets_its_verdict(tmp_path, model, replies):
    (verdict,) = paper_verdicts(in_all_worlds(model, tmp_path, prompts=10))
    assert [verdict.reply(question) for question in QUESTIONS] == replies
    if replies == ["yes"] * 4:  # The order of the worlds tells structure from memory.
        assert verdict.reply(ORDER) == "yes"
    elif replies[2] == "no":
        assert verdict.reply(ORDER) != "yes"


def test_too_few_queries_cannot_tell(tmp_path):
    (verdict,) = paper_verdicts(in_all_worlds(Synthetic("structure"), tmp_path, limit=4))
    assert {verdict.reply(question) for question in QUESTIONS} == {"cannot tell"}


def test_runs_with_other_settings_are_not_compared(tmp_path):
    original = api.evaluate(Synthetic("memory"), out=tmp_path)
    other_seed = api.evaluate(
        Synthetic("memory"), world_transform=api.Rotated(), seed=1, out=tmp_path
    )
    (verdict,) = paper_verdicts([original, other_seed])
    assert verdict.reply("holds under rotation") == "not run"
    rivals = [api.evaluate(model, out=tmp_path) for model in (Synthetic("guess"), Constant("cat"))]
    names = model_names([original, other_seed, *rivals])
    replies = [finding.reply for *_, finding in between_models(names)]
    assert replies == ["memory is better", "memory is better", "equivalent"]


def test_the_better_of_two_namesakes_is_told_from_the_other(tmp_path):
    runs = [api.evaluate(Constant(word), out=tmp_path) for word in ("cat", "blue")]
    ((*_, test),) = between_models(model_names(runs))
    assert test.reply == "constant (the model's says: blue) is better"


def test_diagnostics_name_each_habit(tmp_path):
    def rotated(model):
        return habits(api.evaluate(model, world_transform=api.Rotated(), out=tmp_path))

    assert rotated(Synthetic("memory")).gives_original["value"] == pytest.approx(0.6, abs=0.06)
    assert rotated(Synthetic("structure")).gives_original["value"] < 0.02
    assert rotated(api.Nearest()).copies_an_example["value"] == 1
    constant = rotated(Constant("dark"))
    assert (constant.commonest_answer, constant.gives_commonest["value"]) == ("dark", 1)
    assert constant.copies_an_example["value"] == 0
    matrix = confusion(api.evaluate(Constant("east"), api.Cardinal(), limit=3, out=tmp_path))
    assert (matrix.columns, matrix.counts) == (["east"], [[3]] * 8)
    assert matrix.right == [[3 if row == "east" else 0] for row in matrix.rows]
    # No label ends in "dark", and it is right for every dark colour.
    run = api.evaluate(Constant("dark"), out=tmp_path)
    matrix = confusion(run)
    assert (matrix.columns, sum(count for (count,) in matrix.counts)) == (["dark"], 307)
    assert sum(n for (n,) in matrix.right) == sum("dark" in i["gold"].split() for i in run.items)
