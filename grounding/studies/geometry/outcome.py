"""What a model's states and the baselines scored, as metrics, findings and records."""

from collections.abc import Mapping, Sequence

from grounding.instruments.arrays import Floats
from grounding.instruments.baselines import BASELINES
from grounding.runs.facts import Facts
from grounding.runs.findings import MARGIN, YES
from grounding.runs.options import Record
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.checks import finding_on
from grounding.studies.geometry.findings import findings_of_run
from grounding.studies.geometry.metrics import metrics_of
from grounding.studies.geometry.synonyms import SynonymCheck


class Outcome:
    """What the model and each baseline scored, and what follows from that."""

    def __init__(
        self,
        analysis: Analysis,
        states: Mapping[str, Sequence[Floats]],
        texts: Sequence[str],
        controls: Sequence[Floats] = (),
        control_names: Sequence[str] = (),
    ) -> None:
        """`states` has the layers of "model" and of its own baselines. Spelling sees `texts`."""
        self.design, self.model = analysis.design, analysis.measure(states["model"], test=True)
        self.baselines = {"spelling": analysis.spelling(texts)}
        if controls:
            self.baselines["controls"] = analysis.controls(controls)
        self.baselines |= {
            baseline: analysis.measure(states[baseline])
            for baseline in BASELINES
            if baseline in states
        }
        if centroids := analysis.centroids():
            self.baselines["group"] = centroids
        added = analysis.added(self.model, self.baselines["spelling"], controls)
        self.metrics = metrics_of(self.design, self.model, self.baselines, added)
        if analysis.probes_only and (axes := self._faint_axes()):
            self.model = analysis.with_other_measures(self.model, states["model"], axes)
            self.metrics = metrics_of(self.design, self.model, self.baselines, added)
        synonyms = SynonymCheck(self.design, self.model, states["model"])
        self.findings = findings_of_run(
            self.design, self.model, self.metrics, control_names, synonyms
        )

    def _faint_axes(self) -> list[str]:
        """Those on which the probe finds so little that another measure could bar a no."""
        checks = {
            axis: finding_on("probe_r2", self.metrics, axis=axis).checks[0]
            for axis in self.design.targets
        }
        return [
            axis for axis, c in checks.items() if c.reply(MARGIN) != YES or c.is_negligible(MARGIN)
        ]

    @property
    def by_layer(self) -> dict[str, dict[str, list[float]]]:
        """By "model" or baseline, each measure's value at each layer."""
        return {source: m.by_layer for source, m in {"model": self.model, **self.baselines}.items()}

    @property
    def facts(self) -> Facts:
        """What the probes chose, and the permutation tests alone, for `run.json`."""
        model = self.model
        layers: Record = {key: p.layers for key, p in model.probes.items() if key.endswith("_r2")}
        return {
            "chosen_layers": layers | {key: s.layer for key, s in model.similarities.items()},
            "penalties": [fit.penalty for fit in model.probe.fits] if model.probe else None,
            "permutation_p": {key: s.shuffled_p for key, s in model.scores.items() if s.shuffled_p},
            "by_layer": self.by_layer,
        }

    def items(self, cells: Sequence[Mapping[str, str]]) -> list[Record]:
        """A record for each row, with the `cells` that its carriers took."""
        rows = self.design.rows
        items: list[Record] = [
            {"id": item.id, "name": item.label, "world": item.world} for item in rows.items
        ]
        for place, item in enumerate(items):
            if rows.groups:
                item["group"] = rows.groups[place]
            if cells[place]:
                item["context"] = cells[place]
        if probe := self.model.transferred or self.model.probe:
            worlds, errors = rows.worlds_at(probe.predictions), rows.errors(probe.predictions)
            for number, fold in enumerate(probe.folds.each):
                for i in fold.test:
                    items[i] |= {"fold": number, "predicted": worlds[i], "error": errors[i]}
        return items
