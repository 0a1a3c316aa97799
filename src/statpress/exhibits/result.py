"""What every statistical result offers, and how it shows itself."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from statpress.exhibits.formula_text import labels_from_data
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.table import FormattedTable

if TYPE_CHECKING:
    import pandas as pd


class Result(ABC):
    """Subclasses are dataclasses with `frozen=True, eq=False, repr=False`."""

    def __init_subclass__(cls) -> None:
        # A result's plots are labelled with its columns' and groups' names.
        for name in {"plot", "curve", "diagnostics"} & vars(cls).keys():
            setattr(cls, name, labels_from_data()(vars(cls)[name]))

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
