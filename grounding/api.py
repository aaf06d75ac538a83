"""The Python interface, for notebooks and for a user's own options. It needs no Hydra.

What this module exports is public. The other modules may change between releases.
"""

from collections.abc import Sequence
from operator import index
from pathlib import Path
from typing import Literal

import numpy as np

from grounding.errors import GroundingError, Refused, require
from grounding.instruments import fitted
from grounding.instruments.arrays import Floats
from grounding.instruments.carriers import CARRIERS
from grounding.instruments.fitted import Columns, FittedProbe
from grounding.instruments.rating.asking import SAMPLES
from grounding.instruments.scores import probe_r2
from grounding.instruments.states import read_rows
from grounding.instruments.wording import Task, Wording
from grounding.models.answering import score_texts
from grounding.models.api.model import Api
from grounding.models.decoding import Beam, Decoding, Greedy, Nucleus, Pairs, Ranked
from grounding.models.interface import Answer, LanguageModel, Request, State
from grounding.models.local.causal import Causal
from grounding.models.local.in_memory import InMemory
from grounding.models.local.masked import Masked
from grounding.models.word_vectors import WordVectors
from grounding.report.frames import load_results
from grounding.report.methods.paragraphs import methods_of
from grounding.runs.execution import execute
from grounding.runs.findings import BaselineScore, Finding
from grounding.runs.folder import Result, Run
from grounding.runs.measures import Measures
from grounding.runs.options import as_config, forget_files
from grounding.runs.statistics import mean_of
from grounding.runs.study import Devices, Runtime, Study
from grounding.spaces.colour import Cielab, Colour, Xkcd
from grounding.spaces.domain import Domain, Item
from grounding.spaces.files.loaded import Loaded
from grounding.spaces.grids import Cardinal, Spatial
from grounding.spaces.matrix import Matrix
from grounding.spaces.norms import Norms, Objects, Sensorimotor
from grounding.spaces.object_colours import ObjectColours
from grounding.spaces.places import Places
from grounding.spaces.points import PointDomain
from grounding.spaces.shapes import Cities, Months, Pitch
from grounding.spaces.table import Table
from grounding.spaces.transforms import (
    Inverted,
    Original,
    Permuted,
    Random,
    Rotated,
    WorldTransform,
)
from grounding.studies.geometry.study import Geometry
from grounding.studies.mapping.baselines import (
    Baseline,
    BestConstant,
    Nearest,
    NearestAnchor,
    RandomDomain,
    RandomVocab,
    SharedWords,
    UnusedLabel,
)
from grounding.studies.mapping.metrics import Case, Distance, Exact, Metric, Paper, Substring
from grounding.studies.mapping.ratings import Ratings
from grounding.studies.mapping.splits import (
    Compositions,
    Fold,
    Split,
    Subspace,
    UnseenConcepts,
    UnseenWorlds,
    ZeroShot,
)
from grounding.studies.mapping.study import MappingStudy
from grounding.studies.ratings.study import RatingStudy
from grounding.studies.steering.study import Steering
from grounding.studies.thesis.base import DataStudy, Findings
from grounding.studies.thesis.datasets.base import Dataset

__all__ = [
    "Answer", "Api", "Baseline", "BaselineScore", "Beam", "BestConstant", "Cardinal", "Case",
    "Causal", "Cielab", "Cities", "Colour", "Compositions", "DataStudy", "Dataset", "Distance",
    "Domain", "Exact", "Finding", "Findings", "FittedProbe", "Fold", "Greedy", "GroundingError",
    "InMemory", "Inverted", "Item", "LanguageModel", "Loaded", "Masked", "Matrix", "Measures",
    "Metric", "Months", "Nearest", "NearestAnchor", "Norms", "Nucleus", "ObjectColours", "Objects",
    "Original", "Pairs", "Paper", "Permuted", "Pitch", "Places", "PointDomain", "Random",
    "RandomDomain",
    "RandomVocab", "Ranked", "Ratings", "Refused", "Request", "Result", "Rotated", "Run", "Runtime",
    "Sensorimotor", "SharedWords", "Spatial", "Split", "State", "Study", "Subspace", "Substring",
    "Table", "UnseenConcepts", "UnseenWorlds", "UnusedLabel", "WordVectors", "Wording",
    "WorldTransform", "Xkcd", "ZeroShot", "evaluate", "fit_probe", "load_probe", "load_results",
    "mean_of", "methods_of", "probe", "probe_r2", "rate", "score_texts", "states", "steer",
    "write_report",
]  # fmt: skip


def evaluate(
    model: LanguageModel | Baseline,
    domain: Domain | None = None,
    *,
    split: Split | None = None,
    world_transform: WorldTransform | None = None,
    decoding: Decoding | None = None,
    metric: Metric | None = None,
    seed: int = 0,
    prompts: int = 1,
    limit: int | None = None,
    overflow: Literal["refuse", "drop"] = "refuse",
    devices: Devices = "auto",
    out: str | Path = "results",
    task: Task = "name",
    shuffle_labels: bool = False,
    wording: Wording | None = None,
) -> Run:
    """Run the mapping experiment once, and return its folder.

    The arguments are the command line's keys, and each option that is left out is the command
    line's default: colours, unseen concepts, the original world, nucleus sampling and the paper's
    metrics. Results go to `out/runs`, and answers are cached in `out/cache`.
    """
    require(
        isinstance(model, LanguageModel | Baseline),
        f"Cannot evaluate a {type(model).__name__}. Give InMemory(model, tokenizer), "
        'Causal(name="HUB_ID_OR_FOLDER") or a baseline.',
    )
    study = MappingStudy(
        domain=domain or Colour(),
        split=split or UnseenConcepts(),
        world_transform=world_transform or Original(),
        model=model,
        decoding=decoding or Nucleus(),
        metric=metric or Paper(),
        seed=seed,
        prompts=prompts,
        limit=limit,
        overflow=overflow,
        task=task,
        shuffle_labels=shuffle_labels,
        wording=wording or Wording(),
    )
    return _execute(study, devices, out)


def probe(
    model: LanguageModel,
    domain: Domain | None = None,
    *,
    seed: int = 0,
    limit: int | None = None,
    carriers: Sequence[str] = CARRIERS,
    pooling: Literal["mean", "last"] = "mean",
    hold_out: Literal["concepts", "words", "groups"] = "concepts",
    folds: int = 5,
    permutations: int = 1000,
    neighbours: int = 10,
    sample: int = 2000,
    devices: Devices = "auto",
    out: str | Path = "results",
    controls: Sequence[str | Path] | None = None,
    language: str = "en",
    train_on: Sequence[str] | None = None,
    predict: str | Path | None = None,
    untrained: bool = True,
    verdict_only: bool = False,
) -> Run:
    """Run the geometry study once, and return its folder.

    The arguments are the keys of `study=geometry`, and the domain is colours by default. The
    scores are in `run.metrics`, and the verdict is in `run.facts["verdict"]`.
    """
    _require_states(model)
    study = Geometry(
        domain=domain or Colour(),
        model=model,
        seed=seed,
        limit=limit,
        carriers=_texts(carriers),
        pooling=pooling,
        hold_out=hold_out,
        folds=folds,
        permutations=permutations,
        neighbours=neighbours,
        sample=sample,
        controls=_texts(controls) or None,
        language=language,
        train_on=_texts(train_on) or None,
        predict=None if predict is None else str(predict),
        untrained=untrained,
        verdict_only=verdict_only,
    )
    return _execute(study, devices, out)


def rate(
    model: LanguageModel,
    domain: Domain | None = None,
    *,
    low_words: Sequence[str] | None = None,
    high_words: Sequence[str] | None = None,
    frames: Sequence[str] | None = None,
    question: str | None = None,
    instruction: str | None = None,
    scale: Sequence[int | float | str] | None = None,
    questions: str | Path | None = None,
    examples: int | None = None,
    prompts: int = 5,
    shuffle_labels: bool = False,
    samples: int = SAMPLES,
    limit: int | None = None,
    seed: int = 0,
    controls: Sequence[str | Path] | None = None,
    language: str = "en",
    predict: str | Path | None = None,
    verdict_only: bool = False,
    devices: Devices = "auto",
    out: str | Path = "results",
) -> Run:
    """Run the ratings study once, and return its folder.

    The arguments are the keys of `study=ratings`. Each rating is in `run.items`, and the verdict
    is in `run.facts["verdict"]`. With no domain, only the names in `predict` are rated.
    """
    if not isinstance(model, LanguageModel):
        raise Refused(
            f"Cannot ask a {type(model).__name__} for ratings. Give InMemory(model, tokenizer), "
            'Causal(name="HUB_ID_OR_FOLDER") or Api(name=...).'
        )
    require(not isinstance(scale, str), 'scale is a list of answers, such as ["bad", "good"].')
    study = RatingStudy(
        domain=domain,
        model=model,
        low_words=_if_given(low_words),
        high_words=_if_given(high_words),
        frames=_if_given(frames),
        question=question,
        instruction=instruction,
        scale=None if scale is None else tuple(scale),
        questions=None if questions is None else str(questions),
        examples=examples,
        prompts=prompts,
        shuffle_labels=shuffle_labels,
        samples=samples,
        verdict_only=verdict_only,
        limit=limit,
        seed=seed,
        controls=_texts(controls) or None,
        language=language,
        predict=None if predict is None else str(predict),
    )
    return _execute(study, devices, out)


def steer(
    model: LanguageModel,
    domain: Domain | None = None,
    *,
    layers: Sequence[int] | int | Literal["all"] | None = None,
    dose: float = 1.0,
    verdict_only: bool = False,
    limit: int | None = 1500,
    tested: int = 100,
    shuffles: int = 1000,
    controls: Sequence[str | Path] | None = None,
    language: str = "en",
    carriers: Sequence[str] = CARRIERS,
    low_words: Sequence[str] | None = None,
    high_words: Sequence[str] | None = None,
    frames: Sequence[str] | None = None,
    question: str | None = None,
    instruction: str | None = None,
    scale: Sequence[int | float | str] | None = None,
    questions: str | Path | None = None,
    examples: int | None = None,
    prompts: int = 1,
    shuffle_labels: bool = False,
    seed: int = 0,
    devices: Devices = "auto",
    out: str | Path = "results",
) -> Run:
    """Run the steering study once, and return its folder. The model itself is never changed.

    The arguments are the keys of `study=steering`, and the domain is the word norms by default.
    The effects are in `run.metrics`, and the verdict is in `run.facts["verdict"]`.
    """
    if not isinstance(model, LanguageModel):
        raise Refused(
            f"Cannot steer a {type(model).__name__}. Give InMemory(model, tokenizer) or "
            'Causal(name="HUB_ID_OR_FOLDER").'
        )
    require(not isinstance(scale, str), 'scale is a list of answers, such as ["bad", "good"].')
    if not (layers is None or isinstance(layers, int | str)):
        layers = tuple(map(index, layers))
    study = Steering(
        domain=domain or Norms(),
        model=model,
        layers=layers,
        dose=dose,
        verdict_only=verdict_only,
        limit=limit,
        tested=tested,
        shuffles=shuffles,
        controls=_texts(controls) or None,
        language=language,
        carriers=_texts(carriers),
        low_words=_if_given(low_words),
        high_words=_if_given(high_words),
        frames=_if_given(frames),
        question=question,
        instruction=instruction,
        scale=None if scale is None else tuple(scale),
        questions=None if questions is None else str(questions),
        examples=examples,
        prompts=prompts,
        shuffle_labels=shuffle_labels,
        seed=seed,
    )
    return _execute(study, devices, out)


def states(
    model: LanguageModel,
    names: Sequence[str],
    *,
    carriers: Sequence[str] = CARRIERS,
    pooling: Literal["mean", "last"] = "mean",
    columns: Columns | None = None,
    devices: Devices = "auto",
    out: str | Path = "results",
) -> Floats:
    """The names' states as the geometry study reads them: (names, layers, width).

    They are cached in `out/cache`, and are NaN for a name that the model cannot read. `columns`
    has a cell for each name in any column that the carriers name.
    """
    _require_states(model)
    require(pooling in ("mean", "last"), "pooling must be mean or last.")
    rows = fitted.rows_for(names, _texts(carriers), columns)
    read = read_rows(model, rows, _runtime(devices, out), pooling)
    readable = np.stack(list(read.layers["model"]), axis=1)
    found = np.full((len(rows.names), *readable.shape[1:]), np.nan, np.float32)
    found[read.places] = readable
    return found


def fit_probe(
    model: LanguageModel,
    domain: Domain | None = None,
    *,
    seed: int = 0,
    limit: int | None = None,
    carriers: Sequence[str] = CARRIERS,
    pooling: Literal["mean", "last"] = "mean",
    hold_out: Literal["concepts", "words", "groups"] = "concepts",
    folds: int = 5,
    train_on: Sequence[str] | None = None,
    devices: Devices = "auto",
    out: str | Path = "results",
) -> FittedProbe:
    """A probe of all the domain's concepts, which can `predict` new names and be saved.

    The arguments are those of `probe`. The folds give its R² and its prediction intervals.
    """
    _require_states(model)
    study = Geometry(
        domain=domain or Colour(),
        model=model,
        seed=seed,
        limit=limit,
        carriers=_texts(carriers),
        pooling=pooling,
        hold_out=hold_out,
        folds=folds,
        train_on=_texts(train_on),
    )
    forget_files(study.domain)
    return study.fit(_runtime(devices, out))


def load_probe(
    path: str | Path,
    model: LanguageModel,
    *,
    devices: Devices = "auto",
    out: str | Path = "results",
) -> FittedProbe:
    """A probe that was saved, with the model that it was fitted on."""
    _require_states(model)
    return fitted.load_probe(path, model, _runtime(devices, out))


def _require_states(model: object) -> None:
    if not (isinstance(model, LanguageModel) and model.supports("represent")):
        raise Refused(
            f"Cannot probe a {type(model).__name__}. Give InMemory(model, tokenizer), "
            'Causal(name="HUB_ID_OR_FOLDER"), WordVectors(path=...) or Api(name=...).'
        )


def _texts(given: Sequence[str | Path] | str | Path | None) -> tuple[str, ...]:
    """One text by itself is as good as a list of one."""
    return (str(given),) if isinstance(given, str | Path) else tuple(map(str, given or ()))


def _if_given(given: Sequence[str] | None) -> tuple[str, ...] | None:
    return None if given is None else _texts(given)


def _runtime(devices: Devices, out: str | Path) -> Runtime:
    return Runtime(Path(out).expanduser() / "cache", devices)


def _execute(study: Study, devices: Devices, out: str | Path) -> Run:
    settings = as_config(study)
    settings["study"] = {"_target_": settings.pop("_target_")}
    for option in study.options.values():
        forget_files(option)
    return execute(study, settings, settings, _runtime(devices, out), Path(out).expanduser())


def write_report(out: str | Path = "results", margin: float = 0.05) -> Path:
    """Write `out/report/index.html` from the runs in `out`, and return its path."""
    from grounding.report.page import writing  # Late: matplotlib is slow to import.

    return writing.write_report(out, margin)
