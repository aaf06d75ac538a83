"""The steering study: move a name's state along a direction, and see whether its rating follows."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from grounding.errors import Refused, TooLittleData, require
from grounding.instruments.carriers import CARRIERS, check_carriers
from grounding.instruments.controls import Controls
from grounding.instruments.rating.asking import requests_for
from grounding.instruments.rating.design import Design
from grounding.instruments.states import RUNG_SOURCES, RowStates, read_rows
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
from grounding.studies.steering.directions import KINDS, REFITS, Directions
from grounding.studies.steering.effects import SMALLEST
from grounding.studies.steering.outcome import Outcome
from grounding.studies.steering.plan import Plan
from grounding.studies.steering.rater import ModelRater, Task
from grounding.studies.steering.results import result_of
from grounding.studies.steering.roles import FEWEST_CONCEPTS, FEWEST_TESTED
from grounding.studies.steering.trials import Condition, Trials, few_of
from grounding.studies.steering.unedited import Unedited

_FEWEST_SHUFFLES = 20
# The depths of the layers that are tried by default. Above them, an answer has left the name.
_DEPTHS = (1 / 6, 2 / 6, 3 / 6, 4 / 6)

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Steering(Design, Study):
    """Does a model use the direction that a probe finds? `Design` describes the other settings.

    Attributes:
        domain: The concepts and people's values.
        model: A local causal model.
        layers: Those to choose among. Layer k is the input to block k. None takes four.
        dose: How far a state is moved, in standard deviations of the axis.
        limit: The most concepts to use in all, as a seeded sample.
        tested: How many of them are edited for the effect that is reported.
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
    limit: int | None = 600
    tested: int = 64
    shuffles: int = _FEWEST_SHUFFLES
    controls: tuple[str, ...] | str | None = None
    language: str = "en"
    carriers: tuple[str, ...] = CARRIERS
    verdict_only: bool = False

    presenter: ClassVar[str] = "grounding.studies.steering.presenter.SteeringPresenter"
    methods_writer: ClassVar[str] = "steering"
    methods_data: ClassVar = {"refits": REFITS, "smallest_effect": SMALLEST, "few_of": few_of}
    can_rehearse: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.model, LanguageModel) and self.model.supports("score_edited")):
            raise Refused(
                f"{self.model.title} cannot be steered: that takes a model which writes answers, "
                "and whose states can be changed on this machine. Use a causal checkpoint, such as "
                "model=gpt2 or model=hf."
            )
        if getattr(self.model, "thinking_tokens", 0):
            raise Refused("An edited model answers at once. Set model.thinking_tokens=0.")
        check_carriers(self.carriers)
        require(0 < self.dose < math.inf, "dose must be above 0. Both signs are always tried.")
        require(self.layers != (), "layers must name a layer or more, as in layers=[2,6].")
        require(self.tested >= FEWEST_TESTED, f"tested must be {FEWEST_TESTED} or more.")
        require(self.shuffles >= _FEWEST_SHUFFLES, f"shuffles must be {_FEWEST_SHUFFLES} or more.")
        if self.limit is not None and self.limit < FEWEST_CONCEPTS:
            raise TooLittleData(
                f"limit is {self.limit}, and steering needs {FEWEST_CONCEPTS} concepts or more."
            )

    def preview(self) -> str:
        plan, layers = self._plan(), self._layers(Runtime())
        requests = requests_for(self._model, plan.questionnaires(), self.seed)
        first, edits = requests[0], sum(self._edits_at(layers, plan).values())
        lines = [first.prefix + first.queries[0] + first.suffix, ""]
        lines.append(f"layers: {', '.join(map(str, layers))}")
        lines.append(f"edited queries for each axis whose ratings follow the truth: about {edits}")
        lines.append("The unedited queries:")
        return "\n".join([*lines, *preview(self._model, requests), *plan.notes])

    def rehearse(self, runtime: Runtime) -> None:
        plan, layers = self._plan(), self._layers(runtime)
        rater = ModelRater(self._model, plan, runtime)
        rater.unedited()
        request = plan.rows.request("mean", self.seed)
        _, width = rehearse(self._model, request, runtime, RUNG_SOURCES)
        tasks = {}
        for layer, count in self._edits_at(layers, plan).items():
            stand_ins = [Add(layer, np.zeros(width, np.float32))] * count
            for axis in plan.forms:
                tasks[axis, layer] = Task(axis, np.resize(plan.roles.tested, count), stand_ins)
        rater.edited(tasks)

    def run(self, runtime: Runtime) -> Result:
        plan, layers = self._plan(), self._layers(runtime)
        rater, outcomes = ModelRater(self._model, plan, runtime), {}
        for axis, rated in rater.unedited().items():
            unedited = Unedited(plan.truth[axis], rated, plan.roles_for(axis))
            outcomes[axis] = Outcome(axis, unedited, self.dose, layers)
        notes = list(runtime.facts["model_notes"])
        crossings: dict[Crossing, float] = {}
        if any(not outcome.unedited.obstacle for outcome in outcomes.values()):
            read = read_rows(self._model, plan.rows, runtime, seed=self.seed)
            plan = plan.as_read(read.places, read.readings)
            steered, crossings = self._steer(rater, plan, read, outcomes, layers)
            outcomes |= steered
            notes += read.notes
        title = f"{self.model.title} on {self.domain.title}"
        result = result_of(plan, list(outcomes.values()), crossings, title, not self.verdict_only)
        identity = self.identity(runtime)
        identity["inputs"] |= rater.plan.checksums
        return replace(result, notes=[*plan.notes, *notes], identity=identity)

    def _steer(
        self,
        rater: ModelRater,
        plan: Plan,
        read: RowStates,
        outcomes: Mapping[str, Outcome],
        layers: Sequence[int],
    ) -> tuple[dict[str, Outcome], dict[Crossing, float]]:
        """The outcomes of the axes that have ratings to move, and their crossings."""
        unedited_by_axis = {
            axis: replace(outcome.unedited, roles=plan.roles_for(axis))
            for axis, outcome in outcomes.items()
            if not outcome.unedited.obstacle
        }
        places = np.searchsorted(read.places, plan.roles.training)
        training = plan.training(self.shuffles)
        log.info("Fitting directions to %d concepts at %d layers", len(places), len(layers))
        directions = {n: Directions(read.layers["model"][n][places], training) for n in layers}
        trials = Trials(rater, unedited_by_axis, directions, self.dose)
        chosen, effects = trials.for_verdict(every_layer=not self.verdict_only)
        shown, crossings = {}, {}
        if not self.verdict_only:
            curves = [
                Condition(axis, layer, kind, self.dose * times)
                for axis, layer in chosen.items()
                for kind in KINDS
                for times in details.OTHER_DOSES
            ]
            effects |= trials.measure(curves)
            shown = details.swaps(trials, plan, chosen)
            crossings = details.crossings(trials, chosen) if len(outcomes) > 1 else {}
        steered = {
            axis: Outcome(
                axis, unedited, self.dose, layers, chosen[axis], effects, shown.get(axis, {})
            )
            for axis, unedited in unedited_by_axis.items()
        }
        return steered, crossings

    @property
    def _model(self) -> LanguageModel:
        assert isinstance(self.model, LanguageModel)
        return self.model

    def _plan(self) -> Plan:
        controls = Controls.read(self.domain, self.controls, self.language)
        return Plan(self, self.domain, controls, self.carriers, self.limit, self.tested)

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

    def _edits_at(self, layers: Sequence[int], plan: Plan) -> dict[int, int]:
        """About how many edits an axis takes at each layer, if the middle one is chosen."""
        roles, ways = plan.roles, 2 * len(KINDS)
        few = few_of(len(roles.tested))
        measuring = ways * (len(roles.tested) + few * (REFITS + self.shuffles))
        counts = dict.fromkeys(layers, ways * len(roles.choosing))
        middle = layers[(len(layers) - 1) // 2]
        for layer in [middle] if self.verdict_only else layers:
            counts[layer] += measuring
        if not self.verdict_only:
            across = 4 * details.ACROSS * (len(plan.forms) - 1)
            counts[middle] += measuring * len(details.OTHER_DOSES) + 3 * len(roles.tested) + across
        return counts
