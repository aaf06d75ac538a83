"""The page's first screen: what was asked of which models, and what was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from grounding.report.page.cards import Card
from grounding.report.scorecard.comparisons import best_models
from grounding.report.scorecard.grid import QUESTIONS
from grounding.report.scorecard.marks import legend, measures, on_used_alone
from grounding.report.scorecard.summary import Summary
from grounding.text.sentences import say

_MOST_OTHERS = 6


@dataclass(frozen=True)
class Opening:
    """The three questions are summed up as sizes, and any other question gets a line of its own."""

    summary: Summary
    cards: Sequence[Card]

    @property
    def title(self) -> str:
        """The models and their subjects. Synthetic ones are named only if there are no others."""
        findings = self.summary.card.findings
        real = [finding for finding in findings if not finding.run.facts.get("synthetic")]
        models = list(dict.fromkeys(finding.model for finding in real or findings))
        subjects = list(dict.fromkeys(filter(None, (f.space for f in real or findings))))
        usual = {finding.space for finding in real if finding.question in QUESTIONS}
        count = sum(row.is_property for row in self.summary.card.rows)
        if count == 1:
            lone = {f.space: f.subject for f in findings if f.question in QUESTIONS}
            subjects = [lone.get(space, space) for space in subjects]
        elif len(usual) > 1:
            others = (each.space for each in real if each.question not in QUESTIONS)
            subjects = [say("report.page.properties", count=count), *dict.fromkeys(others)]
        return say("report.page.title", models=models, subjects=subjects)

    @property
    def questions(self) -> dict[str, str]:
        """Those of the three that any model was asked, each in plain words."""
        asked = {finding.question for finding in self.summary.card.findings}
        return {name: say(f"report.page.questions.{name}") for name in QUESTIONS if name in asked}

    @property
    def asked(self) -> str:
        """Which models were asked those, and about what."""
        card = self.summary.card
        rows = [row for row in card.rows if row.is_property]
        figures = {
            "models": [m for m in card.models if set(card.questions_of(m)) & set(QUESTIONS)],
            "properties": [row.heading for row in rows],
            "families": list(dict.fromkeys(row.family for row in rows)),
        }
        return say("report.page.asked", **figures) if rows else ""

    @property
    def found(self) -> list[str]:
        """Sizes and tested differences, as paragraphs."""
        summary = self.summary
        if not any(finding.reply for finding in summary.card.findings):
            return [*summary.sizes, say("report.page.no_verdict")]
        best = " ".join(best_models(summary.card))
        return list(filter(None, [*summary.sizes, *on_used_alone(summary.card), best]))

    @property
    def notes(self) -> list[str]:
        """How to read the sizes."""
        summary = self.summary
        return [
            say("report.page.scale") if summary.is_on_scale else "",
            say("report.references.note") if summary.references else "",
        ]

    @property
    def key(self) -> list[str]:
        """How to read the scorecard."""
        summary, card = self.summary, self.summary.card
        has_several = sum(row.is_property for row in card.rows) > 1
        return [
            legend(card, summary.references),
            *measures(card),
            say("report.page.gap") if summary.gaps else "",
            say("report.scorecard.correction") if has_several else "",
        ]

    @property
    def others(self) -> list[Card]:
        """The first few cards on other questions."""
        return self._judged[:_MOST_OTHERS]

    @property
    def more(self) -> int:
        """How many that leaves."""
        return len(self._judged[_MOST_OTHERS:])

    @cached_property
    def _judged(self) -> list[Card]:
        """Those on real data come first. A lone property's verdicts are few enough to be said."""
        is_lone = sum(row.is_property for row in self.summary.card.rows) == 1
        other = (c for c in self.cards if is_lone or c.findings[0].question not in QUESTIONS)
        judged = [card for card in other if card.findings[0].reply]
        return sorted(judged, key=lambda card: bool(card.findings[0].run.facts.get("synthetic")))
