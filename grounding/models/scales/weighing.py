"""The probability of each answer on a scale, found by following a reply's tokens.

A model lists the tokens that may come next. Those that settle what is said are added up, and the
others are branches, which are followed if they matter. An answer counts unless it is seen to run
on into a longer number or word.
"""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from grounding.models.interface import Answer
from grounding.models.scales.answers import ScaleAnswers

UNREADABLE = "\ufffd"  # A token that holds only a part of a character.
NO_ANSWER = Answer("", "", None)
# Among a query's answers, it says that too much was unseen for them to give a rating.
UNSETTLED = Answer("", "unsettled", None)

# An answer's end is looked at from this share of the scale's probability on. Examples show a model
# where answers end, so after them only an answer that has most of it is looked at.
_SHARE_TO_CHECK, _SHARE_AFTER_EXAMPLES = 0.002, 0.5
# The start of an answer is followed from this share of that answer's likeliest spelling on.
_SHARE_TO_FOLLOW = 0.01
# How far what is unseen may move a rating: in steps, or on a long scale as a share of its range.
_MOST_STEPS, _MOST_OF_RANGE = 0.1, 1 / 80


class Branch(NamedTuple):
    """The start of a reply. `path` is what its model needs to go on from it, such as its tokens."""

    path: Hashable
    text: str
    probability: float


class Doubt(NamedTuple):
    """Probability that may belong to these answers: so much in all, and so much to any one."""

    answers: Sequence[str]
    total: float
    each: float


class Weighing:
    """One query's answers.

    Attributes:
        open: The branches that have not been followed, by their path.
        has_run_on: Whether an answer was seen to become a longer number or word, and not rarely.
    """

    def __init__(self, scale: ScaleAnswers, has_examples: bool, start: Hashable = "") -> None:
        self.open = {start: Branch(start, "", 1.0)}
        self.has_run_on = False
        self._scale, self._has_examples = scale, has_examples
        self._settled = dict.fromkeys(scale.answers, 0.0)
        self._unlisted: list[Doubt] = []

    def follow(self, branch: Branch, listed: Sequence[Branch]) -> None:
        """Replace a branch by its likeliest continuations, each with its probability after it."""
        branch = self.open.pop(branch.path)
        own, total = self._scale.standing(branch.text), sum(each.probability for each in listed)
        weight = branch.probability / max(total, 1.0)  # A server's rounding may pass 1.
        begun, ran_on = set[str | None](), 0.0
        for path, text, probability in listed:
            standing, share = self._scale.standing(text), weight * probability
            if standing.is_open:
                earlier = self.open[path].probability if path in self.open else 0.0
                self.open[path] = Branch(path, text, earlier + share)
            elif standing.answer:
                self._settled[standing.answer] += share
            elif text.endswith(UNREADABLE):
                beyond_ascii = [answer for answer in own.longer if not answer.isascii()]
                self._unlisted.append(Doubt(beyond_ascii, share, share))
            else:
                ran_on += probability
            if standing.has_begun and (standing.answer or standing.longer):
                begun.update((standing.answer, *standing.longer))
        rest = branch.probability * max(1 - total, 0.0)
        if own.answer:
            self._settled[own.answer] += rest
            self.has_run_on |= ran_on > _MOST_STEPS
        # No token that is missing from the list is likelier than the last one on it.
        rarest = weight * min((each.probability for each in listed), default=0.0)
        self._unlisted.append(Doubt([a for a in own.longer if a not in begun], rest, rarest))

    def drop(self, branch: Branch) -> None:
        """Count a branch for no answer."""
        del self.open[branch.path]

    def worth_following(self) -> list[Branch]:
        """The open branches that could change an answer's probability, the likeliest first."""
        found, standing = self.probabilities(), self._scale.standing
        total, likeliest = sum(found.values()), dict(found)
        for branch in self.open.values():
            if standing(branch.text).has_begun:
                for answer in standing(branch.text).longer:
                    likeliest[answer] = max(likeliest[answer], branch.probability)

        def matters(branch: Branch) -> bool:
            answer, longer, *_ = standing(branch.text)
            levels = [_SHARE_TO_FOLLOW * likeliest[each] for each in longer]
            if answer:
                is_shown = self._has_examples and not self._scale.longer_than(answer)
                levels.append(total * (_SHARE_AFTER_EXAMPLES if is_shown else _SHARE_TO_CHECK))
            return branch.probability > min(levels)

        return sorted(filter(matters, self.open.values()), key=lambda each: -each.probability)

    def probabilities(self) -> dict[str, float]:
        """Each answer's, as if every open branch ended where it is."""
        found = dict(self._settled)
        for branch in self.open.values():
            if answer := self._scale.standing(branch.text).answer:
                found[answer] += branch.probability
        return found

    def answers(self) -> list[Answer]:
        """Those that have any probability, or else `NO_ANSWER`."""
        found = [Answer(a, a, math.log(p)) for a, p in self.probabilities().items() if p > 0]
        return found or [NO_ANSWER]

    @property
    def is_settled(self) -> bool:
        """Whether the tokens that were not listed or not followed could hardly move the rating."""
        doubts = [*self._unlisted]
        for _, text, probability in self.open.values():
            if not (standing := self._scale.standing(text)).answer:
                doubts.append(Doubt(standing.longer, probability, probability))
        found = self.probabilities()
        return not any(found.values()) or _most_shift(found, doubts) <= self.tolerance

    @property
    def tolerance(self) -> float:
        """How many steps of the scale a rating may be off by."""
        return max(_MOST_STEPS, _MOST_OF_RANGE * (len(self._scale.answers) - 1))

    def at_stake(self, branch: Branch) -> float:
        """By how many steps an open branch could move the rating. It is infinite with no other."""
        answer, longer, *_ = self._scale.standing(branch.text)
        others, possible = self.probabilities(), list(longer)
        if answer:
            others[answer] = max(others[answer] - branch.probability, 0.0)
            possible.append(answer)
        if not any(others.values()):
            return math.inf
        return _most_shift(others, [Doubt(possible, branch.probability, branch.probability)])


def mean_place(probabilities: Mapping[str, float]) -> float:
    """The mean of the answers' places on the scale, from 0."""
    weights = probabilities.values()
    return sum(place * weight for place, weight in enumerate(weights)) / sum(weights)


def _most_shift(found: Mapping[str, float], doubts: Iterable[Doubt]) -> float:
    """How far the mean moves if the doubts all go to the answers at one end, or at the other."""
    mean, places = mean_place(found), {answer: place for place, answer in enumerate(found)}
    ends = {1: dict(found), -1: dict(found)}
    for answers, total, each in doubts:
        for sign, moved in ends.items():
            beyond = [answer for answer in answers if sign * (places[answer] - mean) > 0]
            for rank, answer in enumerate(sorted(beyond, key=places.__getitem__, reverse=sign > 0)):
                moved[answer] += min(each, max(total - rank * each, 0.0))
    return max(abs(mean_place(moved) - mean) for moved in ends.values())
