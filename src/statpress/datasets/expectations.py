"""What a data set says of itself, checked, so that a changed table stops the build."""

from typing import Any

import pandas as pd

from statpress.datasets.source import ColumnType, DataSource
from statpress.errors import StatpressError, suggest
from statpress.exhibits.numbers import counted

_TYPES: dict[str, ColumnType] = {
    "i": "integer",
    "u": "integer",
    "f": "number",
    "b": "boolean",
    "M": "date",
}
_PHRASES = {
    "integer": "whole numbers",
    "number": "numbers",
    "boolean": "true and false",
    "date": "dates",
    "text": "text",
}


def check_expectations(name: str, frame: pd.DataFrame, source: DataSource) -> None:
    """Raises one error that lists everything unmet."""
    expected = source.columns
    types = expected if isinstance(expected, dict) else dict.fromkeys(expected, "any")
    unmet, hint = [], "if the table is right as it now is, change the pages and this entry to suit"
    if len(frame) < source.min_rows:
        unmet.append(f"it has {counted(len(frame), 'row')}, and needs at least {source.min_rows}")
    for column, wanted in types.items():
        if column not in frame:
            unmet.append(f"it has no column {column!r}")
            hint = suggest(column, [other for other in frame if other not in types]) or hint
        elif frame[column].isna().all():
            unmet.append(f"the column {column!r} is empty")
        elif not _is_of_type(frame[column], wanted):
            found = _PHRASES[_type_of(frame[column])]
            unmet.append(f"the column {column!r} holds {found}, not {_PHRASES[wanted]}")
    if unmet:
        raise StatpressError(f"the data set {name!r} isn't as expected: {'; '.join(unmet)}", hint)


def _is_of_type(column: "pd.Series[Any]", wanted: str) -> bool:
    found = _type_of(column)
    return wanted in ("any", found) or (wanted, found) == ("number", "integer")


def _type_of(column: "pd.Series[Any]") -> ColumnType:
    """By the values present, since one gap turns whole numbers into floats."""
    present = column.dropna().infer_objects()
    kind = _TYPES.get(present.dtype.kind, "text")
    return "integer" if kind == "number" and (present % 1 == 0).all() else kind
