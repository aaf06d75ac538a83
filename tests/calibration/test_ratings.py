"""The ratings study's coverage and false verdicts, in simulation."""

import pytest

from benchmarks import ratings_simulation as simulation


@pytest.mark.parametrize("draw", [simulation.concepts(60, 0.4), simulation.pairs(12, 66, 0.4)])
def test_intervals_cover(draw):
    assert simulation.coverage(draw, simulation.population_rho(0.4), trials=120) > 0.89


def test_raters_that_need_no_question_seldom_get_a_yes(tmp_path):
    runs = simulation.planted(tmp_path)
    assert simulation.replies(runs["ignores which words are asked"], 40)["yes"] <= 0.05
    for name in ("copies the likest example", "copies pairs that share a name"):
        assert simulation.replies(runs[name], 5)["yes"] == 0


@pytest.mark.parametrize("slope", [0.0, 0.4])
def test_intervals_cover_with_frames_and_words_drawn_anew(slope):
    draw, target = simulation.contrasts(100, 4, slope), simulation.population_rho(slope, 4)
    assert simulation.coverage(draw, target, trials=150) >= 0.93
