"""One command in this tree and in an earlier commit, each on one thread with an empty cache.

`python -m benchmarks.releases c167c37 study=steering domain.coordinates=all verdict_only=true`
"""

import argparse
import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.geometry import COLUMNS, measured
from benchmarks.measuring import hardware, print_table

ROOT = Path(__file__).parent.parent


def run_in(tree: Path, overrides: list[str]) -> list[float]:
    os.environ |= {"PYTHONPATH": str(tree), "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as out, contextlib.chdir(tree):
        return measured(["grounding.run", *overrides, "wandb.mode=disabled", f"out={out}"])[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("overrides", nargs="+")
    given = parser.parse_args()
    print(f"{hardware()}, of which each command uses one")
    with tempfile.TemporaryDirectory() as folder:
        files = subprocess.check_output(["git", "archive", given.commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
        earlier = run_in(Path(folder), given.overrides)
    today = run_in(ROOT, given.overrides)
    ratios = [now / then for now, then in zip(today, earlier, strict=True)]
    rows = [[given.commit, *earlier], ["this tree", *today], ["ratio", *ratios]]
    print_table(["", *COLUMNS], rows)


if __name__ == "__main__":
    main()
