"""A figure's drawing as HTML: its legend, its panels, its control and its numbers."""

import json
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import count, zip_longest

from statpress.course.translations import Words
from statpress.document.nodes import Figure
from statpress.exhibits.language import use_language
from statpress.exhibits.plots import svg
from statpress.exhibits.plots.data_table import data_tables
from statpress.exhibits.plots.legend import legend_entries
from statpress.exhibits.plots.panel_frames import PanelFrames, panel_frames
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.plots.slider import Slider
from statpress.exhibits.plots.user_figure import UserFigure


class FigureWriter:
    """Writes the figures of one page, keeping the ids inside their SVGs apart."""

    def __init__(self, draw: Callable[[PanelFrames], str], words: Words) -> None:
        self._draw, self._words = draw, words
        self._prefixes: Iterator[str] = (f"sp-{serial}" for serial in count(1))

    def drawing(self, figure: Figure) -> str:
        """Returns what goes inside the <figure>, before its caption."""
        frames, shown = figure.frames()
        alts = [figure.alt or frame.alt for frame in frames]
        plots = [frame for frame in frames if isinstance(frame, Plot)]
        if plots:
            assert isinstance(figure.content, Plot | Slider)
            html = _by_frame([self._legend(plot) for plot in plots], shown)
            html += self._panels(panel_frames(figure.content), plots, alts, shown)
        else:
            drawn = [frame for frame in frames if isinstance(frame, UserFigure)]
            html = _by_frame(list(map(self._user_figure, drawn, alts)), shown)
        if isinstance(figure.content, Slider):
            html += self._control(figure.content)
        return html

    def numbers(self, figure: Figure) -> str:
        """Returns the folded tables of every frame, which go straight after the <figure>."""
        frames, shown = figure.frames()
        tables = [_tables(frame) for frame in frames if isinstance(frame, Plot)]
        html = "".join(_by_frame(alike, shown) for alike in zip_longest(*tables, fillvalue=""))
        if not html:
            return ""
        summary, slider = escape(self._words["numbers"]), figure.content
        if isinstance(slider, Slider) and not slider.button:
            values = _by_frame([escape(value) for value in slider.values], shown, "span")
            summary += f" ({escape(slider.label)} {values})"
        return f'<details class="numbers"><summary>{summary}</summary>{html}</details>'

    def _legend(self, plot: Plot) -> str:
        entries = "".join(
            f"<li>{svg.inline(swatch, '', '')}{escape(label)}</li>"
            for label, swatch in legend_entries(plot)
        )
        return f'<ul class="legend">{entries}</ul>' if entries else ""

    def _panels(
        self, panels: list[list[PanelFrames]], plots: list[Plot], alts: list[str], shown: int
    ) -> str:
        html = []
        for index, own in enumerate(panels):
            titles = [plot.panels[index].title for plot in plots]
            title = _by_frame([t and f'<p class="title">{escape(t)}</p>' for t in titles], shown)
            # The first panel speaks for the whole figure.
            spoken = ["" if index else alt for alt in (alts if len(own) > 1 else [alts[shown]])]
            drawn = [
                svg.inline(self._draw(s), next(self._prefixes), alt)
                for s, alt in zip(own, spoken, strict=True)
            ]
            html.append(f'<div class="panel">{title}{_by_frame(drawn, shown)}</div>')
        is_layered = len(panels[0]) < len(plots)
        changing = f' data-alts="{escape(json.dumps(alts, ensure_ascii=False))}"'
        classes = "panels several" if len(panels) > 1 else "panels"
        return f'<div class="{classes}"{changing if is_layered else ""}>{"".join(html)}</div>'

    def _user_figure(self, figure: UserFigure, alt: str) -> str:
        width = svg.size(figure.svg)[0]
        drawn = svg.inline(figure.svg, next(self._prefixes), alt, themed=figure.themed)
        return f'<div class="user-figure scroll" style="--width: {width:.0f}px">{drawn}</div>'

    def _control(self, slider: Slider) -> str:
        label, last = escape(slider.label), len(slider.frames) - 1
        if slider.button:
            state = f'value="{slider.start}" data-last="{last}"'
            control = f'<button type="button" class="needs-script" {state}>{label}</button>'
        else:
            name = next(self._prefixes)
            values = _by_frame([escape(value) for value in slider.values], slider.start, "span")
            control = (
                f'<label for="{name}">{label}</label> <span class="value">{values}</span>'
                f'<input id="{name}" class="needs-script" type="range" min="0" max="{last}" '
                f'value="{slider.start}" autocomplete="off">'
            )
        readout = _by_frame([escape(text) for text in slider.readouts], slider.start, "span")
        readout = readout and f'<p class="readout" aria-live="polite">{readout}</p>'
        return f'<div class="control">{control}{readout}</div>'


def _tables(plot: Plot) -> list[str]:
    with use_language(plot.language):
        return [f'<div class="scroll">{table._repr_html_()}</div>' for table in data_tables(plot)]


def _by_frame(pieces: Sequence[str], shown: int, tag: str = "div") -> str:
    """Writes each distinct piece once, marked with the frames that show it."""
    frames: dict[str, list[int]] = {}
    for frame, piece in enumerate(pieces):
        frames.setdefault(piece, []).append(frame)
    if len(frames) == 1:
        return pieces[0]
    return "".join(
        f'<{tag} data-frames="{" ".join(map(str, own))}"{"" if shown in own else " hidden"}>'
        f"{piece}</{tag}>"
        for piece, own in frames.items()
    )
