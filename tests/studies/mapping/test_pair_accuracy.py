"""Pair accuracy against a plain count, and the settings that a verdict's controls need."""

import itertools
import math
import random
from statistics import fmean

import numpy as np
import pytest
from scipy.stats import pearsonr
from transformers import AutoModelForCausalLM

from grounding import api
from grounding.studies.mapping.locating import read_point
from grounding.studies.mapping.pairs import rival_groups
from tests.own.options import Constant, Planets
from tests.support import OWN, plain_logprob, prompts_of

COLOURS = api.Colour().points()


def plain_count(run, strength, group=None):
    """The definition, pair by pair."""
    means = []
    for prompt in run.prompts:
        items = [item for item in run.items if item["prompt"] == prompt["id"]]
        outcomes = []
        for (m, i), (n, j) in itertools.combinations(enumerate(items), 2):
            if i["gold"] != j["gold"] and (not group or m // group == n // group):
                right = strength(i, i["gold"]) + strength(j, j["gold"])
                wrong = strength(i, j["gold"]) + strength(j, i["gold"])
                outcomes.append(0.5 if abs(right - wrong) < 1e-7 else right > wrong)
        means.append(fmean(outcomes))
    return fmean(means)


class Babbler(api.LanguageModel):
    """Gives a label, a label within other words, or no label at all."""

    def generate(self, request):
        for index, query in enumerate(request.queries):
            stream = random.Random(request.prefix + query)
            text = stream.choice(["{}", "rather {} today", "mumble"])
            text = text.format(stream.choice(request.labels))
            yield {index: [api.Answer(text, text, None)]}


@pytest.mark.parametrize("domain", [api.Colour(), api.Cities(), api.Months(), api.Pitch()], ids=str)
def test_generated_answers_match_a_plain_count_in_the_original_world(tmp_path, domain):
    points = {label.casefold(): point for label, point in domain.points().items()}
    options = {"world_transform": api.Random(), "prompts": 2, "limit": 40, "out": tmp_path}
    run = api.evaluate(Babbler(), domain, **options)

    def strength(item, label):
        said = item["answers"][0]["text"].removeprefix("rather ").removesuffix(" today")
        return -domain.distance(points[said], points[label.casefold()]) if said in points else 0

    assert run.metrics["pair_accuracy"]["value"] == pytest.approx(plain_count(run, strength))


def test_a_name_with_several_points_is_as_near_as_its_nearest(tmp_path):
    class Spread(api.PointDomain):
        def points(self):
            return [(f"n{i % 9}", (i * i % 23,)) for i in range(20)]

    run = api.evaluate(api.RandomDomain(), Spread(), out=tmp_path)
    at = {n: [p[0] for m, p in Spread().points() if m == n] for n, _ in Spread().points()}

    def strength(item, label):
        return -min(abs(a - b) for a in at[item["answers"][0]["text"]] for b in at[label])

    assert run.metrics["pair_accuracy"]["value"] == pytest.approx(plain_count(run, strength))


def test_grids_count_only_the_label_answered_and_need_two_golds(tmp_path):
    run = api.evaluate(
        api.Nearest(), api.Spatial(), split=api.UnseenWorlds(), limit=50, out=tmp_path
    )
    expected = plain_count(run, lambda item, label: item["answers"][0]["text"] == label)
    assert run.metrics["pair_accuracy"]["value"] == pytest.approx(expected)
    one_gold = api.evaluate(api.Nearest(), api.Cardinal(), limit=5, out=tmp_path)
    assert one_gold.metrics["pair_accuracy"] == {"value": None, "low": None, "high": None, "n": 0}


def logprob_of(item, label):
    return next(a["logprob"] for a in item["answers"] if a["text"] == label.casefold())


def test_log_probabilities_match_a_plain_count_and_a_plain_pass(tiny, tokenizer, tmp_path):
    model, few = api.Causal(name=str(tiny)), api.Colour(shots=6)
    ranked = api.evaluate(model, api.Pitch(shots=8), decoding=api.Ranked(), limit=9, out=tmp_path)
    assert ranked.metrics["pair_accuracy"]["value"] == pytest.approx(
        plain_count(ranked, logprob_of)
    )
    run = api.evaluate(model, few, decoding=api.Pairs(group=4), limit=10, out=tmp_path)
    assert run.facts["engine"] == "tree"
    assert run.metrics["pair_accuracy"]["value"] == pytest.approx(plain_count(run, logprob_of, 4))
    assert run.metrics["top1"]["value"] is None
    plain = AutoModelForCausalLM.from_pretrained(tiny)
    for number, item in enumerate(run.items):
        group = run.items[number // 4 * 4 :][:4]
        assert {a["text"] for a in item["answers"]} == {other["gold"] for other in group}
        context = tokenizer.encode(run.prompts[0]["prefix"] + item["query"])
        expected = plain_logprob(plain, context, tokenizer.encode(f" {item['gold']}\n"))
        assert logprob_of(item, item["gold"]) == pytest.approx(expected, abs=1e-3)
    longer = api.evaluate(model, few, decoding=api.Pairs(group=4), limit=12, out=tmp_path)
    assert len(longer.items[9]["answers"]) == 4  # Not the two that the shorter run cached.


def test_one_grid_in_two_groups_keeps_each_groups_own_labels(tiny, tmp_path):
    options = {"split": api.UnseenWorlds(), "decoding": api.Pairs(group=2), "out": tmp_path}
    run = api.evaluate(api.Causal(name=str(tiny)), api.Spatial(max_side=3, shots=2), **options)
    assert len({item["query"] for item in run.items}) < len(run.items)
    assert max(len(item["answers"]) for item in run.items) == 2
    assert run.metrics["pair_accuracy"]["value"] == pytest.approx(plain_count(run, logprob_of, 2))


def test_shared_words_places_a_label_among_the_examples_that_share_a_word(tmp_path):
    run = api.evaluate(api.SharedWords(), limit=40, out=tmp_path)
    shots = run.prompts[0]["shots"]

    def strength(item, label):
        sharing = [s for s in shots if set(s["label"].split()) & set(label.split())] or shots
        return -math.dist(np.mean([shot["point"] for shot in sharing], axis=0), item["point"])

    assert run.metrics["pair_accuracy"]["value"] == pytest.approx(plain_count(run, strength))
    beside = api.evaluate(Constant("red"), limit=40, out=tmp_path)
    assert beside.facts["pair_baselines"]["shared_words"] == run.metrics["pair_accuracy"]
    assert beside.metrics["pair_accuracy"]["value"] == 0.5


def test_past_a_few_thousand_queries_the_pairs_grow_in_step_with_them():
    def pairs(count):
        groups = rival_groups(count)
        assert [index for group in groups for index in group] == list(range(count))
        return sum(len(group) ** 2 for group in groups)

    assert pairs(3000) == 3000**2
    assert pairs(100_000) == 10 * pairs(10_000)


@pytest.mark.parametrize(
    "domain",
    [api.Colour(), api.Cielab(), api.Cities(), api.Months(), api.Pitch(), Planets()],
    ids=str,
)
def test_inverting_keeps_distances_and_leaves_no_axis(domain):
    (placement,) = api.Inverted().placements(domain, "").values()
    items = domain.items[:30]
    for a, b in itertools.combinations(items, 2):
        moved = domain.distance(placement[a], placement[b])
        assert moved == pytest.approx(domain.distance(a.world, b.world), abs=1e-3)
    before = np.array([domain.position(item.world) for item in items])
    after = np.array([domain.position(placement[item]) for item in items])
    assert np.ptp(before + after, axis=0) == pytest.approx(0, abs=1e-6)
    assert all(x == round(x) for world in placement.values() for x in world)


def test_an_inverted_grid_is_half_a_turn():
    assert api.Cardinal().inversion()((2, 3, 0, 2)) == (2, 3, 1, 0)


def test_shuffling_moves_only_the_examples_labels_and_anew_for_each_prompt(tmp_path):
    options = {"world_transform": api.Rotated(), "prompts": 2, "limit": 5, "out": tmp_path}
    usual = api.evaluate(api.Nearest(), **options)
    shuffled = api.evaluate(api.Nearest(), shuffle_labels=True, **options)
    assert [(i["query"], i["gold"]) for i in shuffled.items] == [
        (i["query"], i["gold"]) for i in usual.items
    ]
    orders = set()
    for before, after in zip(usual.prompts, shuffled.prompts, strict=True):
        labels = [[shot["label"] for shot in prompt["shots"]] for prompt in (before, after)]
        assert [s["point"] for s in after["shots"]] == [s["point"] for s in before["shots"]]
        assert sorted(labels[0]) == sorted(labels[1])
        assert after["prefix"].split("\n")[1] == f"Answer: {labels[1][0]}"
        orders.add(tuple(map(labels[0].index, labels[1])))
    assert len(orders) == 6
    with pytest.raises(api.Refused, match="needs examples"):
        api.evaluate(Constant("x"), split=api.ZeroShot(), shuffle_labels=True, out=tmp_path)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        (" (1, -2.5, 30)\nName:", (1, -2.5, 30)),
        ("1,2,3.", (1, 2, 3)),
        ("[−1, .5, 3] or so", (-1, 0.5, 3)),
        ("#FF0010", (255, 0, 16)),
        ("(1, 2)", None),
        ("(1, 2, 3, 4)", None),
        ("(1, 2, 3,", None),
        ("(1, 2, 3e5)", None),
        ("(1, 2, 3.5.1)", None),
        ("about (1, 2, 3)", None),
        ("", None),
    ],
)
def test_reading_a_point(text, point):
    assert read_point(text, 3) == point


class Locator(api.LanguageModel):
    """Knows each colour roughly, and sometimes says something else."""

    def generate(self, request):
        assert request.sampling.max_tokens > len("(255, 255, 255)")
        for index, query in enumerate(request.queries):
            stream, name = random.Random(query), query.split("\n")[0].removeprefix("Name: ")
            point = tuple(round(stream.gauss(x, 60)) for x in COLOURS[name])
            text = f" {point}" if stream.random() < 0.8 else " unknown"
            yield {index: [api.Answer(text, text, None)]}


def test_locating_is_scored_in_the_world_shown(tmp_path):
    options = {"world_transform": api.Inverted(), "limit": 50, "out": tmp_path}
    run = api.evaluate(Locator(), task="locate", **options)
    assert "Name: red\nRGB: (0, 255, 255)\n" in run.prompts[0]["prefix"]
    parsed = [item for item in run.items if item["answers"][0]["text"] != "unknown"]
    said = {i["id"]: tuple(map(int, i["answers"][0]["text"][1:-1].split(","))) for i in parsed}

    def strength(item, label):
        shown = np.subtract(255, COLOURS[label])
        return -math.dist(said[item["id"]], shown) if item["id"] in said else 0

    values = {key: interval["value"] for key, interval in run.metrics.items()}
    assert values["pair_accuracy"] == pytest.approx(plain_count(run, strength))
    assert values["pair_accuracy"] < 0.3
    assert values["parsed"] == pytest.approx(len(parsed) / 50)
    assert values["error"] == pytest.approx(fmean(-strength(i, i["gold"]) for i in parsed))
    expected = pearsonr([said[i["id"]][1] for i in parsed], [i["point"][1] for i in parsed])
    green = run.metrics["correlation_green"]
    assert green["value"] == pytest.approx(expected.statistic)
    assert (green["low"], green["high"]) == pytest.approx(expected.confidence_interval(), abs=0.08)


def test_locating_runs_from_the_command_line_into_the_report(cli, tiny):
    job = ["sweep=experiment", "task=locate", "model=hf", f"model.name={tiny}", "domain=months"]
    done = cli(*job, "prompts=2", "world_transform=original,inverted", "decoding=greedy")
    assert done.status == 0, done.err
    assert "Answers that are a point" in (done.folder / "tables" / "experiment.md").read_text()
    assert "Correlation along the axis y" in api.write_report(done.folder).read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("task=locate domain=cardinal", "regions, not points"),
        ("task=locate decoding=pairs", "decoding=greedy"),
        ("task=locate domain.notation=words", "domain.notation=numbers"),
        ("task=locate model=nearest", "Use shared_words"),
        ("task=find", "'name' or 'locate'"),
        ("decoding=pairs decoding.group=1", "2 or more"),
        ("wording.question=What", "must hold {world}"),
    ],
)
def test_a_setting_with_no_meaning_is_refused(cli, arguments, cause):
    assert cli(*OWN, "model=constant", *arguments.split()).fails_with(cause)


def test_the_queries_of_a_prompt_are_the_same_in_every_control():
    def asked(transform):
        (prompt,) = prompts_of(api.Colour(), api.UnseenConcepts(), transform)
        return [query.label for query in prompt.queries]

    assert asked(api.Inverted()) == asked(api.Original())
