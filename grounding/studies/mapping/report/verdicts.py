"""What a model's pair accuracy, in a world and in its controls, does and does not show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from grounding.runs.comparison import Difference
from grounding.runs.findings import CHANCE, MARGIN, NO, YES, Caveat, Check, Finding
from grounding.runs.folder import Run
from grounding.runs.settings import alike_but_for
from grounding.runs.statistics import Interval, single
from grounding.studies.mapping.pairs import pair_accuracy, pair_lead, pair_scores
from grounding.studies.mapping.report import caveats
from grounding.studies.mapping.report.agreement import disagreement
from grounding.studies.mapping.report.grouping import SHUFFLED, world_of
from grounding.studies.mapping.report.sample_sizes import more_data
from grounding.text.sentences import say

FOLLOWS = "follows the query"
MEMORY = "from memory"
EXAMPLES = "from the examples"
BEYOND_COPYING = "beyond copying"
BEYOND_WORDS = "beyond shared words"
SOUND = "the test is sound"
QUESTIONS = (FOLLOWS, MEMORY, EXAMPLES, BEYOND_COPYING, BEYOND_WORDS, SOUND)

MEMORY_WINS, NOT_RUN, NOT_ASKED = "memory wins", "not run", "not asked"

_HALF = 0.5
_MEMORY_WINS = Caveat("mapping.memory_wins", kind="bars no", checks=["inverted"])
# One shuffle can favour a model by luck, so a reply needs the variance between several.
_LEAST_SHUFFLES = 5
# A model is not called a copier unless this many of its queries had a new label to give.
_LEAST_NEW_GOLDS = 20


class Evidence(NamedTuple):
    """One figure, and the finding on it alone. `figure` is None where there is no pair to count."""

    finding: Finding
    figure: Difference | None

    def with_caveats(self, *more: Caveat | None) -> "Evidence":
        """The same, with more caveats on its finding."""
        return Evidence(self.finding.with_caveats(*more), self.figure)


@dataclass(frozen=True)
class Verdict:
    """The evidence on one model in one experiment.

    Attributes:
        run: That of the original world.
        evidence: That on whether it follows the query comes first.
        missing: The questions whose controls were not run.
        controls: The runs that it was compared with, itself included, by their world.
        unpaired: For each world whose run could not be compared with it, what that run recorded.
    """

    run: Run
    evidence: Sequence[Evidence]
    margin: float
    missing: Sequence[str] = ()
    controls: Mapping[str, Run] = field(default_factory=dict)
    unpaired: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def finding(self) -> Finding:
        """Whether it follows the query. The other questions are its follow-ups."""
        follows, *others = self._by_question.values()
        if self.evidence[0].figure is None:
            return follows
        unsound = Caveat("mapping.unsound", {"score": self.random_world})
        return replace(follows, follow_ups=others).with_caveats(
            *caveats.on_habits(self.run),
            self._on_controls,
            unsound if self.reply(SOUND) == NO else None,
        )

    @cached_property
    def random_world(self) -> Interval | None:
        """Its pair accuracy there, where nothing can score."""
        random = self.controls.get("random") if self.evidence[0].figure else None
        figure = random and pair_accuracy(random.items)
        return _interval(figure) if figure else None

    def reply(self, question: str) -> str:
        """The reply to one of `QUESTIONS`, or why there is none."""
        if question == SOUND and (score := self.random_world):
            return YES if (score["low"] or 0.0) <= _HALF <= (score["high"] or 0.0) else NO
        if question in self.missing:
            return NOT_RUN
        if (finding := self._by_question.get(question)) is None:
            return NOT_ASKED
        return MEMORY_WINS if finding.reason == _MEMORY_WINS else finding.reply or NOT_RUN

    @cached_property
    def _by_question(self) -> dict[str, Finding]:
        findings: dict[str, Finding] = {}
        for finding, figure in self.evidence:
            if finding.question not in self.missing or finding.question == FOLLOWS:
                finding = finding.with_margin(self.margin)
                if figure:
                    finding = finding.with_caveats(more_data(finding, figure, self.run))
                earlier = findings.get(finding.question)
                findings[finding.question] = (
                    _from_examples(earlier, finding) if earlier else finding
                )
        return findings

    @property
    def _on_controls(self) -> Caveat | None:
        if self.unpaired:
            return Caveat("mapping.unpaired", {"faults": dict(self.unpaired)})
        return Caveat("mapping.controls_not_run") if self.missing else None


def verdicts(runs: Sequence[Run], margin: float = MARGIN) -> Iterator[Verdict]:
    """A verdict for each run in the original world, from the runs that are its controls."""
    for group in alike_but_for(runs, "world_transform", "shuffle_labels"):
        scored = [run for run in group if "pairs" in run.items[0]]
        for run in (run for run in group if world_of(run) == "original"):
            faults = {other: disagreement(run, other) for other in scored if other != run}
            worlds = {world_of(other): other for other in scored if not faults.get(other)}
            unpaired = {world_of(other): fault for other, fault in faults.items() if fault}
            evidence = [follows(run)]
            missing = [] if evidence[0].figure else [FOLLOWS]
            # Only a model that follows the query has anything to explain. Asking the rest of
            # those alone keeps false findings rare without widening the intervals.
            if evidence[0].finding.reply == YES and run.facts["examples"] > 1:
                memory, (inverted, lead) = _from_memory(worlds), _in_the_inverted_world(worlds)
                further = filter(None, [memory, inverted, lead, *_beyond_copying(run)])
                evidence += [_earned(each, run) for each in further]
                missing = [q for q, each in {MEMORY: memory, EXAMPLES: lead}.items() if not each]
            yield Verdict(run, evidence, margin, missing, worlds, unpaired)


def follows(run: Run) -> Evidence:
    """Whether a run's answers follow its queries, with any reason to withhold a no."""
    evidence = _evidence(FOLLOWS, "original", pair_accuracy(run.items))
    nearest = run.facts["pair_baselines"].get("nearest")
    details = {"nearest": nearest and nearest["value"]}
    finding = replace(evidence.finding, template="mapping.follows", details=details)
    if evidence.figure is None:
        return Evidence(finding.with_caveats(caveats.no_pairs(run)), None)
    evidence = _earned(Evidence(finding, evidence.figure), run)
    if finding.reply == YES:
        scale = caveats.another_scale(run)
        return evidence.with_caveats(scale and replace(scale, kind="on yes"))
    return evidence.with_caveats(
        caveats.below_chance("mapping.against_the_query", [run]),
        caveats.mostly_ties(run),
        *caveats.seen_by_other_measures(run),
    )


def _earned(evidence: Evidence, run: Run) -> Evidence:
    """With the caveats that bear on every question."""
    (check,) = evidence.finding.checks
    ties = caveats.few_distinct_points(run, check) if evidence.figure else None
    return evidence.with_caveats(ties, caveats.another_scale(run))


def _from_memory(worlds: Mapping[str, Run]) -> Evidence | None:
    """Memory survives shuffled labels."""
    shuffled = worlds.get(f"original{SHUFFLED}")
    if not (figure := shuffled and pair_accuracy(shuffled.items)):
        return None
    inverted = [run for world, run in worlds.items() if world.startswith("inverted")]
    return _evidence(MEMORY, "shuffled", figure).with_caveats(
        _few_shuffles(figure), caveats.below_chance("mapping.below_chance_inverted", inverted)
    )


def _in_the_inverted_world(worlds: Mapping[str, Run]) -> tuple[Evidence | None, Evidence | None]:
    """Its score there, and its lead over the same with shuffled labels.

    Inverting keeps each point's distance from the centre, which memory alone could use.
    """
    inverted, control = worlds.get("inverted"), worlds.get(f"inverted{SHUFFLED}")
    if not (inverted and (figure := pair_accuracy(inverted.items))):
        return None, None
    score = _evidence(EXAMPLES, "inverted", figure)
    if not (
        control and (lead := pair_lead(pair_scores(inverted.items), pair_scores(control.items)))
    ):
        return score, None
    return score, _evidence(EXAMPLES, "inverted_lead", lead, 0.0).with_caveats(_few_shuffles(lead))


def _from_examples(inverted: Finding, lead: Finding) -> Finding:
    """A yes needs both. Memory pulls the inverted world below chance, so that gives no no."""
    own = [replace(each, checks=[CHANCE]) for each in lead.caveats]
    of_inverted = [replace(each, checks=["inverted"]) for each in inverted.caveats]
    return replace(
        lead,
        other_checks=[Check("inverted", inverted.score, _HALF)],
        caveats=[*own, *of_inverted, _MEMORY_WINS] if lead.reply == YES else own,
    )


def _beyond_copying(run: Run) -> list[Evidence]:
    items, measures = run.items, run.items[0]["pairs"]
    if any("novel" in item["pairs"] for item in items):
        evidence = _new_labels(run)
    elif "shared_words" in measures and not _has_labels_alone(run) and _holds_labels_back(run):
        lead = pair_lead(pair_scores(items), pair_scores(items, "shared_words"))
        evidence = [_evidence(BEYOND_COPYING, "shared_words", lead, 0.0)] if lead else []
    else:
        return []
    is_yes = any(each.finding.reply == YES for each in evidence)
    if is_yes and (outdated := caveats.scored_by_whole_words(run)):
        return [evidence[0].with_caveats(outdated)]
    return evidence


def _new_labels(run: Run) -> list[Evidence]:
    items = run.items
    if (novel := pair_accuracy(items, "novel")) is None:
        # With no two new labels every pair ties, which is a score of exactly a half.
        tied = Interval(value=_HALF, low=_HALF, high=_HALF, n=len(items))
        none = replace(_evidence(BEYOND_COPYING, "no_new_labels", None).finding, score=tied)
        new = sum(not item.get("gold_is_a_copy") for item in items)
        few = Caveat("mapping.few_new_labels", {"queries": new}, "bars no")
        return [Evidence(none.with_caveats(few if new < _LEAST_NEW_GOLDS else None), None)]
    evidence = [_evidence(BEYOND_COPYING, "new_labels", novel)]
    if evidence[0].finding.reply == YES and any("novel_by_words" in i["pairs"] for i in items):
        lead = pair_lead(pair_scores(items, "novel"), pair_scores(items, "novel_by_words"))
        evidence += [_evidence(BEYOND_WORDS, "by_words", lead, 0.0)] if lead else []
    return evidence


def _has_labels_alone(run: Run) -> bool:
    """Whether its answers are generated labels, with which a copier would beat `shared_words`."""
    item = run.items[0]
    is_scored = "located" in item or "gold_probability" in item["scores"]
    return not is_scored and not run.facts["is_baseline"]


def _holds_labels_back(run: Run) -> bool:
    first = run.prompts[0]
    golds = {item["gold"] for item in run.items if item["prompt"] == first["id"]}
    return len(golds - {shot["label"] for shot in first["shots"]}) > 1


def _few_shuffles(figure: Difference) -> Caveat | None:
    caveat = Caveat("mapping.few_shuffles", {"needed": _LEAST_SHUFFLES}, "bars both")
    return caveat if figure.estimate.draws < _LEAST_SHUFFLES else None


def _evidence(
    question: str, measured: str, figure: Difference | None, chance: float = _HALF
) -> Evidence:
    """`measured` is the key of the figure's sentences."""
    finding = Finding(
        question=question,
        measure=say(f"mapping.measured.{measured}.name"),
        score=_interval(figure) if figure else single(None, 0),
        chance=chance,
        template="mapping.further",
        details={"measured": measured},
    )
    return Evidence(finding, figure)


def _interval(figure: Difference) -> Interval:
    low, high = figure.ends()
    return Interval(value=figure.value, low=low, high=high, n=figure.estimate.units)
