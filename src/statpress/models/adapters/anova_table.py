"""An analysis of variance or of deviance, whether ours or statsmodels'."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from statpress.errors import StatpressError, suggest
from statpress.exhibits.numbers import plain, pvalue
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.result import Result
from statpress.exhibits.table import FormattedTable
from statpress.exhibits.tabulate import table
from statpress.models.adapters.null_distributions import Null, chi_squared, f_distribution
from statpress.models.regression.inference import estimate, p_phrase, statistic_text

_HEADINGS = {"df_resid": "Residual df", "sse": "SSE", "deviance": "Deviance", "df": "df"}
_HEADINGS |= {"sum_sq": "Sum of squares", "mean_sq": "Mean square", "chi2": "χ²", "f": "F"}
_HEADINGS |= {"p_value": "p"}
_THEIR_NAMES = {"ssr": "sse", "df_diff": "df", "ss_diff": "sum_sq", "F": "f", "F Value": "f"}
_THEIR_NAMES |= {"Num DF": "df", "Den DF": "df_resid"}
_THEIR_NAMES |= dict.fromkeys(["PR(>F)", "Pr(>F)", "Pr > F"], "p_value")
MOST_PANELS = 6


def from_statsmodels(frame: pd.DataFrame) -> "Anova":
    rows = frame.rename(columns=_THEIR_NAMES)
    if "sse" not in rows:
        return Anova(rows.rename_axis("term").reset_index(), "Analysis of variance")
    rows.loc[rows.index[0], "df"] = float("nan")
    rows.insert(0, "term", [f"Model {number + 1}" for number in range(len(rows))])
    return Anova(rows.reset_index(drop=True), "F tests of nested fits")


@dataclass(frozen=True, eq=False, repr=False)
class Anova(Result):
    """A test in each row: of a term, or of a fit against the one before it."""

    _rows: pd.DataFrame
    title: str
    _notes: Sequence[str] = ()

    @property
    def f(self) -> float:
        """The F statistic of the last test."""
        if "f" not in self._rows:
            raise StatpressError("these are likelihood-ratio tests, with no F", "use .statistic")
        return self.statistic

    @property
    def statistic(self) -> float:
        return float(self._tests.iloc[-1]["f" if "f" in self._rows else "chi2"])

    @property
    def p(self) -> float:
        """The p-value of the last test."""
        return float(self._tests.iloc[-1]["p_value"])

    def tidy(self) -> pd.DataFrame:
        return self._rows.copy()

    def glance(self) -> pd.DataFrame:
        row = {"statistic": self.statistic, "df": self._tests.iloc[-1]["df"], "p_value": self.p}
        return pd.DataFrame([row])

    def summary(self) -> FormattedTable:
        formats: dict[str, Any] = {"df": plain, "df_resid": plain, "p_value": pvalue}
        formats |= dict.fromkeys(["f", "chi2"], statistic_text)
        rows = self._rows.set_index("term").rename_axis(None)
        digits: dict[Any, Any] = {
            _HEADINGS.get(k, k): formats.get(k, estimate) for k in rows.columns
        }
        shown = rows.rename(columns=_HEADINGS)
        return table(shown, digits=digits, title=self.title, notes=self._notes, max_rows=len(rows))

    def plot(self, term: str | None = None) -> Plot:
        """Draw each test's null distribution, or one `term`'s, with the tail shaded."""
        tests = self._tests.set_index("term")
        if term is not None and term not in tests.index:
            raise StatpressError(f"there is no test of {term!r}", suggest(term, tests.index))
        if term is None and len(tests) > MOST_PANELS:
            raise StatpressError(
                f"there are {len(tests)} tests to draw", "name one, as in plot(term)"
            )
        panels, alts = [], []
        for name, row in (tests if term is None else tests.loc[[term]]).iterrows():
            null, p = self._null(row), row["p_value"]
            plot = null.plot(row["f" if "f" in row else "chi2"], p, "greater")
            # The panels share one legend, so their own numbers go in their titles.
            (panel,), title = plot.panels, f"{name}: {p_phrase(p)}"
            marks = [replace(mark, label=mark.label.partition(":")[0]) for mark in panel.marks]
            note = panel.note and f"{name}. {panel.note}"
            panels.append(replace(panel, marks=marks, title=title, x_label=null.name, note=note))
            alts.append(f"{name}: {plot.alt}")
        return Plot(panels, " ".join(alts))

    @property
    def _tests(self) -> pd.DataFrame:
        if (tests := self._rows.dropna(subset="p_value")).empty:
            raise StatpressError("the table has no test", "the model needs a term to test")
        return tests

    def _null(self, row: "pd.Series[Any]") -> Null:
        if "chi2" in row:
            return chi_squared(row["df"])
        # Nested fits are all tested against the largest one's residuals.
        last = self._rows.iloc[-1]
        is_own = "df_resid" in row and "sum_sq" not in row and "deviance" not in row
        return f_distribution(
            row["df"], row["df_resid"] if is_own else last.get("df_resid", last["df"])
        )
