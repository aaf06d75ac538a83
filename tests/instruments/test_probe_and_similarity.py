"""The probe, the similarity measures and their intervals, against independent oracles."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, squareform
from scipy.stats import spearmanr
from sklearn.linear_model import Ridge as PlainRidge
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler, scale

from grounding.instruments import ridge
from grounding.instruments.arrays import Target
from grounding.instruments.baselines import group_centroids, spelling
from grounding.instruments.folds import (
    Partition,
    group_folds,
    shuffles,
    tie,
    unit_folds,
    word_folds,
)
from grounding.instruments.probe import cross_validate, cross_validate_each, fit_probe, pooled
from grounding.instruments.ridge import PENALTIES, Ridge
from grounding.instruments.sparse_ridge import SparseRidge
from grounding.spaces.colour import Colour
from grounding.studies.geometry.similarity import TrueDistances, cosine_distances


def planted(count, width, strengths, seed=0, axes=2):
    """Points on axes of unlike size, and a noisy layer for each strength of their signal."""
    rng = np.random.default_rng(seed)
    points, mixing = (
        rng.normal(size=(count, axes)),
        np.random.default_rng(1).normal(size=(axes, width)),
    )
    layers = [s * points @ mixing + rng.normal(size=(count, width)) for s in strengths]
    return points * np.logspace(0, 2, axes) + 7, [x * rng.uniform(1, 9, width) + 3 for x in layers]


def colours():
    items = Colour().items
    return [item.label for item in items], np.array([item.world for item in items])


def with_sklearn(features, targets, train, test, standardise=True):
    """RidgeCV's predictions, its penalty and its leave-one-out error."""
    inputs = StandardScaler(with_std=standardise).fit(features[train])
    outputs = StandardScaler().fit(targets[train])
    model = RidgeCV(PENALTIES).fit(
        inputs.transform(features[train]), outputs.transform(targets[train])
    )
    predicted = model.predict(inputs.transform(features[test])).reshape(len(test), -1)
    return outputs.inverse_transform(predicted), model.alpha_, -model.best_score_


@pytest.mark.parametrize(("count", "width", "axes"), [(60, 200, 2), (200, 30, 3), (50, 40, 1)])
def test_the_probe_agrees_with_scikit_learn(count, width, axes):
    targets, layers = planted(count, width, [0.1, 0.3, 0.29], axes=axes)
    layers[1][:, 0] = 0.1  # A constant column.
    folds = unit_folds(np.arange(count), 5)
    found, expected = cross_validate(layers, Target(targets), folds), np.empty_like(targets)
    for number, (train, test) in enumerate(folds.each):
        fits = [with_sklearn(layer, targets, train, test) for layer in layers]
        best = int(np.argmin([error for *_, error in fits]))
        expected[test] = fits[best][0]
        assert (found.layers[number], found.fits[number].penalty) == (best, fits[best][1])
    assert found.predictions == pytest.approx(expected, rel=1e-6)
    assert found.score.value == pytest.approx(r2_score(targets, expected))


@pytest.mark.parametrize(("count", "width"), [(60, 200), (200, 30)])
def test_a_fitted_probe_has_scikit_learns_weights(count, width):
    targets, layers = planted(count + 9, width, [0.1, 0.4])
    train, new = np.arange(count), np.arange(count, count + 9)
    fitted = fit_probe([layer[train] for layer in layers], Target(targets[train]), train)
    expected, penalty, _ = with_sklearn(layers[1], targets, train, new)
    plain = PlainRidge(penalty).fit(scale(layers[1][train]), targets[train])
    assert fitted.layer == 1
    assert fitted.weights == pytest.approx((plain.coef_ / layers[1][train].std(axis=0)).T)
    assert fitted.positions([layer[new] for layer in layers]) == pytest.approx(expected)


def test_spelling_agrees_with_scikit_learn_by_either_solver():
    names, targets = colours()
    counts, folds = spelling(names), unit_folds(np.arange(len(names)), 5)
    fold = folds.each[0]
    exact = Ridge(counts, fold).fit(Target(targets), folds.units)
    expected, penalty, _ = with_sklearn(counts.toarray(), targets, *fold, standardise=False)
    assert exact.penalty == penalty
    assert exact.predictions == pytest.approx(expected, abs=1e-6)

    fit = SparseRidge(counts, fold).fit(Target(targets), folds.units)
    plain = PlainRidge(fit.penalty).fit(counts[fold.train].toarray(), targets[fold.train])
    assert fit.predictions == pytest.approx(plain.predict(counts[fold.test].toarray()), abs=0.05)
    assert penalty / 11 < fit.penalty < penalty * 11
    misses = targets[fold.test] - fit.predictions
    assert fit.pulls == pytest.approx(
        Ridge(counts, fold).smoother(fit.penalty).T @ misses, abs=0.05
    )


def test_single_precision_for_many_concepts_changes_nothing_that_is_printed(monkeypatch):
    targets, layers = planted(600, 30, [0.2])
    layers[0][:, 1] = layers[0][:, 0]
    folds = unit_folds(np.arange(600), 5)
    exact = cross_validate(layers, Target(targets), folds)
    monkeypatch.setattr(ridge, "MANY", 100)
    assert cross_validate(layers, Target(targets), folds).score.value == pytest.approx(
        exact.score.value, abs=1e-5
    )


def test_a_unit_is_left_out_whole_when_the_penalty_is_chosen():
    targets, (features,) = planted(40, 60, [0.3])
    units = np.array([0, 0, 0, 1, 1, *range(2, 33), 33, 33, 34, 34])
    fold = unit_folds(units, 5).each[-1]
    fit = Ridge(features, fold).fit(Target(targets), units)
    inputs, outputs, inner = (
        scale(features[fold.train]),
        scale(targets[fold.train]),
        units[fold.train],
    )
    misses = []
    for unit in set(inner):
        model = PlainRidge(fit.penalty).fit(inputs[inner != unit], outputs[inner != unit])
        misses += list(model.predict(inputs[inner == unit]) - outputs[inner == unit])
    assert len(set(inner)) < len(inner)
    assert fit.inner_error == pytest.approx(np.mean(np.square(misses)))


def test_a_layer_that_never_varies_predicts_the_mean():
    targets, folds = planted(30, 5, [])[0], unit_folds(np.arange(30) // 2, 5)
    train, test = folds.each[0]
    found = cross_validate([np.ones((30, 5), np.float32)], Target(targets), folds)
    assert found.predictions[test[0]] == pytest.approx(targets[train].mean(axis=0))
    assert (
        TrueDistances(cdist(targets, targets), 3, 0)
        .compare([cosine_distances(np.ones((30, 5)))])["rsa"]
        .value
        == 0
    )


def test_a_fold_never_sees_its_test_targets():
    targets, layers = planted(60, 30, [0.2, 0.2, 0.2])
    folds = unit_folds(np.arange(60), 5)
    test, changed = folds.each[0].test, targets.copy()
    changed[test] = layers[2][test, :2] * 1000
    before, after = (cross_validate(layers, Target(points), folds) for points in (targets, changed))
    assert (before.predictions[test] == after.predictions[test]).all()


def test_similarity_agrees_with_rsatoolbox():
    from rsatoolbox.data import Dataset
    from rsatoolbox.rdm import RDMs, calc_rdm, compare

    points, layers = planted(50, 20, [0.3, 1.0])
    points = (points / points.std(axis=0)).round()  # Many distances are tied.
    truth = calc_rdm(Dataset(points), method="euclidean")
    rsa, _ = (
        TrueDistances(cdist(points, points), 10, 0).compare(map(cosine_distances, layers)).values()
    )
    for layer, rho in zip(layers, rsa.values, strict=True):
        cosines = RDMs(squareform(cdist(scale(layer), scale(layer), "cosine"), checks=False)[None])
        tied = RDMs(truth.dissimilarities.round(9))
        assert rho == pytest.approx(compare(tied, cosines, method="spearman").item())


def test_similarity_passes_over_pairs_that_nobody_rated():
    points, (layer,) = planted(30, 20, [1.0])
    pairs = squareform(cdist(points, points))
    pairs[::3] = np.nan
    world = TrueDistances(squareform(pairs), 5, 0)
    orders = shuffles(np.arange(30), 99, np.random.default_rng(0))
    rsa, _ = world.compare([cosine_distances(layer)], orders).values()
    cosines = squareform(cosine_distances(layer), checks=False)
    assert rsa.value == pytest.approx(spearmanr(pairs, cosines, nan_policy="omit").statistic)
    assert rsa.shuffled_p == 0.01


def test_neighbours_agree_with_scikit_learn():
    points, (layer,) = planted(80, 20, [1.0])
    true = NearestNeighbors(n_neighbors=10).fit(points).kneighbors()[1]
    found = NearestNeighbors(n_neighbors=10, metric="cosine").fit(scale(layer)).kneighbors()[1]
    _, neighbours = (
        TrueDistances(cdist(points, points), 10, 0).compare([cosine_distances(layer)]).values()
    )
    shared = [len(set(a) & set(b)) / 10 for a, b in zip(true, found, strict=True)]
    assert neighbours.value == pytest.approx(np.mean(shared))


def test_tied_distances_are_no_agreement():
    alike = 1 - np.eye(200)
    rsa, neighbours = TrueDistances(alike, 10, 0).compare([alike]).values()
    assert rsa.value == 0
    assert neighbours.value == pytest.approx(10 / 199, abs=0.02)


def test_each_shuffle_scores_as_if_the_targets_had_come_in_that_order():
    targets, layers = planted(40, 15, [0.3, 0.5])
    folds, orders = (
        unit_folds(np.arange(40), 5),
        shuffles(np.arange(40), 3, np.random.default_rng(0)),
    )
    distances = [cosine_distances(layer) for layer in layers]
    rsa, neighbours = (
        TrueDistances(cdist(targets, targets), 5, 0).compare(distances, orders).values()
    )
    shuffled = cross_validate_each(layers, {"": Target(targets)}, folds, orders)[""].score.shuffled
    for number, order in enumerate(orders):
        moved = scale(targets[order])
        errors = np.zeros((2, 4))
        for layer, power in np.ndindex(errors.shape):
            for train, test in folds.each:
                states = StandardScaler().fit(layers[layer][train]).transform(layers[layer])
                model = PlainRidge(100.0**power).fit(states[train], moved[train])
                errors[layer, power] += np.square(model.predict(states[test]) - moved[test]).sum()
        assert shuffled[number] == pytest.approx(-errors.min(), rel=1e-4)
        plain, _ = (
            TrueDistances(cdist(targets[order], targets[order]), 5, 0).compare(distances).values()
        )
        assert rsa.shuffled[number] == pytest.approx(plain.value, abs=1e-5)
        back = targets[np.argsort(order)]  # Neighbours move the states, and not the targets.
        _, plain = TrueDistances(cdist(back, back), 5, 0).compare(distances).values()
        assert neighbours.shuffled[number] == round(plain.value * 40 * 5)


def test_group_centroids_come_from_training_concepts_alone():
    groups, targets = list("aabbbc"), np.array([[1.0], [3], [10], [20], [60], [100]])
    folds = unit_folds(np.arange(6), 6)
    fits = [group_centroids(groups, targets, fold) for fold in folds.each]
    assert pooled(fits, Target(targets), folds).predictions.ravel() == pytest.approx(
        [3, 1, 40, 35, 15, 18.8]
    )


def test_folds_test_each_concept_once_and_keep_their_promises():
    names, _ = colours()
    units = tie([name[:6] for name in names], [name[-9:] for name in names])
    groups = [name[0] for name in names]
    promises = [
        (unit_folds(units, 5), lambda index: set()),
        (word_folds(names, units, 5), lambda index: set(names[index].split())),
        (group_folds(groups, units, 5), lambda index: {groups[index]}),
    ]
    for folds, parts in promises:
        assert sorted(np.concatenate([test for _, test in folds.each])) == list(range(len(names)))
        for train, test in folds.each:
            assert len(train) > 20
            assert set(units[train]).isdisjoint(units[test])
            assert set().union(*map(parts, train)).isdisjoint(set().union(*map(parts, test)))


def test_a_shuffle_swaps_whole_units():
    units = np.array([0, 1, 0, 2, 3, 3, 4, 5, 5])
    orders = shuffles(units, 50, np.random.default_rng(0))
    assert list(orders[0]) == list(range(9))
    assert len(set(map(tuple, orders))) > 20
    for order in orders:
        assert sorted(order) == list(range(9))
        assert list(tie(units[order].tolist())) == list(units)


def test_a_penalty_between_steps_is_that_of_a_far_finer_grid():
    points, (states,) = planted(150, 100, [0.15], axes=3)
    targets = [Target(points[:, [axis]]) for axis in range(3)]
    fits = Ridge(states, Partition.without_test(150)).fit_each(
        targets, np.arange(150), between_steps=True
    )
    for fit, values in zip(fits, points.T, strict=True):
        finest = RidgeCV(np.logspace(0, 4, 400)).fit(scale(states), values).alpha_
        assert fit.penalty == pytest.approx(finest, rel=0.1)  # A step is a factor of 3.2.
        left_out = RidgeCV([fit.penalty], store_cv_results=True).fit(scale(states), values)
        assert np.square(values - fit.left_out[:, 0]) == pytest.approx(left_out.cv_results_[:, 0])


@pytest.mark.parametrize(
    ("nuisance", "has_twins", "dtype"),
    [(0, False, np.float32), (0, True, np.float64), (1000, False, np.float64)],
)
@pytest.mark.parametrize("strength", [0.05, 2])
def test_wide_states_take_single_precision_where_it_changes_nothing(
    nuisance, has_twins, dtype, strength
):
    points, (states,) = planted(360, 500, [strength], axes=1)
    states += nuisance * np.random.default_rng(2).normal(size=(360, 1))
    if has_twins:
        states[1] = states[0]
    train, test = fold = Partition(np.arange(300), np.arange(300, 360))
    solver = Ridge(states, fold)
    assert solver.principal_axes[0].dtype == dtype
    fit, scaled = solver.fit(Target(points), np.arange(360)), StandardScaler().fit(states[train])
    features, values = scaled.transform(states), points[train, 0]
    oracle = RidgeCV(PENALTIES, store_cv_results=True).fit(features[train], values)
    assert fit.penalty == pytest.approx(oracle.alpha_)
    assert fit.predictions[:, 0] == pytest.approx(oracle.predict(features[test]), abs=1e-4)
    misses = np.sqrt(oracle.cv_results_[:, PENALTIES.searchsorted(fit.penalty)])
    assert np.abs(values - fit.left_out[:, 0]) == pytest.approx(misses, abs=1e-4)


def test_a_column_counts_alike_at_any_scale_in_single_precision():
    points, (states,) = planted(360, 500, [0.2], axes=1)
    states, fold = states.astype(np.float32), Partition(np.arange(300), np.arange(300, 360))
    shrunk = states * np.where(np.arange(500) < 50, 1e-33, 1).astype(np.float32)
    plain, found = (Ridge(x, fold).fit(Target(points), np.arange(360)) for x in (states, shrunk))
    assert found.predictions == pytest.approx(plain.predictions, abs=1e-4)
