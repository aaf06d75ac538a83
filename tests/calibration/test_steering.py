"""The steering study's coverage, power and false verdicts, in simulation."""

import pytest

from benchmarks.steering_simulation import World, rates
from grounding.studies.steering.effects import MARGIN


def test_simulated_verdicts_are_seldom_false():
    unused = rates(World(0.0, concepts=600, width=24), 40)
    assert unused["yes"] <= 0.05
    assert unused["no"] >= 0.8
    assert unused["coverage"] >= 0.9
    used = rates(World(0.5, concepts=200, width=24), 10)
    assert (used["yes"] >= 0.7, used["no"]) == (True, 0)


def test_an_effect_at_the_margin_seldom_earns_a_no():
    marginal = rates(World(0.165, concepts=600, width=24), 40)
    assert marginal["true effect"] == pytest.approx(MARGIN, abs=0.005)
    assert marginal["no"] + marginal["real but negligible"] <= 0.05
    assert marginal["coverage"] >= 0.9
