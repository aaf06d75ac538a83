"""A finished run on disk: `OUT/runs/<name>-<hash>/`."""

import itertools
import json
import logging
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from grounding.errors import GroundingError, first_line, require
from grounding.runs.display import as_html
from grounding.runs.facts import Facts, Identity
from grounding.runs.files import save_figure, to_json, write_durably
from grounding.runs.findings import Finding
from grounding.runs.measures import Measures
from grounding.runs.options import Record
from grounding.runs.repeats import may_replace
from grounding.runs.statistics import Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

FORMAT = 2
_FACTS = {"options": dict, "settings": dict, "identity": dict, "figures": list}


@dataclass
class Result:
    """What a study hands back.

    Attributes:
        items: A record for each thing that was scored, for `items.jsonl`.
        metrics: Each headline number with its interval, the most important first.
        tables: Tables of numbers. The report averages those of runs that differ in seed alone.
        figures: matplotlib figures by name. Each is saved as PNG and PDF.
        notes: What a reader of these numbers should know.
        facts: More entries for `run.json`.
        prompts: Records for `prompts.jsonl`, if the study has prompts.
        name: The start of the folder's name. By default it is made of the options' titles.
        identity: In place of `Study.identity`, where that is known only after the run.
        findings: What it found. The verdicts, tables and figures come from them.
        files: More files for the folder, such as `predictions.csv`, as text by their names.
    """

    items: Sequence[Record]
    metrics: dict[str, Interval]
    tables: Sequence[Measures] = ()
    figures: Mapping[str, "Figure"] = field(default_factory=dict)
    notes: Sequence[str] = ()
    facts: Facts = field(default_factory=Facts)
    prompts: Sequence[Record] | None = None
    name: str = ""
    identity: Identity | None = None
    findings: Sequence[Finding] = ()
    files: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """A run folder. Each file is read when it is first needed."""

    path: Path

    @cached_property
    def config(self) -> Record:
        """All the settings that the run was given."""
        config: Record = self._read("config.yaml", yaml.safe_load)
        self._check_form("config.yaml", isinstance(config, dict))
        return config

    @cached_property
    def metrics(self) -> dict[str, Interval]:
        """Each metric's `value`, the `low` and `high` ends of its 95% interval, and its `n`."""
        metrics: dict[str, Interval] = self._read("metrics.json", json.loads)
        self._check_form(
            "metrics.json",
            isinstance(metrics, dict)
            and all(isinstance(each, dict) and "value" in each for each in metrics.values()),
        )
        return metrics

    @cached_property
    def facts(self) -> Facts:
        """The content of `run.json`: identity, timings, versions and notes."""
        has_facts = (self.path / "run.json").exists()
        require(has_facts, f"{self.path} is no run folder, since it has no run.json.")
        facts: Facts = self._read("run.json", json.loads)
        self._check_form("run.json", isinstance(facts, dict) and type(facts.get("format")) is int)
        if facts["format"] > FORMAT:
            raise GroundingError(
                f"{self.path} has format {facts['format']}, and this version reads up to {FORMAT}. "
                "Upgrade grounding."
            )
        has_all = all(isinstance(facts.get(key), kind) for key, kind in _FACTS.items())
        self._check_form("run.json", has_all and "study" in facts["settings"])
        if facts["format"] == FORMAT:
            return facts
        from grounding.migrations import lift_facts  # Late: it needs the layers above.

        return lift_facts(self, facts)

    @cached_property
    def items(self) -> list[Record]:
        """A record for each thing that was scored."""
        return self._read_lines("items.jsonl")

    @cached_property
    def prompts(self) -> list[Record]:
        """A record for each prompt of a mapping run."""
        return self._read_lines("prompts.jsonl")

    @cached_property
    def tables(self) -> list[Measures]:
        """The study's tables, as numbers."""
        return list(map(Measures.from_record, self._read("tables.json", json.loads)))

    @cached_property
    def findings(self) -> list[Finding]:
        """Those that the study stored. `load_results` also has those that need several runs."""
        has_any = (self.path / "findings.json").exists()
        records = self._read("findings.json", json.loads) if has_any else []
        try:
            if self.facts["format"] == FORMAT:
                return list(map(Finding.from_record, records))
            from grounding.migrations import lift_findings  # Late: it needs the layers above.

            return lift_findings(self, records)
        except (KeyError, TypeError) as error:
            raise self._unreadable("findings.json", error) from None

    @property
    def figures(self) -> list[Path]:
        """The files of the study's figures."""
        return [self.path / name for name in self.facts["figures"]]

    @property
    def is_mapping(self) -> bool:
        """Whether it is a run of the mapping study, which has prompts and no tables."""
        return self.titles["study"] == "mapping"

    @property
    def is_cut(self) -> bool:
        """Whether `limit` left a mapping run with only a sample of its queries."""
        return bool(self.facts["queries"] < self.facts["queries_without_limit"])

    @property
    def titles(self) -> dict[str, str]:
        """The name of the option that each config group had."""
        return self.facts["options"]

    def _repr_html_(self) -> str:
        return as_html(self.facts, self.metrics)

    def _check_form(self, name: str, is_ours: bool) -> None:
        require(is_ours, f"{self.path} is no run folder, since grounding did not write its {name}.")

    def _read_lines(self, name: str) -> list[Record]:
        # Not splitlines(), which also splits at separators that an answer may contain.
        return list(self._read(name, lambda text: [json.loads(x) for x in text.split("\n") if x]))

    def _read(self, name: str, parse: Any) -> Any:
        try:
            return parse((self.path / name).read_text("utf-8"))
        except (OSError, ValueError, yaml.YAMLError) as error:
            raise self._unreadable(name, error) from None

    def _unreadable(self, name: str, error: Exception) -> GroundingError:
        return GroundingError(
            f"Cannot read {self.path / name}: {first_line(error)}. "
            "Run its command again to rebuild the folder."
        )


def finished_runs(out: Path) -> Iterator[Run]:
    """The run folders under `out`, by name."""
    return (Run(path.parent) for path in sorted(out.glob("runs/*/metrics.json")))


def readable_runs(out: Path) -> Iterator[Run]:
    """The finished runs, with a warning in place of each folder that is damaged or no run."""
    for run in finished_runs(out):
        try:
            if run.facts and run.metrics is not None and run.config is not None:
                # Or a copy that was made without its largest file could stand in for the run.
                require((run.path / "items.jsonl").is_file(), f"{run.path} has no items.jsonl.")
                yield run
        except GroundingError as error:
            log.warning("Left out: %s", error)


def save(result: Result, config: Record, facts: Facts, out: Path, name: str, run_hash: str) -> Run:
    """The folder is built elsewhere and renamed into place, so no reader sees a part of it."""
    readable = re.sub(r"[^A-Za-z0-9_.-]+", "_", name)
    if len(readable) > 100:
        readable = f"{readable[:50]}_{readable[-49:]}"
    target = out / "runs" / f"{readable}-{run_hash}"
    staging = out / ".staging" / uuid.uuid4().hex
    staging.mkdir(parents=True)
    target.parent.mkdir(exist_ok=True)
    try:
        settings = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
        write_durably(staging / "config.yaml", [settings])
        if result.prompts is not None:
            write_durably(staging / "prompts.jsonl", map(to_json, result.prompts))
        write_durably(staging / "items.jsonl", map(to_json, result.items))
        tables = [table.as_record() for table in result.tables if table.cells]
        if tables or result.prompts is None:
            write_durably(staging / "tables.json", [to_json(tables)])
        if findings := [finding.as_record() for finding in result.findings]:
            write_durably(staging / "findings.json", [to_json(findings)])
        for file, text in result.files.items():
            write_durably(staging / file, [text])
        files = []
        for stem, figure in result.figures.items():
            files += [path.name for path in save_figure(figure, staging / stem)]
        finished = datetime.now(UTC).isoformat(timespec="microseconds")
        facts = {"format": FORMAT, **facts, "figures": files, "finished": finished}
        write_durably(staging / "run.json", [to_json(facts, indent=2)])
        write_durably(staging / "metrics.json", [to_json(result.metrics, indent=2)])
        return Run(_move_into_place(staging, target))
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_into_place(staging: Path, usual: Path) -> Path:
    """Take the usual name, or that name with a number if it holds another result."""
    target, numbers = usual, itertools.count(2)
    while not _take(staging, target):
        target = usual.with_name(f"{usual.name}-{next(numbers)}")
    if target != usual:
        log.warning(
            "%s has the same settings but other prompts or results, and is kept. This run is in "
            "%s. Reports show the one that ran last.", usual, target.name,
        )  # fmt: skip
    return target


def _take(staging: Path, target: Path) -> bool:
    try:
        staging.rename(target)
        return True
    except OSError:
        if not target.is_dir():
            raise
    if not may_replace(target, staging):
        return False
    # The folder is there from an earlier or a concurrent job. Replacing it file by file keeps it
    # readable meanwhile, and keeps whatever the user put in it.
    for path in sorted(staging.iterdir(), key=lambda path: path.name == "metrics.json"):
        path.replace(target / path.name)
    return True
