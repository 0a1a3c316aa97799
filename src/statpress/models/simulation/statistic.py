"""An author's function of samples, applied to many draws in the quickest way that it allows."""

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from inspect import Parameter, signature
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statpress.errors import StatpressError
from statpress.exhibits.numbers import counted
from statpress.models.arguments import check_choice, whole_number
from statpress.numerics.arrays import Floats, Indices

Function: TypeAlias = Callable[..., Any]
Rows: TypeAlias = "pd.Series[Any] | pd.DataFrame | np.ndarray[Any, Any]"

MOST_DRAWS = 10_000_000


def sd(values: Any, axis: int = -1) -> Any:
    return np.std(np.asarray(values), axis=axis, ddof=1)


def variance(values: Any, axis: int = -1) -> Any:
    return np.var(np.asarray(values), axis=axis, ddof=1)


NAMED: dict[str, Function] = {"mean": np.mean, "median": np.median, "sd": sd, "variance": variance}


def read_function(statistic: Function | str) -> Function:
    if callable(statistic):
        return statistic
    check_choice(statistic, NAMED, "statistic")
    return NAMED[statistic]


def function_name(function: Function) -> str:
    name = getattr(function, "__name__", "<lambda>")
    return {"<lambda>": "statistic", "sd": "SD", "std": "SD"}.get(name, name.replace("_", " "))


def takes_several(function: Function) -> bool:
    """Whether the function needs more than one sample."""
    with suppress(TypeError, ValueError):
        given = [each for each in signature(function).parameters.values() if each.name != "axis"]
        needed = [p for p in given if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
        return len(needed) > 1 or any(p.kind is Parameter.VAR_POSITIONAL for p in given)
    return False


def read_rows(data: Any, what: str) -> tuple[Rows, int]:
    """Return a sample or table without its incomplete rows, and how many those were."""
    if isinstance(data, dict):
        data = pd.DataFrame(data)
    rows = data.copy() if isinstance(data, pd.Series | pd.DataFrame) else np.array(data)
    if rows.ndim not in (1, 2):
        hint = "pass a list, an array, a Series or a DataFrame"
        raise StatpressError(f"{what} must be values or rows, not a {type(data).__name__}", hint)
    gaps: Any = pd.isna(np.asarray(rows))
    # A table's gap may lie in a column that the statistic never reads.
    gaps = gaps if gaps.ndim == 1 else gaps.all(axis=1)
    if dropped := int(gaps.sum()):
        rows = rows[~gaps]
    if isinstance(rows, np.ndarray) and rows.dtype == object:
        rows = np.array(rows.tolist())
    if len(rows) < 2:
        raise StatpressError(f"{what} has fewer than two values", "check how it was filtered")
    return rows, dropped


def read_draws(draws: object) -> int:
    if (count := whole_number(draws, "draws", "2000 is usual", 2)) > MOST_DRAWS:
        raise StatpressError(f"{count} draws are too many", f"the most is {MOST_DRAWS}")
    return count


def stream_name(purpose: str, samples: Sequence[Rows]) -> str:
    """Name a random stream after the data, so that two samples never share their draws."""
    digest = 0
    for sample in samples:
        values = np.asarray(
            sample.select_dtypes("number") if isinstance(sample, pd.DataFrame) else sample
        )
        # Single precision hides the last digits, which vary between machines.
        is_numeric = values.dtype.kind in "fiub"
        content = values.astype("<f4").tobytes() if is_numeric else str(values.tolist()).encode()
        digest = zlib.crc32(content, digest)
    return f"{purpose} {digest}"


def dropped_notes(dropped: int) -> list[str]:
    return [f"{counted(dropped, 'row')} with missing values left out."] if dropped else []


class Statistic:
    """A function with the `samples` whose rows it is given, and its `observed` value on them.

    One with an `axis`, as in NumPy and SciPy, gets arrays of many draws. Another may rely on
    pandas, as `lambda x: x.std()` does for its n - 1, so it gets arrays only if they give the same
    observed value.
    """

    def __init__(
        self, function: Function, samples: Sequence[Rows], rows: Sequence[Indices] = ()
    ) -> None:
        """`rows` are the observed ones of each sample, if those aren't all of them."""
        self._function, self._samples = function, samples
        seen = list(map(take, samples, rows)) or samples
        arrays = [np.asarray(sample) for sample in seen if sample.ndim == 1]
        self._is_vectorised = len(arrays) == len(seen) and _has_axis(function)
        if self._is_vectorised:
            self.observed = _number(function(*arrays, axis=-1))
        else:
            self.observed = _number(function(*seen))
        if self._is_vectorised or (len(arrays) == len(seen) and self._agrees_on(arrays)):
            self._samples = list(map(np.asarray, samples))

    def __call__(self, *rows: Indices) -> Floats:
        """Return a value for each draw. Each of `rows` has a draw's positions in each row."""
        with np.errstate(all="ignore"):
            if self._is_vectorised:
                function: Function = (
                    _sorted_median if self._function is np.median else self._function
                )
                values = function(*map(take, self._samples, rows), axis=-1)
                return np.asarray(values, dtype=float).reshape(len(rows[0]))
            draws = (map(take, self._samples, draw) for draw in zip(*rows, strict=True))
            return np.array([self._function(*draw) for draw in draws], dtype=float).ravel()

    def _agrees_on(self, arrays: list[Any]) -> bool:
        # A zero would agree whatever it was divided by.
        with suppress(Exception):
            return abs(float(self._function(*arrays)) - self.observed) < 1e-12 * abs(self.observed)
        return False


def _has_axis(function: Function) -> bool:
    if function in NAMED.values():
        return True
    with suppress(TypeError, ValueError):
        is_method_of_pandas = (getattr(function, "__module__", None) or "").startswith("pandas")
        return not is_method_of_pandas and "axis" in signature(function).parameters
    return False


def take(sample: Rows, rows: Indices) -> Rows:
    """Return these rows. They get new labels, since repeated ones would confuse pandas."""
    taken = sample.take(rows, axis=0)
    return taken if isinstance(taken, np.ndarray) else taken.reset_index(drop=True)


def _sorted_median(values: Any, axis: int) -> Any:
    """The median of each row. Sorting is quicker than the partitions of `np.median`."""
    values.sort(axis=axis)
    n = values.shape[axis]
    return values[:, (n - 1) // 2 : n // 2 + 1].mean(axis=axis)


def _number(value: Any) -> float:
    if not hasattr(value, "__float__") or np.size(value) != 1:
        raise StatpressError(
            f"the statistic must return one number, but it returned a {type(value).__name__}",
            'pick one from it, as with .statistic or .coef["x"]',
        )
    return float(np.ravel(value)[0])
