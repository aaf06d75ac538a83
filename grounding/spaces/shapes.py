"""Concepts on a cycle, on a line and on a globe."""

from grounding.runs.ids import hashed_as
from grounding.spaces.domain import World
from grounding.spaces.geometries import Circle, Sphere
from grounding.spaces.points import PointDomain, packaged_points

_MONTHS = "january february march april may june july august september october november december"
_NOTES = "C C# D D# E F F# G G# A A# B"


@hashed_as("grounding.mapping.domains.shapes.Months")
class Months(PointDomain):
    """The year as a dial, in degrees. December is as near to January as to November."""

    _geometry = Circle()
    usual_prefix = "Angle:"

    def points(self) -> dict[str, World]:
        return {name.title(): (30.0 * i,) for i, name in enumerate(_MONTHS.split())}


@hashed_as("grounding.mapping.domains.shapes.Pitch")
class Pitch(PointDomain):
    """Five octaves of notes by their MIDI numbers, a semitone apart, with C4 at 60."""

    unit = "semitones"
    usual_prefix = "Key:"

    def points(self) -> dict[str, World]:
        notes = _NOTES.split()
        return {f"{notes[key % 12]}{key // 12 - 1}": (float(key),) for key in range(36, 96)}


@hashed_as("grounding.mapping.domains.shapes.Cities")
class Cities(PointDomain):
    """Latitude and longitude in whole degrees. Distances are great circles, in kilometres."""

    axes = ("latitude", "longitude")
    _geometry = Sphere()
    usual_prefix = "Location:"

    def points(self) -> dict[str, World]:
        return packaged_points("cities.csv")
