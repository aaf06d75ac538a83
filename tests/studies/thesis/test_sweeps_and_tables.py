"""The tables, figures and page of the thesis's studies, and the sweeps that make them."""

import csv
import subprocess
from statistics import fmean, stdev

import pytest

from grounding.cli.plan import plan
from grounding.report import __main__ as report
from grounding.report.figures.charts import chart
from grounding.report.tables.pooling import merge
from tests.support import OWN, ROOT, needs

QUICK = ("data=demo", "training.epochs=1")


def rows_of(done, name):
    assert done.status == 0, done.err
    with (done.folder / "tables" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.mark.usefixtures("blank_figures")
def test_only_runs_that_differ_in_their_seed_alone_are_averaged(cli):
    job = ["sweep=study2", "data=demo", "model=cat-relu,sum-relu", "protocol=random"]
    done = cli(*job, "model.random_w=false", "training.epochs=1,2")
    rows = [row for row in rows_of(done, "study2") if row["column"] == "Trained W"]
    assert len(rows) == 4
    for row in rows:
        own = [
            run.metrics["accuracy"]["value"]
            for run in done.runs
            if run.titles["model"] == row["row"]
            and f"training data: {run.config['training']['epochs']}, synthetic" in row["table"]
        ]
        assert [float(row[key]) for key in ("value", "sd", "seeds")] == pytest.approx(
            [fmean(own), stdev(own), 3]
        )
        assert float(row["low"]) < fmean(own) < float(row["high"])


@pytest.mark.usefixtures("blank_figures")
def test_a_table_that_a_setting_does_not_change_is_printed_once(cli):
    job = ["sweep=study3", "data=demo", "model=lstm", "seed=0,1", "folds=2", "training.epochs=1"]
    done = cli(*job, "train_per_relation=100", "model.units=2,3")
    tables = {row["table"] for row in rows_of(done, "study3")}
    assert sum(table.startswith("Distinct") for table in tables) == 2
    text = (done.folder / "tables" / "study3.md").read_text()
    assert (text.count("## Distinct"), text.count("## Summary")) == (1, 2)
    assert "triples (size of the network: 2; size of the network: 3, synthetic data)" in text


@pytest.mark.usefixtures("blank_figures")
def test_a_chart_never_mixes_intervals_with_standard_deviations(cli):
    def bars():
        figure = chart(merge(done.runs)[0])
        ends = [lines.get_segments()[0][:, 0] for lines in figure.axes[0].collections]
        return figure.legends[0].get_title().get_text(), ends

    job = ["study=metaphor", *QUICK]
    done = cli("-m", *job, "model=cat-relu,sum-relu")
    label, ends = bars()
    assert ("95% intervals" in label, len(ends)) == (True, 2)
    done = cli(*job, "model=cat-relu", "seed=1")
    label, ((low, high),) = bars()
    own = [r.metrics["accuracy"]["value"] for r in done.runs if r.titles["model"] == "cat-relu"]
    assert "standard deviation" in label
    assert high - low == pytest.approx(2 * stdev(own))


@pytest.mark.usefixtures("blank_figures")
def test_two_versions_of_one_file_are_never_averaged(cli, tmp_path):
    (tmp_path / "v.txt").write_text("a 1 2\nb 2 1\nc 0 1\n")
    job = ["study=metaphor", "data=table", "data.path=p.csv", "vectors.path=v.txt"]
    for seed, label in enumerate("yn"):
        (tmp_path / "p.csv").write_text(f"adjective,noun,metaphorical\na,b,y\na,c,{label}\n")
        done = cli(*job, "protocol.train_pairs=1", f"seed={seed}")
    assert cli(main=report.main).status == 0
    page = (done.folder / "report" / "index.html").read_text()
    assert page.count("<h4>Accuracy after training on 1 pairs (fingerprint of the data: ") == 2


def test_a_sweep_writes_tables_and_figures_that_say_that_they_are_synthetic(cli, tmp_path):
    done = cli("sweep=study1", *QUICK, "seed=4", "distractors=false", "holdout=0.1,0.2")
    assert all(
        "synthetic" in row["table"] and not row["published"] for row in rows_of(done, "study1")
    )
    figures = sorted((done.folder / "figures").glob("*.pdf"))
    assert len(figures) == 3
    assert "synthetic" in done.out
    to_text, latex = needs("pdftotext"), needs("pdflatex")
    for path in figures:
        assert "synthetic" in subprocess.check_output([to_text, path, "-"], text=True)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{results/tables/study1}\end{document}"
    )
    subprocess.run([latex, "-halt-on-error", "paper.tex"], check=True, stdin=subprocess.DEVNULL)


@pytest.mark.usefixtures("blank_figures")
def test_the_page_holds_both_kinds_of_study_and_a_users_text_stays_text(cli, tmp_path):
    (tmp_path / "v.txt").write_text("a 1 2\n<script>x 2 1\nc 0 1\n")
    (tmp_path / "p.csv").write_text("adjective,noun,metaphorical\na,<script>x,y\na,c,n\n")
    job = ["study=metaphor", "data=table", "data.path=p.csv", "vectors.path=v.txt"]
    cli(*job, "protocol.train_pairs=1")
    cli("study=compose", *QUICK)
    done = cli("model=nearest", "limit=3")
    assert cli(main=report.main).status == 0
    page = (done.folder / "report" / "index.html").read_text()
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page
    assert all(part in page for part in ("Follows the query?", "study=compose", 'alt="Templates'))


def test_the_command_line_replaces_a_sweeps_defaults_and_narrows_its_models():
    assert len(plan(["sweep=study3"]).jobs) == 2 * 2 * 3
    assert plan(["sweep=study3", "data=demo", "seed=7", "model=distilgpt2"]).jobs == [
        ("data=demo", f"model={model}", "seed=7", "study=bias") for model in ("lstm", "distilgpt2")
    ]
    narrowed = plan(["sweep=study6", "model=td", "model.units=8"]).jobs
    assert [{"model=td", "model.units=8"} <= set(job) for job in narrowed] == [True] * 3
    jobs = plan(["sweep=study4", "model=lstm", "model.units=8", "seed=0"]).jobs
    assert jobs == [("model.units=8", "model=lstm", "seed=0", "study=pvectors")]
    unused = plan(["sweep=study6", "model=gpt2"])
    assert (len(unused.jobs), unused.overrides) == (10, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("study=compose domain=colour", "There is no setting domain"),
        ("data=demo", "There is no setting data"),
        ("study=compose model=gpt2", "does not fit this study"),
        ("study=bias model=bert-in-context", "does not fit this study"),
        ("study=compose holdout=20", "holdout is a share"),
        ("study=metaphor training.epochs=0", "training.epochs must be above 0"),
        ("study=metaphor data=demo protocol.train_pairs=5000", "left to test"),
        ("study=metaphor data=demo vectors.path=none.bin", "Check vectors.path"),
        ("study=bias data=demo folds=100", "too few triples"),
        ("study=pvectors data=demo min_sentences=999", "Only 0 relations"),
        ("study=describe model=simple model.geometry=mask", "no attention"),
    ],
)
def test_a_mistake_is_named(cli, arguments, cause):
    assert cli(*arguments.split()).fails_with(cause)


@pytest.mark.parametrize(
    "path", sorted((ROOT / "conf" / "study").glob("*.yaml")), ids=lambda p: p.stem
)
def test_every_study_has_a_dry_run(cli, tiny, path):
    of_spaces = {"mapping": ["model=nearest"], "geometry": ["domain=months"]}
    of_spaces |= {study: ["domain=cielab", f"model={tiny}"] for study in ("ratings", "steering")}
    own = of_spaces.get(path.stem, ["data=demo", "data.scenes=30"])
    done = cli(f"study={path.stem}", *own, "dry_run=true")
    assert done.status == 0, done.err
    assert ("Synthetic data" in done.out) == (path.stem not in of_spaces)
    assert not done.runs


def test_a_study_of_the_users_own_gets_sweeps_tables_and_the_page(cli):
    done = cli(*OWN, "-m", "study=lengths", "seed=0,1")
    assert done.status == 0, done.err
    assert "4.000" in done.out
    assert "Means over 2 seeds" in done.out
    assert cli(main=report.main).status == 0
