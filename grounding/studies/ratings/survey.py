"""All that a run will ask, settled and checked before any model is loaded."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from grounding.errors import TooLittleData
from grounding.instruments.rating.agreement import FEWEST_ROWS
from grounding.instruments.rating.answers import Answered, Asked, Rated, ask_all, asked_about
from grounding.instruments.rating.asking import Questionnaire
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.levels import alike_levels
from grounding.instruments.rating.properties import built_in
from grounding.instruments.rating.stimuli import Stimuli
from grounding.instruments.rating.wording import on_wording
from grounding.models.interface import LanguageModel
from grounding.runs.digests import digest
from grounding.runs.options import Record
from grounding.runs.study import Runtime
from grounding.spaces.domain import Domain
from grounding.text.sentences import note


class Replies(NamedTuple):
    """What a model gave to each part of a survey, by axis."""

    scored: dict[str, Rated]
    unnamed: dict[str, Answered]
    unscored: dict[str, Rated]


class Survey:
    """What is asked on each axis.

    Attributes:
        scored: About the rows that have people's values.
        unnamed: The control, for each of those that has examples.
        unscored: About the names that have no values.
    """

    def __init__(
        self,
        design: Design,
        domain: Domain | None,
        rated: Stimuli | None,
        rows: Sequence[int],
        takes_contrasts: bool,
        unrated: Stimuli | None = None,
    ) -> None:
        """About these `rows` of the domain's `rated` stimuli, and all the `unrated` ones."""
        self.scored: dict[str, Asked] = {}
        self.unnamed: dict[str, Questionnaire] = {}
        self.unscored: dict[str, Asked] = {}
        self._domain, stimuli = domain, rated or unrated
        assert stimuli
        truth = {axis: values[list(rows)] for axis, values in stimuli.truth.items()}
        self._absent = alike_levels(domain.level_of, truth) if domain and rows else set()
        for axis, way in design.asking(domain, stimuli, takes_contrasts).items():
            if axis in self._absent:
                continue
            asked = asked_about(way, design, stimuli, rows, axis)
            if rated:
                _check_enough(asked)
                self.scored[axis] = asked
                if isinstance(asked, Questionnaire) and asked.unnamed:
                    self.unnamed[axis] = asked.unnamed
            if unrated:
                self.unscored[axis] = replace(asked, stimuli=unrated, rows=range(len(unrated.ids)))

    @property
    def everything(self) -> list[Asked]:
        """The scored ones, their controls, and then the others."""
        return [*self.scored.values(), *self.unnamed.values(), *self.unscored.values()]

    @property
    def main(self) -> Mapping[str, Asked]:
        """One for each axis."""
        return self.scored or self.unscored

    def put_to(self, model: LanguageModel, runtime: Runtime, seed: int, samples: int) -> Replies:
        """Ask all of it together, through the cache."""
        given = iter(ask_all(model, self.everything, runtime, seed, samples))
        scored = {axis: next(given) for axis in self.scored}
        controls = {axis: next(given) for axis in self.unnamed}
        unnamed = {axis: each for axis, each in controls.items() if isinstance(each, Answered)}
        return Replies(scored, unnamed, dict(zip(self.unscored, given, strict=True)))

    @property
    def checksum(self) -> str:
        """A hash of the words, which may come from a file, and of the columns that they name."""
        keys = ("question", "instruction", "scale", "low_words", "high_words")
        words = [list(map(record.get, keys)) for record in self.prompt_records()]
        forms = (form for each in self.everything for form in each.forms)
        return digest([words, [form.stimuli.columns.checksum(form.columns) for form in forms]])

    def prompt_records(self) -> list[Record]:
        """Each prompt or frame with its first query, and then those of the controls."""
        controls = (r | {"is_control": True} for e in self.unnamed.values() for r in e.records())
        return [*(record for each in self.main.values() for record in each.records()), *controls]

    def line_for_ends(self, axis: str) -> str:
        """Overrides that a user can paste, to ask about one axis by a contrast."""
        is_plain = axis.isidentifier() and axis.isascii()
        column = axis if is_plain else json.dumps(axis, ensure_ascii=False)
        chosen = [f"domain.coordinates=[{column}]"] if len(self.main) > 1 else []
        ends = ["low_words=[bad,unpleasant,awful]", "high_words=[good,pleasant,wonderful]"]
        return shlex.join([*chosen, *ends])

    def notes(self) -> list[str]:
        """What was asked, and where the run departs from what was set or leaves rows out."""
        notes = list(on_wording(self._domain, self.main))
        if self._absent:
            notes.append(note("spaces.absent_levels", levels=sorted(self._absent)))
        if lacking := [axis for axis, each in self.scored.items() if self._lacks_ends(each)]:
            line = self.line_for_ends(lacking[0])
            notes.append(note("ratings.notes.name_the_ends", axis=lacking[0], line=line))
        for each in [*self.scored.values(), *self.unscored.values()]:
            lacks = [row for row in each.rows if not all(form.fits(row) for form in each.forms)]
            if names := list(map(each.stimuli.label, lacks)):
                columns = list(dict.fromkeys(c for form in each.forms for c in form.columns))
                notes.append(note("ratings.notes.empty_cells", columns=columns, names=names))
        return list(dict.fromkeys(notes))

    def _lacks_ends(self, asked: Asked) -> bool:
        is_level = self._domain is not None and asked.axis in self._domain.level_of
        return asked.axis in self.unnamed and not (is_level or built_in(self._domain, asked.axis))


def _check_enough(asked: Asked) -> None:
    rows = [asked.rows[place] for place in asked.places]
    if len(rows) < FEWEST_ROWS:
        raise TooLittleData(
            f"Only {len(rows)} rows can be rated, and a correlation needs {FEWEST_ROWS} or more."
        )
    if not np.ptp(asked.stimuli.truth[asked.axis][rows]):
        raise TooLittleData(
            f"All the rows to rate have one value under {asked.axis!r}. Raise limit."
        )
