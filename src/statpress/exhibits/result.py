"""What every statistical result offers, and how it shows itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

from statpress.exhibits.formula_text import labels_from_data
from statpress.exhibits.plots.plot import Plot, noting_missing
from statpress.exhibits.table import FormattedTable

if TYPE_CHECKING:
    import pandas as pd


def _of_data(draw: Callable[..., Plot]) -> Callable[..., Plot]:
    """Makes a result's plot keep its data's names as typed, and count the rows that it lacks."""

    @wraps(draw)
    def plot(result: "Result", *args: Any, **options: Any) -> Plot:
        with labels_from_data():
            return noting_missing(draw(result, *args, **options), getattr(result, "dropped", 0))

    return plot


class Result(ABC):
    """Subclasses are dataclasses with `frozen=True, eq=False, repr=False`."""

    def __init_subclass__(cls) -> None:
        for name in {"plot", "diagnostics"} & vars(cls).keys():
            setattr(cls, name, _of_data(vars(cls)[name]))

    @abstractmethod
    def tidy(self) -> "pd.DataFrame":
        """The result's numbers, a row for each term, draw, grid point or bin."""

    @abstractmethod
    def plot(self) -> Plot:
        """The figure that a reader would expect, with alt text computed from the result."""

    @abstractmethod
    def summary(self) -> FormattedTable:
        """The default display: on a page, in Jupyter and at a prompt."""

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def is_foreign(value: object) -> bool:
    """Whether `statpress.result` might know the object. Asking imports nothing."""
    library = type(value).__module__.partition(".")[0]
    if library == "pandas":
        # statsmodels' ANOVA tables are plain DataFrames.
        return not {"PR(>F)", "Pr(>F)"}.isdisjoint(getattr(value, "columns", ()))
    return library in ("statsmodels", "scipy", "sklearn")
