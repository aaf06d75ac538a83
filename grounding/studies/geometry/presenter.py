"""What the geometry study adds to the usual presentation of its findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from grounding.report.findings.named import verdict
from grounding.report.naming.names import model_names
from grounding.report.outputs import Sweep
from grounding.report.presenter import Presenter, findings_of
from grounding.report.tables.pooling import pooled_table
from grounding.report.tables.printed import PrintedTable
from grounding.report.tables.scores import score_table, side_by_side
from grounding.runs.examples import Example
from grounding.runs.files import write_atomically
from grounding.runs.findings import Finding
from grounding.runs.folder import Run
from grounding.studies.geometry.method import MEASURES
from grounding.studies.geometry.tables import BY_LAYER
from grounding.studies.geometry.verdict import findings_in

_MOST_COORDINATES = 6
_MOST_ROWS = 15  # A longer table is left to the files.


class GeometryPresenter(Presenter):
    """Shows each score beside its ladder, with the verdict."""

    title = "Is the space in a language model's hidden states?"
    introduction = (
        "A language model reads the name of each concept in a short sentence, and is never shown "
        "its coordinates. Its hidden states are the vectors that it computes for that name. A "
        "probe, which is a linear map fitted on some concepts, must then place the others from "
        "their states.",
        "Much of such a score has a cheaper source, such as the spelling of the names. So a space "
        "counts as encoded only if the model beats spelling, and the same network with untrained "
        "weights.",
    )
    place = 2
    captions: ClassVar = {
        "layers": (
            "Scores by layer",
            "Layer 0 is the input. The band is the interval of the score that is reported.",
        ),
        "space": (
            "The space that the states give back",
            "Each dot is a concept. On a map it has the same colour at its true place and at the "
            "place that its states give it. With a panel for each axis, the line is a perfect fit.",
        ),
    }

    def findings(self, runs: Sequence[Run], margin: float) -> Iterator[tuple[Run, Finding]]:
        yield from super().findings([run for run in runs if run.findings], margin)
        for run in (run for run in runs if not run.findings):  # Version 0.1 stored none.
            yield from ((run, finding) for finding in findings_in(run.metrics, margin))

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[-1]
        item, carriers = run.items[0], run.config["carriers"]
        carriers = carriers if run.facts.get("reads_carriers", True) else ["{name}"]
        facts = [("True point", _point(item["world"]))]
        if "predicted" in item:
            facts.append((f"Read from {model_names([run])[run]}", _point(item["predicted"])))
        text = "\n".join(carriers)
        for column, cell in ({"name": item["name"]} | item.get("context", {})).items():
            text = text.replace(f"{{{column}}}", cell)
        return Example("What the model reads for the first concept", text, facts)

    def details(self, run: Run) -> list[PrintedTable]:
        scores, verdicts = super().details(run)
        findings = findings_of([run])
        if any(finding.axis for finding in findings):  # Every measure of every axis is too much.
            scores = replace(score_table("", findings, brief=True), log=scores.log)
            whole = [verdict(each) for each in findings if each.is_main and not each.axis]
            verdicts = PrintedTable("", [], ["", *whole])
        sections = pooled_table("", [run]).sections
        short = [s for s in sections if BY_LAYER not in s.heading and len(s.rows) <= _MOST_ROWS]
        return [PrintedTable("", short), scores, verdicts]

    def main_metrics(self, run: Run) -> list[str]:
        return [measure for measure in MEASURES if measure in run.metrics]


def _point(world: Sequence[float]) -> str:
    shown = ", ".join(f"{x:.3g}" for x in world[:_MOST_COORDINATES])
    return f"({shown}, …)" if len(world) > _MOST_COORDINATES else f"({shown})"


@dataclass(frozen=True)
class Outputs:
    """A sweep's summary of all verdicts, with this study's scores and figures."""

    def write(self, sweep: Sweep) -> list[Path]:
        """Write them from the sweep's runs, and return the files."""
        runs = [run for run in sweep.runs if run.titles["study"] == "geometry"]
        paths = sweep.write(side_by_side(sweep.title, findings_of(sweep.runs)))
        if runs:
            paths += sweep.write(GeometryPresenter().scores(runs), "_scores")
            paths += sweep.save(GeometryPresenter().figures(runs))
        for run in runs:
            for source in run.figures:
                paths.append(sweep.out / "figures" / f"{run.path.name}_{source.name}")
                write_atomically(paths[-1], source.read_bytes())
        return paths
