"""The columns of JSON: a list of records, a record on each line, or a list for each column."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from statpress.datasets.grid import Column, Row, Source, Stored, as_cell, columns_of
from statpress.datasets.header import column_names, tidy_name
from statpress.datasets.options import ReadOptions

_SPACE = re.compile(r"\s*")
_tidy_key = lru_cache(maxsize=4096)(tidy_name)
_SHAPE_HINT = 'write a list of records, as in [{"x": 1, "y": 2}, {"x": 3, "y": 4}]'


def record_columns(text: str, source: Source, options: ReadOptions) -> list[Column]:
    """Nested records become columns named `outer.inner`, and an absent key is a missing value."""
    documents = list(_documents(text, source))
    if len(documents) == 1:
        documents = [(0, record) for record in _records(documents[0][1])]
    if not documents or not all(isinstance(record, dict) for _, record in documents):
        raise source.error(None, "this JSON is not a table", _SHAPE_HINT)
    flat = [(line, dict(_flattened(record))) for line, record in documents]
    keys = list(dict.fromkeys(key for _, record in flat for key in record))
    # A null in place of a nested record is not a column of its own.
    parents = {key.rpartition(".")[0] for key in keys if "." in key}
    keys = [key for key in keys if key not in parents or any(r.get(key) for _, r in flat)]
    if not keys:
        raise source.error(None, "the records are empty", _SHAPE_HINT)
    rows = [Row(line, [record.get(key, "") for key in keys]) for line, record in flat]
    return columns_of(column_names(keys, 0, source, options), rows)


def _documents(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(parse_float=Stored)
    end, line, counted = 0, 1, 0
    while (start := _after_space(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise source.error(
                error.lineno, f"this is not JSON: {error.msg}", _SHAPE_HINT
            ) from None
        except RecursionError:
            raise source.error(line, "this JSON is nested too deeply", _SHAPE_HINT) from None
        yield line, document


def _after_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def _records(document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else []
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    tables = [value for value in lists.values() if value and isinstance(value[0], dict)]
    if tables:
        return tables[0] if len(tables) == 1 else []
    if lists:
        if len(lists) < len(document) or len(set(map(len, lists.values()))) > 1:
            return []
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    # What pandas writes by default: for each column, its values by row label.
    if document and all(isinstance(value, dict) for value in document.values()):
        labels = dict.fromkeys(label for column in document.values() for label in column)
        if not all(map(str.isdigit, labels)):
            return []
        return [{name: column.get(row) for name, column in document.items()} for row in labels]
    return [document]


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        name = prefix + _tidy_key(key)
        if isinstance(value, dict):
            yield from _flattened(value, name + ".")
        elif isinstance(value, list):
            yield name, ", ".join(map(as_cell, value)).join("[]")
        else:
            yield name, value if isinstance(value, Stored) else as_cell(value)
