"""Slow, plain twins of the regression methods, which share no code with them."""

from fractions import Fraction
from itertools import product

import numpy as np

exact = np.vectorize(Fraction, otypes=[object])


def solve_exactly(matrix, right):
    """Gauss-Jordan elimination on Fractions; None if the matrix is singular."""
    rows = np.column_stack([matrix, right])
    for at in range(len(rows)):
        usable = [row for row in range(at, len(rows)) if rows[row, at] != 0]
        if not usable:
            return None
        rows[[at, usable[0]]] = rows[[usable[0], at]]
        rows[at] = rows[at] / rows[at, at]
        for row in set(range(len(rows))) - {at}:
            rows[row] = rows[row] - rows[row, at] * rows[at]
    return rows[:, -1]


def exact_least_squares(x, y, weights=None):
    x, y = exact(np.asarray(x, float)), exact(np.asarray(y, float))
    weighted = x.T if weights is None else x.T * exact(weights)
    return solve_exactly(weighted @ x, weighted @ y)


def penalty_scales(x, standardize):
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    return spread if standardize else np.ones(x.shape[1])


def exact_elastic_net(x, y, l1, l2, *, centre=True, standardize=True):
    """The intercept and slopes as Fractions, by trying every pattern of signs."""
    scales = exact(penalty_scales(x, standardize))
    x, y = exact(x), exact(y)
    x_mean, y_mean = x.sum(axis=0) / len(x) * centre, y.sum() / len(y) * centre
    x, y = x - x_mean, y - y_mean
    hessian, target = x.T @ x + np.diag(Fraction(l2) * scales**2), x.T @ y
    threshold = Fraction(l1) / 2 * scales
    for pattern in product((0, 1, -1) if l1 else (1,), repeat=len(scales)):
        signs = np.array(pattern, dtype=object)
        on = signs != 0
        solved = solve_exactly(hessian[np.ix_(on, on)], (target - threshold * signs)[on])
        if solved is None:
            continue
        slopes = np.zeros(len(scales), dtype=object)
        slopes[on] = solved
        within = abs(target - hessian @ slopes) <= threshold
        if within.all() and (not l1 or (slopes * signs >= 0).all()):
            return y_mean - x_mean @ slopes, slopes
    raise AssertionError("no pattern of signs is optimal")


def kkt_violation(x, y, slopes, l1, l2, *, centre=True, standardize=True):
    """The worst departure from the conditions for a minimum, relative to the data's size."""
    scales = penalty_scales(x, standardize)
    x, y = x - centre * x.mean(axis=0), y - centre * y.mean()
    gradient = 2 * x.T @ (y - x @ slopes) - 2 * l2 * scales**2 * slopes
    bound = l1 * scales
    off = np.where(slopes != 0, abs(gradient - bound * np.sign(slopes)), abs(gradient) - bound)
    lengths = np.linalg.norm(x, axis=0)
    return np.max(off / np.where(lengths > 0, lengths, 1)) / np.linalg.norm(y)


def held_out_errors(x, y, held_sets, fit):
    """`fit(x, y)` gives an intercept and slopes; it sees only a fold's training rows."""
    errors = []
    for held in held_sets:
        rest = np.setdiff1d(np.arange(len(y)), held)
        intercept, slopes = fit(x[rest], y[rest])
        errors += [float(Fraction(y[row]) - intercept - exact(x[row]) @ slopes) for row in held]
    return np.array(errors)


KINDS = ["plain", "correlated", "duplicate", "dummies", "ties", "units", "far", "outlier", "rare"]


def awkward_data(kind, n, p, seed=0):
    generator = np.random.default_rng([seed, n, p])
    x = generator.normal(size=(n, p))
    if kind == "correlated":
        x = generator.normal(size=(n, 1)) + 0.03 * x
    if kind == "duplicate":
        x[:, -1] = -x[:, 0]
    if kind == "dummies":
        x[:, :3] = np.eye(3)[np.arange(n) % 3]
    if kind == "ties":
        x = np.round(x) + (np.arange(n) % 2)[:, None]
    if kind == "rare":
        x[:, 0] = np.arange(n) == 1
    y = x[:, :3] @ [2.0, -1.0, 0.5][:p] + generator.normal(size=n)
    if kind == "ties":
        y = np.round(y)
    if kind == "units":
        x *= np.geomspace(1e-6, 1e6, p)
    if kind == "far":
        x, y = x + 1e6, y - 1e6
    if kind == "outlier":
        x[0, 0], y[1] = 1e7, 1e4
    return x, y
