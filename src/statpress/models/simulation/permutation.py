"""Permutation tests: a statistic beside its values when the response is shuffled."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.marks import Bins, Mark, Rule
from statpress.exhibits.numbers import counted, num, pvalue, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.arguments import Seed, check_choice, generator
from statpress.models.distributions.histogram import histogram
from statpress.models.formula.columns import (
    Data,
    as_frame,
    complete_rows,
    holds_truths,
    read_columns,
    refuse_numbers_as_text,
)
from statpress.models.formula.design import formula_for
from statpress.models.formula.encoding import computed, level_text
from statpress.models.regression.inference import estimate, p_phrase
from statpress.models.simulation.simulated import Simulated, histogram_of, require_defined
from statpress.models.simulation.statistic import (
    Function,
    Statistic,
    dropped_notes,
    function_name,
    read_draws,
    read_function,
    takes_several,
)
from statpress.numerics.arrays import Floats, Indices, Mask, blocks

Alternative = Literal["two-sided", "less", "greater"]
_SIDES = {
    "two-sided": "The p-value is two-sided: twice the smaller tail.",
    "less": "The p-value is the lower tail.",
    "greater": "The p-value is the upper tail.",
}


class _Test(NamedTuple):
    """`of_orders` takes an order of the response's rows for each draw."""

    name: str
    of_orders: Callable[[Indices], Floats]
    alternative: Alternative = "two-sided"
    sizes: tuple[int, ...] = ()


def permute(
    formula: str,
    data: Data,
    statistic: Function | str | None = None,
    draws: int = 2000,
    *,
    alternative: Alternative | None = None,
    seed: Seed | None = None,
) -> "Permutation":
    """Test whether a response is unrelated to one predictor, by shuffling it among the rows.

    It assumes that rows are interchangeable if there is no relation. Pairs and series aren't.

    Parameters
    ----------
    formula : str
        "y ~ group" or "y ~ x". A predictor with two values is a pair of groups, and a response
        with two categories is 1 for the second.
    data : DataFrame, dict of columns or list of rows
        Rows with a missing value are left out and counted.
    statistic : callable or {"mean", "median", "sd", "variance"}, optional
        A summary of one group: the second group's less the first's is tested, or for more groups
        the variance of their summaries. Or a function of all the groups in order, or of x and y.
        By default it is the difference in means, F, or the correlation.
    draws : int
        If two groups can be dealt in no more ways than this, each is taken once.
    alternative : {"two-sided", "less", "greater"}, optional
        By default two-sided, but "greater" for more than two groups.
    seed : int or Generator, optional
        By default, the page's.

    Returns
    -------
    Permutation

    Examples
    --------
    >>> import statpress as sp
    >>> test = sp.permute("y ~ group", {"y": [1, 2, 3, 7, 8, 9], "group": list("aaabbb")})
    >>> test.observed, test.p
    (6.0, 0.1)
    """
    frame = as_frame(data)
    parsed = formula_for(formula, frame)
    if len(parsed.variables) != 1:
        hint = 'write it like "y ~ group"; to shuffle y against several, use sp.anova'
        raise StatpressError(f"{parsed.text!r} must have one predictor", hint)
    columns = read_columns(frame, parsed.columns)
    kept = np.flatnonzero(complete_rows(columns.values(), len(frame)))
    columns = {name: values[kept] for name, values in columns.items()}
    y, x = (computed(v, columns, {}, len(kept)) for v in (parsed.response, *parsed.variables))
    names = parsed.response.label, parsed.variables[0].label
    for name, values in zip(names, (y, x), strict=True):
        refuse_numbers_as_text(name, values, frame.index[kept])
        if values.ndim != 1 or len(pd.unique(values)) < 2:
            raise StatpressError(f"{name} is not one column that varies", "check the rows")
    response = _as_numbers(y, names[0])
    function = None if statistic is None else read_function(statistic)
    if isinstance(x, np.ndarray) and len(pd.unique(x)) > 2:
        test = _of_pairs(pd.Series(x, name=names[1]), response, function)
    else:
        is_truth = holds_truths(frame, names[1])
        test = _of_groups(x.astype(bool) if is_truth else x, response, function)
    check_choice(alternative := alternative or test.alternative, _SIDES, "alternative")

    n, draws = len(kept), read_draws(draws)
    observed = float(test.of_orders(np.arange(n)[None])[0])
    require_defined(observed, test.name)
    is_exact = len(test.sizes) == 2 and n < 1000 and math.comb(n, test.sizes[0]) <= draws
    orders = _every_split(*test.sizes) if is_exact else _shuffles(n, draws, seed)
    values = np.concatenate(list(map(test.of_orders, orders)))
    notes = dropped_notes(len(frame) - n)
    return Permutation(test.name, values, notes, parsed.text, observed, alternative, is_exact)


def _as_numbers(y: Any, name: str) -> "pd.Series[float]":
    if isinstance(y, np.ndarray):
        return pd.Series(y, name=name)
    factor = pd.Categorical(y).remove_unused_categories()
    if len(factor.categories) > 2:
        hint = f'test one of them, as in I({name} == "{factor.categories[0]}")'
        raise StatpressError(f"the response {name} has more than two categories", hint)
    return pd.Series(factor.codes.astype(float), name=f"{name} = {factor.categories[1]}")


def _of_groups(x: Any, y: "pd.Series[float]", function: Function | None) -> _Test:
    codes, levels = pd.factorize(x, sort=True)
    sizes = np.bincount(codes)
    ends, names = np.cumsum(sizes)[:-1], list(map(level_text, levels))
    # With the groups one after another, the first order is the one that was observed.
    y = y.take(np.argsort(codes, kind="stable")).reset_index(drop=True)
    alternative: Alternative = "two-sided" if len(sizes) == 2 else "greater"
    if function is None and len(sizes) > 2:
        return _Test("F statistic", lambda orders: _f(np.asarray(y)[orders], sizes), alternative)
    if function and takes_several(function):
        name = function_name(function)
        whole = Statistic(function, [y] * len(sizes), np.split(np.arange(len(y)), ends))
        return _Test(name, lambda o: whole(*np.split(o, ends, axis=1)), alternative, tuple(sizes))
    summary, kind = Statistic(function or np.mean, [y]), function_name(function or np.mean)

    def contrast(orders: Indices) -> Floats:
        each = [summary(rows) for rows in np.split(orders, ends, axis=1)]
        return each[1] - each[0] if len(each) == 2 else np.var(each, axis=0, ddof=1)

    name = f"variance between groups in the {kind} of {y.name}"
    if len(sizes) == 2:
        name = f"difference in the {kind} of {y.name} ({names[1]} − {names[0]})"
    return _Test(name, contrast, alternative, tuple(sizes))


def _f(values: Floats, sizes: Indices) -> Floats:
    values = values - values[0].mean()
    between = (np.add.reduceat(values, np.cumsum(sizes) - sizes, axis=1) ** 2) @ (1 / sizes)
    within = np.maximum(values[0] @ values[0] - between, 0)
    with np.errstate(all="ignore"):
        return np.asarray(between / (len(sizes) - 1) / (within / (sizes.sum() - len(sizes))))


def _of_pairs(x: "pd.Series[float]", y: "pd.Series[float]", function: Function | None) -> _Test:
    if function is None:
        across, up = (((v - v.mean()) / v.std(ddof=0)).to_numpy() for v in (x, y))
        return _Test(f"correlation of {y.name} with {x.name}", lambda o: up[o] @ across / len(x))
    if not takes_several(function):
        hint = f"pass a function of x and y, or make groups with C({x.name})"
        raise StatpressError(f"{x.name} is a number, so it has no groups to summarise", hint)
    both, fixed = Statistic(function, [x, y]), np.arange(len(x))
    return _Test(function_name(function), lambda o: both(np.broadcast_to(fixed, o.shape), o))


def _shuffles(n: int, draws: int, seed: Seed | None) -> Iterator[Indices]:
    rng = generator(seed, "permutation")
    for some in blocks(draws, n):
        orders = np.tile(np.arange(n), (some.stop - some.start, 1))
        yield rng.permuted(orders, axis=1, out=orders)


def _every_split(first: int, second: int) -> Iterator[Indices]:
    chosen = np.array(list(combinations(range(first + second), first)))
    is_second = np.ones((len(chosen), first + second), dtype=bool)
    np.put_along_axis(is_second, chosen, False, axis=1)
    yield np.argsort(is_second, axis=1, kind="stable")


@dataclass(frozen=True, eq=False, repr=False)
class Permutation(Simulated):
    """The `observed` statistic, and its values under shuffling: all of them, if `is_exact`."""

    formula: str
    observed: float
    alternative: Alternative
    is_exact: bool

    @property
    def p(self) -> float:
        """The share of draws as extreme as the data, which counts as one of random draws."""
        extra = int(not self.is_exact)
        tail = (int(self._is_extreme.sum()) + extra) / (len(self._defined) + extra)
        return min(1.0, 2 * tail) if self.alternative == "two-sided" else tail

    def glance(self) -> pd.DataFrame:
        row = {"statistic": self.observed, "p_value": self.p, "alternative": self.alternative}
        return pd.DataFrame([{**row, "draws": self.draws}])

    def summary(self) -> FormattedTable:
        named = "" if self.name == "statistic" else f"The statistic is the {self.name}. "
        row = {"Observed": self.observed, "As extreme": int(self._is_extreme.sum()), "p": self.p}
        return table(
            pd.DataFrame([row]),
            digits={"Observed": estimate, "p": pvalue},
            title=f"Permutation test of {self.formula}, in {self._shuffles}",
            notes=[named + _SIDES[self.alternative], *self._all_notes],
        )

    def plot(self) -> Plot:
        """Draw the histogram of the shuffles, with those as extreme as the data marked."""
        every = histogram_of(self._defined, self._shuffles[0].upper() + self._shuffles[1:])
        extreme = np.zeros(np.size(every.heights))
        if self._is_extreme.any():
            extreme += histogram(self._defined[self._is_extreme], every.edges).counts
        marks: list[Mark] = [every]
        doubled = ", which is doubled" if self.alternative == "two-sided" else ""
        tail = f"The tail of {num(extreme.sum(), 0)}{doubled}: {p_phrase(self.p)}"
        # Opaque, since it lies over the other bars.
        marks.append(Bins(every.edges, extreme, colour="orange", opacity=4 / 3, label=tail))
        marks.append(Rule(x=self.observed, colour="ink", dash="solid", label="Observed"))
        alt = (
            f"A histogram of the {self.name} in {self._shuffles}; {self._middle}. "
            f"The observed value is {sig(self.observed)}, and {p_phrase(self.p)}."
        )
        return Plot([Panel(marks, x_label=self._axis_label, y_label="Shuffles")], alt)

    @property
    def _shuffles(self) -> str:
        return f"{'all ' if self.is_exact else ''}{counted(self.draws, 'shuffle')}"

    @property
    def _is_extreme(self) -> Mask:
        # Sums of the same numbers in another order differ by rounding, and are ties.
        slack = 1e-10 * max(abs(self.observed), float(np.abs(self._defined).mean()))
        low, high = self._defined <= self.observed + slack, self._defined >= self.observed - slack
        return {"less": low, "greater": high}.get(self.alternative, min(low, high, key=np.sum))
