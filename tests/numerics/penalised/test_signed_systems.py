"""The solves for given signs, alone: in a whole fit, the safe solver would hide their faults."""

import numpy as np
import pytest

from statpress.numerics.penalised.batches import WideBatch
from statpress.numerics.penalised.path_following import DualSystems, follow_paths
from statpress.numerics.penalised.problem import PenalisedProblem, Penalties, Preprocessing
from statpress.numerics.validation.downdating import Downdater
from statpress.numerics.validation.folds import from_labels
from tests.numerics import naive

RULES = [Preprocessing(True, True), Preprocessing(True, False), Preprocessing(False, False)]


def training_sets(kind, n, p, rules):
    """Three folds of unequal size."""
    x, y = naive.awkward_data(kind, n, p)
    folds = from_labels(np.arange(n)[None] % 3)
    rows = [folds.training(fold) for fold in range(3)]
    return x, y, folds, rows, [PenalisedProblem(x[own], y[own], rules) for own in rows]


def random_signs(generator, counts, p):
    ranks = generator.random((len(counts), p)).argsort(axis=1)
    return generator.choice([-1.0, 1], size=ranks.shape) * (ranks < counts[:, None])


def assert_solves(found, problems, owners, signs, threshold, ridge):
    for at, owner in enumerate(owners):
        active = signs[at] != 0
        z, expected = problems[owner].z[:, active], np.zeros(len(active))
        right = z.T @ problems[owner].y - (threshold * signs)[at, active]
        expected[active] = np.linalg.solve(z.T @ z + np.diag(ridge[at, active]), right)
        np.testing.assert_allclose(found[at], expected, rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize("rules", RULES)
def test_tall_sets_with_any_number_of_active_columns(rules):
    x, y, folds, _, problems = training_sets("plain", 100, 40, rules)
    batch, owners = Downdater(x, y, rules).without(folds.held), np.repeat(np.arange(3), 123)
    generator, cells = np.random.default_rng(0), np.arange(len(owners))
    signs = random_signs(generator, cells % 41, 40)
    threshold, ridge, _ = batch.penalise(owners, generator.random(len(cells)), 5.0 * (cells % 3))
    found = batch.solve(owners, signs, threshold, ridge)
    assert_solves(found, problems, owners, signs, threshold, ridge)


@pytest.mark.parametrize("rules", RULES)
def test_wide_sets_as_their_signs_change(rules):
    x, _, _, rows, problems = training_sets("plain", 17, 30, rules)
    batch, owners = WideBatch(x, rows, problems), np.tile(np.arange(3), 4)
    systems, generator = DualSystems(batch, owners), np.random.default_rng(0)
    for walkers in (np.arange(12), np.arange(12), np.arange(1, 12, 2), np.arange(12)):
        signs = random_signs(generator, generator.integers(31, size=len(walkers)), 30)
        l1, l2 = generator.uniform(0.5, 2, size=(2, len(walkers)))
        threshold, ridge, _ = batch.penalise(owners[walkers], l1, l2)
        found = systems.solve(walkers, signs, threshold, ridge, l1, l2)
        assert_solves(found, problems, owners[walkers], signs, threshold, ridge)
        systems.forget(walkers[:2])


@pytest.mark.parametrize("kind", naive.KINDS)
def test_shared_products_keep_each_wide_sets_digits(kind):
    x, _, _, rows, problems = training_sets(kind, 17, 30, Preprocessing(True, True))
    b = np.random.default_rng(0).normal(size=(3, 30))
    found = WideBatch(x, rows, problems).times_gram(np.arange(3), b)
    expected = [problem.z.T @ (problem.z @ row) for problem, row in zip(problems, b, strict=True)]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize("rules", RULES)
def test_plain_wide_paths_need_no_rescue(rules):
    x, y, _, rows, problems = training_sets("plain", 25, 50, rules)
    l1 = problems[0].largest_l1 * np.concatenate([np.geomspace(2, 0.1, k) for k in (30, 25, 20)])
    l2 = l1 * np.repeat([0, 0.3, 5], [30, 25, 20])
    found = follow_paths(WideBatch(x, rows, problems), Penalties(l1, l2), pytest.fail)
    for own, problem, path in zip(rows, problems, found, strict=True):
        for coef, *pair in zip(path / problem.scaling.norms, l1, l2, strict=True):
            assert naive.kkt_violation(x[own], y[own], coef, *pair, **vars(rules)) < 1e-9
