"""The geometry study's coverage and false verdicts, in simulation."""

import pytest

from benchmarks.geometry_simulation import KINDS, coverage, false_findings, verdicts


def test_shuffled_targets_are_seldom_a_finding_whatever_the_layer():
    replies, shuffles_alone, ignoring_the_choice, mean_p = false_findings(100).values()
    assert replies.max() <= 0.05
    assert shuffles_alone.mean() <= 0.08  # The permutation test alone is exact.
    assert mean_p.mean() == pytest.approx(0.5, abs=0.06)
    assert ignoring_the_choice.mean() > 0.15


def test_intervals_cover_the_truth_and_a_lead_of_nothing():
    scores, leads, baselines, false_leads, overstated, widths = coverage(120).values()
    assert min(*scores, *leads, *baselines) >= 0.9
    assert false_leads.max() <= 0.05
    assert overstated.mean() <= 0.04
    assert widths.max() < 2


@pytest.mark.parametrize("kind", KINDS)
def test_simulated_verdicts_are_not_false(kind):
    replies = verdicts(KINDS[kind], 2)
    assert "yes" not in replies["nothing"]
    assert "no" not in replies["strong"] + replies["weak"]
