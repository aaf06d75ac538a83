"""What a study found, and how every verdict follows from that.

A finding is a list of checks and a list of caveats.

- A check is a yes if its interval lies above its level. It is a no if its interval lies below that
  level plus the margin. Otherwise it is "cannot tell".
- The verdict is a no if any check that it needs is a no, and a yes if all of them are.
- A caveat can bar a yes, a no or both, which leaves "cannot tell". It can also show that the
  question does not apply.
- Where size matters, a score whose interval lies below the margin is never a plain yes. It is "real
  but negligible" if all of its checks are a yes, and otherwise a no.

A larger margin can only lift a caveat, so it never takes back a no.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Final, Literal, Self

from grounding.runs.statistics import Interval, p_above

Reply = Literal["yes", "no", "cannot tell", "real but negligible", "does not apply"]
# A caveat bars a verdict, makes the question moot, qualifies a verdict, or goes with any.
Kind = Literal["bars yes", "bars no", "bars both", "moot", "on yes", "on no", "remark"]

YES: Final = "yes"
NO: Final = "no"
CANNOT_TELL: Final = "cannot tell"
NEGLIGIBLE: Final = "real but negligible"
DOES_NOT_APPLY: Final = "does not apply"

# The questions that any measured property can be asked.
ENCODED, EXPRESSED, USED = "encoded", "expressed", "used"

CHANCE = "chance"  # The id of the check on the score itself.
MARGIN = 0.05  # A smaller difference in accuracy or in R² is taken to be of no interest.


@dataclass(frozen=True)
class Check:
    """The claim that an estimate lies above a level.

    Attributes:
        level: The estimate of no effect.
        p: The p-value of the claim. With None, it is read off the interval.
        is_needed: Whether the verdict rests on it.
        is_follow_up: Whether it is asked only of a score above chance, which it could explain.
    """

    id: str
    estimate: Interval
    level: float = 0.0
    p: float | None = None
    is_needed: bool = True
    is_follow_up: bool = True

    def reply(self, margin: float) -> Reply:
        """What its interval alone says."""
        low = self.estimate["low"]
        if low is not None and low > self.level:
            return YES
        return NO if self.is_negligible(margin) else CANNOT_TELL

    def is_negligible(self, margin: float) -> bool:
        """Whether its interval rules out an effect of the margin."""
        return self.largest_effect < margin

    @property
    def largest_effect(self) -> float:
        """How far above the level its interval reaches."""
        return math.inf if self.estimate["high"] is None else self.estimate["high"] - self.level

    @property
    def p_value(self) -> float:
        """It is under 0.05 where the check is a yes."""
        return p_above(self.estimate, self.level) if self.p is None else self.p


@dataclass(frozen=True)
class Caveat:
    """Something that limits a finding.

    Attributes:
        code: The id of its sentence in `grounding/text/templates`.
        figures: What that sentence is filled in with.
        checks: The ids of the checks whose no it bars, if not all.
        hides: The largest effect that it could hide, if there is one. Under a margin above that,
            it bars no no.
    """

    code: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    kind: Kind = "remark"
    checks: Sequence[str] = ()
    hides: float | None = None

    def bars_no(self, check: Check, margin: float) -> bool:
        """Whether the run could have missed an effect of this margin in this check."""
        return self.hidden_from(check) >= margin

    def hidden_from(self, check: Check) -> float:
        """The largest effect that it could hide from the check."""
        if self.kind in ("bars both", "moot"):
            return math.inf
        if self.kind != "bars no" or check.id not in (self.checks or [check.id]):
            return -math.inf
        return math.inf if self.hides is None else self.hides


@dataclass(frozen=True)
class BaselineScore:
    """What something cheaper than the model scores on the same concepts.

    Attributes:
        name: As a sentence calls it, such as "spelling".
        lead: What the model has beyond it, such as their paired difference. 0 is nothing.
        must_be_beaten: Whether a yes needs that lead.
        is_shared: Whether it is the same for every model, as spelling is.
        id: That of its check, if not its name.
    """

    name: str
    score: Interval
    lead: Interval | None = None
    must_be_beaten: bool = False
    is_shared: bool = True
    id: str = ""

    @property
    def check(self) -> Check | None:
        """That the model leads it."""
        if self.lead is None:
            return None
        return Check(self.id or self.name, self.lead, is_needed=self.must_be_beaten)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One question about one model, with the figures that answer it.

    Attributes:
        question: "encoded", "expressed", "used", or a whole question of the study's own.
        measure: What the score is, such as "Probe R²".
        axis: The domain's axis that it is about, or nothing for the whole space.
        setting: What else defines the experiment, such as "unseen labels".
        chance: The score of no effect. With None, the finding has no verdict.
        p: The p-value of a score above chance.
        other_checks: Those besides the score's and the baselines'.
        margin: The smallest effect that a no rules out, in each of its checks.
        needs_size: Whether a yes also needs a score that could be as large as the margin.
        ceiling: The best score that the noise in the data allows.
        units: What the score's `n` counts.
        qualifier: A few words that go with the model's name, such as "7 of 60 examples".
        influences: By how much the score would fall without each concept, to first order. They
            sum to 0. Concepts that are not independent share one, under the first one's name.
        as_correlation: The same score as a rank correlation, if it is on another scale. It can be
            set beside other questions' scores, and has no bearing on the verdict.
        facets: For each set of things that could have been chosen otherwise, such as the frames of
            a question, how the score changes without each of them.
        is_main: False for a second measure, on which no verdict rests.
        follow_ups: Questions that arise from this one, and have no bearing on its verdict.
        template: The id of the study's own sentences for it, if it has any.
        details: Other figures for those sentences.
    """

    question: str
    measure: str
    score: Interval
    axis: str = ""
    setting: str = ""
    chance: float | None = 0.0
    chance_name: str = "chance"
    p: float | None = None
    baselines: Sequence[BaselineScore] = ()
    other_checks: Sequence[Check] = ()
    caveats: Sequence[Caveat] = ()
    margin: float = MARGIN
    needs_size: bool = False
    ceiling: float | None = None
    units: str = "concepts"
    qualifier: str = ""
    influences: Mapping[str, float] = field(default_factory=dict, repr=False)
    as_correlation: "Finding | None" = None
    facets: Mapping[str, Sequence[float]] = field(default_factory=dict, repr=False)
    is_main: bool = True
    follow_ups: Sequence["Finding"] = ()
    template: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def checks(self) -> list[Check]:
        """Those that are asked: the score's, and then the baselines' and the others."""
        if self.chance is None:
            return []
        first = Check(CHANCE, self.score, self.chance, self.p, is_follow_up=False)
        rest = [*filter(None, (each.check for each in self.baselines)), *self.other_checks]
        is_above = self.reply_to(first) == YES
        return [first, *(check for check in rest if is_above or not check.is_follow_up)]

    def reply_to(self, check: Check) -> Reply:
        """What a check says, once the caveats are allowed for."""
        reply = check.reply(self.margin)
        is_barred = self.is_void or (reply == NO and self._barring_no(check))
        return CANNOT_TELL if is_barred else reply

    @property
    def replies(self) -> dict[str, Reply]:
        """That of each check, by its id."""
        return {check.id: self.reply_to(check) for check in self.checks}

    @property
    def reply(self) -> Reply | None:
        """The verdict."""
        if not self._needed:
            return None
        if self._of_kind("moot"):
            return DOES_NOT_APPLY
        reply = all_of(map(self.reply_to, self._needed))
        if reply == YES and self._of_kind("bars yes"):
            reply = CANNOT_TELL
        if reply == NO or not self._small_score:
            return reply
        if self._barring_no(self._small_score):
            return CANNOT_TELL
        return NEGLIGIBLE if reply == YES else NO

    @property
    def reason(self) -> Check | Caveat | None:
        """What keeps the verdict from being a yes: the check behind a no, or the first obstacle."""
        reply, small = self.reply, self._small_score
        if reply in (None, YES):
            return None
        if self.is_void:
            return [*self._of_kind("moot"), *self._of_kind("bars both")][0]
        if reply != CANNOT_TELL:
            return next((check for check in self._needed if self.reply_to(check) == NO), small)
        for check in self._needed:
            if check.reply(self.margin) == NO or check == small:
                return self._barring_no(check)[0]
            if check.reply(self.margin) == CANNOT_TELL:
                return check
        return self._of_kind("bars yes")[0]

    @property
    def standing_caveats(self) -> list[Caveat]:
        """Those that bear on its verdict, which a view of the verdict must show."""
        reply, small = self.reply, self._small_score
        is_open = reply == CANNOT_TELL and not self.is_void
        asked = self._needed if is_open else []
        undecided = [c for c in asked if self.reply_to(c) == CANNOT_TELL or c == small]
        stands = {
            "bars yes": is_open,
            "bars no": False,
            "on yes": reply == YES,
            "on no": reply in (NO, NEGLIGIBLE),
        }
        return [
            caveat
            for caveat in self.caveats
            if stands.get(caveat.kind, True)
            or any(caveat.bars_no(check, self.margin) for check in undecided)
        ]

    @property
    def p_of_yes(self) -> float:
        """A yes needs every check, so a correction for many verdicts goes by the weakest."""
        is_real = self.reply in (YES, NEGLIGIBLE)
        return max(check.p_value for check in self._needed) if is_real else 1.0

    @property
    def largest_effect(self) -> float | None:
        """Any margin above this is ruled out. With None, no margin is."""
        open_effects = [
            max([check.largest_effect, *(caveat.hidden_from(check) for caveat in self.caveats)])
            for check in self._needed
            if check.reply(self.margin) != YES or (self.needs_size and check.id == CHANCE)
        ]
        least = min(open_effects, default=math.inf)
        return None if least == math.inf else least

    @property
    def above_chance(self) -> Reply | None:
        """Whether the score itself is above chance."""
        return next(map(self.reply_to, self.checks), None)

    @property
    def is_void(self) -> bool:
        """Whether its figures can decide nothing."""
        return bool(self._of_kind("bars both") or self._of_kind("moot"))

    def beats(self, baseline: BaselineScore) -> Reply | None:
        """Whether the model leads the baseline, if that is asked."""
        check = baseline.check
        return self.reply_to(check) if check and check in self.checks else None

    def with_margin(self, margin: float) -> Self:
        """The finding with `margin` in place of the usual 0.05. Its own changes in proportion."""
        follow_ups = [each.with_margin(margin) for each in self.follow_ups]
        return replace(self, margin=self.margin * (margin / MARGIN), follow_ups=follow_ups)

    def with_caveats(self, *caveats: Caveat | None) -> Self:
        """The finding with more caveats. None stands for one that does not apply."""
        return replace(self, caveats=[*self.caveats, *filter(None, caveats)])

    def as_record(self) -> dict[str, Any]:
        """The finding as `findings.json` holds it."""
        return asdict(self) | {"reply": self.reply}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """The reverse of `as_record`."""
        fields = {key: value for key, value in record.items() if key != "reply"}
        fields["baselines"] = [BaselineScore(**each) for each in record["baselines"]]
        fields["other_checks"] = [Check(**each) for each in record["other_checks"]]
        fields["caveats"] = [Caveat(**each) for each in record["caveats"]]
        fields["follow_ups"] = list(map(cls.from_record, record["follow_ups"]))
        if correlation := record.get("as_correlation"):
            fields["as_correlation"] = cls.from_record(correlation)
        return cls(**fields)

    @property
    def _needed(self) -> list[Check]:
        return [check for check in self.checks if check.is_needed]

    @property
    def _small_score(self) -> Check | None:
        """The score's check, if size matters and it lies above chance but below the margin."""
        first = self.checks[0] if self.needs_size and self.above_chance == YES else None
        return first if first and first.is_negligible(self.margin) else None

    def _of_kind(self, kind: Kind) -> list[Caveat]:
        return [caveat for caveat in self.caveats if caveat.kind == kind]

    def _barring_no(self, check: Check) -> list[Caveat]:
        return [caveat for caveat in self.caveats if caveat.bars_no(check, self.margin)]


def all_of(replies: Iterable[Reply]) -> Reply:
    """The reply to a claim that needs each of several others."""
    given = set(replies)
    if NO in given:
        return NO
    return YES if given <= {YES} else CANNOT_TELL


def unless_all_are_no(code: str, findings: Sequence[Finding], **figures: Any) -> Caveat:
    """A caveat that bars a no under any margin at which one of these findings is none."""
    effects = [finding.largest_effect for finding in findings]
    known = [effect for effect in effects if effect is not None]
    return Caveat(code, figures, "bars no", hides=max(known) if known == effects else None)
