"""A question after examples that span its scale."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from grounding.errors import require
from grounding.instruments.arrays import Floats
from grounding.instruments.rating.forms import Form
from grounding.instruments.rating.questions import SLOT, Question
from grounding.instruments.rating.stimuli import Stimuli
from grounding.models.spacing import lead_after
from grounding.runs.digests import shuffled
from grounding.runs.options import Record


@dataclass(frozen=True)
class Prompt:
    """What comes before a query.

    Attributes:
        examples: Each example's question, and its answer.
        shown: The examples' units and names, about which this prompt is never asked.
        control: The same examples, with the property unnamed.
    """

    question: Question
    examples: tuple[tuple[str, str], ...] = ()
    shown: frozenset[str] = frozenset()
    control: "Prompt | None" = None

    def __post_init__(self) -> None:
        require(
            not SLOT.search(self.question.instruction),
            f"The instruction {self.question.instruction!r} is the same for every row, so it "
            "cannot name a column. Move that part to the question.",
        )

    @property
    def lead(self) -> str:
        """What stands between a question and its answer."""
        return lead_after(self.question.text)

    @property
    def opening(self) -> str:
        """The instruction, and the blank line after it."""
        return f"{self.question.instruction.strip()}\n\n" if self.question.instruction else ""

    @cached_property
    def prefix(self) -> str:
        """All that a base model reads before a query."""
        lines = (f"{asked}{self.lead}{answer}\n" for asked, answer in self.examples)
        return self.opening + "".join(lines)

    def may_ask(self, stimuli: Stimuli, row: int) -> bool:
        """Whether no example gives the row away."""
        return self.shown.isdisjoint(_keys(stimuli, row))

    def record(self, axis: str, number: int, name: str, query: str) -> Record:
        """Its line in `prompts.jsonl`, with one of its queries."""
        return {
            "axis": axis,
            "question": self.question.text,
            "instruction": self.question.instruction,
            "scale": self.question.scale.answers,
            "prompt": number,
            "examples": self.examples,
            "prefix": self.prefix,
            "name": name,
            "query": query,
        }


def draw_prompts(
    question: Question,
    stimuli: Stimuli,
    truth: Floats,
    count: int,
    seed: int,
    shuffle_labels: bool = False,
) -> list[Prompt]:
    """`count` draws of examples from the whole table. More draws start with the same ones.

    At most a third of the table's names are shown, and none in two prompts running. So each name is
    rated, and any two prompts have rows in common by which to find their offsets.
    """
    usable = list(filter(Form(question.text, stimuli).fits, range(len(truth))))
    examples = min(question.examples, len({stimuli.units[row] for row in usable}) // 3)
    if not examples:
        return [Prompt(question)]
    levels, prompts = question.scale.nearest(truth).tolist(), list[Prompt]()
    for number in range(count):
        rows = shuffled(usable, "examples", seed, number, name=stimuli.ids.__getitem__)
        rested = prompts[-1].shown if prompts else frozenset()
        chosen = _spanning(stimuli, rows, levels, examples, rested)
        chosen = shuffled(chosen, "order", seed, number, name=stimuli.ids.__getitem__)
        labelled = shuffled(chosen, "labels", seed, number) if shuffle_labels else chosen
        answers = [levels[row] for row in labelled]
        control = _showing(question.unnamed(stimuli.slots), stimuli, chosen, answers)
        prompts.append(replace(_showing(question, stimuli, chosen, answers), control=control))
    return prompts


def _showing(
    question: Question, stimuli: Stimuli, rows: Sequence[int], levels: Sequence[int]
) -> Prompt:
    form = Form(question.text, stimuli)
    # A pair's two orders take turns, or its names would always be in alphabetical order.
    asked = [form.queries(row)[-(place % 2)].text for place, row in enumerate(rows)]
    answers = [question.scale.answers[level] for level in levels]
    shown = frozenset(key for row in rows for key in _keys(stimuli, row))
    return Prompt(question, tuple(zip(asked, answers, strict=True)), shown)


def _spanning(
    stimuli: Stimuli,
    rows: Sequence[int],
    levels: Sequence[int],
    count: int,
    barred: Collection[str],
) -> list[int]:
    """For each of `count` even steps along the scale, the first free row nearest to it."""
    waiting: dict[int, deque[int]] = {}
    for row in rows:
        waiting.setdefault(levels[row], deque()).append(row)
    # Pairs may share names with each other, or a small matrix would have room for few.
    most_names = max(2, len({name for pair in stimuli.names for name in pair}) // 3)
    taken, chosen = set[str](), []
    for step in np.linspace(min(waiting), max(waiting), count):
        while waiting:
            level = min(waiting, key=lambda level: abs(level - step))
            row = waiting[level].popleft()
            if not waiting[level]:
                del waiting[level]
            keys = set(_keys(stimuli, row))
            has_room = len(taken | keys) <= most_names if stimuli.are_pairs else not taken & keys
            if has_room and keys.isdisjoint(barred):
                taken |= keys
                chosen.append(row)
                break
    return chosen


def _keys(stimuli: Stimuli, row: int) -> tuple[str, ...]:
    """What an example of this row gives away: its concept, or each name of its pair."""
    names = (name.casefold() for name in stimuli.names[row])
    return tuple(names) if stimuli.are_pairs else (stimuli.units[row], *names)
