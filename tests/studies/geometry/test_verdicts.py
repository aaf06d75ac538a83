"""The geometry study's verdict on synthetic data whose truth is known, however it is written."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr

from benchmarks.geometry_simulation import (
    FewPairs,
    holding,
    listed,
    made_up,
    outcome_of,
)
from grounding import api
from grounding.instruments.folds import word_folds
from tests.support.findings import caveats_of, reason_of
from tests.support.geometry_files import write_table, write_vectors


def reply(domain, states, **settings):
    return outcome_of(domain, states, **settings).findings[0].reply


@pytest.mark.parametrize(("points", "names"), [(200, 2), (40, 5), (12, 2)])
def test_synonyms_with_random_vectors_are_no_finding(points, names):
    rng = np.random.default_rng(0)
    domain = listed(made_up(points * names, rng), np.tile(rng.normal(size=(points, 2)), (names, 1)))
    vectors = np.tile(rng.normal(size=(points, 100)), (names, 1))
    findings = outcome_of(domain, vectors + rng.normal(0, 0.2, vectors.shape)).findings
    assert findings[0].reply != "yes"


def test_a_coarse_scale_is_found(probe, tmp_path):
    rng = np.random.default_rng(0)
    names, values = made_up(240, rng), rng.binomial(6, 0.5, 240)
    model = write_vectors(tmp_path, names, holding(values, 1, rng))
    assert probe(model, write_table(tmp_path, name=names, x=values)).findings[0].reply == "yes"


@pytest.mark.parametrize(
    ("spoil", "setting", "said"),
    [
        (lambda x: [-999, *x[1:]], {"missing": [-999]}, "domain.missing=[-999]"),
        (lambda x: [*x[:-2], 9999, 9999], {"missing": [9999]}, "domain.missing=[9999]"),
        (lambda x: np.exp(6 * x), {"transform": "log"}, "domain.transform=log"),
    ],
)
def test_a_few_rows_that_rule_an_axis_give_a_remedy_and_no_no(
    probe, tmp_path, spoil, setting, said
):
    rng = np.random.default_rng(0)
    names, values = made_up(200, rng), rng.normal(size=200)
    model = write_vectors(tmp_path, names, holding(values, 0.3, rng))
    table = write_table(tmp_path, {"missing": ()}, name=names, x=spoil(values))
    run = probe(model, table)
    assert run.facts["verdict"]["reply"] == "cannot tell"
    assert said in caveats_of(run.findings[0])["verdicts.on_the_data"]["note"]
    assert probe(model, api.Table(path=table.path, **setting)).facts["verdict"]["reply"] == "yes"


def test_a_no_needs_enough_concepts_and_no_other_measure_that_sees_the_space():
    rng = np.random.default_rng(0)
    few = outcome_of(listed(made_up(60, rng), rng.normal(size=60)), rng.normal(size=(60, 30)))
    assert few.findings[0].reply == "cannot tell"
    assert caveats_of(few.findings[0])["geometry.few_concepts"]["n"] == 60
    # No linear map reads a fast spiral, though its neighbours are the true ones.
    values = rng.uniform(0, 1, 300)
    domain, angles = listed(made_up(300, rng), values), 40 * np.pi * values
    bumps = np.exp(-np.square(values[:, None] - rng.uniform(0, 1, 400)) / 1e-4)
    spiral = np.column_stack([np.cos(angles), np.sin(angles), bumps @ rng.normal(size=(400, 2))])
    main, *_, neighbours = outcome_of(domain, spiral).findings
    assert (neighbours.above_chance, main.reply) == ("yes", "cannot tell")
    assert reply(domain, rng.normal(size=(300, 30))) == "no"


@pytest.mark.parametrize(
    "feature", [len, lambda name: np.log(len(name)), lambda name: name.count("-")]
)
def test_a_names_length_is_spelling(feature):
    rng = np.random.default_rng(0)
    words = [word[: rng.integers(3, 8)] for word in made_up(300, rng)]
    names = list({"-".join(rng.choice(words, rng.integers(1, 5))): 0 for _ in range(80)})
    values = [feature(name) for name in names]
    finding = outcome_of(listed(names, values), holding(values, 1, rng)).findings[0]
    assert (finding.above_chance, finding.reply, reason_of(finding)) == ("yes", "no", "spelling")


def test_length_is_spelling_where_there_is_no_probe():
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("abcdefghijklmnop"), length)) for length in range(3, 19)]
    lengths = list(map(len, names))
    assert reply(listed(names, lengths), holding(lengths, 0.5, rng)) != "yes"


@pytest.mark.parametrize("geometry", ["circle", "sphere"])
def test_an_arc_scores_the_same_wherever_it_lies(tmp_path, geometry):
    rng = np.random.default_rng(0)
    names, angles, latitudes = made_up(80, rng), *rng.uniform(-20, 20, (2, 80))
    states, scores = holding(np.column_stack([angles, latitudes]), 0.3, rng), []
    for start in (0, 45, 170):
        columns = {"latitude": latitudes} if geometry == "sphere" else {}
        path = write_table(tmp_path, name=names, **columns, longitude=(angles + start) % 360).path
        table = api.Table(path=path, geometry=geometry)
        metrics = outcome_of(table, states[list(map(names.index, table.concepts))]).metrics
        scores.append([metrics[key]["low"] for key in ("probe_r2", "probe_r2_added", "rsa")])
    assert scores[0] == pytest.approx(scores[1], abs=1e-6) == scores[2]
    assert scores[0][0] > 0.9


@pytest.mark.parametrize("parts", [1, 30])
def test_a_sparse_list_is_judged_on_its_rated_pairs(tmp_path, parts):
    rng = np.random.default_rng(0)
    names, points = np.array(made_up(150, rng)), rng.normal(size=(150, 3))
    first = np.array([i for i in range(150) if i % (150 // parts)])
    second = first - 1
    distances = np.linalg.norm(points[first] - points[second], axis=1)
    path = write_table(tmp_path, first=names[first], second=names[second], distance=distances).path
    states = holding(points, 0.1, rng)
    model = write_vectors(tmp_path, names, states)
    run = api.probe(model, api.Matrix(path=path), permutations=99, out=tmp_path)
    assert {figure.stem for figure in run.figures} == {"layers"}
    scaled = (states - states.mean(axis=0)) / states.std(axis=0)
    expected = spearmanr(cdist(scaled, scaled, "cosine")[first, second], distances).statistic
    assert run.facts["verdict"]["reply"] == "yes"
    assert run.metrics["rsa"]["value"] == pytest.approx(expected, abs=1e-4)
    assert run.metrics["rated_pairs"]["value"] == len(first)
    assert not {"probe_r2", "neighbours"} & set(run.metrics)


def test_rated_pairs_that_are_all_close_can_still_be_followed():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 6))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    pairs = np.arange(200), cdist(points, points).argsort()[:, 1]
    domain = FewPairs(rows=listed(made_up(200, rng), points).rows, pairs=pairs)
    assert reply(domain, points + rng.normal(0, 0.05, points.shape)) == "yes"


@pytest.mark.parametrize(
    "write",
    [
        "kind{} sort{}".format,
        "kind{}-sort{}".format,
        "kind{}_sort{}".format,
        lambda first, second: chr(0x4E00 + first) + chr(0x5E00 + second),
    ],
)
def test_words_are_held_out_under_any_separator_or_script(write):
    cells = [(first, second) for first in range(12) for second in range(12)]
    for train, test in word_folds([write(*cell) for cell in cells[::5]], np.arange(29), 10).each:
        assert len(train) > 5
        for side in np.array(cells[::5]).T:
            assert set(side[train]).isdisjoint(side[test])


def test_an_inflection_is_held_out_with_its_word():
    stems = made_up(40, np.random.default_rng(0))
    for train, test in word_folds([*stems, *(f"{s}es" for s in stems)], np.arange(80), 7).each:
        assert set(train % 40).isdisjoint(test % 40)


CYRILLIC = str.maketrans("abcdefghijklmnop", "абвгдежзиклмнопр")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("truth", ["more than spelling", "spelling", "nothing"])
def test_a_reply_does_not_depend_on_how_the_data_is_written(truth, seed):
    rng = np.random.default_rng(seed)
    words, cells = made_up(32, rng), rng.permutation(256)[:200]
    first, second = cells // 16, 16 + cells % 16
    parts, points = rng.normal(size=(32, 2)), rng.normal(size=(200, 2))
    if truth == "spelling":
        points = parts[first] + parts[second]
    states = rng.normal(size=(200, 30)) if truth == "nothing" else holding(points, 1, rng)
    names = [f"{words[i]} {words[j]}" for i, j in zip(first, second, strict=True)]
    han = [chr(0x4E00 + i) + chr(0x4E00 + j) for i, j in zip(first, second, strict=True)]
    order, twice = rng.permutation(200), np.tile(np.arange(200), 2)
    second_names = [name.translate(CYRILLIC) for name in names]
    plain = outcome_of(listed(names, points), states)
    assert plain.findings[0].reply == ("yes" if truth == "more than spelling" else "no")
    same_scores = [
        (listed([names[i] for i in order], points[order]), states[order]),
        (listed(names, points * [1e-7, -3e4] + [1, 5e11]), states),
    ]
    for domain, layer in same_scores:
        score = outcome_of(domain, layer).metrics["probe_r2"]
        assert score == pytest.approx(plain.metrics["probe_r2"], abs=1e-5)
    rewritten = [
        (listed([name.replace(" ", "-") for name in names], points), states),
        (listed(han, points), states),
    ]
    assert [reply(*each) for each in rewritten] == [plain.findings[0].reply] * 2
    doubled = states[twice] + rng.normal(0, 0.1, (400, 30))
    untied = reply(listed(names + second_names, points[twice]), doubled)
    assert untied == ("cannot tell" if truth == "nothing" else plain.findings[0].reply)


def test_groups_are_named_as_the_unit_and_as_the_cause(probe, noted, tmp_path):
    rng = np.random.default_rng(0)
    names, values = made_up(60, rng), rng.normal(size=60)
    model = write_vectors(tmp_path, names, holding(values, 1, rng))

    def run(groups):
        path = write_table(
            tmp_path, name=names, x=values, land=[f"g{i % groups}" for i in range(60)]
        ).path
        return probe(model, api.Table(path=path, group="land"), hold_out="groups")

    assert "jackknife intervals over groups" in str(api.methods_of(run(6)))
    held_out = noted["geometry.notes.held_out"]
    assert (held_out["hold_out"], held_out["units"]) == ("groups", 6)
    with pytest.raises(api.GroundingError, match="needs 3 or more groups, and there are 2"):
        run(2)


def test_groups_that_share_their_first_name_keep_their_influences(probe, tmp_path):
    rng = np.random.default_rng(0)
    names, values = made_up(60, rng), rng.normal(size=120)
    model = write_vectors(tmp_path, names, holding(values[:60], 1, rng))
    lands = [f"g{row // 5}" for row in range(120)]  # Each name is in two.
    path = write_table(tmp_path, name=names * 2, x=values, land=lands).path
    run = probe(model, api.Table(path=path, group="land"), hold_out="groups")
    assert sum(run.findings[0].influences.values()) == pytest.approx(0, abs=1e-9)


def test_too_many_folds_are_refused_and_leaving_one_out_is_not():
    rng = np.random.default_rng(0)
    with pytest.raises(api.GroundingError, match="the limit for 3,000 concepts is 100"):
        outcome_of(listed(made_up(3000, rng), np.arange(3000)), np.ones((3000, 1)), folds=10**6)
    few = outcome_of(listed(made_up(25, rng), np.arange(25)), np.eye(25), folds=10**6)
    assert len(few.model.probe.fits) == 25
