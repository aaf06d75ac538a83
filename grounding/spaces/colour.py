"""Colour names, in the RGB cube and in CIELAB."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from grounding.errors import Refused
from grounding.runs.ids import hashed_as
from grounding.spaces.domain import World
from grounding.spaces.points import PointDomain, packaged_points

ANCHORS = ("red", "blue", "yellow", "green", "orange", "violet")
RGB_CUBE = ((0, 0, 0), (255, 255, 255))


def hex_code(rgb: Sequence[float]) -> str:
    """A colour as #rrggbb, with each channel rounded and kept within 0 to 255."""
    return "#" + "".join(f"{min(255, max(0, round(channel))):02x}" for channel in rgb)


@hashed_as("grounding.mapping.domains.colour.Colour")
@dataclass(frozen=True, kw_only=True)
class Colour(PointDomain):
    """A reconstruction of the paper's 367 colours.

    Attributes:
        notation: Whether a prompt writes (255, 0, 0), #ff0000, or the three numbers in words.
    """

    notation: Literal["numbers", "hex", "words"] = "numbers"

    anchors = ANCHORS
    axes = ("red", "green", "blue")
    unit = "RGB units"
    usual_prefix = "RGB:"

    def bounds(self) -> tuple[World, World]:
        return RGB_CUBE

    def points(self) -> dict[str, World]:
        return packaged_points("colours.csv")

    def plane_of_rotation(self, axis: str | None) -> NDArray[np.float64]:
        if axis == "grey":
            return np.array([np.divide([1, -1, 0], 2**0.5), np.divide([1, 1, -2], 6**0.5)])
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


@hashed_as("grounding.mapping.domains.more_colours.Xkcd")
class Xkcd(Colour):
    """The 949 colours of Randall Munroe's survey (CC0), as matplotlib carries them."""

    def points(self) -> dict[str, World]:
        from matplotlib.colors import XKCD_COLORS

        codes = {name.removeprefix("xkcd:"): str(code) for name, code in XKCD_COLORS.items()}
        return {name: tuple(bytes.fromhex(codes[name][1:])) for name in sorted(codes)}


# Linear sRGB to CIE XYZ (IEC 61966-2-1), each row divided by the D65 white.
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
_KNEE = 6 / 29


@hashed_as("grounding.mapping.domains.more_colours.Cielab")
class Cielab(PointDomain):
    """The paper's colours in CIELAB, where a straight line is the CIE76 colour difference."""

    anchors = ANCHORS
    axes = ("L", "a", "b")
    unit = "CIELAB units"
    usual_prefix = "Lab:"

    def points(self) -> dict[str, World]:
        return {name: _to_lab(rgb) for name, rgb in packaged_points("colours.csv").items()}

    def default_shots(self) -> int:
        return 50

    def bounds(self) -> tuple[World, World]:
        return (0, -128, -128), (100, 128, 128)

    def plane_of_rotation(self, axis: str | None) -> NDArray[np.float64]:
        """By default a turn changes every hue, and keeps lightness and chroma."""
        return super().plane_of_rotation(axis or "L")

    def picture(self, world: World) -> dict[str, object]:
        roots = np.linalg.solve(_TO_LAB, np.add(world, [16, 0, 0]))
        xyz = np.where(roots > _KNEE, roots**3, 3 * _KNEE**2 * (roots - 4 / 29))
        linear = np.linalg.solve(_TO_XYZ, xyz).clip(0, 1)
        rgb = np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
        return {"colour": hex_code((255 * rgb).tolist())}


def _to_lab(rgb: World) -> World:
    scaled = np.array(rgb) / 255
    xyz = _TO_XYZ @ np.where(scaled > 0.04045, ((scaled + 0.055) / 1.055) ** 2.4, scaled / 12.92)
    roots = np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)
    return tuple(((_TO_LAB @ roots - [16, 0, 0]).round() + 0.0).tolist())
