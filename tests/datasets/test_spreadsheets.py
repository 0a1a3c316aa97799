from datetime import datetime
from io import BytesIO

import openpyxl
import pandas as pd
import pytest
import xlwt

import statpress as sp

ROWS = [
    ["Survey of May"],
    [],
    [None, "zip", "x", "day", "ok", 2020],
    [None, "00501", 1.234, datetime(2024, 2, 1), True, 5],
    [None, "20095", "n/a", datetime(2024, 3, 1), False, 7],
    [None, 99950, "2,5", datetime(2024, 4, 1, 9, 30), True, 9],
    [],
    ["Source: a survey"],
]


def workbook(suffix, **sheets):
    stream = BytesIO()
    if suffix == "xls":
        book = xlwt.Workbook()
        as_date = xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for i, row in enumerate(rows):
                for j, value in enumerate(row):
                    sheet.write(i, j, value, *[as_date] * isinstance(value, datetime))
        book.save(stream)
    else:
        with pd.ExcelWriter(stream, engine={"xlsx": "openpyxl", "ods": "odf"}[suffix]) as writer:
            for name, rows in sheets.items():
                frame = pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object)
                frame.to_excel(writer, sheet_name=name, header=False, index=False)
    return stream.getvalue()


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_the_first_sheet_with_a_table(read, suffix):
    assert read(workbook(suffix, About=[["Read me"]], Data=ROWS), f"book.{suffix}") == {
        "zip": ["00501", "20095", "99950"],
        "x": [1.234, None, 2.5],
        "day": [row[3] for row in ROWS[3:6]],
        "ok": [True, False, True],
        "2020": [5, 7, 9],
    }


def test_choosing_a_sheet(read, refusal):
    book = workbook("xlsx", Data=ROWS, Second=[["x"], [1], [2]])
    assert read(book, "b.xlsx", sheet="Second") == read(book, "b.xlsx", sheet=2) == {"x": [1, 2]}
    assert refusal(book, "b.xlsx", sheet="second").hint == "did you mean 'Second'?"
    assert "1 to 2" in refusal(book, "b.xlsx", sheet=0).hint


def test_errors_name_the_sheets_own_row(refusal):
    book = workbook("xlsx", Data=[[], [], ["name", "x"], ["a", 1], ["b", 2], ["Total", 3]])
    assert refusal(book, "b.xlsx").place.line == 6


def test_a_label_merged_down_belongs_to_each_row(read):
    book, stream = openpyxl.Workbook(), BytesIO()
    for row in [["group", "x"], ["a", 1], [None, 2], ["b", 4]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(stream)
    assert read(stream.getvalue(), "b.xlsx")["group"] == ["a", "a", "b"]


def test_the_content_counts_and_not_the_name(read):
    assert read("x\ty\n1\t2\n", "download.xls") == {"x": [1], "y": [2]}


def test_damaged_and_boundless_workbooks(refusal):
    assert "can't be opened" in refusal(workbook("xlsx", Data=ROWS)[:300], "b.xlsx").cause
    book, stream = openpyxl.Workbook(), BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(stream)
    assert "XFD1000000" in refusal(stream.getvalue(), "b.xlsx").cause


def test_a_formula_with_no_stored_value_is_not_read_as_missing(tmp_path):
    pd.DataFrame({"a": [1, 2], "double": ["=A2*2", "=A3*2"]}).to_excel(
        tmp_path / "t.xlsx", index=False
    )
    with pytest.raises(sp.StatpressError, match=r"t\.xlsx:2: the formula in B2 has never been"):
        sp.read_table(tmp_path / "t.xlsx")
