"""The geometry study: from names to states, to scores beside the baselines, to a verdict."""

import logging
from dataclasses import dataclass, fields, replace
from typing import ClassVar, get_args

import numpy as np

from grounding.errors import Refused, TooLittleData, require
from grounding.instruments.carriers import CARRIERS, Rows, check_carriers, columns_in
from grounding.instruments.controls import Controls
from grounding.instruments.fitted import FittedProbe, keep_probe
from grounding.instruments.probe import CrossValidation, cross_validate
from grounding.instruments.sample import FEWEST_CONCEPTS, Sample
from grounding.instruments.states import BASELINE_SOURCES, RowStates, read_rows, rows_of
from grounding.models.interface import LanguageModel, Pooling, Source
from grounding.models.representing import rehearse
from grounding.runs.digests import digest
from grounding.runs.facts import Identity
from grounding.runs.files import to_csv
from grounding.runs.folder import Result
from grounding.runs.options import Option, Record, added
from grounding.runs.planning import Work, seconds_of
from grounding.runs.study import Runtime, Study
from grounding.spaces.domain import Domain
from grounding.spaces.unrated import read_unrated
from grounding.studies.geometry import notes, tables
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.findings import verdict_record, without_untrained
from grounding.studies.geometry.method import FEWEST_FOR_PROBE, MEASURES, Method
from grounding.studies.geometry.outcome import Outcome

_BASIS = "The geometry analysis was just timed on one layer of random states, and on spelling."

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Geometry(Method, Study):
    """Is a domain's space in a model's hidden states? `Method` describes the other settings.

    Attributes:
        domain: The concepts and their true points.
        model: Any model that has the `represent` operation.
        carriers: Sentences with `{name}`, or any column, in them. A state is its mean over them.
        pooling: Whether to take the mean over a name's tokens, or its last token.
        limit: The most names to use, as a seeded sample.
        controls: Cheaper explanations: columns of the table, "frequency", or files of vectors.
        language: The names' language for "frequency", as a code or as the column that holds it.
        predict: A file of names without values, which a probe of all the concepts then places.
        untrained: Whether the baselines include the untrained copy, which takes half of the time.
        verdict_only: Whether to leave out the figures, and the measures that decide no verdict.
    """

    domain: Domain
    model: Option
    carriers: tuple[str, ...] = CARRIERS
    pooling: Pooling = "mean"
    limit: int | None = None
    controls: tuple[str, ...] | str | None = added(None)
    language: str = added("en")
    predict: str | None = added(None)
    untrained: bool = added(True)
    verdict_only: bool = added(False)

    protocol_version: ClassVar[int] = 3
    presenter: ClassVar[str] = "grounding.studies.geometry.presenter.GeometryPresenter"
    methods_writer: ClassVar[str] = "geometry"
    methods_data: ClassVar = {"similarity": MEASURES["rsa"]}
    can_rehearse: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (isinstance(self.model, LanguageModel) and self.model.supports("represent")):
            raise Refused(
                f"{self.model.title} gives no states. Use a transformers checkpoint (model=hf, "
                "or model=bert), word vectors (model=vectors) or an embeddings API (model=api)."
            )
        require(self.pooling in get_args(Pooling), "pooling must be mean or last.")
        check_carriers(self.carriers)
        if self.limit is not None and self.limit < FEWEST_CONCEPTS:
            raise TooLittleData(
                f"limit is {self.limit}, and study=geometry needs {FEWEST_CONCEPTS} concepts."
            )

    def preview(self) -> str:
        analysis, _, on_controls = self._plan()
        concepts = analysis.design.rows
        rows = rows_of(concepts, self.carriers)
        lines = ["".join(mention) for mention in rows.mentions()[rows.queries[0]]]
        lines += ["", f"concepts: {len(rows.names)}", f"axes: {concepts.target.points.shape[1]}"]
        lines.append(f"sentences: {len(set(rows.queries)) * len(self.carriers)}")
        on_design = notes.on_design(analysis, self.limit)
        return "\n".join([*lines, *concepts.notes(), *on_controls, *on_design])

    def rehearse(self, runtime: Runtime) -> None:
        assert runtime.planner
        analysis, _, _ = self._plan()
        rows = rows_of(analysis.design.rows, self.carriers)
        request = rows.request(self.pooling, self.seed)
        layers, width = rehearse(self._model, request, runtime, without=self._without)

        def trial() -> tuple[float, float, float]:
            shape = len(rows.names), width
            states = [np.random.default_rng(0).standard_normal(shape, np.float32)]
            return (
                seconds_of(lambda: analysis.spelling(rows.texts)),
                seconds_of(lambda: analysis.measure(states)),
                seconds_of(lambda: analysis.measure(states, test=True)),
            )

        method = [getattr(self, field.name) for field in fields(Method) if field.name != "seed"]
        sizes = len(rows.names), len(analysis.design.targets)
        design = repr([self.domain.title, *sizes, method, self.verdict_only])
        spelling, plain, tested = runtime.planner.timed((design, width), trial)
        seconds = {"model": layers * tested, "untrained": layers * plain, "embeddings": plain}
        total = spelling + sum(
            seconds[s] for s in self._model.state_sources if s not in self._without
        )
        runtime.planner.work.append(Work(seconds=total, basis=[_BASIS]))

    def run(self, runtime: Runtime) -> Result:
        planned, controls, on_controls = self._plan()  # What cannot work fails before any model.
        unrated, on_unrated = self._unrated(planned.design)
        states, design = self._read(planned.design.rows, runtime, self._without)
        concepts, rows = design.rows, rows_of(design.rows, self.carriers)
        analysis = replace(planned, design=design)
        log.info("Comparing %d concepts at %d layers", len(rows.names), len(states.layers["model"]))
        sources = controls.sources(concepts)
        outcome = Outcome(analysis, states.layers, rows.texts, sources, controls.titles)
        findings = without_untrained(outcome.findings) if self._without else outcome.findings
        files = {}
        if unrated:
            predictions = self._keep(states, design, runtime, outcome.model.probe).records(unrated)
            files["predictions.csv"] = to_csv(predictions)
            on_unrated += notes.on_predictions(predictions)
        sample = Sample.of(concepts.domain, self.seed, self.limit)
        return Result(
            items=outcome.items(rows.cells),
            metrics=outcome.metrics,
            findings=findings,
            tables=tables.tables_of(outcome),
            figures={} if self.verdict_only else self._figures(outcome, states),
            files=files,
            notes=[
                *concepts.notes(),
                *on_controls,
                *states.notes,
                *notes.on_design(analysis, self.limit),
                *on_unrated,
            ],
            facts={
                "verdict": verdict_record(findings),
                "axes": list(concepts.domain.axes_by_property),
                **({"levels": levels} if (levels := list(concepts.domain.level_of)) else {}),
                "controls": controls.titles,
                "train_on": self.home_groups,
                "distinct_concepts": len(set(concepts.concept_ids)),
                **outcome.facts,
                "problems": controls.left_out(sample),
            },
            identity=self._identity(runtime, concepts.domain, controls, unrated),
        )

    def fit(self, runtime: Runtime) -> FittedProbe:
        """A probe of all the concepts, or of those in `train_on`, without the baselines."""
        planned, _, _ = self._plan()
        _require_probe(planned.design, "fit_probe")
        return self._keep(*self._read(planned.design.rows, runtime, BASELINE_SOURCES), runtime)

    @property
    def _model(self) -> LanguageModel:
        assert isinstance(self.model, LanguageModel)
        return self.model

    @property
    def _without(self) -> tuple[Source, ...]:
        has_one = "untrained" in self._model.state_sources
        return ("untrained",) if has_one and not self.untrained else ()

    def _plan(self) -> tuple[Analysis, Controls, list[str]]:
        """The analysis if the model can read every name, the controls, and the notes on those."""
        domain = self.domain.with_repeats_averaged(columns_in(self.carriers))
        sample = Sample.of(domain, self.seed, self.limit)
        controls = Controls.read(sample.domain, self.controls, self.language)
        concepts, on_controls = controls.covered(sample)
        is_in_context = bool(columns_in(self.carriers))
        if is_in_context:
            rows_of(concepts, self.carriers).mentions()
        analysis = Analysis(
            Design(concepts, concepts.names, self), is_in_context, self.verdict_only
        )
        return analysis, controls, on_controls

    def _unrated(self, design: Design) -> tuple[Rows | None, list[str]]:
        if self.predict is None:
            return None, []
        _require_probe(design, "predict")
        read = read_unrated(self.predict, like=self.domain)
        rows = Rows.of(read.names, self.carriers, read.columns)
        rows.mentions()
        return rows, list(read.notes)

    def _read(
        self, concepts: Sample, runtime: Runtime, without: tuple[Source, ...]
    ) -> tuple[RowStates, Design]:
        """The states of the concepts that the model can read, and the design for those."""
        rows = rows_of(concepts, self.carriers)
        states = read_rows(self._model, rows, runtime, self.pooling, self.seed, without)
        return states, Design(concepts.at(states.places), states.readings, self)

    def _keep(
        self,
        states: RowStates,
        design: Design,
        runtime: Runtime,
        tested: CrossValidation | None = None,
    ) -> FittedProbe:
        _require_probe(design, "Predicting")
        layers = design.at_home(states.layers["model"])
        tested = tested or cross_validate(layers, design.concepts.target, design.folds["probe_r2"])
        return keep_probe(
            self._model, design.concepts, layers, tested, self.carriers, self.pooling, runtime
        )

    def _figures(self, outcome: Outcome, states: RowStates) -> Record:
        from grounding.studies.geometry import figures, maps  # Late: matplotlib is slow to import.

        design, title = outcome.design, f"{self.model.title} on {self.domain.title}"
        drawn = {"layers": figures.by_layer(outcome.by_layer, outcome.metrics, title)}
        if not design.concepts.domain.doubt_on_points:
            layers = states.layers["model"]
            drawn["space"] = maps.recovered_space(design.concepts, outcome.model, layers, title)
        return drawn

    def _identity(
        self, runtime: Runtime, domain: Domain, controls: Controls, unrated: Rows | None
    ) -> Identity:
        """The domain's checksum covers neither its other columns nor other files."""
        identity = self.identity(runtime)
        identity["inputs"] |= controls.checksums
        if columns_in(self.carriers):
            table = domain.item_columns
            identity["inputs"]["carriers"] = table.checksum(columns_in(self.carriers))
        if unrated:
            identity["inputs"]["predict"] = digest(unrated.queries)
        return identity


def _require_probe(design: Design, what: str) -> None:
    domain = design.concepts.domain
    require(not domain.doubt_on_points, f"{what} needs points. {domain.doubt_on_points}")
    require(
        design.folds,
        f"{what} needs a probe, and so {FEWEST_FOR_PROBE} concepts that can be told apart. "
        f"There are {len(set(design.twins))}.",
    )
