"""The probe in one call, for a study of the user's own."""

from collections.abc import Sequence

from grounding.instruments.carriers import CARRIERS, columns_in
from grounding.instruments.folds import unit_folds
from grounding.instruments.probe import cross_validate
from grounding.instruments.sample import Sample
from grounding.instruments.states import read_rows, rows_of
from grounding.models.interface import LanguageModel
from grounding.runs.statistics import Interval
from grounding.runs.study import Runtime
from grounding.spaces.domain import Domain


def probe_r2(
    model: LanguageModel,
    domain: Domain,
    runtime: Runtime,
    *,
    carriers: Sequence[str] = CARRIERS,
    seed: int = 0,
    limit: int | None = None,
) -> Interval:
    """The R² of the geometry study's probe on held-out concepts. The states are cached."""
    sample = Sample.of(domain.with_repeats_averaged(columns_in(carriers)), seed, limit)
    states = read_rows(model, rows_of(sample, carriers), runtime, seed=seed)
    concepts = sample.at(states.places)
    folds = unit_folds(concepts.twins(states.readings))
    return cross_validate(states.layers["model"], concepts.target, folds).interval
