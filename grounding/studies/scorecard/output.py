"""What `sweep=scorecard` writes and prints."""

from dataclasses import dataclass, replace
from pathlib import Path

from grounding.errors import Refused, TooLittleData
from grounding.report.methods.drafting import paragraph_of
from grounding.report.methods.paragraphs import Methods
from grounding.report.outputs import Sweep
from grounding.report.presenter import findings_of
from grounding.report.scorecard.comparisons import best_models, comparison_table
from grounding.report.scorecard.grid import Scorecard
from grounding.report.scorecard.refusals import CANNOT_BE_ASKED, TOO_LITTLE_DATA, Refusal
from grounding.report.scorecard.table import counts_table, scorecard_table
from grounding.report.tables.printed import PrintedTable
from grounding.runs.findings import ENCODED, EXPRESSED, USED
from grounding.runs.folder import Run

_QUESTIONS = {"geometry": ENCODED, "ratings": EXPRESSED, "steering": USED}


@dataclass(frozen=True)
class ScorecardOutput:
    """One table, one figure, the paired tests and one paragraph of methods."""

    def write(self, sweep: Sweep) -> list[Path]:
        """Write them from the sweep's runs, and return the files."""
        from grounding.report.scorecard.figure import scorecard_figure  # Late: it draws.

        for refusal in sweep.refusals:
            refusal.keep(sweep.out)
        card = _card(sweep)
        paths = sweep.write(self.table(sweep)) + sweep.draw(scorecard_figure(card))
        tests = comparison_table("Paired tests", card.findings)
        return paths + (sweep.write(tests, "_comparisons") if tests.sections else [])

    def table(self, sweep: Sweep) -> PrintedTable:
        """The scorecard, with the reasons for its gaps in its log."""
        reasons = dict.fromkeys(refusal.reason for refusal in sweep.refusals)
        table = scorecard_table(sweep.title, _card(sweep))
        return replace(table, log=[*reasons, *table.log])

    def summary(self, sweep: Sweep) -> PrintedTable:
        """The closing table and verdict, for the terminal."""
        card = _card(sweep)
        return replace(counts_table(card), notes=[card.sentence, *best_models(card.findings)])

    def methods(self, sweep: Sweep) -> Methods:
        """One paragraph for all three studies."""
        return Methods([paragraph_of(sweep.runs, "scorecard")])


def refusal_of(study: str, error: Refused, beside: Run) -> Refusal:
    """How a refused job of this study shows in the rows of another run."""
    mark = TOO_LITTLE_DATA if isinstance(error, TooLittleData) else CANNOT_BE_ASKED
    return Refusal(_QUESTIONS.get(study, study), beside.path.name, mark, str(error))


def _card(sweep: Sweep) -> Scorecard:
    return Scorecard.of(findings_of(sweep.runs), sweep.refusals)
