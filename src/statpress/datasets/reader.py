"""From a file to a DataFrame."""

from os import PathLike
from typing import Any

import pandas as pd

from statpress.datasets.options import ReadOptions


def read_table(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """The table in a file. The options are the fields of `ReadOptions`."""
    settings = ReadOptions(**options)
    return pd.read_csv(path, sep=settings.separator or ",", encoding=settings.encoding)
