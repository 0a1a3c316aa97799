"""The students' ids, exactly as their roster has them, and the names of their files."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from statpress.datasets.detect.exports import without_extra_rows
from statpress.datasets.detect.footer import NOTE
from statpress.datasets.detect.missing import is_mark
from statpress.datasets.detect.total_rows import summary_label
from statpress.datasets.detect.type_inference import is_value
from statpress.datasets.formats.delimited import decode, read_rows, text_source
from statpress.datasets.grid import Row, Source
from statpress.datasets.options import JSON_SUFFIXES, ReadOptions
from statpress.datasets.reader import WORKBOOK_STARTS, file_content, read_table
from statpress.errors import ErrorList, SourceLocation, StatpressError, suggest

# The second is that of Moodle's gradebook, and the last two are those of its grading worksheet.
ID_COLUMNS = ("id", "id number", "student id", "email address", "identifier")
LIKE_AN_ID = re.compile(r"\b(id|e ?mail|login|username|identifier|number|matrikelnummer)\b")
_NAME_COLUMNS = [
    ("full name",),
    ("first name", "last name"),
    ("first name", "surname"),
    ("firstname", "lastname"),
    ("given name", "family name"),
    ("name",),
    ("student name",),
    ("student",),
]
_PORTABLE = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[a-z0-9][\w.@+-]{0,63}", re.A | re.I
)
# Canvas's gradebook and Moodle's reports have these rows among their students.
_GRADEBOOK_ROWS = {"points possible", "manual posting", "muted", "overall average"}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")


@dataclass(frozen=True)
class Student:
    """`aliases` are the student's other ids, and `participant` their number in one Moodle task."""

    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()
    participant: str = ""

    @property
    def stem(self) -> str:
        """A name that is one file on every system, and that no other id shares."""
        if _PORTABLE.fullmatch(self.id):
            return self.id
        letters = unicodedata.normalize("NFKD", self.id).encode("ascii", "ignore").decode()
        words = "-".join(re.findall("[A-Za-z0-9]+", letters))[:40] or "student"
        return f"{words}_{hashlib.sha256(self.id.encode()).hexdigest()[:10]}"


def read_roster(path: Path, id_column: str | None) -> list[Student]:
    errors, students = ErrorList(), []
    seen: dict[str, tuple[Student, SourceLocation]] = {}
    for student, location in _students(path, id_column):
        typed = student.id
        first, where = seen.setdefault(student.stem.casefold(), (student, location))
        if not typed:
            hint = "fill it in, remove the row, or name another column with --id-column"
            errors.append(StatpressError("this student has no id", hint, location))
        elif _ROUNDED.fullmatch(typed):
            hint = "a spreadsheet has rounded it; export the roster again, with the ids as text"
            errors.append(StatpressError(f"the id {typed!r} has lost its digits", hint, location))
        elif first is not student:
            cause = f"the id {student.id!r} repeats {first.id!r} at {where}"
            hint = "each student needs an id that differs by more than its capitals"
            errors.append(StatpressError(cause, hint, location))
        students.append(student)
    errors.raise_if_any()
    if not students:
        raise StatpressError("this roster has no students", "", SourceLocation(str(path)))
    return students


def _students(path: Path, id_column: str | None) -> Iterator[tuple[Student, SourceLocation]]:
    source, rows = text_rows(path)
    header, name = _header(rows, id_column, source)
    column, headings = header.cells.index(name), list(map(folded_heading, header.cells))
    parts = next((parts for parts in _NAME_COLUMNS if set(parts) <= set(headings)), ())
    others = [at for at, text in enumerate(headings) if at != column and LIKE_AN_ID.search(text)]
    for row in student_rows(rows, header, column, source):
        full_name = " ".join(row.cell(headings.index(part)) for part in parts).strip()
        aliases = tuple(str(row.cell(at)) for at in others if row.cell(at))
        # A program that took the ids for measurements has saved 12 as 12.0.
        id = unicodedata.normalize("NFC", re.sub(r"^(\d+)\.0$", r"\1", row.cell(column)))
        student = Student(str(id), full_name, aliases, _participant(header, row))
        yield student, SourceLocation(source.file, row.line)


def is_worksheet(header: Row) -> bool:
    """Whether a sheet is Moodle's grading worksheet, in whatever language.

    It has a column for the time of the last grading, whose heading ends `(grade)`.
    """
    return header.label == "Identifier" or worksheet_grades(header) is not None


def worksheet_grades(header: Row) -> int | None:
    """Returns the column of grades in Moodle's grading worksheet."""
    headings = [cell.casefold() for cell in header.cells]
    named = {found[1] for text in headings if (found := re.search(r"\(([^()]+)\)$", text))}
    return next((at for at, text in enumerate(headings) if at and text in named), None)


def _participant(header: Row, row: Row) -> str:
    found = re.fullmatch(r"\D{2,}(\d+)", row.cell(0))
    return found[1] if found and is_worksheet(header) else ""


def student_rows(rows: Sequence[Row], header: Row, column: int, source: Source) -> Iterator[Row]:
    """Yields the rows below the header, less totals and notes. `column` has the ids."""
    below = [row for row in rows if row.filled and row.line > header.line]
    for row in without_extra_rows(header.cells, below):
        typed = row.cell(column)
        if row.cells == header.cells or _is_no_student(row, column, header):
            continue
        if row.extent > len(header.cells):
            cause = f"this line has {row.extent} cells, but the header has {len(header.cells)}"
            raise source.error(row.line, cause, "put quotes round a cell that holds the separator")
        if row.filled == 1 < header.filled and " " in typed:
            raise source.error(row.line, f"{typed!r} looks like a note, not an id", "remove it")
        yield row


def _is_no_student(row: Row, column: int, header: Row) -> bool:
    """Whether the row is a total or a note. A student named Mean has an id besides."""
    typed = row.cell(column)
    label = summary_label(row, closing=True)
    if label or row.label.casefold() in _GRADEBOOK_ROWS:
        others = [cell for cell in row.cells if cell and cell != row.label]
        is_label = typed == row.label and not typed.islower()
        return not typed or (is_label and all(is_value(c) or is_mark(c) for c in others))
    is_lone = row.filled == 1 and (header.filled > 1 or " " in typed)
    return is_lone and bool(NOTE.match(row.label))


def text_rows(path: Path, needs_formulas: bool = True) -> tuple[Source, list[Row]]:
    """Reads a table's cells as they were typed. Giving them a type would make 007 a 7."""
    source = Source(str(path))
    content, suffix = file_content(source)
    if content.startswith(WORKBOOK_STARTS):
        from statpress.datasets.formats.spreadsheets import sheet_rows

        return source, sheet_rows(content, source, None, first=True, needs_formulas=needs_formulas)
    if suffix in (*JSON_SUFFIXES, ".parquet"):
        frame = read_table(path).convert_dtypes().astype("string").fillna("")
        records = [list(frame.columns), *frame.to_numpy().tolist()]
        return source, [Row(number, cells) for number, cells in enumerate(records, start=1)]
    source = text_source(decode(content, source, None), source.file, ReadOptions())
    return source, list(read_rows(source))


def _header(rows: Sequence[Row], id_column: str | None, source: Source) -> tuple[Row, str]:
    """The first row that names the ids' column, and its spelling there."""
    for row in rows[:50]:
        for wanted in [id_column] if id_column else ID_COLUMNS:
            names = [cell for cell in row.cells if folded_heading(cell) == folded_heading(wanted)]
            names = [name for name in names if name == id_column] or names
            if len(names) > 1:
                cause = f"there is more than one column called {wanted!r}"
                raise source.error(row.line, cause, "rename all but the column of ids")
            if names:
                return row, names[0]
    widest = max(rows[:50], key=lambda row: row.filled, default=Row(0, []))
    nearest = suggest(id_column or "id", filter(None, widest.cells))
    hint = nearest if id_column else f"name the column of ids with --id-column; {nearest}"
    raise source.error(widest.line, f"there is no column {id_column or 'id'!r}", hint.rstrip("; "))


def folded_heading(name: str) -> str:
    return " ".join(re.split(r"[\s_-]+", name.strip().casefold()))
