"""One column of observations, checked: what the distribution estimates start from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statpress.errors import StatpressError
from statpress.exhibits import english
from statpress.exhibits.numbers import counted
from statpress.exhibits.result import Result
from statpress.numerics.arrays import Floats, spaced
from statpress.numerics.density.rounding import Lattice, rounding_lattice

# Differences and squares of larger values would overflow.
LARGEST = 1e150


@dataclass(frozen=True, eq=False)
class Sample:
    values: Floats
    low: float
    high: float
    name: str
    dropped: int

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.values)

    @property
    def label(self) -> str:
        return self.name or "Value"

    @property
    def phrase(self) -> str:
        """Words for titles and alt text, such as `50 values of price`."""
        return counted(len(self), "value") + (f" of {self.name}" if self.name else "")

    @property
    def notes(self) -> list[str]:
        return [f"{counted(self.dropped, 'missing value')} left out."] if self.dropped else []

    @cached_property
    def lattice(self) -> Lattice | None:
        return rounding_lattice(self.ordered)

    def outline(self, count: int) -> Floats:
        """Pick distinct values that trace the sample: `count` by rank and `count` by size.

        Both ends of every wide gap are among them, so no outlier is passed over.
        """
        by_rank = spaced(len(self), count)
        by_size = np.searchsorted(self.ordered, np.linspace(self.low, self.high, count))
        picked = np.concatenate([by_rank, by_size, np.maximum(by_size - 1, 0)])
        return np.unique(self.ordered[picked])

    def require_spread(self, purpose: str, hint: str) -> None:
        if self.low == self.high:
            amount = "the only value is" if len(self) == 1 else f"all {self.phrase} are equal, to"
            raise StatpressError(
                f"{amount} {english.plain(self.low)}: constant data has no "
                f"spread to choose {purpose} from",
                hint,
            )


@dataclass(frozen=True, eq=False, repr=False)
class Estimate(Result):
    """A result computed from one sample."""

    _sample: Sample

    @property
    def n(self) -> int:
        return len(self._sample)

    @property
    def dropped(self) -> int:
        return self._sample.dropped


def read_sample(x: ArrayLike) -> Sample:
    """Check `x`, and copy the values that aren't missing."""
    if isinstance(x, pd.DataFrame):
        if x.shape[1] != 1:
            raise StatpressError(
                f"one column is needed, but this table has {x.shape[1]}",
                f"pick one, as in data[{next(iter(x.columns), 'x')!r}]",
            )
        x = x.iloc[:, 0]
    name = str(x.name) if isinstance(x, pd.Series) and x.name is not None else ""
    what = f"the column {name!r}" if name else "the sample"
    values = as_numbers(x, what)
    if values.ndim != 1 and values.shape[1:] != (1,):
        raise StatpressError(
            f"one column of values is needed, but {what} has the shape {values.shape}",
            "pass a list, a Series or a one-dimensional array",
        )
    missing = np.isnan(values)
    kept = values[~missing] if missing.any() else values.flatten()
    if not len(kept):
        raise StatpressError(
            f"{what} has {'only missing' if len(values) else 'no'} values",
            "check the filter or the column that it comes from",
        )
    low, high = float(kept.min()), float(kept.max())
    for extreme in (low, high):
        if abs(extreme) > LARGEST:
            kind = "an infinite value" if np.isinf(extreme) else f"{extreme}, which is too large"
            raise StatpressError(
                f"{what} holds {kind}", "look for a division by zero or the log of zero"
            )
    return Sample(kept, low, high, name, len(values) - len(kept))


def as_numbers(x: Any, what: str) -> Floats:
    """`x` as floats, with NaN for whatever is missing. It may share memory with `x`."""
    if isinstance(x, Iterable) and not hasattr(x, "__array__") and not isinstance(x, str):
        x = np.array(list(x.values() if isinstance(x, dict) else x), dtype=object)
    values = np.asarray(x)
    if values.dtype.kind in "mM":
        raise StatpressError(
            f"{what} holds dates or times, not numbers",
            "choose a unit first, as in (dates - dates.min()).dt.days",
        )
    if values.dtype.kind not in "fiub":
        values = np.where(pd.isna(values), np.nan, values.astype(object))
        odd = {
            t for t in set(map(type, values.flat)) if not issubclass(t, Real | Decimal | np.bool_)
        }
        if invalid := [v for v in values.flat if type(v) in odd]:
            # In a column that one word has turned to text, that word is the one to show.
            example = next(
                (v for v in invalid if not str(v).strip("+-").replace(".", "").isdigit()),
                invalid[0],
            )
            kind = "text, not a number" if isinstance(example, str) else "not a number"
            raise StatpressError(
                f"{what} holds {example!r}, which is {kind}",
                "mend the value, or list it under `missing` when the table is read",
            )
    numbers = values.astype(float, copy=False)
    return np.where(x.mask, np.nan, numbers) if isinstance(x, np.ma.MaskedArray) else numbers


def at_each(points: ArrayLike, function: Callable[[Floats], Floats]) -> Any:
    """`function` of the points, as a float or an array of their shape. Missing stays missing."""
    values = as_numbers(points, "the argument")
    present = ~np.isnan(values)
    results = np.full(values.shape, np.nan)
    results[present] = function(values[present])
    return results if values.ndim else float(results)
