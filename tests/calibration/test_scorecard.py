"""How often a scorecard's paired tests call two equal models different, in simulation."""

import numpy as np

from benchmarks.paired_simulation import trial


def test_simulated_differences_are_seldom_false():
    rng = np.random.default_rng(0)
    outcomes = [list(trial(rng, 60).values()) for _ in range(40)]
    assert np.mean(outcomes, axis=0).max() <= 0.05
