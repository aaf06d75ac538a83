"""From a sample of concepts to the states of those that a model can read."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from grounding.errors import GroundingError, require
from grounding.instruments.arrays import Floats
from grounding.instruments.carriers import Rows, columns_in
from grounding.instruments.sample import Sample
from grounding.models.interface import LanguageModel, Pooling, Source
from grounding.models.representing import represent
from grounding.runs.grouping import group_by
from grounding.runs.study import Runtime
from grounding.spaces.item_columns import ItemColumns
from grounding.text.sentences import note

# What a model gives for the baselines, besides its own states.
BASELINE_SOURCES: tuple[Source, ...] = ("untrained", "embeddings")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RowStates:
    """The states of the rows that a model can read.

    Attributes:
        places: Which of the rows those are.
        readings: What the model read of each, such as its tokens.
        layers: For "model" and any other source, a (rows, width) array for each layer.
        notes: On the names that it cannot read, or cannot tell apart.
    """

    places: list[int]
    readings: list[str]
    layers: Mapping[str, Sequence[Floats]]
    notes: list[str]


def rows_of(concepts: Sample, carriers: Sequence[str]) -> Rows:
    """The concepts' names, with their cells for the context sentences."""
    axes = {axis.casefold() for axis in concepts.domain.axes}
    for column in columns_in(carriers):
        require(
            column.casefold() not in axes,
            f"A context sentence names the column {column!r}, which is one of the coordinates, and "
            "so gives the answer away. Name the others in domain.coordinates.",
        )
    # Published norms read their file again for its other columns, which is slow.
    table = concepts.domain.item_columns if columns_in(carriers) else ItemColumns()
    return Rows.of(concepts.names, carriers, table, concepts.indices)


def read_rows(
    model: LanguageModel,
    rows: Rows,
    runtime: Runtime,
    pooling: Pooling = "mean",
    seed: int = 0,
    without: Collection[Source] = BASELINE_SOURCES,
    depth: int | None = None,
) -> RowStates:
    """The rows' states, through the cache. By default they are the model's alone, at all layers."""
    states = represent(model, rows.request(pooling, seed, depth), runtime, without=without)
    reads_carriers = runtime.facts.get("reads_carriers", True)
    require(
        reads_carriers or not columns_in(rows.carriers),
        f"{model.title} gives one vector for each name and reads no sentence, so carriers cannot "
        "name a column. Leave carriers unset.",
    )
    readings, queries = states["model"].readings, rows.queries
    places = [place for place, query in enumerate(queries) if query in readings]
    if not places:
        hint = getattr(model, "on_unread_names", str)()
        raise GroundingError(f"{model.title} can read none of the names. {hint}".strip())
    notes = _on_names(rows.names, {rows.names[i]: readings[queries[i]] for i in places})
    partly_unknown = set(states["model"].partly_unknown)
    if names := list(dict.fromkeys(rows.names[i] for i in places if queries[i] in partly_unknown)):
        notes.append(note("instruments.partly_unknown_names", names=names))
    if empty := [rows.names[i] for i in places if not all(rows.cells[i].values())]:
        notes.append(note("instruments.empty_cells", names=empty))
    for warning in notes:
        log.warning(warning)
    if not reads_carriers:
        notes.append(note("instruments.no_context"))
    read = [queries[place] for place in places]
    layers = {str(source): found.layers(read) for source, found in states.items()}
    return RowStates(places, [readings[query] for query in read], layers, notes)


def _on_names(names: Sequence[str], readings: Mapping[str, str]) -> list[str]:
    """The names that the model cannot read, and those that it cannot tell apart."""
    notes, names = list[str](), list(dict.fromkeys(names))
    if lost := [name for name in names if name not in readings]:
        notes.append(note("instruments.unread_names", names=lost, total=len(names)))
    alike = [same for same in group_by(readings, readings.__getitem__).values() if len(same) > 1]
    if alike:
        sets = [" = ".join(map(repr, same[:3])) for same in alike]
        notes.append(note("instruments.names_read_alike", count=sum(map(len, alike)), sets=sets))
    return notes
