import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import statpress as sp
from statpress.exhibits import english
from statpress.exhibits.language import use_language
from statpress.exhibits.numbers import date, listed, num, percent, plain, pvalue, sig, signed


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
        (pvalue(0.00099996), "< 0.001"),
        (pvalue(0.04996), "0.04996"),
        (pvalue(0.0503), "0.0503"),
        (pvalue(0.05), "0.050"),
        (pvalue(0.05 - 1e-12), "< 0.05"),
        (pvalue(0.0099), "0.0099"),
        (pvalue(0.09987), "0.0999"),
        (pvalue(0.9996), "> 0.999"),
        (pvalue(1), "1.000"),
    ],
)
def test_formats(text, expected):
    assert text == expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", "−12.345,68|1,5|< 0,001|41\xa0%|a, b und c|1. Februar 2027"),
        ("de-XX", "−12.345,68|1,5|< 0,001|41\xa0%|a, b und c|1. Februar 2027"),
        ("fr", "−12\u202f345,68|1,5|< 0,001|41\xa0%|a, b et c|1 février 2027"),
        ("tr", "−12.345,68|1,5|< 0,001|%41|a, b ve c|1 Şubat 2027"),
        ("es-MX", "−12,345.68|1.5|< 0.001|41%|a, b y c|1 de febrero de 2027"),
        ("en-US", "−12,345.68|1.5|< 0.001|41%|a, b and c|2027-02-01"),
        ("xx", "−12,345.68|1.5|< 0.001|41%|a, b and c|2027-02-01"),
    ],
)
def test_formats_follow_the_language(language, expected):
    with use_language(language):
        texts = [num(-12345.678), plain(1.5), pvalue(0), percent(0.41), listed("abc")]
        assert "|".join([*texts, date("2027-02-01")]) == expected
        assert [date("Spring 2027"), date("2027-02-31")] == ["Spring 2027", "2027-02-31"]
        assert english.listed([english.plain(1.5), english.num(1e4, 0)]) == "1.5 and 10,000"


def test_semicolons_part_decimal_commas_and_nothing_else():
    assert listed(["12,345", 1.5, 2]) == "12,345, 1.5 and 2"
    with use_language("de"):
        assert listed([1.5, 2, 3.5], "oder") == "1,5; 2 oder 3,5"
        assert listed([1, 2, 3]) == "1, 2 und 3"


def test_english_needs_no_babel():
    code = "import sys, statpress as sp; sp.numbers.listed([sp.numbers.percent(0.5), 1]);"
    subprocess.run([sys.executable, "-c", code + "assert 'babel' not in sys.modules"], check=True)


def test_decimal_commas_line_up_after_the_page_has_run():
    with use_language("de"):
        made = sp.table(pd.DataFrame({"a": [12345.5, 0.125]}), index=False, digits=plain)
    assert repr(pickle.loads(pickle.dumps(made))).splitlines()[1:] == ["12.345,5", "     0,125"]


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([1993, 2027], ["1993", "2027"]),
        ([9.2, 19.0], ["9.2", "19.0"]),
        ([1 / 3, 20 / 3], ["0.3333", "6.6667"]),
        ([1234.5678, 0.000123456], ["1235", "0.0001235"]),
        ([999_999 + 1 / 3, 999_999 + 2 / 3], ["999,999.33", "999,999.67"]),
        ([152.133484, 0.08623451, -0.99996123], ["152.1", "0.08623", "−0.99996"]),
        ([0.333333, 0.5], ["0.333333", "0.500000"]),
        ([342, 2008.0291, 0.8183559], ["342", "2008", "0.8184"]),
        ([1e-9 / 3, 0.049996123], ["3.333 × 10⁻¹⁰", "0.049996"]),
        ([90210, 2**62], ["90210", "4611686018427387904"]),
        ([20231234, np.nan], ["20231234", "–"]),
        ([500.5, 1294848.2], ["500.5", "1,294,848.2"]),
        (np.float32([0.1, 12.3]), ["0.1", "12.3"]),
        (np.array([32, 0.5, "a"], dtype=object), ["32", "0.5", "a"]),
        (pd.cut([1, 12000], [0.5, 10000, 20000]), ["(0.5, 10000]", "(10000, 20000]"]),
        (pd.to_timedelta(["2D", "-90min"]), ["2 days", "−1:30:00"]),
        (
            pd.date_range("2027-01-02", periods=2, freq="9h"),
            ["2027-01-02 00:00:00", "2027-01-02 09:00:00"],
        ),
        ([1.5, np.nan, -np.inf], ["1.5", "–", "−∞"]),
        ([True, False], ["True", "False"]),
        (pd.to_datetime(["2027-01-02", None]), ["2027-01-02", "–"]),
    ],
)
def test_a_column_gets_the_digits_that_it_needs(values, cells):
    assert sp.table(pd.DataFrame({"a": values})).columns[-1].cells == cells


def test_decimal_points_line_up():
    lines = repr(
        sp.table(pd.DataFrame({"a": [1234.5678, 0.000123456, -12.3456]}), index=False)
    ).splitlines()
    assert lines[1:] == ["1235", "   0.0001235", " −12.35"]


def test_marks_and_digits_go_by_label():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}, index=["x", "y"])
    html = sp.table(frame, digits={"b": 2}, mark=[("y", "b")]).html_rows()
    assert "<mark>4.00</mark>" in html and '<th scope="row">x</th>' in html
    with pytest.raises(sp.StatpressError, match="did you mean 'b'"):
        sp.table(frame, digits={"B": 2})


def test_every_value_has_four_significant_digits():
    rng = np.random.default_rng(1)
    for decades in (0.1, 1, 3, 12):
        frame = pd.DataFrame(
            rng.normal(size=(8, 30)) * 10 ** rng.uniform(-decades, decades, (8, 30))
        )
        plain_digits = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")
        shown = [
            [float(cell.replace(" × 10", "e").translate(plain_digits)) for cell in column.cells]
            for column in sp.table(frame, index=False).columns
        ]
        np.testing.assert_allclose(np.transpose(shown), frame, rtol=5e-4)


def test_one_count_of_decimals_leaves_ids_and_years_alone():
    frame = pd.DataFrame({"id": [20231234], "year": [2027], "pay": [12345], "x": [1.0]})
    assert repr(sp.table(frame, digits=1)).split()[4:] == ["20231234", "2027", "12345", "1.0"]
    assert sp.table(frame, digits={"pay": 0}).columns[2].cells == ["12,345"]


@pytest.mark.parametrize(
    ("frame", "has_labels"),
    [
        (pd.Series([0, 0, 0, 1, 1, 2]).value_counts(), True),
        (pd.Series([0.7, 0.2, 0.1]), True),
        (pd.DataFrame({"p": [0.7, 0.2, 0.1]}, index=[0, 1, 2]), True),
        (pd.DataFrame(np.eye(3)), True),
        (pd.DataFrame({"p": [0.7, 0.2, 0.1]}, index=range(3)), True),
        (pd.DataFrame({"p": [0.7, 0.2, 0.1], "q": 1}, index=np.arange(3)), True),
        (pd.DataFrame({"p": [0.7, 0.2, 0.1, 0], "q": 1}).head(3), False),
    ],
)
def test_only_a_frames_own_row_numbers_are_left_out(frame, has_labels):
    labels = [column.cells for column in sp.table(frame).columns if column.names_rows]
    assert labels == ([["0", "1", "2"]] if has_labels else [])


def test_a_filtered_frame_shows_which_rows_are_left():
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "b": 0})
    assert sp.table(frame[frame["a"] % 2 == 1]).columns[0].cells == ["0", "2"]


def test_columns_keep_the_names_of_their_levels():
    frame = pd.DataFrame({"sex": ["f"], "smoke": ["y"], "zip": [90210]})
    counts = pd.crosstab(frame["sex"], [frame["smoke"], frame["zip"]], margins=True)
    headings = [(column.group, column.heading) for column in sp.table(counts).columns]
    assert headings == [("", "sex"), ("smoke = y", "zip = 90210"), ("smoke = All", "")]


def test_a_german_table():
    frame = pd.DataFrame(
        {"a": pd.to_datetime(["2027-02-01"]), "b": [pd.Interval(1.5, 2.5)], "c": [1 / 3]}
    )
    with use_language("de"):
        cells = [column.cells[0] for column in sp.table(frame).columns]
    assert cells == ["01.02.2027", "(1,5; 2,5]", "0,3333"]
