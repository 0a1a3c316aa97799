"""Numbers as a reader should see them. Prose, tables, plots and alt text all use these."""

import math
import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from numbers import Integral
from typing import SupportsFloat

from statpress.errors import StatpressError

MINUS = "−"
# Four digits read well without a comma, and years never want one.
GROUP_FROM = 10_000
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def num(value: SupportsFloat, decimals: int = 2, *, group: bool = False) -> str:
    """`decimals` places, halves rounded away from zero as a student would round them."""
    rounded = _EXACT.quantize(_decimal(value), Decimal(1).scaleb(-decimals))
    size = rounded.copy_abs()
    digits = f"{size:,f}" if group or size >= GROUP_FROM else f"{size:f}"
    return MINUS + digits if rounded < 0 else digits


def sig(value: SupportsFloat, digits: int = 3, *, group: bool = False) -> str:
    """`digits` significant digits. Whole digits are all kept; extremes get a power of ten."""
    number = _decimal(value)
    if number == 0:
        return "0"
    rounded = Context(prec=digits, rounding=ROUND_HALF_UP).plus(number)
    power = rounded.adjusted()
    if -6 < power < 13:
        return num(number, max(0, digits - 1 - power), group=group)
    return f"{num(rounded.scaleb(-power), digits - 1)} × {power_of_ten(power)}"


def finely(value: float, gap: float) -> str:
    """As `plain`, with digits enough to tell it from a value `gap` away."""
    extra = math.log10(abs(value) / gap) if 0 < gap < abs(value) else 0
    return plain(value, min(15, 3 + int(extra)))


def power_of_ten(power: int) -> str:
    return "10" + str(power).translate(_RAISED)


def plain(value: SupportsFloat, digits: int = 6) -> str:
    """As `sig`, without trailing zeros: for numbers that someone chose, such as a penalty."""
    mantissa, times, power = sig(value, digits).partition(" ×")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa + times + power


def signed(value: SupportsFloat, decimals: int = 2) -> str:
    """A later term of a sum, with its operator: `+ 1.50` or `− 1.50`."""
    text = num(value, decimals)
    return f"{MINUS} {text[1:]}" if text.startswith(MINUS) else f"+ {text}"


def percent(share: SupportsFloat, decimals: int = 0) -> str:
    return num(_decimal(share).scaleb(2), decimals) + "%"


def pvalue(value: SupportsFloat) -> str:
    return "< 0.001" if float(value) < 0.001 else num(value, 3)


def counted(count: float, noun: str, plural: str = "") -> str:
    """`1 row`, `12 rows`."""
    plural = plural or re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"
    return f"{plain(count)} {noun if count == 1 else plural}"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    """`a, b and c`."""
    words = [str(item) for item in items]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def _decimal(value: SupportsFloat) -> Decimal:
    if isinstance(value, str) or not hasattr(value, "__float__") or getattr(value, "shape", None):
        raise StatpressError(
            f"one number is needed here, but this is a {type(value).__name__}",
            'pick one value, as in fit.coef["x"]',
        )
    if not math.isfinite(value):
        raise StatpressError(
            f"the value is {float(value)}, which can't be printed as a result",
            "look for missing values or a division by zero in what it is computed from",
        )
    if isinstance(value, Integral) or float(value).is_integer():
        return Decimal(int(value) if isinstance(value, Integral) else repr(float(value)))
    # Fifteen digits are the number that was meant: 3.45, not 1.15 * 3 = 3.4499999999999997.
    return Decimal(f"{float(value):.15g}")
