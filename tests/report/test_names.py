"""What models, checkpoints and spaces are called."""

import json
import re
import shutil

import pytest
import yaml

from grounding import api
from grounding.report.naming.names import model_names, space_names, variants
from grounding.report.page.cards import cards_of
from grounding.report.presenter import findings_of
from grounding.report.tables.scores import score_table
from grounding.runs.checkpoints import step_of
from grounding.runs.folder import finished_runs
from grounding.text.sentences import say
from tests.own.options import Constant
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("blank_figures")

RELEASED = ROOT / "tests" / "released"


def from_the_hub(run, name, revision=None):
    """A copy of a run's folder, as a model on the hub would have written it."""
    copy = api.Run(
        shutil.copytree(run.path, run.path.with_name(f"{name}{revision}".replace("/", "")))
    )
    commit = f"{len(list(run.path.parent.iterdir())) * 7 % 10}" * 40
    facts = run.facts | {"model_revision": commit, "options": run.titles | {"model": name}}
    (copy.path / "run.json").write_text(json.dumps(facts))
    (copy.path / "config.yaml").write_text(
        yaml.dump(run.config | {"model": {"revision": revision}})
    )
    return copy


def test_checkpoints_go_by_their_names_in_order(tmp_path):
    run = api.evaluate(Constant("red"), limit=4, out=tmp_path)
    steps = [from_the_hub(run, "org/pythia-70m", f"step{n}") for n in (143000, 2000, 512)]
    assert [f.model for f in findings_of(steps) if f.is_main] == [
        f"pythia-70m (step {n})" for n in ("512", "2,000", "143,000")
    ]
    tags = [from_the_hub(run, "org/tagged-1b", tag) for tag in ("v1", "v2")]
    assert [name[-3:] for name in model_names(tags).values()] == ["v1)", "v2)"]
    for name, step in {
        "stepfun-ai/Step-3.5-Flash": None,
        "stepfun-ai/step3": None,
        "org/Tiny-1.1B-intermediate-step-1431k-3T": 1_431_000,
    }.items():
        assert step_of(from_the_hub(run, name)) == step


def test_no_config_key_or_null_reaches_a_name(tmp_path):
    runs = [
        api.evaluate(api.Nearest(), api.Months(shots=shots), limit=limit, out=tmp_path)
        for shots, limit in ((None, None), (3, 2))
    ]
    assert list(variants(runs).values()) == [
        "",
        "examples in a prompt: 3, most queries for a prompt: 2",
    ]
    assert set(space_names(runs).values()) == {"Months"}


@pytest.mark.parametrize("release", ["6fca5da", "61a39b7", "c167c37"])
def test_the_runs_of_each_release_give_findings(release):
    runs = list(finished_runs(RELEASED / release / "results"))
    findings = findings_of(runs)
    assert {f.run.titles["study"] for f in findings} == {run.titles["study"] for run in runs}
    for finding in findings:
        assert not re.search(r"\w=|null|None", f"{finding.subject} {finding.label}")
        if finding.is_main and not finding.axis and "verdict" in finding.run.facts:
            assert finding.reply == finding.run.facts["verdict"]["reply"]


def test_models_that_read_different_concepts_are_marked_and_not_ranked(tmp_path):
    names = [f"{a}{b}" for a in "bcdfg" for b in "aeiouy"]
    (tmp_path / "t.csv").write_text("name,x\n" + "".join(f"{w},{n}\n" for n, w in enumerate(names)))
    runs = []
    for file, known in {"whole": names, "part": names[:22]}.items():
        lines = (f"{word} {n} {n * n % 7}\n" for n, word in enumerate(known))
        (path := tmp_path / f"{file}.vec").write_text("".join(lines))
        model, table = api.WordVectors(path=str(path)), api.Table(path=str(tmp_path / "t.csv"))
        runs.append(api.probe(model, table, permutations=19, out=tmp_path))
    findings = findings_of(runs)
    assert cards_of(findings)[0].text == say("report.other_concepts")
    table = score_table("", findings)
    assert say("report.other_concepts") in table.notes[-1]
    counts = [row[table.sections[0].columns.index("n")].text for row in table.sections[0].rows]
    assert sorted(counts) == ["22", "30"]
