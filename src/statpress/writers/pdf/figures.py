"""Figures as vector images. A slider shows the frame that it starts on."""

import re
from collections.abc import Callable, Mapping

from statpress.document.nodes import Figure
from statpress.exhibits.plots import svg
from statpress.exhibits.plots.legend import legend_entries
from statpress.exhibits.plots.panel_frames import PanelFrames, panel_frames
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.plots.slider import Slider
from statpress.exhibits.plots.user_figure import UserFigure
from statpress.support.typst_syntax import array, content, optional, show, string, text
from statpress.writers.captions import readout
from statpress.writers.printing import length

# This sets a figure's text a little smaller than its caption.
POINTS_PER_PIXEL = 0.66
_READABLE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|%PDF-|.{0,2000}?<svg", re.S)


class Images:
    """Writes the figures and images of one PDF, and gathers their `files`."""

    def __init__(self, draw: Callable[[PanelFrames], str]) -> None:
        self._draw = draw
        self.files: dict[str, bytes] = {}

    def drawing(self, figure: Figure) -> str:
        markup, slider = self.frame(figure), figure.content
        if isinstance(slider, Slider):
            markup += show("readout", *(optional(text(words)) for words in readout(slider)))
        return markup

    def frame(self, figure: Figure) -> str:
        """Returns a figure's legend and panels, without a slider's read-out."""
        frames, shown = figure.frames()
        frame, slider = frames[shown], figure.content
        alt = figure.alt or frame.alt
        if isinstance(frame, UserFigure):
            return self._sized(frame.svg, alt)
        assert isinstance(slider, Plot | Slider)
        panels = [own[shown if len(own) > 1 else 0] for own in panel_frames(slider)]
        return self._plot(frame, panels, alt)

    def image(self, data: bytes, attrs: Mapping[str, str], *, inline: bool) -> str:
        """Places an image by the attributes of its tag, unless Typst can't read its kind."""
        if not _READABLE.match(data):
            return ""
        width, height = _length(attrs, "width"), _length(attrs, "height")
        # Only a width can be a share of the room, and one length keeps the proportions.
        height = "auto" if width != "auto" or height.endswith("%") else height
        alt = _described(attrs.get("alt", ""))
        return show("embedded-image", self._file(data), alt, width, height, inline=inline)

    def _plot(self, plot: Plot, panels: list[PanelFrames], alt: str) -> str:
        legend = [
            array([self._file(swatch.encode()), content(text(name))])
            for name, swatch in legend_entries(plot)
        ]
        # The first panel speaks for the whole figure.
        drawn = [
            array([optional(text(panel.title)), content(self._sized(self._draw(frames), spoken))])
            for panel, frames, spoken in zip(
                plot.panels, panels, [alt] + [""] * len(panels), strict=False
            )
        ]
        return show("plot", array(legend), array(drawn))

    def _sized(self, drawing: str, alt: str) -> str:
        width, height = (f"{side * POINTS_PER_PIXEL:.1f}pt" for side in svg.size(drawing))
        return show("drawing", self._file(drawing.encode()), _described(alt), width, height)

    def _file(self, data: bytes) -> str:
        """Adds a file, and returns its name as a Typst string.

        Typst remembers every name that it has met, so each PDF uses the same ones. Without a
        suffix it goes by the content, as a browser does.
        """
        name = f"image-{len(self.files)}" + (".svg" if b"<svg" in data[:2004] else "")
        self.files[name] = data
        return string(name)


def _described(alt: str) -> str:
    return string(alt) if alt.strip() else "none"


def _length(attrs: Mapping[str, str], name: str) -> str:
    asked = length(attrs, name)
    return "{}{}".format(*asked) if asked else "auto"
