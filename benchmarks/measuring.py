"""Timing whole commands, and the machine that runs them."""

import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: float
    output: str


def timed(command: Sequence[object], expect: int = 0) -> Finished:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != expect:
            raise SystemExit(f"{command} failed:\n{errors.read()[-3000:]}")
        kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
        return Finished(seconds, kilobytes / 1024, output.read())


def grounding(*overrides: object, expect: int = 0) -> Finished:
    return timed([sys.executable, "-m", "grounding.run", "wandb.mode=disabled", *overrides], expect)


def threads() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{found[1] if found else platform.processor()}, {threads()} threads"


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for row in [columns, ["---"] * len(columns)]:
        print("|", " | ".join(row), "|")
    for cells in rows:
        shown = (
            f"{cell:.{3 if cell < 999 else 7}g}" if isinstance(cell, float) else str(cell)
            for cell in cells
        )
        print("|", " | ".join(shown), "|", flush=True)
