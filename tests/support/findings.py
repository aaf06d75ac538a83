"""What a finding says, as codes and figures."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy import stats

from grounding.report.findings.named import NamedFinding
from grounding.runs.findings import ENCODED, Caveat


def between(low, high):
    return {"value": (low + high) / 2, "low": low, "high": high, "n": 50}


def caveats_of(finding):
    """The figures of each caveat that stands, on the finding or on a follow-up, by its code."""
    findings = [finding, *finding.follow_ups]
    return {caveat.code: caveat.figures for each in findings for caveat in each.standing_caveats}


def reason_of(finding):
    """The id of the check, or the code of the caveat, that stands in the way of a yes."""
    reason = finding.reason
    return reason.code if isinstance(reason, Caveat) else reason and reason.id


class Stored(SimpleNamespace):
    """As much of a run as a scorecard reads."""

    __hash__ = object.__hash__


def mean_finding(values, model="m", axis="x", domain="norms", first=0):
    """A finding whose score is the mean of a value for each concept."""
    count, mean = len(values), float(np.mean(values))
    low, high = stats.t.interval(0.95, count - 1, mean, stats.sem(values))
    influences = {f"w{n}": (value - mean) / count for n, value in enumerate(values, first)}
    facts = {"settings": {"study": {"_target_": "own.Study"}}}
    facts["identity"] = {"protocol": 1, "data": ""}
    items = [{"id": name} for name in influences]
    run = Stored(facts=facts, titles={"domain": domain}, items=items, path=Path("run"))
    score = {"value": mean, "low": low, "high": high, "n": count}
    return NamedFinding(
        question=ENCODED, measure="R²", score=score, influences=influences, axis=axis,
        run=run, model=model, space=domain,
    )  # fmt: skip
