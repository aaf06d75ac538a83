"""A cell in a few characters: its size, the mark of its verdict, and what qualifies it."""

from collections.abc import Iterable

from grounding.report.findings.named import NamedFinding
from grounding.report.scorecard.grid import QUESTIONS, Scorecard, is_corrected, property_of
from grounding.report.scorecard.references import Reference
from grounding.report.scorecard.refusals import CANNOT_BE_ASKED, NOT_RUN, TOO_LITTLE_DATA
from grounding.runs.findings import (
    CANNOT_TELL,
    DOES_NOT_APPLY,
    EXPRESSED,
    NEGLIGIBLE,
    NO,
    USED,
    YES,
)
from grounding.runs.grouping import group_by
from grounding.runs.statistics import Interval
from grounding.text.lists import counted
from grounding.text.numbers import MISSING
from grounding.text.sentences import say

MARKS: dict[str | None, str] = {
    YES: "●",
    NEGLIGIBLE: "~",
    NO: "○",
    CANNOT_TELL: "?",
    DOES_NOT_APPLY: "n/a",
    CANNOT_BE_ASKED: "×",
    TOO_LITTLE_DATA: "few",
    NOT_RUN: MISSING,
}
_SIGNS = {"beats_embeddings": "+", "corrected": "c", "off_scale": "*"}


def marked(cell: NamedFinding | Reference) -> str:
    """Its size, the mark of its verdict, and its signs."""
    score = cell.score if isinstance(cell, Reference) else cell.size.score
    signs = "".join(_SIGNS[name] for name in _signs_of(cell))
    return short(score["value"]) + MARKS.get(cell.reply, "") + signs


def short(value: float | None) -> str:
    """A score to two decimals, with no 0 before the point."""
    text = "" if value is None else f"{value:z.2f}"
    return text.replace("-0.", "-.").removeprefix("0").replace("-", "−")


def short_ends(score: Interval) -> str:
    """The ends of its interval in the same way, if it has any."""
    return "" if score["low"] is None else f"[{short(score['low'])}, {short(score['high'])}]"


def legend(card: Scorecard, references: Iterable[Reference] = ()) -> str:
    """What the marks and signs mean, for those that are shown."""
    cells: list[NamedFinding | Reference] = [*card.findings, *references]
    blanks = {
        card.blank(row, model, question).reply
        for model in card.models
        for question in card.questions_of(model)
        for row in card.rows
        if question in QUESTIONS and row.is_property and not card.cell(row, model, question)
    }
    given = {YES, NO, CANNOT_TELL, *blanks, *(cell.reply for cell in cells)}
    signs = {name for cell in cells for name in _signs_of(cell)}
    meanings = [f"{mark} {meaning}" for meaning, mark in MARKS.items() if meaning in given]
    meanings += [f"{_SIGNS[n]} {say(f'report.scorecard.signs.{n}')}" for n in _SIGNS if n in signs]
    return "; ".join(meanings) + "."


def measures(card: Scorecard) -> list[str]:
    """What each of the three questions' scores is, and on how many concepts."""
    scored = (f for f in card.findings if f.size.score["n"] and f.question in QUESTIONS)
    groups = group_by(scored, lambda f: (f.question, f.size.measure, f.size.is_on_scale))
    return [
        say(
            "report.scorecard.measures",
            question=question, measure=measure, is_on_scale=is_on_scale, sizes=_counts(findings),
        )
        for (question, measure, is_on_scale), findings in groups.items()
    ]  # fmt: skip


def on_used_alone(card: Scorecard) -> list[str]:
    """Why "used" can be a yes beside an undecided "expressed", if it is so anywhere."""
    replies = {(f.model, property_of(f), f.question, f.reply) for f in card.findings}
    used = (cell for *cell, question, reply in replies if (question, reply) == (USED, YES))
    is_met = any((*cell, EXPRESSED, CANNOT_TELL) in replies for cell in used)
    return [say("report.scorecard.used_alone")] if is_met else []


def _signs_of(cell: NamedFinding | Reference) -> list[str]:
    if isinstance(cell, Reference):
        return ["beats_embeddings"] if cell.beats_embeddings else []
    applies = {
        "beats_embeddings": cell.size.beats_embeddings,
        "corrected": is_corrected(cell),
        "off_scale": cell.question in QUESTIONS and not cell.size.is_on_scale and cell.score["n"],
    }
    return [name for name in applies if applies[name]]


def _counts(findings: Iterable[NamedFinding]) -> str:
    """What some scores were counted over, as "63 to 64 concepts"."""
    by_units = group_by(findings, lambda finding: finding.units).items()
    return " or ".join(counted((f.score["n"] for f in own), what, what) for what, own in by_units)
