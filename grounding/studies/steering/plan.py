"""A run's concepts, their roles and their questions: all that needs no model."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from grounding.errors import Refused, TooLittleData, require
from grounding.instruments.arrays import Floats, Indices, standardised
from grounding.instruments.carriers import columns_in
from grounding.instruments.controls import Controls
from grounding.instruments.folds import shuffles
from grounding.instruments.rating.agreement import FEWEST_ROWS
from grounding.instruments.rating.asking import Questionnaire
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.prompts import Form, Query
from grounding.instruments.rating.questions import on_questions
from grounding.instruments.rating.stimuli import Stimuli
from grounding.instruments.sample import Sample
from grounding.instruments.states import rows_of
from grounding.runs.digests import digest
from grounding.runs.findings import Caveat
from grounding.runs.options import Record
from grounding.spaces.domain import Domain
from grounding.studies.steering.directions import Training, residuals
from grounding.studies.steering.roles import Roles
from grounding.text.sentences import note

_FEWEST_BEYOND_CONTROLS = 20  # Training concepts, beyond one for each column of the controls.


class Plan:
    """It refuses a design that cannot work.

    Attributes:
        forms, prompts: By axis.
        values: People's values for the concepts, by axis.
        truth: The same in standard deviations.
        rows: The concepts as the carriers hold them.
    """

    def __init__(
        self,
        design: Design,
        domain: Domain,
        controls: Controls,
        carriers: Sequence[str],
        limit: int | None,
        tested: int,
    ) -> None:
        self.controls, self.seed = controls, design.seed
        stimuli = Stimuli.of(domain)
        if stimuli.are_pairs:
            raise Refused("Steering needs a value for each name, and a matrix has them for pairs.")
        questions = {axis: main for axis, (main, *_) in design.wordings(domain, stimuli).items()}
        self.forms = {axis: Form(question, stimuli) for axis, question in questions.items()}
        sample = Sample.of(domain, design.seed, limit)
        covered, notes = controls.covered(sample)
        self.left_out = controls.left_out(sample)
        fits = [all(form.fits(row) for form in self.forms.values()) for row in covered.indices]
        self.concepts = concepts = covered.at(np.flatnonzero(fits))
        if lacking := fits.count(False):
            notes.append(note("steering.notes.lacking", rows=lacking))
        self.roles = Roles.deal(concepts.namesakes() if any(fits) else np.arange(0), tested)
        self._notes = [*concepts.notes(), *notes, *on_questions(domain, questions)]
        self.prompts = {axis: design.draw(form, axis) for axis, form in self.forms.items()}
        self.values = {axis: stimuli.truth[axis][concepts.indices] for axis in questions}
        self.truth = {axis: (v - v.mean()) / (v.std() or 1) for axis, v in self.values.items()}
        self._check()
        self.rows = rows_of(concepts, carriers)
        self.rows.mentions()  # Faulty carriers fail before any work.

    @property
    def checksums(self) -> dict[str, str]:
        """Of what decides a result, and is neither a setting nor in the domain's own checksum."""
        columns = [column for form in self.forms.values() for column in form.columns]
        cells = self.concepts.domain.item_columns.checksum(columns + columns_in(self.rows.carriers))
        return {"wording": digest([self.prompt_records(), cells])} | self.controls.checksums

    @property
    def counts(self) -> dict[str, list[int]]:
        """How many concepts have each role. Those that are asked about differ by axis."""
        roles, askable = self.roles, list(map(self._askable, self.forms))
        asked = {"choosing": roles.choosing, "tested": roles.tested, "rated": roles.rated}
        return {"all": [len(roles.units)], "training": [len(roles.training)]} | {
            role: [len(np.intersect1d(concepts, own)) for own in askable]
            for role, concepts in asked.items()
        }

    @property
    def notes(self) -> list[str]:
        """What a reader should know of all this."""
        return [*self._notes, note("steering.notes.roles", **self.counts)]

    def query(self, axis: str, concept: int) -> Query:
        """The question about one concept."""
        return self.forms[axis].queries(self.concepts.indices[concept])[0]

    def questionnaires(self) -> list[Questionnaire]:
        """Every axis's question about the concepts that are rated with no edit."""
        rows = self.concepts.at(self.roles.rated).indices
        return [Questionnaire(form, self.prompts[axis], rows) for axis, form in self.forms.items()]

    def roles_for(self, axis: str) -> Roles:
        """No concept is edited that is an example in each of the axis's prompts."""
        return self.roles.editing_only(self._askable(axis))

    def caveat_on(self, axis: str) -> Caveat | None:
        """Why an edit in this axis's question could miss what the model uses, if it could."""
        queries = [self.query(axis, concept) for concept in self.roles.tested]
        if not self.prompts[axis][0].prefix and not queries[0].start:
            return Caveat("steering.name_opens_input", kind="bars no")
        repeats = sum(text.count(text[start:end]) > 1 for text, start, end in queries)
        if repeats > len(queries) / 2:
            return Caveat("steering.name_twice", kind="bars no")
        return None

    def as_read(self, places: Sequence[int], readings: Sequence[str]) -> "Plan":
        """With only the names that a model reads. None trains that it reads as a held-out one."""
        roles = self.roles.editing_only(np.array(places))
        reading_of = dict(zip(places, readings, strict=True))
        held_out = {reading_of[concept] for concept in [*roles.tested, *roles.choosing]}
        training = [c for c in roles.training if c in reading_of and reading_of[c] not in held_out]
        plan = copy(self)
        plan.roles = replace(roles, training=np.array(training, dtype=np.intp))
        plan._check()
        return plan

    def training(self, count: int) -> Training:
        """The training concepts' values, with `count` shuffles."""
        concepts = self.roles.training
        units = self.roles.units[concepts]
        orders = shuffles(units, count, np.random.default_rng(self.seed))[1:]
        truth = {axis: values[concepts] for axis, values in self.truth.items()}
        return Training(truth, self._controls_of(concepts), units, orders)

    def prompt_records(self) -> list[Record]:
        """Each prompt with one query, for `prompts.jsonl`."""
        records = []
        for axis, prompts in self.prompts.items():
            concept = self.roles_for(axis).tested[0]
            name, query = self.concepts.names[concept], self.query(axis, concept).text
            records += [prompt.record(axis, n, name, query) for n, prompt in enumerate(prompts)]
        return records

    def _askable(self, axis: str) -> Indices:
        stimuli, prompts = self.forms[axis].stimuli, self.prompts[axis]
        askable = [any(p.may_ask(stimuli, row) for p in prompts) for row in self.concepts.indices]
        return np.flatnonzero(askable)

    def _controls_of(self, concepts: Indices) -> Floats:
        sources = self.controls.sources(self.concepts.at(concepts))
        columns = np.hstack([np.empty((len(concepts), 0)), *sources])
        return standardised(columns, columns)

    def _check(self) -> None:
        training = self.roles.training
        controls = self._controls_of(training)
        columns = controls.shape[1]
        if len(training) < (needed := columns + _FEWEST_BEYOND_CONTROLS):
            raise TooLittleData(
                f"{len(training)} concepts are left to fit the directions, and that takes {needed} "
                f"with {columns} columns of controls. Raise limit, or give fewer controls."
            )
        for axis, values in self.truth.items():
            roles = self.roles_for(axis)
            if len(roles.tested) < FEWEST_ROWS or len(roles.choosing) < 2:
                raise TooLittleData(
                    f"Only {len(roles.tested) + len(roles.choosing)} held-out concepts are left to "
                    f"edit for {axis}. The others are examples, or cannot be read. Lower examples."
                )
            if not np.ptp(values[training]):
                raise TooLittleData(
                    f"All the training concepts have one value of {axis}. Raise limit."
                )
            require(
                residuals(values[training, None], controls).any(),
                f"The controls determine {axis}, so no direction can hold them fixed. Take out "
                "the one that repeats it.",
            )
