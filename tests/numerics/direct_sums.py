"""Densities and bandwidth criteria straight from their definitions."""

import numpy as np
from scipy import stats

SHAPES = {
    "truncated": lambda u: stats.norm.pdf(u) / (stats.norm.cdf(1) - stats.norm.cdf(-1)),
    "epanechnikov": lambda u: 0.75 * (1 - u**2),
    "triangular": lambda u: 1 - np.abs(u),
    "biweight": lambda u: 15 / 16 * (1 - u**2) ** 2,
    "uniform": lambda u: np.full_like(u, 0.5),
}


def direct_density(x, points, kernel, width):
    u = (np.asarray(points, dtype=float)[:, None] - x) / width
    if kernel == "gaussian":
        return np.exp(-(u**2) / 2).mean(axis=1) / (width * np.sqrt(2 * np.pi))
    return (SHAPES[kernel](np.clip(u, -1, 1)) * (np.abs(u) <= 1)).mean(axis=1) / width


def direct_pair_sum(x, width, derivative):
    u = np.clip((x[:, None] - x) / width, -40, 40)
    hermite = np.polynomial.HermiteE.basis(derivative)(u)
    return (hermite * np.exp(-(u**2) / 2)).sum() / (np.sqrt(2 * np.pi) * width ** (derivative + 1))


def awkward_samples(n):
    rng = np.random.default_rng(n)
    normal = rng.normal(size=n)
    return {
        "normal": normal,
        "two modes": normal + 30 * (np.arange(n) % 2),
        "heavy tails": rng.standard_cauchy(n),
        "rounded": normal.round(1),
        "far from zero": normal + 1e9,
        "tiny": normal * 1e-90,
        "outliers": np.append(normal, [-1e12, 9.97e36]),
    }
