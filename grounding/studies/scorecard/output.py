"""What `sweep=scorecard` writes and prints."""

from dataclasses import dataclass
from pathlib import Path

from grounding.errors import GroundingError, Refused, TooLittleData, first_line
from grounding.report.methods.drafting import paragraph_of
from grounding.report.methods.paragraphs import Methods
from grounding.report.outputs import Sweep
from grounding.report.presenter import findings_of
from grounding.report.scorecard.comparisons import comparison_table
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.refusals import CANNOT_BE_ASKED, NOT_RUN, TOO_LITTLE_DATA, Refusal
from grounding.report.scorecard.summary import Summary
from grounding.report.scorecard.table import references_table, scorecard_table
from grounding.report.tables.printed import PrintedTable
from grounding.runs.findings import ENCODED, EXPRESSED, USED
from grounding.runs.folder import Run
from grounding.text.sentences import say

_QUESTIONS = {"geometry": ENCODED, "ratings": EXPRESSED, "steering": USED}


@dataclass(frozen=True)
class ScorecardOutput:
    """One table, one figure, the paired tests, the published scores and a paragraph of methods."""

    def write(self, sweep: Sweep) -> list[Path]:
        """Write them from the sweep's runs, and return the files."""
        from grounding.report.scorecard.figure import scorecard_figure  # Late: it draws.

        for refusal in sweep.refusals:
            refusal.keep(sweep.out)
        summary = Summary(card := _card(sweep))
        paths = sweep.write(scorecard_table(sweep.title, card))
        if figure := scorecard_figure(summary):
            paths += sweep.draw(figure)
        if (tests := comparison_table(card)).sections:
            paths += sweep.write(tests, "_comparisons")
        if summary.references:
            beside = references_table(sweep.title, card, summary.references)
            paths += sweep.write(beside, "_references")
        return paths

    def table(self, sweep: Sweep) -> PrintedTable:
        """The scorecard, with the reasons for its empty cells in its log."""
        return scorecard_table(sweep.title, _card(sweep))

    def summary(self, sweep: Sweep) -> PrintedTable:
        """The mean sizes and what they come to, for the terminal."""
        return Summary(_card(sweep)).table

    def methods(self, sweep: Sweep) -> Methods:
        """One paragraph for all three studies."""
        return Methods([paragraph_of(sweep.runs, "scorecard")])


def refusal_of(study: str, error: GroundingError, beside: Run) -> Refusal:
    """How a refused or failed job of this study shows in the rows of another run."""
    question, run = _QUESTIONS.get(study, study), beside.path.name
    if not isinstance(error, Refused):
        reason = say("report.scorecard.failed", error=first_line(error))
        return Refusal(question, run, NOT_RUN, reason)
    mark = TOO_LITTLE_DATA if isinstance(error, TooLittleData) else CANNOT_BE_ASKED
    return Refusal(question, run, mark, str(error))


def _card(sweep: Sweep) -> Scorecard:
    return Scorecard.of(findings_of(sweep.runs), sweep.refusals)
