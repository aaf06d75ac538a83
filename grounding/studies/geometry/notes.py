"""What a reader of a run's numbers should know about its design."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from grounding.runs.options import Record
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import FEWEST_FOR_CORRELATION, FEWEST_FOR_PROBE
from grounding.text.lists import first_few


def on_design(analysis: Analysis, limit: int | None) -> list[str]:
    """Whatever the analysis had to do otherwise than its settings suggest."""
    design, domain = analysis.design, analysis.design.rows.domain
    notes = []
    noun = "concepts" if domain.concept_ids else "names"
    total = len(set(domain.concept_ids.values()) if domain.concept_ids else domain.concepts)
    if limit and total > limit:
        notes.append(f"This is a seeded sample of {limit:,} of the {total:,} {noun}.")
    notes += [*_on_shared_points(design), *_on_folds(design), *_on_pairs(design)]
    if analysis.is_in_context and 0 < len(design.senses) < FEWEST_FOR_CORRELATION:
        notes.append(
            f"Only {len(design.senses)} words lie at several points, and testing the differences "
            f"within words needs {FEWEST_FOR_CORRELATION}."
        )
    return notes


def on_predictions(predictions: Sequence[Record]) -> list[str]:
    """Where they are, and which names got none."""
    notes = [
        f"predictions.csv places {len(predictions):,} names. Its intervals held 95% of the "
        "held-out concepts, and hold for new names that are like those."
    ]
    if unread := [repr(row["name"]) for row in predictions if None in row.values()]:
        notes.append(f"The model cannot read {len(unread):,} of them: {first_few(unread, most=5)}.")
    return notes


def _on_shared_points(design: Design) -> list[str]:
    concepts = design.concepts
    if concepts.domain.concept_ids or concepts.domain.doubt_on_points:
        return []
    units_at: dict[tuple[float, ...], set[int]] = {}
    for item, unit in zip(concepts.items, design.twins.tolist(), strict=True):
        units_at.setdefault(item.world, set()).add(unit)
    if apart := sum(len(units_at[item.world]) > 1 for item in concepts.items):
        return [
            f"The scale is coarse: {apart:,} names share so few points that they are not "
            "taken for synonyms, so the rule that holds those out together is dropped for them. "
            "If some are synonyms, the score is too high. Name their column with domain.concept."
        ]
    names, units = len(set(concepts.namesakes())), len(set(design.twins))
    if units < 0.8 * names:
        return [
            f"Names at one point may be synonyms, and are held out together. So these {names:,} "
            f"names count as {units:,} concepts."
        ]
    return []


def _on_folds(design: Design) -> list[str]:
    method, count = design.method, len(design.concepts.names)
    folds = design.folds.get("probe_r2")
    if design.concepts.domain.doubt_on_points:
        return []  # The domain's own notes say why there is no probe.
    if folds is None:
        return [
            f"These {len(set(design.twins))} concepts are too few for a probe, which needs "
            f"{FEWEST_FOR_PROBE} that can be told apart. The verdict rests on the similarity of "
            "distances."
        ]
    notes = []
    if method.hold_out != "concepts":
        shared = "word" if method.hold_out == "words" else "group"
        units = "groups" if method.hold_out == "groups" else "sets of names that share a word"
        notes.append(
            f"No test concept shares a {shared} with a training concept, which leaves a probe "
            f"{fmean(len(fold.train) for fold in folds.each):,.0f} of the {count:,} to train on. "
            f"Its intervals are over {len(np.unique(folds.units)):,} {units}, and not over "
            "concepts. Only the probe holds anything out."
        )
    if method.home_groups and not design.rows.domain.concept_ids:
        notes.append(
            "No column says which rows are one concept, so the probe may have seen a test row's "
            "translation. Name that column with domain.concept."
        )
    wants_new_groups = design.concepts.groups and method.hold_out == "concepts"
    if wants_new_groups and not method.home_groups and "probe_r2_new_groups" not in design.folds:
        notes.append(
            "Whole groups cannot be held out, since too little would be left to train on. To fit "
            "on some groups and test on the others, set train_on."
        )
    return notes


def _on_pairs(design: Design) -> list[str]:
    notes, count = [], len(design.concepts.names)
    if design.sample < count:
        notes.append(
            f"Similarity, neighbours and the permutation tests use a seeded sample of "
            f"{design.sample:,} of the {count:,} concepts."
        )
    if design.is_sparse:
        notes.append(
            f"The verdict rests on the {design.distances.pairs:,} rated pairs among these names. "
            "They are too few to tell each concept's nearest neighbours."
        )
    elif design.neighbours < design.method.neighbours:
        notes.append(
            f"With so few concepts, each one's {design.neighbours} nearest are compared, "
            f"and not {design.method.neighbours}."
        )
    return notes
