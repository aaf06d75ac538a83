"""The space that a model's states give back, beside the true one."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.linalg import orthogonal_procrustes

from grounding.instruments.arrays import Features, Floats
from grounding.instruments.sample import Sample
from grounding.runs.grouping import group_by
from grounding.runs.labels import far_apart, fix_layout, name_points
from grounding.runs.plots import COLOURS, WIDTH, styled
from grounding.studies.geometry.analysis import Measured
from grounding.studies.geometry.similarity import cosine_distances
from grounding.text.numbers import printed

_MOST_NAMES = 30
_NAMES_OF_MANY = 12


@styled
def recovered_space(
    concepts: Sample, model: Measured, layers: Sequence[Features], title: str
) -> Figure:
    """The probe's held-out predictions or, where there is no probe, the states scaled to fit."""
    has_named_axes = not any(axis.isdigit() for axis in concepts.axis_targets)
    are_lines = not concepts.domain.level_of
    if model.probe and len(concepts.axis_targets) > 2 and has_named_axes and are_lines:
        return _by_axis(concepts, model, title)
    if model.probe:
        recovered, caption = model.probe.predictions, "Predicted for held-out concepts"
    else:
        layer = model.scores["rsa"].layer
        recovered = _scaled_onto(cosine_distances(layers[layer]), concepts.target.points)
        caption = f"Layer {layer}, scaled and turned to fit"
    true, found, axis_names = _views(concepts, recovered)
    colours = _colours(concepts, true)
    figure = Figure(figsize=(WIDTH, 3.4) if true.shape[1] > 1 else (4.2, 4), layout="constrained")
    figure.suptitle(title)
    if true.shape[1] == 1:
        axes = figure.add_subplot()
        axes.axline((true.mean(), true.mean()), slope=1, color="#bbbbbb", linewidth=1, zorder=0)
        axes.set(xlabel=f"True {axis_names[0]}", ylabel=caption)
        drawn: dict[Axes, Floats] = {axes: np.hstack([true, found])}
    else:
        width, height = np.ptp(np.vstack([true, found]), axis=0)
        is_wide = width > 1.8 * height  # As a map of the world is, and so one goes above the other.
        tall = float(np.clip((5.2 if is_wide else 3.2) * height / width, 1.2, 4))
        figure.set_size_inches((5.8, 1.15 + 2 * tall) if is_wide else (WIDTH, 0.95 + tall))
        panels = figure.subplots(*((2, 1) if is_wide else (1, 2)), sharex=True, sharey=True)
        for axes, name in zip(panels, ("True", caption), strict=True):
            axes.set(title=name, xlabel=axis_names[0], ylabel=axis_names[1], aspect="equal")
            axes.label_outer()
        drawn = dict(zip(panels, (true, found), strict=True))
    for axes, points in drawn.items():
        _scatter(axes, points, colours)
    fix_layout(figure)
    # The choice goes by the true places alone, and so favours no well-placed concept.
    named = far_apart(true, _NAMES_OF_MANY) if len(true) > _MOST_NAMES else range(len(true))
    for axes, points in drawn.items():
        places = list(map(tuple, points.round(9).tolist()))
        sharing = group_by(named, places.__getitem__)
        names = {", ".join(concepts.names[n] for n in same): at for at, same in sharing.items()}
        name_points(axes, names, points)
    return figure


def _by_axis(concepts: Sample, model: Measured, title: str) -> Figure:
    """A panel for each axis, with its own probe's predictions against the truth."""
    count = len(concepts.axis_targets)
    columns = 3 if count % 3 == 0 else 4
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(WIDTH, 0.6 + rows * WIDTH / columns), layout="constrained")
    figure.suptitle(title)
    figure.supxlabel("True", fontsize="medium")
    figure.supylabel("Predicted for held-out concepts", fontsize="medium")
    drawn = {}
    for number, (axis, target) in enumerate(concepts.axis_targets.items(), 1):
        axes, probe = figure.add_subplot(rows, columns, number), model.probes[f"{axis}/probe_r2"]
        axes.set_title(f"{axis}: R² {printed(probe.score.value)}")
        axes.axline((target.points.mean(),) * 2, slope=1, color="#bbbbbb", linewidth=1, zorder=0)
        drawn[axes] = np.hstack([target.points, probe.predictions])
        _scatter(axes, drawn[axes], _colours(concepts, target.points), share=1 / 3)
    fix_layout(figure)
    for axes, points in drawn.items():
        ends = points[:, 0].argmin(), points[:, 0].argmax()
        name_points(axes, {concepts.names[end]: tuple(points[end]) for end in ends}, points)
    return figure


def _views(concepts: Sample, recovered: Floats) -> tuple[Floats, Floats, Sequence[str]]:
    """The true and the recovered points in one or two coordinates, and the names of those."""
    domain = concepts.domain
    if domain.geometry == "circle":
        return concepts.target.points, recovered, ("cosine", "sine")
    true = np.array([item.world for item in concepts.items])
    found, names = np.array(concepts.worlds_at(recovered)), domain.axes
    if domain.geometry == "sphere":
        for points in (true, found):
            points[:, 1] = (points[:, 1] + 180) % 360 - 180
        return true[:, ::-1], found[:, ::-1], ("longitude", "latitude")
    if len(names) == 2 and names[0].lower() in ("lat", "latitude"):
        return true[:, ::-1], found[:, ::-1], names[::-1]
    if len(names) <= 2:
        return true, found, [f"axis {name}" if name.isdigit() else name for name in names]
    centre = true.mean(axis=0)
    plane = np.linalg.svd(true - centre, full_matrices=False)[2][:2].T
    names = ("first principal axis of the true space", "second principal axis")
    return (true - centre) @ plane, (found - centre) @ plane, names


def _scaled_onto(distances: Floats, targets: Floats) -> Floats:
    """Classical scaling of cosine distances, then the turn and the size that suit the targets."""
    centred = distances - distances.mean(axis=0)
    values, vectors = np.linalg.eigh(centred.mean(axis=1, keepdims=True) - centred)
    points = np.zeros_like(targets)
    leading = (vectors * np.sqrt(values.clip(0)))[:, ::-1][:, : targets.shape[1]]
    points[:, : leading.shape[1]] = leading
    centre = targets.mean(axis=0)
    turn, _ = orthogonal_procrustes(points, targets - centre)
    size = np.linalg.norm(targets - centre) / (np.linalg.norm(points) or 1)
    fitted: Floats = centre + size * points @ turn
    return fitted


def _colours(concepts: Sample, true: Floats) -> Any:
    """A colour's own, or else one for each true place, which matches it in the two panels."""
    own = [concepts.domain.picture(item.world).get("colour") for item in concepts.items]
    if all(own):
        return own
    if true.shape[1] == 1:
        return COLOURS[0]
    # From blue to orange across and from dark to light upwards, which colour-blind readers see too.
    across, up = (true.argsort(axis=0).argsort(axis=0) / len(true)).T[:, :, None]
    hue = (1 - across) * np.array(to_rgb(COLOURS[0])) + across * np.array(to_rgb("#f08000"))
    return hue * (0.6 + 0.4 * up) * (1 - 0.4 * up) + 0.4 * up


def _scatter(axes: Axes, points: Floats, colours: Any, share: float = 1.0) -> None:
    """`share` is how much of a usual panel's area this one has."""
    size = float(np.clip(share * 5000 / len(points), 0.6, 20))
    # An outline keeps white visible. Many points go into a PDF as one picture.
    look: dict[str, Any] = {"edgecolors": "#00000040", "linewidths": 0.3 * (size > 5)}
    axes.scatter(
        points[:, 0], points[:, 1], s=size, c=colours, rasterized=len(points) > 5000, **look
    )
    axes.margins(0.15 if len(points) <= _MOST_NAMES else 0.08)
