"""The paper's own pattern, tested on Top-1: above chance, kept by rotation, lost at random."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grounding.runs.comparison import Difference, Scored, holm, holm_levels, paired
from grounding.runs.findings import CANNOT_TELL, MARGIN, NO, YES, Check
from grounding.runs.folder import Run
from grounding.runs.options import Record
from grounding.runs.settings import alike_but_for
from grounding.runs.statistics import ALPHA, Interval, estimate
from grounding.studies.mapping.report.agreement import agreeing
from grounding.studies.mapping.report.grouping import (
    SHUFFLED,
    accuracy_key,
    language_models,
    world_of,
)
from grounding.text.sentences import say

CHANCE, BASELINES = "beats chance", "beats the baselines"
ROTATION, RANDOM, ORDER = (
    "holds under rotation",
    "falls in the random world",
    "rotated beats random",
)
QUESTIONS = (CHANCE, BASELINES, ROTATION, RANDOM)


@dataclass(frozen=True)
class Comparison:
    """One paired test, and its reply to a question."""

    question: str
    comparison: str
    difference: Difference
    p_differs: float  # Both are corrected for the other findings of their family.
    p_small: float
    ends: tuple[float, float]  # Corrected in the same way, so that they agree with the reply.
    reply: str


@dataclass(frozen=True)
class PaperVerdict:
    """The paper's tests on one model in one experiment."""

    run: Run  # In the original world.
    rotated: Run | None
    findings: Sequence[Comparison]

    def reply(self, question: str) -> str:
        """The reply to one of `QUESTIONS`."""
        return next((f.reply for f in self.findings if f.question == question), "not run")

    @property
    def conclusion(self) -> str:
        """What the replies add up to."""
        questions = {"chance": CHANCE, "baselines": BASELINES, "order": ORDER}
        questions |= {"rotation": ROTATION, "random": RANDOM}
        return say("mapping.paper", **{key: self.reply(asked) for key, asked in questions.items()})


def paper_verdicts(runs: Sequence[Run], margin: float = MARGIN) -> Iterator[PaperVerdict]:
    """A verdict for each run in the original world."""
    for group in _comparable(runs, "world_transform"):
        original, rotated, random = (
            [run for run in group if run.titles["world_transform"] == world]
            for world in ("original", "rotated", "random")
        )
        if original and (key := accuracy_key(group)):
            turns: Sequence[Run | None] = rotated or [None]
            for turned in turns:
                shuffled = random[0] if random else None
                yield _verdict(original[0], turned, shuffled, key, margin)


def _verdict(
    run: Run, rotated: Run | None, random: Run | None, key: str, margin: float
) -> PaperVerdict:
    def chance(item: Record) -> float:
        return float(item["chance"] if key == "top1" else item["exact_chance"])

    original = _scores(run, key)
    by_chance = _scored(run, chance)
    level = estimate(*by_chance).value
    lead = replace(paired(original, by_chance), limits=(-level, 1 - level))
    tests = [(CHANCE, "original − chance", [lead])]
    if rivals := run.facts["baselines"]:
        names = sorted(rivals, key=lambda name: -(rivals[name][key]["value"] or 0.0))
        gaps = [paired(original, _scored(run, _baseline(name, key))) for name in names]
        tests.append((BASELINES, f"original − {names[0]}", gaps))
    if rotated:
        tests.append((ROTATION, "original − rotated", [paired(original, _scores(rotated, key))]))
    if random:
        tests.append((RANDOM, "original − random", [paired(original, _scores(random, key))]))
    if rotated and random:
        gap = paired(_scores(rotated, key), _scores(random, key))
        tests.append((ORDER, "rotated − random", [gap]))
    # To beat the best baseline is to beat each, so its p-value is the largest of theirs. To be
    # matched by one is a claim about any, so that p-value is corrected for their number.
    differs, small = [], []
    margins = {question: margin for question, *_ in tests}
    # A score near 0 could lose all of its lead over chance, and still fall by less than the margin.
    if lead.ends()[0] > 0:
        margins[ROTATION] = min(margin, lead.value / 2)
    for question, _, gaps in tests:
        differs.append(max(gap.p_differs() if gap.value > 0 else 1.0 for gap in gaps))
        small.append(min(holm([gap.p_below(margins[question]) for gap in gaps])))
    p_differs, lower_levels = holm(differs), holm_levels(differs)
    p_small, upper_levels = holm(small), holm_levels(small)
    findings = []
    for n, (question, name, gaps) in enumerate(tests):
        # The lead over the best of several is the least of the leads.
        low = min(gap.ends(lower_levels[n])[0] for gap in gaps)
        high = min(gap.ends(upper_levels[n] / len(gaps))[1] for gap in gaps)
        check = Check(question, Interval(value=gaps[0].value, low=low, high=high, n=0))
        reply = check.reply(margin)
        if question == ROTATION:  # The check is on the fall, which must be less than its margin.
            is_small = check.is_negligible(margins[ROTATION])
            reply = YES if is_small else NO if reply == YES else CANNOT_TELL
        findings.append(
            Comparison(question, name, gaps[0], p_differs[n], p_small[n], (low, high), reply)
        )
    return PaperVerdict(run, rotated, findings)


def between_models(
    names: Mapping[Run, str], margin: float = MARGIN
) -> Iterator[tuple[Run, Run, Comparison]]:
    """Every pair of language models in each experiment, corrected within the experiment."""
    for group in _comparable(language_models(names), "model"):
        key = accuracy_key(group)
        # With overflow=drop the examples can differ, but the queries never do.
        pairs = list(itertools.combinations(group, 2)) if key else []
        gaps = [paired(_scores(a, str(key)), _scores(b, str(key))) for a, b in pairs]
        differs, small = [gap.p_differs() for gap in gaps], [gap.p_within(margin) for gap in gaps]
        p_differs, differ_levels = holm(differs), holm_levels(differs)
        p_small, small_levels = holm(small), holm_levels(small)
        for n, (a, b) in enumerate(pairs):
            gap, reply = gaps[n], "equivalent" if p_small[n] < ALPHA else CANNOT_TELL
            if p_differs[n] < ALPHA:
                reply = f"{names[a if gap.value > 0 else b]} is better"
            # The end nearer to 0 answers to one test, and the far end to the other.
            near, far = gap.ends(differ_levels[n]), gap.ends(small_levels[n])
            ends = (near[0], far[1]) if gap.value > 0 else (far[0], near[1])
            name = f"{names[a]} − {names[b]}"
            test = Comparison("models differ", name, gap, p_differs[n], p_small[n], ends, reply)
            yield a, b, test


def _comparable(runs: Sequence[Run], varying: str) -> list[list[Run]]:
    unshuffled = [run for run in runs if not world_of(run).endswith(SHUFFLED)]
    return [group for alike in alike_but_for(unshuffled, varying) for group in agreeing(alike)]


def _baseline(name: str, key: str) -> Callable[[Record], float]:
    return lambda item: float(item["baselines"][name][key])


def _scores(run: Run, key: str) -> Scored:
    return _scored(run, lambda item: float(item["scores"][key]))


def _scored(run: Run, value: Callable[[Record], float]) -> Scored:
    items = [item for item in run.items if item["headline"]]
    return items, [value(item) for item in items]
