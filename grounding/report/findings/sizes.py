"""How large a finding is, on the scale of a correlation wherever it has such a score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from grounding.runs.findings import EXPRESSED, USED, YES, Finding
from grounding.runs.folder import Run
from grounding.runs.statistics import Interval
from grounding.text.sentences import say


@dataclass(frozen=True)
class Size:
    """The score that the scorecard shows and compares. The verdict may rest on another.

    Attributes:
        is_on_scale: Whether it is on the scale that the three questions share.
        beats_embeddings: Whether it is shown to beat the model's own input embeddings, if asked.
    """

    measure: str
    score: Interval
    influences: Mapping[str, float] = field(repr=False)
    facets: Mapping[str, Sequence[float]] = field(repr=False)
    ceiling: float | None
    is_on_scale: bool
    beats_embeddings: bool | None = None


def size_in(finding: Finding, run: Run) -> Size:
    """A finding of an earlier method keeps its own measure, and says so."""
    shown = finding.as_correlation or finding
    is_earlier = "methods_writer" in run.facts and finding.question in (EXPRESSED, USED)
    is_correlation = finding.question in (EXPRESSED, USED) or shown is not finding
    embeddings = next((each for each in finding.baselines if each.id == "embeddings"), None)
    return Size(
        say("report.scorecard.earlier", measure=shown.measure) if is_earlier else shown.measure,
        shown.score,
        shown.influences,
        shown.facets,
        shown.ceiling,
        is_on_scale=is_correlation and not is_earlier,
        beats_embeddings=finding.beats(embeddings) == YES if embeddings else None,
    )
