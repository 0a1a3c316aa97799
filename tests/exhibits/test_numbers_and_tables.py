import numpy as np
import pandas as pd
import pytest

import statpress as sp
from statpress.exhibits.numbers import num, percent, plain, pvalue, sig, signed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (num(0.125, 2), "0.13"),
        (num(-2.5, 0), "−3"),
        (num(1662.5598, 1), "1662.6"),
        (num(9999.96, 1), "10,000.0"),
        (num(np.int64(2**62), 0), "4,611,686,018,427,387,904"),
        (sig(0.09996), "0.100"),
        (sig(123456.7), "123,457"),
        (sig(-1.234e-9, 2), "−1.2 × 10⁻⁹"),
        (plain(100.0), "100"),
        (plain(1e20), "1 × 10²⁰"),
        (signed(-62.0607), "− 62.06"),
        (percent(0.285), "29%"),
        (pvalue(0.0004), "< 0.001"),
    ],
)
def test_formats(text, expected):
    assert text == expected


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([1993, 2027], ["1993", "2027"]),
        ([9.2, 19.0], ["9.2", "19.0"]),
        ([1 / 3, 20 / 3], ["0.333", "6.667"]),
        ([1234.5678, 0.000123456], ["1235", "0.000123"]),
        ([999_999 + 1 / 3, 999_999 + 2 / 3], ["999,999.33", "999,999.67"]),
        ([500, 1294848], ["500", "1,294,848"]),
        ([1.5, np.nan, -np.inf], ["1.5", "–", "−∞"]),
        ([True, False], ["True", "False"]),
        (pd.to_datetime(["2027-01-02", None]), ["2027-01-02", "–"]),
    ],
)
def test_a_column_gets_the_digits_that_it_needs(values, cells):
    assert sp.table(pd.DataFrame({"a": values})).columns[0].cells == cells


def test_decimal_points_line_up():
    lines = repr(sp.table(pd.DataFrame({"a": [1234.5678, 0.000123456, -12.3456]}))).splitlines()
    assert lines[1:] == ["1235", "   0.000123", " −12.3"]


def test_marks_and_digits_go_by_label():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}, index=["x", "y"])
    html = sp.table(frame, digits={"b": 2}, mark=[("y", "b")]).html_rows()
    assert "<mark>4.00</mark>" in html and '<th scope="row">x</th>' in html
    with pytest.raises(sp.StatpressError, match="did you mean 'b'"):
        sp.table(frame, digits={"B": 2})
