"""The steering study, on planted networks whose use of a direction is known."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from grounding import api
from grounding.errors import TooLittleData
from grounding.instruments.controls import Controls
from grounding.instruments.folds import tie
from grounding.instruments.rating.design import Design
from grounding.runs.verdicts import headline
from grounding.studies.steering.directions import Directions, Training
from grounding.studies.steering.plan import Plan
from grounding.studies.steering.rater import Rater
from grounding.studies.steering.roles import Roles
from tests.support import command
from tests.support.findings import caveats_of, reason_of
from tests.support.planted_networks import (
    ANSWER,
    ASKING,
    CLEAN,
    CORRELATE,
    DISTRACTION,
    NOISY,
    SIZE,
    Planted,
)

CONTRAST = dict.fromkeys(ASKING) | {
    "low_words": ["low"],
    "high_words": ["high"],
    "frames": ["warmth of {name} is", "Is a {name} a", "a size {name} is"],
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return Planted(tmp_path_factory.mktemp("planted"))


def value(run, key):
    return run.metrics[key]["value"]


def test_a_network_that_uses_the_direction(planted):
    run = planted.steer(planted.network(CLEAN))
    assert run.facts["verdict"]["reply"] == "yes"
    assert run.metrics["effect_share"]["low"] < 1 < run.metrics["effect_share"]["high"]
    assert value(run, "effect_probe") > 0.9 > 0.4 > value(run, "effect_probe_random")
    (finding,) = run.findings
    assert "steering.correlate" in caveats_of(finding)
    assert finding.score == run.metrics["effect_probe"]
    assert finding.p_of_yes < 0.05
    assert (value(run, "share_backwards"), run.metrics["effect_probe_edited"]["n"]) == (0, 16)
    assert set(finding.influences) <= set(planted.names)
    assert sum(finding.influences.values()) == pytest.approx(0, abs=1e-9)
    assert not run.figures


def test_a_network_whose_answer_reads_a_noisier_direction(planted):
    run = planted.steer(planted.network(NOISY))
    assert run.metrics["effect"]["low"] > 0.5
    assert run.facts["verdict"]["reply"] == "no"
    assert reason_of(run.findings[0]) == "chance"


def test_a_contrast_is_steered_by_its_gradient_in_the_unit_of_a_correlation(planted):
    network = planted.network(CLEAN)
    run = planted.steer(network, **CONTRAST)
    assert (run.facts["verdict"]["reply"], run.facts["from_edits"]) == ("yes", [])
    # The rating is linear in one dimension, so the pattern moves it as far as it correlates.
    assert value(run, "effect") == pytest.approx(1, abs=0.15)
    assert value(run, "effect_share") == pytest.approx(1, abs=0.05)
    edited, predicted = (value(run, f"effect_probe_{key}") for key in ("edited", "predicted"))
    assert edited == pytest.approx(predicted, rel=0.01)


@pytest.mark.parametrize("share", [0.0, -1.0, 3.0])
def test_a_gradient_that_real_edits_contradict_gives_no_verdict(planted, monkeypatch, share):
    network, true = planted.network(CLEAN), Rater.gradients
    expected = value(planted.steer(network, **CONTRAST), "effect_probe")
    monkeypatch.setattr(
        Rater, "gradients", lambda *given: {a: share * g for a, g in true(*given).items()}
    )
    run = planted.steer(network, **CONTRAST)
    assert (run.facts["verdict"]["reply"], run.facts["from_edits"]) == ("yes", ["warmth"])
    assert value(run, "effect_probe") == pytest.approx(expected, rel=0.02)
    assert "steering.from_edits" in caveats_of(run.findings[0])


def test_a_network_that_uses_only_a_correlate(planted):
    network = planted.network(CORRELATE)
    assert planted.steer(network).metrics["effect"]["low"] > 0.5
    run = planted.steer(network, controls=["glow"])
    assert run.facts["verdict"]["reply"] == "no"
    assert value(run, "effect") == pytest.approx(0, abs=1e-3)
    assert run.findings[0].details["controls"] == ["glow"]
    skewed = planted.steer(network, controls=["skewed"])
    assert value(skewed, "effect") == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(
    ("reads", "on_scale", "reply", "reason"),
    [
        (DISTRACTION, 10, "does not apply", "steering.not_expressed"),
        (CLEAN, -2, "cannot tell", "steering.off_scale"),
    ],
)
def test_nothing_is_edited_with_no_rating_to_move(
    planted, monkeypatch, reads, on_scale, reply, reason
):
    for operation in ("score_edited", "differentiate", "represent"):
        monkeypatch.setattr(api.InMemory, operation, lambda *_: pytest.fail("It was asked."))
    run = planted.steer(planted.network(reads, on_scale=on_scale))
    assert run.facts["verdict"]["reply"] == reply
    assert reason_of(run.findings[0]) == reason
    assert value(run, "effect") is None
    assert "gradient" not in str(api.methods_of(run))


def test_nothing_counts_an_example_among_the_edited_concepts(planted, noted):
    run = planted.steer(planted.network(CLEAN), examples=60, layers=1)
    tested, rated = (run.metrics[key]["n"] for key in ("effect", "spearman"))
    assert tested < 32
    assert (run.facts["roles"]["tested"], run.facts["roles"]["rated"]) == (tested, rated)
    assert set(noted["steering.notes.roles"]["tested"]) == {tested}
    assert f"each of {tested} other concepts" in str(api.methods_of(run))
    assert f"ratings of {rated} concepts" in str(api.methods_of(run))


def test_an_edit_that_damages_the_answers_gives_no_verdict(planted):
    network = planted.network(CLEAN, on_scale=7)
    network.lm_head.weight.data[1, ANSWER] = 8  # Far along the direction, it says "<unk>".
    assert planted.steer(network).facts["verdict"]["reply"] == "yes"
    run = planted.steer(network, dose=14)
    assert value(run, "on_scale_kept") < 0.5
    assert run.facts["verdict"]["reply"] == "cannot tell"
    assert reason_of(run.findings[0]) == "steering.damage"


def test_a_dose_that_runs_into_the_scales_ends_earns_no_no(planted):
    run = planted.steer(planted.network(CLEAN), dose=300, layers=1)
    assert run.metrics["effect_probe"]["high"] < 0.1
    assert run.facts["verdict"]["reply"] == "cannot tell"
    assert caveats_of(run.findings[0])["steering.large_dose"] == {"most": 2}


def test_a_no_needs_every_layer(planted):
    network = planted.network()
    first, last = (block.self_attn for block in network.model.layers)
    first.load_state_dict(planted.network(CLEAN).model.layers[1].self_attn.state_dict())
    assert not last.v_proj.weight.any()  # The answer has left the name before layer 1.
    run = planted.steer(network)
    assert (run.facts["chosen_layers"], run.facts["verdict"]["reply"]) == ({"warmth": 0}, "yes")
    (late,) = planted.steer(network, layers=[1]).findings
    assert (late.reply, late.margin, late.details["layers"]) == ("no", 0.1, [1])


@pytest.mark.parametrize(
    ("question", "caveat"),
    [("{name} is", "steering.name_opens_input"), ("Is {name} a {name}", "steering.name_twice")],
)
def test_a_question_that_could_hide_an_effect_earns_no_no(planted, question, caveat):
    run = planted.steer(planted.network(CORRELATE), question=question, controls="glow", layers=1)
    assert run.facts["verdict"]["reply"] == "cannot tell"
    assert caveat in caveats_of(run.findings[0])


def test_a_full_run_of_two_axes(planted):
    network, axes = planted.network(CLEAN, SIZE), ("warmth", "size")
    brief = planted.steer(network, axes, examples=3, prompts=2)
    run = planted.steer(network, axes, examples=3, prompts=2, verdict_only=False)
    assert [finding.axis for finding in run.findings] == run.facts["axes"] == list(axes)
    assert run.facts["verdict"] == brief.facts["verdict"]
    assert {path.stem for path in run.figures} == {"layers", "doses"}
    assert value(run, "size/swap_carried") == pytest.approx(1, abs=0.15)
    assert value(run, "size/spearman_erased") < value(run, "size/spearman_tested") - 0.25
    assert 0.2 < value(run, "size/swap_explained") < 0.8  # Warmth is the other half.
    crossed = next(table for table in run.tables if table.title.endswith("axes fixed"))
    assert [cell.value for cell in crossed.cells] == pytest.approx([0.5**0.5] * 4, abs=0.25)
    assert "Bonferroni" in str(api.methods_of(run))
    assert "and on the other properties" in api.write_report(planted.folder).read_text()


def test_the_command_line_plans_runs_and_repeats_without_torch(planted, cli, tmp_path):
    planted.network(CLEAN).save_pretrained(tmp_path / "planted")
    planted.tokenizer.save_pretrained(tmp_path / "planted")
    settings = ["study=steering", "model=hf", f"model.name={tmp_path / 'planted'}", "domain=table"]
    settings += [f"domain.path={planted.path}", "domain.coordinates=warmth", "verdict_only=true"]
    settings += ["question='Warmth of {name} is'", "scale=[low,high]", "examples=0", "tested=16"]
    assert "layers: 0, 1" in cli(*settings, "dry_run=true").out
    assert "to compute" in cli("-m", *settings, "dry_run=true", "seed=0,1").out
    assert cli(*settings, "layers=[1,2]").fails_with("no layer 2", "from 0 to 1")
    assert not list(tmp_path.glob("results/cache/v*"))
    done = cli(*settings)
    assert done.run.findings[0].reply == "yes"
    assert headline(done.run.findings[0]) in " ".join(done.out.split())
    assert not (tmp_path / "results" / "figures").exists()
    again = command(tmp_path, *settings, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert again.run.facts["computed"] == 0
    assert " torch\n" not in again.err


def test_what_cannot_be_steered_is_refused(planted, tmp_path):
    from transformers import AutoConfig

    for kind, head in (("bert", "BertForMaskedLM"), ("t5", "T5ForConditionalGeneration")):
        AutoConfig.for_model(kind, architectures=[head]).save_pretrained(tmp_path / kind)
        planted.tokenizer.save_pretrained(tmp_path / kind)
        (tmp_path / kind / "model.safetensors").touch()
    domain = api.Table(path=str(planted.path), coordinates=("warmth",))
    for model, reason in (
        (api.Api(name="any", base_url="http://127.0.0.1:9/v1"), "cannot be steered"),
        (api.WordVectors(path=str(planted.path)), "cannot be steered"),
        (api.Masked(name=str(tmp_path / "bert")), "cannot be steered"),
        (api.Causal(name=str(tmp_path / "t5")), "encoder"),
    ):
        with pytest.raises(api.Refused, match=reason):
            api.steer(model, domain, out=tmp_path)
    model = api.InMemory(planted.network(CLEAN), planted.tokenizer)
    (tmp_path / "few.csv").write_text("".join(planted.path.read_text().splitlines(True)[:13]))
    few = api.Table(path=tmp_path / "few.csv", coordinates=("warmth",))
    for domain_, settings in ((domain, {"limit": 49}), (few, {})):
        with pytest.raises(TooLittleData, match="needs 50"):
            api.steer(model, domain_, out=tmp_path, **ASKING, **settings)
    with pytest.raises(api.Refused, match="is an angle"):
        api.steer(model, api.Months(), out=tmp_path, **ASKING)
    with pytest.raises(api.GroundingError, match="The controls determine warmth"):
        api.steer(model, domain, controls="twice", out=tmp_path)


def test_no_direction_is_fitted_to_an_inflection_of_a_held_out_word(planted, tmp_path):
    rows = [
        f"{name}{end},{np.sin(n)}" for n, name in enumerate(planted.names[:80]) for end in ("", "s")
    ]
    (tmp_path / "forms.csv").write_text("\n".join(["word,valence", *rows]))
    table = api.Table(path=tmp_path / "forms.csv")
    plan = Plan(Design(), table, Controls({}), ["{name}"], None, tested=20, takes_contrasts=True)
    held_out, training = (
        {name[:7] for name in plan.concepts.at(own).names}
        for own in (plan.roles.held_out, plan.roles.training)
    )
    assert len(held_out | training) == 80
    assert not held_out & training


@pytest.mark.parametrize("forms", [1, 4, 40])
def test_only_the_first_concepts_are_rated_unless_a_role_needs_more(forms):
    words = np.random.default_rng(0).permutation(np.repeat(np.arange(130), forms))
    units = tie(words.tolist())
    roles = Roles.deal(units, np.arange(len(units)), tested=20)
    assert set(roles.held_out) <= set(roles.rated) == set(range(len(roles.rated)))
    assert len(roles.rated) == 60
    assert (len(set(units[roles.tested])), len(set(units[roles.choosing]))) == (20, 8)
    assert set(units[roles.training]) == set(range(28, 130))
    in_order = np.sort(units)
    roles = Roles.deal(in_order, np.arange(len(units)), tested=20)
    assert (len(roles.tested), len(roles.choosing)) == (20 * forms, 8 * forms)


def test_directions_equal_regressions_with_the_controls():
    rng = np.random.default_rng(0)
    known = rng.standard_normal((200, 3))
    known[:, 0] += known[:, 1]
    states = known @ rng.standard_normal((3, 8)) + 0.3 * rng.standard_normal((200, 8))
    orders = np.array([rng.permutation(200) for _ in range(3)])
    training = Training({"axis": known[:, 0]}, known[:, 1:], np.arange(200), orders)
    directions = Directions(states, training)
    pattern, probe = directions.of("axis", "pattern"), directions.of("axis", "probe")
    assert pattern == pytest.approx(LinearRegression().fit(known, states).coef_[:, 0], abs=1e-5)
    weights = LinearRegression().fit(np.hstack([states, known[:, 1:]]), known[:, 0]).coef_[:8]
    length = np.linalg.norm(pattern)
    assert probe @ weights / np.linalg.norm(weights) == pytest.approx(length, rel=0.02)
    lengths = np.linalg.norm([probe, *directions.shuffled("axis", "probe")], axis=1)
    assert lengths == pytest.approx([length] * 4)


@pytest.mark.parametrize("kind", ["pattern", "probe"])
def test_refits_in_closed_form_are_those_without_each_concept(kind):
    rng = np.random.default_rng(0)
    truth, states = rng.standard_normal(120), rng.standard_normal((120, 30))
    states[:, 0] += truth

    def directions(kept):
        known = Training({"a": truth[kept]}, np.empty((len(kept), 0)), kept, np.empty((0, 0)))
        return Directions(states[kept], known)

    every = np.arange(120)
    whole = directions(every)
    closed = np.array(whole.refitted("a", kind, 120)) - whole.of("a", kind)
    refits = [directions(np.delete(every, n)).of("a", kind) - whole.of("a", kind) for n in every]
    assert np.linalg.norm(closed) == pytest.approx(np.linalg.norm(refits), rel=0.1)
    assert np.corrcoef(closed.ravel(), np.ravel(refits))[0, 1] > 0.9


@pytest.mark.parametrize("gain", [1e-4, 1e-33])
def test_a_column_that_hardly_varies_does_not_take_over_the_probes_direction(gain):
    rng = np.random.default_rng(0)
    truth, states = rng.standard_normal(200), rng.standard_normal((200, 30), np.float32)
    states[:, 0] += truth
    states[:, -1] *= gain
    known = Training({"a": truth}, np.empty((200, 0)), np.arange(200), np.empty((0, 0)))
    whole, without = (Directions(own, known).of("a", "probe") for own in (states, states[:, :-1]))
    assert whole == pytest.approx([*without, 0], abs=1e-5)
