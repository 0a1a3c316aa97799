"""Density estimates beside SciPy and KDEpy: python -m benchmarks.distributions"""

from benchmarks.timing import Comparison, median_seconds, report  # isort: skip

from collections.abc import Iterator
from functools import partial

import numpy as np
from KDEpy import FFTKDE
from KDEpy.kernel_funcs import Kernel, gaussian
from scipy import stats

import statpress as sp

POINTS = 1024
# SciPy and the exact sum are run on every 32nd point only. SciPy's time is scaled up.
THINNING = 32
FINEST = 10
# KDEpy cuts its own Gaussian short, which leaves an error of 2e-6 on any grid.
WHOLE_GAUSSIAN = Kernel(gaussian.function, var=1, support=8.5)


def samples() -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(0)
    yield "1e6 normal", rng.normal(size=1_000_000)
    yield "1e6 gamma", rng.gamma(3, size=1_000_000)
    yield "3e5 in two modes", rng.normal(size=300_000) + 6 * (rng.random(300_000) < 0.3)


def by_kdepy(x: np.ndarray, bandwidth: float, points: np.ndarray, doublings: int) -> np.ndarray:
    grid = np.linspace(points[0], points[-1], (POINTS - 1) * 2**doublings + 1)
    return FFTKDE(WHOLE_GAUSSIAN, bw=bandwidth).fit(x).evaluate(grid)[:: 2**doublings]


def comparisons(name: str, x: np.ndarray) -> Iterator[Comparison]:
    bandwidth = sp.kde(x, "scott").bandwidth
    points = np.linspace(x.min() - 0.5, x.max() + 0.5, POINTS)
    few = points[::THINNING]
    exact = np.array([stats.norm.pdf(x, point, bandwidth).mean() for point in few])

    def error(density: np.ndarray) -> float:
        return np.abs(density[::THINNING] - exact).max() / exact.max()

    ours = median_seconds(lambda: sp.kde(x, bandwidth)(points), repeats=15)
    own_error = error(sp.kde(x, bandwidth)(points))
    work = f"{name} (error {own_error:.0e})"
    scipy = THINNING * median_seconds(lambda: stats.gaussian_kde(x)(few), repeats=2)
    yield Comparison(work, ours, "SciPy", scipy, 500)

    errors = [error(by_kdepy(x, bandwidth, points, doublings)) for doublings in range(FINEST + 1)]
    for goal, target in [(own_error, 2), (1e-8, None)]:
        # Where no grid reaches the goal, the coarsest that comes near KDEpy's best stands in.
        reachable = max(goal, 2 * min(errors))
        doublings = next(k for k, found in enumerate(errors) if found <= reachable)
        theirs = median_seconds(partial(by_kdepy, x, bandwidth, points, doublings))
        yield Comparison(work, ours, f"KDEpy at error {errors[doublings]:.0e}", theirs, target)
    by_default = median_seconds(lambda: sp.kde(x)(points))
    yield Comparison(f"{name}, with Sheather-Jones", by_default, "SciPy, with Scott", scipy)


if __name__ == "__main__":
    report(row for name, x in samples() for row in comparisons(name, x))
