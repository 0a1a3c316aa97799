"""Values as text: one in prose, or a table's column of them with its digits chosen together."""

import datetime as dt
import math
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from numbers import Integral, Number, Real
from typing import Any

import numpy as np

from statpress.exhibits import numbers
from statpress.exhibits.language import current_locale, number_symbols

Format = int | Callable[[float], str]
MISSING = "–"
SIGNIFICANT = 4
MOST_KEPT_DECIMALS = 6


def value_text(value: Any) -> str:
    """Formats a number, date, duration or interval, and leaves anything else to `str`."""
    value = python_scalar(value)
    if isinstance(value, Integral):
        return str(value).replace("-", numbers.MINUS)
    if isinstance(value, Decimal):
        return numbers.num(value, len(f"{value:f}".partition(".")[2]))
    if isinstance(value, Real):
        rounded = numbers.as_rounded(float(value))
        return numbers.plain(rounded, 15) if rounded else numbers.plain(float(value))
    if isinstance(value, dt.date):
        return numbers.date(value)
    if isinstance(value, dt.timedelta):
        return _duration(value)
    if hasattr(value, "closed_left"):
        ends = number_symbols().separator.join(map(_interval_end, (value.left, value.right)))
        return f"{'[' if value.closed_left else '('}{ends}{']' if value.closed_right else ')'}"
    return str(value)


def python_scalar(value: Any) -> Any:
    """Converts one NumPy value to Python's own type. NaT becomes None."""
    if getattr(value, "ndim", None) != 0 or getattr(value, "dtype", None) is None:
        return value
    kind, unit = value.dtype.kind, value.dtype.name
    if kind in "mM":
        # A month or a year has no day, and Python has no nanoseconds.
        return str(value) if unit.endswith(("[M]", "[Y]")) else value.astype(f"{kind}8[us]").item()
    return float(f"{value.item():.7g}") if unit == "float32" else value.item()


def _interval_end(value: Any) -> str:
    if isinstance(value, float) and math.isinf(value):
        return _infinity(value)
    text = value_text(value)
    return text.replace(number_symbols().group, "") if isinstance(value, float) else text


def _infinity(value: float) -> str:
    return "∞" if value > 0 else numbers.MINUS + "∞"


def _duration(value: dt.timedelta) -> str:
    """Formats `3 days`, `1:30:00` or both. Python would write minus an hour as `-1 day, 23:00`."""
    size = abs(value)
    days = numbers.counted(size.days, "day")
    if locale := current_locale():
        from babel.units import format_unit

        days = format_unit(size.days, "duration-day", locale=locale)
    clock = str(dt.timedelta(0, size.seconds, size.microseconds))
    if size.microseconds:
        clock = clock.rstrip("0").replace(".", number_symbols().decimal)
    text = days if clock == "0:00:00" else f"{days} {clock}" if size.days else clock
    return text if value == size else numbers.MINUS + text


def formatted_cells(values: list[Any], chosen: Format | None) -> tuple[list[str], bool]:
    """Returns the text of each value, and whether the column is one of numbers."""
    present = [value for value in values if not _is_missing(value)]
    numeric = [value for value in present if _is_number(value)]
    write = chosen if callable(chosen) else _number_format(numeric, chosen)
    has_times = any(v.time() != dt.time() for v in present if isinstance(v, dt.datetime))

    def text(value: Any) -> str:
        if _is_missing(value):
            return MISSING
        if _is_number(value):
            return write(value) if math.isfinite(value) else _infinity(value)
        if isinstance(value, dt.date):
            day, space, time = str(value).partition(" ")
            return numbers.date(day, short=True) + (space + time if has_times else "")
        return value_text(value)

    return [text(value) for value in values], len(numeric) == len(present)


def _number_format(values: list[float], decimals: int | None) -> Callable[[float], str]:
    sizes = [abs(float(value)) for value in values if value and math.isfinite(value)]
    large = [size for size in sizes if size >= numbers.GROUP_FROM]
    if decimals is not None:
        return partial(numbers.num, decimals=decimals, group=bool(large))
    # A whole number may be an id or a postcode, and one column has one style.
    group = False if any(size.is_integer() for size in large) else None
    kept = _decimals_as_typed(sizes)
    shared = _shared_decimals([size for size in sizes if not size.is_integer()] or sizes)

    def write(value: float) -> str:
        if isinstance(value, Integral):
            return numbers.num(value, 0, group=False)
        if kept is not None:
            return numbers.num(value, kept, group=group)
        if float(value).is_integer() and abs(value) <= 2**53:
            return numbers.num(value, 0, group=group)
        if not 1e-5 <= abs(value) < 1e13:
            return numbers.sig(value, SIGNIFICANT)
        places = numbers.decimals_off_threshold(value, max(shared, _decimals(abs(value))))
        return numbers.num(value, places, group=group)

    return write


def _decimals_as_typed(sizes: list[float]) -> int | None:
    """Returns the few decimals that show every value exactly, as recorded or rounded data has."""
    most = 0
    for size in sizes:
        if size >= 1e15 or (rounded := numbers.as_rounded(size)) is None:
            return None
        most = max(most, len(f"{rounded:f}".partition(".")[2]))
    return most if most <= MOST_KEPT_DECIMALS else None


def _shared_decimals(sizes: list[float]) -> int:
    """Returns one count of decimals for values of about one size, and otherwise zero."""
    largest, smallest = max(sizes, default=1), min(sizes, default=1)
    if _decimals(smallest) - _decimals(largest) > 1:
        return 0
    # Values that are large but close together still need their differences shown.
    spread = largest - smallest
    return _decimals(min(smallest, 100 * spread) if spread > 1e-9 * largest else smallest)


def _decimals(size: float) -> int:
    """Returns the decimals that give a number of this size its significant digits."""
    return max(0, SIGNIFICANT - 1 - math.floor(math.log10(size)))


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _is_missing(value: Any) -> bool:
    # Without importing pandas, which a build that runs nothing doesn't need.
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, Number | np.generic) and bool(value != value)
