"""A plot as a small description. It is drawn later, so making one never imports matplotlib."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING

from statpress.exhibits.marks import Mark
from statpress.exhibits.svg import to_svg

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Limits = tuple[float | None, float | None]


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes. Marks are drawn in order, and a limit of None follows the data."""

    marks: Sequence[Mark]
    _: KW_ONLY
    x_label: str = ""
    y_label: str = ""
    title: str = ""
    x_log: bool = False
    y_log: bool = False
    x_limits: Limits = (None, None)
    y_limits: Limits = (None, None)


@dataclass(frozen=True, eq=False, repr=False)
class Plot:
    """Panels, two to a row (one on a phone), under one key. `alt` states what they show."""

    panels: Sequence[Panel]
    alt: str

    def labelled(
        self, *, x: str | None = None, y: str | None = None, title: str | None = None
    ) -> "Plot":
        """A copy whose first panel has other labels."""
        first, *rest = self.panels
        first = replace(
            first,
            x_label=first.x_label if x is None else x,
            y_label=first.y_label if y is None else y,
            title=first.title if title is None else title,
        )
        return Plot([first, *rest], self.alt)

    def adding(self, *marks: Mark) -> "Plot":
        """A copy with more marks on top of the first panel."""
        first, *rest = self.panels
        return Plot([replace(first, marks=[*first.marks, *marks]), *rest], self.alt)

    def figure(self) -> "Figure":
        """The plot as a matplotlib figure, to alter further or to save."""
        from statpress.exhibits.drawing import whole_figure

        return whole_figure(self)

    def __repr__(self) -> str:
        return f"<Plot: {self.alt}>"

    def _repr_svg_(self) -> str:
        from statpress.exhibits.drawing import house_style

        with house_style():
            return to_svg(self.figure())


def beside(*plots: Plot) -> Plot:
    """Several plots as one figure."""
    panels = [panel for plot in plots for panel in plot.panels]
    return Plot(panels, " ".join(plot.alt for plot in plots))
