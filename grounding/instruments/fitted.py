"""A probe to keep: fitted on all of a domain's concepts, it places names that nobody has rated."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from grounding.errors import GroundingError, require
from grounding.instruments.arrays import Floats, Target
from grounding.instruments.carriers import Rows
from grounding.instruments.probe import CrossValidation, Probe, fit_probe
from grounding.instruments.sample import Sample
from grounding.instruments.states import read_rows
from grounding.models.interface import LanguageModel, Pooling
from grounding.runs.options import Record
from grounding.runs.statistics import ALPHA, Interval
from grounding.runs.study import Runtime
from grounding.spaces.geometries import Circle, Geometry, Sphere
from grounding.spaces.item_columns import ItemColumns

FORMAT = 1

# For each column that the carriers name, a cell for each name. A pandas DataFrame is one.
Columns = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Description:
    """All that a saved probe holds besides its arrays.

    Attributes:
        model: The title of the model whose states it reads.
        weights_hash: That model's revision, or its title if it has none, as an API has not.
        axes: The names of the coordinates that it predicts.
        geometry: "euclidean", "sphere" or "circle".
        period: A full turn, if it is a circle.
        r2: Its R² on held-out concepts.
        margins: What 95% of held-out concepts were within: on each axis of a flat space, or as
            one distance in a curved one.
    """

    model: str
    weights_hash: str
    carriers: Sequence[str]
    pooling: Pooling
    axes: Sequence[str]
    geometry: str
    period: float
    r2: Interval
    margins: Sequence[float]


@dataclass(frozen=True)
class FittedProbe(Probe):
    """A linear map from one layer of a model's states to a domain's coordinates."""

    about: Description
    _model: LanguageModel = field(repr=False)
    _runtime: Runtime = field(repr=False)

    def predict(self, names: Sequence[str], columns: Columns | None = None) -> Floats:
        """Each name's coordinates, (names, axes). They are NaN if the model cannot read it."""
        return self.predict_rows(rows_for(names, self.about.carriers, columns))

    def table(self, names: Sequence[str], columns: Columns | None = None) -> Any:
        """The predictions as a pandas DataFrame, each with its 95% prediction interval."""
        import pandas as pd  # Late: it is slow to import.

        return pd.DataFrame(self.records(rows_for(names, self.about.carriers, columns)))

    def predict_rows(self, rows: Rows) -> Floats:
        """As `predict`, for names that already have their cells."""
        states = read_rows(self._model, rows, self._runtime, self.about.pooling)
        positions = self.positions(states.layers["model"]).tolist()
        shapes = {"sphere": Sphere(), "circle": Circle(self.about.period)}
        shape = shapes.get(self.about.geometry, Geometry())
        worlds = np.full((len(rows.names), len(self.about.axes)), np.nan)
        worlds[states.places] = [shape.world_at(tuple(position)) for position in positions]
        return worlds

    def records(self, rows: Rows) -> list[Record]:
        """As `table`, with a dict for each row, and None for a name that cannot be read."""
        records = []
        for name, cells, world in zip(rows.names, rows.cells, self.predict_rows(rows), strict=True):
            values = self._with_margins(world.tolist())
            known = {key: None if np.isnan(world).any() else x for key, x in values.items()}
            records.append({"name": name} | cells | known)
        return records

    def save(self, path: str | Path) -> None:
        """Write it as one NumPy `.npz` file, with no pickle."""
        about = json.dumps({"format": FORMAT, "about": asdict(self.about)})
        arrays = {each.name: getattr(self, each.name) for each in fields(Probe)}
        with Path(path).expanduser().open("wb") as file:
            np.savez(file, description=about, allow_pickle=False, **arrays)

    def _with_margins(self, world: Sequence[float]) -> dict[str, float]:
        values = dict(zip(self.about.axes, world, strict=True))
        if self.about.geometry != "euclidean":
            return values | {"within": self.about.margins[0]}
        columns: dict[str, float] = {}
        for (axis, x), margin in zip(values.items(), self.about.margins, strict=True):
            columns |= {axis: x, f"{axis}_low": x - margin, f"{axis}_high": x + margin}
        return columns


def keep_probe(
    model: LanguageModel,
    concepts: Sample,
    layers: Sequence[Floats],
    tested: CrossValidation,
    carriers: Sequence[str],
    pooling: Pooling,
    runtime: Runtime,
) -> FittedProbe:
    """Fit all the concepts. `tested` is the same method's record on those that it held out."""
    domain = concepts.domain
    target = Target(concepts.points, tested.target.is_isotropic)
    probe = fit_probe(layers, target, tested.folds.units)
    if domain.geometry == "euclidean":
        misses = np.abs(concepts.with_constant_axes(tested.predictions) - concepts.points)
    else:
        misses = np.array(concepts.errors(tested.predictions))[:, None]
    # The rank that a new concept's error stays within 95% of the time, as in conformal prediction.
    rank = min(math.ceil((1 - ALPHA) * (len(misses) + 1)), len(misses))
    about = Description(
        model=model.title,
        weights_hash=_revision(model),
        carriers=list(carriers),
        pooling=pooling,
        axes=list(domain.axes),
        geometry=domain.geometry,
        period=2 * domain.diameter,
        r2=tested.interval,
        margins=np.sort(misses, axis=0)[rank - 1].tolist(),
    )
    return FittedProbe(**vars(probe), about=about, _model=model, _runtime=runtime)


def load_probe(path: str | Path, model: LanguageModel, runtime: Runtime) -> FittedProbe:
    """The probe that `save` wrote. It is refused with other weights than those it was fitted on."""
    try:
        with np.load(Path(path).expanduser(), allow_pickle=False) as file:
            stored = json.loads(str(file["description"]))
            layer, penalty = int(file["layer"]), float(file["penalty"])
            probe = Probe(layer, penalty, file["weights"], file["intercept"])
    except FileNotFoundError:
        raise GroundingError(f"There is no file {path}.") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
        raise GroundingError(f"{path} is not a file that a probe's save() wrote.") from None
    require(stored["format"] == FORMAT, f"{path} is from a later version. Upgrade grounding.")
    about = Description(**stored["about"])
    require(
        about.weights_hash == _revision(model),
        f"{path} was fitted on the states of {about.model}, and {model.title} has other weights. "
        "Give that model, or fit a new probe.",
    )
    return FittedProbe(**vars(probe), about=about, _model=model, _runtime=runtime)


def rows_for(names: Sequence[str], carriers: Sequence[str], columns: Columns | None) -> Rows:
    """A user's names, and any columns for the context sentences."""
    names = [names] if isinstance(names, str) else list(names)
    require(names, "Give one or more names.")
    faulty = [name for name in names if not (isinstance(name, str) and name.strip())]
    require(not faulty, f"Each name must be some text, but one is {faulty[:1]}.")
    cells = {} if columns is None else {str(key): _texts(columns[key]) for key in columns}
    require(
        all(len(column) == len(names) for column in cells.values()),
        f"Each of the columns needs a cell for each of the {len(names)} names.",
    )
    rows = [[name, *(column[row] for column in cells.values())] for row, name in enumerate(names)]
    return Rows.of(names, carriers, ItemColumns(["", *cells], names, rows, "the argument columns"))


def _texts(column: Sequence[Any]) -> list[str]:
    import pandas as pd  # Late: it is slow to import.

    return ["" if pd.isna(cell) else str(cell) for cell in column]


def _revision(model: LanguageModel) -> str:
    return str((model.state_identity() or {}).get("revision") or model.title)
