"""The files that a command leaves for a paper: LaTeX, figures, and their earlier versions."""

import itertools
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from grounding import api
from grounding.report import __main__ as report
from grounding.report.tables.latex import as_latex
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.labels import SLANT
from grounding.studies.mapping.report.descriptions import distances, generations
from grounding.studies.mapping.report.figures import worlds
from grounding.studies.mapping.report.scale import over, over_size
from tests.own.options import Constant
from tests.support import OWN, needs
from tests.support.page_results import Copier

SIZES = {"gpt2": 124e6, "org/Smol-135M": 135e6, "org/pythia-160m": 162e6, "gpt2-medium": 355e6,
         "org/Smol-360M": 362e6, "org/pythia-410m": 405e6, "org/Smol-1.7B": 1.7e9}  # fmt: skip


def compiled(folder, body):
    """Each word of the PDF with the x at which it starts and ends, and LaTeX's log."""
    latex, to_text = needs("pdflatex"), needs("pdftotext")
    (folder / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{body}\n\\end{{document}}"
    )
    for _ in range(2):
        command = [latex, "-halt-on-error", "paper.tex"]
        log = subprocess.check_output(command, cwd=folder, stdin=subprocess.DEVNULL, text=True)
    boxes = subprocess.check_output([to_text, "-bbox", folder / "paper.pdf", "-"], text=True)
    found = re.findall(r'xMin="([\d.]+)".*?xMax="([\d.]+)".*?>(.*?)</word>', boxes)
    return {word: (float(start), float(end)) for start, end, word in found}, log


def test_decimal_points_line_up(tmp_path):
    cells = [Cell("0.125", "[0.1, 0.2]", "0.09"), Cell("7.250"), Cell("22700.0"), Cell("−13.5")]
    table = PrintedTable("T", [Section("", ["a", "b"], [[Cell("x"), cell] for cell in cells])])
    words, _ = compiled(tmp_path, as_latex(table))
    start, end = words["0.125"]
    digit = (end - start) / 4.555  # In Computer Modern a point is 0.555 of a digit.
    points = [
        next(end for word, (_, end) in words.items() if word.endswith(number))
        - digit * len(number.partition(".")[2])
        for number in ("0.125", "7.250", "22700.0", "13.5")
    ]
    assert np.ptp(points) < 0.1


def test_a_wide_and_long_table_is_split_and_loses_no_cell(tmp_path):
    rows = [
        [Cell(f"model{r}"), *(Cell(f"{r}.{c:03}", "[0.100, 0.200]") for c in range(14))]
        for r in range(30)
    ]
    table = PrintedTable("T", [Section("S", ["model", *"abcdefghijklmn"], rows)], ["A note."])
    words, log = compiled(tmp_path, as_latex(table))
    assert {cell.text for row in rows for cell in row} <= words.keys()
    assert not re.search("Overfull|too large|undefined|multiply", log)


def test_long_names_wrap_and_an_interval_stays_under_its_value(tmp_path):
    names = ["HuggingFaceTB/SmolLM2-135M (decoding.max_tokens=12)", "colour, unseen_concepts (cut)"]
    row = [*names * 2, Cell("0.125", "[0.100, 0.200]"), "Several words. " * 12]
    table = PrintedTable("T", [Section.of_text("S", list("abcdef"), [row])])
    _, log = compiled(tmp_path, as_latex(table))
    assert "Overfull" not in log
    command = [needs("pdftotext"), "-bbox", tmp_path / "paper.pdf", "-"]
    pattern = r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>'
    found = re.findall(pattern, subprocess.check_output(command, text=True))
    boxes = [(word, Bbox.from_extents(*map(float, ends)).padded(-1)) for *ends, word in found]
    assert not any(a.overlaps(b) for (_, a), (_, b) in itertools.combinations(boxes, 2))
    value, interval = (next(b for word, b in boxes if word == w) for w in ("0.125", "[0.100,"))
    assert 0 < interval.y0 - value.y0 < 10


def test_a_second_experiment_keeps_the_first_and_both_go_into_one_paper(cli, tmp_path):
    (tmp_path / "own.csv").write_text("name,x\n" + "".join(f"n{n},{n * n}\n" for n in range(12)))
    job = [*OWN, "sweep=experiment", "model=constant", "world_transform=original", "prompts=1"]
    tables = cli(*job, "shuffle_labels=false", "domain=months").folder / "tables"
    first = (tables / "experiment.tex").read_text()
    done = cli(*job, "shuffle_labels=false", "domain=table", "domain.path=own.csv")
    second = (tables / "experiment.tex").read_text()
    kept = sorted(done.folder.glob("archive/*/experiment.tex"))
    assert [path.read_text() for path in kept] == [first, second]
    assert ("months" in first, "months" in second) == (True, False)
    words, log = compiled(tmp_path, first + second + r"See \ref{tab:experiment-months-top-1}.")
    assert not re.search("Overfull|too large|undefined|multiply", log)
    (note, *_) = done.runs[-1].facts["domain_notes"]
    assert f"% table: {note}" in second
    assert not {"Overrides:", "table:"} & words.keys()
    assert cli(main=report.main).status == 0
    page = (done.folder / "report" / "index.html").read_text()
    assert re.findall(r"<summary>One domain.*?\(([\w.]+)\)", page) == ["months", "own.csv"]


def test_a_table_from_before_the_archive_is_kept_too(cli):
    done = cli("sweep=table7", "domain=cardinal")
    earlier = (done.folder / "tables" / "table7.md").read_text()
    shutil.rmtree(done.folder / "archive")
    cli("sweep=table7", "domain=spatial")
    assert earlier != (done.folder / "tables" / "table7.md").read_text()
    assert earlier in [path.read_text() for path in done.folder.glob("archive/*/table7.md")]


def test_a_single_run_and_a_sweep_with_no_file_write_tables_and_figures(cli):
    done = cli(*OWN, "model=constant", "limit=30")
    cli("-m", "model=nearest", "domain.shots=5,10", "limit=30")
    for name in ("run_mapping", "sweep_mapping"):
        assert r"\label{tab:" in (done.folder / "tables" / f"{name}.tex").read_text()
    assert {path.stem for path in done.folder.glob("figures/*.pdf")} == {
        "run_mapping_by_world",
        "sweep_mapping_by_world",
        "sweep_mapping_by_examples",
    }


def test_the_samples_of_a_rotated_world_keep_each_answer_with_its_own_point(tmp_path):
    run = api.evaluate(Copier(), world_transform=api.Rotated(), out=tmp_path)
    given = {(item["world"], item["gold"], item["answers"][0]["text"]) for item in run.items}
    (sample,) = generations([run])
    assert {tuple(cell.text for cell in row) for row in sample.rows} <= given
    _, of_paper = distances([run])
    assert {row[-1].text for row in of_paper.rows} == {"–"}


def posing_as(run, name, parameters, top1):
    """A copy of a run's folder, with another model's name, size and score."""
    copy = api.Run(shutil.copytree(run.path, run.path.with_name(name.replace("/", "_"))))
    facts = run.facts | {"parameters": parameters, "options": run.titles | {"model": name}}
    score = {"value": top1, "low": top1 - 0.01, "high": top1 + 0.02, "n": 30}
    (copy.path / "run.json").write_text(json.dumps(facts))
    (copy.path / "metrics.json").write_text(json.dumps(run.metrics | {"top1": score}))
    return copy


def assert_no_two_texts_overlap(figure):
    """Slanted names are parallel, so they are judged by the gap between them."""
    figure.draw_without_rendering()
    texts = [text for axes in figure.axes for text in axes.texts if text.get_text()]
    slanted = [text for text in texts if text.get_rotation() == SLANT]
    boxes = [Text.get_window_extent(text) for text in texts if text not in slanted]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    starts = sorted(Text.get_window_extent(text).x0 * 72 / figure.dpi for text in slanted)
    assert all(np.diff(starts) * np.sin(np.radians(SLANT)) > 7)
    return [text.get_text() for text in texts]


def lines_of(axes):
    return {bars.get_label(): bars.lines[0].get_xydata().tolist() for bars in axes.containers}


def test_a_figure_over_size_has_a_line_for_each_family_and_its_own_baselines(tmp_path):
    run = api.evaluate(Constant("red"), world_transform=api.Random(), limit=30, out=tmp_path)
    runs = [posing_as(run, name, size, size / 1e10) for name, size in SIZES.items()]
    figure = over_size(runs, ["top1"])
    lines = lines_of(figure.axes[0])
    assert {name: [round(y * 1e4) for _, y in line] for name, line in lines.items()} == {
        "gpt2": [124, 355],
        "Smol": [135, 362, 1700],
        "pythia": [162, 405],
    }
    assert all(x == pytest.approx(y * 1e10, rel=0.1) for at in lines.values() for x, y in at)
    levels = {line.get_ydata()[0] for line in figure.axes[0].lines if line.get_marker() == "None"}
    baselines = ("nearest", "nearest_anchor", "best_constant")
    assert levels >= {run.facts["baselines"][name]["top1"]["value"] for name in baselines}
    names = assert_no_two_texts_overlap(figure)
    assert {name.rpartition("/")[2] for name in SIZES} | {"chance"} <= set(names)


@pytest.mark.parametrize("count", [1, 9, 20])
def test_every_model_is_named_inside_the_figure(tmp_path, count):
    run = api.evaluate(Constant("red"), limit=30, out=tmp_path)
    names = [f"{'abcd'[n % 4]}-Long-Instruct-{n + 1}B" for n in range(count)]
    runs = [posing_as(run, name, (n + 1) * 1e9, 0.1) for n, name in enumerate(names)]
    figure = over_size(runs, ["top1", "exact_top1"][: 1 + (count < 20)])
    figure.draw_without_rendering()
    for axes in figure.axes:
        slanted = [text for text in axes.texts if text.get_rotation() == SLANT]
        assert sorted(text.get_text() for text in slanted) == sorted(names)
        for text in slanted:
            assert figure.bbox.count_contains(text.get_window_extent().corners()) == 4


def test_a_figure_over_training_reads_each_step_from_its_folder(tmp_path):
    run = api.evaluate(Constant("red"), limit=30, out=tmp_path)
    steps = {0: 0.1, 1000: 0.3, 200: 0.2}
    runs = [posing_as(run, f"own/checkpoint-{step}", 1e6, top1) for step, top1 in steps.items()]
    drawn = lines_of(over(runs, "step", ["top1"]).axes[0])
    assert drawn == {"own": [[0, 0.1], [200, 0.2], [1000, 0.3]]}


@pytest.mark.parametrize("domain", [api.Cities(), api.Pitch(), api.Months(), api.Colour()])
def test_a_map_has_north_at_the_top_and_no_name_over_another(tmp_path, domain):
    runs = [
        api.evaluate(
            api.RandomDomain(), domain, split=api.ZeroShot(), world_transform=w, out=tmp_path
        )
        for w in (api.Original(), api.Random())
    ]
    figure = worlds(runs)
    assert len(assert_no_two_texts_overlap(figure)) >= 8
    if isinstance(domain, api.Cities):
        drawn = figure.axes[0].collections[0].get_offsets().tolist()
        assert drawn == [item["point"][::-1] for item in runs[0].items]
        assert figure.axes[0].get_xlabel().startswith("lon")
