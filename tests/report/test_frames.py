"""Results in a notebook: the frames hold what the files hold."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from grounding import api
from tests.support import ROOT

RELEASED = ROOT / "tests" / "released" / "6fca5da" / "results"
HOSTILE = "<script>alert('$x$')</script> & co"


def test_the_frames_of_released_folders_hold_what_their_files_do():
    results = api.load_results(RELEASED)
    assert len(results.runs) == len(list(RELEASED.glob("runs/*"))) - 2  # Two are stored twice.
    for run in results.runs:
        stored = json.loads((run.path / "metrics.json").read_text())
        rows = results.metrics[results.metrics.run == run.path.name]
        assert set(rows.model) == {run.titles["model"]}
        assert list(rows.metric) == list(stored)
        known = rows.dropna(subset="value").set_index("metric").value.to_dict()
        assert known == {key: m["value"] for key, m in stored.items() if m["value"] is not None}
        ids = results.items[results.items.run == run.path.name].id
        assert list(ids) == [item["id"] for item in run.items]
    mapping = results.items[results.items.study == "mapping"]
    assert set(mapping.task) == {"name"}  # A setting that those runs did not have yet.
    assert set(results.settings["model.thinking_tokens"].dropna()) == {0}
    assert results.items.columns.is_unique
    assert (results.items.top3.dtype, results.items.distance.dtype) == ("boolean", "float64")


def test_items_average_to_the_metrics_and_settings_that_differ_are_columns(tmp_path):
    for shots in (4, 6):
        for angles in ((90,), (90, 180)):
            world = api.Rotated(angles=angles)
            api.evaluate(
                api.Nearest(), api.Months(shots=shots), world_transform=world, out=tmp_path
            )
    results = api.load_results(tmp_path)
    keys = ["domain.shots", "world_transform.angles"]
    means = results.items.groupby(keys).distance.mean()
    stated = results.metrics.query("metric == 'distance'").groupby(keys).value.first()
    assert len(means) == 4
    assert means.to_dict() == pytest.approx(stated.to_dict())
    assert "domain.nonsense" in set(results.settings) - set(results.metrics)
    assert set(results.metrics.metric_option) == {"paper"}
    assert set(results.items.answer) <= {
        month.lower() for month in results.runs[0].facts["concepts"]
    }
    assert "twelve months" in str(results.methods)


@dataclass(frozen=True, kw_only=True)
class Clashing(api.Study):
    n: int = 2
    size: str = "small"

    def run(self, runtime):
        items = [{"size": 9, "answers": ["a"], "scores": {"size": 1}}] * self.n
        return api.Result(items, {"size": api.mean_of([1.0, 3.0], "ab")})


def test_no_field_of_a_users_study_hides_a_setting(tmp_path):
    api._execute(Clashing(), "cpu", tmp_path)
    api._execute(Clashing(n=0), "cpu", tmp_path)
    results = api.load_results(tmp_path)
    assert sorted(results.metrics.n_option) == [0, 2]
    assert list(results.metrics.n) == [2, 2]
    first = results.items.iloc[0]
    assert (first["size"], first["item.size"], first["scores.size"]) == ("small", 9, 1)


def test_a_run_and_its_results_show_as_tables_in_which_text_stays_text(tmp_path):
    domain = api.Table(path=str(ROOT / "examples" / "tastes.csv"), name=HOSTILE)
    run = api.evaluate(api.Nearest(), domain, out=tmp_path)
    shown = ElementTree.fromstring(run._repr_html_())
    rows = {row[0].text: row[1].text for row in shown.iterfind("table/tbody/tr")}
    assert list(rows) == list(run.metrics)
    assert float(rows["distance"]) == pytest.approx(run.metrics["distance"]["value"], abs=1e-3)
    listing = ElementTree.fromstring(api.load_results(tmp_path)._repr_html_())
    for element in (shown, listing):
        assert HOSTILE in "".join(element.itertext())
        assert "mathjax_ignore" in element.get("class")


def test_a_damaged_folder_is_named_and_a_wrong_one_explained(tmp_path, caplog):
    for folder in RELEASED.glob("runs/table-*"):
        shutil.copytree(folder, tmp_path / "runs" / folder.name)
    (tmp_path / "runs" / folder.name / "run.json").write_text("{")
    assert len(api.load_results(tmp_path).runs) == 1
    assert folder.name in caplog.text
    with pytest.raises(api.GroundingError, match="which holds the folder runs"):
        api.load_results(tmp_path / "runs")


def test_a_tilde_in_out_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    run = api.evaluate(api.Nearest(), api.Months(), out="~/results")
    assert run.path.parent == tmp_path / "home" / "results" / "runs"
    assert len(api.load_results("~/results").runs) == 1
    assert api.write_report("~/results").is_relative_to(tmp_path / "home")
    assert not (tmp_path / "~").exists()


def test_pandas_is_imported_only_for_a_frame_and_torch_never():
    program = (
        "import sys; from grounding import api; results = api.load_results(sys.argv[1]); "
        "results.methods; assert 'pandas' not in sys.modules; "
        "results.items; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, RELEASED], cwd=ROOT, check=True)
