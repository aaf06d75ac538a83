"""A probe that answers a reviewer: each axis, controls, transfer, context and new names."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import lsq_linear
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.preprocessing import StandardScaler

from benchmarks.geometry_simulation import added, holding, listed, made_up, outcome_of
from grounding import api
from grounding.instruments import probe as probing
from grounding.instruments.arrays import Target
from grounding.instruments.baselines import spelling
from grounding.instruments.controls import Controls, expected_from
from grounding.instruments.ridge import PENALTIES
from grounding.instruments.sample import Sample
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import Method
from grounding.studies.geometry.outcome import Outcome
from grounding.text.sentences import say
from tests.support import ROOT
from tests.support.findings import caveats_of, reason_of
from tests.support.geometry_files import write_table, write_vectors

X = {"coordinates": "x"}
BY_LANGUAGE = {"group": "language", "concept": "name"}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_each_axis_scores_as_it_does_alone_at_its_own_layer(rng):
    names, points = made_up(80, rng), rng.normal(size=(80, 3))
    layers = [holding(points[:, 0], 2, rng), holding(points[:, 1], 4, rng)]

    def measured(values):
        concepts = Sample.of(listed(names, values))
        analysis = Analysis(Design(concepts, concepts.names, Method(permutations=99)))
        return analysis.measure([layer[concepts.indices] for layer in layers], test=True)

    together = measured(points)
    assert [together.probes[f"{axis}/probe_r2"].layers for axis in "12"] == [[0] * 5, [1] * 5]
    for axis in range(3):
        alone = measured(points[:, axis])
        for measure in ("probe_r2", "rsa"):
            own, expected = together.scores[f"{axis + 1}/{measure}"], alone.scores[measure]
            assert own.influence == pytest.approx(expected.influence)
            assert (own.value, own.shuffled_p) == pytest.approx(
                (expected.value, expected.shuffled_p)
            )


def test_axes_get_their_own_verdicts_and_paired_tests(probe, tmp_path, rng):
    names, (good, poor, absent) = made_up(250, rng), rng.normal(size=(3, 250))
    states = np.hstack([holding(good, 1, rng), holding(poor, 4, rng)])
    table = write_table(tmp_path, name=names, Poor=poor, Good=good, Absent=absent)
    run = probe(write_vectors(tmp_path, names, states), table)
    assert run.facts["verdict"]["axes"] == {"Poor": "yes", "Good": "yes", "Absent": "no"}
    scores = [run.metrics[f"{axis}/probe_r2"]["value"] for axis in ("Poor", "Good")]
    difference = run.metrics["Poor/probe_r2_minus_Good"]
    assert difference["value"] == pytest.approx(scores[0] - scores[1])
    assert difference["high"] < 0
    (compared,) = (table for table in run.tables if table.title == "Axes compared")
    assert ("Good over Poor", "paired test", "p < 0.001") in [cell[:3] for cell in compared.cells]


def test_a_space_gets_no_no_while_one_of_its_axes_gets_a_yes(rng):
    names, held = made_up(200, rng), rng.normal(size=200)
    letters = [[name.count(letter) for letter in "aeo"] for name in names]
    points = np.column_stack([held, letters + rng.normal(0, 0.1, (200, 3))])
    whole, *others = outcome_of(listed(names, points), holding(held, 0.5, rng)).findings
    assert next(each.reply for each in others if each.is_main) == "yes"
    assert whole.baselines[0].lead["high"] < 0
    assert whole.reply == "cannot tell"
    assert "geometry.an_axis_is_encoded" in caveats_of(whole)


def ridge_with_sklearn(features, values, train, test, standardise=True):
    """The leave-one-out predictions of the training rows, and those of the test rows."""
    inputs = StandardScaler(with_std=standardise).fit(features[train]).transform(features)
    penalty = RidgeCV(PENALTIES).fit(inputs[train], values[train]).alpha_
    model = RidgeCV([penalty], scoring="neg_mean_squared_error", store_cv_results=True)
    model.fit(inputs[train], values[train])
    return model.cv_results_[:, 0], model.predict(inputs[test])


def test_added_variance_agrees_with_scikit_learn(rng):
    names, (control, rest, noise) = made_up(120, rng), rng.normal(size=(3, 120, 1))
    values = (control + rest + noise / 2).ravel() + [name.count("a") for name in names]
    states = holding(rest, 2, rng)
    outcome = outcome_of(listed(names, values), states, [control])
    rows = outcome.design.concepts.indices
    sources = [(spelling(names).toarray(), False), (control, True), (states, True)]
    values, predicted = values[rows], np.empty((2, 120))
    for train, test in outcome.model.probe.folds.each:
        fits = [
            ridge_with_sklearn(x[rows], values, train, test, is_dense) for x, is_dense in sources
        ]
        for row, some in zip(predicted, (fits[:2], fits), strict=True):
            left_out, tested = (np.transpose(side) for side in zip(*some, strict=True))
            centre, mean = left_out.mean(axis=0), values[train].mean()
            weights = lsq_linear(left_out - centre, values[train] - mean, (0, 2), tol=1e-14).x
            row[test] = mean + (tested - centre) @ weights
    expected = r2_score(values, predicted[1]) - r2_score(values, predicted[0])
    assert outcome.metrics["probe_r2_added"]["value"] == pytest.approx(expected, abs=1e-5)
    assert expected > 0.2


def test_states_add_to_a_control_only_if_they_hold_more():
    column, skewed, vectors, more = added(3).values()
    assert (set(column + skewed), set(more)) == ({"no"}, {"yes"})
    assert "yes" not in vectors


def test_controls_come_from_columns_frequency_and_files(probe, tmp_path, rng):
    from wordfreq import top_n_list, zipf_frequency

    words = [word for word in top_n_list("en", 30_000)[::100] if word.isalpha()]
    frequencies = np.array([zipf_frequency(word, "en") for word in words])
    names, values = [*words, "qzxqzx"], np.append(frequencies + rng.normal(0, 0.3, len(words)), 1)
    counts = [None, *frequencies[1:], 1]
    model = write_vectors(tmp_path, names, holding([*frequencies, 1], 1, rng))
    table = write_table(tmp_path, X, name=names, x=values, Zipf=counts)
    assert probe(model, table).facts["verdict"]["reply"] == "yes"
    for control, lost in (("frequency", "'qzxqzx'"), ("zipf", "'the'"), (model.path, None)):
        run = probe(model, table, controls=[control])
        assert (run.facts["verdict"]["reply"], run.facts["verdict"]["added"]) == ("no", "no")
        assert reason_of(run.findings[0]) == "added"
        assert len(run.items) == len(names) - bool(lost)
        assert not lost or f"{control} has no value: {lost}" in " ".join(run.facts["notes"])
    before = probe(model, table, controls="zipf").path
    table = write_table(tmp_path, X, name=names, x=values, Zipf=counts[::-1])
    assert probe(model, table, controls="zipf").path.name[:-2] != before.name


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda x: np.exp(2.5 * x), "of the variance of the control 'c'"),
        (lambda x: [-999, *x[1:]], "The value -999, of "),
        (lambda x: [-999, -999, -999, None, *x[4:]], "set domain.missing"),
    ],
)
def test_raw_counts_or_a_code_in_a_control_give_no_yes(probe, tmp_path, rng, write, said):
    names, (control, noise) = made_up(300, rng), rng.normal(size=(2, 300))
    table = write_table(tmp_path, X, name=names, x=control + noise / 2, c=write(control))
    run = probe(write_vectors(tmp_path, names, holding(control, 0.5, rng)), table, controls="c")
    assert run.facts["verdict"]["reply"] != "yes"
    assert said in " ".join(run.facts["notes"])


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_a_control_on_another_scale_than_the_states_leaves_nothing(probe, tmp_path, rng, draw):
    names, control = made_up(600, rng), getattr(rng, draw)(size=600)
    control /= control.std()
    values, column = control + rng.normal(0, 0.5, 600), np.exp(control / 2)
    table = write_table(tmp_path, X, name=names, x=values, c=column)
    run = probe(write_vectors(tmp_path, names, holding(control, 0.5, rng)), table, controls="c")
    assert (run.facts["verdict"]["reply"], run.facts["controls"]) == ("no", ["c"])
    concepts, controls = Sample.of(table), Controls.read(table, "c")
    expected = expected_from(
        [spelling(concepts.names), *controls.sources(concepts)], concepts, concepts.target
    )
    held = np.log(controls.values["c"][concepts.indices])
    assert np.corrcoef(expected.T, held.T)[0, 1] > 0.99


def test_a_u_shaped_effect_of_a_control_leaves_nothing_to_add(probe, tmp_path, rng):
    names, control = made_up(300, rng), rng.normal(size=300)
    table = write_table(tmp_path, X, name=names, x=control**2 + rng.normal(size=300), c=control)
    run = probe(write_vectors(tmp_path, names, holding(control**2, 0.5, rng)), table, controls="c")
    assert (run.findings[0].above_chance, run.findings[0].reply) == ("yes", "no")


def test_a_rare_flag_and_a_normal_control_get_no_note(tmp_path, rng):
    columns = {"x": range(200), "flag": [1] * 4 + [0] * 196, "c": rng.normal(size=200)}
    table = write_table(tmp_path, X, name=made_up(200, rng), **columns)
    assert Controls.read(table, ["flag", "c"]).notes == []


@pytest.mark.parametrize("many", [4000, 50])
def test_what_the_controls_predict_comes_from_the_other_rows(monkeypatch, rng, many):
    monkeypatch.setattr(probing, "MOST_DECOMPOSED", many)
    names, (control, noise) = made_up(200, rng), rng.normal(size=(2, 200, 1))
    explained = control + [[2 * name.count("a")] for name in names]
    concepts = Sample.of(listed(names, explained))
    target = Target(np.hstack([explained, noise])[concepts.indices])
    sources = [spelling(concepts.names), *Controls({"control": control}).sources(concepts)]
    expected = expected_from(sources, concepts, target)
    scores = r2_score(target.points, expected, multioutput="raw_values")
    assert scores[0] > 0.7 > 0.05 > scores[1] >= 0


def languages(tmp_path, rng, concepts=200):
    """Language b shares a's direction, with another zero. Language c has a direction of its own."""
    values, names = rng.normal(size=concepts), made_up(3 * concepts, rng)
    shared, own = holding(values, 0, rng), holding(values, 0, rng)
    own -= own @ np.linalg.pinv(shared) @ shared
    states = np.vstack([shared, shared + 3, own]) + rng.normal(size=(3 * concepts, 30))
    table = write_table(
        tmp_path,
        X | {"group": "language", "concept": "meaning"},
        name=names,
        x=np.concatenate([values, 5 + values / 2, values]),
        language=np.repeat(list("abc"), concepts),
        meaning=[f"m{i}" for i in range(concepts)] * 3,
    )
    return write_vectors(tmp_path, names, states), table


def transfer_of(run):
    return next(each for each in run.findings if each.template == "geometry.transfer")


def test_a_probe_transfers_to_groups_that_share_its_direction(probe, tmp_path, rng):
    model, table = languages(tmp_path, rng)
    run = probe(model, table, train_on=["a"])
    verdict = run.facts["verdict"]
    assert verdict["transfer"]["from a to b"] == "yes" != verdict["transfer"]["from a to c"]
    assert (verdict["chance"], verdict["reply"]) == ("yes", verdict["transfer"]["from a to c"])
    items = pd.DataFrame(run.items).explode(["world", "predicted"]).infer_objects()
    assert set(items[items.group == "a"].groupby("world").fold.first().items()) == set(
        items[items.group == "c"].groupby("world").fold.first().items()
    )
    rows = items[items.group == "b"].set_index("fold")[["world", "predicted"]]
    expected = (rows - rows.groupby("fold").transform("mean")).corr().iloc[0, 1]
    assert run.metrics["transfer_r_b"]["value"] == pytest.approx(expected)
    concepts = len(set(Sample.of(table).twins()))  # A few made-up names look like inflections.
    assert (run.metrics["transfer_r_b"]["n"], run.metrics["probe_r2"]["n"]) == (concepts, 200)


@pytest.mark.parametrize(
    ("spoil", "reply", "remedy"),
    [
        (lambda x: -x, "no", ""),
        (lambda x: [-999, *-x[1:]], "cannot tell", "domain.missing=[-999]"),
        (lambda x: [-999, *x[1:]], "cannot tell", "domain.missing=[-999]"),
        (lambda x: 0 * x + 0.3, "cannot tell", ""),
    ],
)
def test_transfer_gets_a_no_only_from_values_that_could_show_it(
    probe, tmp_path, rng, spoil, reply, remedy
):
    names, values = made_up(1000, rng), rng.normal(size=1000)
    values[500] = 1  # So the code's row pulls the correlation down.
    columns = {"x": [*values[:500], *spoil(values[500:])], "language": np.repeat(["a", "b"], 500)}
    table = write_table(tmp_path, X | BY_LANGUAGE | {"missing": ()}, name=names, **columns)
    run = probe(write_vectors(tmp_path, names, holding(values, 1, rng)), table, train_on="a")
    assert run.facts["verdict"]["reply"] == reply
    transfer = transfer_of(run)
    assert (transfer.setting, transfer.reply) == ("from a to b", reply)
    caveats = caveats_of(transfer)
    if remedy:
        assert remedy in caveats["verdicts.on_the_data"]["note"]
    elif reply == "cannot tell":
        power = caveats["geometry.few_concepts"]
        assert power["effective"] < power["needed"] <= power["n"]


def test_transfer_gets_no_no_while_one_axis_transfers(probe, tmp_path, rng):
    names, points = made_up(1000, rng), rng.normal(size=(1000, 2))
    states, language = holding(points, 1, rng), np.repeat(["a", "b"], 500)
    points[500:, 1] *= -1.1  # The raters of b had this scale the other way round.
    columns = {"x": points[:, 0], "y": points[:, 1], "language": language}
    table = write_table(tmp_path, BY_LANGUAGE, name=names, **columns)
    run = probe(write_vectors(tmp_path, names, states), table, train_on="a")
    assert run.metrics["transfer_r_b"]["high"] < 0.15
    assert run.facts["verdict"]["reply"] == "cannot tell"
    assert caveats_of(transfer_of(run))["geometry.an_axis_is_encoded"] == {"axes": ["x"]}


def test_the_methods_count_only_the_groups_that_are_trained_on(probe, tmp_path, rng):
    few = probe(*languages(tmp_path, rng, 24), train_on="a")
    assert "each concept's 8 nearest" in str(api.methods_of(few))
    unsampled = probe(*languages(tmp_path, rng, 40), train_on="a", sample=100)
    assert "a sample of" not in str(api.methods_of(unsampled))


def test_translations_with_one_random_vector_do_not_transfer(probe, tmp_path, rng):
    _, table = languages(tmp_path, rng)
    meanings = [int(table.concept_ids[name][1:]) for name in table.concepts]
    model = write_vectors(tmp_path, table.concepts, rng.normal(size=(200, 300))[meanings])
    assert "yes" not in probe(model, table, train_on="a").facts["verdict"]["transfer"].values()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"controls": ["size"]}, "neither a column of .* The columns are: name, x"),
        ({"controls": ["kind"]}, "needs numbers in the column 'kind'"),
        ({"controls": ["one"]}, "one is the same for every concept"),
        ({"controls": ["x"]}, "also one of the coordinates"),
        ({"controls": ["frequency"], "language": "xx"}, "no list for language=xx"),
        ({"train_on": ["z"]}, "the groups are: a, b"),
        ({"train_on": ["a", "b"]}, "none is left to test"),
        ({"train_on": ["a"]}, "needs 10 concepts to be scored, but 'b' has 5"),
        ({"train_on": ["b"]}, "leaves 5 concepts to train on"),
        ({"carriers": ["{sense}: {name}"]}, "no such column"),
        ({"carriers": ["{X}: {name}"]}, "gives the answer away"),
        ({"carriers": ["{sentence}"]}, "1 of the 30 do not: 'art' in 'A party.'"),
        ({"carriers": ["{kind} {name}"]}, "reads no sentence"),
        ({"predict": "none.txt"}, "There is no file none.txt"),
    ],
)
def test_what_cannot_work_is_said(probe, tmp_path, rng, settings, words):
    names = ["art", *made_up(29, rng)]
    sentences = ["A party.", *(f"{name.title()}, at last." for name in names[1:])]
    columns = {"kind": ["a"] * 25 + ["b"] * 5, "one": 1, "sentence": sentences}
    table = write_table(tmp_path, X | {"group": "kind"}, name=names, x=range(30), **columns)
    with pytest.raises(api.GroundingError, match=words):
        probe(write_vectors(tmp_path, names, np.eye(30)), table, **settings)


def test_a_word_is_read_in_its_own_sentence(tiny, tmp_path):
    sentences = ["The bankers sat by the bank of a river.", "So the Bank lent it."]
    model, columns = api.Causal(name=str(tiny)), pd.DataFrame({"text": sentences})
    found = api.states(model, ["bank"] * 2, carriers="{text}", columns=columns, out=tmp_path)
    plain = {"bank": "The bankers sat by the {name} of a river.", "Bank": "So the {name} lent it."}
    for state, (name, carrier) in zip(found, plain.items(), strict=True):
        expected = api.states(model, [name], carriers=carrier, out=tmp_path)[0]
        assert state == pytest.approx(expected, abs=1e-5)


class Reader(api.LanguageModel):
    """Its states hold a number for the name and, if it follows senses, one for the words before."""

    def __init__(self, values, follows):
        self._values, self._follows = values, follows

    def represent(self, request):
        for index, query in enumerate(request.queries):
            before, name, _ = request.sentences(query)[0]
            rng = np.random.default_rng(list(query.encode()))
            value = self._values[name] + self._follows * self._values[before.strip()]
            yield {index: api.State(np.float32([value + rng.normal(size=8)]), name)}


def test_an_empty_cell_is_named_and_is_not_read_as_nan(tmp_path, caplog):
    model = Reader({"bank": 0, "river": 1, "": 2}, follows=True)
    columns = pd.DataFrame({"sense": ["river", np.nan]})
    api.states(model, ["bank"] * 2, carriers="{sense} {name}", columns=columns, out=tmp_path)
    assert "empty in 1 of the rows" in caplog.text


@pytest.mark.parametrize("follows", [True, False])
def test_differences_within_a_word_are_tested_apart_from_the_word(probe, tmp_path, rng, follows):
    words, senses = made_up(60, rng) * 2, made_up(120, rng)
    values = {text: rng.normal() for text in words + senses}
    truth = [values[word] + values[sense] for word, sense in zip(words, senses, strict=True)]
    table = write_table(tmp_path, X | {"label": "name"}, name=words, x=truth, sense=senses)
    run = probe(Reader(values, follows), table, carriers=["{sense} {name}"])
    assert run.facts["verdict"]["chance"] == "yes"
    assert (run.facts["verdict"]["within"] == "yes") == follows
    assert run.metrics["within_r"]["n"] == 60


def test_a_sense_that_the_model_cannot_see_gives_no_no(rng):
    words, values = made_up(400, rng), rng.normal(size=400)
    concepts = Sample.of(listed(words * 2, np.tile(values, 2) + rng.normal(size=800)))
    analysis = Analysis(Design(concepts, concepts.names, Method(permutations=39)), True, True)
    states = np.tile(holding(values, 1, rng), (2, 1))[concepts.indices]
    within = Outcome(analysis, {"model": [states]}, concepts.names).findings[-1]
    assert (within.reply, within.reason.code) == ("cannot tell", "geometry.senses_read_alike")


def test_a_code_for_a_gap_gives_no_no_within_words(probe, tmp_path, rng):
    words, senses = made_up(400, rng) * 2, made_up(800, rng)
    values = {text: rng.normal() for text in words + senses}
    truth = [-999, *(values[sense] for sense in senses[1:])]
    settings = X | {"label": "name", "missing": ()}
    table = write_table(tmp_path, settings, name=words, x=truth, sense=senses)
    run = probe(Reader(values, follows=True), table, carriers=["{sense} {name}"])
    assert run.metrics["within_r"]["high"] < 0.15
    assert run.facts["verdict"]["within"] == "cannot tell"


def test_a_kept_probe_agrees_with_scikit_learn_and_with_its_saved_copy(tmp_path, rng):
    names, points = made_up(400, rng), rng.normal(size=(400, 2)) * [1, 50] + 3
    model = write_vectors(tmp_path, names, 9 + 4 * holding(points, 2, rng))
    table = write_table(tmp_path, name=names[:150], x=points[:150, 0], y=points[:150, 1])
    fitted = api.fit_probe(model, table, out=tmp_path)
    states = api.states(model, names, out=tmp_path)[:, fitted.layer].astype(float)
    inputs, outputs = StandardScaler().fit(states[:150]), StandardScaler().fit(points[:150])
    plain = RidgeCV(PENALTIES).fit(inputs.transform(states[:150]), outputs.transform(points[:150]))
    assert fitted.weights == pytest.approx(plain.coef_.T * outputs.scale_ / inputs.scale_[:, None])
    expected = outputs.inverse_transform(plain.predict(inputs.transform(states[150:])))
    assert fitted.predict(names[150:]) == pytest.approx(expected)

    new = fitted.table([*names[150:], "unknown"])
    assert new.iloc[-1, 1:].isna().all()
    assert (
        0.9 < np.mean((new.y_low[:-1] < points[150:, 1]) & (points[150:, 1] < new.y_high[:-1])) < 1
    )
    fitted.save(tmp_path / "probe")
    loaded = api.load_probe(tmp_path / "probe", model, out=tmp_path)
    assert (loaded.predict(names) == fitted.predict(names)).all()
    with pytest.raises(api.GroundingError, match="has other weights"):
        api.load_probe(tmp_path / "probe", write_vectors(tmp_path, ["a"], [[1, 2]], "other.txt"))
    with pytest.raises(api.GroundingError, match="not a file that a probe's save"):
        api.load_probe(table.path, model)


def test_a_run_predicts_new_names_in_the_domains_own_coordinates(probe, noted, tmp_path, rng):
    names, hours = [*made_up(99, rng), "=1+1"], rng.uniform(0, 24, 100)
    clock = np.column_stack([np.cos(hours * np.pi / 12), np.sin(hours * np.pi / 12)])
    model = write_vectors(tmp_path, names, holding(clock, 0.1, rng))
    table = write_table(
        tmp_path, {"geometry": "circle", "period": 24}, name=names[:80], hour=hours[:80]
    )
    (tmp_path / "new.txt").write_text("\n".join([*names[80:], "unknown"]))
    run = probe(model, table, predict=tmp_path / "new.txt")
    written = pd.read_csv(run.path / "predictions.csv")
    assert list(written.name[-2:]) == ["'=1+1", "unknown"]
    assert np.abs((written.hour[:-1] - hours[80:] + 12) % 24 - 12).max() < 2 * written.within[0] < 1
    assert noted["geometry.notes.unread"] == {"names": ["unknown"]}


def test_the_untrained_baseline_can_be_left_out(probe, tiny):
    run = probe(api.Causal(name=str(tiny)), api.Months(), untrained=False)
    assert ("rsa_embeddings" in run.metrics, "rsa_untrained" in run.metrics) == (True, False)
    assert run.findings[0].qualifier == say("geometry.without_untrained")
    assert "geometry.no_untrained" in [caveat.code for caveat in run.findings[0].caveats]


def test_the_example_notebook_runs(probe, tiny, tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples" / "tastes.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    cells = json.loads((ROOT / "examples" / "new_words.ipynb").read_text("utf-8"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    variables = {}
    exec(code.replace("openai-community/gpt2", str(tiny)), variables)
    predicted = variables["predictions"][["sweet", "sour", "salty", "bitter"]].to_numpy()
    assert predicted == pytest.approx(variables["by_hand"])
    assert (tmp_path / "tastes.npz").is_file()
