"""The coverage and false alarms of means and their paired tests, in simulation."""

import pytest

from benchmarks.coverage import SCENARIOS, simulate


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_coverage_and_false_alarms_in_simulation(scenario):
    coverage, false_differences, false_equivalences = simulate(scenario, trials=200)
    assert coverage >= 0.91  # 0.95, less 2.5 standard errors of 200 trials.
    assert max(false_differences, false_equivalences) <= 0.09
