"""Interruptions, with real processes. The same command must end as an undisturbed run does."""

import resource
import shutil
import signal
import subprocess
import sys

import pytest

from tests.support import OWN, command, finish, start, wait_until
from tests.support.undisturbed import assert_undisturbed

JOB = (*OWN, "model=scripted", "limit=40")


def entries(folder):
    return sorted(folder.glob("results/cache/v1/**/*.json"))


def test_a_repeat_computes_nothing_and_a_new_metric_only_rescores(cli):
    assert cli(*JOB).run.facts["computed"] == 40
    assert cli(*JOB).run.facts["cached"] == 40
    assert [run.facts["computed"] for run in cli(*JOB, "metric=exact").runs] == [0, 0]
    assert "10 queries computed, 40 from" in cli(*JOB, "limit=50").out
    for change in ("seed=1", "decoding.top_p=0.5", "decoding=greedy", "domain.answer_prefix=A"):
        assert "40 queries computed, 0 from" in cli(*JOB, change).out


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_an_interrupted_run_resumes(tmp_path, blow):
    process = start(
        tmp_path, *JOB, "model.pause=1",
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )  # fmt: skip
    wait_until(lambda: entries(tmp_path))
    process.send_signal(blow)
    stopped = finish(process, tmp_path)
    assert stopped.fails_with()
    assert not stopped.runs
    run = command(tmp_path, *JOB).run
    assert 0 < run.facts["cached"] < 40
    assert_undisturbed(run)


@pytest.mark.parametrize("room", [100, 5000], ids=["in the cache", "in the run folder"])
def test_a_write_that_fails_leaves_no_result(tmp_path, room):
    stopped = command(
        tmp_path, *JOB, env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )  # fmt: skip
    assert stopped.fails_with("disk is full")
    assert not list(stopped.folder.glob("runs/*"))
    assert_undisturbed(command(tmp_path, *JOB).run)


def test_a_disk_that_is_really_full(tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    (tmp_path / "small").mkdir()
    script = """mount -t tmpfs -o size=64k tmpfs small; "$@"; echo "first status $?";
        mount -o remount,size=8m small && "$@" && cp -r small results"""
    launcher = [*private, "sh", "-c", script, "sh", sys.executable]
    done = command(tmp_path, *JOB, "out=small", launcher=launcher)
    assert "first status 1" in done.out
    assert "disk is full" in done.err
    assert 0 < done.run.facts["cached"] < 40
    assert_undisturbed(done.run)


def test_damaged_cache_entries_are_named_and_computed_again(tmp_path):
    command(tmp_path, *JOB)
    torn, emptied, altered = entries(tmp_path)[:3]
    torn.write_bytes(torn.read_bytes()[:90])
    emptied.write_bytes(b"")
    altered.write_text(altered.read_text().replace("-1.0", "-2.0"))
    done = command(tmp_path, *JOB)
    assert all(entry.name in done.err for entry in (torn, emptied, altered))
    assert done.run.facts["computed"] == 3
    assert_undisturbed(done.run)


def test_a_damaged_run_folder_is_rebuilt(cli):
    path = cli(*JOB).run.path
    (path / "items.jsonl").write_text("{")
    (path / "mine.txt").write_text("kept")
    assert_undisturbed(cli(*JOB).run)
    assert (path / "mine.txt").read_text() == "kept"


def test_two_sweeps_into_one_folder_both_finish(tmp_path):
    sweep = ("-m", *JOB, "seed=range(4)", "model.pause=0.01")
    finished = [finish(process, tmp_path) for process in [start(tmp_path, *sweep) for _ in "ab"]]
    assert [done.status for done in finished] == [0, 0]
    assert len(finished[0].runs) == 4
    for run in finished[0].runs:
        assert_undisturbed(run)
