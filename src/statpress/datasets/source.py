"""A `[data.NAME]` entry of course.toml: where a table is, whose it is, and how it is read."""

from dataclasses import dataclass, fields
from typing import Any

from statpress.datasets.options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class DataSource(ReadOptions):
    path: str = ""
    sha256: str = ""
    source: str = ""
    credit: str = ""

    def read_options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(ReadOptions)}
