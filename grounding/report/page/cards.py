"""Findings on the page: a card for each question about each property, with all models on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from grounding.report.figures.intervals import IntervalPlot, Score
from grounding.report.findings.named import NamedFinding, are_comparable
from grounding.report.naming.glossary import glossary_of
from grounding.runs.digests import digest
from grounding.runs.grouping import group_by
from grounding.runs.verdicts import evidence, headline, verdict
from grounding.text.lists import counted, with_variant
from grounding.text.sentences import say

_MOST_WITH_BASELINES = 3  # With more models, only the last and largest shows its own.


@dataclass(frozen=True)
class Card:
    """The findings of several models, or of one, that answer the same question."""

    findings: Sequence[NamedFinding]

    @property
    def title(self) -> str:
        """The property and the question."""
        first = self.findings[0]
        return ". ".join(filter(None, [first.subject, first.asked]))

    @property
    def anchor(self) -> str:
        """Its id on the page."""
        return anchor_of(self.findings[0])

    @property
    def headline(self) -> str:
        """The replies in a sentence or two."""
        first, *others = self.findings
        said = headline(first)
        if others:
            replies = {finding.label: finding.reply for finding in self.findings}
            models = group_by(replies, replies.__getitem__)
            said = say("report.tally", models=models, total=len(replies))
        is_synthetic = said and first.run.facts.get("synthetic")
        return say("report.on_synthetic_data", verdict=said) if is_synthetic else said

    @property
    def text(self) -> str:
        """One model's figures, or the range of several."""
        scored = [finding for finding in self.findings if finding.score["value"] is not None]
        if len(scored) < 2:
            return evidence((scored or self.findings)[0])
        if not are_comparable(scored):
            return say("report.other_concepts")
        low, *_, high = sorted(scored, key=lambda finding: finding.score["value"] or 0.0)
        return say("report.range", low=low, high=high)

    @property
    def sample(self) -> str:
        """What the scores were counted over."""
        last = self.findings[-1]
        size = counted((finding.score["n"] for finding in self.findings), last.units, last.units)
        luck = say("report.by_luck") if len(self.findings) > 1 and last.reply else ""
        return " ".join(filter(None, [f"{size}.", glossary_of(last.run).space(last.run), luck]))

    @property
    def plot(self) -> IntervalPlot:
        """Each model with its own baselines, and then those that all share."""
        few = len(self.findings) <= _MOST_WITH_BASELINES
        detailed = self.findings if few else self.findings[-1:]
        scores, shared = [], {}
        for finding in self.findings:
            scores.append(Score(finding.label, finding.score))
            for baseline in finding.baselines if finding in detailed else ():
                if baseline.is_shared:
                    shared[with_variant(baseline.name, finding.variant)] = baseline.score
                else:
                    name = f"{finding.label}: {baseline.name}"
                    scores.append(Score(name, baseline.score, is_baseline=True))
        scores += [Score(name, score, is_baseline=True) for name, score in shared.items()]
        return IntervalPlot(detailed[-1].measure, scores, finding.chance, finding.chance_name)

    @property
    def verdicts(self) -> list[tuple[str, str]]:
        """Each model's verdict in full, unless the headline and the text have said it all."""
        return [(each.label, verdict(each)) for each in self.findings] if self.findings[1:] else []

    @property
    def wording(self) -> str:
        """All of its words, in which to look for terms."""
        labels = (score.label for score in self.plot.known)
        verdicts = (said for _, said in self.verdicts)
        return " | ".join([self.title, self.headline, self.text, *labels, *verdicts])


def cards_of(findings: Sequence[NamedFinding]) -> list[Card]:
    """A card for each property, question and measure."""
    return [Card(group) for group in group_by(findings, anchor_of).values()]


def anchor_of(finding: NamedFinding) -> str:
    """The id of the card that holds a finding."""
    about = [finding.run.titles["study"], finding.subject, finding.question, finding.measure]
    return f"finding-{digest(about)[:10]}"
