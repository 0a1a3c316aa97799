"""Error on held-out rows, for each of several formulas, penalties, sizes or settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError
from statpress.exhibits import english
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import FormattedTable
from statpress.models.adapters.classification import confusion_plot, roc, roc_plot
from statpress.models.arguments import Seed, check_choice
from statpress.models.distributions.histogram import histogram
from statpress.models.formula.columns import Data, as_frame, read_columns
from statpress.models.formula.design import Design, build_design, formula_for
from statpress.models.formula.encoding import level_text
from statpress.models.regression.fit_plots import observed_against_fitted
from statpress.models.regression.penalties import PenaltyOptions, read_grid
from statpress.models.regression.subsets import Search, SubsetSearch
from statpress.models.validation.candidates import (
    Candidate,
    EstimatorCandidate,
    PenalisedCandidate,
    SubsetCandidate,
)
from statpress.models.validation.estimators import EstimatorGrid, Grid, grid_table
from statpress.models.validation.grid_display import GridScores, grid_plot, grid_summary
from statpress.models.validation.losses import LossName, read_loss
from statpress.models.validation.splitting import FoldOptions
from statpress.numerics.arrays import Floats, Indices

# Errors that differ by less than this share count as tied.
TIE = 1e-9


def cross_validate(
    formula: str | Sequence[str],
    data: Data,
    *,
    l1: ArrayLike | None = None,
    l2: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    l1_ratio: ArrayLike | None = None,
    select: Search | None = None,
    model: Any = None,
    grid: Grid | None = None,
    loss: LossName | None = None,
    folds: ArrayLike = "loo",
    stratify: bool | str | None = None,
    leave_out: int = 1,
    groups: ArrayLike | None = None,
    repeats: int = 1,
    seed: Seed = 0,
    standardize: bool = True,
    penalize_intercept: bool = False,
) -> "CrossValidation":
    """Estimate the error on new rows, for each formula and each point of a grid.

    Scaling, transforms and selection use each fold's training rows alone. The lowest of many
    errors flatters its model, and so do related rows that `groups` doesn't keep together.

    Parameters
    ----------
    formula : str or list of str
        Several share their response and their rows.
    data
        As in `ols`.
    l1, l2, alpha, l1_ratio : float, array_like or "auto", optional
        Every combination is tried. With none, the fit is least squares.
    select : {"best", "forward"}, optional
        Instead, try each number of the formula's terms, chosen as `select` does.
    model : scikit-learn estimator, optional
    grid : dict, optional
        Instead, fit this model at every combination of the values listed for its settings.
    loss : {"squared", "absolute", "log", "0-1"}, optional
        By default "0-1" for a classifier, and otherwise "squared".
    folds : "loo", int or array_like
        Leave-one-out, a number of random folds, or each row's fold. A Series is matched by label.
    stratify : bool or str, optional
        Give random folds equal shares of each value of the response, or of this column. It is
        the default for a classifier, unless there are `groups`.
    leave_out : int
        Hold out every set of this many rows.
    groups : str or array_like, optional
        A column's name or a label for each row. No group is split.
    repeats : int
    seed : int or Generator
        How often, and how, random folds are drawn.
    standardize, penalize_intercept : bool
        As in `elastic_net`.

    Returns
    -------
    CrossValidation

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}
    >>> sp.cross_validate(["y ~ 1", "y ~ x"], data).table["mse"].round(3).tolist()
    [1.875, 1.456]
    """
    given = {"l1": l1, "l2": l2, "alpha": alpha, "l1_ratio": l1_ratio}
    penalised = any(value is not None for value in given.values())
    if penalised + (select is not None) + (model is not None) > 1:
        hint = 'pass one of them; a model\'s own penalty goes in grid={"alpha": [...]}'
        raise StatpressError("penalties, select and model are three ways to fit", hint)
    if grid is not None and model is None:
        raise StatpressError("a grid needs a model", "pass model=, or list penalties as l2=[...]")
    estimator = None if model is None else EstimatorGrid.read(model, grid, loss)
    scoring = estimator.loss if estimator else read_loss(loss, classifies=False)

    frame = as_frame(data)
    splitting = FoldOptions(folds, leave_out, groups, repeats, seed, stratify)
    labels = splitting.labels(frame)
    several = isinstance(formula, Sequence) and not isinstance(formula, str)
    formulas = list(formula) if several else [formula]
    designs = _designs(formulas, frame, labels, bool(estimator and estimator.classifies))
    split, scheme = splitting.split(designs[0], [each[designs[0].kept] for each in labels])

    candidates: list[Candidate]
    if estimator:
        candidates = [EstimatorCandidate(d, split, scoring, estimator) for d in designs]
    elif select is not None:
        if len(designs) > 1:
            raise StatpressError("selection takes one formula", "list all the terms in it")
        search = SubsetSearch(designs[0], select, split.n - split.held.shape[1])
        candidates = [SubsetCandidate(designs[0], split, scoring, search)]
    else:
        options = PenaltyOptions(*((standardize, penalize_intercept) if penalised else [False] * 2))
        problems = [options.problem(design) for design in designs]
        penalties = read_grid(max(problems, key=lambda problem: problem.z.size), **given)
        candidates = [
            PenalisedCandidate(design, split, scoring, problem, options, penalties)
            for design, problem in zip(designs, problems, strict=True)
        ]
    means, se = np.hstack([candidate.scores() for candidate in candidates])
    return CrossValidation(scheme, tuple(candidates), several, means, se)


def _designs(
    formulas: list[Any], frame: pd.DataFrame, labels: list[Any], classify: bool
) -> list[Design]:
    """Designs on the same rows, since errors on different rows can't be compared."""
    if not formulas:
        raise StatpressError("the list of formulas is empty", 'give one, such as "y ~ x"')
    parsed = {each.text: each for each in (formula_for(text, frame) for text in formulas)}
    if len(responses := {each.response: None for each in parsed.values()}) > 1:
        raise StatpressError(
            f"errors in {english.listed(responses)} can't be compared",
            "give every formula the same response",
        )
    names = {name: None for each in parsed.values() for name in each.columns if len(parsed) > 1}
    needed = [*labels, *read_columns(frame, names).values()]
    return [
        build_design(text, frame, also_needed=needed, classify=classify)
        for text in dict.fromkeys(formulas)
    ]


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """Held-out errors over a grid. Among ties, and within one SE, the simplest model is chosen.

    That is the one whose formula has the fewest coefficients, and then the one that its kind of
    candidate ranks simplest: as a rule, the one with the highest training error.
    """

    scheme: str
    _candidates: tuple[Candidate, ...]
    _lists_formulas: bool
    _means: Floats
    _se: Floats

    @property
    def design(self) -> Design:
        return self._first.design

    @property
    def n(self) -> int:
        return self.design.n

    @property
    def axes(self) -> dict[str, list[Any]]:
        """The values tried for each of the grid's columns."""
        axes = dict(self._first.axes)
        if self._lists_formulas:
            return {"formula": [each.design.formula.text for each in self._candidates], **axes}
        return axes

    @property
    def sizes(self) -> list[int]:
        """The number of coefficients in each formula."""
        return [len(each.design.names) for each in self._candidates]

    @property
    def table(self) -> pd.DataFrame:
        """The grid's columns, the mean loss and its standard error `se`.

        The mean is called `mse` if the loss is squared, and otherwise `loss`.
        """
        return grid_table(self.axes).assign(**{self._first.loss.column: self._means}, se=self._se)

    @property
    def best(self) -> "pd.Series[Any]":
        return self._row(self._best)

    @property
    def one_se(self) -> "pd.Series[Any]":
        """The simplest model whose error is within one standard error of the lowest."""
        return self._row(self._one_se)

    @property
    def errors(self) -> pd.DataFrame:
        """Observed less predicted, with a column for each row of `table`.

        Rows are in the data's order. One held out several times appears that many times.
        """
        return self._by_row(self._errors)

    @property
    def losses(self) -> pd.DataFrame:
        """The loss of each held-out prediction, laid out as `errors` is."""
        return self._by_row(np.hstack([each.losses() for each in self._candidates]))

    @property
    def predictions(self) -> pd.DataFrame:
        """The held-out predictions. A classifier's are classes under the 0-1 loss.

        Otherwise they are probabilities: of the second of two classes, or of the observed one.
        """
        return self._by_row(self._predictions)

    @property
    def folds(self) -> "pd.Series[int]":
        """The fold that gave each row of `errors`."""
        folds = self._first.folds
        return self._by_row(np.repeat(np.arange(len(folds)), folds.sizes)[:, None])[0].rename(
            "fold"
        )

    @property
    def training_loss(self) -> "pd.Series[float]":
        """The mean loss of each fit to all the rows, on those same rows."""
        return pd.Series(self._training, name=f"training_{self._first.loss.column}", copy=True)

    @property
    def training_mse(self) -> "pd.Series[float]":
        if self._first.loss.name != "squared":
            raise StatpressError("the loss is not squared", "use .training_loss")
        return self.training_loss

    @property
    def edges(self) -> dict[str, str]:
        """Each axis whose grid should go further, and which way: "smaller" or "larger"."""
        formula, point = divmod(self._best, len(self._first))
        tied = np.flatnonzero(self._means <= self._means[self._best] * (1 + TIE))
        return self._candidates[formula].edges(point, tied % len(self._first))

    def fit(self, choice: Literal["best", "one_se"] = "best") -> Any:
        """The fit to all the rows at the "best" or the "one_se" choice."""
        check_choice(choice, ["best", "one_se"], "choice")
        formula, point = divmod(self._best if choice == "best" else self._one_se, len(self._first))
        return self._candidates[formula].fit(point)

    def tidy(self) -> pd.DataFrame:
        return self.table

    def summary(self) -> FormattedTable:
        subject = self.design.response_name if self._lists_formulas else self.design.formula.text
        training = self._training if self._first.shows_training else None
        notes = f"{self.design.rows_note} {self._first.method}"
        return grid_summary(self._scores, f"{self.scheme}: {subject}", notes, training, self.edges)

    def plot(self, kind: Literal["curve", "heatmap"] | None = None) -> Plot:
        """Draw the errors as a curve with its standard errors, or a two-way grid as a heat map.

        Of a single model, draw the held-out predictions.
        """
        if len(self._means) > 1 or kind not in (None, "curve"):
            return grid_plot(self._scores, self.scheme, kind)
        if not self.design.classes:
            held_out = self.predictions[0].to_numpy().reshape(self.n, -1).mean(axis=1)
            return observed_against_fitted(
                self.design.observed, held_out, "Held-out", "Held-out prediction of"
            )
        classes, predicted = np.array(self.design.classes), self._predictions[:, 0]
        observed = self.design.observed.to_numpy()[self._first.folds.held_rows]
        if self._first.loss.name == "0-1":
            return confusion_plot(observed, predicted, classes, "Held-out prediction")
        if len(classes) == 2:
            return roc_plot({level_text(classes[1]): roc(observed == classes[1], predicted)})
        name = "held-out probability of the observed class"
        return histogram(pd.Series(predicted, name=name)).plot()

    @property
    def _first(self) -> Candidate:
        return self._candidates[0]

    @property
    def _scores(self) -> GridScores:
        choices = self._best, self._one_se
        return GridScores(self.axes, self._means, self._se, *choices, self._first.loss, self.sizes)

    @cached_property
    def _errors(self) -> Floats:
        """Compute the errors again on request, since they can be far larger than the data."""
        return np.hstack([candidate.errors() for candidate in self._candidates])

    @cached_property
    def _predictions(self) -> Any:
        return np.hstack([candidate.predictions() for candidate in self._candidates])

    @cached_property
    def _training(self) -> Floats:
        return np.concatenate([c.training_loss(np.arange(len(c))) for c in self._candidates])

    @cached_property
    def _best(self) -> int:
        return self._simplest_up_to(self._means.min())

    @cached_property
    def _one_se(self) -> int:
        return self._simplest_up_to(self._means[self._best] + self._se[self._best])

    def _simplest_up_to(self, limit: float) -> int:
        # Errors that are only rounding are all tied, whatever their ratios.
        rounding = self._first.loss.of_errors(1e-14 * np.abs(self.design.response).max())
        rows: Indices = np.flatnonzero(self._means <= limit * (1 + TIE) + rounding)
        sizes = np.array(self.sizes)[rows // len(self._first)]
        rows = rows[sizes == sizes.min()]
        if len(rows) > 1:
            formulas, points = np.divmod(rows, len(self._first))
            keys = [
                self._candidates[at].simplicity(points[formulas == at])
                for at in sorted({*formulas})
            ]
            kept = np.ones(len(rows), dtype=bool)
            for key in map(np.concatenate, zip(*keys, strict=True)):
                kept &= key >= key[kept].max() - TIE * abs(key[kept].max())
            rows = rows[kept]
        return int(rows[self._means[rows] <= self._means[rows].min() * (1 + TIE) + rounding][0])

    def _row(self, at: int) -> "pd.Series[Any]":
        """A row of the table. Among floats, a count such as n_neighbors would become one."""
        table = self.table
        return (table if (table.dtypes == "float64").all() else table.astype(object)).iloc[at]

    def _by_row(self, values: Any) -> pd.DataFrame:
        rows = self._first.folds.held_rows
        order = np.argsort(rows, kind="stable")
        return pd.DataFrame(values[order], index=self.design.index[rows[order]], copy=False)
