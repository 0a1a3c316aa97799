"""Turns drawn figures into plain images, for a format that has no styles or scripts of ours."""

from collections.abc import Callable

from statpress.document.document import Document
from statpress.document.nodes import SITE, Content, Figure, Image, Paragraph, Span
from statpress.exhibits.plots import svg
from statpress.exhibits.plots.legend import legend_entries
from statpress.exhibits.plots.panel_frames import PanelFrames, panel_frames
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.plots.slider import Slider
from statpress.exhibits.plots.user_figure import UserFigure
from statpress.writers.captions import readout


def make_still(figure: Figure, document: Document, draw: Callable[[PanelFrames], str]) -> None:
    """Replaces a figure's drawn content with images. A slider shows the frame that it starts on."""

    def image(drawing: str, alt: str) -> Image:
        width, height = (f"{side:.0f}" for side in svg.size(drawing))
        sized = f'<svg width="{width}" height="{height}"' if " width=" not in drawing[:200] else ""
        content = drawing.replace("<svg", sized or "<svg", 1).encode()
        source = SITE + document.add_file("figure.svg", content)
        return Image(attributes={"src": source, "width": width, "height": height}, children=[alt])

    frames, shown = figure.frames()
    if not frames:
        return
    frame, content, lines = frames[shown], figure.content, list[list[Content]]()
    alt = figure.alt or frame.alt
    if isinstance(frame, UserFigure):
        lines.append([image(frame.svg, alt)])
    elif isinstance(frame, Plot) and isinstance(content, Plot | Slider):
        legend = legend_entries(frame)
        lines.append([p for text, swatch in legend for p in (image(swatch, ""), f" {text} ")])
        for panel, own in zip(frame.panels, panel_frames(content), strict=True):
            lines.append([Span("strong", children=[panel.title])] if panel.title else [])
            lines.append([image(draw(own[shown if own[1:] else 0]), alt)])
            # The first panel speaks for the whole figure.
            alt = ""
    if isinstance(content, Slider):
        lines.append([" ".join(readout(content)).strip()])
    figure.content, figure.children = None, [Paragraph(children=line) for line in lines if line]
