"""Domains, splits and transforms, against the paper's counts and their own definitions."""

import itertools
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grounding import api
from grounding.spaces.grids import COMPASS
from grounding.studies.mapping.report import published
from tests.support import prompts_of

COLOUR, SPATIAL, CARDINAL = api.Colour(), api.Spatial(), api.Cardinal()
POINTS = [COLOUR, api.Xkcd(), api.Cielab(), api.Months(), api.Pitch(), api.Cities()]
HELD_OUT = [
    *itertools.product(POINTS, [api.UnseenConcepts(), api.Subspace()]),
    (SPATIAL, api.UnseenConcepts()),
    *itertools.product([CARDINAL], [api.UnseenConcepts(), api.Subspace(), api.Compositions()]),
]
EXPERIMENTS = [
    *HELD_OUT,
    *itertools.product([SPATIAL, CARDINAL, api.Spatial(pairs=True)], [api.UnseenWorlds()]),
]
SEEDS = st.integers(0, 10**6)
FEW = settings(max_examples=2)


def name(value):
    return getattr(value, "title", None)


def transforms_of(domain):
    permutable = isinstance(domain, api.Cardinal | api.Spatial) and len(domain.label_sets) == 1
    return [api.Original(), api.Rotated(), api.Random(), *[api.Permuted()] * permutable]


def parse(text):
    return np.array([line.strip("[]").split() for line in text.split("\n")], dtype=float)


def compass_point(text):
    grid = parse(text)
    (row, column), (rows, columns) = np.argwhere(grid)[0], grid.shape
    vertical = {-1: "north", 0: "", 1: "south"}[np.sign(row - (rows - 1) / 2)]
    return vertical + {-1: "west", 0: "", 1: "east"}[np.sign(column - (columns - 1) / 2)]


def test_the_colours_reproduce_the_distances_of_table_4():
    points = COLOUR.points()
    assert len(points) == 367
    figures = [figure for figure in published.figures() if figure.table == "4"]
    assert len(figures) == 7
    for figure in figures:
        distance = math.dist(*(points[colour] for colour in figure.metric.split("|")))
        assert f"{distance:.1f}" == figure.value


def test_grids_have_the_counts_and_labels_of_the_protocol():
    assert sorted(Counter(item.label for item in CARDINAL.items).values()) == [48] * 4 + [144] * 4
    assert sum(item.label in ("left", "right") for item in SPATIAL.items) == 672
    assert "0.38" in SPATIAL.notes()[0]
    for item in CARDINAL.items:
        assert compass_point(CARDINAL.write(item.world)) == item.label
    side = {"left": "west", "right": "east", "up": "north", "top": "north"}
    for item in SPATIAL.items:
        assert side.get(item.label, "south") in compass_point(SPATIAL.write(item.world))


def test_prompts_are_written_as_in_the_paper():
    assert COLOUR.question((255.0, 0.0, 0.0)) == "RGB: (255, 0, 0)\nAnswer:"
    assert SPATIAL.question((2, 3, 0, 2)) == "World:\n[0. 0. 1.]\n[0. 0. 0.]\nAnswer:"
    assert api.Cardinal(marker="a").write((1, 2, 0, 0)) == "[a. 0.]"
    (prompt,) = prompts_of(COLOUR, api.UnseenConcepts(), api.Original())
    assert (len(prompt.shots), len(prompt.queries)) == (60, 307)
    assert "RGB: (143, 0, 255)\nAnswer: violet\n" in prompt.prefix
    assert prompt.prefix.count("\n") == 120


@pytest.mark.parametrize("domain", POINTS, ids=name)
@given(data=st.data())
def test_rotations_keep_distances_and_notation(domain, data):
    first, second = (data.draw(st.sampled_from(domain.items)).world for _ in range(2))
    for rotate in domain.rotations(None, None).values():
        moved = rotate(first), rotate(second)
        assert domain.distance(*moved) == pytest.approx(domain.distance(first, second), abs=1e-6)
        assert all(x == round(x) for x in moved[0])


@given(
    pair=st.tuples(*[st.sampled_from(COLOUR.items)] * 2),
    angle=st.floats(1, 359),
    axis=st.sampled_from(["red", "green", "blue", "grey"]),
)
def test_any_axis_and_angle_keep_distances(pair, angle, axis):
    (rotate,) = COLOUR.rotations([angle], axis).values()
    before = [item.world for item in pair]
    assert math.dist(*map(rotate, before)) == pytest.approx(math.dist(*before), abs=0.02)


def test_colours_turn_about_the_blue_axis_and_grids_as_numpy_turns_them():
    turned = [rotate((255.0, 0.0, 9.0)) for rotate in COLOUR.rotations(None, None).values()]
    assert turned == [(255, 255, 9), (0, 255, 9), (0, 0, 9)]
    assert list(SPATIAL.rotations(None, None)) == ["180"]
    for item, (angle, rotate) in itertools.product(
        CARDINAL.items, CARDINAL.rotations(None, None).items()
    ):
        expected = np.rot90(parse(CARDINAL.write(item.world)), int(angle) // 90)
        assert np.array_equal(parse(CARDINAL.write(rotate(item.world))), expected)


@pytest.mark.parametrize(("domain", "split"), EXPERIMENTS, ids=name)
@FEW
@given(seed=SEEDS)
def test_worlds_are_paired_and_no_query_is_an_example(domain, split, seed):
    seen = set()
    for transform in transforms_of(domain):
        layout = set()
        for prompt in prompts_of(domain, split, transform, seed):
            shots, queries = ([s.item for s in part] for part in (prompt.shots, prompt.queries))
            assert not {item.unit for item in shots} & {item.unit for item in queries}
            if domain.averages_over_labels:
                assert not {s.question for s in prompt.shots} & {q.question for q in prompt.queries}
                assert all(max(parse(domain.write(s.world)).shape) <= 4 for s in prompt.shots)
            if (domain, split) in HELD_OUT:
                shown = {line.removeprefix("Answer: ") for line in prompt.prefix.split("\n")}
                assert not shown & {query.label for query in prompt.queries}
            layout.add((prompt.fold, tuple(shots), tuple(queries)))
        seen.add(frozenset(layout))
    assert len(seen) == 1


@pytest.mark.parametrize("domain", [SPATIAL, CARDINAL], ids=name)
@FEW
@given(seed=SEEDS, limit=st.integers(1, 40))
def test_examples_and_limited_queries_are_balanced(domain, seed, limit):
    (prompt,) = prompts_of(domain, api.UnseenWorlds(), api.Original(), seed)
    few = prompt.with_queries(limit).queries
    assert (len(prompt.shots), len(few)) == (20, limit)
    assert set(few) < set(prompt.with_queries(limit + 1).queries)
    for part in (prompt.shots, few):
        counts = [sum(shown.label == label for shown in part) for label in domain.concepts]
        assert max(counts) - min(counts) <= 1


@given(seed=SEEDS)
def test_a_permuted_world_is_no_symmetry_of_the_square(seed):
    (placement,) = api.Permuted().placements(CARDINAL, str(seed)).values()
    assert sorted(placement.values()) == sorted(item.world for item in CARDINAL.items)
    true_label = {item.world: item.label for item in CARDINAL.items}
    takes = {(item.label, true_label[world]) for item, world in placement.items()}
    ring = list(COMPASS)
    moves = [(ring.index(a), ring.index(b)) for a, b in takes]
    assert len(moves) == 8
    assert all(a != b for a, b in moves)
    assert len({(b - a) % 8 for a, b in moves}) > 1
    assert len({(b + a) % 8 for a, b in moves}) > 1


def test_each_draw_has_its_own_shuffle_of_the_same_points():
    first, second = prompts_of(COLOUR, api.UnseenConcepts(), api.Random(), draws=2)
    assert first.scene.placement != second.scene.placement
    assert sorted(first.scene.placement.values()) == sorted(COLOUR.points().values())
    assert sum(item.world == world for item, world in first.scene.placement.items()) < 10


def test_subspaces():
    points = COLOUR.points()
    for prompt in prompts_of(COLOUR, api.Subspace(), api.Original()):
        near = {c for c in points if math.dist(points[c], points[prompt.fold]) <= 150}
        near |= set(COLOUR.anchors)
        assert set(COLOUR.anchors) <= {shot.label for shot in prompt.shots} <= near
        assert len(prompt.shots) == min(60, len(near))
        assert {query.label for query in prompt.queries} == set(points) - near
    first = prompts_of(CARDINAL, api.Subspace(), api.Original())[0]
    assert {shot.label for shot in first.shots} == {"north", "northeast", "east"}
    assert {query.label for query in first.queries} == {"south", "southwest", "west"}


def test_sets_of_examples_are_nested_with_anchors_first():
    small, large, usual = (
        prompts_of(domain, api.UnseenConcepts(), api.Original())[0]
        for domain in (
            api.Colour(shots=6, max_shots=60),
            api.Colour(shots=30, max_shots=60),
            COLOUR,
        )
    )
    assert {shot.label for shot in small.shots} == set(COLOUR.anchors)
    assert set(small.shots) < set(large.shots) < set(usual.shots)
    assert small.queries == large.queries == usual.queries


def test_new_spaces_match_known_facts():
    lab, cities, months = api.Cielab(), api.Cities(), api.Months()
    assert [lab.points()[c] for c in ("red", "blue", "white")] == [
        (53, 80, 67),
        (32, 79, -108),
        (100, 0, 0),
    ]
    assert lab.picture(lab.points()["gray"]) == {"colour": "#818181"}
    assert len(api.Xkcd().items) == 949
    assert api.Pitch().points()["A4"] == (69,)
    assert months.distance(months.points()["December"], months.points()["January"]) == 30
    london, new_york = cities.points()["London"], cities.points()["New York"]
    assert cities.distance(london, new_york) == pytest.approx(5570, rel=0.02)
    for tilt in cities.rotations([90, 33], "equator").values():
        assert cities.distance(tilt(london), tilt(new_york)) == pytest.approx(
            cities.distance(london, new_york), abs=2
        )


def test_controls():
    assert api.Colour(notation="hex").write((255.0, 0.0, 16.0)) == "#ff0010"
    assert (
        api.Colour(notation="words").write((241.0, 0.0, 100.0))
        == "(two hundred forty-one, zero, one hundred)"
    )
    assert api.Cardinal(notation="coordinates").write((2, 3, 0, 2)) == "row 1 of 2, column 3 of 3"
    split, world = api.UnseenWorlds(), api.Original()
    (larger,) = prompts_of(api.Cardinal(max_side=9, min_query_side=8), split, world)
    assert {max(query.world[:2]) for query in larger.queries} == {8, 9}
    (true,), (made_up,) = (
        prompts_of(d, split, world) for d in (CARDINAL, replace(CARDINAL, nonsense=True))
    )
    both = zip([*true.shots, *true.queries], [*made_up.shots, *made_up.queries], strict=True)
    renamed = {(a.label, b.label, a.world == b.world) for a, b in both}
    assert len(renamed) == len({new for _, new, _ in renamed}) == 8
    assert all(same and new not in COMPASS for _, new, same in renamed)


def test_large_queries_stay_large_in_the_random_world():
    domain = api.Cardinal(max_side=9, min_query_side=8)
    (prompt,) = prompts_of(domain, api.UnseenWorlds(), api.Random())
    assert {max(query.world[:2]) for query in prompt.queries} == {8, 9}


def test_no_limit_leaves_a_fold_without_its_held_out_label():
    for prompt in prompts_of(CARDINAL, api.UnseenConcepts(query_seen=True), api.Original()):
        assert prompt.with_queries(1).queries[0].label == prompt.fold
