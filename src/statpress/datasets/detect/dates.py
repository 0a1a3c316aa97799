"""Dates and times, in ISO form, in digits in any order, or with the month's name."""

import re
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pandas as pd

ORDERS = ("dmy", "mdy", "ymd")
# As in Excel, a year of two digits runs from 1930. Programs differ over those up to 68.
EARLIEST_YEAR = 1930
DISPUTED_YEARS = range(EARLIEST_YEAR, 1969)
_MONTHS = """
january february march april may june july august september october november december
januar februar märz april mai juni juli august september oktober november dezember
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
januari februari maart april mei juni juli augustus september oktober november december
"""
_MONTH_NUMBERS = {
    name[:length]: at % 12 + 1
    for at, name in enumerate(_MONTHS.split())
    for length in (3, 4, None)
    if name[:length] != "jui"
} | {"mrz": 3, "mrt": 3}
_DATE = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?
    (?P<first>[0-9]{1,4}|[a-zäçéû]{3,10}) (?:st|nd|rd|th)?
    (?P<mark>[-/.]|[.,]?\s+|(?<=[0-9]{2})(?=[a-z]{3}[0-9]{2}))  # none in Stata's 01jan2024
    (?P<second>[0-9]{1,2}|[a-zäçéû]{3,10}) (?:st|nd|rd|th)? (?:\.?(?P=mark)|[.,]?\s+)
    (?P<third>[0-9]{1,4})
    (?:(?:T|:|,?\s+) (?P<hour>[0-9]{1,2}) (?P<rest>:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?)
       \s* (?P<half>[ap]\.?m\.?)? \s* (?P<zone>Z|UTC|GMT)?
       (?:(?P<offset>[-+][0-9]{1,2}) :? (?P<minutes>[0-9]{2})?)?)?""",
    re.VERBOSE | re.IGNORECASE,
)
_PADDED = re.compile(r"\d\d\.\d\d")
_ZONE = re.compile(r"[T ].*[-+Z]")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def readings(cell: str) -> dict[str, str]:
    """The cell in ISO form under each order of day, month and year that its shape allows."""
    if not (parts := _DATE.fullmatch(cell)):
        return {}
    # 1.2.10 is a version or a section, and 10 12 14 is a list.
    is_list = parts["mark"] not in "-/" and not _PADDED.match(cell)
    days, time = _days(parts.group("first", "second", "third"), is_list), _time(parts)
    return {order: day + time for order, day in days.items()}


@lru_cache(maxsize=1 << 14)
def _days(fields: tuple[str, ...], may_be_list: bool) -> dict[str, str]:
    dates = {}
    for order in ORDERS:
        day, month, year = (fields[order.index(letter)] for letter in "dmy")
        number = int(month) if month.isdigit() else _MONTH_NUMBERS.get(month.lower(), 0)
        if not (day.isdigit() and year.isdigit() and len(day) <= 2 and len(year) in (2, 4)):
            continue
        if len(year) == 2:
            if month.isdigit() and may_be_list:
                continue
            year = str(in_century(int(year), EARLIEST_YEAR))
        if 1 <= number <= 12 and 1 <= int(day) <= 31:
            dates[order] = f"{year}-{number:02}-{int(day):02}"
    # A date that reads only one way for its form, not its values, says nothing about the others.
    if dates and (len(fields[0]) == 4 or not all(map(str.isdigit, fields))):
        return dict.fromkeys(ORDERS, next(iter(dates.values())))
    return dates


def in_century(year: int, earliest: int) -> int:
    """The year with the same last two digits, among the hundred from `earliest`."""
    return earliest + (year - earliest) % 100


def disputed_year(years: set[int]) -> int | None:
    """Of years written with two digits, one that may be a birth in 1955 or a bond due in 2055.

    They are in the past if they run on into later years of that century, and their widest gap is
    the one that the usual cut falls in.
    """
    ordered = sorted(years)
    if ordered[0] not in DISPUTED_YEARS:
        return None
    widest = max((later - year for year, later in pairwise(ordered)), default=0)
    runs_on = any(DISPUTED_YEARS.stop <= year < 2000 for year in ordered)
    return None if runs_on and ordered[0] + 100 - ordered[-1] > widest else ordered[0]


def customary_orders(cell: str) -> set[str]:
    """The orders that people use with this cell's punctuation."""
    if re.match(r"\d+\.", cell):
        return {"dmy"}
    return set(ORDERS) if re.match(r"\d\d-\d\d-\d\d\b", cell) else {"dmy", "mdy"}


def all_iso(cells: "list[str] | pd.Series[str]") -> pd.DatetimeIndex | None:
    """Parses cells that are all ISO dates or times, without a step in Python for each."""
    if not _ISO.match(next(filter(None, cells), "")):
        return None
    texts = np.asarray(cells, dtype=object)
    # Pandas would also take "now" and "2024".
    if min(map(len, filter(None, texts))) < len("2000-01-01"):
        return None
    try:
        stamps = pd.DatetimeIndex(pd.to_datetime(texts, format="ISO8601", cache=False))
    except ValueError:
        return None
    if stamps.tz is None:
        return stamps
    # Pandas 2 would give a time without a zone that of the others.
    is_zoned = all(map(_ZONE.search, filter(None, texts)))
    return stamps.tz_convert("UTC") if is_zoned else None


def has_zone(iso: str) -> bool:
    return bool(_ZONE.search(iso))


def _time(parts: re.Match[str]) -> str:
    if not parts["hour"]:
        return ""
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"][0] in "pP")
    zone = "Z" if parts["zone"] else ""
    if offset := parts["offset"]:
        zone = f"{offset[0]}{offset[1:]:0>2}:{parts['minutes'] or '00'}"
    return f"T{hour:02}{parts['rest'].replace(',', '.')}{zone}"
