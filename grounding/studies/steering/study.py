"""The steering study: move a name's state along a direction, and see whether its rating follows."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from grounding.errors import Refused, TooLittleData, require
from grounding.instruments.carriers import CARRIERS, check_carriers, columns_in
from grounding.instruments.controls import Controls
from grounding.instruments.rating.answers import Answered, Rated, requests_of
from grounding.instruments.rating.design import Design
from grounding.instruments.states import BASELINE_SOURCES, RowStates, read_rows
from grounding.models.answering import editable_layers, preview
from grounding.models.edits import Add
from grounding.models.interface import LanguageModel
from grounding.models.representing import rehearse
from grounding.runs.folder import Result
from grounding.runs.options import Option
from grounding.runs.study import Runtime, Study
from grounding.spaces.domain import Domain
from grounding.studies.steering import details
from grounding.studies.steering.details import Crossing
from grounding.studies.steering.directions import Directions
from grounding.studies.steering.effects import MARGIN
from grounding.studies.steering.outcome import Outcome
from grounding.studies.steering.plan import Plan
from grounding.studies.steering.pooling import PooledTrials, PooledUnedited
from grounding.studies.steering.rater import Rater
from grounding.studies.steering.results import result_of
from grounding.studies.steering.roles import FEWEST_CONCEPTS, FEWEST_TESTED
from grounding.studies.steering.trials import (
    CONFIRMING,
    EDITED_SHUFFLES,
    REFITS,
    ByEdits,
    ByGradient,
    Trials,
)
from grounding.studies.steering.unedited import Unedited

_MOST_SHUFFLES = 100_000
# The depths of the layers that are tried by default. Above them, an answer has left the name.
_DEPTHS = (1 / 6, 2 / 6, 3 / 6, 4 / 6)

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Steering(Design, Study):
    """Does a model use the direction that a probe finds? `Design` describes the other settings.

    Attributes:
        domain: The concepts and people's values.
        model: A local causal or masked model.
        layers: Those to choose among. Layer k is the input to block k. None takes four.
        dose: How far a real edit moves a state, in standard deviations of the axis.
        limit: The most concepts to use in all, as a seeded sample.
        tested: How many of them the reported effect is measured on.
        shuffles: How many directions of each kind are fitted to shuffled values.
        controls: What the directions hold fixed: columns, "frequency", or files of vectors.
        language: The names' language for "frequency", as a code or as the column that holds it.
        carriers: The sentences in which the training concepts' states are read.
        verdict_only: Whether to compute no more than the verdict needs.
    """

    domain: Domain
    model: Option
    prompts: int = 1
    layers: tuple[int, ...] | int | Literal["all"] | None = None
    dose: float = 1.0
    limit: int | None = 1500
    tested: int = 100
    shuffles: int = 1000
    controls: tuple[str, ...] | str | None = None
    language: str = "en"
    carriers: tuple[str, ...] = CARRIERS
    verdict_only: bool = False

    protocol_version: ClassVar[int] = 3
    presenter: ClassVar[str] = "grounding.studies.steering.presenter.SteeringPresenter"
    methods_writer: ClassVar[str] = "steering"
    methods_data: ClassVar = {
        "refits": REFITS,
        "margin": MARGIN,
        "edited_shuffles": EDITED_SHUFFLES,
    }
    can_rehearse: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        operations = ("represent", "differentiate")
        if not (
            isinstance(self.model, LanguageModel) and all(map(self.model.supports, operations))
        ):
            raise Refused(
                f"{self.model.title} cannot be steered: that takes a model whose states can be "
                "changed on this machine, such as model=gpt2, model=bert or model=hf."
            )
        if getattr(self.model, "thinking_tokens", 0):
            raise Refused("An edited model answers at once. Set model.thinking_tokens=0.")
        check_carriers(self.carriers)
        require(0 < self.dose < math.inf, "dose must be above 0. Both signs are always tried.")
        require(self.layers != (), "layers must name a layer or more, as in layers=[2,6].")
        require(self.tested >= FEWEST_TESTED, f"tested must be {FEWEST_TESTED} or more.")
        require(
            EDITED_SHUFFLES <= self.shuffles <= _MOST_SHUFFLES,
            f"shuffles must be {EDITED_SHUFFLES} to {_MOST_SHUFFLES:,}.",
        )
        if self.limit is not None and self.limit < FEWEST_CONCEPTS:
            raise TooLittleData(
                f"limit is {self.limit}, and steering needs {FEWEST_CONCEPTS} concepts or more."
            )

    def preview(self) -> str:
        plan, layers = self._plan(), self._layers(Runtime())
        requests = requests_of(self._model, list(plan.unedited.values()), self.seed)
        first, axis = requests[0], next(iter(plan.asked))
        lines = [first.prefix + first.queries[0] + first.suffix, ""]
        lines.append(f"layers: {', '.join(map(str, layers))}")
        lines.append(f"gradients for each axis: {len(plan.cells(axis, plan.roles.held_out))}")
        lines.append("The unedited queries:")
        return "\n".join([*lines, *preview(self._model, requests), *plan.notes])

    def rehearse(self, runtime: Runtime) -> None:
        """As if every axis has ratings to move, and its gradient is confirmed at one layer."""
        plan, layers = self._plan(), self._layers(runtime)
        rater = Rater(self._model, plan, runtime)
        rater.unedited()
        _, width = rehearse(
            self._model,
            plan.rows.request("mean", self.seed, max(layers)),
            runtime,
            BASELINE_SOURCES,
        )
        rater.gradients(list(plan.asked), layers)
        stand_in = Add(layers[(len(layers) - 1) // 2], np.zeros(width, np.float32))
        for axis in plan.asked:
            roles = plan.roles_for(axis)
            concepts = np.tile(roles.first_tested(CONFIRMING), 2)
            if not self.verdict_only:
                at_doses = np.tile(concepts, len(details.DOSES))
                concepts = np.concatenate([at_doses, np.tile(roles.tested, 3)])
            rater.edited(axis, concepts, [stand_in] * len(concepts))

    def run(self, runtime: Runtime) -> Result:
        planned, layers = self._plan(), self._layers(runtime)
        plan, rated = planned, Rater(self._model, planned, runtime).unedited()
        outcomes = {
            name: self._unsteered(name, {a: _unedited(plan, rated[a]) for a in axes}, layers)
            for name, axes in plan.properties.items()
        }
        notes, crossings = list(runtime.facts.get("model_notes", ())), dict[Crossing, float]()
        if movable := [axis for axis in outcomes if not outcomes[axis].unedited.obstacle]:
            read = read_rows(self._model, plan.rows, runtime, seed=self.seed, depth=max(layers))
            plan, notes = plan.as_read(read.places, read.readings), [*notes, *read.notes]
            rater, directions = (
                Rater(self._model, plan, runtime),
                self._directions(plan, read, layers),
            )
            moved = {axis: rated[axis] for name in movable for axis in plan.properties[name]}
            trials = self._trials(rater, moved, directions)
            for axis in movable:
                each = trials.get(axis) or PooledTrials.of(
                    axis, [trials[level] for level in plan.properties[axis]]
                )
                outcome = each.outcome(every_layer=not self.verdict_only)
                outcomes[axis] = outcome if self.verdict_only else details.in_full(outcome, each)
            if len(outcomes) > 1 and not self.verdict_only:
                crossings = details.crossings(
                    {a: trials[a] for a in movable if a in trials}, outcomes
                )
        title = f"{self.model.title} on {self.domain.title}"
        result = result_of(plan, list(outcomes.values()), crossings, title, not self.verdict_only)
        identity = self.identity(runtime)
        identity["inputs"] |= planned.checksums
        return replace(result, notes=[*plan.notes, *notes], identity=identity)

    def _unsteered(
        self, name: str, by_axis: Mapping[str, Unedited], layers: Sequence[int]
    ) -> Outcome:
        if name in by_axis:
            return Outcome(name, by_axis[name], self.dose, layers)
        levels = [Outcome(axis, each, self.dose, layers) for axis, each in by_axis.items()]
        return Outcome(name, PooledUnedited.of(by_axis), self.dose, layers, levels=levels)

    def _directions(
        self, plan: Plan, read: RowStates, layers: Sequence[int]
    ) -> dict[int, Directions]:
        places = np.searchsorted(read.places, plan.roles.training)
        training = plan.training(self.shuffles)
        log.info("Fitting directions to %d concepts at %d layers", len(places), len(layers))
        return {n: Directions(read.layers["model"][n][places], training) for n in layers}

    def _trials(
        self, rater: Rater, rated: Mapping[str, Rated], directions: Mapping[int, Directions]
    ) -> dict[str, Trials]:
        trials, layers = {}, list(directions)
        for axis, gradients in rater.gradients(list(rated), layers).items():
            unedited = _unedited(rater.plan, rated[axis])
            gradient = ByGradient(gradients, unedited.roles.held_out, layers)
            edits = ByEdits(rater, axis, self.dose)
            trials[axis] = Trials(axis, unedited, directions, gradient, edits)
        return trials

    @property
    def _model(self) -> LanguageModel:
        assert isinstance(self.model, LanguageModel)
        return self.model

    def _plan(self) -> Plan:
        domain = self.domain.with_repeats_averaged([*self.columns_read, *columns_in(self.carriers)])
        controls = Controls.read(domain, self.controls, self.language)
        sizes, takes_contrasts = (self.limit, self.tested), self._model.takes_contrasts
        return Plan(self, domain, controls, self.carriers, *sizes, takes_contrasts)

    def _layers(self, runtime: Runtime) -> list[int]:
        count = editable_layers(self._model, runtime)
        if self.layers is None:
            return sorted({min(round(depth * count), count - 1) for depth in _DEPTHS})
        if self.layers == "all":
            return list(range(count))
        layers = [self.layers] if isinstance(self.layers, int) else sorted(set(self.layers))
        for layer in layers:
            if layer not in range(count):
                raise Refused(
                    f"{self.model.title} has no layer {layer} to edit. Layer k is the input to "
                    f"block k, so layers run from 0 to {count - 1}."
                )
        return layers


def _unedited(plan: Plan, rated: Rated) -> Unedited:
    axis = rated.asked.axis
    on_scales = rated.probabilities.sum(axis=-1) if isinstance(rated, Answered) else None
    return Unedited(plan.truth[axis], rated.ratings, rated.by_draw, on_scales, plan.roles_for(axis))
