"""A run's concepts, their roles and their questions: all that needs no model."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import reduce

import numpy as np

from grounding.errors import Refused, TooLittleData, require
from grounding.instruments.arrays import Floats, Indices, standardised
from grounding.instruments.carriers import columns_in
from grounding.instruments.controls import Controls
from grounding.instruments.folds import shuffles
from grounding.instruments.rating.agreement import FEWEST_ROWS
from grounding.instruments.rating.answers import Asked, asked_about
from grounding.instruments.rating.contrasts import FramedRows
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.forms import Query
from grounding.instruments.rating.levels import alike_levels
from grounding.instruments.rating.stimuli import Stimuli
from grounding.instruments.rating.wording import on_wording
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
        asked: By axis, its contrast or its question about all the concepts.
        properties: Each property's axes. A category has one for each level.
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
        takes_contrasts: bool,
    ) -> None:
        self.controls, self.seed = controls, design.seed
        stimuli = Stimuli.of(domain)
        if stimuli.are_pairs:
            raise Refused("Steering needs a value for each name, and a matrix has them for pairs.")
        ways = design.asking(domain, stimuli, takes_contrasts)
        asked = {axis: asked_about(way, design, stimuli, (), axis) for axis, way in ways.items()}
        forms = [form for each in asked.values() for form in each.forms]
        sample = Sample.of(domain, design.seed, limit)
        covered, notes = controls.covered(sample)
        self.left_out = controls.left_out(sample)
        fits = [all(form.fits(row) for form in forms) for row in covered.indices]
        self.concepts = concepts = covered.at(np.flatnonzero(fits))
        if lacking := fits.count(False):
            notes.append(note("steering.notes.lacking", rows=lacking))
        ties = (concepts.twins(), concepts.namesakes()) if any(fits) else (np.arange(0),) * 2
        self.roles = Roles.deal(*ties, tested)
        absent = self._absent_levels(stimuli)
        if absent:
            notes.append(note("spaces.absent_levels", levels=sorted(absent)))
        asked = {axis: each for axis, each in asked.items() if axis not in absent}
        self.properties = {
            name: own
            for name, axes in concepts.domain.axes_by_property.items()
            if (own := [axis for axis in axes if axis in asked])
        }
        self.asked = {axis: replace(each, rows=concepts.indices) for axis, each in asked.items()}
        self._notes = [*concepts.notes(), *notes, *on_wording(domain, self.asked)]
        self.values = {axis: stimuli.truth[axis][concepts.indices] for axis in asked}
        self.truth = {axis: (v - v.mean()) / (v.std() or 1) for axis, v in self.values.items()}
        self._check()
        self.rows = rows_of(concepts, carriers)
        self.rows.mentions()  # Faulty carriers fail before any work.

    @property
    def checksums(self) -> dict[str, str]:
        """Of what decides a result, and is neither a setting nor in the domain's own checksum."""
        columns = [c for each in self.asked.values() for form in each.forms for c in form.columns]
        cells = self.concepts.domain.item_columns.checksum(columns + columns_in(self.rows.carriers))
        return {"wording": digest([self.prompt_records(), cells])} | self.controls.checksums

    @property
    def counts(self) -> dict[str, list[int]]:
        """How many concepts have each role. Those that are asked about differ by axis."""
        roles, askable = self.roles, list(map(self._askable, self.asked))
        asked = {"choosing": roles.choosing, "tested": roles.tested, "rated": roles.rated}
        return {"all": [len(roles.units)], "training": [len(roles.training)]} | {
            role: [len(np.intersect1d(concepts, own)) for own in askable]
            for role, concepts in asked.items()
        }

    @property
    def notes(self) -> list[str]:
        """What a reader should know of all this."""
        return [*self._notes, note("steering.notes.roles", **self.counts)]

    @property
    def unedited(self) -> dict[str, Asked]:
        """Every axis's question about the concepts that are rated with no edit."""
        rows = self.concepts.at(self.roles.rated).indices
        return {axis: replace(each, rows=rows) for axis, each in self.asked.items()}

    def draws(self, axis: str) -> int:
        """How many frames or prompts the axis has."""
        asked = self.asked[axis]
        return len(asked.forms if isinstance(asked, FramedRows) else asked.prompts)

    def query(self, axis: str, draw: int, concept: int) -> Query:
        """The text about one concept, in one frame or after one prompt."""
        asked = self.asked[axis]
        form = asked.forms[draw if isinstance(asked, FramedRows) else 0]
        return form.queries(self.concepts.indices[concept])[0]

    def cells(self, axis: str, concepts: Indices) -> list[tuple[int, int, Query]]:
        """Where these concepts are steered: the draw, the place among them, and the text."""
        return [
            (draw, place, self.query(axis, draw, concept))
            for draw in range(self.draws(axis))
            for place, concept in enumerate(concepts)
            if self._is_steered(axis, draw, concept)
        ]

    def roles_for(self, axis: str) -> Roles:
        """No concept is edited that is an example in each prompt of the axis or a sibling."""
        axes = next(axes for axes in self.properties.values() if axis in axes)
        # A contrast has no examples, so one level's concepts are those of all.
        axes = [
            other
            for other in axes
            if other == axis or not isinstance(self.asked[other], FramedRows)
        ]
        return self.roles.editing_only(reduce(np.intersect1d, map(self._askable, axes)))

    def caveats_on(self, axis: str) -> Iterator[Caveat]:
        """Why an edit in this axis's question could miss what the model uses, or show less."""
        asked, tested = self.asked[axis], self.roles_for(axis).tested
        queries = [query for _, _, query in self.cells(axis, tested)]
        has_prefix = not isinstance(asked, FramedRows) and bool(asked.prompts[0].prefix)
        if not has_prefix and not all(query.start for query in queries):
            yield Caveat("steering.name_opens_input", kind="bars no")
        if sum(text.count(text[start:end]) > 1 for text, start, end in queries) > len(queries) / 2:
            yield Caveat("steering.name_twice", kind="bars no")
        if not isinstance(asked, FramedRows) and asked.unnamed:
            yield Caveat("steering.with_examples", kind="on yes")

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
        """Each frame or prompt with one tested concept's query, for `prompts.jsonl`."""
        return [
            record
            for axis, each in self.asked.items()
            for record in replace(
                each, rows=self.concepts.at(self.roles_for(axis).tested).indices
            ).records()
        ]

    def _absent_levels(self, stimuli: Stimuli) -> set[str]:
        """Those with no case to fit a direction to, or none to compare ratings with."""
        absent = set[str]()
        for concepts in (self.roles.training, self.roles.rated):
            rows = self.concepts.at(concepts).indices
            truth = {axis: values[rows] for axis, values in stimuli.truth.items()}
            absent |= alike_levels(self.concepts.domain.level_of, truth)
        return absent

    def _is_steered(self, axis: str, draw: int, concept: int) -> bool:
        asked = self.asked[axis]
        if isinstance(asked, FramedRows):
            # The frames take turns. More of them for each concept hardly narrow an interval.
            return bool(draw == self.roles.units[concept] % len(asked.forms))
        return asked.prompts[draw].may_ask(asked.stimuli, self.concepts.indices[concept])

    def _askable(self, axis: str) -> Indices:
        draws, concepts = range(self.draws(axis)), range(len(self.concepts.indices))
        return np.flatnonzero([any(self._is_steered(axis, d, c) for d in draws) for c in concepts])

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
