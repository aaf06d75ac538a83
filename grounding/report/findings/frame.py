"""Findings as one long frame, from which every table of them is cut."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from grounding.report.findings.named import NamedFinding
from grounding.runs.options import Record
from grounding.runs.verdicts import limits, reason, verdict
from grounding.text.lists import first_few

if TYPE_CHECKING:
    from pandas import DataFrame

_OF_A_FINDING = (
    "finding", "run", "space", "axis", "property", "setting", "model", "label", "variant",
    "settings", "question", "asked", "measure", "is_main", "reply", "reason", "caveats", "limits",
    "text", "chance", "chance_name", "margin", "ceiling",
)  # fmt: skip
_OF_A_SCORE = ("baseline", "value", "low", "high", "n", "p", "lead", "check")


def frame_of(findings: Sequence[NamedFinding]) -> "DataFrame":
    """A row for each finding's own score, whose `baseline` is empty, and for each baseline's.

    `finding` is its place in the list, `check` is the reply to that row's check, and `caveats` has
    the codes of those that stand. Every value is Python's own, with None where there is none.
    """
    import pandas as pd  # Late: it is slow to import.

    rows = [row for place, finding in enumerate(findings) for row in _rows(place, finding)]
    return pd.DataFrame(rows, columns=[*_OF_A_FINDING, *_OF_A_SCORE], dtype=object)


def own_scores(frame: "DataFrame") -> "DataFrame":
    """One row for each finding."""
    return frame[frame["baseline"] == ""].set_index("finding")


def limits_in(frame: "DataFrame") -> list[str]:
    """Each caveat that bars or qualifies a verdict, once, after the verdicts that it is about."""
    own = own_scores(frame)
    each = own[own["is_main"].astype(bool)].explode("limits").dropna(subset="limits")
    lines = []
    for (label, asked, limit), rows in each.groupby(["label", "asked", "limits"], sort=False):
        subjects = first_few(list(dict.fromkeys(rows["property"])), "; ")
        lines.append(f"{'. '.join(filter(None, [label, subjects, asked]))} {limit}")
    return lines


def _rows(place: int, finding: NamedFinding) -> Iterator[Record]:
    as_they_are = {key: getattr(finding, key) for key in _OF_A_FINDING if hasattr(finding, key)}
    shared = as_they_are | {
        "finding": place,
        "run": finding.run.path.name,
        "property": finding.subject,
        "settings": ", ".join(filter(None, [finding.qualifier, finding.variant])),
        "reason": reason(finding) or None,
        "caveats": tuple(caveat.code for caveat in finding.standing_caveats),
        "limits": tuple(limits(finding)),
        "text": verdict(finding) if finding.is_main else "",
    }
    own = {"baseline": "", "p": finding.p, "lead": None, "check": finding.above_chance}
    yield shared | own | dict(finding.score)
    for each in finding.baselines:
        rival = {"baseline": each.name, "p": None, "lead": each.lead, "check": finding.beats(each)}
        yield shared | rival | dict(each.score)
