"""Fills one column of a copy of the instructor's gradebook, and leaves every other cell alone."""

import io
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from statpress.assign.roster import LIKE_AN_ID, folded_heading, text_rows, worksheet_grades
from statpress.assign.summary import some
from statpress.datasets.formats.delimited import decode, read_rows, text_source
from statpress.datasets.grid import Row, Source
from statpress.datasets.options import ReadOptions
from statpress.exhibits.numbers import counted
from statpress.mark.judge import readings
from statpress.mark.responses import Script
from statpress.mark.students import Directory, column_called

# Moodle writes `Assignment: Quiz (Real)`, and Canvas `Quiz (123)`.
_DECORATION = re.compile(r"^\w+: | \((\d+|real)\)$", re.I)
_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", "utf-16")

# The new content of one column, by the line or the sheet's row.
Cells = Mapping[int, float | str]


class Filled(NamedTuple):
    content: bytes
    lines: list[str]


def fill_gradebook(
    path: Path, scripts: Mapping[str, Script], titles: Sequence[str], heading: str | None
) -> Filled:
    """Puts totals under `heading`, or under one of the page's `titles`, or in a new column."""
    # A workbook that was filled in before has totals that no spreadsheet has calculated yet.
    source, rows = text_rows(path, needs_formulas=False)
    directory = Directory({id: (*s.paper.aliases, *s.aliases) for id, s in scripts.items()})
    tops = [row for row in rows[:20] if row.filled > 1] or [row for row in rows if row.filled]
    # A row that names the columns outranks one above it that only groups them.
    above = takewhile(lambda row: not directory.in_row(row, range(len(row.cells))), tops)
    headed = [row for row in above if any(map(LIKE_AN_ID.search, map(folded_heading, row.cells)))]
    for header in [*headed, *tops]:
        below = [row for row in rows if row.filled and row.line > header.line]
        if ids := directory.columns(header, below):
            break
    else:
        raise source.error(None, "no column has these students' ids", "add one that does")

    column = _grade_column(header, titles, heading, source)
    possible = next((row for row in below[:3] if row.label == "Points Possible"), None)
    cells: dict[int, float | str] = {}
    if column == len(header.cells):
        cells[header.line] = titles[0]
        if possible:
            cells[possible.line] = round(max(script.paper.worth for script in scripts.values()), 2)
    found, scales, kept, replaced = set(), set(), [], []
    for row in below:
        if len(named := directory.in_row(row, ids)) != 1:
            continue
        found.add(named[0])
        script, before = scripts[named[0]], row.cell(column)
        if before.upper() == "EX":
            kept.append(named[0])
            continue
        # Moodle's worksheet has the maximum to the right of the grade.
        is_worksheet = column == worksheet_grades(header)
        top = row.cell(column + 1) if is_worksheet else possible.cell(column) if possible else ""
        worth = script.paper.worth
        most = next(iter(readings(top, " ")), 0) or worth
        if abs(most - worth) > 0.005:
            scales.add(f"from {worth:g} points to {most:g}")
        cells[row.line] = round(script.total * most / worth if worth else 0, 2)
        if before.strip("-") and readings(before, " ") != [cells[row.line]]:
            replaced.append(named[0])

    name = header.cell(column) or titles[0]
    lines = [f"Filled in {name!r} for {counted(len(found) - len(kept), 'student')}."]
    lines += [
        f"The grades are scaled {scale}, the gradebook's maximum." for scale in sorted(scales)
    ]
    for what, ids_of in [
        ("Marked, but not in the gradebook", [id for id in scripts if id not in found]),
        ("Excused in the gradebook, and left so", kept),
        ("Had another grade before", replaced),
    ]:
        lines += [f"{what}: {some(ids_of)}."] if ids_of else []
    content = path.read_bytes()
    if source.text:
        return Filled(_in_text(content, source, rows, column, cells), lines)
    if path.suffix.lower() != ".xlsx":
        raise source.error(None, "only a CSV or xlsx gradebook can be filled in", "save it as one")
    return Filled(_in_workbook(content, header, column, cells), lines)


def _grade_column(header: Row, titles: Sequence[str], heading: str | None, source: Source) -> int:
    if heading:
        return column_called(heading, header, source)
    if (column := worksheet_grades(header)) is not None:
        return column
    wanted = {folded_heading(_DECORATION.sub("", title)) for title in titles}
    plain = (_DECORATION.sub("", _DECORATION.sub("", cell)) for cell in header.cells)
    found = [at for at, text in enumerate(plain) if folded_heading(text) in wanted]
    if found[1:]:
        cause = f"{' and '.join(repr(header.cells[at]) for at in found)} could both be the grade"
        raise source.error(header.line, cause, "name one with --grade-column")
    return found[0] if found else len(header.cells)


def _in_text(content: bytes, source: Source, rows: list[Row], column: int, cells: Cells) -> bytes:
    """Replaces the cells in the text itself, so that its quotes and line ends stay as they are."""
    text, separator = decode(content, source, None), source.separator
    encoding = next((e for e in _ENCODINGS if text.encode(e, "replace") == content), "utf-8-sig")
    numbers = (cell for row in rows for cell in row.cells if re.fullmatch(r"\d+[.,]\d\d?", cell))
    mark = "," if "," in next(numbers, "," if separator == ";" else ".") else "."
    starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
    field = re.compile(rf' *"(?:[^"]|"")*" *|[^{re.escape(separator)}\r\n]*')
    is_new = any(isinstance(cell, str) for cell in cells.values())

    pieces, done, expected = [], 0, []
    for row in (row for row in rows if row.filled):
        value = cells.get(row.line, "" if is_new and row.line > min(cells) else None)
        if value is None:
            expected.append(row.cells[: row.extent])
            continue
        new = value if isinstance(value, str) else f"{value:g}".replace(".", mark)
        changed = Row(0, [*map(row.cell, range(column)), new, *row.cells[column + 1 :]])
        expected.append(changed.cells[: changed.extent])
        end, lacking = starts[row.line - 1] - 1, 0
        for index in range(column + 1):
            if index and text[end : end + 1] != separator:
                start, lacking = end, column + 1 - index
                break
            found = field.match(text, end + 1)
            assert found
            start, end = found.span()
        if re.search(rf'["{re.escape(separator)}]', new + text[start:end][:1]):
            new = '"' + new.replace('"', '""') + '"'
        pieces += [text[done:start], separator * lacking, new]
        done = end
    text = "".join([*pieces, text[done:]])

    again = read_rows(text_source(text, source.file, ReadOptions(separator=separator)))
    if [row.cells[: row.extent] for row in again if row.filled] != expected:
        cause = "this gradebook can't be filled in without changing other cells"
        raise source.error(None, cause, "download it again, or save it as plain CSV")
    return text.encode(encoding, "replace")


def _in_workbook(content: bytes, header: Row, column: int, cells: Cells) -> bytes:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
    sheet = next(s for s in shown if header.label in (str(c.value).strip() for c in s[header.line]))
    for line, value in cells.items():
        cell = sheet.cell(line, column + 1, value)
        cell.data_type = "s" if isinstance(value, str) else "n"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
