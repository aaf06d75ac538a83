"""What a finding says, as codes and figures."""

from grounding.runs.findings import Caveat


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
