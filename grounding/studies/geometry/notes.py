"""What a reader of a run's numbers should know about its design."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from grounding.runs.options import Record
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import FEWEST_FOR_CORRELATION, FEWEST_FOR_PROBE
from grounding.text.sentences import note


def on_design(analysis: Analysis, limit: int | None) -> list[str]:
    """Whatever the analysis had to do otherwise than its settings suggest."""
    design, domain = analysis.design, analysis.design.rows.domain
    notes = []
    noun = "concepts" if domain.concept_ids else "names"
    total = len(set(domain.concept_ids.values()) if domain.concept_ids else domain.concepts)
    if limit and total > limit:
        notes.append(_note("sample", limit=limit, total=total, noun=noun))
    notes += [*_on_inflections(design), *_on_folds(design), *_on_pairs(analysis)]
    varying = {place for own in design.concepts.varying_axes.values() for place in own}
    if absent := [
        a for n, a in enumerate(domain.axes) if a in domain.level_of and n not in varying
    ]:
        notes.append(note("spaces.absent_levels", levels=absent))
    if analysis.is_in_context and 0 < len(design.senses) < FEWEST_FOR_CORRELATION:
        notes.append(_note("few_senses", words=len(design.senses), needed=FEWEST_FOR_CORRELATION))
    return notes


def on_predictions(predictions: Sequence[Record]) -> list[str]:
    """Where they are, and which names got none."""
    notes = [_note("predictions", names=len(predictions))]
    if unread := [row["name"] for row in predictions if None in row.values()]:
        notes.append(_note("unread", names=unread))
    return notes


def _on_inflections(design: Design) -> list[str]:
    names, words = (len(set(units)) for units in (design.rows.namesakes(), design.rows.twins()))
    return [_note("inflections", names=names, words=words)] if words < 0.8 * names else []


def _on_folds(design: Design) -> list[str]:
    method, folds = design.method, design.folds.get("probe_r2")
    if design.concepts.domain.doubt_on_points:
        return []  # The domain's own notes say why there is no probe.
    if folds is None:
        return [_note("no_probe", concepts=len(set(design.twins)), needed=FEWEST_FOR_PROBE)]
    notes = []
    if method.hold_out != "concepts":
        sizes = {
            "concepts": len(design.concepts.names),
            "training": fmean(len(fold.train) for fold in folds.each),
            "units": len(np.unique(folds.units)),
        }
        notes.append(_note("held_out", hold_out=method.hold_out, **sizes))
    wants_new_groups = design.concepts.groups and method.hold_out == "concepts"
    if wants_new_groups and not method.home_groups and "probe_r2_new_groups" not in design.folds:
        notes.append(_note("no_new_groups"))
    return notes


def _on_pairs(analysis: Analysis) -> list[str]:
    design = analysis.design
    notes, count = [], len(design.concepts.names)
    if design.sample < count:
        notes.append(_note("sampled_pairs", sample=design.sample, concepts=count))
    if design.is_sparse:
        notes.append(_note("sparse_pairs", pairs=design.distances.pairs))
    elif not analysis.probes_only and design.neighbours < (wanted := design.method.neighbours):
        notes.append(_note("few_neighbours", compared=design.neighbours, wanted=wanted))
    return notes


def _note(key: str, **figures: Any) -> str:
    return note(f"geometry.notes.{key}", **figures)
