"""The penalties that an author asks for, checked and put on the objective's one scale."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from statpress.errors import StatpressError
from statpress.models.arguments import true_or_false
from statpress.models.formula.design import Design
from statpress.models.formula.identification import require_varying_response
from statpress.numerics.arrays import Floats
from statpress.numerics.penalised.problem import PenalisedProblem, Penalties, Preprocessing

AUTO = "auto"
AUTO_POINTS = 100


@dataclass(frozen=True)
class PenaltyOptions:
    standardize: bool
    penalize_intercept: bool

    def __post_init__(self) -> None:
        true_or_false(self.standardize, "standardize")
        true_or_false(self.penalize_intercept, "penalize_intercept")
        if self.standardize and self.penalize_intercept:
            raise StatpressError(
                "the intercept can't be penalised when the predictors are standardised",
                "pass standardize=False as well",
            )

    def free_columns(self, design: Design) -> int:
        """How many leading columns of the matrix escape the penalty."""
        return int(design.intercept and not self.penalize_intercept)

    def rules(self, design: Design) -> Preprocessing:
        return Preprocessing(bool(self.free_columns(design)), self.standardize)

    def problem(self, design: Design) -> PenalisedProblem:
        require_varying_response(design)
        if self.penalize_intercept and not design.intercept:
            raise StatpressError(
                f"{design.formula.text!r} has no intercept to penalise", "drop penalize_intercept"
            )
        free = self.free_columns(design)
        problem = PenalisedProblem(design.matrix[:, free:], design.response, self.rules(design))
        if self.standardize and problem.constant.any():
            name = design.names[free + problem.constant.argmax()]
            raise StatpressError(
                f"{name} is constant, so it can't be standardised", "remove it from the formula"
            )
        return problem

    def describe(self, design: Design) -> str:
        """What β stands for in the objective."""
        if self.penalize_intercept:
            return "β is every coefficient, the intercept included, in the data's units"
        what = "the slopes" if design.intercept else "the coefficients"
        units = "of the standardised predictors" if self.standardize else "in the data's units"
        return f"β is {what} {units}"


@dataclass(frozen=True, eq=False)
class PenaltyGrid:
    """Every combination of the values on `axes`, the last axis varying fastest."""

    axes: Mapping[str, Floats]

    @property
    def points(self) -> dict[str, Floats]:
        combinations = np.array(list(product(*self.axes.values())))
        return dict(zip(self.axes, combinations.T, strict=True))

    @property
    def penalties(self) -> Penalties:
        points = self.points
        if "alpha" in points:
            alpha, ratio = points["alpha"], points["l1_ratio"]
            return Penalties(2 * alpha * ratio, alpha * (1 - ratio), per_row=True)
        none = np.zeros(len(self))
        return Penalties(points.get("l1", none), points.get("l2", none))

    def __len__(self) -> int:
        return int(np.prod([len(values) for values in self.axes.values()]))

    def at(self, position: int) -> "PenaltyGrid":
        return PenaltyGrid({name: values[[position]] for name, values in self.points.items()})


def read_grid(problem: PenalisedProblem, **given: object) -> PenaltyGrid:
    """Build the grid from l1 and l2, or alpha and l1_ratio: numbers, lists, "auto" or None."""
    given = {name: value for name, value in given.items() if value is not None}
    _require_one_scale(set(given))
    automatic = [name for name, value in given.items() if isinstance(value, str) and value == AUTO]
    axes = {name: _values(name, value) for name, value in given.items() if name not in automatic}
    for name in automatic:
        axes[name] = _automatic(name, problem, axes)
    return PenaltyGrid({name: axes[name] for name in given})


def _require_one_scale(names: set[str]) -> None:
    if names & {"l1", "l2"} and names & {"alpha", "l1_ratio"}:
        raise StatpressError(
            "the penalty is given on two scales", "pass l1 and l2, or alpha and l1_ratio"
        )
    if names == {"alpha"}:
        raise StatpressError(
            "alpha alone is ambiguous: scikit-learn's Ridge and ElasticNet scale it differently",
            "for Ridge's alpha pass l2=; for ElasticNet's, add l1_ratio= (1 is the lasso)",
        )
    if names == {"l1_ratio"}:
        raise StatpressError("l1_ratio is a mix, and needs a strength", "pass alpha= as well")


def _values(name: str, given: object) -> Floats:
    try:
        values = np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 1 or not len(values):
        raise StatpressError(f"{name} is {given!r}", "give a number, or a list of numbers")
    largest, allowed = (
        (1, "from 0 to 1") if name == "l1_ratio" else (1e250, "finite, and 0 or more")
    )
    if (bad := ~((values >= 0) & (values <= largest))).any():
        raise StatpressError(f"{name} can't be {values[bad][0]:g}", f"it must be {allowed}")
    return np.array(list(dict.fromkeys(values.tolist())))


def _automatic(name: str, problem: PenalisedProblem, axes: Mapping[str, Floats]) -> Floats:
    """Space penalties from one that leaves almost nothing of the fit to one that barely acts."""
    if name == "l1_ratio":
        raise StatpressError("l1_ratio has no automatic grid", "list values, such as [0.1, 0.5, 1]")
    if not problem.largest_l1:
        raise StatpressError(
            f"no {name} changes this fit: every slope is zero without a penalty",
            "add a predictor that is correlated with the response",
        )
    rows = len(problem.y)
    mixes = axes["l1_ratio"][axes["l1_ratio"] > 0] if name == "alpha" else np.ones(1)
    if name == "l2" or not len(mixes):
        high, low = problem.ridge_range
        return np.geomspace(high, low, AUTO_POINTS) / (rows if name == "alpha" else 1)
    high, low = problem.lasso_range
    if name == "alpha":
        high, low = high / (2 * rows * mixes.min()), low / (2 * rows * mixes.max())
    return np.geomspace(high, low, AUTO_POINTS)
