"""`sweep=scorecard` on a user's table, with tiny random models."""

import csv
import json
import re
import shutil
import subprocess

import numpy as np
import pytest

from grounding import api
from grounding.report.presenter import findings_of
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.references import key_of
from grounding.report.scorecard.summary import Summary
from tests.support import finish, needs, start, wait_until

AXES = ("Sweet", "a&b")


@pytest.fixture
def table(tmp_path):
    """A synthetic table, and word vectors that hold its first column alone."""
    rng = np.random.default_rng(0)
    names = sorted({"".join(rng.choice(list("bdgklmnprstaeiou"), 5)) for _ in range(120)})
    values, noise = rng.uniform(1, 9, (len(names), 2)), rng.normal(size=(len(names), 3))
    rows = (f"{name},{x:.2f},{y:.2f}\n" for name, (x, y) in zip(names, values, strict=True))
    (tmp_path / "t.csv").write_text(f"name,{','.join(AXES)}\n" + "".join(rows))
    vectors = np.column_stack([values[:, 0] + noise[:, 0] / 4, noise[:, 1:]])
    lines = (f"{n} {' '.join(map(str, v))}\n" for n, v in zip(names, vectors, strict=True))
    (tmp_path / "v.txt").write_text("".join(lines))
    return ["sweep=scorecard", "domain=table", "domain.path=t.csv", "permutations=99"]


def cells_of(done):
    with (done.folder / "tables" / "scorecard.csv").open() as file:
        return {(r["model"], r["property"], r["question"]): r for r in csv.DictReader(file)}


def test_each_column_is_asked_three_ways_of_each_model_that_can_be_asked(
    cli, table, tiny, tmp_path
):
    done = cli(*table, f"model={tiny},vectors:v.txt", "ratings.limit=30", "examples=4")
    assert done.status == 0, done.err
    cells = cells_of(done)
    questions = ("encoded", "expressed", "used")
    assert set(cells) == {(m, a, q) for m in ("tiny", "v.txt") for a in AXES for q in questions}
    replies = {key: cell["reply"] for key, cell in cells.items()}
    assert [key for key in replies if replies[key] == "yes"] == [("v.txt", "Sweet", "encoded")]
    assert {replies["v.txt", a, q] for a in AXES for q in questions[1:]} == {"cannot be asked"}
    (rated,) = (run for run in done.runs if run.titles["study"] == "ratings")
    stored = rated.metrics["a&b/spearman"]
    assert {key: float(cells["tiny", "a&b", "expressed"][key]) for key in stored} == stored
    assert done.out.rstrip().endswith(".")
    assert Summary(Scorecard.of(findings_of(done.runs))).verdicts in done.out[-400:]
    assert all(bool(cell["reason"]) == (cell["reply"] != "yes") for cell in cells.values())
    (probed,) = (r for r in done.runs if r.titles["study"] == "geometry" and "v.txt" in str(r.path))
    sweet = cells["v.txt", "Sweet", "encoded"]
    assert float(sweet["value"]) == probed.metrics["Sweet/probe_spearman"]["value"]
    assert float(sweet["r2"]) == probed.metrics["Sweet/probe_r2"]["value"]

    results = api.load_results(done.folder)
    tests = results.comparisons.query("between == 'models'").set_index("within")
    assert tests.loc["Sweet (t.csv)", "higher"] == "v.txt"
    by_axis = results.metrics.query("metric == 'a&b/probe_r2'")["axis"]
    assert by_axis.tolist() == ["a&b"] * 2
    assert results.scorecard.set_index(["model", "property", "question"]).reply.to_dict() == replies
    methods = (done.folder / "tables" / "scorecard_methods.tex").read_text()
    assert len(methods.strip().splitlines()) == 2  # A comment, and one paragraph.
    page = api.write_report(done.folder).read_text()
    assert page.count('class="aside blank"') == 2  # Once for each question.
    assert "t.csv" in re.search("<title>(.*)</title>", page)[1]

    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{results/tables/scorecard}\end{document}"
    )
    command = [needs("pdflatex"), "-halt-on-error", "paper.tex"]
    log = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)
    assert "(1 page" in log
    assert not re.search("Overfull|too large", log)
    assert (done.folder / "figures" / "scorecard.pdf").is_file()


@pytest.mark.usefixtures("blank_figures")
def test_too_little_data_is_said_and_fails_nothing(cli, table, tiny):
    done = cli(*table, f"model={tiny}", "limit=12", "examples=4")
    assert done.status == 0, done.err
    assert cells_of(done)["tiny", "Sweet", "used"]["reply"] == "too little data"


@pytest.mark.usefixtures("blank_figures")
def test_it_goes_on_past_a_data_set_that_cannot_be_read(cli, table):
    done = cli(*table[:2], "domain.path=missing.csv,t.csv", "model=vectors:v.txt", "study=geometry")
    assert done.fails_with("1 of 2 jobs failed", "missing.csv")
    assert "study: Study" not in (done.folder / "tables" / "scorecard.md").read_text()
    assert cells_of(done)["v.txt", "Sweet", "encoded"]["reply"] == "yes"


@pytest.mark.usefixtures("blank_figures")
def test_the_methods_say_what_was_done_and_not_what_was_set(cli, tiny):
    done = cli("sweep=scorecard", "domain=pitch", f"model={tiny}", "limit=7", "examples=30")
    text = (done.folder / "tables" / "scorecard_methods.md").read_text()
    assert "follow the true ones (Spearman's ρ, 7 concepts" in text  # Too few for a probe.
    assert "ridge probe" not in text
    assert "over 5 prompts of 20 examples" in text  # A third of the 60 notes.


def test_wandb_gets_the_same_table(cli, table):
    done = cli(*table, "model=vectors:v.txt", "study=geometry", "wandb.mode=offline")
    (sent,) = done.folder.glob("wandb/offline-run-*/files/media/table/scorecard*.json")
    rows = json.loads(sent.read_text())["data"]
    assert {tuple(row[:3]): row[7] for row in rows} == {
        key: cell["reply"] for key, cell in cells_of(done).items()
    }


@pytest.mark.usefixtures("blank_figures")
def test_a_failed_job_gives_its_cells_a_reason(cli, table, tiny):
    done = cli(*table, f"model={tiny}", "study=geometry,ratings", "questions=missing.yaml")
    assert done.fails_with("missing.yaml")
    cell = cells_of(done)["tiny", "Sweet", "expressed"]
    assert cell["reply"] == "not run"
    assert "missing.yaml" in cell["reason"]


@pytest.mark.usefixtures("blank_figures")
def test_a_scorecard_that_is_killed_resumes_to_the_same_table(cli, table, tiny, tmp_path):
    sweep = [*table, f"model={tiny}", "examples=4", "ratings.limit=30"]
    process = start(tmp_path, *sweep)
    wait_until(lambda: any(tmp_path.glob("results/runs/*")) or process.poll() is not None)
    process.kill()
    assert 0 < len(finish(process, tmp_path).runs) < 3
    assert not (tmp_path / "results" / "tables").exists()
    assert cli(*sweep).status == cli(*sweep, "out=whole").status == 0
    for name in ("scorecard.csv", "scorecard_comparisons.csv"):
        resumed, whole = (tmp_path / out / "tables" / name for out in ("results", "whole"))
        assert resumed.read_text() == whole.read_text()


@pytest.mark.usefixtures("blank_figures")
def test_the_key_of_a_method_is_the_same_for_another_model_and_another_path(
    cli, table, tiny, tmp_path
):
    (tmp_path / "moved").mkdir()
    shutil.copy(tmp_path / "t.csv", tmp_path / "moved")

    def key(name, *settings):
        assert cli(*table, "study=geometry", f"out={name}", *settings).status == 0
        return key_of(*api.load_results(tmp_path / name).runs)

    usual = key("usual", "model=vectors:v.txt")
    assert key("elsewhere", f"model={tiny}", "domain.path=moved/t.csv") == usual
    assert key("fewer", "model=vectors:v.txt", "limit=60") != usual
