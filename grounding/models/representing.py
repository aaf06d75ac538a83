"""The states of a run's names, from each source that a model has."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np

from grounding.models.cache import StateStore
from grounding.models.interface import LanguageModel, Source, StateRequest, Vectors
from grounding.models.serving import Lookup
from grounding.runs.grouping import group_by
from grounding.runs.study import Runtime


class Layers(Sequence[Vectors]):
    """Some names' states, as one (names, width) array for each layer.

    A layer is read when it is asked for and is not kept, so memory holds one at a time.
    """

    def __init__(self, store: StateStore, names: Sequence[str]) -> None:
        self._store = store  # Its scratch folder must outlive this.
        entries = [store.known[name] for name in names]
        self._shards = {
            shard: (places, [entries[place].row for place in places])
            for shard, places in group_by(range(len(names)), lambda i: entries[i].shard).items()
        }
        assert store.shape
        self._count, width = store.shape
        self._shape = (len(names), width)

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, layer: int) -> Vectors: ...
    @overload
    def __getitem__(self, layer: slice) -> Sequence[Vectors]: ...
    def __getitem__(self, layer: int | slice) -> Vectors | Sequence[Vectors]:
        if isinstance(layer, slice):
            return [self[index] for index in range(len(self))[layer]]
        vectors, layer = np.empty(self._shape, np.float32), range(len(self))[layer]
        for shard, (places, rows) in self._shards.items():
            vectors[places] = np.load(shard, mmap_mode="r")[layer][rows]
        return vectors


@dataclass(frozen=True)
class States:
    """The states of some names, which stay on the disk until a layer is read."""

    store: StateStore
    names: Sequence[str]

    @property
    def readings(self) -> dict[str, str]:
        """What the model read of each name that it can read."""
        entries = {name: self.store.known[name] for name in self.names}
        return {name: e.reading or name for name, e in entries.items() if e.row is not None}

    @property
    def partly_unknown(self) -> list[str]:
        """The names in which the model read its token for what it cannot spell."""
        unknown = self.store.provenance.get("unknown_token")
        readings = {} if unknown is None else self.readings
        return [name for name, tokens in readings.items() if str(unknown) in tokens.split()]

    def layers(self, names: Sequence[str]) -> Layers:
        """A (names, width) array for each layer."""
        return Layers(self.store, names)


def represent(
    model: LanguageModel, request: StateRequest, runtime: Runtime, without: Collection[Source] = ()
) -> dict[Source, States]:
    """The names' states from each source that the model has. They are spread over devices."""
    identity, found = model.state_identity(), {}
    for source in (each for each in model.state_sources if each not in without):
        lookup = Lookup(model, identity, [replace(request, source=source)], StateStore, runtime)
        lookup.fill(model.title if source == "model" else f"{model.title} ({source})", "name")
        found[source] = States(lookup.stores[0], request.queries)
    runtime.record(model_identity=identity, **found["model"].store.provenance)
    return found


def rehearse(
    model: LanguageModel, request: StateRequest, runtime: Runtime, without: Collection[Source] = ()
) -> tuple[int, int]:
    """Note what `represent` would compute. Returns the states' likely layers and width."""
    identity, shape = model.state_identity(), None
    for source in (each for each in model.state_sources if each not in without):
        lookup = Lookup(model, identity, [replace(request, source=source)], StateStore, runtime)
        lookup.plan("states")
        if source == "model":
            shape = lookup.stores[0].shape
    return shape or model.state_shape()
