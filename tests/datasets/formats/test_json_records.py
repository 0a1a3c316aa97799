import pandas as pd
import pytest

import statpress as sp


@pytest.mark.parametrize(
    "content",
    [
        '[{"x": 1.234, "zip": "007"}, {"zip": "120", "x": null}]',
        '{"x": 1.234, "zip": "007"}\n\n{"zip": "120"}\n',
        '{"count": 2, "data": [{"x": 1.234, "zip": "007"}, {"x": "n/a", "zip": " 120"}]}',
        '{"x": [1.234, NaN], "zip": ["007", "120"]}',
        '{"x": {"0": 1.234, "1": null}, "zip": {"0": "007", "1": "120"}}',
        '{"0": {"x": 1.234, "zip": "007"}, "1": {"x": null, "zip": "120"}}',
        '{"columns": ["x", "zip"], "index": [0, 1], "data": [[1.234, "007"], [null, "120"]]}',
        '[["x", "zip"], ["1.234", "007"], [null, "120"]]',
        '[{"page": 1}, [{"x": 1.234, "zip": "007"}, {"x": null, "zip": "120"}]]',
    ],
)
def test_the_usual_shapes(read, content):
    assert read(content, "t.json") == {"x": [1.234, None], "zip": ["007", "120"]}


def test_nested_records_and_lists(read):
    content = '[{"at": {"lat": 1.5}, "tags": ["a", 2]}, {"at": null, "tags": []}]'
    assert read(content, "t.json") == {"at.lat": [1.5, None], "tags": ["[a, 2]", "[]"]}


def test_bad_json_names_its_line(refusal):
    assert refusal('[\n{"x": 1},\n{"x": }\n]', "t.json").location.line == 3


@pytest.mark.parametrize("content", ["", "3", "[1, 2]", "[]", "[{}]", '{"x": [1], "y": [1, 2]}'])
def test_json_that_is_no_table(refusal, content):
    assert "list of records" in refusal(content, "t.json").hint


def test_stored_types_are_kept(save, read):
    content = '[{"n": 9007199254740993, "x": 1.0, "v": 1.10, "b": true}, '
    content += '{"n": 1, "x": 2.0, "v": 2.5, "b": 1}]'
    frame = sp.read_table(save(content, "t.json"))
    assert frame.dtypes.tolist() == ["int64", "float64", "float64", pd.Series(["a"]).dtype]
    assert frame["n"][0] == 9007199254740993
    assert read(content, "t.json", text="v")["v"] == ["1.10", "2.5"]
