"""Leave-one-out errors for ridge, from residuals and leverages as in `linear.influence`.

`ridge_errors` has the closed form. Standardising inside the fold adds corrections to it.

Measure the columns in SDs, with Gram matrix G and t = Xᵀy. Without row x, column j's variance is
n/(n - 1) (1 - δⱼ) of what it was, where δⱼ, the row's share of that column's variation, is about
1/n. So the fold's penalty is λ(I - D), with λ = l2 n/(n - 1) and D = diag(δ), and the closed form
holds if the row's fitted value is xᵀQt and its leverage is xᵀQx, where Q = (G + λ - λD)⁻¹.

**A series in D.** Let P = (G + λ)⁻¹, S = λP, s = ‖S‖ ≤ 1 and vₖ = (DS)ᵏx. For f = t or x,
xᵀQf = Σ vₖᵀPf, where term 0 is the plain closed form. All that follows term k totals
at most √(xᵀPx fᵀPf) ρᵏ⁺¹ / (1 - ρ), where ρ = s max δ bounds the norm of √S D √S.

**A few penalties serve for all.** The correction xᵀ(Q - P)f is the integral of λ xᵀQDQf as D grows
from zero. In the eigenvectors of G relative to I - D, that is a sum of the curves

    φ(λ) = λ √((a + λ₀)(b + λ₀)) / ((a + λ)(b + λ)),

where λ₀ is the least penalty and a and b are eigenvalues. By Cauchy-Schwarz, the sizes of the
coefficients total at most √(xᵀP₀x fᵀP₀f) ‖δ‖ / (1 - max δ)². These curves are smooth, so the series
is summed at only a few penalties, the *nodes*. A linear rule that interpolates every φ within ε
(found on a fine grid of a and b) gives the others within ε times that total.

Each block of rows takes as many nodes and terms as these two bounds ask for. Single precision
halves the time and rounds term k by about 2⁻²⁴ ‖x‖ ‖Pf‖ ρᵏ, so it is used once that is as small.
"""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, lru_cache
from itertools import tee
from typing import Any, NamedTuple

import numpy as np

from statpress.numerics.arrays import BLOCK, Floats, blocks
from statpress.numerics.linear.influence import trusted_slack
from statpress.numerics.penalised.eigen_solve import EIGEN_RANGE
from statpress.numerics.penalised.problem import PenalisedProblem

# The smallest penalised eigenvalue, as a share of the largest, that the SVD resolves.
SVD_RANGE = 1e-14
# For each bound, as a share of the typical error (fitted values) or of the row's own (leverages).
TOLERANCE = 5e-10
# A row with more of a column's variation is refitted. The series gains at least this factor a term.
LARGEST_SHARE = 0.5
ROUNDING = 1e-15
SINGLE_ROUNDING = 2.0**-24

Precision = np.dtype[Any]
SINGLE, DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


def ridge_errors(problem: PenalisedProblem, l2: Floats) -> Iterator[tuple[slice, Floats]]:
    """Find ridge's leave-one-out errors.

    Blocks of rows, with a column for each penalty; NaN where a refit is needed.

    With X = USVᵀ, H = U diag(s² / (s² + l2)) Uᵀ, plus 1/n for a free intercept. So matrix
    products with U and with its squares give the residuals and leverages of every penalty.
    Standardising inside the fold adds corrections to both, and needs a problem that is not wide.
    """
    z, y, weights = problem.z, problem.y, problem.scaling.weights
    n, scaled = len(y), problem.rules.standardize
    if scaled:
        l2 = l2 * (n / (n - 1))
    squares, vectors, projected, scores = _decomposed(problem, l2.min())
    resolved = squares.min() + l2 >= SVD_RANGE * squares.max()
    if not resolved.any():
        yield from ((rows, np.full((len(y[rows]), len(l2)), np.nan)) for rows in blocks(n, len(l2)))
        return
    l2 = np.where(resolved, l2, l2.max())
    # Each direction's 1 / (s² + l2), as a share of its largest, is a mix of a few smooth curves.
    tops = 1 / (squares + l2.min())
    mixes, curves = factorised(1 / (squares[:, None] + l2) / tops[:, None])
    to_leverage, rotation = mixes * tops, vectors.T / weights
    to_fitted = to_leverage * projected
    corrections = ScalingCorrections(problem, squares, vectors, projected, l2) if scaled else None
    most_slack = 1 - problem.rules.centre / n
    # The corrections make many NumPy calls for each block, so they want larger blocks.
    for rows in blocks(n, max(len(l2), len(squares)), 8 * BLOCK if scaled else BLOCK):
        block = rotation @ z[rows].T if scores is None else scores[rows].T
        fitted, leverage = (
            LowRank(to_fitted @ block, curves),
            LowRank(to_leverage @ block**2, curves),
        )
        if corrections:
            fitted, leverage = corrections.add(rows, fitted, leverage, most_slack)
        errors = fitted.taken_from(y[rows])
        errors /= trusted_slack(leverage.taken_from(most_slack))
        errors[:, ~resolved] = np.nan
        yield rows, errors


def _decomposed(
    problem: PenalisedProblem, least_l2: float
) -> tuple[Floats, Floats, Floats, Floats | None]:
    """s², V and VᵀXᵀy; and US, if it can't be found accurately enough as XV."""
    weights = problem.scaling.weights
    if not problem.is_wide:
        squares, vectors = np.linalg.eigh(problem.gram / weights / weights[:, None])
        if squares[0] + least_l2 >= EIGEN_RANGE * squares[-1]:
            return squares, vectors, problem.target / weights @ vectors, None
    left, singular, right = np.linalg.svd(problem.z / weights, full_matrices=False)
    left *= singular
    return singular**2, right.T, problem.y @ left, left


class LowRank(NamedTuple):
    """The table `left.T @ right`, kept as thin factors so that sums of tables cost one product."""

    left: Floats
    right: Floats

    def at(self, columns: list[int]) -> Floats:
        """These columns of the table, as rows."""
        return self.right.T[columns] @ self.left

    def plus(self, left: Floats, right: Floats) -> "LowRank":
        return LowRank(np.vstack([self.left, left]), np.vstack([self.right, right]))

    def taken_from(self, values: Floats | float) -> Floats:
        """A value for each row, less the table."""
        left, right = self.plus(
            np.full(self.left.shape[1], values), np.full(self.right.shape[1], -1.0)
        )
        return left.T @ -right


def factorised(table: Floats) -> LowRank:
    """The thinnest factors that give the table to within the rounding of its largest entries."""
    _, singular, right = np.linalg.svd(table, full_matrices=False)
    right = right[singular > ROUNDING * singular[0]]
    return LowRank(right @ table.T, right)


class _Interpolation(NamedTuple):
    """Values at `nodes`, times `matrix`, give the values at every penalty within `error`."""

    nodes: list[int]
    matrix: Floats
    error: float
    # Of any errors in the values at the nodes.
    magnification: float


class ScalingCorrections:
    """The changes to fitted values and leverages from standardising inside each fold.

    G has the eigenvalues `squares` and the columns of `vectors`; `projected` is t along them.
    """

    def __init__(
        self,
        problem: PenalisedProblem,
        squares: Floats,
        vectors: Floats,
        projected: Floats,
        l2: Floats,
    ) -> None:
        # Slighter penalties have corrections far below rounding, and would underflow.
        l2 = np.maximum(l2, 1e-40 * squares.max())
        self.problem, self.l2, self.least = problem, l2, int(l2.argmin())
        inverses = 1 / (squares[:, None] + l2)
        self.shrinkage = l2 * inverses.max(axis=0)
        b = (projected[:, None] * inverses).T @ vectors.T
        typical = _typical_errors(problem, b / problem.scaling.weights)
        # Pt and tᵀPt are in units of the largest typical error.
        self.unit = typical.max()
        self.b, self.explained = b / self.unit, (projected / self.unit) ** 2 @ inverses

        extremes = np.array([[column.argmin(), column.argmax()] for column in problem.z.T])
        top = squares.max() / (1 - min(problem.shares(np.unique(extremes)).max(), LARGEST_SHARE))
        # Each copy of a tee starts from the first rule, and none is made until it is asked for.
        (self.rules,) = tee(
            _interpolations(_curves(squares.min(), top, l2), self.unit / typical), 1
        )

        @lru_cache(maxsize=max(4, 128 * BLOCK // vectors.size))
        def shrinker(node: int, kind: Precision) -> Floats:
            return np.asarray((vectors * (l2[node] * inverses[:, node])) @ vectors.T, dtype=kind)

        self.shrinker = shrinker

    def add(
        self, rows: slice, fitted: LowRank, leverage: LowRank, most_slack: float
    ) -> tuple[LowRank, LowRank]:
        """These rows' closed forms, corrected. A row to be refitted gets NaN."""
        x = self.problem.z[rows] * (1 / self.problem.scaling.weights)
        shares, most = self.problem.shares(rows), np.abs(leverage.at([self.least])[0])
        largest = np.minimum(shares.max(axis=1), LARGEST_SHARE)
        slack = most_slack - most / (1 - largest * self.shrinkage[self.least])
        usable = (largest < LARGEST_SHARE) & (slack > 0)
        # A bound on a row's error is small enough if this times it is at most 1.
        strain = 1 / np.where(usable, TOLERANCE * slack * (1 - largest), np.inf)

        totals = _sizes(most, self.explained[self.least]) * _lengths(shares) / (1 - largest)
        worst = (totals * strain).max()
        for rule in copy(self.rules):
            if rule.error * worst <= 1:
                break
        nodes, shrinkage = rule.nodes, self.shrinkage[rule.nodes]

        # The bounds on term 1 and on its rounding. Each later term multiplies them by ρ.
        strain *= largest * rule.magnification
        ratios = shrinkage * largest.max(where=usable, initial=ROUNDING)
        highest = (leverage.at(nodes) * usable).max(axis=1, initial=0)
        first = _sizes(highest, self.explained[nodes]) * strain.max()
        longest_px = np.sqrt(most.max() * shrinkage / self.l2[nodes])
        longest_pf = np.maximum(longest_px, _lengths(self.b[nodes]))
        rounding = SINGLE_ROUNDING * (_lengths(x) * strain).max() * longest_pf
        terms, doubles = (_steps_to_one(each * shrinkage, ratios) for each in (first, rounding))

        data = cache(lambda kind: [each.T.astype(kind, copy=False) for each in (x, shares)])
        sums = np.empty((2, len(nodes), len(x)))
        for at, node in enumerate(nodes):
            kinds = [DOUBLE if k < doubles[at] else SINGLE for k in range(terms[at] or 1)]
            sums[0, at], sums[1, at] = self._series(node, kinds, data)
        sums[:, :, ~usable] = np.nan
        return (
            fitted.plus(sums[0], self.unit * rule.matrix),
            leverage.plus(sums[1], rule.matrix / self.l2[nodes, None]),
        )

    def _series(
        self, node: int, kinds: list[Precision], data: Callable[[Precision], list[Floats]]
    ) -> tuple[Floats, Floats]:
        """A term in each precision, summed for f = t and f = λx. `data` gives x and δ in it."""
        x, shares = data(kinds[0])
        shrunk = self.shrinker(node, kinds[0]) @ x
        total = term = shrunk * shares
        for kind in kinds[1:]:
            term = self.shrinker(node, kind) @ term.astype(kind, copy=False)
            term *= data(kind)[1]
            total += term
        return self.b[node].astype(x.dtype) @ total, np.einsum("ji,ji->i", total, shrunk)


def _typical_errors(problem: PenalisedProblem, b: Floats) -> Floats:
    """The median residual for each row of `b`, on some of the rows; never mere rounding."""
    some = slice(None, None, 1 + len(problem.y) // 200)
    medians = np.median(np.abs(problem.y[some] - b @ problem.z[some].T), axis=1)
    return np.asarray(np.maximum(medians, 1e-6 * problem.scaling.size / np.sqrt(len(problem.y))))


def _sizes(leverage: Floats, explained: Floats) -> Floats:
    """√(xᵀPx fᵀPf), for whichever of x and t makes it larger."""
    return np.asarray(np.sqrt(leverage * np.maximum(leverage, explained)))


def _lengths(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))


def _steps_to_one(values: Floats, ratios: Floats) -> list[int]:
    """How often each value must be multiplied by its ratio to come down to 1."""
    return [int(steps) for steps in np.ceil(np.log(np.maximum(values, 1)) / -np.log(ratios))]


def _curves(smallest: float, largest: float, l2: Floats) -> Floats:
    """φ at every penalty, with a row for each pair from a grid over this range of eigenvalues."""
    low, high = np.log(l2.min() + np.array([smallest, largest]))
    # A rule's error swings fastest near the ends, so the points crowd there.
    steps = (1 - np.cos(np.linspace(0, np.pi, 20 + int(3 * (high - low))))) / 2
    shifted = np.exp(low + (high - low) * steps)[:, None]
    halves = np.sqrt(l2) * np.sqrt(shifted) / (shifted + (l2 - l2.min()))
    first, second = np.triu_indices(len(halves))
    return np.asarray(halves[first] * halves[second])


def _interpolations(curves: Floats, strictness: Floats) -> Iterator[_Interpolation]:
    """Ever better rules, down to rounding, by Gram-Schmidt on the penalty that is missed most."""
    nodes: list[int] = []
    matrix, misses = np.empty((0, len(strictness))), curves * strictness
    floor = ROUNDING * misses.max()
    while True:
        node = int(_lengths(misses.T).argmax())
        shape = misses[:, node] @ misses
        shape /= shape[node]
        misses -= np.outer(misses[:, node], shape)
        shape *= strictness[node] / strictness
        nodes, matrix = [*nodes, node], np.vstack([matrix - matrix[:, [node]] * shape, shape])
        error = np.abs(misses).max()
        yield _Interpolation(nodes, matrix, error, (np.abs(matrix) * strictness).sum(axis=0).max())
        if not error > floor:
            return
