"""The probe's score as a rank correlation, and runs that compute only what a verdict needs."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from benchmarks.geometry_simulation import holding, listed, made_up, outcome_of, rank_correlations
from grounding import api
from grounding.instruments.sample import Sample
from grounding.runs.contrasts import difference_on_shared
from grounding.runs.findings import Finding
from grounding.studies.geometry.analysis import Analysis
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import Method
from grounding.studies.geometry.outcome import Outcome
from tests.support.geometry_files import write_table, write_vectors


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def outcome_with(domain, verdict_only=False, **sources):
    concepts = Sample.of(domain)
    design = Design(concepts, concepts.names, Method(permutations=39))
    states = {name: [x[concepts.indices] for x in layers] for name, layers in sources.items()}
    return Outcome(Analysis(design, verdict_only=verdict_only), states, concepts.names)


def without_fold_means(probe):
    predicted = probe.predictions.copy()
    for train, test in probe.folds.each:
        predicted[test] -= probe.target.points[train].mean(axis=0)
    return predicted


def test_rho_agrees_with_scipy_on_each_axis_and_on_the_whole(rng):
    points = rng.normal(size=(90, 2)).round(1) * [1, 50]
    outcome = outcome_of(listed(made_up(90, rng), points), holding(points, 4, rng))
    for prefix in ("", "1/", "2/"):
        probe = outcome.model.probes[f"{prefix}probe_r2"]
        columns = zip(without_fold_means(probe).T, probe.target.points.T, strict=True)
        expected = np.mean([spearmanr(x, y).statistic for x, y in columns])
        assert outcome.metrics[f"{prefix}probe_spearman"]["value"] == pytest.approx(expected)


def test_rho_is_unbiased_where_the_states_hold_nothing():
    mean, pooled_mean, covered = rank_correlations(0.0, 60, concepts=60)
    assert pooled_mean < -0.1
    assert abs(mean) < 0.06
    assert covered >= 0.85


def test_a_finding_carries_rho_with_its_lead_and_can_be_paired_on_fewer_concepts(rng):
    names, values = made_up(300, rng), rng.normal(size=300)
    sources = {"model": [holding(values, 4, rng)], "embeddings": [holding(values, 15, rng)]}
    outcome = outcome_with(listed(names, values), **sources)
    main = Finding.from_record(outcome.findings[0].as_record())
    rho = main.as_correlation
    assert main.needs_size
    assert (main.score, rho.score) == tuple(
        outcome.metrics[f"probe_{m}"] for m in ("r2", "spearman")
    )
    (embeddings,) = (each for each in rho.baselines if each.id == "embeddings")
    assert embeddings.lead["value"] == pytest.approx(rho.score["value"] - embeddings.score["value"])
    assert rho.beats(embeddings) == "yes"

    probe, shared = outcome.model.probe, outcome.design.concepts.names[:150]
    zero = {"value": 0.0, "low": 0.0, "high": 0.0, "n": 150}
    rated = Finding(
        question="expressed", measure="ρ", score=zero, influences=dict.fromkeys(shared, 0)
    )
    expected = spearmanr(without_fold_means(probe)[:150], probe.target.points[:150]).statistic
    assert difference_on_shared([rho], [rated]).value == pytest.approx(expected, abs=0.01)


def test_verdict_only_gives_the_same_verdicts_from_fewer_measures(rng):
    (held, absent), wound = rng.normal(size=(2, 300)), rng.uniform(0, 1, 300)
    # No linear map reads this axis from its layer, though the distances there follow it.
    layers = [holding(held, 1, rng), holding(np.cos(2 * np.pi * wound[:, None] * [1, 2]), 0.1, rng)]
    domain = listed(made_up(300, rng), np.column_stack([held, absent, wound]))
    full, brief = (outcome_with(domain, only, model=layers) for only in (False, True))
    verdicts = [
        [(f.axis, f.reply, f.reason) for f in o.findings if f.is_main] for o in (full, brief)
    ]
    assert verdicts[0] == verdicts[1]
    assert [reply for _, reply, _ in verdicts[1][1:]] == ["yes", "no", "cannot tell"]
    assert verdicts[1][3][2].code == "geometry.another_measure"
    assert all(interval == full.metrics[key] for key, interval in brief.metrics.items())
    assert not {"1/rsa", "neighbours", "3/rsa_spelling"} & set(brief.metrics)


def test_a_verdict_only_run_keeps_its_curves_and_draws_nothing(tmp_path, rng):
    names, points = made_up(60, rng), rng.normal(size=(60, 2))
    model = write_vectors(tmp_path, names, holding(points, 1, rng))
    table = write_table(tmp_path, name=names, x=points[:, 0], y=points[:, 1])
    run = api.probe(model, table, permutations=39, verdict_only=True, out=tmp_path)
    assert (run.facts["verdict"]["axes"], run.figures) == ({"x": "yes", "y": "yes"}, [])
    assert run.facts["by_layer"]["model"]["x/probe_r2"] == [run.metrics["x/probe_r2"]["value"]]
    assert "similarity" not in str(api.methods_of(run))
    few = api.probe(model, table, limit=12, permutations=39, verdict_only=True, out=tmp_path)
    assert "rsa_spelling" in few.metrics
