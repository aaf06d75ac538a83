"""What users of a released version hold keeps working: results, caches and saved probes."""

import json
import re
import runpy
import shlex
import shutil
from importlib.metadata import version

import numpy as np
import pytest
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

from grounding import api
from grounding.cli.building import build_study
from grounding.migrations import todays_path
from grounding.report.presenter import findings_of
from grounding.report.scorecard.comparisons import compare
from grounding.report.scorecard.grid import Scorecard
from grounding.runs.execution import settings_hash
from grounding.runs.folder import finished_runs
from grounding.runs.ids import id_at, shipped_class
from grounding.runs.settings import distinct
from grounding.studies.mapping.report.verdicts import verdicts
from tests.support import ROOT, answers_of

RELEASED = ROOT / "tests" / "released"
RELEASES = FIRST, SECOND, THIRD = "6fca5da", "61a39b7", "c167c37"
PINS = {name: json.loads((RELEASED / name / "pins.json").read_text()) for name in RELEASES}
STORED = {
    name: {run.path.name: run for run in finished_runs(RELEASED / name / "results")}
    for name in RELEASES
}
OPTIONS = [
    pytest.param(option, id=f"{name} {option['command']}")
    for name in (FIRST, SECOND)
    for option in map(json.loads, (RELEASED / name / "options.jsonl").read_text().splitlines())
]
VERSIONS = next(iter(STORED[SECOND].values())).facts["versions"]
HAS_PINNED_LIBRARIES = all(version(name) == VERSIONS[name] for name in ("torch", "transformers"))
# No run stores what a sweep file's `output` names, so these are not lifted.
OUTPUTS = {
    "grounding.report.outputs.Scores": "grounding.studies.mapping.report.outputs.ScoreTable",
    "grounding.report.outputs.Plot": "grounding.studies.mapping.report.outputs.Plot",
    "grounding.report.figures.worlds": "grounding.studies.mapping.report.figures.worlds",
}


def with_todays_paths(text):
    """The upgrade that a user makes in a copied YAML file."""
    return re.sub(r"grounding\.[\w.]+", lambda old: OUTPUTS.get(old[0], todays_path(old[0])), text)


def each_of(section):
    return [(release, name) for release in RELEASES for name in PINS[release][section]]


@pytest.fixture
def release():
    """For the tests that name none."""
    return FIRST


@pytest.fixture
def held(release, tmp_path, monkeypatch):
    """The user's folder, upgraded, as the working folder."""
    shutil.copytree(RELEASED / release, tmp_path, dirs_exist_ok=True)
    for path in [*tmp_path.glob("*.yaml"), *tmp_path.glob("conf/*/*.yaml")]:
        path.write_text(with_todays_paths(path.read_text()))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path / "results"


def assert_as_stored(run, release, folder):
    """The same folder and numbers, unless a correction has raised the run's protocol version."""
    stored = STORED[release].get(folder)
    if not stored:  # The vision studies left only their cache.
        assert run.path.name == folder
        return
    if "answers" in stored.items[0]:
        assert answers_of(run) == answers_of(stored)
    if run.facts["identity"]["protocol"] > stored.facts["identity"]["protocol"]:
        assert run.path.name != folder
        assert len(distinct([run, stored])) == 2
        return
    assert (run.facts["job"], run.path.name) == (stored.facts["job"], folder)
    for key, interval in stored.metrics.items():
        assert run.metrics[key] == pytest.approx(interval, abs=1e-3)
    if release == THIRD:
        assert_pinned_verdicts(run.findings, folder)


def assert_pinned_verdicts(findings, folder):
    """Only a yes has a p-value for a correction to go by."""
    for finding, (reply, p) in zip(findings, PINS[THIRD]["findings"][folder], strict=True):
        assert finding.reply == reply
        assert finding.p_of_yes == pytest.approx(p if reply == "yes" else 1, rel=1e-3)


def assert_nothing_computed(run):
    has_no_cache = run.facts.get("is_baseline") or run.titles.get("model") == "vectors.txt"
    assert run.facts["computed"] == 0 or has_no_cache


@pytest.mark.parametrize(("release", "line"), each_of("commands"))
@pytest.mark.usefixtures("blank_figures")
def test_a_command_reuses_its_cache_and_writes_the_same_folder(cli, held, release, line):
    if line.startswith(("study=geometry", "sweep=scorecard")) and not HAS_PINNED_LIBRARIES:
        pytest.skip("the states of untrained weights are cached by the libraries' versions")
    as_before = ["ratings.limit=100"] if line.startswith("sweep=scorecard") else []
    shutil.rmtree(held / "runs")
    arrays = {path: path.stat().st_mtime_ns for path in held.rglob("*.npy")}
    done = cli(*shlex.split(line), *as_before)
    assert done.status == 0, done.err
    for run, folder in zip(done.runs, PINS[release]["commands"][line], strict=True):
        if run.titles["study"] != "steering":  # It now takes gradients, which are new.
            assert_nothing_computed(run)
        assert_as_stored(run, release, folder)
    assert {path: path.stat().st_mtime_ns for path in arrays} == arrays


@pytest.mark.parametrize("release", [FIRST, SECOND])
def test_without_the_cache_the_engine_gives_the_stored_answers(cli, held, release):
    for line, (folder,) in list(PINS[release]["commands"].items())[:5]:
        shutil.rmtree(held)
        run = cli(*shlex.split(line)).run
        assert run.facts["engine"] == "tree"
        assert_as_stored(run, release, folder)


@pytest.mark.parametrize("release", RELEASES)
def test_a_program_reuses_its_cache_and_writes_the_same_folders(held, release):
    program = runpy.run_path("program.py", run_name="program")
    for run, folder in zip(program["runs"], PINS[release]["program"], strict=True):
        assert_nothing_computed(run)
        assert_as_stored(run, release, folder)
    if release != THIRD:  # The first release had none, so it is scored from the stored answers.
        assert program["runs"][0].metrics["pair_accuracy"]["n"] >= 3


@pytest.mark.parametrize(
    ("release", "shown"),
    [
        (FIRST, ["A copied table", "study=compose", "study=metaphor", "masked-in-context"]),
        (SECOND, ["memoriser", "encoder", "vectors.txt", "arrow"]),
        (THIRD, ["bystander", "rater", "always warm", "shuffled directions"]),
    ],
)
def test_the_report_opens_the_stored_folders_and_tables(held, shown):
    page = api.write_report(held).read_text()
    assert "Left out" not in page
    assert [text for text in shown if text not in page] == []


@pytest.mark.parametrize("release", [SECOND, THIRD])
def test_the_stored_runs_load_as_frames_with_their_columns(held, release):
    results = api.load_results(held)
    assert set(results.settings["run"]) == set(STORED[release])
    for frame, columns in PINS[release]["frames"].items():
        assert set(columns.split()) - {"second_wording"} <= set(getattr(results, frame).columns)


def test_a_verdict_is_read_from_a_stored_run_and_its_controls():
    runs = [run for run in STORED[SECOND].values() if run.titles["model"] == "memoriser"]
    (verdict,) = verdicts([run for run in runs if run.is_mapping])
    replies = PINS[SECOND]["verdicts"][verdict.run.path.name]
    assert {question: verdict.reply(question) for question in replies} == replies


@pytest.mark.parametrize("folder", PINS[THIRD]["findings"])
def test_a_stored_finding_keeps_its_figures_its_verdict_and_its_p(folder):
    run = STORED[THIRD][folder]
    records = json.loads((run.path / "findings.json").read_text())
    assert_pinned_verdicts(run.findings, folder)
    for finding, record in zip(run.findings, records, strict=True):
        for key in ("score", "chance", "p", "ceiling", "margin", "reply"):
            assert getattr(finding, key) == record[key]
        assert finding.influences == record["parts"]
        assert [(each.name, each.score, each.lead) for each in finding.baselines] == [
            (each["name"], each["score"], each["lead"]) for each in record["baselines"]
        ]


@pytest.mark.parametrize("release", [THIRD])
def test_a_saved_probe_predicts_the_same(held):
    predictions = runpy.run_path("program.py", run_name="program")["predictions"]
    assert predictions == pytest.approx(np.array(PINS[THIRD]["predictions"]), abs=1e-6)


@pytest.mark.parametrize("release", [THIRD])
def test_stored_ratings_are_never_compared_with_todays(held):
    runpy.run_path("program.py", run_name="program")
    results = api.load_results(held)
    ours = results.findings.query("model == 'rater' and axis == 'warmth'")
    assert list(ours["reply"]) == ["yes", "yes"]
    of_rater = findings_of([run for run in results.runs if run.titles.get("model") == "rater"])
    assert len({finding.label for finding in of_rater}) == 2
    assert compare(Scorecard.of(of_rater)) == []
    assert len([text for text in results.methods.paragraphs if "for ratings." in text]) == 2


def targets_in(settings):
    inner = (targets_in(node) for node in settings.values() if isinstance(node, dict))
    return {settings.get("_target_", "")}.union(*inner) - {""}


def test_every_stored_target_lifts_to_the_class_with_that_id():
    files = RELEASED.glob("*/results/runs/*/run.json")
    stored = set().union(*(targets_in(json.loads(path.read_text())["settings"]) for path in files))
    # The second release's YAML files had its own paths, which its runs stored as ids.
    written = set().union(*(targets_in(option.values[0]["settings"]) for option in OPTIONS))
    assert len(stored) > 30
    for target in stored | written:
        path = todays_path(target)
        if target.startswith("grounding."):
            assert isinstance(shipped_class(path), type), target
        if target in stored or path != target:
            assert id_at(path) == target


def upgraded(settings):
    return json.loads(with_todays_paths(json.dumps(settings)))


def hash_and_titles(settings):
    study = build_study(settings)
    return settings_hash(settings, study), study.titles


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_keeps_its_hash_from_its_upgraded_yaml_and_from_todays(option):
    with initialize_config_dir(str(ROOT / "conf"), version_base="1.3"):
        composed = OmegaConf.to_container(compose("config", option["command"].split()))
    for operational in ("out", "cache", "devices", "dry_run", "sweep", "wandb"):
        del composed[operational]
    if "model=claude" in option["command"]:  # Its preset had left no room to think.
        composed["model"]["thinking_tokens"] = 0
    if option["command"] == "domain=places":  # Its default had kept the names with a region.
        composed["domain"]["names"] = "all"
    for settings in (upgraded(option["settings"]), composed):
        digest, titles = hash_and_titles(settings)
        assert digest == option["hash"]
        assert titles.items() >= option["titles"].items()


def test_a_masked_model_from_python_is_the_command_lines_run_and_no_second_one(held):
    from_python = runpy.run_path("program.py", run_name="program")["masked"]
    pins = PINS[FIRST]
    (from_command,) = pins["commands"]["model=bert-no-context model.name=./masked domain=months"]
    assert from_python.path.name == from_command != pins["masked_from_python"]
    assert (held / "runs" / pins["masked_from_python"]).is_dir()
    kept = [run.titles["model"] for run in distinct(finished_runs(held))]
    assert kept.count("./masked-no-context") == 1


def test_a_copied_folder_is_no_second_seed(held):
    (folder,) = held.glob("runs/compose-*")
    shutil.copytree(folder, held / "runs" / "compose copy")
    page = api.write_report(held).read_text()
    # BERT is stored twice, and so is one run of colours: from a short YAML file and from Python.
    assert f"{len(STORED[FIRST]) - 2} runs" in page
    assert "± " not in page
