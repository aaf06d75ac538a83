"""Offline W&B runs, read back with W&B's own reader."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from grounding import dashboard, publish
from grounding.runs import tracking
from tests.support import command


def read_back(folder):
    runs = []
    for path in sorted(folder.glob("wandb/offline-run-*")):
        leet = [sys.executable, "-m", "wandb", "leet", "summary", "--keys", "*", path]
        runs.append(json.loads(subprocess.run(leet, capture_output=True, check=True).stdout))
    return runs


def group_of(run):
    from wandb.proto.wandb_internal_pb2 import Record

    # The run's own record is among the first of the log, each behind a header of seven bytes.
    data, at = Path(run["file"]).read_bytes(), 7
    while True:
        size = int.from_bytes(data[at + 4 : at + 6], "little")
        record = Record.FromString(data[at + 7 : at + 7 + size])
        if record.HasField("run"):
            return record.run.run_group
        at += 7 + size


def named_keys(node):
    """Every config and summary key in a workspace, found by its objects' own types."""
    if type(node).__name__ in ("Config", "SummaryMetric", "Summary", "Metric"):
        yield type(node).__name__ == "Config", node.name
    elif isinstance(node, list):
        for inner in node:
            yield from named_keys(inner)
    elif hasattr(node, "__dataclass_fields__"):
        for key, value in vars(node).items():
            if key == "metrics":
                yield from ((False, name) for name in value)
            elif not key.startswith("_"):
                yield from named_keys(value)


def test_runs_hold_their_config_metrics_and_status_and_resume_adds_none(cli, tiny, tmp_path):
    (tmp_path / "late").mkdir()
    sweep = ["-m", "model=hf", f"model.name={tiny},late", "domain.shots=8", "limit=3"]
    first = cli(*sweep, "wandb.mode=offline")
    logged = {run["state"]: run for run in read_back(first.folder)}
    assert logged.keys() == {"finished", "failed"}
    assert "no config.json" in logged["failed"]["summary"]["error"]
    group = group_of(logged["failed"])
    assert group_of(logged["finished"]) == group != ""
    config, summary = logged["finished"]["config"], logged["finished"]["summary"]
    assert (config["domain"], config["domain_shots"], config["limit"]) == ("colour", 8, 3)
    assert not any(isinstance(value, dict) or "." in key for key, value in config.items())
    distance = first.runs[0].metrics["distance"]
    assert [summary["distance"], summary["distance_high"]] == [distance["value"], distance["high"]]
    (table,) = first.folder.glob("wandb/offline-run-*/files/media/table/*.json")
    assert [row[3] for row in json.loads(table.read_text())["data"]] == [
        i["gold"] for i in first.runs[0].items
    ]

    space = dashboard.workspace("team", "grounding", first.runs)
    keys = set(named_keys(space.sections))
    assert keys >= {(False, "colour/unseen_concepts/original/top1"), (True, "parameters")}
    assert not [name for is_config, name in keys if name not in (config if is_config else summary)]
    assert "status" in str(space.runset_settings.filters)
    assert summary["status"] == "finished"

    (tmp_path / "late").rmdir()
    (tmp_path / "late").symlink_to(tiny)
    resumed = read_back(cli(*sweep, "wandb.mode=offline").folder)
    assert [run["state"] for run in resumed] == ["finished", "finished"]
    assert {run["run_id"] for run in resumed} == {run["run_id"] for run in logged.values()}
    assert {group_of(run) for run in resumed} == {group}


def test_folders_are_published_later_and_only_once(cli):
    cli("model=nearest", "limit=2")
    assert cli(main=publish.main).fails_with("wandb login")
    for _ in range(2):
        done = cli("--offline", main=publish.main)
        assert len(list(done.folder.glob("wandb/offline-run-*"))) == 1
    assert read_back(done.folder)[0]["config"]["run_folder"] == done.run.path.name


def test_an_outage_costs_no_result(tmp_path):
    unreachable = {"WANDB_MODE": "online", "WANDB_API_KEY": "0" * 40, "WANDB_INIT_TIMEOUT": "2"}
    done = command(tmp_path, "-m", "model=nearest", "limit=2", "seed=0,1", env=unreachable)
    assert (done.status, len(done.runs)) == (0, 2)
    assert done.err.count("W&B did not take this run") == 1
    assert "grounding.publish" in done.err


@pytest.mark.parametrize(
    ("login", "mode"), [("", "offline"), ("machine 127.0.0.1:9 login user password x", "online")]
)
def test_it_is_offline_unless_logged_in(tmp_path, monkeypatch, login, mode):
    (tmp_path / "netrc").write_text(login)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.delenv("WANDB_MODE")
    assert tracking.Tracker()._resolved_mode() == mode


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user whose one login is in Windows's _netrc, for a server that W&B's settings name."""
    monkeypatch.chdir(tmp_path)
    for name in ("WANDB_MODE", "WANDB_BASE_URL", "WANDB_CONFIG_DIR", "NETRC"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "_netrc").write_text("machine 127.0.0.1:9 login user password x")
    (tmp_path / ".config/wandb").mkdir(parents=True)
    (tmp_path / ".config/wandb/settings").write_text("[default]\nbase_url = http://127.0.0.1:9\n")
    return tmp_path


def test_the_host_of_a_login_is_found(home, monkeypatch):
    assert tracking.Tracker()._resolved_mode() == "online"
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:10")
    assert tracking.Tracker()._resolved_mode() == "offline"


@pytest.mark.parametrize("mode", ["offline", "disabled"])
def test_the_mode_that_wandbs_own_command_set_is_obeyed(home, monkeypatch, mode):
    subprocess.run([sys.executable, "-m", "wandb", mode], capture_output=True, check=True)
    assert tracking.Tracker()._resolved_mode() == mode
    assert tracking.Tracker(mode="online")._resolved_mode() == "online"
    monkeypatch.setenv("WANDB_MODE", "online")
    assert tracking.Tracker()._resolved_mode() == "online"


def test_settings_that_cannot_be_read_upload_nothing(home, monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
    (home / ".config/wandb/settings").write_text("mode = offline")
    assert tracking.Tracker()._resolved_mode() == "offline"


def test_a_study_is_logged_with_its_tables_and_as_synthetic(cli):
    done = cli("study=metaphor", "data=demo", "training.epochs=1", "wandb.mode=offline")
    (logged,) = read_back(done.folder)
    config, summary = logged["config"], logged["summary"]
    assert [config[key] for key in ("study", "model", "synthetic")] == [
        "metaphor",
        "cat-relu",
        True,
    ]
    assert summary["accuracy"] == summary["metaphor/demo/accuracy"] == done.values["accuracy"]
    tables = [json.loads(path.read_bytes()) for path in sorted(done.folder.rglob("*.table.json"))]
    assert [len(table["data"]) for table in tables] == [880, 3]
    (own, *_) = dashboard.workspace("team", "grounding", done.runs).sections
    assert {name for _, name in named_keys(own.panels)} <= summary.keys()
