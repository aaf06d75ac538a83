"""Results as pandas frames, for analysis in a notebook."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grounding.errors import require
from grounding.report.findings.frame import frame_of, own_scores
from grounding.report.methods.paragraphs import Methods, methods_of
from grounding.report.presenter import findings_of
from grounding.report.scorecard.comparisons import compare
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.refusals import kept_refusals
from grounding.report.scorecard.table import scorecard_table
from grounding.runs.display import NO_MATHS
from grounding.runs.folder import Run, readable_runs
from grounding.runs.options import Record
from grounding.runs.settings import differing_keys, distinct, flatten, settings_of, usual_settings

if TYPE_CHECKING:
    from pandas import DataFrame

_METRIC_COLUMNS = ("metric", "value", "low", "high", "n")
_FINDING_COLUMNS = [
    "property", "axis", "question", "measure", "value", "low", "high", "n", "ceiling", "reply",
    "text", "reason", "caveats",
]  # fmt: skip


@dataclass(frozen=True, repr=False)
class Results:
    """Finished runs, and their contents as frames. Each frame is built when it is first needed.

    `findings`, `metrics` and `items` start with `run`, the name of the folder. Then come the
    options and the settings without a dot, such as `model` and `seed`, and any dotted setting in
    which the runs differ.
    """

    runs: Sequence[Run]

    @cached_property
    def settings(self) -> "DataFrame":
        """A row for each run, with every one of its settings."""
        import pandas as pd

        return _typed(pd.DataFrame(self._settings))

    @cached_property
    def metrics(self) -> "DataFrame":
        """A row for each metric of each run: its `value`, `low` and `high` ends, `n` and `axis`."""
        return self._frame(_metric_rows)

    @cached_property
    def findings(self) -> "DataFrame":
        """A row for each verdict: its `question`, `axis`, `measure`, score, `reply` and `text`.

        `reason` says why it is no yes, and `caveats` has the codes of those that bear on it.
        """
        own = own_scores(frame_of([each for each in findings_of(self.runs) if each.is_main]))
        own["axis"] = own["axis"].where(own["axis"] != "", None)
        return self._frame(
            lambda run: own.loc[own["run"] == run.path.name, _FINDING_COLUMNS].to_dict("records")
        )

    @cached_property
    def scorecard(self) -> "DataFrame":
        """A row for each `model`, `property` and `question`, as in `tables/scorecard.csv`."""
        import pandas as pd

        outs = dict.fromkeys(run.path.parent.parent for run in self.runs)
        refusals = [refusal for out in outs for refusal in kept_refusals(out)]
        card = Scorecard.of(findings_of(self.runs), refusals)
        return pd.DataFrame(scorecard_table("", card).records)

    @cached_property
    def comparisons(self) -> "DataFrame":
        """A row for each paired test of two models, two families, or encoded and expressed."""
        import pandas as pd

        card = Scorecard.of(findings_of(self.runs))
        return pd.DataFrame([test.record for test in compare(card)])

    @cached_property
    def items(self) -> "DataFrame":
        """A row for each thing that was scored. Nested fields get dotted names, except scores."""
        # A fresh Run, so that the records are freed once they are in the frame.
        return self._frame(lambda run: map(_item_row, Run(run.path).items))

    @cached_property
    def methods(self) -> Methods:
        """The methods paragraph of these runs, and its BibTeX."""
        return methods_of(self.runs)

    def __repr__(self) -> str:
        return f"Results({len(self.runs)} runs; see .findings, .metrics, .items and .settings)"

    def _repr_html_(self) -> str:
        return str(self._options.to_html(index=False, max_rows=40, na_rep="", classes=NO_MATHS))

    @cached_property
    def _settings(self) -> list[Record]:
        return [{"run": run.path.name} | _settings_row(run) for run in self.runs]

    @cached_property
    def _options(self) -> "DataFrame":
        differing = differing_keys(self._settings)
        is_shown = [
            key in differing or not ("." in key or key == "protocol_version")
            for key in self.settings.columns
        ]
        return self.settings.loc[:, is_shown]

    def _frame(self, rows_of: Callable[[Run], Iterable[Record]]) -> "DataFrame":
        import pandas as pd

        parts = [pd.DataFrame(list(rows_of(run))) for run in self.runs]
        owners = [place for place, part in enumerate(parts) for _ in range(len(part))]
        options = self._options.iloc[owners].reset_index(drop=True)
        rows = _typed(pd.concat(parts, ignore_index=True))
        clashing = {name: f"item.{name}" for name in rows.columns if name in options.columns}
        return pd.concat([options, rows.rename(columns=clashing)], axis="columns")


def load_results(out: str | Path = "results") -> Results:
    """The finished runs in `out`. A copy of a run is left out, as it is in the report."""
    folder = Path(out).expanduser()
    runs = list(readable_runs(folder))
    require(
        runs,
        f"There is no finished run in {folder / 'runs'}. Give the folder that `out` named, "
        "which holds the folder runs.",
    )
    return Results(distinct(runs))


def _metric_rows(run: Run) -> Iterator[Record]:
    named = [*(run.facts.get("axes") or ()), *run.facts.get("levels", ())]
    axes = sorted(named, key=len, reverse=True)  # One may hold a slash.
    for key, interval in run.metrics.items():
        axis = next((axis for axis in axes if key.startswith(f"{axis}/")), None)
        yield {"metric": key, **interval, "axis": axis}


def _settings_row(run: Run) -> Record:
    """An added setting is not stored at its default, which a frame should still show."""
    flat = {"study": run.titles["study"]} | settings_of(run)
    for key, value in usual_settings(run).items():
        if "." in key and key.partition(".")[0] in run.facts["settings"]:
            flat.setdefault(key, value)
    taken = ("run", *_METRIC_COLUMNS)
    return {f"{k}_option" if k in taken else k: _hashable(v) for k, v in flat.items()}


def _hashable(value: Any) -> Any:
    """So that a frame can be grouped by a setting that is a list."""
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _item_row(item: Record) -> Record:
    row: Record = {}
    for key, value in item.items():
        if key == "answers" and isinstance(value, list) and value and _is_answer(value[0]):
            best = {"answer": value[0]["text"], "logprob": value[0]["logprob"]}
            row |= {name: given for name, given in best.items() if name not in item}
        if key == "scores" and isinstance(value, Mapping):
            row |= {f"scores.{name}" if name in item else name: v for name, v in value.items()}
        else:
            row |= flatten({key: value}, {})
    return row


def _is_answer(value: object) -> bool:
    return isinstance(value, Mapping) and {"text", "logprob"} <= value.keys()


def _typed(frame: "DataFrame") -> "DataFrame":
    """A missing value makes a column one of objects, which has no mean and is no mask."""
    from pandas.api.types import infer_dtype

    numbers = dict.fromkeys(("empty", "floating", "integer", "mixed-integer-float"), "float64")
    types = numbers | {"boolean": "boolean"}
    kinds = {name: infer_dtype(frame[name]) for name in frame if frame[name].dtype == object}
    return frame.astype({name: types[kind] for name, kind in kinds.items() if kind in types})
