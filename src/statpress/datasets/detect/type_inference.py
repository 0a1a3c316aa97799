"""Decides what each column holds: numbers, dates, truth values or text.

Some columns read two ways, as `1,234` and `01/02/2024` do. They are first given every reading that
fits all their cells, and then settled by a setting or by the file's other columns.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from statpress.datasets.detect import dates, missing, numbers
from statpress.datasets.grid import ACCOUNTING_ZERO, Columns, RawColumn, Stored, quoted
from statpress.datasets.options import ReadOptions

# The type of a column of text: `str` from pandas 3, and `object` before.
TEXT: Any = object if pd.Series([""]).dtype == object else "str"

# How many distinct values to look at before calling a column text.
SAMPLE_VALUES = 200
# Among whole numbers: 136A, B12, 12-3 or 5+, but not 65kg, 1O5 or <5.
_CODE = re.compile(r"[A-Za-z]+[-_]?\d+[A-Za-z]?|\d+(?:[-_ ]?(?:[A-Z]+|[a-z+])|(?:[-_/]\d+)+)")
_DECIMAL = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
# Excel writes these in its own language.
TRUTH = {
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], True),
    **dict.fromkeys(["false", "falsch", "faux", "falso", "onwaar"], False),
}


@dataclass(frozen=True, eq=False)
class _Readings:
    """The column's `present` values in Python's form, for each choice of `setting` that fits."""

    column: RawColumn
    present: list[str]
    setting: str
    choices: dict[str, list[str]]


def is_value(cell: str) -> bool:
    """Whether a cell holds a number or a date, and not a word."""
    return bool(cell) and bool(
        _DECIMAL.fullmatch(cell) or numbers.read_number(cell) or dates.readings(cell)
    )


def typed_frame(columns: Columns, options: ReadOptions, known_mark: str = "") -> pd.DataFrame:
    """Gives each column its type. `known_mark` is the decimal mark of those already parsed."""
    found = {name: _classify(column, options) for name, column in columns.items()}
    undecided = [each for each in found.values() if isinstance(each, _Readings)]
    proven = {known_mark}.union(*(each.choices for each in undecided if len(each.choices) == 1))
    for each in undecided:
        convert = _numbers if each.setting == "decimal" else _dates
        texts = each.choices[_choose(each, proven, options)]
        found[each.column.name] = convert(each.column, each.present, texts, options)
    return pd.DataFrame(found, copy=False)


def _classify(column: Any, options: ReadOptions) -> Any:
    """The column's array, or its readings if other columns may have to settle them."""
    if not isinstance(column, RawColumn):
        return _without_sentinels(column, options)
    sample = column.values[:: len(column.values) // SAMPLE_VALUES + 1]
    is_wordy = len(sample) < len(column.values) and 2 * sum(map(is_value, sample)) < len(sample)
    if is_wordy or column.name in options.text:
        return _text(column, options)
    absent = missing.among_numbers(column.values, options)
    present = [value for value in column.values if value not in absent]
    if not present:
        is_empty = missing.is_empty_column(column.values, options)
        return np.full(len(column.codes), np.nan) if is_empty else _text(column, options)
    if set(map(type, present)) == {Stored}:
        return _numbers(column, present, present, options)
    if all(value.lower() in TRUTH for value in present):
        truths = pd.array([TRUTH[value.lower()] for value in present], "boolean")
        whole = len(present) == len(column.values)
        return _spread(column, present, truths.to_numpy(bool) if whole else truths)
    if (stamps := dates.all_iso(present)) is not None:
        return _spread(column, present, stamps.array)
    if numbers.has_codes(present):
        return _text(column, options)
    is_dated = all(dates.readings(value) or value in absent for value in sample)
    readings = (
        None if is_dated and len(present) > SAMPLE_VALUES else _as_numbers(column, present, options)
    )
    if not readings and (days := _read_all(column, present, dates.readings, "date")):
        readings = _common(column, present, "date_order", days)
    return readings or _text(column, options)


def _as_numbers(column: RawColumn, present: list[str], options: ReadOptions) -> _Readings | None:
    if (mark := numbers.plain_mark(present)) is not None:
        texts = [value.replace(",", ".") for value in present]
        return _Readings(column, present, "decimal", dict.fromkeys(mark or numbers.MARKS, texts))
    parsed = _read_all(column, present, numbers.read_number, "number")
    if not parsed:
        return None
    pairs = list(zip(present, parsed, strict=True))
    doubtful = [value for value, number in pairs if number.is_accounting]
    if doubtful and not options.negatives and not numbers.shows_money(present):
        if len(doubtful) == len(present):
            return None
        hint = f'set negatives="accounting", or {_as_text(column)}'
        raise column.error(doubtful[0], "may be a negative number or a label", hint)
    units = {each.unit: value for value, each in pairs[::-1] if each.unit or value.strip("0.,")}
    # Accountants mark only some amounts with the currency, but 0.5 beside 50% may be either.
    marked = [value for unit, value in units.items() if unit or "%" in units]
    if len(marked) > 1:
        raise _mixture(column, sorted(marked, key=present.index), "units")
    return _common(column, present, "decimal", [number.readings for number in parsed])


def _read_all(column: RawColumn, present: list[str], read: Callable[[str], Any], noun: str) -> Any:
    """Every value read, or None if the column is text. A stray among measurements is an error.

    Whole numbers are labels if a code is among them, or if they are as few as 4, 6, 8 and "rotary".
    """
    results = [read(value) for value in present]
    strays = [value for value, result in zip(present, results, strict=True) if not result]
    if not strays:
        return results
    good = [value for value, result in zip(present, results, strict=True) if result]
    if all(map(str.isdigit, good)) and any(map(_CODE.fullmatch, strays)):
        return None
    fewest = len(strays) * (3 if 2 * len(good) > len(column.codes) else 10)
    if any(re.search(r"[.,]\d", value) for value in good):
        fewest = len(strays) + 1
    if good and (len(good) >= fewest or all(map(missing.is_mark, strays))):
        hint = f"mend it, or set missing=[{quoted(strays[0])}] if it stands for no value, or "
        raise column.error(strays[0], f"is not a {noun}, as others are", hint + _as_text(column))
    return None


def _common(
    column: RawColumn, present: list[str], setting: str, each: list[dict[str, str]]
) -> _Readings:
    """Keeps the choices that suit every value."""
    choices, witness = list(each[0]), present[0]
    for value, readings in zip(present, each, strict=True):
        left = [choice for choice in choices if choice in readings]
        if not left:
            differ = "decimal marks" if setting == "decimal" else "orders of day, month and year"
            raise _mixture(column, [witness, value], differ)
        if len(left) < len(choices):
            choices, witness = left, value
    return _Readings(column, present, setting, {c: [one[c] for one in each] for c in choices})


def _mixture(column: RawColumn, values: list[str], differ: str) -> Exception:
    hint = f"write them one way, or set {_as_text(column)}"
    return column.error(values[1], f"and {quoted(values[0])} mix {differ}", hint)


def _as_text(column: RawColumn) -> str:
    return f"text=[{quoted(column.name)}] to keep the column as text"


def _choose(readings: _Readings, proven: set[str], options: ReadOptions) -> str:
    choices = readings.choices
    if (setting := getattr(options, readings.setting)) in choices:
        return str(setting)
    first, *others = choices.values()
    if all(texts == first for texts in others):
        return next(iter(choices))
    at = next(at for at, text in enumerate(first) if any(each[at] != text for each in others))
    value = readings.present[at]
    if readings.setting == "decimal":
        usual = numbers.customary_marks(value, readings.present, readings.column.source.separator)
    else:
        usual = dates.customary_orders(value)
    if len(likely := proven.intersection(choices) or usual.intersection(choices)) == 1:
        return likely.pop()
    meanings = {texts[at]: choice for choice, texts in reversed(choices.items())}
    hints = [f'{readings.setting}="{choice}" for {text}' for text, choice in meanings.items()]
    fault = "can be read in more than one way, and the rest of the file doesn't say which"
    raise readings.column.error(value, fault, "set " + ", or ".join(reversed(hints)))


def _numbers(column: RawColumn, present: list[str], texts: list[str], options: ReadOptions) -> Any:
    values = np.array(list(map(float, texts)))
    if all(text.lstrip("+-").isdigit() for text in texts):
        largest = np.abs(values).max()
        if len(texts) == len(column.values) and largest < 2**63:
            values = np.array(list(map(int, texts)))
        elif largest >= 2**53 and not isinstance(present[0], Stored):
            # Only an identifier has this many digits, and a float would change it.
            return _text(column, options)
    return _without_sentinels(_spread(column, present, values), options)


def _without_sentinels(values: Any, options: ReadOptions) -> Any:
    """Puts NaN for the numbers listed as missing, so that -999 also covers -999.0."""
    if not options.missing:
        return values
    listed = filter(None, (numbers.read_number(str(mark)) for mark in options.missing))
    hit = np.isin(values, [float(next(iter(number.readings.values()))) for number in listed])
    return np.where(hit, np.nan, values) if hit.any() else values


def _dates(column: RawColumn, present: list[str], texts: list[str], options: ReadOptions) -> Any:
    pairs = list(zip(present, texts, strict=True))
    zoned = {dates.has_zone(text): value for value, text in pairs}
    if len(zoned) > 1:
        raise _mixture(column, list(zoned.values()), "times with and without a zone")
    short = {value: int(text[:4]) for value, text in pairs if text[:4] not in value}
    if earliest := options.earliest_year:
        years = {value: str(dates.in_century(year, earliest)) for value, year in short.items()}
        texts = [years.get(value, text[:4]) + text[4:] for value, text in pairs]
    elif short and (year := dates.disputed_year(set(short.values()))):
        hint = f"set earliest_year=1930 for {year}, or earliest_year=1970 for {year + 100}"
        raise column.error(min(short, key=short.__getitem__), "may be in either century", hint)
    stamps = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True in zoned)
    if stamps.hasnans:
        value = present[int(np.argmax(stamps.isna()))]
        hint = f"mend it, or set missing=[{quoted(value)}]"
        raise column.error(value, "is not in the calendar", hint)
    return _spread(column, present, stamps.array)


def _text(column: RawColumn, options: ReadOptions) -> Any:
    if ACCOUNTING_ZERO in column.values:
        dashed = ["-" if value == ACCOUNTING_ZERO else value for value in column.values]
        column = replace(column, values=dashed)
    absent = missing.among_words(column.values, options, column.source.text)
    texts = [None if value in absent else str(value) for value in column.values]
    return pd.array(texts, dtype=TEXT).take(column.codes)


def _spread(column: RawColumn, present: list[str], converted: Any) -> Any:
    """Turns an array with an entry for each present value into one with an entry for each row."""
    if len(present) < len(column.values):
        kept = np.array(list(map(set(present).__contains__, column.values)))
        places = np.where(kept, np.cumsum(kept) - 1, -1)
        converted = pd.api.extensions.take(converted, places, allow_fill=True)
    return converted.take(column.codes)
