"""Findings under their names, and in sentences."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from grounding.report.naming.names import model_keys, variants
from grounding.runs.checkpoints import fault_in_states, size_of, step_of
from grounding.runs.findings import CANNOT_TELL, NO, YES, BaselineScore, Finding, Reply
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.text.lists import listed, natural_order, with_variant
from grounding.text.numbers import p_value, printed, with_interval

_MOST_NAMED = 3
_REPLIES = {YES: "Yes", NO: "No", CANNOT_TELL: "We cannot tell"}
_COMPARISONS = {
    YES: ("It beats", " and "),
    NO: ("It does not beat", " or "),
    CANNOT_TELL: ("It would take more data to tell whether it beats", " or "),
}


@dataclass(frozen=True, kw_only=True)
class NamedFinding(Finding):
    """A finding, with what its model and its space are called beside the others.

    Attributes:
        variant: In words, any other settings that tell its run from another.
    """

    run: Run
    model: str
    space: str
    variant: str = ""

    @property
    def subject(self) -> str:
        """What it is about, such as "Word norms: valence"."""
        subject = ": ".join(filter(None, [self.space, self.axis]))
        return ", ".join(filter(None, [subject, self.setting]))

    @property
    def label(self) -> str:
        """Who was asked, and how."""
        return with_variant(self.model, self.caveat, self.variant)

    @property
    def asked(self) -> str:
        """Its question as a sentence."""
        return self.question if self.question.endswith("?") else f"Is it {self.question}?"


def named(
    found: Iterable[tuple[Run, Finding]],
    models: Mapping[Run, str],
    spaces: Mapping[Run, str],
    said: Collection[str],
) -> list[NamedFinding]:
    """One study's findings, smaller models first. The findings themselves cover the keys `said`."""
    found = [(run, _withheld(finding, fault_in_states(run))) for run, finding in found]
    pairs = sorted(found, key=lambda pair: _place(pair[0], spaces[pair[0]]))
    variant: dict[Run, str] = {}
    for runs in group_by(dict(pairs), spaces.__getitem__).values():
        variant |= variants(runs, lambda run: [*said, *model_keys(run)])
    return [
        NamedFinding(**vars(f), run=run, model=models[run], space=spaces[run], variant=variant[run])
        for run, f in pairs
    ]


def headline(finding: Finding) -> str:
    """The reply in a short sentence, or nothing if there is no level of chance to judge by."""
    return finding.headline or (f"{_REPLIES[finding.reply]}." if finding.reply else "")


def evidence(finding: Finding) -> str:
    """The figures behind the reply, in sentences."""
    if finding.score["value"] is None:
        return " ".join([finding.obstacle or "Nothing could be scored.", *finding.remarks])
    p = "" if finding.p is None else f", {p_value(finding.p)}"
    chance = "" if finding.chance is None else f", where {chance_level(finding)}"
    sentences = [f"{finding.measure} is {with_interval(finding.score)}{p}{chance}."]
    for reply, baselines in group_by(finding.baselines, finding.beats).items():
        opening, joint = _COMPARISONS[reply] if reply else ("Compare", " and ")
        sentences.append(f"{opening} {joint.join(_rival(b, bool(reply)) for b in baselines)}.")
    if finding.ceiling is not None:
        sentences.append(f"The noise ceiling is {printed(finding.ceiling)}.")
    doubt = finding.doubt if finding.reply == CANNOT_TELL else ""
    return " ".join(filter(None, [*sentences, finding.obstacle or doubt, *finding.remarks]))


def verdict(finding: Finding) -> str:
    """The reply and its evidence."""
    return finding.text or f"{headline(finding)} {evidence(finding)}".strip()


def chance_level(finding: Finding) -> str:
    """Such as "chance gives 0.5"."""
    return f"{finding.chance_name} gives {finding.chance:.3g}"


def tally(replies: Mapping[str, Reply | None]) -> str:
    """One question's replies for several models, in a sentence for each reply."""
    models, sentences = group_by(replies, replies.__getitem__), []
    for reply, words in _REPLIES.items():
        names = next((given for key, given in models.items() if key == reply), [])
        if len(names) == len(replies):
            return f"{words} for {'both' if len(names) == 2 else f'all {len(names)}'}."
        if names:
            who = listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} of {len(replies)}"
            sentences.append(f"{words} for {who}.")
    return " ".join(sentences)


def are_comparable(findings: Sequence[NamedFinding]) -> bool:
    """Whether the scores rest on the same things. A model may be unable to read some names."""
    return len({frozenset(item.get("id") for item in f.run.items) for f in findings}) == 1


def _withheld(finding: Finding, fault: str) -> Finding:
    """The study's words for its reply must go with that reply."""
    return replace(finding, obstacle=fault, headline="", text="") if fault else finding


def _rival(baseline: BaselineScore, with_lead: bool) -> str:
    lead = f"; lead {with_interval(baseline.lead, '+')}" if with_lead and baseline.lead else ""
    return f"{baseline.name} ({printed(baseline.score['value'])}{lead})"


def _place(run: Run, space: str) -> tuple[object, ...]:
    step = float("inf") if step_of(run) is None else step_of(run)
    return natural_order(space), size_of(run) or 0, step, natural_order(str(run.facts["settings"]))
