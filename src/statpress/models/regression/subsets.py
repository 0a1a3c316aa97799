"""The terms that fit best together at each size: among all subsets, or adding one at a time.

Both searches sweep the Gram matrix of [X y]. Eliminating a column leaves the Gram matrix of the
others' residuals on it, whose last entry is the SSE, so no subset is fitted from its rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.marks import Line, Points
from statpress.exhibits.numbers import counted, listed, num
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.arguments import check_choice, whole_number
from statpress.models.formula.columns import Data
from statpress.models.formula.design import Design, build_design
from statpress.models.formula.identification import require_varying_response, too_few_rows
from statpress.models.regression.ols import OLS, fit_ols
from statpress.numerics.arrays import Floats

Search = Literal["best", "forward"]
SEARCHES = {"best": "Best-subset selection", "forward": "Forward selection"}
CRITERIA = {"bic": "BIC", "aic": "AIC", "adj_r2": "Adjusted R²"}
# Each further term doubles the time and the memory of trying every subset.
MOST_TERMS = 22
# A column adds nothing once less than this share of its sum of squares is its own.
DEPENDENT = 1e-11


def select(formula: str, data: Data, method: Search = "best") -> "Selection":
    """Find the best least-squares model with each number of the formula's terms.

    A chosen model's R² and p-values flatter it. For an honest error, and to choose the size, pass
    `select=` to `cross_validate`, which repeats the search in each fold.

    Parameters
    ----------
    formula, data
        As in `ols`. A factor or a spline is one term, and an interaction needs its parts.
    method : {"best", "forward"}
        Try every subset of up to 22 terms, or add the most helpful term at each step.

    Returns
    -------
    Selection

    Examples
    --------
    >>> import statpress as sp
    >>> data = {"a": [1, 2, 3, 4, 5], "b": [1, 0, 0, 1, 0], "y": [2, 4, 6, 7, 10]}
    >>> sp.select("y ~ b + a", data).terms
    [(), ('a',), ('b', 'a')]
    """
    design = build_design(formula, data)
    search = SubsetSearch(design, method, design.n)
    return Selection(search, search.run(design.matrix, design.response))


@dataclass(frozen=True, eq=False)
class SubsetSearch:
    """A search among the terms of `design`, on any of its sets of at least `rows` rows."""

    design: Design
    method: Search
    rows: int

    def __post_init__(self) -> None:
        check_choice(self.method, SEARCHES, "selection")
        require_varying_response(self.design)
        if not self.design.intercept:
            raise StatpressError("selection needs an intercept", "remove the - 1 or the 0 +")
        if self.method == "best" and len(self._columns) > MOST_TERMS:
            cause = (
                f"{len(self._columns)} terms have too many subsets to try; the most is {MOST_TERMS}"
            )
            raise StatpressError(cause, 'use "forward" selection, or the lasso')
        if self.largest < 1:
            raise too_few_rows(self.rows, self.design)

    @cached_property
    def largest(self) -> int:
        """The most terms that leave a residual, whichever they are."""
        widths = sorted(map(len, self._columns), reverse=True)
        return int((np.cumsum(widths) < self.rows - 1).sum())

    def run(self, matrix: Floats, y: Floats) -> list[list[int]]:
        """Return the positions of the chosen terms, for each size from 0 to `largest`."""
        both = np.column_stack([matrix[:, 1:], y])
        both = (both - both.mean(axis=0)) * (np.ptp(both, axis=0) > 0)
        both /= np.where(lengths := np.linalg.norm(both, axis=0), lengths, 1)
        gram = both.T @ both
        return self._every_subset(gram) if self.method == "best" else self._forward(gram)

    def columns_of(self, terms: list[int]) -> list[int]:
        return [0, *(column for term in terms for column in self._columns[term])]

    def fit(self, terms: list[int]) -> OLS:
        """Fit these terms to the design's rows."""
        formula = self.design.formula
        chosen = tuple(formula.terms[term] for term in terms)
        text = f"{formula.response} ~ {' + '.join(':'.join(map(str, t)) for t in chosen) or 1}"
        return fit_ols(self.design.part(slice(None), replace(formula, text=text, terms=chosen)))

    @cached_property
    def _columns(self) -> list[range]:
        return list(self.design.term_columns.values())

    @cached_property
    def _parts(self) -> list[set[int]]:
        """The terms that each term may not enter without."""
        terms = list(map(set, self.design.formula.terms))
        return [{at for at, other in enumerate(terms) if other < term} for term in terms]

    def _every_subset(self, gram: Floats) -> list[list[int]]:
        """Double the subsets at each term, without it and with it. Subset k has the bits of k."""
        grams = gram[None]
        for columns in self._columns:
            width, swept = len(columns), grams
            for _ in columns:
                own = np.where(swept[:, :1, :1] > DEPENDENT, swept[:, :1, :1], np.inf)
                swept = swept[:, 1:, 1:] - swept[:, 1:, :1] * (swept[:, :1, 1:] / own)
            grams = np.concatenate([grams[:, width:, width:], swept])
        sse, subsets = grams[:, 0, 0], np.arange(len(grams))
        for term, parts in enumerate(self._parts):
            if needed := sum(1 << part for part in parts):
                sse[(subsets >> term & 1 == 1) & (subsets & needed != needed)] = np.inf
        sizes = np.bitwise_count(subsets)
        best = [np.where(sizes == size, sse, np.inf).argmin() for size in range(self.largest + 1)]
        return [[term for term in range(len(self._columns)) if k >> term & 1] for k in best]

    def _forward(self, gram: Floats) -> list[list[int]]:
        steps: list[list[int]] = [[]]
        blocks = [np.array(columns) - 1 for columns in self._columns]
        for _ in range(self.largest):
            chosen, gains = set(steps[-1]), np.full(len(blocks), -np.inf)
            for term, own in enumerate(blocks):
                if term not in chosen and self._parts[term] <= chosen:
                    corner = gram[np.ix_([*own, -1], [*own, -1])]
                    gains[term] = -_swept(corner, range(len(own)))[-1, -1]
            steps.append(sorted([*chosen, term := int(gains.argmax())]))
            gram = _swept(gram, blocks[term])
        return steps


def _swept(gram: Floats, columns: Iterable[int]) -> Floats:
    for column in columns:
        if gram[column, column] > DEPENDENT:
            gram = gram - np.outer(gram[column], gram[column] / gram[column, column])
    return gram


@dataclass(frozen=True, eq=False, repr=False)
class Selection(Result):
    """The chosen terms at each size, which counts terms besides the intercept."""

    _search: SubsetSearch
    _chosen: list[list[int]]

    @property
    def terms(self) -> list[tuple[str, ...]]:
        names = list(self._search.design.term_columns)
        return [tuple(names[term] for term in terms) for terms in self._chosen]

    def fit(self, size: int | Literal["bic", "aic", "adj_r2"] = "bic") -> OLS:
        """The fit with this many terms, or the best by a criterion."""
        if isinstance(size, str):
            check_choice(size, CRITERIA, "criterion")
            size = self._best(size)
        hint = f"here it can be from 0 to {len(self._chosen) - 1}"
        if whole_number(size, "the size", hint, 0) >= len(self._chosen):
            raise StatpressError(f"there is no model with {size} terms", hint)
        return self._search.fit(self._chosen[int(size)])

    def tidy(self) -> pd.DataFrame:
        return self._table.copy()

    def summary(self) -> FormattedTable:
        design = self._search.design
        headings = {"size": "Size", "terms": "Terms", "r2": "R²", **CRITERIA}
        shown = self._table.rename(columns=headings).set_index("Size")
        return table(
            shown,
            digits={"R²": 4, "Adjusted R²": 4, "AIC": 1, "BIC": 1},
            mark=[(self._best(name), heading) for name, heading in CRITERIA.items()],
            title=f"{SEARCHES[self._search.method]}: {design.formula.text}",
            notes=[f"{design.rows_note} The best by each criterion is marked."],
        )

    def plot(self, criterion: Literal["bic", "aic", "adj_r2"] = "bic") -> Plot:
        """Draw a criterion against the number of terms."""
        check_choice(criterion, CRITERIA, "criterion")
        best, values, name = self._best(criterion), self._table[criterion], CRITERIA[criterion]
        sizes, y = self._table["size"].to_numpy(), values.to_numpy()
        chosen = Points([best], [y[best]], 9, colour="orange", label="Best")
        alt = (
            f"{SEARCHES[self._search.method]}: {name} by the number of terms. It is best, at "
            f"{num(y[best])}, with {counted(best, 'term')}: "
            f"{listed(self.terms[best], 'and') or 'the intercept alone'}."
        )
        marks = [Line(sizes, y), Points(sizes, y), chosen]
        return Plot([Panel(marks, x_label="Number of terms", y_label=name)], alt)

    def _best(self, criterion: str) -> int:
        return int((self._table[criterion] * (-1 if criterion == "adj_r2" else 1)).argmin())

    @cached_property
    def _table(self) -> pd.DataFrame:
        rows = [self._search.fit(terms).glance() for terms in self._chosen]
        frame = pd.concat(rows, ignore_index=True)[["r2", "adj_r2", "aic", "bic"]]
        frame.insert(0, "terms", [", ".join(terms) for terms in self.terms])
        return frame.rename_axis("size").reset_index()
