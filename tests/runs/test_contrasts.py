"""Paired tests between findings, and the correction for many properties."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from grounding.cli.plan import plan
from grounding.report.figures.findings import beside_baselines
from grounding.report.naming.glossary import glossary_of
from grounding.report.page.notes import without_repeats
from grounding.report.scorecard import comparisons
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.summary import mean_of
from grounding.report.scorecard.table import scorecard_table
from grounding.report.tables.printed import PrintedTable, Section
from grounding.runs.contrasts import difference, difference_on_shared, mean_difference_on_shared
from grounding.runs.findings import ENCODED, Caveat, Check
from grounding.text.sentences import say
from tests.support.findings import between, caveats_of, mean_finding, reason_of


def compare(findings):
    return comparisons.compare(Scorecard.of(findings))


def best_models(findings):
    return comparisons.best_models(Scorecard.of(findings))


def on_the_best(model, **figures):
    figures = {"question": ENCODED, "best": model, "is_partial": False} | figures
    return [say("report.comparisons.best", **figures)]


def test_a_difference_of_means_is_the_paired_t_test():
    shared, first, second = np.random.default_rng(0).normal(size=(3, 40))
    first, second = 3 * shared + first + 0.3, 3 * shared + second
    contrast, expected = (
        difference([mean_finding(first)], [mean_finding(second)]),
        stats.ttest_rel(first, second),
    )
    assert contrast.p == pytest.approx(expected.pvalue, rel=1e-4)
    ends = contrast.interval["low"], contrast.interval["high"]
    assert ends == pytest.approx(tuple(expected.confidence_interval()), rel=1e-4)


def test_families_are_compared_on_the_concepts_that_they_share():
    first, second = np.random.default_rng(0).normal(size=(2, 60))
    first[:30] += 5  # The words that only the first family has are easy.
    contrast = difference_on_shared([mean_finding(first)], [mean_finding(second, first=30)])
    assert contrast.n == 30
    assert contrast.p == pytest.approx(stats.ttest_rel(first[30:], second[:30]).pvalue, rel=1e-4)
    assert difference_on_shared([mean_finding(first)], [mean_finding(second, first=50)]) is None


def test_the_mean_of_several_gaps_is_the_paired_t_test_of_each_concepts_mean():
    read, said = np.random.default_rng(0).normal(size=(2, 3, 60))
    pairs = [([mean_finding(r)], [mean_finding(s[:30])]) for r, s in zip(read, said, strict=True)]
    expected = stats.ttest_rel(read[:, :30].mean(axis=0), said[:, :30].mean(axis=0))
    interval = mean_difference_on_shared(pairs).interval
    ends = interval["low"], interval["high"]
    assert ends == pytest.approx(tuple(expected.confidence_interval()), rel=1e-4)


def test_the_frames_that_two_models_share_cancel():
    shared, first, second = np.random.default_rng(0).normal(size=(3, 5))
    first, second = 9 * shared + first, 9 * shared + second

    def over_frames(scores):
        """Its concepts, which are many, all agree."""
        changes = [np.delete(scores, n).mean() - scores.mean() for n in range(5)]
        finding = mean_finding(scores.mean() + np.linspace(-1e-6, 1e-6, 5000))
        return replace(finding, facets={"frames": changes})

    interval = difference([over_frames(first)], [over_frames(second)]).interval
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert (interval["low"], interval["high"]) == pytest.approx(tuple(expected), rel=1e-3)


def test_two_copies_differ_nowhere_and_a_clear_lead_is_named():
    values = dict(
        zip(("valence", "aoa"), np.random.default_rng(0).normal(size=(2, 50)), strict=True)
    )

    def of(model, lead=0.0):
        return [mean_finding(each + lead, model, axis) for axis, each in values.items()]

    of_models = [test for test in compare(of("a") + of("b")) if test.between == "models"]
    assert [test.higher for test in of_models] == [None] * 3
    assert best_models(of("a") + of("b")) == on_the_best(None)
    assert best_models(of("a") + of("b", 0.1) + of("c")) == on_the_best("b")
    assert best_models(of("a") + of("b", 0.1) + of("c", 0.1)) == on_the_best(None)


def test_the_panels_of_the_baselines_figure_share_one_axis():
    values = np.random.default_rng(0).normal(size=50)
    scales = {"a": 1, "b": 9}
    figure = beside_baselines(
        [mean_finding(k * values, m, x) for m, k in scales.items() for x in "xy"]
    )
    assert len(figure.axes) == 2
    assert len({axes.get_xlim() for axes in figure.axes}) == 1


def test_the_baselines_figure_makes_room_for_long_titles():
    values = np.random.default_rng(0).normal(size=50)
    models = [f"{m} ({'a setting: its value, ' * 8})" for m in "abcdef"]
    figure = beside_baselines([mean_finding(values, m, x) for m in models for x in "xy"])
    figure.draw_without_rendering()
    above, below = figure.axes[0].get_window_extent(), figure.axes[3].title.get_window_extent()
    assert below.y1 < above.y0
    assert above.height > 0.5 * figure.dpi


def test_models_on_other_concepts_are_not_compared():
    values = np.random.default_rng(0).normal(size=50)
    findings = [mean_finding(values, "whole"), mean_finding(values[:30] + 9, "part")]
    assert (compare(findings), best_models(findings)) == ([], [])


def test_a_score_that_means_nothing_wins_no_comparison():
    values = np.random.default_rng(0).normal(size=50)
    plain, high = mean_finding(values, "a"), mean_finding(values + 1, "b")
    assert [test.higher for test in compare([plain, high])] == ["b"]
    unanswered = high.with_caveats(Caveat("ratings.off_scale", {"on_scale": 0}, "bars both"))
    assert compare([plain, unanswered]) == []
    assert best_models([plain, unanswered, mean_finding(values + 0.5, "c")]) == on_the_best(
        "c", is_partial=True, properties=1, models=2
    )


def test_a_short_form_is_spelt_out_for_readers_and_kept_for_programs():
    finding = mean_finding(np.random.default_rng(0).normal(size=50), axis="aoa")
    table = scorecard_table("", Scorecard.of([finding]))
    assert table.sections[0].rows[0][1].text == "age of acquisition"
    assert table.records[0]["property"] == "aoa"


@pytest.mark.parametrize(("models", "has_intervals"), [("a", True), ("ab", True), ("abc", False)])
def test_the_table_has_each_cells_interval_where_it_fits(models, has_intervals):
    values = np.linspace(0.3, 0.7, 50)
    table = scorecard_table("", Scorecard.of([mean_finding(values, model) for model in models]))
    (row,) = table.sections[0].rows
    assert {cell.interval for cell in row[2:]} == {"[.47, .53]" if has_intervals else ""}
    assert (say("report.scorecard.no_intervals") in table.notes) != has_intervals


def test_a_mean_has_the_interval_that_its_own_run_gives_it():
    values = np.random.default_rng(0).normal(size=(2, 50))
    first, second = (mean_finding(values[n], axis=axis) for n, axis in enumerate("xy"))
    axes = [first, replace(second, run=first.run)]
    score = {"value": values.mean(), "low": -0.9, "high": 0.9, "n": 50}
    whole = replace(first, axis="", score=score)
    assert mean_of(axes, [whole]).score == score
    other = replace(whole, score=score | {"value": 0.5})
    assert mean_of(axes, [other]) == mean_of(axes) != mean_of(axes, [whole])


def test_a_column_heading_is_not_taken_for_a_setting():
    run = mean_finding(np.linspace(0, 1, 50)).run
    run.facts["axes"] = ["Wetness (high=7)"]
    explained = glossary_of(run).beside([run]).keys_in("Wetness (high=7) | seed=1")
    assert list(explained) == ["seed="]


def test_the_page_says_a_note_once():
    tables = [
        PrintedTable("", [Section("", [], [])], log=log)
        for log in (["t.csv: read", "t.csv: sampled", "u.csv: read"], ["sampled", "own"])
    ]
    shortened = without_repeats(tables, {"t.csv": ["read"]})
    assert [table.log for table in shortened] == [["t.csv: sampled", "u.csv: read"], ["own"]]


def test_a_space_is_no_family_beside_its_own_axes():
    axis = mean_finding(np.random.default_rng(0).normal(size=50), axis="valence")
    assert compare([axis, replace(axis, axis="")]) == []


def test_a_yes_must_survive_the_correction_for_many_properties():
    noise = np.random.default_rng(0).normal(size=200)
    standard = (noise - noise.mean()) / stats.sem(noise)
    t_values = {"sure": 6.0, "narrow": 2.2, **{f"none{n}": 0.5 for n in range(18)}}
    findings = [mean_finding(standard + t, axis=axis) for axis, t in t_values.items()]
    assert [finding.reply for finding in findings[:2]] == ["yes", "yes"]
    card = Scorecard.of(findings)
    assert [finding.reply for finding in card.findings[:2]] == ["yes", "cannot tell"]
    assert caveats_of(card.findings[1]) == {"verdicts.false_discovery": {"properties": 20}}
    assert [finding.reply for finding in card.findings].count("yes") == 1
    assert [f.reply for f in Scorecard.of(card.findings).findings] == [
        finding.reply for finding in card.findings
    ]
    assert Scorecard.of(findings[:2]).findings[1].reply == "yes"
    narrow_elsewhere = replace(findings[0], other_checks=[Check("other", between(0.1, 9), p=0.04)])
    assert Scorecard.of([narrow_elsewhere, *findings[1:]]).findings[0].reply == "cannot tell"


def test_a_negligible_effect_that_the_correction_makes_a_no_says_so():
    noise = np.random.default_rng(0).normal(size=200)
    small = (noise - noise.mean()) / stats.sem(noise) / 100
    findings = [mean_finding(small + 0.022 * (n == 0), axis=f"x{n}") for n in range(20)]
    findings = [replace(finding, needs_size=True) for finding in findings]
    assert findings[0].reply == "real but negligible"
    first = Scorecard.of(findings).findings[0]
    assert (first.reply, list(caveats_of(first))) == ("no", ["report.scorecard.corrected_to_no"])


def test_a_stricter_margin_keeps_no_no_that_a_wider_one_gave():
    clear = mean_finding(np.linspace(0.4, 0.6, 50))
    finding = replace(clear, margin=0.15, other_checks=[Check("partial", between(-0.1, 0.1))])
    assert (finding.reply, finding.with_margin(0.2).reply) == ("no", "no")
    stricter = finding.with_margin(0.02)
    assert (stricter.reply, reason_of(stricter)) == ("cannot tell", "partial")


def test_a_sweeps_domains_are_narrowed_or_replaced_and_its_parts_are_sized_apart():
    def settings(*given):
        return [dict(o.split("=") for o in job) for job in plan(["sweep=scorecard", *given]).jobs]

    assert len(settings()) == 6 * 3
    assert {job["domain.coordinates"] for job in settings("domain=norms")} == {"all"}
    own = settings("domain=table", "domain.path=a.csv", "limit=40", "ratings.limit=25")
    assert [(job["study"], job["limit"], "domain.coordinates" in job) for job in own] == [
        ("geometry", "40", False), ("ratings", "25", False), ("steering", "40", False),
    ]  # fmt: skip


def test_a_matrix_has_one_row_and_its_pairs_are_not_called_concepts():
    encoded, rated = (mean_finding(np.arange(9.0), axis="", domain="matrix") for _ in "ab")
    encoded.run.facts["axes"], rated.run.facts["axes"] = ["1", "2"], ["similarity"]
    card = Scorecard.of([encoded, replace(rated, question="expressed", units="pairs")])
    assert len(card.rows) == 1
    figures = {"question": "expressed", "measure": "R²", "is_on_scale": True, "sizes": "9 pairs"}
    assert say("report.scorecard.measures", **figures) in scorecard_table("", card).notes
