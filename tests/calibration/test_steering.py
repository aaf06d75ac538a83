"""The steering study's coverage, power and false verdicts, in simulation."""

from benchmarks.steering_simulation import World, rates


def test_simulated_verdicts_are_seldom_false():
    unused = rates(World(0.0, width=24), 30)
    assert unused["yes"] <= 0.05
    assert unused["no"] >= 0.8
    assert unused["coverage"] >= 0.9
    used = rates(World(0.5, concepts=200, width=24), 10)
    assert (used["yes"] >= 0.7, used["no"]) == (True, 0)
