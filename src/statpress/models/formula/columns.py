"""Reading the columns of a DataFrame for a model, and refusing those that would mislead it."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError, suggest
from statpress.exhibits.english import counted, listed
from statpress.numerics.arrays import Floats, Mask

# Numbers are float arrays, with NaN where missing. Text and categories stay pandas arrays.
Columns = dict[str, Any]
# A table: a DataFrame, a dictionary of columns, or a list of rows.
Data = pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]]


def as_frame(data: Data) -> pd.DataFrame:
    """Make a frame that later changes to `data` can't reach."""
    if isinstance(data, pd.DataFrame):
        # From pandas 3, a change to either of two shallow copies is made to its own data.
        return data.copy(deep=pd.__version__.startswith("2."))
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        return pd.DataFrame(data)
    if isinstance(data, Mapping):
        try:
            _require_same_labels(data)
            single = all(np.ndim(value) == 0 for value in data.values())
            return pd.DataFrame([data] if single else dict(data))
        except ValueError as error:
            raise StatpressError(
                f"the data is not a table: {error}", "give every column the same length"
            ) from None
    raise StatpressError(
        f"the data must be a DataFrame, but this is a {type(data).__name__}",
        'pass named columns, such as table[["x"]] or {"x": [1, 2]}; a formula goes before them',
    )


def _require_same_labels(data: Mapping[str, Any]) -> None:
    """Refuse Series that pandas would pad with gaps, or would reorder beside a plain list."""
    labels = {name: each.index for name, each in data.items() if isinstance(each, pd.Series)}
    has_list = any(np.ndim(each) for name, each in data.items() if name not in labels)
    for (name, own), (other, its) in pairwise(labels.items()):
        if not own.equals(its) and (has_list or len(own.symmetric_difference(its))):
            raise StatpressError(
                f"the columns {name!r} and {other!r} differ in their row labels",
                "take them from one table, or add .to_numpy() to pair them by position",
            )


def column_names(frame: pd.DataFrame) -> tuple[str, ...]:
    return tuple(map(str, frame.columns.tolist()))


def holds_truths(frame: pd.DataFrame, name: str) -> bool:
    """Whether a column is true or false, which `read_columns` gives as 1 or 0."""
    return name in frame and pd.api.types.is_bool_dtype(frame[name])


def read_columns(frame: pd.DataFrame, names: Iterable[str]) -> Columns:
    labels: dict[str, list[Any]] = {}
    for label in frame.columns.tolist():
        labels.setdefault(str(label), []).append(label)
    columns = {}
    for name in names:
        if name not in labels:
            raise StatpressError(f"the data has no column {name!r}", suggest(name, labels))
        if len(labels[name]) > 1:
            raise StatpressError(f"the data has two columns named {name!r}", "rename one")
        columns[name] = plain_values(frame[labels[name][0]], f"the column {name!r}")
    return columns


def plain_values(series: "pd.Series[Any]", what: str) -> Any:
    if series.dtype.kind in "fiub" or (
        series.dtype == object
        and all(isinstance(v, Real | Decimal | np.bool_) for v in series.dropna())
    ):
        # Floats, because whole numbers overflow silently in a power.
        if isinstance(series.dtype, np.dtype) and series.dtype != object:
            return np.asarray(series.to_numpy(), dtype=float)
        return series.to_numpy(dtype=float, na_value=np.nan)
    if series.dtype.kind == "O" and not isinstance(
        series.dtype, pd.StringDtype | pd.CategoricalDtype
    ):
        _require_single_values(series, what)
    return series.array


def _require_single_values(series: "pd.Series[Any]", what: str) -> None:
    """Refuse lists and arrays in cells, since a level must be hashable."""
    for position, value in enumerate(series.tolist()):
        if not pd.api.types.is_hashable(value):
            raise StatpressError(
                f"{what} holds a whole {type(value).__name__} in "
                f"{name_rows([series.index[position]])}, not one number or category",
                "give each part its own column, or its own row with explode()",
            )


def row_values(given: ArrayLike, frame: pd.DataFrame, role: str) -> Any:
    """Read a value for each row from a column's name, a Series (by label) or a sequence."""
    if isinstance(given, str):
        return read_columns(frame, [given])[given]
    if isinstance(given, pd.Series) and not given.index.equals(frame.index):
        if not given.index.is_unique or not frame.index.isin(given.index).all():
            raise StatpressError(
                f"the index of the {role} doesn't match the data's",
                "pass a column's name, or a plain array in the order of the rows",
            )
        given = given.reindex(frame.index)
    shape = given.shape if hasattr(given, "shape") else np.asarray(given, dtype=object).shape
    if shape != (len(frame),):
        raise StatpressError(
            f"the {role} must have one value for each of the {counted(len(frame), 'row')}",
            "pass a column's name, or a sequence as long as the data",
        )
    return plain_values(pd.Series(given), f"the list of {role}")


def complete_rows(columns: Iterable[Any], count: int) -> Mask:
    missing = np.zeros(count, dtype=bool)
    for values in columns:
        missing |= pd.isna(values)
    return ~missing


def name_rows(labels: Iterable[object]) -> str:
    """Name rows for a message: `row 3`, `rows 'India' and 'U.S.'`, `rows 1, 2, 3 and 9 more`."""
    names = [repr(label) if isinstance(label, str) else str(label) for label in labels]
    shown = names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} more"]
    return f"{'rows' if len(names) > 1 else 'row'} {listed(shown)}"


def require_finite(label: str, values: Floats, index: "pd.Index[Any]") -> None:
    with np.errstate(all="ignore"):
        squares = values @ values
    if 1e-200 < squares < 1e200 or not values.any():
        return
    if (bad := ~np.isfinite(values)).any():
        fault = "infinite" if np.isinf(values[bad][0]) else "undefined"
        raise StatpressError(
            f"{label} is {fault} in {name_rows(index[bad])}",
            "correct or remove those rows; logarithms need positive values, and divisors non-zero",
        )
    raise StatpressError(
        f"the values of {label} are too {'large' if squares > 1 else 'small'} to square",
        "change its units",
    )


def refuse_numbers_as_text(name: str, values: Any, index: "pd.Index[Any]") -> None:
    """Refuse a mostly numeric text column: one typo would make a factor of its numbers."""
    if isinstance(values, np.ndarray | pd.Categorical) or values.dtype.kind in "mMc":
        return
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    text = pd.Series(distinct).astype(str).str.strip()
    numeric = text.str.fullmatch(r"[-+−$€£]?\.?\d[\d., ]*([eE][-+]?\d+)?%?").to_numpy(dtype=bool)
    if 2 * text[numeric].nunique() < text.nunique() and 2 * numeric[codes].sum() < len(codes):
        return
    found = "its numbers are stored as text"
    if not numeric.all():
        rows = name_rows(index[~numeric[codes]])
        found = f"it has text in {rows}, such as {text[~numeric].iloc[0]!r}"
    raise StatpressError(
        f"the column {name!r} looks numeric, but {found}",
        f"write C({name}) for codes or categories; for measurements, mend the text or convert "
        'the column with pd.to_numeric(..., errors="coerce")',
    )
