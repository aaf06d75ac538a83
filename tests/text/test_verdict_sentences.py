"""The sentences of verdicts and of the scorecard, from fixed figures. No other test pins them."""

import ast
import itertools
import re
from dataclasses import replace
from types import SimpleNamespace

import jinja2.meta
import numpy as np
import pytest

from grounding.report.page.cards import Card
from grounding.report.page.opening import Opening
from grounding.report.presenter import findings_of
from grounding.report.scorecard.comparisons import best_models
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.summary import Summary
from grounding.report.scorecard.table import scorecard_table
from grounding.report.tables.scores import score_table
from grounding.runs.findings import Caveat, Check, Finding
from grounding.runs.folder import finished_runs
from grounding.runs.statistics import single
from grounding.runs.verdicts import reason, verdict
from grounding.studies.geometry.checks import finding_on, with_verdict
from grounding.studies.geometry.findings import without_untrained
from grounding.studies.geometry.power import power_caveat
from grounding.studies.mapping.report import paper_tests
from grounding.text.sentences import FILTERS, TEMPLATES, entry, say
from tests.support import ROOT
from tests.support.findings import between, mean_finding
from tests.support.golden_files import assert_golden

YES, NO, OPEN = between(0.2, 0.4), between(-0.1, 0.02), between(-0.1, 0.2)


def assert_tidy(text):
    assert text
    assert not re.search(r"  |\( | [.,;:)](?!\d)|\.\.|\bNone\b|\bnan\b|\{\{|\n", text), text


def assert_sentences(name, sentences):
    for text in sentences.values():
        assert_tidy(text)
    paragraphs = (f"[{case}]\n{text}" for case, text in sentences.items())
    assert_golden(f"verdicts/{name}", "\n\n".join(paragraphs))


def in_words(findings):
    """Each verdict, and its reason unless the verdict has said that."""
    sentences = {}
    for case, finding in findings.items():
        sentences[case] = verdict(finding)
        if reason(finding) not in sentences[case]:
            sentences[f"{case}: reason"] = reason(finding)
    return sentences


def released(release, *studies, margin=0.05):
    runs = finished_runs(ROOT / "tests" / "released" / release / "results")
    findings = findings_of([run for run in runs if run.titles["study"] in studies], margin)
    return {f"{f.label}. {f.subject}. {f.asked}": f for f in findings if f.is_main}


def encoded(score=YES, added=None, columns=(), rsa=NO, axis="", **leads):
    metrics = {"probe_r2": score, "probe_r2_p": single(0.01 if score == YES else 0.4, 99)}
    for baseline, lead in ({"spelling": YES} | leads).items():
        metrics[f"probe_r2_{baseline}"] = single(score["value"] - lead["value"], 50)
        metrics[f"probe_r2_beyond_{baseline}"] = lead
    metrics |= {"rsa": rsa} | ({"probe_r2_added": added} if added else {})
    findings = [replace(finding_on(key, metrics), axis=axis) for key in ("probe_r2", "rsa")]
    return with_verdict(findings, added, columns)[0]


def test_geometry():
    few = power_caveat(60, 60, "independent concepts", 0.05, is_r2=True)
    skewed = power_caveat(300, 12, "independent concepts", 0.05, is_r2=True)
    inherited = {"code": few.code, "figures": few.figures, "own_hides": few.hides}
    correlation = Finding(question="?", measure="Transfer r", score=NO, margin=0.15)
    transfer = replace(correlation, template="geometry.transfer")
    transfer = replace(transfer, setting=say("geometry.transfer.setting", home=["en"], group="de"))

    def on_axes(*axes):
        return Caveat("geometry.an_axis_is_encoded", {"axes": axes}, "bars no")

    findings = {
        "yes": replace(encoded(added=YES, untrained=YES, embeddings=YES), ceiling=0.9),
        "yes, as the embeddings": encoded(embeddings=NO),
        "yes, perhaps as the embeddings": encoded(embeddings=OPEN),
        "yes, with controls": encoded(added=YES, columns=["frequency", "length"], controls=NO),
        "yes, with no untrained weights": without_untrained([encoded()])[0],
        "not found": encoded(NO),
        "an axis left open": encoded(OPEN, axis="size"),
        "spelling": encoded(spelling=NO),
        "perhaps spelling": encoded(spelling=OPEN),
        "untrained": encoded(untrained=NO),
        "perhaps untrained": encoded(untrained=OPEN),
        "controls": encoded(controls=NO),
        "perhaps controls": encoded(controls=OPEN),
        "adds nothing": encoded(added=NO, columns=["frequency"], controls=YES),
        "perhaps adds nothing": encoded(added=OPEN, columns=["frequency"], controls=YES),
        "adds to spelling": encoded(added=YES, spelling=NO),
        "another measure": encoded(NO, rsa=YES),
        "few concepts": encoded(NO).with_caveats(few),
        "a few hold the variance": encoded(NO).with_caveats(skewed),
        "a stricter margin": encoded(between(-0.1, 0))
        .with_caveats(power_caveat(200, 200, "independent concepts", 0.05, is_r2=True))
        .with_margin(0.02),
        "one axis is encoded": encoded(NO).with_caveats(on_axes("size")),
        "no transfer": transfer,
        "two axes transfer": transfer.with_caveats(on_axes("size", "speed")),
        "transfer by a weak probe": transfer.with_caveats(
            Caveat("geometry.probe_could_miss", inherited, "bars no")
        ),
        "within words": replace(
            correlation, measure="Within-word r", template="geometry.within"
        ).with_caveats(power_caveat(60, 60, "words", 0.15)),
        "untied synonyms": replace(correlation, score=YES).with_caveats(
            Caveat("geometry.rests_on_synonyms", {"names": 440, "score": NO}, "bars yes")
        ),
        "some synonyms": replace(correlation, score=YES).with_caveats(
            Caveat("geometry.raised_by_synonyms", {"names": 440, "score": YES}, "on yes"),
        ),
        "senses read alike": replace(
            correlation, measure="Within-word r", template="geometry.within"
        ).with_caveats(Caveat("geometry.senses_read_alike", {"words": 60}, "bars no")),
        "unscored": replace(correlation, score=single(None, 0)),
    }
    assert_sentences("geometry", in_words(findings))


GEOMETRY_NOTES = {
    "sample": {"limit": 1000, "total": 4682, "noun": "names"},
    "few_senses": {"words": 4, "needed": 10},
    "predictions": {"names": 1200},
    "unread": {"names": list("abcdefg")},
    "inflections": {"names": 400, "words": 200},
    "no_probe": {"concepts": 12, "needed": 20},
    "held_out": {"hold_out": "words", "concepts": 120, "training": 71.4, "units": 30},
    "no_new_groups": {},
    "sampled_pairs": {"sample": 1000, "concepts": 4682},
    "sparse_pairs": {"pairs": 300},
    "few_neighbours": {"compared": 3, "wanted": 10},
    "axes_compared": {},
}
MAPPING_NOTES = {
    "cut": {"limit": 5, "kept": 5, "queries": 307},
    "repeats": {"repeats": 2, "queries": 307},
    "few_examples": {"fewest": 7, "most": 9, "wanted": 60},
    "pairs": {},
    "intervals": {"is_one_draw": True},
}


def test_notes():
    sentences = {}
    for study, notes in {"geometry": GEOMETRY_NOTES, "mapping": MAPPING_NOTES}.items():
        assert notes.keys() == entry(f"{study}.notes").keys()
        for key, figures in notes.items():
            sentences[f"{study}: {key}"] = say(f"{study}.notes.{key}", **figures)
    assert_sentences("notes", sentences)


PAIRS = {"yes": between(0.6, 0.7), "no": between(0.48, 0.52), "cannot tell": between(0.45, 0.65)}
LEADS = {"yes": YES, "no": NO, "cannot tell": OPEN}


def follows(reply, *caveats, follow_ups=(), nearest=None):
    return Finding(
        question="Follows the query?", measure="Pair accuracy", score=PAIRS[reply], chance=0.5,
        caveats=caveats, follow_ups=follow_ups,
        template="mapping.follows", details={"nearest": nearest},
    )  # fmt: skip


def further(measured, reply, *caveats, inverted=None):
    is_lead = measured in ("inverted_lead", "shared_words", "by_words")
    return Finding(
        question=measured, measure=say(f"mapping.measured.{measured}.name"),
        score=(LEADS if is_lead else PAIRS)[reply], chance=0.0 if is_lead else 0.5,
        other_checks=[Check("inverted", inverted, 0.5)] if inverted else [], caveats=caveats,
        template="mapping.further", details={"measured": measured},
    )  # fmt: skip


def test_mapping():
    def caveat(code, kind="remark", **figures):
        return Caveat(f"mapping.{code}", figures, kind)

    def more_data(*sizes, fits=True):
        sizes = [{"prompts": prompts, "queries": queries} for prompts, queries in sizes]
        return caveat("more_data", sizes=sizes, now={"prompts": 1, "queries": 20}, fits=fits)

    def on_the_way_to_a_no(code, *more, **figures):
        return follows("no", caveat(code, "bars no", **figures), *more)

    def asked(*follow_ups):
        return follows("yes", follow_ups=follow_ups)

    findings = {reply: follows(reply, nearest=0.8) for reply in PAIRS}
    for reply in PAIRS:
        findings[f"each further question: {reply}"] = asked(
            further("shuffled", reply),
            further("inverted_lead", reply, inverted=PAIRS["yes"]),
            *(further(key, reply) for key in ("new_labels", "by_words", "shared_words")),
        )
    memory_wins = replace(caveat("memory_wins", "bars no"), checks=["inverted"])
    unscored = replace(follows("no"), score=single(None, 0))
    findings |= {
        "memory wins": asked(further("inverted_lead", "yes", memory_wins, inverted=PAIRS["no"])),
        "the inverted world is left open": asked(
            further("inverted_lead", "yes", memory_wins, inverted=PAIRS["cannot tell"])
        ),
        "few shuffles": asked(
            further("shuffled", "yes", caveat("few_shuffles", "bars both", needed=5))
        ),
        "below chance when inverted": asked(
            further("shuffled", "no", caveat("below_chance_inverted", "bars no"))
        ),
        "no new labels": asked(further("no_new_labels", "no")),
        "few new labels": asked(
            further("no_new_labels", "no", caveat("few_new_labels", "bars no", queries=6))
        ),
        "scored by whole words": asked(
            further("new_labels", "yes", Caveat("stored.whole_words", kind="bars both"))
        ),
        "no pairs": unscored.with_caveats(caveat("no_pairs", "bars both")),
        "against the query": on_the_way_to_a_no("against_the_query"),
        "another scale": on_the_way_to_a_no("another_scale", said=[1, 9], truth=[20, 100]),
        "few points": on_the_way_to_a_no("few_distinct_points", share=0.98),
        "unreadable": on_the_way_to_a_no(
            "unreadable", caveat("few_readable", share=0.04, are_points=True)
        ),
        "ties": on_the_way_to_a_no("mostly_ties", share=0.93),
        "correlates": on_the_way_to_a_no("correlates", r=0.61),
        "exact answers": on_the_way_to_a_no("exact_answers"),
        "one answer": follows("no", caveat("one_answer", share=1.0)),
        "nearly one answer": follows("yes", caveat("one_answer", share=0.92)),
        "few labels": follows("yes", caveat("few_readable", share=0.3, are_points=False)),
        "no controls": follows("yes", caveat("controls_not_run")),
        "unpaired": follows(
            "yes",
            caveat("unpaired", faults={"random": "other queries", "inverted": "another wording"}),
        ),
        "unsound": follows("yes", caveat("unsound", score=PAIRS["yes"])),
        "more prompts or queries": follows("cannot tell", more_data((4, None), (None, 90))),
        "more of both": follows("cannot tell", more_data((4, 90), fits=False)),
        "far more": follows("cannot tell", more_data(fits=False)),
    }
    sentences = in_words(findings)
    for number, figures in enumerate([(0, False, 1, 60, True), (307, True, 5, 0, False)], 1):
        keys = "sampled_from", "are_held_out", "prompts", "examples", "is_one_draw"
        sentences[f"units {number}"] = say(
            "mapping.queries", **dict(zip(keys, figures, strict=True))
        )
    for key in entry("mapping.tests"):
        sentences[f"under the tests: {key}"] = say(f"mapping.tests.{key}", margin=0.05)
    assert_sentences("mapping", sentences)


def test_the_papers_pattern():
    """The replies are to its four questions, and to the order of the rotated and random worlds."""
    questions, sentences = (*paper_tests.QUESTIONS, paper_tests.ORDER), {}
    replies = {"y": "yes", "n": "no", "?": "cannot tell"}
    for pattern in ("nnyn?", "?????", "ynynn", "yynyy", "yyny?", "yyyyy", "y?", "y??yy"):
        given = zip(questions, map(replies.get, pattern), strict=False)
        tests = [SimpleNamespace(question=question, reply=reply) for question, reply in given]
        sentences[pattern] = paper_tests.PaperVerdict(None, None, tests).conclusion
    assert_sentences("paper", sentences)


def test_the_thesis():
    findings = released("6fca5da", "compose", "metaphor", "bias")
    units = {f"{case}: units": finding.units for case, finding in findings.items()}
    assert_sentences("thesis", in_words(findings) | units)


def test_lifted_findings():
    findings = released("61a39b7", "geometry") | released("c167c37", "geometry", "signs")
    first = next(iter(released("c167c37", "geometry").values()))
    fault = {"fault": say("stored.faults.across_sentences")}
    findings["wrong states"] = first.with_caveats(Caveat("stored.wrong_states", fault, "bars both"))
    findings["another margin"] = first.with_margin(0.1)
    findings["no pair accuracy"] = next(iter(released("6fca5da", "mapping").values()))
    assert_sentences("lifted", in_words(findings))


@pytest.mark.parametrize("margin", [0.01, 0.05, 0.5])
def test_lifted_ratings_and_steering_are_tidy(margin):
    for text in in_words(released("c167c37", "ratings", "steering", margin=margin)).values():
        assert_tidy(text)


def test_the_scorecard():
    spread = np.linspace(-0.2, 0.2, 50)

    def cell(model, axis, reply, question="encoded"):
        values = {"y": spread + 0.5, "n": spread, "?": 5 * spread, "narrow": spread + 0.036}[reply]
        found = replace(mean_finding(values, model, axis), question=question)
        return replace(found, as_correlation=found) if question == "encoded" else found

    def cells(model, replies, question="encoded"):
        return [cell(model, f"axis {n}", reply, question) for n, reply in enumerate(replies)]

    synthetic = cells("b", "y")
    synthetic[0].run.facts["synthetic"] = True
    cards = {
        "one verdict": cells("a", "y"),
        "one model": cells("a", "yn?") + cells("a", "y??", "expressed") + cells("a", "n", "used"),
        "many properties": cells("a", "yyyyy")
        + cells("a", "yy??n", "expressed")
        + cells("a", "yyy", "used"),
        "two models": cells("a", "nn") + cells("b", "yn") + cells("a", "nn", "expressed"),
        "unequal numbers": cells("a", "yy") + cells("b", "yy?"),
        "three models": cells("a", "nn") + cells("b", "yn") + cells("c", "yy?"),
        "synthetic": synthetic,
        "another measure": [replace(cell("a", "x", "y"), as_correlation=None)],
        "no verdict": [replace(cell("a", "x", "y"), chance=None)],
    }
    sentences = {}
    for case, findings in cards.items():
        opening = Opening(summary := Summary(Scorecard.of(findings)), [])
        said = [f"{opening.title}.", opening.asked, *opening.found, summary.verdicts]
        sentences[case] = " ".join(filter(None, said))
    for replies in ("y?n", "yy????", "yy", "???"):
        findings = [
            cell(model, "x", reply) for model, reply in zip("abcdef", replies, strict=False)
        ]
        sentences[f"models: {replies}"] = Card(findings).headline
    pair = Card([cell("a", "x", "n"), cell("b", "x", "y")])
    sentences |= {"range": pair.text, "sample": pair.sample, "alone": Card(synthetic).headline}
    (sentences["best"],) = best_models(Scorecard.of(pair.findings))
    (sentences["best of some"],) = best_models(Scorecard.of([*pair.findings, cell("a", "y", "n")]))
    (sentences["no best"],) = best_models(Scorecard.of([cell(model, "x", "y") for model in "ab"]))
    card = Scorecard.of(cells("a", ["narrow", *"nnnn"]))
    for finding in card.findings:
        finding.run.metrics, finding.run.facts["notes"] = {}, []
    tables = {"scorecard": scorecard_table("", card), "scores": score_table("", card.findings)}
    for name, table in tables.items():
        sentences |= {f"{name}: note {n}": note for n, note in enumerate(table.all_notes, 1)}
    assert_sentences("scorecard", sentences)


def calls_for_sentences():
    """Each id that the source spells out, and the names of its figures if it spells those out."""
    for path in (ROOT / "grounding").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            name = getattr(getattr(call, "func", None), "id", "")
            if name in ("say", "note", "Caveat", "unless_all_are_no", "below_chance") and call.args:
                first, *others = call.args
                if isinstance(first, ast.Constant):
                    yield first.value, _figures_of(name, others, call.keywords)


def _figures_of(name, arguments, keywords):
    if name != "Caveat":
        names = {keyword.arg for keyword in keywords}
        return None if None in names else names | {"finding"}
    if arguments and not isinstance(arguments[0], ast.Dict):
        return None
    return {"finding", "hides", *(key.value for given in arguments[:1] for key in given.keys)}


def sources_of(found):
    if isinstance(found, str):
        return [found]
    parts = found.values() if isinstance(found, dict) else found
    return list(itertools.chain.from_iterable(map(sources_of, parts)))


def variables_of(source):
    environment = jinja2.Environment()
    environment.filters |= FILTERS
    environment.from_string(source)  # Only compiling finds a filter that does not exist.
    return jinja2.meta.find_undeclared_variables(environment.parse(source)) - {"say"}


def test_every_sentence_that_the_code_names_exists_and_gets_its_figures():
    calls = list(calls_for_sentences())
    assert len(calls) > 60
    assert [code for code, _ in calls if entry(code) is None] == []
    for code, figures in calls:
        needed = set().union(*map(variables_of, sources_of(entry(code))))
        assert figures is None or needed <= figures, code


def test_every_template_compiles_and_names_only_sentences_that_exist():
    files = [path.name.removesuffix(".yaml") for path in TEMPLATES.iterdir()]
    sources = [source for name in files for source in sources_of(entry(name) or [])]
    assert set().union(*map(variables_of, sources)) >= {"finding"}
    named = {code for source in sources for code in re.findall(r'say\("([\w.]+?)\.?"', source)}
    assert named
    assert [code for code in named if entry(code) is None] == []
