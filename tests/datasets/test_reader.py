import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statpress as sp
from statpress.datasets import reader


def frame_of(rows):
    rng = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "n": rng.integers(-50, 50, rows),
            "x": np.where(np.arange(rows) == 3, np.nan, rng.normal(size=rows)),
            "word": rng.choice(["low", "a, b", 'say "hi"'], rows),
            "ok": rng.random(rows) < 0.5,
            "day": pd.to_datetime(pd.date_range("2024-01-01", periods=rows).astype(str)),
        }
    )


@pytest.mark.parametrize("rows", [8, 4000])
@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}])
def test_what_pandas_writes_comes_back(save, rows, dialect):
    frame = frame_of(rows)
    found = sp.read_table(save(frame.to_csv(index=False, **dialect)))
    pd.testing.assert_frame_equal(found, frame, rtol=1e-12)
    found.loc[0, ["n", "x"]] = 1
    assert found.loc[0, "x"] == 1


def test_parquet(save, refusal):
    frame = frame_of(8)
    pd.testing.assert_frame_equal(sp.read_table(save(frame.to_parquet(), "t.parquet")), frame)
    assert "own names and types" in refusal(frame.to_parquet(), "t.parquet", decimal=",").cause


def test_real_files(reference_data):
    folder = reference_data / "messy"
    for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        options = {"repeated_names": "number"} if "duplicate" in case["file"] else {}
        frame = sp.read_table(folder / case["file"], **options)
        column = frame[case["column"]]
        assert (len(frame), column.count()) == (case["rows"], case["count"]), case["file"]
        assert column.mean() == pytest.approx(case["mean"], rel=1e-12)


def test_real_clean_files_read_as_in_pandas(reference_data):
    for path in [*reference_data.glob("*.csv"), *reference_data.glob("textbook/*.csv")]:
        pd.testing.assert_frame_equal(sp.read_table(path), pd.read_csv(path))


def test_a_wrong_file_name_gets_the_nearest(save):
    with pytest.raises(sp.StatpressError, match=r"did you mean 'cars\.csv'"):
        sp.read_table(save("x\n1\n", "cars.csv").with_name("Cars2.csv"))


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"seperator": ";"}, "'separator'"),
        ({"na_values": ["x"]}, "'missing'"),
        ({"text": ["body  Mass"]}, "'Body mass'"),
        ({"totals": "remove"}, "'drop', 'keep'"),
        ({"header_line": "2"}, "int"),
        ({"header_line": -1}, "from 1"),
        ({"separator": "::"}, "one character"),
        ({"sheet": 1}, "remove"),
    ],
)
def test_wrong_settings(refusal, options, hint):
    assert hint in refusal("Body mass,y\n1,2\n", **options).hint


def test_the_limit_on_size(refusal, monkeypatch):
    monkeypatch.setattr(reader, "MOST_BYTES", 10)
    assert "larger than" in refusal("x,y\n1,2\n3,4\n").cause


PIECES = [*',;\t\n\n\n" #-.%x', "1", "23", "0", "NA", "Total", "1/2/2024", "é", "\r"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_a_table_or_a_placed_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.encode())
    try:
        frame = sp.read_table(path)
    except sp.StatpressError as error:
        assert error.location.file == str(path)
    else:
        assert frame.size
        assert frame.columns.is_unique


@pytest.mark.parametrize(("name", "hint"), [("t.csv.xz", "unpack"), ("t.arff", "export")])
def test_another_format_is_named(refusal, name, hint):
    assert hint in refusal("@relation t\n@data\n1,2\n", name).hint


def test_a_table_is_not_a_path():
    with pytest.raises(sp.StatpressError, match="not a DataFrame"):
        sp.read_table(pd.DataFrame())
