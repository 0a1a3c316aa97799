"""From a DataFrame to a Table, with sensible digits for each column."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

import pandas as pd

from statpress.errors import StatpressError, suggest
from statpress.exhibits.numbers import GROUP_FROM, MINUS, num, sig
from statpress.exhibits.table import Column, Table

Format = int | Callable[[float], str]
MISSING = "–"
MAX_ROWS = 60
MAX_COLUMNS = 40
SIGNIFICANT = 4


def table(
    frame: "pd.DataFrame | pd.Series[Any]",
    *,
    digits: Format | Mapping[Any, Format] | None = None,
    mark: Iterable[tuple[Hashable, Hashable]] = (),
    title: str = "",
    notes: Sequence[str] = (),
    index: bool | None = None,
    max_rows: int = MAX_ROWS,
) -> Table:
    """A table for a page.

    `digits` is a number of decimals or a formatting function, for all columns or by column name.
    `mark` lists the (row label, column name) of cells to highlight. The index is shown unless it
    merely counts the rows. Rows past `max_rows` are cut, with a note.
    """
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("" if frame.name is None else frame.name)
    formats = digits if isinstance(digits, Mapping) else dict.fromkeys(frame.columns, digits)
    for name in formats:
        _position(name, frame.columns, "column")
    if index is None:
        index = any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame)))

    shown = frame.iloc[:max_rows, :MAX_COLUMNS]
    columns = _index_columns(shown.index) if index else []
    marked = frozenset(
        (
            _position(row, frame.index, "row"),
            len(columns) + _position(name, frame.columns, "column"),
        )
        for row, name in mark
    )
    headings = _headings(shown.columns)
    for position, (name, (group, heading)) in enumerate(zip(shown.columns, headings, strict=True)):
        cells, numeric = formatted_cells(shown.iloc[:, position].tolist(), formats.get(name))
        columns.append(Column(heading, cells, numeric, group=group))

    cuts = [
        f"The first {kept} of {num(total, 0)} {noun}."
        for kept, total, noun in zip(shown.shape, frame.shape, ("rows", "columns"), strict=True)
        if kept < total
    ]
    return Table(columns, title, (*cuts, *notes), marked)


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


def _headings(columns: "pd.Index[Any]") -> list[tuple[str, str]]:
    if isinstance(columns, pd.MultiIndex):
        return [(", ".join(map(_label, name[:-1])), _label(name[-1])) for name in columns]
    return [(_label(columns.name), _label(name)) for name in columns]


def _label(name: object) -> str:
    return "" if name is None else formatted_cells([name], None)[0][0]


def formatted_cells(values: list[Any], chosen: Format | None) -> tuple[list[str], bool]:
    """The text of each value, and whether the column is one of numbers."""
    present = [value for value in values if not _is_missing(value)]
    numbers = [value for value in present if _is_number(value)]
    write = chosen if callable(chosen) else _number_format(numbers, chosen)
    dates_only = all(v == v.normalize() for v in present if isinstance(v, pd.Timestamp))

    def text(value: Any) -> str:
        if _is_missing(value):
            return MISSING
        if _is_number(value):
            return write(value) if math.isfinite(value) else MINUS * (value < 0) + "∞"
        return str(value.date() if dates_only and isinstance(value, pd.Timestamp) else value)

    return [text(value) for value in values], len(numbers) == len(present)


def _number_format(numbers: list[float], decimals: int | None) -> Callable[[float], str]:
    sizes = [abs(number) for number in numbers if number and math.isfinite(number)]
    largest, smallest = max(sizes, default=1), min(sizes, default=1)
    group = largest >= GROUP_FROM
    if decimals is None:
        decimals = _decimals_as_typed(sizes) if largest < 1e15 else None
    if decimals is None:
        # One count of decimals serves a column unless it would wipe out its small values.
        if largest / smallest > 300 or not 1e-3 < largest < 1e13:
            return partial(sig, digits=SIGNIFICANT - 1, group=group)
        # Values that are large but close together still need their differences shown.
        spread = largest - smallest
        scale = min(largest, 100 * spread) if spread > 1e-9 * largest else largest
        decimals = max(0, SIGNIFICANT - 1 - math.floor(math.log10(scale)))
    return partial(num, decimals=decimals, group=group)


def _decimals_as_typed(sizes: list[float]) -> int | None:
    """The few decimals that show every value exactly, as recorded data usually has."""
    for decimals in range(5):
        if all(math.isclose(size, round(size, decimals), rel_tol=1e-12) for size in sizes):
            return decimals
    return None


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))
