"""A mapping verdict does not depend on how its table is written, and a no is earned."""

import itertools
import json
import random
import shutil
import tempfile
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from grounding import api
from grounding.runs.execution import execute
from grounding.runs.settings import distinct
from grounding.studies.mapping.report import caveats
from grounding.studies.mapping.report import verdicts as v
from grounding.studies.mapping.report.findings import findings
from tests.support.findings import caveats_of, reason_of

ASKED = (v.FOLLOWS, v.BEYOND_COPYING, v.BEYOND_WORDS)
REPLIES = {
    "knower": ["yes", "yes", "yes"],
    "word matcher": ["yes", "yes", "no"],
    "copier": ["yes", "no", "not asked"],
}
WORDS = list(itertools.product(range(9), repeat=2))
SPELLINGS = {
    "spaces": "kind{} sort{}".format,
    "hyphens": "kind{}-sort{}".format,
    "underscores": "kind{}_sort{}".format,
    "slashes": "kind{} / sort{}".format,
    "camel case": lambda a, b: "ba ce di fo gu ha je ki lo".split()[a] + "MNPQRSTVW"[b] + "y",
    "Greek": "είδος{} τύπος{}".format,
    "Chinese": lambda a, b: "深浅明暗鲜淡浓灰亮"[a] + "红橙黄绿青蓝紫棕粉"[b],
    "katakana": lambda a, b: "アイウエオカキクケ"[a] * 3 + "サシスセソタチツテ"[b] * 3,
}


class Listed(api.PointDomain):
    """Holds its rows outside its settings, so that each run needs a folder of its own."""

    @classmethod
    def of(cls, names, points, **options):
        domain = cls(**options)
        vars(domain)["rows"] = list(zip(names, np.asarray(points).tolist(), strict=True))
        return domain

    def points(self):
        return self.rows


class Answers(api.LanguageModel):
    """Answers by a function of the queries' rows and the examples' rows in a domain."""

    def __init__(self, domain, answer):
        self._domain, self._answer = domain, answer

    def generate(self, request):
        rows = {}
        for row, item in enumerate(self._domain.items):
            rows |= {self._domain.question(item.world): row, item.label: row}
        asked = [rows.get(q, rows.get(q.splitlines()[0][len("Name: ") :])) for q in request.queries]
        shown = [rows.get(label) for _, label in request.examples]
        texts = map(str, self._answer(np.array(asked), np.array(shown)))
        yield {index: [api.Answer(text, text, None)] for index, text in enumerate(texts)}


def judge(names, points, answer, out, shots=None, **options):
    domain = Listed.of(names, points, shots=shots)
    (verdict,) = v.verdicts([api.evaluate(Answers(domain, answer), domain, out=out, **options)])
    return verdict


def replies_of(verdict):
    return [verdict.reply(question) for question in ASKED]


@dataclass(frozen=True)
class Writing:
    spelling: str = "spaces"
    unit: float = 1.0
    zero: float = 0.0
    order: int | None = None
    has_second_names: bool = False


def replies(kind, seed, writing):
    stream = np.random.default_rng(seed)
    first, second = stream.normal(0, 12, (2, 9, 2))
    true = np.array([first[a] + second[b] for a, b in WORDS]) + stream.normal(0, 18, (81, 2))
    rows = [(a, b, *point) for (a, b), point in zip(WORDS, true.round(1), strict=True)]
    if writing.has_second_names:  # Its words are those of the first name, translated.
        rows += [(a + 9, b + 9, x, y) for a, b, x, y in rows]
    if writing.order is not None:
        random.Random(writing.order).shuffle(rows)
    spell = SPELLINGS[writing.spelling]
    names = [spell(a, b) if a < 9 else f"art{a} typ{b}" for a, b, *_ in rows]
    words, true = np.array([row[:2] for row in rows]), np.array([row[2:] for row in rows])

    def answer(asked, shown):
        if kind == "copier":  # It gives the nearest example's other name, if there is one.
            nearest = shown[cdist(true[asked], true[shown]).argmin(axis=1)]
            same = (np.flatnonzero((true == true[row]).all(axis=1)) for row in nearest)
            return [
                names[max(found, key=row.__ne__)] for row, found in zip(nearest, same, strict=True)
            ]
        places = true
        if kind == "word matcher":
            sharing = (words[:, None] == words[shown]).any(axis=2)
            sharing[~sharing.any(axis=1)] = True
            places = sharing @ true[shown] / sharing.sum(axis=1, keepdims=True)
        return [names[row] for row in cdist(true[asked], places).argmin(axis=1)]

    points = (writing.unit * (true + writing.zero)).round(9)
    with tempfile.TemporaryDirectory() as out:
        return replies_of(judge(names, points, answer, out, shots=30, prompts=5))


WRITINGS = st.builds(
    Writing,
    st.sampled_from(list(SPELLINGS)),
    st.sampled_from([1, 0.001, 1000, -2.5]),
    st.sampled_from([0, -273.15, 10**6]),
    st.none() | st.integers(0, 99),
    st.booleans(),
)


@pytest.mark.parametrize("kind", REPLIES)
@settings(max_examples=8, phases=[Phase.generate])
@given(st.integers(0, 10**6), WRITINGS)
def test_a_reply_does_not_depend_on_how_the_table_is_written(kind, seed, writing):
    assert replies(kind, seed, writing) == REPLIES[kind]


def test_shared_words_scores_the_same_under_every_separator_and_script(tmp_path):
    def accuracy(spell):
        domain = Listed.of([spell(a, b) for a, b in WORDS], WORDS)
        return api.evaluate(api.SharedWords(), domain, prompts=3, out=tmp_path).metrics

    scores = [accuracy(spell)["pair_accuracy"]["value"] for spell in SPELLINGS.values()]
    assert scores[0] > 0.85
    assert scores == pytest.approx([scores[0]] * len(scores), abs=0.04)  # Names draw the examples.


def made_up(count, length=7):
    stream = random.Random(0)
    return ["".join(stream.choices("bcdfghjklmnpqrtvwz", k=length)) for _ in range(count)]


@pytest.mark.parametrize("plural", ["{}s".format, "{}ler".format, "wa{}".format])
def test_a_copier_that_inflects_its_answer_is_still_a_copier(tmp_path, plural):
    stream, stems = np.random.default_rng(0), made_up(40)
    points = stream.integers(0, 100, (40, 2))
    points = np.r_[points, points + stream.choice([-2, -1, 1, 2], points.shape)]
    names = [*stems, *map(plural, stems)]

    def answer(asked, shown):
        nearest = shown[cdist(points[asked], points[shown]).argmin(axis=1)]
        return [names[(row + 40) % 80] for row in nearest]

    verdict = judge(names, points, answer, tmp_path, prompts=3)
    assert replies_of(verdict) == REPLIES["copier"]
    assert verdict.run.facts["pair_baselines"]["shared_words"]["value"] > 0.7


@pytest.mark.parametrize("task", ["name", "locate"])
def test_going_by_a_names_length_is_not_beyond_shared_words(tmp_path, task):
    lengths = np.arange(120) % 12 + 4
    names = [name[:length] for name, length in zip(made_up(120, 16), lengths, strict=True)]
    points = (lengths + np.random.default_rng(0).normal(0, 0.5, 120)).round(3)[:, None]

    def answer(asked, shown):
        if task == "locate":
            return lengths[asked]
        return [names[row] for row in abs(points[asked] - lengths).argmin(axis=1)]

    verdict = judge(names, points, answer, tmp_path, task=task, prompts=3)
    assert verdict.reply(v.FOLLOWS) == "yes"
    assert verdict.reply(v.BEYOND_WORDS if task == "name" else v.BEYOND_COPYING) == "no"


def test_an_answer_is_read_under_another_separator_than_its_labels(tmp_path):
    names = [SPELLINGS["hyphens"](a, b) for a, b in WORDS]

    def answer(asked, shown):
        return [f"pale {names[row].replace('-', ' ')}" for row in asked]

    assert judge(names, WORDS, answer, tmp_path).evidence[0].figure.value == 1


RATINGS = np.random.default_rng(0).uniform(1, 9, (300, 1)).round(2)


@pytest.mark.parametrize(("unit", "zero"), [(10, 10), (0.1, 0), (1, -273)])
def test_perfect_answers_on_another_scale_get_no_no(tmp_path, unit, zero):
    points = (unit * RATINGS + zero).round(3)
    verdict = judge(made_up(300), points, lambda q, _: RATINGS[q, 0], tmp_path, task="locate")
    assert verdict.run.metrics["correlation_1"]["value"] == pytest.approx(1)
    assert "no" not in replies_of(verdict)
    (scale,) = (c for c in verdict.finding.standing_caveats if c.code == "mapping.another_scale")
    assert 1 <= scale.figures["said"][0] < 2
    assert [found.reply for _, found in findings([verdict.run], 0.05)] == ["cannot tell"]


def test_a_moved_world_alone_earns_its_no_as_the_original_does(tmp_path):
    def reply(answer, name, margin=0.05):
        domain = Listed.of(made_up(300), (10 * RATINGS + 10).round(3))
        options = {"world_transform": api.Inverted(), "task": "locate", "out": tmp_path / name}
        run = api.evaluate(Answers(domain, answer), domain, **options)
        ((_, found),) = findings([run], margin)
        return found.reply

    assert reply(lambda q, _: 10 - RATINGS[q, 0], "on another scale") == "cannot tell"
    assert reply(lambda q, _: [50] * len(q), "constant") == "no"
    assert reply(lambda q, _: [50] * len(q), "constant", margin=0.001) == "cannot tell"


def test_answers_on_the_tables_scale_are_judged_as_they_are(tmp_path):
    def verdict(answer):
        return judge(made_up(300), RATINGS, answer, tmp_path, task="locate", prompts=3)

    assert replies_of(verdict(lambda q, _: RATINGS[q, 0]))[:2] == ["yes", "yes"]
    assert verdict(lambda q, _: [5] * len(q)).reply(v.FOLLOWS) == "no"
    reversed_answers = verdict(lambda q, _: 10 - RATINGS[q, 0])
    assert reason_of(reversed_answers.finding) == "mapping.against_the_query"


def test_no_no_where_a_correlation_shows_along_a_short_axis(tmp_path):
    stream = np.random.default_rng(0)
    points = stream.uniform(0, [1000, 1000, 1], (1000, 3)).round(3)
    said = np.c_[stream.uniform(0, 1000, (1000, 2)).round(), points[:, 2]]

    def answer(asked, shown):
        return [tuple(point) for point in said[asked].tolist()]

    verdict = judge(made_up(1000), points, answer, tmp_path, task="locate")
    assert verdict.evidence[0].figure.ends()[1] < 0.55
    assert (verdict.finding.reply, reason_of(verdict.finding)) == (
        "cannot tell",
        "mapping.correlates",
    )
    assert verdict.finding.reason.figures["r"] == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("known", [0, 10])
def test_a_few_exact_labels_stand_against_a_no(tmp_path, known):
    stream, names = np.random.default_rng(0), made_up(1000)
    said = np.r_[np.arange(known), stream.integers(0, 1000, 1000 - known)]
    points = stream.uniform(0, 100, (1000, 2)).round(2)
    run = judge(names, points, lambda asked, _: [names[row] for row in said[asked]], tmp_path).run
    codes = [caveat.code for caveat in caveats.seen_by_other_measures(run)]
    assert ("mapping.exact_answers" in codes) == (known > 0)


def test_no_no_where_nearly_all_concepts_have_one_value(tmp_path):
    points = np.r_[np.zeros(298), 3, 7][:, None]
    verdict = judge(
        made_up(300),
        points,
        lambda q, _: points[q, 0],
        tmp_path,
        task="locate",
        split=api.ZeroShot(),
    )
    assert verdict.reply(v.FOLLOWS) == "cannot tell"
    assert reason_of(verdict.finding) == "mapping.few_distinct_points"


def test_words_at_one_point_of_a_coarse_scale_are_no_synonyms(tmp_path):
    names, points = made_up(300), RATINGS.round()
    verdict = judge(names, points, lambda asked, _: [names[r] for r in asked], tmp_path, prompts=3)
    assert replies_of(verdict) == REPLIES["knower"]


def test_a_run_that_the_correction_changes_is_kept_apart_and_its_yes_withheld(tmp_path):
    # Colours have synonyms, such as aqua and cyan, so the correction changes them too.
    for domain, protocol in ((api.Cardinal(), 1), (api.Months(), 1), (api.Colour(), 2)):
        run = api.evaluate(api.Nearest(), domain, limit=2, out=tmp_path)
        assert run.facts["identity"]["protocol"] == protocol
    names = [SPELLINGS["hyphens"](a, b) for a, b in WORDS]
    new = judge(names, WORDS, lambda asked, _: [names[row] for row in asked], tmp_path).run
    assert new.facts["identity"]["protocol"] == 2
    old = api.Run(shutil.copytree(new.path, tmp_path / "old"))
    facts = new.facts | {"format": 1, "identity": new.facts["identity"] | {"protocol": 1}}
    del facts["placing"]
    (old.path / "run.json").write_text(json.dumps(facts))
    assert len(distinct([new, old])) == 2
    of_new, of_old = v.verdicts([new, old])
    assert [each.reply(v.BEYOND_COPYING) for each in (of_new, of_old)] == ["yes", "cannot tell"]
    assert "stored.whole_words" in caveats_of(of_old.finding)


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (api.Result([], {"score": 0.5}), "metric 'score' of study=own is 0.5.*mean_of"),
        (api.Result([], [0.5]), "must be a dict by name"),
        (api.Result([0.5], {}), "items of study=own must be a list, and each of them a dict"),
        (api.Result([{"x": np.float32(1)}], {}), "items of study=own cannot be stored.*float"),
        (api.Result([], {}, facts={"x": float("nan")}), "facts of study=own cannot be stored"),
        ({"score": 0.5}, "gave a dict. Return Result"),
    ],
)
def test_a_study_that_returns_the_wrong_thing_is_told_what_to_return(tmp_path, result, words):
    class Own(api.Study):
        def run(self, runtime):
            return result

    with pytest.raises(api.GroundingError, match=words):
        execute(Own(), {"study": {"_target_": "own.Own"}}, {}, api.Runtime(), tmp_path)
    assert list(tmp_path.iterdir()) == []
