"""How a verdict follows from checks and caveats, under any margin and in every view."""

import csv
import io
import itertools
import json
import re
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import ratings_simulation, steering_simulation
from benchmarks.geometry_simulation import holding, listed, made_up, outcome_of
from grounding import api
from grounding.report.presenter import findings_of
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.table import scorecard_table
from grounding.report.tables.printed import as_csv, as_markdown
from grounding.runs import verdicts as words
from grounding.runs.findings import Caveat, Check, unless_all_are_no
from grounding.runs.folder import finished_runs
from grounding.studies.mapping.report.paper_tests import ROTATION, paper_verdicts
from grounding.studies.mapping.report.verdicts import QUESTIONS, verdicts
from grounding.studies.steering.findings import finding_of
from grounding.text.sentences import say
from tests.own.options import Constant
from tests.support import ROOT, raters
from tests.support.findings import between, caveats_of, reason_of
from tests.support.namers import Synthetic, experiment

MARGINS = (0.005, 0.02, 0.05, 0.07, 0.1, 0.2, 0.5, 0.9)
ABOVE, BELOW, OPEN = (0.2, 0.4), (-0.1, 0.04), (-0.1, 0.2)
BARS_NO, BARS_YES, VOID = (Caveat(kind, kind=kind) for kind in ("bars no", "bars yes", "bars both"))
RULED_OUT = ("no", "real but negligible")
SMALL = (0.01, 0.04)


def finding(score=ABOVE, lead=ABOVE, **more):
    rival = api.BaselineScore("spelling", between(0, 0.1), between(*lead), must_be_beaten=True)
    return api.Finding(
        question="encoded", measure="R²", score=between(*score), baselines=[rival], **more
    )


def stored(found):
    return api.Finding.from_record(json.loads(json.dumps(found.as_record())))


@pytest.mark.parametrize(
    ("found", "reply", "reason"),
    [
        (finding(), "yes", None),
        (finding(lead=BELOW), "no", "spelling"),
        (finding(lead=(-0.1, 0.06)), "cannot tell", "spelling"),
        (finding(BELOW), "no", "chance"),
        (finding(OPEN, lead=(-0.3, -0.1)), "cannot tell", "chance"),
        (finding(BELOW, caveats=[BARS_NO]), "cannot tell", "bars no"),
        (finding(BELOW, caveats=[replace(BARS_NO, hides=0.04)]), "no", "chance"),
        (finding(BELOW, caveats=[replace(BARS_NO, checks=["spelling"])]), "no", "chance"),
        (finding(OPEN, caveats=[BARS_NO]), "cannot tell", "chance"),
        (finding(caveats=[BARS_NO]), "yes", None),
        (finding(caveats=[BARS_YES]), "cannot tell", "bars yes"),
        (finding(BELOW, caveats=[BARS_YES]), "no", "chance"),
        (finding(caveats=[VOID]), "cannot tell", "bars both"),
        (finding(BELOW, caveats=[VOID]), "cannot tell", "bars both"),
        (finding(other_checks=[Check("harm", between(*BELOW))]), "no", "harm"),
        (finding(other_checks=[Check("harm", between(*BELOW), is_needed=False)]), "yes", None),
        (finding(SMALL), "yes", None),
        (finding(SMALL, needs_size=True), "real but negligible", "chance"),
        (finding(SMALL, lead=OPEN, needs_size=True), "no", "chance"),
        (finding(SMALL, needs_size=True, caveats=[BARS_YES]), "no", "chance"),
        (finding(SMALL, needs_size=True, caveats=[BARS_NO]), "cannot tell", "bars no"),
        (finding(caveats=[VOID, Caveat("moot", kind="moot")]), "does not apply", "moot"),
        (finding(chance=None), None, None),
    ],
)
def test_the_rule_for_a_verdict(found, reply, reason):
    for each in (found, stored(found)):
        assert (each.reply, reason_of(each)) == (reply, reason)


@pytest.mark.parametrize(
    ("score", "standing"),
    [(ABOVE, {"on yes", "remark"}), (BELOW, {"on no", "remark"}), (OPEN, {"bars no", "remark"})],
)
def test_a_caveat_stands_only_beside_a_verdict_that_it_bears_on(score, standing):
    caveats = [Caveat(kind, kind=kind) for kind in ("on yes", "on no", "remark")]
    caveats += [] if score == BELOW else [BARS_NO]
    assert set(caveats_of(finding(score, caveats=caveats))) == standing


def test_the_p_of_a_yes_is_that_of_its_weakest_needed_check():
    barely = (1e-9, 0.4)
    assert finding(lead=barely, p=0.001).p_of_yes == pytest.approx(0.05)
    assert finding(p=0.03).p_of_yes == 0.03
    spare = Check("spare", between(*ABOVE), p=0.04, is_needed=False)
    assert finding(p=0.03, other_checks=[spare]).p_of_yes == 0.03
    assert finding(lead=OPEN, p=0.001).p_of_yes == 1


def test_the_largest_effect_allows_for_what_a_caveat_could_hide():
    assert finding().largest_effect is None
    assert finding(OPEN).largest_effect == 0.2
    assert finding(OPEN, caveats=[replace(BARS_NO, hides=0.3)]).largest_effect == 0.3
    assert finding(OPEN, caveats=[BARS_NO]).largest_effect is None
    assert unless_all_are_no("parts", [finding(BELOW), finding(OPEN)]).hides == 0.2
    assert unless_all_are_no("parts", [finding(BELOW), finding()]).hides is None


def test_a_finding_needs_only_what_the_manual_shows():
    score, lead = api.mean_of([0.5, 0.6, 0.7], "abc"), api.mean_of([-0.3, -0.2, -0.25], "abc")
    plain = api.Finding(question="Is it there in a question?", measure="Probe R²", score=score)
    assert plain.reply == "yes"
    assert replace(plain, chance=0.5).reply == "cannot tell"
    assert replace(plain, chance=0.5, margin=0.4).reply == "no"
    rival = api.BaselineScore("length", score, lead, must_be_beaten=True)
    assert replace(plain, baselines=[rival]).replies == {"chance": "yes", "length": "no"}
    assert replace(plain, baselines=[rival]).reply == "no"
    assert replace(plain, baselines=[api.BaselineScore("length", score, lead)]).reply == "yes"


def assert_in_order(replies, needs_size=False):
    """These are under ever larger margins. Only where size matters can a yes be too small."""
    for smaller, larger in itertools.pairwise(replies):
        assert (smaller == "yes") == (larger == "yes") or (needs_size and smaller == "yes"), replies
        assert smaller not in RULED_OUT or larger == smaller, replies


def assert_margins_keep(*findings):
    """Returns the verdicts that were met. Each check and follow-up is held to the same rule."""
    met = set()
    for found in findings:
        judged = [found.with_margin(margin) for margin in MARGINS]
        assert_in_order([each.reply for each in judged], found.needs_size)
        for check in found.replies:
            assert_in_order([each.replies[check] for each in judged])
        met |= {each.reply for each in judged} | assert_margins_keep(*found.follow_ups)
    return met


ENDS = st.integers(-20, 40).map(lambda hundredths: hundredths / 100 + 0.003)
INTERVALS = st.tuples(ENDS, ENDS).map(lambda ends: between(*sorted(ends)))
CHECKS = st.builds(
    Check,
    st.just("other"),
    INTERVALS,
    level=st.sampled_from([0.0, 0.1]),
    is_needed=st.booleans(),
    is_follow_up=st.booleans(),
)
CAVEATS = st.builds(
    Caveat,
    st.just("any"),
    kind=st.sampled_from(["bars no", "bars no", "bars yes", "bars both", "on no", "remark"]),
    checks=st.lists(st.sampled_from(["chance", "spelling", "other"]), max_size=2),
    hides=st.none() | ENDS,
)
BASELINES = st.builds(api.BaselineScore, st.just("spelling"), INTERVALS, INTERVALS, st.booleans())
FINDINGS = st.builds(
    api.Finding,
    question=st.just("encoded"),
    measure=st.just("R²"),
    score=INTERVALS,
    baselines=st.lists(BASELINES, max_size=1),
    other_checks=st.lists(CHECKS, max_size=1),
    caveats=st.lists(CAVEATS, max_size=2),
    margin=st.sampled_from([0.05, 0.15]),
    needs_size=st.booleans(),
    follow_ups=st.just([]),
)


@settings(max_examples=200)
@given(FINDINGS)
def test_a_larger_margin_takes_back_no_verdict(found):
    assert_margins_keep(found)
    for judged in map(found.with_margin, MARGINS):
        largest = found.largest_effect
        assert (judged.reply in RULED_OUT) == (largest is not None and judged.margin > largest)
        assert (judged.reason is None) == (judged.reply == "yes")
        assert not isinstance(judged.reason, Caveat) or judged.reason in judged.standing_caveats
    nested = replace(found, follow_ups=[found])
    assert stored(nested) == nested


def test_geometry_keeps_its_verdicts_under_a_larger_margin():
    rng, findings = np.random.default_rng(0), []
    for count, noise in itertools.product((40, 200), (1, 20, 1000)):
        points, control = rng.normal(size=(count, 2)), rng.normal(size=(count, 1))
        states = holding(points[:, 0] + control[:, 0], noise, rng)
        findings += outcome_of(listed(made_up(count, rng), points), states, [control]).findings
    assert assert_margins_keep(*findings) >= {"yes", "no", "cannot tell"}


def test_ratings_keep_their_verdicts_under_a_larger_margin():
    values = raters.made_up_words(400)
    explanations, findings = ratings_simulation.explanations_of(raters.Words(values)), []
    opinions = [raters.knowing(values), raters.guessing, raters.by_spelling]
    opinions.append(lambda names, _: -values[names[0]])
    for opinion, limit in itertools.product(opinions, (30, 150)):
        outcome = ratings_simulation.outcome_of(
            raters.Rater(opinion), explanations, limit, prompts=2
        )
        findings += outcome.findings
    assert assert_margins_keep(*findings) >= {"yes", "no", "cannot tell"}


def test_steering_keeps_its_verdicts_under_a_larger_margin():
    names, findings = list(map(str, range(600))), []
    for effect, seed in itertools.product((0.0, 0.05, 0.5), range(3)):
        world = steering_simulation.World(effect, concepts=len(names), width=24)
        findings.append(finding_of(steering_simulation.simulate(world, seed).outcome, names))
    assert assert_margins_keep(*findings) >= {"yes", "no", "cannot tell"}


@pytest.mark.parametrize("kind", ["mapper", "mostly memoriser", "word matcher", "guesser"])
def test_mapping_keeps_its_verdicts_under_a_larger_margin(tmp_path, kind):
    runs = experiment(Synthetic(kind), tmp_path, prompts=5, limit=15)
    judged = [next(verdicts(runs, margin)) for margin in MARGINS]
    for question in QUESTIONS:
        assert_in_order([verdict.reply(question) for verdict in judged])
    assert_margins_keep(judged[0].finding)
    shown = [findings_of(runs, margin)[0].reply for margin in MARGINS]
    assert shown == [verdict.finding.reply for verdict in judged]


def test_the_papers_tests_keep_their_verdicts_under_a_larger_margin(tmp_path):
    worlds, met = (api.Original(), api.Rotated(), api.Random()), set()
    for model in (api.NearestAnchor(), Constant("dark")):
        runs = [api.evaluate(model, world_transform=w, limit=45, out=tmp_path) for w in worlds]
        judged = [next(paper_verdicts(runs, margin)).findings for margin in MARGINS]
        for tests in zip(*judged, strict=True):
            replies = [test.reply for test in tests]
            met |= set(replies)
            if tests[0].question == ROTATION:  # Its yes is a fall of less than the margin.
                assert replies == sorted(replies, key=lambda reply: reply == "yes")
                assert not {"no", "cannot tell"} <= set(replies)
            else:
                assert_in_order(replies)
    assert met == {"yes", "no", "cannot tell"}


@pytest.mark.parametrize(
    ("release", "studies"),
    [
        ("6fca5da", {"mapping", "bias", "compose", "metaphor"}),
        ("61a39b7", {"mapping", "geometry"}),
        ("c167c37", {"geometry", "ratings", "steering", "signs"}),
    ],
)
def test_stored_runs_keep_their_verdicts_under_a_larger_margin(release, studies):
    runs = list(finished_runs(ROOT / "tests" / "released" / release / "results"))
    judged = [findings_of(runs, margin) for margin in MARGINS]
    assert {each.run.titles["study"] for each in judged[0]} == studies
    for same in zip(*judged, strict=True):
        assert_in_order([each.reply for each in same])
    assert_margins_keep(*(each for run in runs for each in run.findings))


@dataclass(frozen=True, kw_only=True)
class Properties(api.Study):
    """Of twenty properties, one is clear, one passes narrowly and one has too few concepts."""

    def run(self, runtime):
        few = Caveat("verdicts.on_the_data", {"note": "Three rows hold the variance."}, "bars no")
        findings = [
            finding(axis="clear"),
            finding((0.01, 0.4), axis="narrow"),
            finding(BELOW, axis="few", caveats=[few]),
            *(finding(BELOW, axis=f"absent{number}") for number in range(17)),
        ]
        return api.Result([{"id": "a"}], {"r2": findings[0].score}, findings=findings)


CORRECTED = say("verdicts.false_discovery", properties=20)


@pytest.fixture
def properties(tmp_path):
    run = api._execute(Properties(), "cpu", tmp_path)
    assert [each.reply for each in run.findings[:3]] == ["yes", "yes", "cannot tell"]
    return run


def test_a_corrected_cell_has_one_verdict_wherever_the_page_shows_it(properties, tmp_path):
    page = api.write_report(tmp_path).read_text("utf-8")
    for axis, reply in {"clear": "yes", "narrow": "cannot tell"}.items():
        cell = rf'>{axis}</th><td [^>]*><a href="#(.*?)" data-reply="(.*?)" title="(.*?)"'
        anchor, on_scorecard, tooltip = re.search(cell, page).groups()
        evidence = re.search(rf'id="{anchor}".*?class="plot"', page, re.DOTALL)[0]
        rows = re.findall(rf"<tr>.*?\b{axis}</t[hd]>(.*?)</tr>", page.split(f'id="{anchor}"')[1])
        in_tables = [re.search(r">(yes|no|cannot tell)<", row)[1] for row in rows]
        assert (on_scorecard, in_tables) == (reply, [reply])
        assert say(f"verdicts.headline.{reply}") in evidence
        assert (CORRECTED in tooltip) == (CORRECTED in evidence) == (reply != "yes")


def test_the_scorecards_files_carry_a_verdicts_caveats(properties):
    card = Scorecard.of(findings_of([properties]))
    table = scorecard_table("Scorecard", card)
    rows = {row["property"]: row for row in csv.DictReader(io.StringIO(as_csv(table)))}
    caveats = {"narrow": CORRECTED, "few": "Three rows hold the variance."}
    assert {name: row["caveats"] for name, row in rows.items() if row["caveats"]} == caveats
    lines = as_markdown(table).splitlines()
    for name, caveat in caveats.items():
        assert (rows[name]["reply"], rows[name]["reason"]) == ("cannot tell", caveat)
        (line,) = (line for line in lines if caveat in line)
        assert name in line
    assert rows["absent0"]["reason"] == words.reason(card.findings[3]) != ""
