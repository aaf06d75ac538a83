"""The ratings study on a scale: its prompts, its verdicts, its files and its messages."""

import csv

import numpy as np
import pytest
from scipy.stats import pearsonr, rankdata, spearmanr

from benchmarks import ratings_simulation as simulation
from benchmarks.ratings_simulation import outcome_of
from grounding import api
from grounding.cli.plan import plan
from grounding.instruments.controls import Controls
from grounding.instruments.rating.agreement import Ratings, Sampling, correlate, mean_rating
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.forms import Form
from grounding.instruments.rating.scales import Scale
from grounding.instruments.rating.stimuli import Stimuli
from grounding.models.scales.answers import ScaleAnswers
from grounding.studies.ratings.explanations import Explanations
from grounding.studies.ratings.figure import against_people
from tests.support import raters
from tests.support.findings import caveats_of, reason_of
from tests.support.raters import Rater

pytestmark = pytest.mark.usefixtures("blank_figures")

VALUES = raters.made_up_words(400)
FEW = dict(list(VALUES.items())[:30])


@pytest.fixture(scope="module")
def words():
    domain = raters.Words(VALUES)
    return Explanations(domain, Stimuli.of(domain), Controls({}))


@pytest.fixture
def table(tmp_path):
    rows = [f"{name},{x:.3f},{-x:.3f},{len(name)},1,kind {len(name)}" for name, x in FEW.items()]
    (tmp_path / "t.csv").write_text("\n".join(["name,worth,harm,letters,same,sense", *rows]))
    return lambda *columns: api.Table(path=tmp_path / "t.csv", coordinates=columns or "worth")


def explained(domain, controls=None):
    return Explanations(domain, Stimuli.of(domain), Controls.read(domain, controls))


@pytest.mark.parametrize(
    ("rater", "reply", "reason", "caveat"),
    [
        (Rater(raters.knowing(VALUES)), "yes", None, None),
        (Rater(raters.unasked(VALUES)), "cannot tell", *["ratings.learns_from_examples"] * 2),
        (Rater(raters.copying), "no", "chance", "ratings.holds_for_question"),
        (
            Rater(raters.knowing(VALUES), on_scale=0.005),
            "cannot tell",
            "ratings.off_scale",
            "ratings.off_scale",
        ),
        (
            Rater(lambda names, _: -VALUES[names[0]]),
            "cannot tell",
            "ratings.reversed",
            "ratings.reversed",
        ),
    ],
)
def test_each_synthetic_rater_gets_its_verdict(words, rater, reply, reason, caveat):
    (finding,) = outcome_of(rater, words, prompts=3).findings
    assert (finding.reply, reason_of(finding)) == (reply, reason)
    assert caveat in (caveats_of(finding) or [None])
    if reply == "no":
        assert caveats_of(finding)[caveat]["question"] == "Worth rating of {name}:"
    assert sum(finding.influences.values()) == pytest.approx(0, abs=1e-9)


def test_a_guesser_gets_a_no_once_the_interval_rules_the_margin_out(words):
    few, all_rows = (outcome_of(Rater(raters.guessing), words, n).findings[0] for n in (30, None))
    assert few.reply == "cannot tell"
    assert all_rows.score["low"] < 0 < all_rows.score["high"] < 0.25
    assert all_rows.reply == ("no" if all_rows.score["high"] < 0.15 else "cannot tell")


def test_the_control_shows_the_same_examples_with_the_property_unnamed(table):
    stimuli = Stimuli.of(table())
    design = Design(question="As {sense}, {name} is", scale=("vile", "fair", "fine"), examples=6)
    for prompt in design.draw(design.asking(None, stimuli, True)["worth"], stimuli, "worth"):
        control = prompt.control
        assert control.shown == prompt.shown
        assert control.question.text == "Code of {name} ({sense}):"
        levels = [str(1 + design.scale.index(answer)) for _, answer in prompt.examples]
        assert [answer for _, answer in control.examples] == levels


def test_a_lead_is_the_paired_difference_of_two_correlations():
    rng, sampling = np.random.default_rng(0), Sampling(np.arange(200)[:, None])
    leads = []
    for _ in range(200):
        truth, shared, *own = rng.standard_normal((4, 200))
        first, second = (correlate(truth, Ratings(truth + shared + 0.5 * each)) for each in own)
        leads.append(sampling.lead(first, second)[0])
    half = np.mean([lead["high"] - lead["value"] for lead in leads])
    assert half == pytest.approx(1.97 * np.std([lead["value"] for lead in leads]), rel=0.15)


def test_spelling_is_shown_and_decides_nothing(words):
    outcome = outcome_of(Rater(raters.when_asked(raters.by_spelling)), words, prompts=3)
    assert outcome.metrics["spearman_spelling"]["low"] > 0.3
    assert outcome.findings[0].replies == {"chance": "yes", "unnamed": "yes"}


def test_a_control_is_partialled_out(tmp_path):
    rng = np.random.default_rng(0)
    cue = {name: x + 0.5 * rng.standard_normal() for name, x in VALUES.items()}
    rows = [f"{name},{x},{cue[name]}" for name, x in VALUES.items()]
    (tmp_path / "t.csv").write_text("\n".join(["name,worth,cue", *rows]))
    domain, rater = (
        api.Table(path=tmp_path / "t.csv", coordinates="worth"),
        Rater(raters.knowing(cue)),
    )
    plain, held = (outcome_of(rater, explained(domain, c), 150, prompts=3) for c in (None, "cue"))
    assert plain.findings[0].reply == "yes"
    assert held.findings[0].reply != "yes"
    assert held.metrics["spearman_controls"]["value"] > 0.8


@pytest.mark.parametrize(("knows", "partial"), [(0, 0.0), (1, 0.5**0.5)])
def test_a_category_is_partialled_out(tmp_path, knows, partial):
    rng = np.random.default_rng(0)
    living, (own, noise) = rng.integers(2, size=400), rng.standard_normal((2, 400))
    names = list(VALUES)
    rows = [f"{n},{4 * x + e},{x}" for n, x, e in zip(names, living, own, strict=True)]
    (tmp_path / "t.csv").write_text("\n".join(["name,worth,living", *rows]))
    opinions = dict(zip(names, 2 * living - 1 + 0.3 * (noise + knows * own), strict=True))
    domain = api.Table(path=tmp_path / "t.csv", coordinates="worth")
    rater = Rater(lambda asked, _: opinions[asked[0]])
    outcome = outcome_of(rater, explained(domain, "living"), examples=0)
    assert outcome.metrics["spearman_partial"]["value"] == pytest.approx(partial, abs=0.12)
    assert (outcome.findings[0].reply == "yes") == bool(knows)
    assert (
        outcome.metrics["spearman_partial"]["low"]
        < partial
        < outcome.metrics["spearman_partial"]["high"]
    )
    alone = spearmanr(4 * living + own, living)[0]
    assert outcome.metrics["spearman_controls"]["value"] == pytest.approx(alone)


def test_correlations_and_influences_equal_those_of_leaving_each_row_out():
    # An influence is a first derivative. Its error falls as 1/n, and can pass 5% at 300 rows.
    truth, own, cheap = np.random.default_rng(0).standard_normal((3, 1000))
    truth, ratings = (truth + cheap).round(1), truth + own + cheap

    def partial(*variables):
        inverse = np.linalg.inv(np.corrcoef([*rankdata(variables, axis=1), variables[2]]))
        return -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])

    assert correlate(truth, Ratings(ratings)).value == pytest.approx(spearmanr(truth, ratings)[0])
    linear = correlate(truth, Ratings(ratings), ranked=False)
    assert linear.value == pytest.approx(pearsonr(truth, ratings)[0])
    found, whole = correlate(truth, Ratings(ratings), [cheap]), np.array([truth, ratings, cheap])
    assert found.value == pytest.approx(partial(*whole))
    falls = [found.value - partial(*np.delete(whole, row, axis=1)) for row in range(1000)]
    assert found.influence == pytest.approx(falls, abs=0.05 * np.abs(falls).max())


def test_a_concept_that_was_an_example_is_not_shifted():
    ratings = np.arange(6.0) + np.array([[-2.0], [0], [2]])
    ratings[0, 1] = ratings[2, 4] = np.nan
    assert mean_rating(ratings) == pytest.approx(np.arange(6))


def test_a_perfect_order_of_few_rows_is_no_certainty():
    sampling, order = Sampling(np.arange(5)[:, None]), np.arange(5.0)
    assert sampling.interval(correlate(order, Ratings(order)))["low"] < 0.5


def test_examples_span_the_scale_and_every_row_is_rated_without_them(table):
    domain, design = table(), Design(examples=12)
    stimuli = Stimuli.of(domain)
    question = design.asking(domain, stimuli, True)["worth"]
    form, prompts = Form(question.text, stimuli), design.draw(question, stimuli, "worth")
    assert prompts[:2] == Design(prompts=2).draw(question, stimuli, "worth")
    assert {"1", "9"} <= {answer for _, answer in prompts[0].examples}
    for row in range(30):
        (query,) = form.queries(row)
        assert query.text[query.start : query.end] == stimuli.label(row)
        is_asked = [prompt.may_ask(stimuli, row) for prompt in prompts]
        assert is_asked == [query.text not in prompt.prefix for prompt in prompts]
        assert sum(is_asked) >= 2
    (shuffled,) = Design(prompts=1, shuffle_labels=True).draw(question, stimuli, "worth")
    asked, answers = zip(*shuffled.examples, strict=True)
    true_asked, true_answers = zip(*prompts[0].examples, strict=True)
    assert (asked, sorted(answers)) == (true_asked, sorted(true_answers))
    assert answers != true_answers


@pytest.mark.parametrize(
    ("reply", "place"),
    [("7", 6), (" 10/10", 9), ("1.", 0), ("7 (good)", 6), ("7.5", None), ("75", None), ("I", None)],
)
def test_a_written_reply_counts_by_the_answer_that_opens_it(reply, place):
    answers = Scale.of(range(1, 11)).answers
    assert ScaleAnswers(answers).given_by(reply) == (None if place is None else answers[place])


def test_several_columns_with_a_file_of_questions_and_a_list_to_rate(table, tmp_path):
    (tmp_path / "q.yaml").write_text(
        'Harm:\n  question: "As a {sense}, harm of {name}:"\n  scale: [no, yes]\n', "utf-8-sig"
    )
    new, known = {"zig": -1.0, "=moa": 1.0}, next(iter(FEW))
    (tmp_path / "new.csv").write_text(f"word,sense\nzig,a\n=moa,b\n{known},c\nzig,\n")
    values = FEW | new

    def opinion(names, request):
        if request.queries[0].startswith("Code"):
            return 0.0
        return values[names[0]] * (-1 if "yes" in request.labels else 1)

    settings = {"questions": tmp_path / "q.yaml", "predict": tmp_path / "new.csv", "out": tmp_path}
    run = api.rate(Rater(opinion), table("worth", "harm"), **settings)
    for axis in ("worth", "harm"):
        items = [(item["truth"], item["rating"]) for item in run.items if item["axis"] == axis]
        assert run.metrics[f"{axis}/spearman"]["value"] == pytest.approx(spearmanr(items)[0])
    assert [(f.axis, f.reply) for f in run.findings] == [(a, "yes") for a in ("", "worth", "harm")]
    assert run.facts["verdict"]["reply"] == "yes"
    assert any("Worth rating of {name}:" in note for note in run.facts["notes"])
    with (run.path / "predictions.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["name"] for row in rows[:4]] == ["zig", "'=moa", known, "zig"]
    assert float(rows[1]["predicted"]) == pytest.approx(1, abs=0.15)
    assert float(rows[1]["spearman"]) > 0.99
    assert 1 < float(rows[5]["rating"]) < 1.5 < float(rows[4]["rating"]) < 2
    assert rows[7]["rating"] == ""  # Its question needs a sense.
    methods = str(api.methods_of(run))
    assert "harm of {name}:” (no or yes)" in methods
    assert "whose answers were people's own values" in methods


def test_a_fault_in_the_questions_file_is_named_with_its_line(tmp_path):
    (tmp_path / "q.yaml").write_text('worth:\n\tquestion: "{name}:"')
    with pytest.raises(api.GroundingError, match=r"(?s)character '\\t'.*line 2"):
        Design(questions=tmp_path / "q.yaml").asking(None, Stimuli.of(raters.Words(FEW)), True)


@pytest.mark.parametrize("again", ["worth", "Worth"])
def test_two_questions_for_one_column_are_refused(tmp_path, again):
    (tmp_path / "q.yaml").write_text(f'worth: "{{name}}:"\n{again}: "{{name}} is"')
    with pytest.raises(api.GroundingError, match="gives worth two questions"):
        Design(questions=tmp_path / "q.yaml").asking(None, Stimuli.of(raters.Words(FEW)), True)


def test_a_list_with_no_values_keeps_the_headings_as_they_are_spelled(tmp_path):
    (tmp_path / "q.yaml").write_text('Größe: "{axis} von {name}:"', "utf-8")
    names = Stimuli(["0"], [("Maus",)], ["Maus"])
    wordings = Design(questions=tmp_path / "q.yaml").asking(None, names, True)
    assert {axis: own.text for axis, own in wordings.items()} == {"Größe": "Größe von {name}:"}


def test_the_other_metrics_the_spread_and_the_worst_misses(tmp_path):
    odd = max(FEW, key=FEW.get)
    opinions = FEW | {odd: -2.0}
    names = {name: "Hà Nội" if name == odd else name for name in FEW}
    rows = [f"{names[name]},{x},1,16" for name, x in FEW.items()]
    (tmp_path / "t.csv").write_text("\n".join(["name,worth,sd,n", *rows]), "utf-8")
    domain = api.Table(path=tmp_path / "t.csv", coordinates="worth", sd="sd", n="n")
    rater = Rater(lambda asked, _: opinions.get(asked[0], -2.0))
    outcome = outcome_of(rater, explained(domain), examples=0)
    values = {key: interval["value"] for key, interval in outcome.metrics.items()}
    truth, places = list(FEW.values()), np.linspace(-3, 3, 9)
    weights = np.exp(-np.square(places - np.c_[list(opinions.values())]) / 8)
    assert values["spearman_top"] == pytest.approx(spearmanr(truth, weights.argmax(axis=1))[0])
    assert values["on_scale"] == pytest.approx(0.9)
    assert values["spearman_ceiling"] == pytest.approx(
        (1 - 1 / 16 / np.var(truth)) ** 0.5, abs=0.03
    )
    item = next(item for item in outcome.items if item["name"] == "Hà Nội")
    variance = np.cov(np.arange(9), aweights=weights[list(FEW).index(odd)], ddof=0)
    assert item["sd"] == pytest.approx(variance**0.5)
    assert "Hà Nội" in [text.get_text() for text in against_people(outcome, "").axes[0].texts]


def test_pairs_are_asked_in_both_orders(tmp_path):
    names, asked = list(FEW)[:9], set()
    pairs = {(a, b): 9 - abs(FEW[a] - FEW[b]) for a in names for b in names if a < b}
    lines = [f"{a},{b},{value:.3f}" for (a, b), value in pairs.items()]
    (tmp_path / "p.csv").write_text("\n".join(["a,b,similarity", *lines]))

    def opinion(pair, request):
        asked.add(tuple(pair))
        return pairs[tuple(sorted(pair))] - 8 + (0.5 if pair[0] < pair[1] else -0.5)

    outcome = outcome_of(Rater(opinion), explained(api.Matrix(path=tmp_path / "p.csv")))
    assert len(asked) == 2 * len(outcome.items) == 72
    for item in outcome.items:
        assert item["truth"] == pytest.approx(pairs[item["first"], item["second"]], abs=1e-3)
    assert outcome.metrics["spearman"]["value"] == pytest.approx(1)
    assert (outcome.findings[0].reply, outcome.findings[0].units) == ("yes", "pairs")


def test_no_pair_is_asked_beside_an_example_that_shares_a_name(tmp_path):
    def opinion(pair, request):
        assert len(request.examples) >= 6
        assert not any(f" {name}" in request.prefix for name in pair)
        return raters.guessing(pair, request)

    outcome = outcome_of(Rater(opinion), explained(simulation.matrix_in(tmp_path, 15)), examples=8)
    assert len(outcome.items) > 105 * 2 / 3


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        (["worth"], {"question": "How good?"}, "must hold {name}"),
        (["worth"], {"question": "{name} as {kind}:"}, "no such column"),
        (["worth"], {"question": "{name} is {Worth}:"}, "gives its own answer away"),
        (["worth"], {"instruction": "Rate {sense}."}, "same for every row"),
        (["worth"], {"scale": ["good", "Good"]}, "an answer twice"),
        (["worth"], {"limit": 3}, "need 5 or more"),
        (["worth"], {"limit": 9, "controls": "letters"}, "Rate 10 or more"),
        (["worth"], {"questions": "none.yaml"}, "no file"),
        (["worth", "harm"], {"question": "{name}:"}, "One question cannot ask for"),
        (["worth", "same"], {}, "Every row has 1 under 'same'"),
    ],
)
def test_bad_settings_are_refused_before_any_model(table, tmp_path, columns, settings, message):
    with pytest.raises(api.GroundingError, match=message):
        api.rate(Rater(None), table(*columns), out=tmp_path, **settings)


def test_a_list_with_no_values_is_rated_and_not_scored(cli, noted, tiny, tmp_path):
    (tmp_path / "words.txt").write_text("red\nÉclair\n")
    job = ["study=ratings", "model=hf", f"model.name={tiny}", "predict=words.txt"]
    assert cli(*job).fails_with("Say what to ask")
    run = cli(*job, r"question=Word: {name}\nRating:").run
    assert list(run.metrics) == ["on_scale"]
    assert not run.findings
    assert run.prompts[0]["prefix"] + run.prompts[0]["query"] == "Word: red\nRating:"
    assert [item["name"] for item in run.items] == ["red", "Éclair"]
    assert "ratings.notes.unscored" in noted
    assert "Word: red" in api.write_report(tmp_path / "results").read_text("utf-8")


def test_the_geometry_sweep_asks_for_ratings_in_a_size_of_their_own(cli, tiny):
    jobs = plan(["sweep=geometry", "limit=24", "geometry.limit=300"]).jobs
    assert ("domain=colour", "limit=24", "study=ratings") in jobs
    assert ("limit=300", "study=geometry") in jobs
    job = ["sweep=geometry", "study=ratings", "model=hf", f"model.name={tiny}", "dry_run=true"]
    assert "queries" in cli(*job, "limit=10").out


def test_the_methods_say_how_a_column_is_controlled_for(table, tmp_path):
    run = api.rate(Rater(raters.copying), table(), controls="letters", out=tmp_path)
    assert "a regression on single numbers" in str(api.methods_of(run))


def test_the_methods_name_all_spaces_in_one_sentence(table, tmp_path):
    domains = table(), api.Pitch()
    runs = [api.rate(Rater(raters.copying), d, limit=9, examples=0, out=tmp_path) for d in domains]
    assert str(api.methods_of(runs)).count("We took 9 concepts from") == 1


def test_verdict_only_leaves_out_the_figures_and_nothing_else(tiny, tmp_path):
    model, ends = api.Causal(name=str(tiny)), {"low_words": ["a"], "high_words": ["b"]}
    whole, brief = (
        api.rate(model, api.Pitch(), limit=20, verdict_only=only, out=tmp_path, **ends)
        for only in (False, True)
    )
    assert (brief.metrics, brief.facts["verdict"]) == (whole.metrics, whole.facts["verdict"])
    assert list(whole.path.rglob("*.png"))
    assert not list(brief.path.rglob("*.png"))
