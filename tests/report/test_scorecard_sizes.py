"""A scorecard's sizes, gaps, figure and published scores, on synthetic runs."""

import csv

import numpy as np
import pytest
from scipy import stats

from grounding import api
from grounding.errors import GroundingError
from grounding.report.export_references import export
from grounding.report.outputs import Sweep
from grounding.report.presenter import findings_of
from grounding.report.scorecard import references
from grounding.report.scorecard.figure import scorecard_figure
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.summary import Summary
from grounding.report.scorecard.table import records_of
from grounding.runs.folder import finished_runs
from grounding.studies.scorecard.output import ScorecardOutput
from grounding.text.sentences import say
from tests.support import ROOT
from tests.support.scorecards import sizes, store, values_of

SIZES = sizes(0.8, 0.5, 0.3)


def summary_of(runs):
    return Summary(Scorecard.of(findings_of(runs)))


@pytest.fixture
def published(tmp_path, monkeypatch):
    """Two models' scores, in place of the package's own."""
    store(tmp_path / "a", "large", sizes(0.9, 0.7, 0.4), 10**9, path="/there/norms.csv")
    store(tmp_path / "b", "small", sizes(0.6), 10**5)
    monkeypatch.setattr(references, "FILE", tmp_path / "scores.csv")
    assert export([tmp_path / "a", tmp_path / "b"], references.FILE) == 12


def test_the_shipped_file_has_the_columns_that_are_read():
    with references.FILE.open(encoding="utf-8") as file:
        assert tuple(next(csv.reader(file))) == references.COLUMNS


def test_a_gap_is_the_paired_t_test_on_the_concepts_that_both_scored(tmp_path):
    store(tmp_path, "m", SIZES)
    tests = api.load_results(tmp_path).comparisons.query("between == 'questions'")
    read, said = (
        np.array([values_of("m", question, *each)[:60] for each in SIZES[question].items()])
        for question in ("encoded", "expressed")
    )
    pairs = [*zip(read, said, strict=True), (read.mean(axis=0), said.mean(axis=0))]
    expected = [tuple(stats.ttest_rel(*pair).confidence_interval()) for pair in pairs]
    np.testing.assert_allclose(tests[["low", "high"]], expected, atol=1e-5)
    assert tests.within.iloc[-1] == "mean of all"
    assert (tests.higher == "encoded").tolist() == [True, True, False, True]
    assert (set(tests.model), set(tests.n)) == ({"m"}, {60})


def test_encoded_shows_rho_beside_r2_and_marks_a_lead_over_the_embeddings(tmp_path):
    records = records_of(summary_of(store(tmp_path, "m", sizes(0.7))).card)
    assert [(r["value"], r["r2"], r["beats_embeddings"]) for r in records[:2]] == [
        (pytest.approx(0.7), pytest.approx(0.56), True),
        (pytest.approx(0.56), pytest.approx(0.448), False),
    ]


def test_a_score_on_another_measure_is_shown_apart_and_compared_with_none(tmp_path):
    runs = store(tmp_path, "old", sizes(0.8, 0.5), has_rho=False)
    summary = summary_of([*runs, *store(tmp_path, "new", sizes(0.6))])
    assert set(summary.means) == {"old", "old (Probe R²)", "new"}
    assert summary.gaps == []
    assert "models" not in set(api.load_results(tmp_path).comparisons.between)


def test_the_scores_of_a_released_version_are_off_the_scale():
    runs = finished_runs(ROOT / "tests" / "released" / "c167c37" / "results")
    studies = "geometry", "ratings", "steering"
    summary = summary_of([run for run in runs if run.titles["study"] in studies])
    assert len(summary.card.questions) == 3
    assert not any(finding.size.is_on_scale for finding in summary.card.findings)
    assert (summary.gaps, scorecard_figure(summary)) == ([], None)


def test_published_scores_stand_only_beside_the_same_method_and_sample(published, tmp_path):
    def beside(*arguments, **settings):
        found = summary_of(store(tmp_path / "own", *arguments, **settings)).references
        return [(each.record["model"], each.question) for each in found if each.row.name == "aoa"]

    encoded = [("small", "encoded"), ("large", "encoded")]
    assert beside("m", sizes(0.7), path="/here/norms.csv") == encoded
    assert set(beside("m", SIZES)) == {*encoded, ("large", "expressed"), ("large", "used")}
    assert beside("m", SIZES, seed=1) == beside("m", SIZES, domain="objects") == []
    assert beside("large", SIZES) == encoded[:1]


def test_published_scores_change_no_cell_and_no_test(published, tmp_path, monkeypatch):
    runs = store(tmp_path, "m", SIZES)

    def written(name):
        sweep = Sweep("scorecard", "", runs, [], tmp_path / name)
        paths = ScorecardOutput().write(sweep)
        files = {path.name: path.read_text() for path in paths if path.suffix == ".csv"}
        return files, ScorecardOutput().summary(sweep).text

    monkeypatch.setattr(Sweep, "draw", lambda *_: [])  # It takes a second.
    beside, terminal = written("with")
    references.FILE.write_text(",".join(references.COLUMNS))
    alone, _ = written("without")
    assert len(beside.pop("scorecard_references.csv").splitlines()) == 1 + 12
    assert beside == alone
    assert say("report.references.label", model="large") in terminal


def test_two_runs_of_one_cell_are_not_exported(tmp_path):
    for seed in (0, 1):
        store(tmp_path, "m", sizes(0.7), seed=seed)
    with pytest.raises(GroundingError, match="2 runs ask whether valence is encoded in m"):
        export([tmp_path], tmp_path / "scores.csv")


def test_the_figure_has_every_size_on_one_axis_and_no_empty_panel(published, tmp_path):
    runs = [*store(tmp_path, "m", sizes(0.8, 0.5)), *store(tmp_path, "encoder", sizes(0.6), 1)]
    summary = summary_of(runs)
    figure = scorecard_figure(summary)
    assert figure.get_figwidth() == 7
    assert len({axes.get_xlim() for axes in figure.axes}) == 1
    drawn = [
        sorted(tuple(line.get_xdata()) for line in axes.lines if line.get_markevery())
        for axes in figure.axes
    ]
    assert list(map(len, drawn)) == [3, 6, 6, 3]
    own = [finding.size.score for finding in summary.card.findings if finding.model == "m"]
    assert drawn[1] == sorted((each["low"], each["value"], each["high"]) for each in own)


def test_an_axis_that_a_study_leaves_out_cannot_be_asked(tmp_path):
    given = sizes(0.8, 0.5)
    del given["expressed"]["size"]
    runs = store(tmp_path, "m", given)
    runs[1].facts["not_asked"] = {"size": "verdicts.unscored"}
    last = records_of(summary_of(runs).card)[-1]
    assert (last["reply"], last["reason"]) == ("cannot be asked", say("verdicts.unscored"))
