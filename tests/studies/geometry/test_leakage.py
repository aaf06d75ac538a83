"""Names that give each other away, and values that only seem to, on synthetic data."""

import numpy as np
import pytest

from benchmarks.geometry_simulation import holding, listed, made_up, outcome_of
from grounding import api
from grounding.instruments.inflections import word_families
from grounding.instruments.lookalikes import lookalikes
from grounding.instruments.sample import Sample
from grounding.spaces.colour import Colour
from grounding.studies.mapping.leakage import Leakage
from tests.support.geometry_files import write_table, write_vectors


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def codes(finding):
    return [caveat.code for caveat in finding.standing_caveats]


def test_the_forms_of_a_word_are_one_family_and_families_do_not_chain():
    families = [
        ["bake", "baking", "baked", "Bakes"],
        ["make", "making"],
        ["city", "cities"],
        ["kitabu", "vitabu"],
        ["casa blanca", "casas blancas"],
        ["black"],
        ["blank"],
        ["item1"],
        ["item12"],
    ]
    found = word_families([name for family in families for name in family])
    assert list(found) == [number for number, family in enumerate(families) for _ in family]


def test_names_that_all_follow_one_pattern_stay_apart():
    names = [f"thing{first}{second}" for first in "abcdef" for second in "abcdef"]
    assert len(set(Sample.of(listed(names, range(36))).twins())) == 36


@pytest.mark.parametrize("is_known", [True, False])
def test_inflections_are_held_out_together(rng, is_known):
    stems, values = made_up(300, rng), rng.normal(size=300)
    names = [stem + ending for ending in ("", "en", "ing") for stem in stems]
    states = holding(values, 5, rng) if is_known else rng.normal(size=(300, 30))
    domain = listed(names, np.tile(values, 3) + rng.normal(0, 0.1, 900))
    outcome = outcome_of(domain, np.tile(states, (3, 1)) + rng.normal(0, 0.1, (900, 30)))
    assert (outcome.findings[0].reply == "yes") == is_known
    assert outcome.metrics["probe_r2_spelling"]["value"] < 0.05
    stem_of = np.array(outcome.design.concepts.indices) % 300
    for train, test in outcome.model.probe.folds.each:
        assert set(stem_of[train]).isdisjoint(stem_of[test])


def test_equal_ratings_do_not_make_names_one_concept(rng):
    values = rng.integers(1, 8, (120, 10)).mean(axis=1)
    outcome = outcome_of(listed(made_up(120, rng), values), holding(values, 1, rng))
    assert len(set(values)) < 40
    assert len(set(outcome.design.twins)) == 120
    assert outcome.findings[0].reply == "yes"


@pytest.mark.parametrize("flagged", [12, 20])
def test_a_rare_flag_is_found_though_its_states_lie_together(rng, flagged):
    flag = np.arange(400) < flagged
    domain = listed(made_up(400, rng), flag.astype(int))
    finding = outcome_of(domain, holding(flag, 0.3, rng)).findings[0]
    assert (finding.reply, codes(finding), domain.lopsided_axes) == ("yes", [], [])


def translated(rng, concepts, forms, width=300):
    """Names, their values, and states that hold nothing but which concept each one is."""
    values = np.tile(rng.normal(size=concepts), forms) + rng.normal(0, 0.2, concepts * forms)
    states = np.tile(rng.normal(size=(concepts, width)), (forms, 1))
    return made_up(len(values), rng), values, states + rng.normal(0, 0.5, states.shape)


@pytest.mark.parametrize(("concepts", "forms", "offset"), [(90, 2, 0), (60, 4, 3), (25, 15, 0)])
def test_untied_synonyms_give_no_yes_and_name_the_setting(rng, concepts, forms, offset):
    names, values, states = translated(rng, concepts, forms)
    states += offset * np.repeat(rng.normal(size=(forms, 300)), concepts, axis=0)
    finding = outcome_of(listed(names, values), states).findings[0]
    assert (finding.above_chance, finding.reply) == ("yes", "cannot tell")
    assert finding.reason.code == "geometry.rests_on_synonyms"
    assert finding.reason.figures["names"] > 0.9 * len(names)


def test_synonyms_too_few_for_a_probe_give_no_yes(rng):
    for _ in range(10):
        names, values, states = translated(rng, 6, 3)
        assert outcome_of(listed(names, values), states).findings[0].reply != "yes"


def test_states_that_hold_the_values_keep_their_yes_among_synonyms(rng):
    names, values, states = translated(rng, 150, 2)
    states[:, :10] += np.tile(values[:150], 2)[:, None]
    finding = outcome_of(listed(names, values), states).findings[0]
    assert (finding.reply, codes(finding)) == ("yes", ["geometry.raised_by_synonyms"])


def test_unrelated_states_have_no_lookalikes(rng):
    assert len(set(lookalikes(rng.normal(size=(300, 200))))) == 300


def test_a_column_headed_concept_is_used_and_transfer_needs_one(probe, tmp_path, rng):
    names, values, states = translated(rng, 40, 2)
    model, columns = write_vectors(tmp_path, names, states), {"word": names, "x": values}
    columns["language"] = np.repeat(["a", "b"], 40)
    table = write_table(tmp_path, {"group": "language"}, **columns, concept=[*range(7, 47)] * 2)
    assert (table.axes, len(set(table.concept_ids.values()))) == (("x",), 40)
    run = probe(model, table, train_on="a")
    assert "yes" not in (run.facts["verdict"]["reply"], *run.facts["verdict"]["transfer"].values())
    assert (run.facts["items"], run.facts["distinct_concepts"]) == (80, 40)
    assert "80 names of 40 concepts" in str(api.methods_of(run))
    with pytest.raises(api.GroundingError, match=r"train_on needs domain\.concept"):
        probe(model, write_table(tmp_path, {"group": "language"}, **columns), train_on="a")
    assert not write_table(tmp_path, concept=names, x=values).concept_ids


def test_a_baseline_counts_as_no_worse_than_the_mean(rng):
    values = rng.normal(size=40)
    metrics = outcome_of(listed(made_up(40, rng), values), holding(values, 1, rng)).metrics
    assert metrics["probe_r2_spelling"]["value"] < 0
    assert metrics["probe_r2_beyond_spelling"]["value"] == metrics["probe_r2"]["value"]
    assert 0.8 < metrics["probe_r2_added"]["value"] <= metrics["probe_r2"]["value"]


def test_the_papers_colours_get_the_copy_control_of_a_table_of_them():
    colours = Colour()
    table = listed(colours.concepts, [colours.points()[name] for name in colours.concepts])
    assert Leakage.of(colours) == Leakage.of(table) != Leakage()
