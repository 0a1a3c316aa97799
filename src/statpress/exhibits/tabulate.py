"""Turns a DataFrame into a FormattedTable."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from statpress.errors import StatpressError, suggest
from statpress.exhibits import numbers
from statpress.exhibits.table import Column, FormattedTable
from statpress.exhibits.text import Format, formatted_cells, python_scalar

MAX_ROWS = 60
MAX_COLUMNS = 40


def table(
    frame: "pd.DataFrame | pd.Series[Any]",
    *,
    digits: Format | Mapping[Any, Format] | None = None,
    mark: Iterable[tuple[Hashable, Hashable]] = (),
    title: str = "",
    notes: Sequence[str] = (),
    index: bool | None = None,
    max_rows: int = MAX_ROWS,
) -> FormattedTable:
    """Formats a DataFrame or Series as a table for a page.

    A column keeps its digits if six decimals show them all. Otherwise each value gets at least
    four significant digits, which says nothing of how many of them the data supports.

    Parameters
    ----------
    frame : DataFrame or Series
    digits : int, callable or mapping, optional
        A count of decimals or a formatting function, for all columns or by column name.
        One count for all columns leaves those of integers as they are.
    mark : iterable of (row label, column name)
        The cells to highlight.
    title : str
        A caption for a cell that has none.
    notes : sequence of str
        Lines below the table.
    index : bool, optional
        Whether to show the index. By default pandas' own row numbers are left out, but for a
        lone column.
    max_rows : int
        Later rows are cut, with a note.

    Returns
    -------
    FormattedTable

    Examples
    --------
    >>> import pandas as pd, statpress as sp
    >>> errors = pd.DataFrame({"mse": [4.213, 3.871], "p": [0.2, 0.0004]}, index=["line", "curve"])
    >>> sp.table(errors, digits={"mse": 1, "p": sp.numbers.pvalue}, mark=[("curve", "mse")])
            mse        p
    line    4.2    0.200
    curve  *3.9  < 0.001
    """
    if index is None:
        index = isinstance(frame, pd.Series) or _has_row_labels(frame)
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("" if frame.name is None else frame.name)
    for name in digits if isinstance(digits, Mapping) else ():
        _position(name, frame.columns, "column")

    shown = frame.iloc[:max_rows, :MAX_COLUMNS]
    columns = _index_columns(shown.index) if index else []
    marked = frozenset(
        (
            _position(row, frame.index, "row"),
            len(columns) + _position(name, frame.columns, "column"),
        )
        for row, name in mark
    )
    for (name, values), (group, heading) in zip(shown.items(), _headings(shown), strict=True):
        chosen = digits.get(name) if isinstance(digits, Mapping) else digits
        if isinstance(digits, int) and pd.api.types.is_integer_dtype(values):
            chosen = None
        cells, numeric = formatted_cells(list(map(python_scalar, values.array)), chosen)
        columns.append(Column(heading, cells, numeric, group=group))

    cuts = [
        f"The first {kept} of {numbers.num(total, 0)} {noun}."
        for kept, total, noun in zip(shown.shape, frame.shape, ("rows", "columns"), strict=True)
        if kept < total
    ]
    return FormattedTable(columns, title, (*cuts, *notes), marked)


def _has_row_labels(frame: pd.DataFrame) -> bool:
    """Tells labels from the row numbers that pandas adds.

    Those of a matrix are labels too. So are those of a lone column, as a Series' are: pandas keeps
    no sign of whether `index=range(4)` was given, and nothing else there can name the rows.
    """
    rows = frame.index
    is_default = isinstance(rows, pd.RangeIndex) and rows.equals(pd.RangeIndex(len(rows)))
    is_unnamed = frame.columns.inferred_type == "integer" or frame.shape[1] == 1 < len(rows)
    return not is_default or rows.name is not None or is_unnamed


def _position(label: Hashable, labels: "pd.Index[Any]", noun: str) -> int:
    known = list(labels)
    if label not in known:
        raise StatpressError(f"the table has no {noun} {label!r}", suggest(label, known))
    return known.index(label)


def _index_columns(index: "pd.Index[Any]") -> list[Column]:
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    return [
        Column(_label(level.name), *formatted_cells(level.tolist(), None), names_rows=True)
        for level in levels
    ]


def _headings(frame: pd.DataFrame) -> list[tuple[str, str]]:
    """Returns each column's group and heading, with the names of their levels."""
    if frame.columns.nlevels == 1:
        return [(_label(frame.columns.name), _label(name)) for name in frame.columns]
    headings = []
    for key in frame.columns.tolist():
        *groups, heading = (
            f"{level} = {label}" if level and label else label
            for level, label in zip(map(_label, frame.columns.names), map(_label, key), strict=True)
        )
        headings.append((", ".join(filter(None, groups)), heading))
    return headings


def _label(name: object) -> str:
    if isinstance(name, tuple):
        return ", ".join(filter(None, map(_label, name)))
    return "" if name is None else formatted_cells([name], None)[0][0]
