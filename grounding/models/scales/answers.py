"""Where an answer on a scale starts and ends. Every kind of model is read by this one rule.

Case, leading spaces and whatever closes an answer do not change it. A longer number or word does.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from grounding.models.spacing import lead_of

_MARKS = "\n\t*_`\"'“‘«„「"  # What a chat model may put before its answer.
_BOLD = "**"
_LONGER_NUMBER = regex.compile(r"\d|,\d|\.0*[1-9]|\p{Latin}")  # 7.0 is still a 7.
_MAY_BE_LONGER_NUMBER = regex.compile(r",|\.0*")
_PART_OF_A_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]")
_TEN = "10"  # Models answer this on scales that end below it.


class Standing(NamedTuple):
    """What the start of a reply has said.

    Attributes:
        answer: The answer that it gives if it ends here.
        longer: The answers that it could still grow into.
        is_open: Whether more text could change what it gives.
        has_begun: Whether it holds more than spaces and marks.
    """

    answer: str | None
    longer: tuple[str, ...]
    is_open: bool
    has_begun: bool


class ScaleAnswers:
    """A scale's answers, from low to high. With `is_chat`, marks such as bold may come first."""

    def __init__(self, answers: Sequence[str], is_chat: bool = False) -> None:
        self.answers, self._is_chat = tuple(answers), is_chat
        self._folded = {answer: answer.casefold() for answer in answers}
        firsts = {answer[0] for answer in answers}
        self._opening = " " + "".join(m for m in _MARKS if is_chat and m not in firsts)
        self._known: dict[str, Standing] = {}

    def standing(self, text: str) -> Standing:
        """What a reply that starts so has said. Every query meets the same few texts."""
        if text not in self._known:
            self._known[text] = self._standing(text)
        return self._known[text]

    def given_by(self, reply: str) -> str | None:
        """The answer that a whole reply opens with, as in "7/9" or "Good.", if any."""
        return self.standing(reply).answer

    def longer_than(self, answer: str) -> list[str]:
        """What a model may well be writing when it has written this answer, as 10 after 1."""
        own = self._folded[answer]
        others = dict.fromkeys([*self.answers, _TEN])
        return [text for text in others if text != answer and text.casefold().startswith(own)]

    def spellings(self, answer: str, lead: str) -> Iterator[str]:
        """Its usual spellings, for a reader that cannot try every token. Its own comes first."""
        for opening in dict.fromkeys([lead, "", " ", *[_BOLD] * self._is_chat]):
            for word in dict.fromkeys([answer, answer.lower(), answer.capitalize()]):
                if self.given_by(opening + word) == answer:
                    yield opening + word

    def _standing(self, text: str) -> Standing:
        said = text.lstrip(self._opening).casefold()
        whole = [a for a, own in self._folded.items() if said.startswith(own)]
        ended = [a for a in whole if not _runs_on(a, said[len(self._folded[a]) :])]
        answer = max(ended, key=len, default=None)
        longer = tuple(a for a, own in self._folded.items() if own != said and own.startswith(said))
        is_open = bool(longer)
        if answer:
            rest = said[len(self._folded[answer]) :]
            may_be_decimal = answer[-1].isdigit() and _MAY_BE_LONGER_NUMBER.fullmatch(rest)
            is_open = is_open or not rest or bool(may_be_decimal)
        return Standing(answer, longer, is_open, bool(said))


def _runs_on(answer: str, rest: str) -> bool:
    """Whether `rest` makes a longer number or word of the answer."""
    if answer[-1].isdigit():
        return bool(_LONGER_NUMBER.match(rest))
    # A script without spaces does not show where a word ends.
    is_joined = _PART_OF_A_WORD.match(answer[-1]) and _PART_OF_A_WORD.match(rest)
    return bool(is_joined and lead_of(rest))
