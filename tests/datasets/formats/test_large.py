"""The quick reader's twin is the ordinary one: it gives the same frame, or gives way."""

import re

import pandas as pd
import pytest

import statpress as sp
from statpress.datasets import reader
from statpress.datasets.formats import large

HEADER = "id,name,group,day,time,x,ok,n"
ROWS = [
    f"{i},p{i},{'abc'[i % 3]},{i % 28 + 1:02}/03/2024,2024-01-01 {i // 60:02}:{i % 60:02}:00,"
    f"{i / 7!r},{i % 2 == 0},{i % 9}"
    for i in range(240)
]
PLAIN = "\n".join([HEADER, *ROWS, ""])
SPACES = PLAIN.replace(" ", "T").replace(",", " ")
YEARS = ["land;2019;2020", *(f"p{i};{i % 7};{i % 5}" for i in range(240))]


def with_cell(name, cell):
    cells = ROWS[120].split(",")
    cells[HEADER.split(",").index(name)] = cell
    return with_line(",".join(cells))


def with_line(line):
    return PLAIN.replace(ROWS[120], line)


@pytest.fixture(params=["python", "pyarrow"])
def string_storage(request):
    with pd.option_context("mode.string_storage", request.param):
        yield


def outcome(path, **options):
    try:
        return sp.read_table(path, **options)
    except sp.StatpressError as error:
        return str(error)


REGULAR = {
    "plain": PLAIN,
    "titled": "\ufeffA title\n\n" + PLAIN.replace("\n", "\r\n"),
    "announced": "sep=,\n" + PLAIN,
    "continental": PLAIN.replace(",", ";").replace(".", ","),
    "spaced": PLAIN.replace(",", ", "),
    "trailing": PLAIN.replace("\n", ",\n"),
    "quoted": '"' + PLAIN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    "footer": PLAIN + ",,,,,,,\n\nSource: me\n",
    "spaces": SPACES,
    "padded with spaces": SPACES.replace(" ", " \t  ").replace("\n", " \n  "),
    "aligned": PLAIN.replace(",", "   ").replace("   p", "   p "),
    "three decimals": re.sub(r",\d+\.(\d)\d*,", r",12.\g<1>50,", PLAIN),
    "UTC": PLAIN.replace(":00,", ":00Z,"),
    "offset": PLAIN.replace(":00,", ":00-03:30,"),
    "summer time": PLAIN.replace(":00,", ":00+01:00,").replace("02:00:00+01", "02:00:00+02"),
    "codes beside counts": PLAIN.replace(",p", ",0"),
    "padded codes": with_cell("n", "  03"),
    "industries": re.sub(r",\d+\.(\d)\d*,", r",10.\1,", with_cell("x", "01")),
    "blank line": with_line(""),
    "one spaced line": with_line(ROWS[120].replace(",", ", ")),
    "a padded nil": with_cell("x", "   -   "),
    **{
        f"{name}={cell}": with_cell(name, cell)
        for name, cells in {
            "id": ["007", '"007"', "1.5", "", "12345678901234567890123"],
            "name": [
                "NA",
                " q ",
                "e\u0301",
                "é",
                "q\u00a0",
                "q\t",
                '="7"',
                "-",
                '"a,b"',
                '"a\nb"',
                "",
                "12",
            ],
            "group": ["NA", "007", "+", " a", "", "?"],
            "ok": ["", "NA"],
            "time": ["", "n/a", "2024-01-01", "2024-01-01T02:00:00.5"],
            "day": ["", "n/a", "1/3/2024", "Friday 1 March 2024", " 01/03/2024"],
            "x": ["007", "", "?", "−1.5", '"1,234.5"', "inf", " 2 "],
            "n": ["", "NA", "03", "-"],
        }.items()
        for cell in cells
    },
}
IRREGULAR = {
    "short": with_line("1,a,b"),
    "short by one": with_line(ROWS[120].rpartition(",")[0]),
    "long": with_line(ROWS[120] + ",9"),
    "separators": with_line(",,,,,,,"),
    "header": with_line(HEADER),
    "comment": with_line("# checked"),
    "open quote": with_cell("name", '"a').replace("p125", 'b"'),
    "word": with_cell("x", "absent"),
    "day first": with_cell("time", "13/01/2024 02:00:00"),
    "zone": with_cell("time", "2024-01-01 02:00:00Z"),
    "year": with_cell("time", "2024"),
    "total": PLAIN + "Total,,,,,5,,5\n",
    "short between spaces": SPACES.replace(" True 3\n121", " True\n121"),
    "full comment": "\n".join([*YEARS[:120], "# checked;;", *YEARS[120:]]),
    "header of years": "\n".join(YEARS[:120] + YEARS),
    "thousand or one": "\n".join([*YEARS[:120], "q;1.000;3", *YEARS[1:]]),
    "thousand among counts": "\n".join([*YEARS[:120], "q;1.000;3", *YEARS[1:]]).replace(";", ","),
    "comma outweighs custom": "\n".join(
        ["x\ty", *["1.234\t5"] * 120, "2.345\t0,5", *["1.234\t5"] * 120]
    ),
    "sum": "\n".join([*YEARS[:120], "World;715;480", *YEARS[120:]]),
    "no such day": with_cell("time", "2024-02-30 02:00:00"),
    "windows": with_cell("name", "Zoë").encode("cp1252"),
    "wide characters": PLAIN.encode("utf-16"),
}


# How pandas stores text matters only to columns of text.
WORDY = [case for case in REGULAR | IRREGULAR if re.search("plain|name|time|comment|quote", case)]


@pytest.mark.parametrize(
    ("case", "string_storage"),
    [*((case, "python") for case in REGULAR | IRREGULAR), *((case, "pyarrow") for case in WORDY)],
    indirect=["string_storage"],
)
@pytest.mark.usefixtures("string_storage")
def test_size_does_not_change_the_reading(save, monkeypatch, case):
    path = save((REGULAR | IRREGULAR)[case])
    expected = outcome(path)
    monkeypatch.setattr(reader, "LARGE_FROM_BYTES", 1)
    monkeypatch.setattr(large, "SAMPLE_LINES", 60)
    quick = []

    def spy(*arguments):
        quick.append(large.read_large(*arguments))
        return quick[-1]

    monkeypatch.setattr(reader, "read_large", spy)
    if isinstance(expected, str):
        assert outcome(path) == expected
    else:
        pd.testing.assert_frame_equal(outcome(path), expected)
    if case in REGULAR:
        assert quick[0] is not None


@pytest.mark.parametrize(
    "options",
    [
        {"missing": [3, "a"]},
        {"text": ["id", "time"]},
        {"skip_lines": [120]},
        {"last_line": 200},
        {"names": list("abcdefgh")},
        {"encoding": "latin-1"},
    ],
)
def test_nor_what_the_settings_do(save, monkeypatch, options):
    path = save(PLAIN)
    expected = sp.read_table(path, **options)
    monkeypatch.setattr(reader, "LARGE_FROM_BYTES", 1)
    monkeypatch.setattr(large, "SAMPLE_LINES", 40)
    pd.testing.assert_frame_equal(sp.read_table(path, **options), expected)


@pytest.mark.parametrize("word", ["now", "today"])
def test_a_word_is_not_read_as_the_time_of_reading(save, word):
    rows = [f"{i},{time}" for i, time in enumerate(pd.date_range("2020", periods=9000, freq="h"))]
    rows[4000] = f"4000,{word}"
    with pytest.raises(sp.StatpressError, match=f'"{word}" in the column "time" is not a date'):
        sp.read_table(save("\n".join(["id,time", *rows])))


@pytest.mark.usefixtures("string_storage")
@pytest.mark.parametrize(("cell", "expected"), [('"NA"', "NA"), ("NA", None)])
def test_namibia_in_the_middle_of_a_file_from_r(read, cell, expected):
    rows = '"DE",1.5\n"ZA",2.5\n' * 4000
    assert read(f'"land","x"\n{rows}{cell},3.5\n{rows}')["land"][8000] == expected
