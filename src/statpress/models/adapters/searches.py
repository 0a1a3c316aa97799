"""The candidates that a scikit-learn search tried, as a table and a plot."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from statpress.exhibits.marks import Estimates, Line, Mark, Points, Whiskers
from statpress.exhibits.numbers import counted, sig
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.exhibits.table import Column, FormattedTable
from statpress.models.plots.grids import axis_column, axis_places, point_name
from statpress.models.regression.inference import estimate

MOST_SHOWN = 20


def candidates(search: Any) -> pd.DataFrame:
    """Each candidate's settings, and the mean, SD and rank of its held-out scores."""
    results = search.cv_results_
    scored = search.refit if isinstance(search.refit, str) and search.multimetric_ else "score"
    scores = {"score": "mean", "sd": "std", "rank": "rank"}
    settings = pd.DataFrame(results["params"], dtype=object)
    return settings.assign(
        **{name: results[f"{key}_test_{scored}"] for name, key in scores.items()}
    )


def search_table(search: Any, notes: list[str]) -> FormattedTable:
    rows = _best_few(every := candidates(search), search)
    columns = [axis_column(name, rows[name].tolist()) for name in rows.columns[:-3]]
    for name, heading in [("score", "Mean score"), ("sd", "SD")]:
        cells = [estimate(value) if np.isfinite(value) else "failed" for value in rows[name]]
        columns.append(Column(heading, cells, numeric=True))
    cut = [f"The best {len(rows)} of {len(every)} are shown."] if len(rows) < len(every) else []
    notes = [f"The score is {_score(search)}. The best (marked) is {notes[0]}", *notes[1:], *cut]
    title = f"{type(search).__name__} over {counted(search.n_splits_, 'fold')}"
    marked = rows.index.get_loc(search.best_index_), len(columns) - 2
    return FormattedTable(columns, title, notes, frozenset([marked]))  # type: ignore[list-item]


def search_plot(search: Any) -> Plot:
    """Draw the scores along the one number that varies, or else the best candidates in a list."""
    every, label = candidates(search).dropna(subset="score"), "± 1 SD over the folds"
    varied = [name for name in every.columns[:-3] if every[name].map(repr).nunique() > 1]
    axis = f"Mean {_score(search)}"
    if len(varied) == 1 and all(isinstance(value, Real) for value in every[varied[0]]):
        x, order, log, _ = axis_places(every[varied[0]].tolist(), varied[0], with_zero=True)
        x, y, sd = x[order], *every[["score", "sd"]].to_numpy()[order].T
        best = search.best_params_[varied[0]], search.best_score_
        marks: list[Mark] = [Whiskers(x, y - sd, y + sd, colour="sky", label=label), Line(x, y)]
        marks.append(Points(*best, 9, colour="orange", label="Best"))
        panel = Panel(marks, x_label=varied[0], y_label=axis, x_log=log)
    else:
        rows = _best_few(every, search).sort_values("rank", kind="stable")
        names = [point_name(search.cv_results_["params"][at]) for at in rows.index]
        y, sd = rows[["score", "sd"]].to_numpy().T
        note = f"The best {len(rows)} of {len(every)} are shown" if len(rows) < len(every) else ""
        panel = Panel([Estimates(names, y, y - sd, y + sd, label=label)], x_label=axis, note=note)
    alt = (
        f"The mean held-out {_score(search)} of {counted(len(every), 'candidate')}. The best is "
        f"{sig(search.best_score_)}, at {point_name(search.best_params_)}; "
        f"the worst is {sig(every['score'].min())}."
    )
    return Plot([panel], alt)


def _best_few(rows: pd.DataFrame, search: Any) -> pd.DataFrame:
    is_high = rows["rank"].rank(method="first") <= MOST_SHOWN
    return rows.iloc[np.flatnonzero(is_high | (rows.index == search.best_index_))]


def _score(search: Any) -> str:
    named = search.refit if search.multimetric_ else search.scoring
    if isinstance(named, str):
        return named.replace("neg_", "negative ").replace("_", " ")
    return "score" if named else "accuracy" if hasattr(search, "classes_") else "R²"
