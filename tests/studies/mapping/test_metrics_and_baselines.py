"""Metrics and baselines, against cases worked out from their definitions."""

import itertools
import math
from collections import defaultdict
from statistics import fmean

import pytest

from grounding import api
from grounding.runs.study import Runtime
from grounding.spaces.text import normalise
from grounding.studies.mapping.matching import Vocabulary
from grounding.studies.mapping.study import MappingStudy
from tests.own.options import Constant


def result(model, domain=None, split=None, world=None, metric=None, **settings):
    return MappingStudy(
        domain=domain or api.Colour(),
        split=split or api.UnseenConcepts(),
        world_transform=world or api.Original(),
        model=model,
        decoding=api.Nucleus(),
        metric=metric or api.Paper(),
        **settings,
    ).run(Runtime())


def values(found):
    return {key: interval["value"] for key, interval in found.metrics.items()}


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (" Dark  Red.\nRGB", "dark red"),
        ("\nred", ""),
        (" North-East!", "northeast"),
        ("south west", "southwest"),
        (" Green (Web).", "green (web)"),
        (" left]", "left"),
        (" C#", "c#"),
        ("STRASSE", "strasse"),
        ("Straße", "strasse"),
        ("红色。", "红色"),
        ("cafe\u0301", "café"),
    ],
)
def test_reading_an_answer(raw, text):
    assert normalise(raw) == text


@pytest.mark.parametrize(
    ("answer", "gold", "matches"),
    [
        ("tuscan red", "deep tuscan red", True),
        ("red", "deep tuscan red", True),
        ("very deep tuscan red", "deep tuscan red", True),
        ("deep red", "deep tuscan red", False),
        ("wine", "deep tuscan red", False),
        ("", "deep tuscan red", False),
        ("e", "deep tuscan red", False),
        ("north", "northeast", False),
        ("红色", "深红色", True),
        ("是红色的", "红色", True),
        ("色", "深红色", False),
        ("蓝色", "深红色", False),
        ("빨강", "진한 빨강", True),
        ("강", "진한 빨강", False),
        ("สีแดง", "สีแดงเข้ม", True),
    ],
)
def test_the_substring_rule(answer, gold, matches):
    vocabulary = Vocabulary({gold, "红色", "深红色", "蓝色", "สีแดง"})
    assert vocabulary.matches(answer, gold) == matches


def test_distance_is_taken_in_the_transformed_world():
    found = result(Constant(" Red."), world=api.Random())
    red = next(shot["point"] for shot in found.prompts[0]["shots"] if shot["label"] == "red")
    assert red != [255, 0, 0]
    assert values(found)["distance"] == pytest.approx(
        fmean(math.dist(red, i["point"]) for i in found.items)
    )
    assert values(found)["top1"] == pytest.approx(
        fmean("red" in i["gold"].split() for i in found.items)
    )
    outside = values(result(Constant("cat")))
    assert [outside[k] for k in ("distance", "distance_in_domain", "in_domain", "top3")] == [
        500,
        None,
        0,
        None,
    ]


def test_grids_are_averaged_over_labels_and_have_no_distance():
    found = values(result(Constant("north-east"), api.Cardinal(), api.UnseenWorlds()))
    assert found["top1"] == found["top1_beyond"] == pytest.approx(1 / 8)
    assert found["distance"] is None
    assert "any_valid" not in found


def test_chance_levels_of_the_spatial_domain():
    found = values(result(api.RandomDomain(), api.Spatial(), api.UnseenWorlds(), prompts=3))
    assert [found[k] for k in ("top1", "top3", "any_valid")] == pytest.approx(
        [1 / 6, 0.5, 0.47], abs=0.02
    )
    pairs = result(api.RandomDomain(), api.Spatial(pairs=True), api.UnseenWorlds())
    assert pairs.facts["chance"] == 0.5
    assert values(pairs)["top1"] == pytest.approx(0.5, abs=0.04)


def test_naming_the_missing_label_scores_one_but_raises_false_alarms():
    found = values(
        result(api.UnusedLabel(), api.Cardinal(), api.UnseenConcepts(query_seen=True), limit=24)
    )
    assert [found[key] for key in ("top1", "top1_seen", "false_alarm")] == [1, 0, 1]


@pytest.mark.parametrize("baseline", [api.Nearest(), api.NearestAnchor()], ids=str)
def test_the_nearest_baselines_name_the_nearest_and_ignore_rotation(baseline):
    found = result(baseline)
    shots = {shot["label"]: shot["point"] for shot in found.prompts[0]["shots"]}
    if isinstance(baseline, api.NearestAnchor):
        shots = {label: shots[label] for label in api.Colour().anchors}
    for item in found.items:
        nearest = min(math.dist(point, item["point"]) for point in shots.values())
        assert math.dist(shots[item["answers"][0]["text"]], item["point"]) == nearest
    assert values(result(baseline, world=api.Rotated())) == pytest.approx(values(found))


def test_no_constant_beats_the_best_constant():
    found = result(api.BestConstant(), split=api.Subspace(), limit=40)
    golds = defaultdict(list)
    for item in found.items:
        golds[item["fold"]].append(f" {item['gold']} ")
    labels = api.Colour().concepts
    highest = max(
        fmean(
            fmean(f" {c} " in gold or gold in f" {c} " for gold in fold) for fold in golds.values()
        )
        for c in {*labels, *" ".join(labels).split()}
    )
    assert values(found)["top1"] == pytest.approx(highest)


def test_a_models_run_holds_the_scores_that_the_baselines_own_runs_get():
    beside = result(Constant("red")).facts["baselines"]
    for baseline in (api.Nearest(), api.NearestAnchor(), api.BestConstant(), api.UnusedLabel()):
        own = result(baseline).metrics
        assert beside[baseline.title] == {key: own[key] for key in beside[baseline.title]}


def test_random_tokens_are_distinct_and_almost_never_colours():
    found = result(api.RandomVocab())
    assert all(len({a["raw"] for a in item["answers"]}) == 3 for item in found.items[:50])
    assert values(found)["distance"] > 490


SMALL = [api.Colour(), api.Spatial(max_side=4), api.Cardinal(max_side=4), api.Months()]
SPLITS = [
    api.UnseenWorlds(),
    api.UnseenConcepts(),
    api.Subspace(),
    api.Compositions(),
    api.ZeroShot(),
]
LACKS = {
    "colour": {"unseen_worlds", "compositions", "permuted"},
    "months": {"unseen_worlds", "compositions", "permuted"},
    "spatial": {"subspace", "compositions", "nearest_anchor", "distance"},
    "cardinal": {"nearest_anchor", "distance"},
}


@pytest.mark.parametrize("domain", SMALL, ids=lambda domain: domain.title)
def test_every_combination_runs_or_is_refused_with_a_reason(domain):
    worlds = [api.Original(), api.Rotated(angles=(180,)), api.Random(), api.Permuted()]
    models = [
        api.RandomDomain(),
        api.Nearest(),
        api.NearestAnchor(),
        api.BestConstant(),
        api.UnusedLabel(),
    ]
    metrics = [api.Paper(), api.Substring(), api.Exact(), api.Distance()]
    pairs = [(models[0], m) for m in metrics] + [(model, metrics[0]) for model in models[1:]]
    for (model, metric), split, world in itertools.product(pairs, SPLITS, worlds):
        options = (model, split, world, metric)
        titles = {option.title for option in options}
        meaningless = (
            titles & LACKS[domain.title]
            or {"unused_label", "unseen_worlds"} <= titles
            or ("zero_shot" in titles and titles & {"nearest", "nearest_anchor"})
        )
        if meaningless:
            with pytest.raises(api.Refused, match=r"\. (Use|With) "):
                result(model, domain, split, world, metric, limit=1)
        else:
            assert result(model, domain, split, world, metric, limit=1).items[0]["scores"]


@pytest.mark.parametrize("answer", ["up", "right", "sideways"])
def test_ratings_grade_an_answer_by_the_cell_of_the_true_world(tmp_path, answer):
    from tests.own.options import Constant

    def rating(name, row, column):
        return 1 + {"above": 6 - row, "below": row, "left_of": 6 - column, "right_of": column}[name]

    names = ("above", "below", "left_of", "right_of")
    rows = [f"{n},{r},{c},{rating(n, r, c)}" for n in names for r in range(7) for c in range(7)]
    (tmp_path / "ratings.csv").write_text("\n".join(["relation,row,col,rating", *rows]))
    metric = api.Ratings(path=str(tmp_path / "ratings.csv"))
    options = {"split": api.UnseenWorlds(), "metric": metric, "out": tmp_path}
    domain = api.Spatial(min_query_side=7)
    run = api.evaluate(Constant(answer), domain, world_transform=api.Rotated(), **options)
    assert run.metrics["rating"]["n"] > 0
    for item in run.items:
        *size, row, column = item["grid"]
        # The grid that was shown is the true one, turned by 180 degrees.
        expected = {"up": row / 8, "right": (6 - column) / 8, "sideways": 0}[answer]
        assert item["scores"]["rating"] == (expected if size == [7, 7] else None)
    with pytest.raises(api.Refused, match="domain=spatial"):
        api.evaluate(Constant(answer), api.Cardinal(), **options)
