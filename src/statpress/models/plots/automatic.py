"""The usual plot of one or two columns, chosen by what they hold."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.dates import as_days, as_moment
from statpress.exhibits.formula_text import labels_from_data
from statpress.exhibits.marks import Bars, Bins, Boxes, Line, Mark, series_style
from statpress.exhibits.numbers import counted, date, listed, num, sig
from statpress.exhibits.plots.plot import Panel, Plot, beside, noting_missing
from statpress.models.distributions.histogram import histogram
from statpress.models.formula.columns import (
    Data,
    as_frame,
    complete_rows,
    holds_truths,
    read_columns,
    refuse_numbers_as_text,
    require_finite,
)
from statpress.models.formula.design import formula_for
from statpress.models.formula.transforms import Variable
from statpress.models.plots.groups import (
    MOST_NAMED,
    Group,
    level_names,
    one_group,
    scatter,
    split,
    strips,
)

# Alt text names no more groups than this.
MOST_DESCRIBED = 8


class _Column(NamedTuple):
    name: str
    values: Any
    kind: Literal["number", "date", "category"]

    def at(self, rows: Any) -> "_Column":
        return self._replace(values=self.values[rows])

    def text(self, value: Any) -> str:
        return date(as_moment(as_days(value, ""))) if self.kind == "date" else sig(value)

    def span(self) -> str:
        return f"{self.name} from {self.text(self.values.min())} to {self.text(self.values.max())}"


@labels_from_data()
def plot(formula: str, data: Data, *, by: str | None = None) -> Plot:
    """Draw the usual plot for what the columns hold.

    That is a scatter for two numbers, box plots with their points for a number by a category, a
    line for a number over dates, bars of counts for categories, and a histogram for one number.

    Parameters
    ----------
    formula : str
        "y ~ x", or "x" for one column. Either side may be a call, such as `log(y)` or `C(x)`.
    data : DataFrame, dict of columns or list of rows
        Rows with a missing value are left out, and the legend counts them.
    by : str, optional
        A column whose groups each get a colour. "y ~ x + group" means the same.

    Returns
    -------
    Plot

    Examples
    --------
    >>> import statpress as sp
    >>> sp.plot("y ~ group", {"y": [1, 2, 6, 8], "group": ["a", "a", "b", "b"]})
    <Plot: Box plots of y by group, with all 4 points. The medians are 1.50 for a and 7.00 for b.>
    """
    frame = as_frame(data)
    variables = _variables(formula, frame)
    if by is not None:
        variables.append(Variable.of(by))
    if len(variables) > 3:
        hint = 'write it like sp.plot("y ~ x", data, by="group")'
        raise StatpressError(f"a plot shows up to three columns, not {len(variables)}", hint)
    columns = [_read(variable, frame) for variable in variables]
    grouping = columns.pop() if by is not None or len(columns) == 3 else None
    known = complete_rows([c.values for c in [*columns[1:], grouping] if c], len(frame))
    kept = known & complete_rows([columns[0].values], len(frame))
    if not kept.any():
        raise StatpressError("there are no complete rows to plot", "check how they were filtered")
    # A missing value breaks a series, so its row stays.
    rows = known if [c.kind for c in columns] == ["number", "date"] else kept
    drawn = _chosen([c.at(rows) for c in columns], grouping and grouping.at(rows))
    return noting_missing(drawn, int((~kept).sum()))


def _variables(formula: str, frame: pd.DataFrame) -> list[Variable]:
    if isinstance(formula, str) and "~" not in (alone := formula.strip().removeprefix("~")):
        formula = f"`{alone}` ~ 1" if alone in frame else f"{alone} ~ 1"
    parsed = formula_for(formula, frame)
    return [parsed.response, *parsed.variables]


def _read(variable: Variable, frame: pd.DataFrame) -> _Column:
    columns = read_columns(frame, variable.columns)
    rows = np.flatnonzero(complete_rows(columns.values(), len(frame)))
    found = variable.evaluate({name: values[rows] for name, values in columns.items()}, {})
    if np.shape(found) != rows.shape:
        raise StatpressError(f"{variable} is not one column", "a plot needs a value for each row")
    series, name = pd.Series(found).set_axis(rows), variable.label
    if variable.is_column and holds_truths(frame, name):
        series = series.astype(bool)
    whole = series.reindex(range(len(frame)))
    if series.dtype.kind in "fiu":
        require_finite(name, series.to_numpy(dtype=float), frame.index[rows])
        return _Column(name, whole.to_numpy(dtype=float, na_value=np.nan), "number")
    if (days := as_days(whole, name)) is not None and series.dtype != "category":
        return _Column(name, pd.to_datetime(days, unit="D").round("ms").to_numpy(), "date")
    if series.dtype.kind != "b":
        refuse_numbers_as_text(name, series.array, frame.index[rows])
    return _Column(name, pd.Categorical(whole).remove_unused_categories(), "category")


def _chosen(columns: list[_Column], by: _Column | None) -> Plot:
    if len(columns) == 1 and by and columns[0].kind != "category":
        columns, by = [columns[0], by._replace(kind="category")], None
    y, x = columns[0], columns[-1]
    groups = split(by.values, by.name) if by else one_group(len(y.values))
    if len(columns) == 1:
        return _bars(y, groups) if y.kind == "category" else _histogram(y)
    if x.kind == y.kind == "category":
        panels = [_bars(x, split(y.values, y.name), g.rows).labelled(title=g.label) for g in groups]
        alts = [f"{g.label}: {p.alt}" if by else p.alt for g, p in zip(groups, panels, strict=True)]
        return replace(beside(*panels, share=bool(by)), alt=" ".join(alts))
    if "category" in (x.kind, y.kind):
        number, category = (y, x) if x.kind == "category" else (x, y)
        if number.kind == "date":
            raise StatpressError(f"{number.name} holds dates, which have no box plot", "use years")
        return _boxes(number, category, groups)
    is_series = x.kind == "date" and all(pd.Index(x.values[g.rows]).is_unique for g in groups)
    return _series(y, x, groups) if is_series and y.kind == "number" else _scatter(y, x, groups)


def _scatter(y: _Column, x: _Column, groups: list[Group]) -> Plot:
    present = ~pd.isna(y.values)
    x, y = x.at(present), y.at(present)
    groups = [group._replace(rows=group.rows[present]) for group in groups]
    alt = f"A scatter of {counted(len(y.values), 'point')}: {y.span()}, against {x.span()}."
    if x.kind == y.kind == "number" and np.ptp(x.values) and np.ptp(y.values):
        alt += f" Their correlation is {num(np.corrcoef(x.values, y.values)[0, 1])}."
    if len(groups) > 1:
        alt += f" The groups are {listed([group.label for group in groups], 'and')}."
    marks = [scatter(x.values, y.values, group) for group in groups]
    return Plot([Panel(marks, x_label=x.name, y_label=y.name)], alt)


def _series(y: _Column, x: _Column, groups: list[Group]) -> Plot:
    marks: list[Mark] = []
    alt = [f"A series of {y.name} over {x.at(~np.isnan(y.values)).span()}."]
    for group in groups:
        order = np.flatnonzero(group.rows)[np.argsort(x.values[group.rows])]
        times, values = x.values[order], y.values[order]
        marks.append(Line(times, values, dash=series_style(group.place)[1], **group.style()))
        present = ~np.isnan(values)
        beside_gaps = np.pad(~present, 1, constant_values=True)
        # A value with no neighbour has no line to stand on.
        if (alone := present & beside_gaps[:-2] & beside_gaps[2:]).any():
            marks.append(scatter(times[alone], values[alone], size=4, **group.style()))
        if present.any() and group.place < MOST_DESCRIBED:
            times, values = times[present], values[present]
            alt.append(
                f"{f'For {group.label}, it' if group.label else 'It'} goes from {sig(values[0])} "
                f"to {sig(values[-1])}, and is highest, at {sig(values.max())}, on "
                f"{x.text(times[values.argmax()])}."
            )
    return Plot([Panel(marks, x_label=x.name, y_label=y.name)], " ".join(alt))


def _boxes(y: _Column, x: _Column, groups: list[Group]) -> Plot:
    across = split(x.values, x.name, MOST_NAMED)
    marks, medians = strips(y.values, across, groups), []
    names = level_names(across)
    for group in groups:
        filled = [column for column in across if (column.rows & group.rows).any()]
        heights = [_five_heights(y.values[column.rows & group.rows]) for column in filled]
        places = [column.place + group.shift for column in filled]
        style = group.style() if group.label else {"colour": "ink"}
        marks.append(Boxes(places, heights, 0.62 / group.of, **style))
        where = f" at {group.label}" if group.label else ""
        medians += [
            (five[2], names[column.place] + where)
            for column, five in zip(filled, heights, strict=True)
        ]
    found = "The medians are " + listed([f"{sig(m)} for {name}" for m, name in medians], "and")
    if len(medians) > MOST_DESCRIBED:
        found = "The medians run from {} to {}".format(
            *(f"{sig(m)} for {name}" for m, name in (min(medians), max(medians)))
        )
    alt = f"Box plots of {y.name} by {x.name}, with all {counted(len(y.values), 'point')}. {found}."
    return Plot([Panel(marks, x_label=x.name, y_label=y.name, x_names=names)], alt)


def _five_heights(values: Any) -> list[float]:
    """The quartiles, between the furthest values within 1.5 interquartile ranges of the box."""
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    reach = 1.5 * (high - low)
    near = values[(values >= low - reach) & (values <= high + reach)]
    return [min(low, near.min()), low, median, high, max(high, near.max())]


def _bars(x: _Column, groups: list[Group], rows: Any = slice(None)) -> Plot:
    """Count each of x's categories within each group, among `rows`."""
    across = split(x.values, x.name, MOST_NAMED)
    names, marks, counts = level_names(across), [], []
    for group in groups:
        own = [int((column.rows & group.rows)[rows].sum()) for column in across]
        marks.append(Bars(names, own, (group.place, group.of), **group.style()))
        where = f" with {group.label}" if group.label else ""
        counts += [(count, name + where) for name, count in zip(names, own, strict=True)]
    largest = sorted(counts, key=lambda pair: -pair[0])[:MOST_DESCRIBED]
    alt = (
        f"Bars that count {counted(len(x.values[rows]), 'row')} by {x.name}. "
        f"The {'longest' if len(counts) > MOST_DESCRIBED else 'counts'} are "
        f"{listed([f'{num(count, 0)} for {name}' for count, name in largest], 'and')}."
    )
    return Plot([Panel(marks, x_label="Count", y_label=x.name)], alt)


def _histogram(x: _Column) -> Plot:
    if x.kind == "number":
        return histogram(pd.Series(x.values, name=x.name)).plot()
    bins = histogram(as_days(x.values, x.name))
    bars = Bins(bins.edges, bins.counts, dated=frozenset("x"))
    alt = f"A histogram of {counted(bins.n, 'row')} by {x.span()}."
    return Plot([Panel([bars], x_label=x.name, y_label="Count")], alt)
