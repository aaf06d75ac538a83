"""Starting, joining and ending a group of ranks.

The ranks only exchange Python objects, so they use gloo on GPUs too and never need NCCL.
"""

import atexit
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

import torch
from accelerate import PartialState
from accelerate.utils import patch_environment

from grounding.errors import require
from grounding.inference.devices import launched_ranks

# Ranks wait for as long as rank 0 spends on jobs that do not need them. A dead rank is noticed at
# once all the same, since its connection closes.
_PATIENCE = timedelta(days=14)

_undo = ExitStack()
atexit.register(_undo.close)


def is_assembled() -> bool:
    return torch.distributed.is_initialized()


def assemble(count: int) -> None:
    """As rank 0, make sure that there is a group of this size."""
    if is_assembled() and torch.distributed.get_world_size() == count:
        return
    require(
        launched_ranks() == 1,
        "A rank that the launcher started has been lost. Run the command again to resume.",
    )
    disband()
    rendezvous = Path(_undo.enter_context(tempfile.TemporaryDirectory())) / "rendezvous"
    threads = torch.get_num_threads()
    shared = {
        "WORLD_SIZE": str(count),
        "LOCAL_WORLD_SIZE": str(count),
        "OMP_NUM_THREADS": str(max(1, threads // count)),
        # A file and the loopback interface: no port is open to the network.
        "GROUNDING_RENDEZVOUS": rendezvous.as_uri(),
        "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
        "MASTER_PORT": "0",
    }
    helpers = [_start_helper(rank, shared) for rank in range(1, count)]
    if not all(helper.stdout and helper.stdout.readline() for helper in helpers):
        disband()
        require(False, "A rank ended as it started. Its own message is above.")
    torch.set_num_threads(int(shared["OMP_NUM_THREADS"]))
    _undo.callback(torch.set_num_threads, threads)
    with patch_environment(RANK="0", LOCAL_RANK="0", **shared):
        join()


def join() -> None:
    if is_assembled():
        return
    torch.distributed.init_process_group(
        "gloo",
        init_method=os.environ.get("GROUNDING_RENDEZVOUS", "env://"),
        rank=int(os.environ["RANK"]),
        world_size=int(os.environ["WORLD_SIZE"]),
        timeout=_PATIENCE,
    )
    _undo.callback(torch.distributed.destroy_process_group)
    # Without cpu=True, accelerate takes each process on a machine with no GPU for rank 0 of 1.
    PartialState(cpu=True)
    _undo.callback(PartialState._reset_state)


def disband() -> None:
    _undo.close()


def _start_helper(rank: int, shared: dict[str, str]) -> "subprocess.Popen[bytes]":
    own = {"RANK": str(rank), "LOCAL_RANK": str(rank), "PYTHONPATH": os.pathsep.join(sys.path)}
    helper = subprocess.Popen(
        [sys.executable, "-m", "grounding.inference.helper"],
        env=os.environ | shared | own,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    _undo.enter_context(helper)
    _undo.callback(helper.kill)
    return helper
