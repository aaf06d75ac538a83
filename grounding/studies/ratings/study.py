"""The ratings study: ask a model about each concept, and compare its answers with people's."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from grounding.errors import Refused, TooLittleData, require
from grounding.instruments.controls import Controls
from grounding.instruments.rating.agreement import FEWEST_ROWS
from grounding.instruments.rating.angles import angles
from grounding.instruments.rating.answers import Answered, Rated, requests_of
from grounding.instruments.rating.asking import SAMPLES, Questionnaire
from grounding.instruments.rating.design import Design
from grounding.instruments.rating.scales import LEAST_ON_SCALE
from grounding.instruments.rating.stimuli import Stimuli
from grounding.instruments.sample import Sample
from grounding.models.answering import preview
from grounding.models.interface import LanguageModel
from grounding.runs.facts import Facts, Identity, Unanswered
from grounding.runs.files import to_csv
from grounding.runs.folder import Result
from grounding.runs.measures import Measures
from grounding.runs.options import Option, added
from grounding.runs.statistics import mean_of
from grounding.runs.study import Runtime, Study
from grounding.runs.verdicts import summary_of
from grounding.spaces.domain import Domain
from grounding.spaces.unrated import Unrated, read_unrated
from grounding.studies.ratings.explanations import Explanations
from grounding.studies.ratings.findings import MARGIN
from grounding.studies.ratings.outcome import Outcome
from grounding.studies.ratings.predictions import predictions_of
from grounding.studies.ratings.survey import Survey
from grounding.text.sentences import code_of, note

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class _Plan:
    survey: Survey
    explanations: Explanations | None
    unrated: Unrated | None
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class RatingStudy(Design, Study):
    """Do a model's own ratings follow people's? `Design` describes the other settings.

    Attributes:
        domain: The concepts or pairs, and people's values. With None, only `predict` is rated.
        limit: The most concepts or pairs to rate, as a seeded sample.
        samples: How many answers are drawn for each query, if the model gives no probabilities.
        controls: Cheaper explanations: columns of the table, "frequency", or files of vectors.
        language: The names' language for "frequency", as a code or as the column that holds it.
        predict: A file of names without values, which are rated too.
        verdict_only: Whether to leave out the figures.
    """

    domain: Domain | None = None
    model: Option
    limit: int | None = None
    samples: int = SAMPLES
    controls: tuple[str, ...] | str | None = None
    language: str = "en"
    predict: str | None = None
    verdict_only: bool = added(False)

    protocol_version: ClassVar[int] = 2
    presenter: ClassVar[str] = "grounding.studies.ratings.presenter.RatingsPresenter"
    methods_writer: ClassVar[str] = "ratings"
    methods_data: ClassVar = {"margin": MARGIN}
    can_rehearse: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.model, LanguageModel):
            raise Refused(f"{self.model.title} is no language model, so it cannot give ratings.")
        require(
            self.domain or self.predict,
            "study=ratings needs something to rate: a space with people's values, such as "
            "domain=norms, or a list of names, as predict=FILE.",
        )
        require(self.domain or not self.controls, "controls need a domain with people's values.")
        require(self.samples >= 1, "samples must be 1 or more.")
        if self.limit is not None and self.limit < FEWEST_ROWS:
            raise TooLittleData(f"limit is {self.limit}, and ratings need {FEWEST_ROWS} or more.")

    @property
    def title(self) -> str:
        return "ratings"

    @property
    def absent_from_yaml(self) -> frozenset[str]:
        return frozenset() if self.domain else frozenset({"domain"})

    def preview(self) -> str:
        plan = self._plan()
        requests = requests_of(self._model, plan.survey.everything, self.seed, self.samples)
        first, count = requests[0], sum(len(request.queries) for request in requests)
        lines = [first.prefix + first.queries[0] + first.suffix, ""]
        lines += [f"prompts: {len({r.prefix for r in requests})}", f"queries: {count}"]
        return "\n".join([*lines, *preview(self._model, requests), *plan.notes])

    def run(self, runtime: Runtime) -> Result:
        plan = self._plan()
        replies = plan.survey.put_to(self._model, runtime, self.seed, self.samples)
        runtime.end_rehearsal()
        outcome = Outcome(plan.explanations, plan.survey, replies) if plan.explanations else None
        unscored = replies.unscored
        result = self._scored(outcome) if outcome else _unscored(unscored)
        notes = [*plan.notes, *runtime.facts.get("model_notes", ()), *result.notes]
        if unscored:
            predictions = predictions_of(unscored, outcome)
            result.files = {"predictions.csv": to_csv(predictions)}
            result.items = result.items if outcome else predictions
            rated = sum(record["rating"] is not None for record in predictions)
            notes.append(note("ratings.notes.predictions", rated=rated, names=len(predictions)))
        on_scales = (each for each in plan.survey.main.values() if isinstance(each, Questionnaire))
        scales = [each.question.scale.answers for each in on_scales]
        facts: Facts = {
            "axes": list(plan.survey.main),
            "is_sampled": not all(map(self._model.weighs, scales)),
            **result.facts,
        }
        if not_asked := angles(self.domain):
            facts["not_asked"] = not_asked
        main = replies.scored or unscored
        if counts := {a: each.unanswered for a, each in main.items() if isinstance(each, Answered)}:
            facts["unanswered"] = counts
            notes += _on_unanswered(counts)
        return replace(
            result,
            notes=notes,
            facts=facts,
            prompts=plan.survey.prompt_records(),
            identity=self._identity(plan, runtime),
        )

    @property
    def _model(self) -> LanguageModel:
        assert isinstance(self.model, LanguageModel)
        return self.model

    def _plan(self) -> _Plan:
        listed = read_unrated(self.predict, like=self.domain) if self.predict else None
        unrated = Stimuli.unrated(listed) if listed else None
        notes = list(listed.notes) if listed else []
        takes_contrasts = self._model.takes_contrasts
        if self.domain is None:
            explanations, survey = None, Survey(self, None, None, [], takes_contrasts, unrated)
        else:
            domain = self.domain.with_repeats_averaged(self.columns_read)
            rated = Stimuli.of(domain)
            if unrated and rated.are_pairs:
                raise Refused("predict takes single names, and domain=matrix rates pairs.")
            controls = Controls.read(domain, self.controls, self.language)
            explanations = Explanations(domain, rated, controls, self.seed, self.limit)
            covered, on_controls = explanations.covered
            rows = list(filter(set(covered).__contains__, rated.sample(self.seed, self.limit)))
            survey = Survey(self, domain, rated, rows, takes_contrasts, unrated)
            if len(rows) < (needed := FEWEST_ROWS * (1 + len(controls.values))):
                raise TooLittleData(
                    f"These controls would fit any ratings of {len(rows)} rows. Rate {needed} or "
                    "more, or give fewer controls."
                )
            notes = [*_on_domain(domain), *on_controls, *notes]
        return _Plan(survey, explanations, listed, [*notes, *survey.notes()])

    def _scored(self, outcome: Outcome) -> Result:
        domain = outcome.explanations.domain
        return Result(
            items=outcome.items,
            metrics=outcome.metrics,
            findings=outcome.findings,
            tables=outcome.tables(),
            figures={} if self.verdict_only else self._figures(outcome),
            notes=outcome.notes(),
            facts={
                "axes": list(outcome.properties),
                **({"levels": list(domain.level_of)} if domain.level_of else {}),
                "verdict": summary_of(outcome.findings),
                "problems": outcome.explanations.controls.left_out(Sample.of(domain)),
            },
        )

    def _figures(self, outcome: Outcome) -> dict[str, "Figure"]:
        from grounding.studies.ratings import figure  # Late: matplotlib is slow to import.

        title = f"{self.model.title} on {outcome.explanations.domain.title}"
        figures = {"ratings": figure.against_people(outcome, title)} if outcome.items else {}
        if outcome.across_axes:
            figures["questions"] = figure.questions_against_properties(outcome.across_axes, title)
        return figures

    def _identity(self, plan: _Plan, runtime: Runtime) -> Identity:
        """The domain's checksum covers neither its other columns nor other files."""
        identity = self.identity(runtime)
        identity["inputs"]["wording"] = plan.survey.checksum
        if plan.explanations:
            identity["inputs"] |= plan.explanations.controls.checksums
        if plan.unrated:
            identity["inputs"]["predict"] = plan.unrated.checksum
        return identity


def _on_domain(domain: Domain) -> list[str]:
    """A matrix's pairs are rated as they are, so nothing on its scaled points applies."""
    notes = Sample.of(domain).notes()
    if domain.rated_pairs is None:
        return notes
    on_points = ("spaces.scaling", "spaces.from_similarities")
    return [n for n in notes if n != domain.doubt_on_points and code_of(n) not in on_points]


def _on_unanswered(counts: dict[str, Unanswered]) -> list[str]:
    return [
        note(f"ratings.notes.queries_{kind}", axis=axis, count=count, queries=own["queries"])
        for axis, own in counts.items()
        for kind, count in (("off_scale", own["off_scale"]), ("unsettled", own["unsettled"]))
        if count
    ]


def _unscored(unscored: dict[str, Rated]) -> Result:
    """With no values to compare with, all that can be said is whether the model answered."""
    table, metrics = Measures("Ratings without people's values", "axis"), {}
    notes = [note("ratings.notes.unscored")]
    for axis, rated in unscored.items():
        own = {"rated": mean_of((~np.isnan(rated.ratings.mean)).tolist(), rated.asked.rows)}
        if isinstance(rated, Answered):
            own = {"on_scale": rated.on_scale}
            if (rated.on_scale["value"] or 0) < LEAST_ON_SCALE:
                question = rated.asked.question.text
                notes.append(note("ratings.notes.unscored_off_scale", question=question))
        for key, share in own.items():
            table.add(axis or "rating", key.replace("_", " "), share)
            metrics[f"{axis}/{key}" if len(unscored) > 1 else key] = share
    return Result(items=[], metrics=metrics, tables=[table], notes=notes)
