"""Numbers stand side by side only if they can be compared, and say what they rest on."""

import csv
import json
import math
import shutil

import pytest

from grounding import api
from grounding.report.naming.names import model_names
from grounding.studies.mapping.report import verdicts as v
from grounding.studies.mapping.report.evidence import evidence
from grounding.studies.mapping.report.paper_tests import between_models, paper_verdicts
from grounding.studies.mapping.report.scores import every_score, score_table
from tests.own.options import Constant
from tests.support import OWN, tiny_model
from tests.support.findings import caveats_of
from tests.support.namers import Space, Synthetic, experiment

pytestmark = pytest.mark.usefixtures("blank_figures")

EDITS = {
    "another wording": ("default_world_prefix", lambda self: "Place:"),
    "another notation": ("write", lambda self, world: " ".join(f"{x:.0f}" for x in world)),
    "other queries": ("default_shots", lambda self: 30),
    "a domain that writes or measures otherwise": (
        "distance",
        lambda self, a, b: 2 * math.dist(a, b),
    ),
}


def cells_of(section):
    return {
        (row[0].text, column): cell.printed
        for row in section.rows
        for column, cell in zip(section.full_columns[1:], row[1:], strict=True)
    }


@pytest.mark.parametrize("fault", EDITS)
def test_a_world_that_was_rerun_after_an_edit_to_the_domain_is_not_paired(
    tmp_path, monkeypatch, fault
):
    model = Synthetic("copier")
    runs = experiment(model, tmp_path, prompts=5, limit=20)
    (before,) = v.verdicts(runs)
    assert (before.reply(v.SOUND), before.unpaired) == ("yes", {})
    monkeypatch.setattr(Space, *EDITS[fault])
    runs[-1] = api.evaluate(
        model, Space(), world_transform=api.Random(), prompts=5, limit=20, out=tmp_path
    )
    (after,) = v.verdicts(runs)
    assert (after.reply(v.SOUND), after.unpaired) == ("not asked", {"random": fault})
    assert after.reply(v.EXAMPLES) == before.reply(v.EXAMPLES) == "yes"
    assert caveats_of(after.finding)["mapping.unpaired"] == {"faults": {"random": fault}}
    assert next(paper_verdicts(runs)).reply("falls in the random world") == "not run"
    notes = " ".join(score_table("", runs, ["top1"], None).notes)
    assert f"copier (random) recorded {fault} than copier (original)" in notes


def test_two_models_are_compared_only_on_the_same_prompts(tmp_path, monkeypatch):
    first, second = (api.evaluate(Constant(x), Space(), out=tmp_path) for x in "ab")
    monkeypatch.setattr(Space, *EDITS["another wording"])
    third = api.evaluate(Constant("c"), Space(), out=tmp_path)
    for run in (first, second, third):
        del run.facts["domain_fingerprint"]  # As in a released folder.
    pairs = between_models(model_names([first, second, third]))
    assert [pair[:2] for pair in pairs] == [(first, second)]


@pytest.mark.parametrize(("context", "domain"), [(256, api.Colour()), (128, api.Cities())])
def test_a_model_that_lost_examples_is_marked(tmp_path, tokenizer, context, domain):
    short = api.InMemory(
        tiny_model("gpt2", len(tokenizer), n_positions=context), tokenizer, name="m"
    )
    runs = [
        api.evaluate(model, domain, overflow="drop", limit=4, out=tmp_path)
        for model in (api.Nearest(), short, Constant("red"))
    ]
    wanted, kept = (len(run.prompts[0]["shots"]) for run in runs[:2])
    assert kept < wanted == domain.examples_shown
    mark = f"{kept} of {wanted} examples"
    table = score_table("", runs, ["top1"], None)
    marked = {row: mark in cell for (row, _), cell in cells_of(table.sections[0]).items()}
    assert list(marked.values()) == [False, True, False]
    assert [record["examples"] for record in table.records] == [wanted, kept, wanted]
    tests = evidence("", runs)
    assert any(f"m ({mark}) − " in record["model"] for record in tests.records)
    assert not any("not compared" in note for note in table.notes)


def test_a_distance_shows_its_unit_and_how_much_of_it_is_the_penalty(tmp_path):
    runs = [
        api.evaluate(Constant("San Francisco"), domain, out=tmp_path)
        for domain in (api.Cities(), api.Months(penalty=400))
    ]
    cells = cells_of(score_table("", runs, ["distance"], None).sections[0])
    shown = {column: cell for (_, column), cell in cells.items() if cell != "–"}
    assert list(shown) == [
        "cities (km, penalty 22,700) original",
        "months (degrees, penalty 400) original",
    ]
    assert [cell.split()[0] for cell in shown.values()] == ["22700.0", "400.0"]
    assert all(cell.endswith("(100% penalised)") for cell in shown.values())


@pytest.mark.parametrize(
    ("domain", "unit"),
    [(api.Colour(), "RGB units"), (api.Xkcd(), "RGB units"), (api.Cielab(), "CIELAB units")],
)
def test_a_distance_between_colours_has_its_unit_in_a_new_run_and_an_old_one(
    tmp_path, domain, unit
):
    new = api.evaluate(api.Nearest(), domain, limit=2, out=tmp_path)
    old = api.Run(shutil.copytree(new.path, tmp_path / "old"))
    (old.path / "run.json").write_text(json.dumps(new.facts | {"format": 1, "distance_unit": ""}))
    assert [run.facts["distance_unit"] for run in (new, old)] == [unit] * 2


@pytest.mark.parametrize(
    ("second", "key"),
    [
        ({"path": "b.csv"}, "file of concepts: b.csv"),
        ({"path": "a.csv", "penalty": 9.0}, "no label: 9.0"),
    ],
)
def test_distances_of_two_spaces_never_share_a_column(tmp_path, monkeypatch, second, key):
    monkeypatch.chdir(tmp_path)
    for name, scale in (("a", 1), ("b", 1000)):
        rows = (f"{label},{scale * n},{scale * n * n}\n" for n, label in enumerate("pqrstuvw"))
        (tmp_path / f"{name}.csv").write_text("name,x,y\n" + "".join(rows))
    runs = [
        api.evaluate(api.Nearest(), api.Table(**given)) for given in ({"path": "a.csv"}, second)
    ]
    (section,) = score_table("", runs, ["distance"], None).sections
    (row,) = section.rows
    assert len(set(section.groups[1:])) == 2
    assert key in section.groups[2]
    for cell, run in zip(row[1:], runs, strict=True):
        assert float(cell.text) == pytest.approx(run.metrics["distance"]["value"], rel=0.01)


def test_two_scales_of_one_data_set_never_share_a_column(tmp_path, real):
    real("norms/glasgow_norms.csv")
    scales = [api.Norms(coordinates=scale) for scale in ("valence", "arousal")]
    runs = [api.evaluate(api.Nearest(), domain, limit=3, out=tmp_path) for domain in scales]
    (section,) = score_table("", runs, ["top1"], None).sections
    assert ["valence" in group for group in section.groups[1:]] == [True, False]


def test_a_setting_that_differs_only_between_columns_is_in_their_headings(tmp_path):
    def run(model, domain, prompts, world=None):
        given = {"prompts": prompts, "world_transform": world or api.Original()}
        return api.evaluate(model, domain, limit=4, out=tmp_path, **given)

    def cells(runs):
        (section,) = score_table("", runs, ["top1"], None).sections
        return list(cells_of(section))

    asked = [(api.Months(), 2), (api.Pitch(), 3)]
    runs = [run(model, *each) for model in (api.Nearest(), Constant("c4")) for each in asked]
    assert cells(runs) == [
        (model, f"{space} original")
        for model in ("nearest", "constant")
        for space in ("months (draws of examples: 2)", "pitch (draws of examples: 3)")
    ]
    records = score_table("", runs, ["top1"], None).records
    assert [record["settings"] for record in records] == ["prompts=2", "prompts=3"] * 2
    assert {record["model"] for record in evidence("", runs[2:]).records} == {"constant"}
    assert cells([runs[0], run(api.Nearest(), api.Months(), 3, api.Random())]) == [
        ("nearest", "months original (draws of examples: 2)"),
        ("nearest", "months random (draws of examples: 3)"),
    ]
    # Once it differs within a column, only the rows can tell the runs apart.
    rows = {row for row, _ in cells([*runs[:2], run(api.Nearest(), api.Months(), 3)])}
    assert rows == {"nearest (draws of examples: 2)", "nearest (draws of examples: 3)"}


def test_one_models_table_has_a_row_for_each_metric_and_unit(tmp_path):
    runs = [api.evaluate(api.Nearest(), d, out=tmp_path) for d in (api.Cities(), api.Months())]
    cells = cells_of(*every_score("", runs).sections)
    for run, unit in zip(runs, ("km", "degrees"), strict=True):
        row = f"Distance of answers in the domain ({unit})"
        (value,) = (cell for (name, _), cell in cells.items() if name == row and cell)
        assert value.startswith(f"{run.metrics['distance_in_domain']['value']:.1f} [")


def test_a_sample_is_marked_in_its_cell_unless_the_caption_can_say_it(tmp_path):
    whole = api.evaluate(api.Nearest(), out=tmp_path)
    cut = api.evaluate(Constant("red"), limit=5, out=tmp_path)
    mixed, alone = (score_table("", runs, ["top1"], None) for runs in ([whole, cut], [cut]))
    assert ["(cut)" in cell for cell in cells_of(mixed.sections[0]).values()] == [False, True]
    assert "sample" not in mixed.caption
    assert "a sample of its queries (limit=5)" in alone.caption


@pytest.mark.parametrize(
    ("arguments", "metric", "heading"),
    [
        ("metric=same_initial model=constant", "same_initial", "same_initial"),
        ("decoding=ranked model=hf model.name={}", "gold_rank", "Rank of the true label"),
    ],
)
def test_a_sweeps_tables_have_the_metrics_that_the_user_chose(
    cli, tiny, arguments, metric, heading
):
    job = ["sweep=experiment", "domain=planets", "world_transform=original", "prompts=1"]
    done = cli(*OWN, *job, "shuffle_labels=false", *arguments.format(tiny).split())
    assert done.status == 0, done.err
    with (done.folder / "tables" / "experiment.csv").open() as file:
        found = {r["run"]: r["value"] for r in csv.DictReader(file) if r["metric"] == metric}
    (run,) = (run for run in done.runs if not run.facts["is_baseline"])
    assert float(found[run.path.name]) == run.metrics[metric]["value"]
    assert f"## {heading}" in (done.folder / "tables" / "experiment.md").read_text()
    assert metric in done.out
