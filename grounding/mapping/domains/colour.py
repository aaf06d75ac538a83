"""Colour names in the RGB cube."""

import csv
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from grounding.errors import Refused
from grounding.mapping.domains.base import World
from grounding.mapping.domains.points import PointDomain

ANCHORS = ("red", "blue", "yellow", "green", "orange", "violet")


@cache
def packaged_points(file: str) -> dict[str, World]:
    """A data file of the package: a name and its coordinates on each line."""
    lines = (resources.files("grounding") / "data" / file).read_text("utf-8").splitlines()
    return {name: tuple(map(float, numbers)) for name, *numbers in csv.reader(lines[1:])}


def hex_code(rgb: Sequence[float]) -> str:
    return "#" + "".join(f"{min(255, max(0, round(channel))):02x}" for channel in rgb)


@dataclass(frozen=True, kw_only=True)
class Colour(PointDomain):
    """A reconstruction of the paper's 367 colours."""

    world_prefix: str = "RGB:"
    notation: Literal["numbers", "hex", "words"] = "numbers"

    bounds: ClassVar[tuple[World, World] | None] = ((0, 0, 0), (255, 255, 255))

    def points(self) -> dict[str, World]:
        return packaged_points("colours.csv")

    @cached_property
    def anchors(self) -> tuple[str, ...]:
        return ANCHORS

    @property
    def axes(self) -> tuple[str, ...]:
        return ("red", "green", "blue")

    def plane_of_rotation(self, axis: str | None) -> NDArray[np.float64]:
        if axis == "grey":
            return np.array([[1, -1, 0], [1, 1, -2]]) / [[math.sqrt(2)], [math.sqrt(6)]]
        return super().plane_of_rotation(axis)

    def write(self, world: World) -> str:
        if self.notation == "numbers":
            return super().write(world)
        if not all(0 <= x <= 255 and x == round(x) for x in world):
            raise Refused(
                f"domain.notation={self.notation} cannot write {super().write(world)}. "
                "Rotate by right angles, or use domain.notation=numbers."
            )
        if self.notation == "hex":
            return hex_code(world)
        return "(" + ", ".join(_in_words(round(x)) for x in world) + ")"

    def picture(self, world: World) -> dict[str, object]:
        return {"colour": hex_code(world)}


_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")


def _in_words(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        return _TENS[number // 10 - 2] + (f"-{_SMALL[number % 10]}" if number % 10 else "")
    rest = f" {_in_words(number % 100)}" if number % 100 else ""
    return f"{_SMALL[number // 100]} hundred{rest}"
