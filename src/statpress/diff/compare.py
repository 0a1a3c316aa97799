"""Compares two build records, and lists what changed on each page."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, Literal, NamedTuple, TypeVar

from statpress.diff.alignment import Alignment
from statpress.exhibits.numbers import counted
from statpress.writers.record import (
    BuildRecord,
    DataRecord,
    FigureRecord,
    PageRecord,
    TableRecord,
    numbered,
)

Value = TypeVar("Value")
Kind = Literal["title", "value", "table", "figure", "output", "file"]


class Change(NamedTuple):
    """One difference. `old` is None for an addition, `new` for a removal, and both for a remark."""

    what: str
    old: str | None = None
    new: str | None = None


class _Entry(NamedTuple):
    """A value, table, figure or output.

    `name` is its key without a repeat's `#2`, and `pattern` what stays when its numbers change.
    """

    key: str
    name: str
    value: Any
    pattern: str


class _Row(NamedTuple):
    """`key` holds the cells by which the row is recognised."""

    number: int
    cells: Sequence[str]
    by_column: dict[str, str]
    key: tuple[str, ...]


class PageChanges(NamedTuple):
    url: str
    title: str
    status: Literal["added", "removed", "changed"]
    changes: Sequence[Change] = ()


def compare(old: BuildRecord, new: BuildRecord) -> list[PageChanges]:
    pages = []
    for url, before, after in _differing(old.pages, new.pages):
        if before and after:
            pages.append(
                PageChanges(url, after.title, "changed", list(page_changes(before, after)))
            )
        elif page := after or before:
            pages.append(PageChanges(url, page.title, "added" if after else "removed"))
    return pages


def page_changes(old: PageRecord, new: PageRecord) -> Iterator[Change]:
    for name, before, after in _differing(old.data, new.data):
        yield Change(f"data {name}", _data(before), _data(after))
    for kind, name, change in changed_results(old, new):
        called = name if name.startswith(kind) else f"{kind} {name}"
        yield change._replace(what=called + change.what)


def changed_results(old: PageRecord, new: PageRecord) -> Iterator[tuple[Kind, str, Change]]:
    """Yields each change with its result's kind and name. Its `what` says only which part."""
    if old.title != new.title:
        yield "title", "title", Change("", old.title, new.title)
    for name, before, after in _values(old.values, new.values):
        yield "value", name, Change("", before, after)
    for name, *tables in _blocks(old.tables, new.tables, lambda table: _joined(table.columns)):
        yield from (("table", name, change) for change in _table(*tables))
    for name, *figures in _blocks(old.figures, new.figures, lambda figure: _pattern(figure.alt)):
        yield "figure", name, _figure(*figures)
    for name, *texts in _blocks(old.printed, new.printed, _pattern):
        lines = _lines("", *((text or "").splitlines() for text in texts))
        yield from (("output", name, change) for change in lines)
    for name, *hashes in _blocks(old.files, new.files, str):
        yield "file", name, Change("", *(digest and f"SHA-256 {digest}" for digest in hashes))


def _differing(
    old: Mapping[str, Value], new: Mapping[str, Value]
) -> Iterator[tuple[str, Value | None, Value | None]]:
    """Yields the entries that differ, where a name identifies its entry."""
    for name in {**new, **old}:
        if old.get(name) != new.get(name):
            yield name, old.get(name), new.get(name)


def _values(
    old: Mapping[str, str], new: Mapping[str, str]
) -> Iterator[tuple[str, str | None, str | None]]:
    """Yields the values that differ. Each is named by the prose before it, which may change."""
    alignment = Alignment(_entries(old, _pattern), _entries(new, _pattern))
    alignment.match_similar(_similarity)
    alignment.match_unique(lambda entry: entry.name)
    # A number may take a number's place, and a word a word's.
    alignment.match_in_place(lambda a, b: ("0" in a.pattern) == ("0" in b.pattern))
    return _unequal(alignment)


def _blocks(
    old: Mapping[str, Value], new: Mapping[str, Value], pattern: Callable[[Value], str]
) -> Iterator[tuple[str, Value | None, Value | None]]:
    """Yields the tables, figures, outputs or files that differ, wherever they have moved to."""
    alignment = Alignment(_entries(old, pattern), _entries(new, pattern))
    alignment.match_unique(lambda entry: (entry.name, repr(entry.value)))
    alignment.match_unique(lambda entry: entry.name)
    alignment.match_similar(_similarity)
    return _unequal(alignment)


def _entries(named: Mapping[str, Value], pattern: Callable[[Value], str]) -> list[_Entry]:
    return [_Entry(k, re.sub(r" #\d+$", "", k), v, pattern(v)) for k, v in named.items()]


def _unequal(alignment: Alignment[_Entry]) -> Iterator[tuple[str, Any, Any]]:
    for was, now in alignment.pairs():
        before, after = was.value if was else None, now.value if now else None
        if before != after and (entry := now or was):
            yield entry.key, before, after


def _similarity(old: _Entry, new: _Entry) -> float:
    """Scores a name above a value, but two values above one name. Patterns break ties."""
    evidence: int = 3 * (old.name == new.name) + 2 * (old.value == new.value)
    return evidence + 0.5 if evidence and old.pattern == new.pattern else evidence


def _pattern(text: str) -> str:
    return " ".join(re.sub(r"[-−]?\d+", "0", text).split())


def _data(data: DataRecord | None) -> str | None:
    return f"{counted(data.rows, 'row')}, SHA-256 {data.sha256[:12]}" if data else None


def _figure(old: FigureRecord | None, new: FigureRecord | None) -> Change:
    if old and new and old.alt == new.alt:
        return Change("", f"drawing {old.hash}", f"drawing {new.hash}")
    return Change("", old.alt if old else None, new.alt if new else None)


def _table(old: TableRecord | None, new: TableRecord | None) -> Iterator[Change]:
    if not (old and new):
        sizes = [counted(len(table.rows), "row") if table else None for table in (old, new)]
        yield Change("", *sizes)
        return
    if old.columns != new.columns:
        yield Change(", columns", _joined(old.columns), _joined(new.columns))
    yield from _rows(old, new)
    yield from _lines(", note", old.notes, new.notes)


def _rows(old: TableRecord, new: TableRecord) -> Iterator[Change]:
    skipped = int(_is_renumbered(old, new))
    before, after = _keyed_rows(old, new, skipped), _keyed_rows(new, old, skipped)
    # The first cells name a row, as many as it takes to tell the rows apart.
    named = 1
    while named < len(new.columns) - skipped - 1 and any(
        len({row.key[:named] for row in rows}) < len(rows) for rows in (before, after)
    ):
        named += 1
    alignment = Alignment(before, after)
    alignment.match_unique(lambda row: row.key)
    alignment.match_unique(lambda row: row.key[:named])
    alignment.match_similar(_shared_cells)
    # A row that begins with a measurement has no name to lose.
    alignment.match_in_place(lambda *rows: all(_is_measurement(row.cells[:1]) for row in rows))
    for was, now in alignment.pairs():
        if was and now:
            is_named = was.key[:named] == now.key[:named] and any(now.key[:named])
            label = [cell for cell in now.by_column.values() if _unpadded(cell) in now.key[:named]]
            name = ", ".join(label[:named]) if is_named else f"row {now.number}"
            for column, a, b in _differing(was.by_column, now.by_column):
                if a is None or b is None or _unpadded(a) != _unpadded(b):
                    yield Change(f", {name}, {column}", a, b)
        elif row := was or now:
            cells = _joined(row.cells)
            yield Change(f", row {row.number}", *((cells, None) if was else (None, cells)))
    if alignment.is_reordered():
        yield Change(": rows have changed places")
    elif skipped:
        yield Change(": rows are renumbered")


def _is_renumbered(old: TableRecord, new: TableRecord) -> bool:
    """Tells whether the first column only numbers the rows, and some row has a new number."""
    if not (_has_row_numbers(old) and _has_row_numbers(new)):
        return False
    alignment = Alignment(old.rows, new.rows)
    alignment.match_unique(lambda row: tuple(map(_unpadded, row[1:])))
    alignment.match_unique(lambda row: row[1] if re.search(r"[^\W\d]", row[1]) else id(row))
    # One whole number is too little to know a row by, since counts are often equal.
    return any(
        was and now and was[0] != now[0] and (len(now) > 2 or not now[1].isdecimal())
        for was, now in alignment.pairs()
    )


def _has_row_numbers(table: TableRecord) -> bool:
    """Tells whether the first column counts from 0 or 1, or is an index of whole numbers."""
    first = [row[0].rstrip(".") if len(row) > 1 else "" for row in table.rows]
    counts = [[str(start + n) for n in range(len(first))] for start in (0, 1)]
    return first in counts or (table.columns[:1] == [""] and all(map(str.isdecimal, first)))


def _keyed_rows(table: TableRecord, other: TableRecord, skipped: int) -> list[_Row]:
    """Keys the rows by the columns that both tables have, or by all if they share none."""
    shared = _by_column(table, []).keys() & _by_column(other, []).keys()
    rows = []
    for number, cells in enumerate(table.rows, 1):
        by_column = dict(list(_by_column(table, cells).items())[skipped:])
        key = [cell for name, cell in by_column.items() if name in shared or not shared]
        rows.append(_Row(number, cells, by_column, tuple(map(_unpadded, key))))
    return rows


def _shared_cells(old: _Row, new: _Row) -> float:
    share = sum(a == b for a, b in zip(old.key, new.key, strict=False)) / (len(new.key) or 1)
    return share if share >= 0.5 else 0


def _is_measurement(cells: Sequence[str]) -> bool:
    return bool(re.fullmatch(r"[-−]?[\d.,]+[.,]\d+", "".join(cells)))


def _unpadded(cell: str) -> str:
    """Drops the zeros that a number gains when another in its column needs more decimals."""
    return re.sub(r"^([-−]?[\d.,]*\d)(?:[.,](?!000$)0+|([.,]\d*[1-9])0+)$", r"\1\2", cell)


def _by_column(table: TableRecord, row: Sequence[str]) -> dict[str, str]:
    pairs = enumerate(zip_longest(table.columns, row, fillvalue=""), 1)
    return numbered((heading or f"column {at}", cell) for at, (heading, cell) in pairs)


def _joined(cells: Sequence[str]) -> str:
    return "; ".join(cells)


def _lines(what: str, old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
    # Spaces only line a printed table up.
    alignment = Alignment(*([" ".join(line.split()) for line in lines] for lines in (old, new)))
    alignment.match_unique(str)
    alignment.match_unique(lambda line: re.sub(r"^\d+ ", "", line))
    alignment.match_unique(_pattern)
    alignment.match_similar(lambda a, b: float(a == b))
    alignment.match_in_place(lambda *_: True)
    yield from (Change(what, was, now) for was, now in alignment.pairs() if was != now)
    if alignment.is_reordered():
        yield Change(f"{what}: lines have changed places")
