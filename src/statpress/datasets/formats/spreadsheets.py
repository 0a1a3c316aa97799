"""The rows of one sheet of an xlsx, xls or ods workbook.

calamine reads the cells. The zeros that a format adds, as 00000 does to 501, and the merged cells
of an ods file are looked up here.
"""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO, StringIO
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

import xlrd  # type: ignore[import-untyped]
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from statpress.datasets.grid import Row, Source, as_cell, quoted
from statpress.errors import suggest

MOST_UNPACKED_BYTES = 1 << 30
MOST_CELLS = 100_000_000

# Formulas fill whole columns, so the top of a sheet shows whether they have values.
FORMULA_BYTES = 1_000_000
_UNCALCULATED = re.compile(rb'<c r="([A-Z])(\d+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


_ODS_SIGNS = re.compile(rb'number-rows-spanned|value-type="float"[^>]*>\s*<text:p>0[-0-9 ]*[0-9]<')


def sheet_rows(
    content: bytes,
    source: Source,
    wanted: str | int | None,
    *,
    first: bool = False,
    needs_formulas: bool = True,
) -> list[Row]:
    """The rows of the wanted sheet, or else of the first visible one with two rows or more.

    If another sheet is far larger, that is an error unless `first` is set.
    """
    try:
        archive = ZipFile(BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            _refuse_oversized(archive, source)
        is_ods = archive is not None and "content.xml" in archive.namelist()
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        names = _sheet_names(book, wanted, source)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=not is_ods) for name in names]
        if not (sheets := [each for each in sheets if each.height > 1] or sheets):
            return []
        sheet, largest = sheets[0], max(sheets, key=lambda each: each.height)
        if largest.height > 2 * sheet.height and not first:
            cause = f"the first sheet has {sheet.height} rows, and another has {largest.height}"
            hint = f"set sheet={quoted(sheet.name)} or sheet={quoted(largest.name)}"
            raise source.error(None, cause, hint)
        cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        if not archive:
            _format_xls(content, sheet.name, cells)
        elif is_ods:
            _format_ods(archive, sheet.name, cells)
        elif "xl/workbook.xml" in archive.namelist():
            if needs_formulas:
                _refuse_uncalculated(archive, sheet.name, cells, source)
            _format_xlsx(archive, sheet.name, cells)
    except (CalamineError, BadZipFile, ParseError, xlrd.XLRDError) as error:
        hint = "open it in a spreadsheet program, and save it again as xlsx without a password"
        raise source.error(None, f"this workbook can't be opened: {error}", hint) from None
    # A cell merged down several rows belongs to each of them.
    for (top, left), (bottom, _) in [] if is_ods else sheet.merged_cell_ranges or []:
        for row in cells[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = cells[top][left]
    return [Row(line, list(map(as_cell, row))) for line, row in enumerate(cells, 1)]


def _sheet_names(book: CalamineWorkbook, wanted: str | int | None, source: Source) -> list[str]:
    names = book.sheet_names
    if wanted is None:
        usual = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        return [each.name for each in book.sheets_metadata if (each.typ, each.visible) == usual]
    if str(wanted) in names:
        return [str(wanted)]
    if isinstance(wanted, int) and 1 <= wanted <= len(names):
        return [names[wanted - 1]]
    hint = suggest(wanted, names) if isinstance(wanted, str) else f"count from 1 to {len(names)}"
    raise source.error(None, f"there is no sheet {wanted!r}", hint)


def _refuse_oversized(archive: ZipFile, source: Source) -> None:
    """A small workbook can unpack to any size, and one far-off cell makes a sheet enormous."""
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
        raise source.error(None, "this workbook unpacks to more than 1 GB", "save it as CSV")
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as member:
            corner = re.search(r'<dimension ref="\w+:(([A-Z]+)(\d+))"', str(member.read(4096)))
        if corner and _column_number(corner[2]) * int(corner[3]) > MOST_CELLS:
            cause = f"a sheet reaches to {corner[1]}, which is more than {MOST_CELLS:,} cells"
            raise source.error(None, cause, "delete the unused rows and columns, or save it as CSV")


def _refuse_uncalculated(archive: ZipFile, sheet: str, cells: list[Any], source: Source) -> None:
    """A program that writes formulas leaves their values for a spreadsheet to work out."""
    with archive.open(_sheet_part(archive, sheet)) as part:
        found = _UNCALCULATED.findall(part.read(FORMULA_BYTES))
    for letter, digits in found:
        row, column = int(digits) - 1, ord(letter) - ord("A")
        if row < len(cells) and cells[row][column : column + 1] == [""]:
            cause = f"the formula in {letter.decode()}{row + 1} has never been calculated"
            raise source.error(row + 1, cause, "open the file in a spreadsheet, and save it again")


def _format_xlsx(archive: ZipFile, sheet: str, cells: list[list[Any]]) -> None:
    if "xl/styles.xml" not in archive.namelist():
        return
    root = fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode") for each in root.findall(".//{*}numFmt")}
    masks = [_mask(codes.get(each.get("numFmtId"))) for each in root.findall("{*}cellXfs/{*}xf")]
    if any(masks):
        for cell in fromstring(archive.read(_sheet_part(archive, sheet))).iterfind(".//{*}c[@s]"):
            if place := re.fullmatch(r"([A-Z]+)([0-9]+)", cell.get("r", "")):
                mask = masks[int(cell.attrib["s"])]
                _pad(cells, int(place[2]) - 1, _column_number(place[1]) - 1, mask)


def _format_xls(content: bytes, sheet: str, cells: list[list[Any]]) -> None:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=StringIO())
    masks = [_mask(book.format_map[style.format_key].format_str) for style in book.xf_list]
    for line, row in enumerate(book.sheet_by_name(sheet)):
        for column, cell in enumerate(row):
            _pad(cells, line, column, masks[cell.xf_index])


def _format_ods(archive: ZipFile, sheet: str, cells: list[list[Any]]) -> None:
    if not _ODS_SIGNS.search(content := archive.read("content.xml")):
        return
    tables = fromstring(content).iterfind(".//{*}table")
    table = next(each for each in tables if _attribute(each, "name") == sheet)
    rows = _repeated(table.iterfind(".//{*}table-row"), "rows")
    for line, row in enumerate(islice(rows, len(cells))):
        for column, cell in enumerate(islice(_repeated(row, "columns"), len(cells[line]))):
            if re.fullmatch("0[-0-9 ]*[0-9]", shown := cell.findtext("{*}p", "")):
                _pad(cells, line, column, re.sub("[0-9]", "0", shown))
            for below in cells[line : line + int(_attribute(cell, "number-rows-spanned") or 1)]:
                below[column] = cells[line][column]


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    """The name of the file that holds a sheet of an xlsx workbook."""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    link = next(_attribute(each, "id") for each in sheets if each.get("name") == sheet)
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum((ord(each) - ord("A") + 1) * 26**place for place, each in enumerate(letters[::-1]))


def _mask(code: str | None) -> str:
    """The format, if it pads with zeros as 00000 and 000-00-0000 do."""
    mask = re.sub(r'[\\"]|;@$', "", code or "")
    return mask if re.fullmatch("0[-0 ]*0", mask) else ""


def _pad(cells: list[list[Any]], line: int, column: int, mask: str) -> None:
    if mask and line < len(cells) and column < len(cells[line]):
        value, digits = cells[line][column], mask.count("0")
        if type(value) in (int, float) and value % 1 == 0 <= value < 10**digits:
            cells[line][column] = mask.replace("0", "{}").format(*f"{value:0{digits}.0f}")


def _repeated(elements: Iterable[Element], kind: str) -> Iterator[Element]:
    """A run of equal rows or cells is stored once."""
    counts = ((each, _attribute(each, f"number-{kind}-repeated")) for each in elements)
    return (each for each, count in counts for _ in range(int(count or 1)))


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")
