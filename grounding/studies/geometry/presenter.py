"""What the geometry study adds to the usual presentation of its findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grounding.report.figures.curves import Curve
from grounding.report.findings.named import NamedFinding
from grounding.report.naming.glossary import glossary_of
from grounding.report.naming.names import model_names
from grounding.report.outputs import Sweep
from grounding.report.presenter import Presenter, findings_of
from grounding.report.tables.pooling import pooled_table
from grounding.report.tables.printed import PrintedTable
from grounding.report.tables.scores import score_table, side_by_side
from grounding.runs.examples import Example
from grounding.runs.files import write_atomically
from grounding.runs.folder import Run
from grounding.runs.verdicts import verdict
from grounding.studies.geometry.method import MEASURES, key_of
from grounding.studies.geometry.tables import BY_LAYER
from grounding.text.lists import first_few

_MOST_COORDINATES = 6
_MOST_ROWS = 15  # A longer table is left to the files.


class GeometryPresenter(Presenter):
    """Shows each score beside its baselines, with the verdict."""

    place = 2
    template = "geometry"

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[-1]
        item, carriers = run.items[0], run.config["carriers"]
        carriers = carriers if run.facts.get("reads_carriers", True) else ["{name}"]
        axes = [glossary_of(run).axis(run, axis) for axis in run.facts.get("axes") or ()]
        facts = [("True point", _point(item["world"], axes))]
        if "predicted" in item:
            facts.append((f"Read from {model_names([run])[run]}", _point(item["predicted"], axes)))
        text = "\n".join(carriers)
        for column, cell in ({"name": item["name"]} | item.get("context", {})).items():
            text = text.replace(f"{{{column}}}", cell)
        return Example(self.example_title(), text, facts)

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

    def curve(self, finding: NamedFinding) -> Curve | None:
        by_layer = finding.run.facts.get("by_layer", {}).get("model", {})
        keys = (key_of(finding.axis, key) for key in MEASURES if MEASURES[key] == finding.measure)
        values = by_layer.get(next(keys, ""), [])
        return Curve(finding.measure, values) if values[1:] else None

    def main_metrics(self, run: Run) -> list[str]:
        return [measure for measure in MEASURES if measure in run.metrics]


def _point(world: Sequence[float], axes: Sequence[str]) -> str:
    """A category has a coordinate for each of its levels, and then none is named."""
    values = [f"{x:.3g}" for x in world]
    if len(axes) == len(values):
        values = [f"{axis} {value}" for axis, value in zip(axes, values, strict=True)]
    return first_few(values, most=_MOST_COORDINATES)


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
