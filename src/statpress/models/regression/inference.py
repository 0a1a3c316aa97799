"""Tests and intervals by t and F, and how any model's are written. SciPy is imported late."""

from typing import Any

import numpy as np
import pandas as pd

from statpress.exhibits.numbers import counted, num, plain, pvalue, sig
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.arguments import check_level
from statpress.numerics.arrays import Floats


def t_p_values(t: Floats, df: int) -> Floats:
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -np.abs(t)))


def t_multiplier(level: float, df: int) -> float:
    """How many standard errors a two-sided interval reaches on each side."""
    from scipy.special import stdtrit

    return -float(stdtrit(df, (1 - check_level(level)) / 2))


def p_phrase(p: float) -> str:
    """Write `p = 0.032` or `p < 0.001`."""
    text = pvalue(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def statistic_text(value: float) -> str:
    return num(value) if abs(value) < 1e6 else sig(value)


def level_name(level: float) -> str:
    return f"{plain(100 * check_level(level))}%"


def estimate(value: float) -> str:
    return sig(value, 4)


def terms_table(
    tidy: pd.DataFrame,
    title: str,
    notes: list[str],
    level: float = 0.95,
    most: int = 200,
    **headings: str,
) -> FormattedTable:
    """Format the columns that `tidy` has. `headings` renames those whose name depends on it."""
    ends = {f"conf_{end}": f"{level_name(level)} {end}" for end in ("low", "high")}
    names = {"term": "Term", "estimate": "Estimate", "std_error": "Std. error", "p_value": "p"}
    names |= ends | headings
    formats = {"statistic": statistic_text, "p_value": pvalue}
    digits: dict[Any, Any] = {
        names[k]: formats.get(k, estimate) for k in tidy.columns if k != "term"
    }
    shown = tidy.rename(columns=names).set_index(names["term"])
    return table(shown, digits=digits, title=title, notes=notes, max_rows=most)


def least_squares_notes(row: "pd.Series[Any]", has_intercept: bool) -> tuple[str, str]:
    """Write the residual error, and then R² and the F test, from a fit's `glance`."""
    freedom = f"{counted(row['df_resid'], 'degree')} of freedom"
    about = "" if has_intercept else " (about zero, since there is no intercept)"
    overall = f"R² {num(row['r2'], 4)}, adjusted {num(row['adj_r2'], 4)}{about}."
    if np.isfinite(row["f"]):
        test = f"F({plain(row['df_model'])}, {plain(row['df_resid'])})"
        overall += f" {test} = {statistic_text(row['f'])}, {p_phrase(row['f_p'])}."
    return f"Residual standard error {estimate(row['sigma'])} on {freedom}.", overall
