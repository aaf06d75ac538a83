"""The geometry study's coverage and false verdicts, in simulation."""

import pytest

from benchmarks.geometry_simulation import KINDS, coverage, false_findings, verdicts


def test_shuffled_targets_are_seldom_a_finding_whatever_the_layer():
    replies, shuffles_alone, ignoring_the_choice = false_findings(60).values()
    assert replies.max() <= 0.05
    assert shuffles_alone.mean() <= 0.09 < 0.12 < ignoring_the_choice.mean()


def test_intervals_cover_the_truth_and_a_lead_of_nothing():
    scores, leads, false_leads = coverage(80).values()
    assert min(*scores, *leads) >= 0.9
    assert false_leads.max() <= 0.05


@pytest.mark.parametrize("kind", KINDS)
def test_simulated_verdicts_are_not_false(kind):
    replies = verdicts(KINDS[kind], 2)
    assert "yes" not in replies["nothing"]
    assert "no" not in replies["strong"] + replies["weak"]
