"""Where a scorecard's processor time goes, and its share of this machine's matrix rate.

`python -m benchmarks.scorecard model=gpt2` runs the sweep in this process, on one thread and with
an empty cache. Any other override is passed on. The arithmetic that it counts is that of the packed
linear layers, so it needs float32 and a processor with AVX.
"""

import os
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from benchmarks.measuring import hardware, print_table

if TYPE_CHECKING:
    from torch import Tensor

INTERVAL_SECONDS = 0.01
IMPORTS, OTHER = "imports", "other"
# A moment belongs to the first stage that has one of its modules or functions on the stack.
STAGES = {
    "planning the time left": ["cli/progress.py:status"],
    "loading": ["models/local/loading.py", "models/local/pretrained.py:_open"],
    "proofs": [
        "models/local/engine/choice.py",
        "models/local/editing/proof.py",
        "models/local/states/network.py:_serves_trees",
    ],
    "states": ["models/representing.py:represent"],
    "gradients": ["studies/steering/rater.py:gradients"],
    "edits": ["studies/steering/rater.py:edited"],
    "ratings": ["instruments/rating/answers.py:ask_all"],
    "reading data": ["spaces/"],
    "report": ["report/", "runs/folder.py:save", "runs/labels.py", "cli/finishing.py"],
    "analysis": ["studies/"],
}


def stage_of(frame: FrameType | None) -> str:
    places = []
    while frame:
        path = Path(frame.f_code.co_filename).as_posix()
        if path.startswith("<frozen importlib"):
            return IMPORTS
        places.append(f"{path.rpartition('/grounding/')[2]}:{frame.f_code.co_name}")
        frame = frame.f_back
    for stage, starts in STAGES.items():
        if any(place.startswith(tuple(starts)) for place in places):
            return stage
    return OTHER


class Profile:
    """Processor seconds and floating-point operations by stage, from samples of the stack."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = dict.fromkeys([IMPORTS, *STAGES, OTHER], 0.0)
        self.flop: Counter[str] = Counter()
        self._last, self._new_flop = 0.0, 0

    @contextmanager
    def sampling(self) -> Iterator[None]:
        signal.signal(signal.SIGPROF, self._sample)
        signal.setitimer(signal.ITIMER_PROF, INTERVAL_SECONDS, INTERVAL_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    @contextmanager
    def counting(self) -> Iterator[None]:
        from grounding.models.local.engine import onednn

        linear = onednn.linear

        def counted(rows: "Tensor", packed: "Tensor", *others: Any, **options: Any) -> "Tensor":
            self._new_flop += 2 * rows.numel() * packed.shape[0]
            return linear(rows, packed, *others, **options)

        with patch.object(onednn, "linear", counted):
            yield

    def _sample(self, _: int, frame: FrameType | None) -> None:
        stage, now = stage_of(frame), time.process_time()
        self.seconds[stage] += now - self._last
        self.flop[stage] += self._new_flop
        self._last, self._new_flop = now, 0


def main() -> None:
    # torch reads these as it is imported, which here comes before the command can set its own.
    os.environ |= {"OMP_NUM_THREADS": "1", "THP_MEM_ALLOC_ENABLE": "1"}
    profile = Profile()
    with tempfile.TemporaryDirectory() as out, profile.sampling(), profile.counting():
        from grounding import run

        sys.argv[1:] += ["sweep=scorecard", "devices=cpu", "wandb.mode=disabled", f"out={out}"]
        with redirect_stdout(sys.stderr):
            run.main()
    from grounding.models.local.arithmetic import matrix_rate

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (2**20 if sys.platform == "darwin" else 2**10)
    # The trial goes by the clock, of which other work on the machine may take a part.
    start, used = time.perf_counter(), time.process_time()
    rate = matrix_rate.__wrapped__("cpu", "float32")
    rate *= (time.perf_counter() - start) / (time.process_time() - used)
    print(f"{hardware()}, of which one is used: {rate / 1e9:.0f} GFLOP/s, peak {peak_mb:.0f} MB")
    total = sum(profile.seconds.values())
    stages = [(stage, seconds, profile.flop[stage]) for stage, seconds in profile.seconds.items()]
    rows = [
        [stage, seconds, f"{seconds / total:.0%}", flop / 1e12, f"{flop / seconds / rate:.0%}"]
        for stage, seconds, flop in [*stages, ("all", total, profile.flop.total())]
        if seconds
    ]
    print_table(["stage", "processor seconds", "of the time", "TFLOP", "of the rate"], rows)


if __name__ == "__main__":
    main()
