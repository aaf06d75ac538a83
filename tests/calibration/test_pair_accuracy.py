"""Pair accuracy's coverage and false findings, in simulation."""

import pytest

from benchmarks.pair_coverage import SCENARIOS, simulate


@pytest.mark.parametrize("scenario", [SCENARIOS[2], SCENARIOS[6]], ids=lambda s: s.name)
def test_coverage_and_false_findings_in_simulation(scenario):
    _, coverage, false_yes, false_lead = simulate(scenario, trials=200)
    assert coverage >= 0.91  # 0.95, less 2.5 standard errors of 200 trials.
    assert max(false_yes, false_lead) <= 0.06
