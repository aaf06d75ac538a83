"""The probabilities of a scale's answers, from the likeliest tokens that a server lists."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from grounding.errors import GroundingError
from grounding.models.api.client import Client
from grounding.models.api.errors import RESUME
from grounding.models.api.generation import Generator
from grounding.models.api.replies import Choice, is_logprob
from grounding.models.api.requests import Sender
from grounding.models.decoding import Weighted
from grounding.models.interface import Answer, Request
from grounding.models.scales.answers import ScaleAnswers
from grounding.models.scales.weighing import UNREADABLE, UNSETTLED, Branch, Weighing, mean_place
from grounding.runs.digests import digest

Listing = list[tuple[str, float]]  # The tokens that may come next, with their probabilities.

_MARKED_SPACES = str.maketrans("Ġ▁Ċ", "  \n")  # As some servers spell their tokens.
_PART_OF_A_CHARACTER = re.compile(r"bytes:|\\x[0-9a-f]{2}|<0x[89A-F][0-9A-F]>")
_END = "\0"  # For a token that a server lists as no text.
_LEAST_PAID_FOR = 1e-4  # No request is sent for a rarer branch.
_MOST_REQUESTS = 3  # For each of the scale's answers, and for the start.
_REPLIES_AT_ONCE, _MOST_REPLIES = 16, 64
# A chat server lists nothing where a reply stops, so one stop does not show that 1 is never 10.
_STOPS_THAT_SHOW = 8


class Weigher:
    """Asks a request's queries, from several threads. An answer that is not listed is left out."""

    def __init__(self, client: Client, request: Request) -> None:
        assert isinstance(request.decoding, Weighted)
        self._client, self._request, self._lead = client, request, request.decoding.lead
        self._scale = ScaleAnswers(request.labels, is_chat=client.model.endpoint == "chat")

    def ask(self, query: str) -> list[Answer]:
        """The answers to one query, each with its log-probability."""
        weighing = Weighing(self._scale, bool(self._request.examples))
        self._weigh(query, weighing)
        return weighing.answers() + ([] if weighing.is_settled else [UNSETTLED])

    def _weigh(self, query: str, weighing: Weighing) -> None:
        raise NotImplementedError

    def _after(self, text: str, listing: Listing, lacks_spaces: bool) -> list[Branch]:
        """The branches that follow a text. Some servers list " 7" as "7"."""
        tokens = [(self._spaced(text, t) if lacks_spaces else t or _END, p) for t, p in listing]
        return [Branch(text + token, text + token, p) for token, p in tokens]

    def _spaced(self, text: str, token: str) -> str:
        """The token with the space that it most likely had."""
        if not token or not (text or token.isspace()):
            return f" {token}"
        joined = self._scale.standing(text + token)
        is_new_word = token[0].isalpha() and not (joined.answer or joined.longer)
        return f" {token}" if is_new_word else token

    def _no_probabilities(self) -> GroundingError:
        return GroundingError(
            f"{self._client.model.address} does not list the likeliest tokens of its answer. "
            f"Set model.logprobs=false, and ratings come from samples.\n{RESUME}"
        )


class CompletionsWeigher(Weigher):
    """Follows each branch with a request of its own."""

    def __init__(self, client: Client, request: Request) -> None:
        super().__init__(client, request)
        self._sender = Sender(client, request)

    def _weigh(self, query: str, weighing: Weighing) -> None:
        lacks_spaces, listings = False, dict[str, Listing]()
        most = _MOST_REQUESTS * (len(self._scale.answers) + 1)
        while len(listings) < most and (branches := _worth_paying_for(weighing)):
            # Shortest first, so that two spellings of one text are followed as one.
            branch = min(branches, key=lambda each: len(each.text))
            if branch.text not in listings:
                choice = self._next_token(query + branch.text, must_list=not branch.text)
                listings[branch.text] = _listed(choice, 0) if choice else []
                if choice and not branch.text:
                    lacks_spaces = self._lacks_spaces(choice)
            weighing.follow(branch, self._after(branch.text, listings[branch.text], lacks_spaces))

    def _lacks_spaces(self, first: Choice) -> bool:
        """Whether no token has the space that was due, though the text does not lack it too."""
        has_spaces = any(token.startswith(" ") for token, _ in _listed(first, 0))
        return bool(self._lead) and not has_spaces and not (first.text or "")[:1].isalnum()

    def _next_token(self, text: str, must_list: bool) -> Choice | None:
        """A choice that lists tokens, or None if the model stops there or is filtered."""
        failures = 0
        while True:
            seed = int(digest([self._request.seed, self._request.prefix + text, failures])[:7], 16)
            choices = self._sender.send(text, 1, seed, 1)
            if choices and _listed(choices[0], 0):
                return choices[0]
            # A server may list nothing if it happens to draw the end token.
            has_stopped = bool(choices) and choices[0].is_declined
            failures += 1
            if (has_stopped and not must_list) or not self._client.may_retry(failures):
                if has_stopped:
                    return None
                raise self._no_probabilities()


class ChatWeigher(Weigher):
    """A reply cannot be steered, so replies are drawn until the branches that matter are seen."""

    def __init__(self, client: Client, request: Request) -> None:
        super().__init__(client, request)
        self._generator = Generator(client, request)

    def _weigh(self, query: str, weighing: Weighing) -> None:
        (first,) = replies = self._generator.choices(query)
        if first.is_declined and not any(first.alternatives):
            return
        if not any(first.alternatives):
            raise self._no_probabilities()
        cue, drawn = self._cue(first, query), 1
        seen, stops = dict[str, list[Branch]](), Counter[str]()
        while True:
            for reply in replies:
                self._note(reply, cue, seen, stops)
            while known := [branch for branch in weighing.open.values() if branch.text in seen]:
                weighing.follow(known[0], seen[known[0].text])
            unseen = [b for b in _worth_paying_for(weighing) if self._matters(weighing, b, stops)]
            if not unseen or drawn >= _MOST_REPLIES:
                break
            count = min(_REPLIES_AT_ONCE, self._client.model.most_samples or _REPLIES_AT_ONCE)
            replies = self._generator.choices(query, count, drawn)
            drawn += count
        for branch in list(weighing.open.values()):
            if not stops[branch.text] and self._is_likelier_longer(weighing, branch):
                weighing.drop(branch)

    def _cue(self, reply: Choice, query: str) -> str:
        """Words before the answer, such as "Answer:". The answers are weighed given those."""
        start = reply.line(self._request.labels, query).start
        cue = "".join(token for token, _ in self._written(reply, before=start))
        return cue if self._scale.standing(cue).has_begun else ""

    def _written(self, reply: Choice, before: float = math.inf) -> list[tuple[str, int]]:
        """The tokens after any reasoning, each with its place in the reply."""
        tokens = [(_spelt(token), place) for place, (token, _) in enumerate(reply.logprobs)]
        if reply.steps:
            return [
                t for t, step in zip(tokens, reply.steps, strict=True) if 0 < step.end <= before
            ]
        return [] if reply.has_reasoned or before < math.inf else tokens

    def _note(
        self, reply: Choice, cue: str, seen: dict[str, list[Branch]], stops: Counter[str]
    ) -> None:
        """Add what a reply shows: the branches after each of its starts, and where it stopped."""
        written, whole = self._written(reply), ""
        has_spaces = any(token.startswith(" ") for token, _ in written)
        lacks_spaces = " " in (reply.text or "").strip() and not (reply.steps or has_spaces)
        for token, place in written:
            if whole.startswith(cue) and (listing := _listed(reply, place)):
                text = whole.removeprefix(cue)
                seen.setdefault(text, self._after(text, listing, lacks_spaces))
            whole += self._spaced(whole, token) if lacks_spaces else token
        if whole.startswith(cue) and not reply.is_cut:
            stops[whole.removeprefix(cue)] += 1

    def _matters(self, weighing: Weighing, branch: Branch, stops: Counter[str]) -> bool:
        """Whether more replies should be drawn, to see what follows a branch."""
        answer = self._scale.given_by(branch.text)
        if answer and not (self._scale.longer_than(answer) or weighing.has_run_on):
            is_most = branch.probability > sum(weighing.probabilities().values()) / 2 > 0.25
            return is_most and not stops[branch.text]
        is_seen = stops[branch.text] >= _STOPS_THAT_SHOW
        may_be_drawn = branch.probability * _MOST_REPLIES >= 0.5
        return may_be_drawn and not is_seen and weighing.at_stake(branch) > weighing.tolerance / 2

    def _is_likelier_longer(self, weighing: Weighing, branch: Branch) -> bool:
        """A 1 whose end was never seen is more likely a 10 if the other answers are high."""
        answer, others = self._scale.given_by(branch.text), weighing.probabilities()
        if not (answer and self._scale.longer_than(answer)):
            return False
        others[answer] = 0.0
        place, half = self._scale.answers.index(answer), (len(others) - 1) / 2
        return any(others.values()) and abs(mean_place(others) - place) > half


def _worth_paying_for(weighing: Weighing) -> Sequence[Branch]:
    return [b for b in weighing.worth_following() if b.probability >= _LEAST_PAID_FOR]


def _listed(choice: Choice, place: int) -> Listing:
    """The likeliest tokens at a place, and the one that was drawn there."""
    tokens = list(choice.alternatives[place]) if place < len(choice.alternatives) else []
    if tokens and place < len(choice.logprobs):
        drawn, logprob = choice.logprobs[place]
        if drawn not in dict(tokens) and is_logprob(logprob):
            tokens.append((drawn, logprob))
    return [(_spelt(token), math.exp(logprob)) for token, logprob in tokens]


def _spelt(token: str) -> str:
    if _PART_OF_A_CHARACTER.search(token):
        return UNREADABLE
    return token.replace("<0x0A>", "\n").translate(_MARKED_SPACES)
