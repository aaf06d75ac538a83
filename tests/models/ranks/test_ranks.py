"""Several ranks, as real processes."""

import shutil
import subprocess
import sys

import psutil
import pytest

from grounding.errors import GroundingError
from grounding.models.ranks.devices import process_count
from tests.support import OWN, command, finish, start, wait_until
from tests.support.undisturbed import assert_undisturbed

ON_CPU = {"CUDA_VISIBLE_DEVICES": ""}
# A pause of a second makes the faulty job take 150 s on each rank, were it left to run on.
FAULTY = (*OWN, "-m", "model=scripted", "model.pid_folder=.", "model.pause=1", "model.fault_seed=1")


def test_one_rank_and_two_give_the_same_answers(cli, tiny, tmp_path):
    sweep = ["-m", "model=hf", f"model.name={tiny}", "domain.shots=8", "cache=null", "limit=1,7"]
    sweep.append("world_transform=original,rotated")
    alone = cli(*sweep, "devices=cpu")
    assert alone.status == 0, alone.err
    one = {run.path.name: run.items for run in alone.runs}
    shutil.rmtree(tmp_path / "results")
    done = command(tmp_path, *sweep, "devices=2", env=ON_CPU)
    assert done.status == 0, done.err
    assert sorted(len(run.items) for run in done.runs) == [1, 3, 7, 21]
    for run in done.runs:
        assert run.facts["processes"] == 2
        for item, expected in zip(run.items, one[run.path.name], strict=True):
            assert item["answers"] == [pytest.approx(a, abs=1e-4) for a in expected["answers"]]


def assert_gone(folder):
    ranks = [int(path.stem) for path in folder.glob("*.pid")]
    assert len(ranks) >= 2

    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_running, ranks)), seconds=30)


@pytest.mark.parametrize(
    ("fault", "words"), [("raise", "rank one is unwell"), ("kill", "has died")]
)
def test_a_failing_rank_fails_its_own_job_only(tmp_path, fault, words):
    done = command(tmp_path, *FAULTY, f"model.fault={fault}", "seed=1,2", "devices=2", env=ON_CPU)
    assert done.status == 1
    assert words in done.err.partition("1 of 2 jobs failed")[2]
    (run,) = done.runs
    assert (run.config["seed"], run.facts["processes"]) == (2, 2)
    assert_undisturbed(run)
    assert_gone(tmp_path)
    # Promptly: the healthy rank stopped within a round or two, long before its share was done.
    shelves = [len(list(shelf.iterdir())) for shelf in done.folder.glob("cache/v1/*/*")]
    assert sum(shelves) - max(shelves) < 10


def test_ranks_end_when_rank_0_is_killed(tmp_path):
    process = start(tmp_path, *FAULTY, "model.fault_seed=-1", "devices=2", env=ON_CPU)
    wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
    process.kill()
    assert not finish(process, tmp_path).runs
    assert_gone(tmp_path)


def test_accelerate_launch_runs_a_sweep(tmp_path):
    # The launcher's store listens on every interface, so it gets a network of loopback alone.
    private = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"]).returncode:
        pytest.skip("needs a network namespace and iproute2")
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes",
        2,
    ]
    done = command(
        tmp_path, *FAULTY, "model.fault=raise", "seed=0,1,2", "limit=9", "wandb.mode=offline",
        launcher=[*private, *launch], env=ON_CPU | {"GLOO_SOCKET_IFNAME": "lo"},
    )  # fmt: skip
    assert done.status != 0
    assert done.err.count("1 of 3 jobs failed") == 1, done.err
    assert sorted(run.config["seed"] for run in done.runs) == [0, 2]
    for run in done.runs:
        assert run.facts["processes"] == 2
        assert_undisturbed(run)
    assert len(list(done.folder.glob("wandb/offline-run-*"))) == 3
    assert_gone(tmp_path)


def test_how_many_processes_start():
    assert process_count("auto", gpus=8, launched=1, can_be_copied=True) == 8
    assert process_count("auto", gpus=0, launched=1, can_be_copied=True) == 1
    assert process_count("auto", gpus=8, launched=4, can_be_copied=True) == 4
    assert process_count("auto", gpus=8, launched=1, can_be_copied=False) == 1
    for devices, gpus, launched, copies in [(3, 2, 1, True), (3, 8, 2, True), (2, 8, 1, False)]:
        with pytest.raises(GroundingError, match="devices=auto"):
            process_count(devices, gpus, launched, copies)
