"""The geometry study beside a plain notebook, its memory on all places, and its time on 12 axes.

`python -m benchmarks.geometry [speed|memory|axes]` runs each as a whole command on one thread.
Compare processor time, since other work on the machine moves it least.
"""

import argparse
import json
import os
import resource
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measuring import Finished, hardware, print_table, timed
from grounding.instruments.carriers import CARRIERS
from grounding.instruments.sample import Sample
from grounding.runs.folder import finished_runs
from grounding.spaces.norms import Norms

MODEL = "openai-community/gpt2"
CONCEPTS = 1000
STUDY = ("grounding.run", "study=geometry", "model=gpt2", "devices=cpu", "wandb.mode=disabled")
COLUMNS = ("processor seconds", "wall seconds", "peak MB")


def measured(module_and_arguments: Sequence[object]) -> tuple[Finished, list[float]]:
    """Run a module, and return its output and its figures for `COLUMNS`."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = timed([sys.executable, "-m", *module_and_arguments])
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return done, [used, done.seconds, done.peak_mb]


def speed(folder: Path) -> None:
    """The same words and sentences for both. The notebook reports its best layer."""
    concepts = Sample.of(Norms(senses=False), seed=0, limit=CONCEPTS)
    table = folder / "table.json"
    table.write_text(
        json.dumps([concepts.names, concepts.target.points.tolist(), CARRIERS]), "utf-8"
    )
    command = [*STUDY, "domain=norms", "domain.senses=false", f"limit={CONCEPTS}", f"out={folder}"]
    _, study = measured(command)
    done, notebook = measured(["benchmarks.geometry_notebook", MODEL, table])
    scores = json.loads(done.output)
    (run,) = finished_runs(folder)
    rows: list[list[object]] = [
        ["study=geometry", *study, *(run.metrics[key]["value"] for key in scores)],
        ["plain notebook", *notebook, *scores.values()],
    ]
    print_table([f"{CONCEPTS} words", *COLUMNS, *scores], rows)


def memory(folder: Path) -> None:
    """Every place with every baseline. One carrier halves the time, and changes no array."""
    _, used = measured(
        [
            *STUDY,
            "domain=places",
            "domain.names=all",
            f"carriers=['{CARRIERS[0]}']",
            f"out={folder}",
        ]
    )
    (run,) = finished_runs(folder)
    scores = {key: run.metrics[key]["value"] for key in ("probe_r2", "probe_r2_spelling")}
    print_table(["places", *COLUMNS, *scores], [[run.facts["items"], *used, *scores.values()]])


def axes(folder: Path) -> None:
    """All 12 properties of 600 objects in one run, against one of them. The states are cached."""
    objects = [*STUDY, "domain=objects", "limit=600", f"out={folder}"]
    commands = {"size": objects, "all 12": [*objects, "domain.coordinates=all"]}
    for command in commands.values():  # The two samples differ in a few names.
        measured(command)
    # A shared machine's speed drifts, so they take turns and the best of three counts.
    turns = [{name: measured(command)[1] for name, command in commands.items()} for _ in range(3)]
    used = {name: min(turn[name] for turn in turns) for name in commands}
    rows = [[name, *each, each[0] / used["size"][0]] for name, each in used.items()]
    print_table(["properties", *COLUMNS, "times one"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "memory", "axes"], default="speed")
    part = {"speed": speed, "memory": memory, "axes": axes}[parser.parse_args().part]
    os.environ["OMP_NUM_THREADS"] = "1"
    print(f"{hardware()}, of which each command uses one")
    with tempfile.TemporaryDirectory() as folder:
        part(Path(folder))


if __name__ == "__main__":
    main()
