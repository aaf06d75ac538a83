"""Findings on the page: a card for each question about each property, with all models on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from grounding.report.figures.intervals import IntervalPlot, Score
from grounding.report.findings.named import NamedFinding, are_comparable
from grounding.report.naming.glossary import glossary_of
from grounding.report.scorecard.grid import QUESTIONS
from grounding.runs.digests import digest
from grounding.runs.grouping import group_by
from grounding.runs.verdicts import evidence, headline, reason
from grounding.text.lists import counted, with_variant
from grounding.text.sentences import say

_MOST_WITH_BASELINES = 3  # With more models, only the last and largest shows its own.


@dataclass(frozen=True)
class Card:
    """The findings of several models, or of one, that answer the same question.

    Attributes:
        seconds: Other measures of the runs whose main one could not be scored.
    """

    findings: Sequence[NamedFinding]
    seconds: Sequence[NamedFinding] = ()

    @property
    def title(self) -> str:
        """The property and the question."""
        first = self.findings[0]
        return ". ".join(filter(None, [first.subject, first.asked]))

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
        """One model's reason and figures, or the range of several."""
        scored = [finding for finding in self.findings if finding.score["value"] is not None]
        if len(scored) < 2:
            return "" if self.findings[1:] else self.grounds(self.findings[0])
        if not are_comparable(scored):
            return say("report.other_concepts")
        low, *_, high = sorted(scored, key=lambda finding: finding.score["value"] or 0.0)
        return say("report.range", low=low, high=high)

    def grounds(self, finding: NamedFinding) -> str:
        """The reason for one model's verdict, its size on the scorecard, and then its evidence."""
        why, size = reason(finding, is_score_said=True), finding.size
        sentences = [why]
        if size.score != finding.score:
            sentences.append(say("report.size", size=size, measure=finding.measure))
        own = (second for second in self.seconds if second.run == finding.run)
        sentences += [say("report.other_score", finding=second) for second in own]
        rest = evidence(finding).replace(why, "") if why else evidence(finding)
        return " ".join(filter(None, [*sentences, rest.strip()]))

    @property
    def sample(self) -> str:
        """What the scores were counted over."""
        last = self.findings[-1]
        counts = [f.score["n"] for f in (*self.findings, *self.seconds) if f.score["n"]]
        size = f"{counted(counts, last.units, last.units)}." if counts else ""
        luck = say("report.by_luck") if len(self.findings) > 1 and last.reply else ""
        space = glossary_of(last.run).space(last.run, last.axis)
        is_corrected = last.question in QUESTIONS
        return " ".join(filter(None, [size, space, "" if is_corrected else luck]))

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
    def wording(self) -> str:
        """All of its words, in which to look for terms."""
        labels = (score.label for score in self.plot.known)
        verdicts = (f"{headline(each)} {self.grounds(each)}" for each in self.findings[1:])
        first = self.grounds(self.findings[0])
        return " | ".join([self.title, self.headline, self.text, first, *labels, *verdicts])


def cards_of(findings: Sequence[NamedFinding]) -> list[Card]:
    """A card for each property, question and main measure."""
    main = [finding for finding in findings if finding.is_main]
    cards = []
    for group in group_by(main, _about).values():
        unscored = {(f.run, f.axis) for f in group if f.score["value"] is None}
        seconds = [f for f in findings if not f.is_main and (f.run, f.axis) in unscored]
        cards.append(Card(group, seconds))
    return cards


def anchor_of(finding: NamedFinding) -> str:
    """The id of a finding's own evidence."""
    return f"finding-{digest([finding.run.path.name, *_about(finding)])[:10]}"


def _about(finding: NamedFinding) -> tuple[str, ...]:
    study = finding.run.titles["study"]
    return study, finding.subject, finding.question, finding.measure, finding.size.measure
