"""The published scores of known models, and which of them may stand beside a user's."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from grounding.report.findings.named import NamedFinding
from grounding.report.scorecard.grid import QUESTIONS, Property, Scorecard, property_of
from grounding.runs.digests import digest
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.ids import id_at
from grounding.runs.options import Record
from grounding.runs.statistics import Interval
from grounding.text.sentences import say

FILE: Traversable = resources.files("grounding") / "data" / "reference_scores.csv"
COLUMNS = (
    "model", "checkpoint", "weights", "parameters", "precision", "family", "property", "question",
    "measure", "value", "low", "high", "n", "reply", "beats_embeddings", "method_version", "key",
)  # fmt: skip

# These change no score. The identity holds the checksum of whatever a path leads to.
_NOT_OF_THE_METHOD = ("model", "path", "verdict_only")


@dataclass(frozen=True)
class Reference:
    """One published cell, in the row of a user's scorecard that it belongs to."""

    row: Property
    record: Mapping[str, str]

    @property
    def label(self) -> str:
        """The model's name, marked as published."""
        return say("report.references.label", model=self.record["model"])

    @property
    def question(self) -> str:
        """Encoded, expressed or used."""
        return self.record["question"]

    @property
    def reply(self) -> str:
        """Its verdict, as it was published."""
        return self.record["reply"]

    @property
    def beats_embeddings(self) -> bool:
        """Whether it was shown to beat its own input embeddings."""
        return self.record["beats_embeddings"] == "True"

    @property
    def score(self) -> Interval:
        """With its 95% interval."""
        ends = (self.record[key] for key in ("value", "low", "high"))
        value, low, high = (float(text) if text else None for text in ends)
        return Interval(value=value, low=low, high=high, n=int(self.record["n"]))


def references_for(card: Scorecard) -> list[Reference]:
    """Those with the method and the sample of one of the card's cells, smaller models first.

    A model that the card has itself is left out.
    """
    with FILE.open(encoding="utf-8") as file:
        records = list(csv.DictReader(file))
    findings = publishable(card.findings) if records else []
    runs = {finding.run for finding in findings}
    keys = {run: key_of(run) for run in runs}
    rows = {(keys[f.run], property_of(f).name, f.question): property_of(f) for f in findings}
    own = {name for run in runs for name in _names_of(run).values() if name}
    return [
        Reference(row, record)
        for record in sorted(records, key=lambda record: int(record["parameters"] or 0))
        if (row := rows.get((record["key"], record["property"], record["question"])))
        and own.isdisjoint([record["checkpoint"], record["weights"]])
    ]


def by_model(references: Iterable[Reference]) -> dict[str, list[Reference]]:
    """Each published model's cells, by its label."""
    return group_by(references, lambda reference: reference.label)


def publishable(findings: Sequence[NamedFinding]) -> list[NamedFinding]:
    """Those on one of the three questions, by today's methods."""
    return [f for f in findings if f.question in QUESTIONS and f.size.is_on_scale]


def key_of(run: Run) -> str:
    """A hash of a run's method, data and sample, which is the same for any model and machine."""
    identity = {part: value for part, value in run.facts["identity"].items() if part != "model"}
    sample = sorted({str(item.get("id")) for item in run.items})
    return digest([identity, _method(run.facts["settings"]), sample])[:16]


def record_of(finding: NamedFinding, model: str, key: str) -> Record:
    """A cell as the file holds it."""
    run, row, size = finding.run, property_of(finding), finding.size
    identity = run.facts["identity"]
    record = {
        "model": model,
        **_names_of(run),
        "parameters": run.facts.get("parameters"),
        "precision": (identity["model"] or {}).get("precision"),
        "family": row.family,
        "property": row.name,
        "question": finding.question,
        "measure": size.measure,
        **{end: round(x, 4) if isinstance(x, float) else x for end, x in size.score.items()},
        "reply": finding.reply,
        "beats_embeddings": size.beats_embeddings,
        "method_version": identity["protocol"],
        "key": key,
    }
    return {column: record[column] for column in COLUMNS}


def _names_of(run: Run) -> dict[str, str]:
    """What tells that two runs are of one model. An earlier checkpoint is another model."""
    model = run.facts["settings"].get("model", {})
    name = "@".join(filter(None, [model.get("name"), model.get("revision")]))
    return {"checkpoint": name, "weights": run.facts.get("model_revision") or ""}


def _method(settings: Mapping[str, Any]) -> Record:
    """A class stands as its id, which outlasts a move."""
    method: Record = {}
    for key, value in settings.items():
        if key == "_target_":
            method[key] = id_at(value)
        elif key not in _NOT_OF_THE_METHOD:
            method[key] = _method(value) if isinstance(value, Mapping) else value
    return method
