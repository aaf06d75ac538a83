"""The search that weighs a scale's answers. It reads a local model as a server's lists are read."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from grounding.errors import require
from grounding.models.local.engine.interface import NOT_FINITE, Continuation, Frontier, Search
from grounding.models.local.scales.spelling import SpeltScale
from grounding.models.local.tokens import Tokens
from grounding.models.scales.weighing import UNREADABLE, Branch, Weighing

_LISTED = 100  # The likeliest tokens at each step, besides those that are a part of an answer.
_SPARE_ROWS = 8
_ROWS_TO_THE_END = 3  # Room for the likeliest branches is kept up to the last step.


class ScaleSearch(Search):
    """Gives each answer that has any probability, with its place on the scale as its one token.

    `pieces` has the text that each token adds to a reply, and `decode` gives that of several.
    """

    def __init__(
        self,
        spelt: SpeltScale,
        has_examples: bool,
        pieces: Sequence[str],
        decode: Callable[[Tokens], str],
    ) -> None:
        self._scale, self._steps = spelt.scale, spelt.room
        self._has_examples, self._pieces = has_examples, pieces
        # Pieces need not add up to a text, as where a character takes several tokens.
        self._texts: dict[Tokens, str] = dict(spelt.texts)
        for tokens in spelt.texts:
            for start in (tokens[:length] for length in range(1, len(tokens))):
                text = decode(start).rstrip(UNREADABLE)
                self._texts.setdefault(start, text if self._scale.standing(text).is_open else "")
        answers = "\n".join(self._scale.answers).casefold()
        words = (piece.strip().casefold() for piece in pieces)
        parts = {token for token, word in enumerate(words) if word and word in answers}
        self._parts = sorted(parts.union(*spelt.texts))
        self._nodes = 2 * sum(len(answer.encode()) + 1 for answer in self._scale.answers)

    @property
    def nodes_per_input(self) -> int:
        return self._nodes + _SPARE_ROWS + _ROWS_TO_THE_END * self._steps

    @property
    def rows_per_input(self) -> int:
        return 2 * len(self._scale.answers) + _SPARE_ROWS

    def run(self, frontier: Frontier, inputs: Sequence[int]) -> list[list[Continuation]]:
        weighings = [Weighing(self._scale, self._has_examples, start=()) for _ in inputs]
        room = [self.nodes_per_input] * len(inputs)
        rows: list[tuple[int, Tokens]] = [(i, ()) for i in range(len(inputs))]
        for step in range(1, self._steps + 1):
            for slab, log_probabilities in frontier.log_probabilities():
                for (i, path), listed in zip(
                    rows[slab], self._listed(log_probabilities), strict=True
                ):
                    self._follow(weighings[i], path, listed)
            row_of, grown = {row: number for number, row in enumerate(rows)}, []
            for i in dict.fromkeys(i for i, _ in rows):
                paths = (branch.path for branch in weighings[i].worth_following())
                # A frontier cannot go back to a branch that an earlier step passed over.
                new = [path for path in paths if isinstance(path, tuple) and len(path) == step]
                kept = _ROWS_TO_THE_END * (self._steps - step)
                new = new[: min(room[i] - kept, self.rows_per_input)]
                room[i] -= len(new)
                grown += [(i, path) for path in new]
            if not (rows := grown) or step == self._steps:
                break
            links = [[row_of[i, path[:-1]] for i, path in rows], [path[-1] for _, path in rows]]
            frontier.extend(*torch.tensor(links, device=log_probabilities.device))
        found = (enumerate(each.probabilities().values()) for each in weighings)
        return [[Continuation((n,), math.log(p)) for n, p in own if p > 0] for own in found]

    def _listed(self, log_probabilities: Tensor) -> list[dict[int, float]]:
        """For each row, the probabilities of its likeliest tokens and of the answers' parts."""
        top = log_probabilities.topk(min(_LISTED, log_probabilities.shape[1]))
        require(not top.values.isnan().any(), NOT_FINITE)
        values = torch.cat([top.values, log_probabilities[:, self._parts]], dim=1)
        rows = zip(top.indices.tolist(), values.cpu().double().exp().tolist(), strict=True)
        return [dict(zip(tokens + self._parts, own, strict=True)) for tokens, own in rows]

    def _follow(self, weighing: Weighing, path: Tokens, listed: dict[int, float]) -> None:
        branch, branches = weighing.open[path], []
        for token, probability in listed.items():
            longer = (*path, token)
            text = self._texts.get(longer, branch.text + self._pieces[token])
            branches.append(Branch(longer, text, probability))
        weighing.follow(branch, branches)
