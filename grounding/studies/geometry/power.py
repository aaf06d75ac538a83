"""How large an effect a run of some size could have missed."""

import math

import numpy as np

from grounding.instruments.arrays import Target
from grounding.instruments.inference import fewest_to_see, smallest_to_see
from grounding.runs.findings import Caveat


def effective_count(target: Target) -> float:
    """About the number of concepts for normal values, and 3 if one holds all the variance."""
    squares = np.square(target.scaled)
    if target.is_isotropic:
        squares = squares.mean(axis=1, keepdims=True)
    return float(np.min(3 * squares.sum(axis=0) ** 2 / np.square(squares).sum(axis=0).clip(1e-12)))


def power_caveat(
    count: int, effective: float, units: str, margin: float, is_r2: bool = False
) -> Caveat:
    """It bars a no under any margin that `count` values, worth `effective`, could not detect."""
    effective = min(count, effective)
    smallest = smallest_to_see(effective)
    figures = {
        "n": count,
        "effective": effective,
        "needed": fewest_to_see(math.sqrt(margin) if is_r2 else margin),
        "units": units,
        "usual_margin": margin,
        "is_r2": is_r2,
    }
    return Caveat(
        "geometry.few_concepts", figures, "bars no", hides=smallest**2 if is_r2 else smallest
    )
