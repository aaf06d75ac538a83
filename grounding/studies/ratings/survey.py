"""All that a run will ask, settled and checked before any model is loaded."""

from collections.abc import Sequence

import numpy as np

from grounding.errors import TooLittleData
from grounding.instruments.rating.agreement import FEWEST_ROWS
from grounding.instruments.rating.asking import Questionnaire
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.prompts import Form, Prompt
from grounding.instruments.rating.stimuli import Stimuli
from grounding.runs.digests import digest
from grounding.runs.options import Record
from grounding.spaces.domain import Domain
from grounding.text.sentences import note


class Survey:
    """A run's questionnaires.

    Attributes:
        scored: For each axis, each wording about the rows that have people's values.
        unscored: For each axis, its main wording about the names that have none.
    """

    def __init__(
        self,
        design: Design,
        domain: Domain | None,
        rated: Stimuli | None,
        rows: Sequence[int],
        unrated: Stimuli | None = None,
    ) -> None:
        """About these `rows` of the domain's `rated` stimuli, and all the `unrated` ones."""
        self.scored: dict[str, list[Questionnaire]] = {}
        self.unscored: dict[str, Questionnaire] = {}
        stimuli = rated or unrated
        assert stimuli
        for axis, questions in design.wordings(domain, stimuli).items():
            prompts: Sequence[Prompt] = [Prompt(questions[0])]
            if rated:
                forms = [Form(question, rated) for question in questions]
                self.scored[axis] = [Questionnaire(f, design.draw(f, axis), rows) for f in forms]
                _check_enough(axis, self.scored[axis][0])
                prompts = self.scored[axis][0].prompts
            if unrated:
                form, everything = Form(questions[0], unrated), range(len(unrated.ids))
                self.unscored[axis] = Questionnaire(form, prompts, everything)

    @property
    def questionnaires(self) -> list[Questionnaire]:
        """The scored ones, and then the others."""
        scored = [each for wordings in self.scored.values() for each in wordings]
        return [*scored, *self.unscored.values()]

    @property
    def main(self) -> dict[str, Questionnaire]:
        """Each axis's main wording."""
        return {**self.unscored, **{axis: wordings[0] for axis, wordings in self.scored.items()}}

    @property
    def checksum(self) -> str:
        """A hash of the words, which may come from a file, and of the columns that they name."""
        forms = [each.form for each in self.questionnaires]
        words = [(f.question.text, f.question.instruction, f.question.scale.answers) for f in forms]
        return digest([words, [form.stimuli.columns.checksum(form.columns) for form in forms]])

    def prompt_records(self) -> list[Record]:
        """Each prompt, with its first query."""
        wordings = self.scored or {axis: [each] for axis, each in self.unscored.items()}
        return [
            prompt.record(
                axis,
                number,
                name=each.form.stimuli.label(each.rows[queries[0][0]]) if queries else "",
                query=queries[0][1] if queries else "",
            )
            for axis, questionnaires in wordings.items()
            for each in questionnaires
            for number, (prompt, queries) in enumerate(zip(each.prompts, each.queries, strict=True))
        ]

    def notes(self, examples: int) -> list[str]:
        """Where the run departs from what was set, or leaves rows out."""
        notes: list[str] = []
        for each in self.questionnaires:
            form, stimuli = each.form, each.form.stimuli
            if len(values := form.question.scale.values) == 2 and values[1] - values[0] > 1:
                notes.append(note("ratings.notes.two_answers"))
            if empty := [stimuli.label(row) for row in each.rows if not form.fits(row)]:
                notes.append(note("ratings.notes.empty_cells", columns=form.columns, names=empty))
        for main, *_ in self.scored.values():
            if (shown := len(main.prompts[0].examples)) < examples:
                notes.append(note("ratings.notes.few_examples", shown=shown))
            if main.form.stimuli.are_pairs and _share_with_examples(main) > 0.25:
                notes.append(note("ratings.notes.shared_names"))
        return list(dict.fromkeys(notes))


def _check_enough(axis: str, asked: Questionnaire) -> None:
    rows = [asked.rows[place] for place in {p for queries in asked.queries for p, _ in queries}]
    if len(rows) < FEWEST_ROWS:
        raise TooLittleData(
            f"Only {len(rows)} rows can be rated, and a correlation needs {FEWEST_ROWS} or more."
        )
    if not np.ptp(asked.form.stimuli.truth[axis][rows]):
        raise TooLittleData(f"All the rows to rate have one value under {axis!r}. Raise limit.")


def _share_with_examples(asked: Questionnaire) -> float:
    stimuli, prompt = asked.form.stimuli, asked.prompts[0]
    shown = zip(stimuli.units, stimuli.names, strict=True)
    names = {name for unit, pair in shown if unit in prompt.shown for name in pair}
    return float(np.mean([not names.isdisjoint(stimuli.names[row]) for row in asked.rows]))
