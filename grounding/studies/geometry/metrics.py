"""From measured representations to the run's metrics."""

from collections.abc import Mapping
from itertools import combinations

from grounding.instruments.categories import CHANCE_AUC
from grounding.instruments.inference import Statistic, Uncertainty
from grounding.runs.statistics import ALPHA, Interval, mean_of, single
from grounding.studies.geometry.analysis import Measured
from grounding.studies.geometry.design import Design
from grounding.studies.geometry.method import SPEARMAN, key_of


def metrics_of(
    design: Design,
    model: Measured,
    baselines: Mapping[str, Measured],
    added: Mapping[str, Statistic] | None = None,
) -> dict[str, Interval]:
    """The model's scores come first. For a measure M and a baseline R, the other keys are:

    M_p, M_chance, M_ceiling, M_added, M_R for the baseline's score, and M_beyond_R for the model's
    lead. An axis A has them all as A/M, with A/M_minus_B for its lead over the axis B.
    """
    main: dict[str, Interval] = {}
    rest: dict[str, Interval] = {}
    ceilings, items = _ceilings(design, model), len(design.concepts.domain.items)
    for key, score in model.scores.items():
        lowest = _lowest(key, model)
        chance = design.neighbours / (design.sample - 1) if key == "neighbours" else 0.0
        chance = CHANCE_AUC if key.endswith("probe_auc") else chance
        interval, p = _against_chance(score, chance, lowest)
        is_main = key in ("probe_r2", "probe_auc", "rsa", "neighbours")
        (main if is_main else rest)[key] = interval
        rest[f"{key}_p"] = single(p, interval["n"])
        if chance:
            rest[f"{key}_chance"] = single(chance, interval["n"])
        if key in ceilings:
            rest[f"{key}_ceiling"] = single(ceilings[key], items)
        for baseline, measured in baselines.items():
            if rival := measured.scores.get(key):
                rest[f"{key}_{baseline}"] = Uncertainty(rival).interval(lowest, 1.0)
                is_a_probe = key in model.probes or key.endswith(SPEARMAN)
                lead = score.lead_over(rival.or_chance() if is_a_probe else rival)
                rest[f"{key}_beyond_{baseline}"] = Uncertainty(lead).interval()
        if added and key in added:
            rest[f"{key}_added"] = Uncertainty(added[key]).interval()
    for suffix, measured in {"": model, **{f"_{r}": m for r, m in baselines.items()}}.items():
        if probe := measured.probe:
            errors = design.concepts.errors(probe.predictions)
            rest[f"probe_error{suffix}"] = mean_of(errors, probe.folds.units.tolist())
    for (axis, score), (other, rival) in combinations(axis_scores(design, model).items(), 2):
        rest[key_of(axis, f"probe_r2_minus_{other}")] = Uncertainty(
            score.lead_over(rival)
        ).interval()
    if design.concepts.domain.rated_pairs is not None:
        rest["rated_pairs"] = single(design.distances.pairs, design.sample)
    return main | rest


def axis_scores(design: Design, model: Measured) -> dict[str, Statistic]:
    """Each axis's R², all on the same concepts and folds."""
    axes = design.concepts.axis_targets if model.probe else {}
    return {axis: model.probes[key_of(axis, "probe_r2")].score for axis in axes}


def _against_chance(score: Statistic, chance: float, lowest: float) -> tuple[Interval, float]:
    """An interval and a p-value that agree: a finding must pass both it and any shuffles."""
    uncertainty, shuffled_p = Uncertainty(score), score.shuffled_p or 0.0
    interval = uncertainty.interval(lowest, 1.0)
    if shuffled_p > ALPHA:
        interval["low"] = min(interval["low"] or 0.0, chance)
    return interval, max(shuffled_p, uncertainty.p_above(chance))


def _lowest(key: str, model: Measured) -> float:
    """The lowest value that a measure can take. R² has none, and the highest of each is 1."""
    if key in model.probes or key.endswith("probe_r2"):
        return float("-inf")
    return 0.0 if key.endswith(("neighbours", "probe_auc")) else -1.0


def _ceilings(design: Design, model: Measured) -> dict[str, float]:
    domain, ceilings = design.concepts.domain, dict(design.concepts.domain.noise_ceiling)
    for axis in (*design.concepts.axis_targets, *domain.level_of):
        own = domain.axis_ceiling(axis, with_rsa=key_of(axis, "rsa") in model.similarities)
        ceilings |= {key_of(axis, key): value for key, value in own.items()}
    return ceilings
