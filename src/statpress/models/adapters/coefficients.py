"""Estimates within their intervals: the plot of a model's terms, and Tukey's comparisons."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from statpress.exhibits.marks import Bars, Estimates, Rule
from statpress.exhibits.numbers import counted, listed, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import FormattedTable
from statpress.models.formula.encoding import INTERCEPT, level_text
from statpress.models.regression.inference import level_name, terms_table

MOST_DRAWN, MOST_DESCRIBED = 30, 6


def terms_plot(
    tidy: pd.DataFrame, subject: str, axis: str, level: float = 0.95, *, ratios: bool = False
) -> Plot:
    """Draw each term but the intercept: a point within its interval, or else a bar."""
    slopes = tidy[~tidy["term"].str.endswith(INTERCEPT)]
    rows = slopes if len(slopes) else tidy
    size = np.abs(np.log(rows["estimate"]) if ratios else rows["estimate"])
    shown = rows[size.rank(method="first", ascending=False) <= MOST_DRAWN]
    names, values = shown["term"].tolist(), shown["estimate"].to_numpy()
    facts = [f"{name} {sig(value)}" for name, value in zip(names, values, strict=True)]
    panel = Panel([Bars(names, values)], x_label=axis)
    if "conf_low" in shown or ratios:
        low, high = (
            shown.get(end, shown["estimate"]).to_numpy() for end in ("conf_low", "conf_high")
        )
        label = f"{level_name(level)} confidence interval" if "conf_low" in shown else ""
        marks = [
            Rule(x=int(ratios), colour="grey"),
            Estimates(names, values, low, high, label=label),
        ]
        panel = Panel(marks, x_label=axis, x_log=ratios)
        if label:
            facts = [
                f"{f} ({sig(a)} to {sig(b)})" for f, a, b in zip(facts, low, high, strict=True)
            ]
    if len(shown) < len(rows):
        panel = replace(panel, note=f"The {len(shown)} largest of {len(rows)} are shown")
    more = (
        [counted(len(rows) - MOST_DESCRIBED, "more", "more")] if len(rows) > MOST_DESCRIBED else []
    )
    return Plot([panel], f"{subject}: {listed([*facts[:MOST_DESCRIBED], *more], 'and')}.")


def exponentiated(tidy: pd.DataFrame) -> pd.DataFrame:
    """Turn coefficients and their intervals into ratios. A standard error has no such form."""
    columns = {k: np.exp(tidy[k]) for k in ("estimate", "conf_low", "conf_high") if k in tidy}
    return tidy.assign(**columns).drop(columns="std_error", errors="ignore")


def pairwise(obj: Any) -> "Pairwise":
    if hasattr(obj, "groupsunique"):
        names, level = list(map(level_text, obj.groupsunique.tolist())), 1 - obj.alpha
        first, second = np.triu_indices(len(names), 1)
        columns = [obj.meandiffs, *obj.confint.T, obj.pvalues]
    else:
        names, level = [f"Sample {at + 1}" for at in range(len(obj.statistic))], 0.95
        first, second = np.triu_indices(len(names), 1)
        squares = [obj.statistic, *obj.confidence_interval(level), obj.pvalue]
        columns = [each[second, first] for each in squares]
    terms = [f"{names[b]} − {names[a]}" for a, b in zip(first, second, strict=True)]
    headings = ["term", "estimate", "conf_low", "conf_high", "p_value"]
    return Pairwise(pd.DataFrame(dict(zip(headings, [terms, *columns], strict=True))), level)


@dataclass(frozen=True, eq=False, repr=False)
class Pairwise(Result):
    """Differences in means, whose intervals hold all together at the confidence `level`."""

    _rows: pd.DataFrame
    level: float

    def tidy(self) -> pd.DataFrame:
        return self._rows.copy()

    def glance(self) -> pd.DataFrame:
        differing = int((self._rows["p_value"] < 1 - self.level).sum())
        return pd.DataFrame(
            [{"pairs": len(self._rows), "differing": differing, "level": self.level}]
        )

    def summary(self) -> FormattedTable:
        note = "The intervals and p-values allow for comparing every pair."
        title = "Tukey's comparisons of means"
        return terms_table(
            self._rows, title, [note], self.level, term="Pair", estimate="Difference"
        )

    def plot(self) -> Plot:
        subject = "Differences in means, with Tukey's simultaneous intervals"
        return terms_plot(self._rows, subject, "Difference in means", self.level)
