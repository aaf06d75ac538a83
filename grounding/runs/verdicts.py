"""Findings in words. The words themselves are in `grounding/text/templates`."""

from collections.abc import Sequence

from grounding.runs.facts import Verdict
from grounding.runs.findings import CANNOT_TELL, CHANCE, Caveat, Check, Finding
from grounding.text.sentences import entry, say


def headline(finding: Finding) -> str:
    """The verdict in a short sentence, or nothing if there is no level of chance to judge by."""
    if finding.reply is None:
        return ""
    # A study's own headline goes by the checks, and so may not overrule a caveat.
    own = _own(finding, "barred" if isinstance(finding.reason, Caveat) else "headline")
    return own or say(f"verdicts.headline.{finding.reply}")


def evidence(finding: Finding) -> str:
    """The figures behind the verdict, its caveats, and the questions that follow from it."""
    sentences = []
    if finding.score["value"] is not None:
        figures = _own(finding, "figures") or say("verdicts.figures", finding=finding)
        sentences += [figures, _own(finding, "details")]
    elif not finding.is_void:
        sentences.append(say("verdicts.unscored"))
    sentences += [sentence_of(caveat, finding) for caveat in finding.standing_caveats]
    for each in finding.follow_ups:
        sentences.append(_own(each, "follow_up"))
        sentences += [sentence_of(caveat, each) for caveat in each.standing_caveats]
    return " ".join(dict.fromkeys(filter(None, sentences)))


def verdict(finding: Finding) -> str:
    """The headline and its evidence."""
    return f"{headline(finding)} {evidence(finding)}".strip()


def reason(finding: Finding, is_score_said: bool = False) -> str:
    """Why the verdict is no plain yes. Beside the evidence, it need not give the score again."""
    cause = finding.reason
    if isinstance(cause, Check):
        said = "leaves_open" if finding.reply == CANNOT_TELL else "rules_out"
        if is_score_said and cause.id == CHANCE and cause.estimate["low"] is not None:
            said = f"of_the_score.{said}"
        return say(f"verdicts.{said}", finding=finding, check=cause, name=name_of(cause, finding))
    return sentence_of(cause, finding) if cause else ""


def limits(finding: Finding) -> list[str]:
    """The caveats that bar or qualify its verdict, for a view that has no room for remarks."""
    caveats = (caveat for caveat in finding.standing_caveats if caveat.kind != "remark")
    return list(filter(None, (sentence_of(caveat, finding) for caveat in caveats)))


def sentence_of(caveat: Caveat, finding: Finding) -> str:
    """One of a finding's caveats."""
    return say(caveat.code, finding=finding, hides=caveat.hides, **caveat.figures)


def name_of(check: Check, finding: Finding) -> str:
    """What a check estimates, as the subject of a sentence."""
    if own := finding.template and entry(f"{finding.template}.checks.{check.id}"):
        return str(own)
    rival = next((each.name for each in finding.baselines if each.check == check), "")
    return say("verdicts.check", finding=finding, check=check, rival=rival)


def summary_of(findings: Sequence[Finding]) -> Verdict:
    """For `run.json`. With no finding on the whole space, there is a verdict if all axes agree."""
    main = [finding for finding in findings if finding.is_main]
    wholes = [finding for finding in main if not finding.axis]
    asked = (finding for finding in main if finding.question == main[0].question)
    axes = {finding.axis: finding.reply for finding in asked if finding.axis and finding.reply}
    reply, *others = {wholes[0].reply} if wholes else set(axes.values())
    texts = list(map(verdict, wholes)) or [f"{each.axis}: {verdict(each)}" for each in main]
    summary = Verdict(reply=CANNOT_TELL if others or not reply else reply, text=" ".join(texts))
    return summary | {"axes": axes} if axes else summary


def _own(finding: Finding, part: str) -> str:
    sentence_id = f"{finding.template}.{part}"
    if not (finding.template and entry(sentence_id)):
        return ""
    estimates = {check.id: check.estimate for check in finding.other_checks}
    known = {"finding": finding, "replies": finding.replies, "estimates": estimates}
    return say(sentence_id, **known, **finding.details)
