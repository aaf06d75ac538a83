"""The mapping study's false verdicts, in simulation."""

from benchmarks import mapping_simulation


def test_the_simulation_gives_few_false_replies_on_synonyms():
    assert max(mapping_simulation.false_rates("synonyms", trials=5)) <= 0.2
