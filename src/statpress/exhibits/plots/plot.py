"""A plot as a small description. It is drawn later, so making one never imports matplotlib."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from statpress.errors import StatpressError
from statpress.exhibits.dates import as_days
from statpress.exhibits.formula_text import label_text, label_texts
from statpress.exhibits.language import current_language
from statpress.exhibits.marks import Bars, Bins, Estimates, Heatmap, Mark
from statpress.exhibits.numbers import counted
from statpress.exhibits.plots.svg import to_svg

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Limits = tuple[Any, Any]


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes, and the marks on them.

    Parameters
    ----------
    marks : sequence of Mark
        From `sp.marks`, drawn in order.
    x_label, y_label, title : str
        Text, which may hold TeX between dollar signs.
    x_names : sequence of str
        The names of groups, to stand at x = 0, 1, 2 and so on in place of numbers.
    note : str
        A remark for the legend, such as how many rows are left out.
    x_log, y_log : bool
        Whether an axis is logarithmic.
    x_limits, y_limits : (low, high)
        Numbers or dates, or None to follow the data. The legend counts points off the axes.
    equal_scales : bool
        Whether a unit is as long on one axis as on the other, so that a circle looks round.
    tex : bool
        Whether its texts may hold TeX. Names in a Series, an Index or an array never do.

    Examples
    --------
    >>> import statpress as sp
    >>> doses = sp.marks.Points([1, 10, 100], [0.2, 0.5, 0.9])
    >>> panel = sp.Panel([doses], x_label="Dose", x_log=True, y_limits=(0, 1))
    >>> sp.Plot([panel], "The response rises with the dose.")
    <Plot: The response rises with the dose.>
    """

    marks: Sequence[Mark]
    _: KW_ONLY
    x_label: str = ""
    y_label: str = ""
    title: str = ""
    x_log: bool = False
    y_log: bool = False
    x_limits: Limits = (None, None)
    y_limits: Limits = (None, None)
    equal_scales: bool = False
    x_names: Sequence[str] = ()
    note: str = ""
    tex: bool = field(default=True, repr=False)

    def __post_init__(self) -> None:
        tidied: dict[str, object] = {"x_names": label_texts(self.x_names, self.tex)}
        for name in ("x_label", "y_label", "title", "note"):
            tidied[name] = label_text(getattr(self, name) or "", self.tex)
        for axis in "xy":
            ends = getattr(self, name := f"{axis}_limits")
            tidied[name] = tuple(e if (d := as_days(e, name)) is None else float(d) for e in ends)
            others = (m.values_along(axis) for m in self.marks if axis not in m.dated)
            if self.has_dates(axis) and any(np.isfinite(values).any() for values in others):
                cause = f"some marks have dates on the {axis} axis, and others numbers"
                raise StatpressError(cause, "convert them with pd.to_datetime")
        vars(self).update(tidied, tex=False)

    def has_dates(self, axis: str) -> bool:
        """Whether the "x" or the "y" axis is one of dates."""
        return any(axis in mark.dated for mark in self.marks)

    def values_along(self, axis: str) -> NDArray[np.float64]:
        """Returns the coordinates that all the marks reach on the "x" or the "y" axis."""
        return np.concatenate([[], *(mark.values_along(axis) for mark in self.marks)])

    @property
    def named_rows(self) -> list[Bars | Estimates]:
        """The marks that put names down the y axis."""
        return [mark for mark in self.marks if isinstance(mark, Bars | Estimates)]


@dataclass(frozen=True, eq=False, repr=False)
class Plot:
    """A figure of one or more panels under one legend. End a cell with it to show it.

    Parameters
    ----------
    panels : sequence of Panel
        They are set two to a row, or one on a phone.
    alt : str
        What the figure shows, for those who can't see it.
    language : str
        How its numbers are written: by default, in the language of the page that makes it.
    tex : bool
        Whether `alt` may hold TeX.

    Examples
    --------
    >>> import statpress as sp
    >>> line = sp.marks.Line([0, 1, 2], [0, 1, 4])
    >>> sp.Plot([sp.Panel([line], x_label="x", y_label="x²")], "The square rises to 4.")
    <Plot: The square rises to 4.>
    """

    panels: Sequence[Panel]
    alt: str
    language: str = field(default_factory=current_language, kw_only=True)
    tex: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        vars(self).update(alt=label_text(self.alt, self.tex), tex=False)

    def labelled(
        self, *, x: str | None = None, y: str | None = None, title: str | None = None
    ) -> "Plot":
        """Returns a copy whose first panel has other labels."""
        first, *rest = self.panels
        given = {"x_label": x, "y_label": y, "title": title}
        labels: Any = {name: label_text(text) for name, text in given.items() if text is not None}
        return replace(self, panels=[replace(first, **labels), *rest])

    def adding(self, *marks: Mark) -> "Plot":
        """Returns a copy with more marks on top of the first panel."""
        first, *rest = self.panels
        return replace(self, panels=[replace(first, marks=[*first.marks, *marks]), *rest])

    def figure(self) -> "Figure":
        """Returns the plot as a matplotlib figure, to alter further or to save."""
        from statpress.exhibits.plots.drawing import matplotlib_figure

        return matplotlib_figure(self)

    def __repr__(self) -> str:
        return f"<Plot: {self.alt}>"

    def _repr_svg_(self) -> str:
        from statpress.exhibits.plots.drawing import default_style

        with default_style():
            return to_svg(self.figure())


def beside(*plots: Plot, share: bool = False) -> Plot:
    """Joins several plots into one figure.

    Parameters
    ----------
    *plots : Plot
    share : bool
        Whether axes with the same label get the same range. Without it, equal lengths in two
        panels can stand for very different amounts.

    Returns
    -------
    Plot
        With all their panels, and their alt texts joined.

    Examples
    --------
    >>> import statpress as sp
    >>> low, high = sp.histogram([1, 2, 2, 3]).plot(), sp.histogram([7, 8, 8, 9]).plot()
    >>> left, right = sp.beside(low, high, share=True).panels
    >>> left.x_limits == right.x_limits
    True
    """
    panels = [panel for plot in plots for panel in plot.panels]
    if share:
        panels = [
            replace(
                panel,
                x_limits=_range([p for p in panels if p.x_label == panel.x_label], "x"),
                y_limits=_range([p for p in panels if p.y_label == panel.y_label], "y"),
            )
            for panel in panels
        ]
    return Plot(panels, " ".join(plot.alt for plot in plots), tex=False)


def noting_missing(plot: Plot, rows: int) -> Plot:
    """Says in the legend and the alt text, once, that rows with missing values are left out."""
    note, (first, *rest) = f"Not shown, for a missing value: {counted(rows, 'row')}", plot.panels
    if not rows or note in first.note:
        return plot
    first = replace(first, note=". ".join(filter(None, [first.note, note])))
    return replace(plot, panels=[first, *rest], alt=f"{plot.alt} {note}.")


def have_same_axes(panels: Sequence[Panel]) -> bool:
    """Whether the panels' axes differ in nothing but their limits."""

    def axes(panel: Panel) -> str:
        names = [panel.x_names, *(mark.names for mark in panel.named_rows)]
        grids = [(mark.rows, mark.columns) for mark in panel.marks if isinstance(mark, Heatmap)]
        return repr((panel.x_label, panel.y_label, panel.x_log, panel.y_log, names, grids))

    return len(set(map(axes, panels))) == 1


def _range(panels: list[Panel], axis: str) -> Limits:
    """Returns limits that hold what each panel would show by itself."""
    lows, highs = [], []
    for panel in panels:
        low, high = getattr(panel, f"{axis}_limits")
        log = getattr(panel, f"{axis}_log")
        values = panel.values_along(axis)
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        if not values.size:
            return low, high
        scaled = np.log(values) if log else values
        ends = np.array([scaled.min(), scaled.max()]) + np.ptp(scaled) * np.array([-0.05, 0.05])
        ends = np.exp(ends) if log else ends
        if low is None and axis == "y" and any(isinstance(mark, Bins) for mark in panel.marks):
            low = None if log else 0
        lows.append(float(ends[0]) if low is None else low)
        highs.append(float(ends[1]) if high is None else high)
    return min(lows), max(highs)
