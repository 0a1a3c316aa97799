"""Names the slides whose content can't fit at a legible size.

A build has no browser, so this estimates what slides.js will find. Lengths are slides.css's, in
pixels before the zoom.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil
from xml.etree.ElementTree import Element

from statpress.document import nodes as tree
from statpress.document.nodes import SITE, Content, plain_text
from statpress.errors import StatpressError
from statpress.exhibits.plots import svg
from statpress.exhibits.plots.plot import Plot
from statpress.exhibits.plots.slider import Slider
from statpress.exhibits.plots.user_figure import UserFigure
from statpress.maths.elements import parse
from statpress.writers.html.images import sized
from statpress.writers.slides.outline import Slide

# On a slide of 1280 by 720, where this zoom gives 20px text.
LEGIBLE_ZOOM = 1.25
WIDTH, HEIGHT = 1168, 636
TITLE_LINE, TITLE_LETTERS, SECTION = 51, 56, 260
LINE, GAP, LETTER = 20.8, 8, 7.0
CODE_LINE, CODE_LETTER = 17.3, 7.7
FIGURE = 220
# The least size, after the zoom, of a figure's text.
LEGIBLE_LABEL = 12


def crowded_slides(slides: Sequence[Slide], files: Mapping[str, bytes]) -> Iterator[StatpressError]:
    for number, slide in enumerate(slides, start=2):
        title = plain_text(slide.title)
        above = TITLE_LINE * ceil(len(title) / TITLE_LETTERS) + 18 * bool(title)
        above += SECTION if "section" in slide.classes else 0
        room, ruler = (HEIGHT - above) / LEGIBLE_ZOOM, _Ruler(files)
        notes = [note.children for note in _footnotes([*slide.title, *slide.body])]
        small = sum(ruler.height(part, WIDTH) for part in [slide.asides, *notes])
        spare = room - ruler.height(slide.body, WIDTH / LEGIBLE_ZOOM) - 0.7 * small
        name = f"slide {number}" + (f", “{title}”," if title else "")
        if (spare < 0 or ruler.is_too_wide) and "scrollable" not in slide.classes:
            hint = "split it with `---`, or mark its heading {.scrollable}"
            yield StatpressError(f"{name} can't fit at a legible size", hint, slide.location)
        elif ruler.smallest_label(max(spare, 0)) * LEGIBLE_ZOOM < LEGIBLE_LABEL:
            cause = f"{name} has a figure whose text is too small to read in a hall"
            hint = "give it a smaller figsize, fewer panels or a slide of its own"
            yield StatpressError(cause, hint, slide.location)


def _footnotes(content: Sequence[Content]) -> Iterator[tree.Footnote]:
    for node, within in tree.walk(content):
        if isinstance(node, tree.Footnote) and not any(map(_is_notes, within)):
            yield node


def _is_notes(node: Content) -> bool:
    return isinstance(node, tree.Div) and node.kind == "notes"


@dataclass(frozen=True)
class _Drawing:
    """A drawing's own height and size of text, and the most that its room's width enlarges it."""

    height: float
    text: float
    most: float


class _Ruler:
    """Measures the content of one slide."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files, self._drawings, self.is_too_wide = files, list[_Drawing](), False

    def smallest_label(self, spare: float) -> float:
        """Returns the size of the figures' smallest text, once they have the `spare` height."""
        sizes = (d.text * min(d.most, (FIGURE + spare) / d.height) for d in self._drawings)
        return min(sizes, default=LINE)

    def height(self, content: Sequence[Content], width: float, gap: float = GAP) -> float:
        total = 0.0
        for are_blocks, run in groupby(content, _is_apart):
            if are_blocks:
                total += sum(self._block(n, width, gap) for n in run if not isinstance(n, str))
            else:
                total += self._text(list(run), width)
        return total

    def _text(self, run: list[Content], width: float) -> float:
        breaks = sum(1 for _ in tree.find(run, tree.LineBreak))
        letters = len(" ".join(plain_text(run).split()))
        return LINE * max(ceil(letters * LETTER / max(width, 1)), breaks + 1) if letters else 0

    def _block(self, node: tree.AnyNode, width: float, gap: float) -> float:
        match node:
            case tree.Maths():
                across, down = _extent(parse(node.mathml or "<math/>")[0])
                self.is_too_wide |= across > width
                return down and down + 5 + GAP
            case tree.Image():
                return self._image(node, width)
            case tree.Paragraph() | tree.Heading():
                inner = self.height(node.children, width)
                return inner and inner + gap
            case tree.List():
                own = 0 if node.tight else GAP
                return sum(self.height([item], width - 24, own) for item in node.children) + 5
            case tree.ListItem():
                return self.height(node.children, width, gap) + 5
            case tree.CodeBlock():
                across = max(width - 19, 1) / CODE_LETTER
                lines = sum(ceil(len(line) / across) or 1 for line in node.source.split("\n"))
                summary = 0 if node.fold == "none" else LINE
                return summary + (0 if node.fold == "closed" else lines * CODE_LINE + 13 + GAP)
            case tree.Printed():
                printed = node.text.split("\n")
                is_wide = max(map(len, printed)) * CODE_LETTER > width - 19
                self.is_too_wide |= is_wide and node.kind == "output"
                return len(printed) * CODE_LINE + 13 + GAP
            case tree.Figure():
                inner = self._drawing(node, width) + self.height(node.children, width)
                return inner + 0.9 * self._text(node.caption, width / 0.75) + GAP
            case tree.CaptionedTable():
                inner = self.height(node.children, width)
                if table := node.content:
                    self.is_too_wide |= table.width() * LETTER > width
                    inner = 24.4 * (1 + len(table.columns[0].cells) if table.columns else 0)
                    inner += 18 * (len(table.notes) + bool(table.title and not node.caption))
                return inner + self._text(node.caption, width / 0.75) + GAP
            case tree.TableRow():
                cells = [cell.children for cell in node.cells()]
                letters = [len(plain_text(cell)) + 3 for cell in cells]
                shares = (width * count / sum(letters) for count in letters)
                return 0.87 * max([LINE, *map(self.height, cells, shares)]) + 6.4
            case tree.Columns():
                whole = (width - 19 * (len(node.widths) - 1)) / sum(node.widths)
                pairs = zip(node.children, node.widths, strict=False)
                return max((self.height([part], whole * share) for part, share in pairs), default=0)
            case tree.Tabs():
                return 36 + max((self.height([tab], width) for tab in node.children), default=0)
            case tree.Div(kind="notes"):
                return 0
            case tree.Div():
                is_closed = node.folded or node.kind == "hint"
                return 40 + (0 if is_closed else self.height(node.children, width - 32))
            case tree.RawHtml():
                return self.height(node.fallback, width)
            case tree.HtmlElement(tag="iframe" | "video"):
                return FIGURE
            case tree.Chart():
                return 450
            case tree.FormatSpecific() if "html" not in node.formats:
                return 0
        return self.height(node.children, width, gap)

    def _image(self, image: tree.Image, width: float) -> float:
        content = self._files.get(image.attributes.get("src", "").removeprefix(SITE))
        own = sized(image.attributes, content)
        if "width" not in own:
            return FIGURE
        across, down = float(own["width"]), float(own["height"])
        if asked := re.search(r"(?<![\w-])width: *(\d+\.?\d*)(%|px)", own.get("style", "")):
            width = min(width, float(asked[1]) * (width / 100 if asked[2] == "%" else 1))
        return min(FIGURE, down * (width if asked else min(width, across)) / max(across, 1))

    def _drawing(self, figure: tree.Figure, width: float) -> float:
        frames, shown = figure.frames()
        if not frames:
            return 0
        frame, extra = frames[shown], 42.0 if isinstance(figure.content, Slider) else 0.0
        if isinstance(frame, UserFigure):
            (across, down), rows = svg.size(frame.svg), 1
            sizes = sorted(map(float, re.findall(r"font(?:-size)?: ([\d.]+)px", frame.svg)))
            text = sizes[len(sizes) // 2] if sizes else 13
        else:
            assert isinstance(frame, Plot)
            count = len(frame.panels)
            across, down, text = (330 * min(count, 4), 270, 14) if count > 1 else (560, 330, 16)
            rows = ceil(count / 4)
            extra += 20 + 19 * rows * any(panel.title for panel in frame.panels)
        self._drawings.append(_Drawing(down, text, width / across))
        return extra + rows * min(FIGURE, down * width / across)


def _extent(formula: Element) -> tuple[float, float]:
    """Returns the width and the height of some MathML."""
    tag = formula.tag.rpartition("}")[2]
    if tag == "annotation" or not (len(formula) or formula.text):
        return 0, 0
    if not len(formula):
        return len(formula.text or "") * (10 if tag == "mo" else 8), 18
    widths, heights = zip(*map(_extent, formula), strict=True)
    if tag in ("mtable", "mfrac"):
        return max(widths), sum(heights)
    if tag in ("munder", "mover", "munderover"):
        return max(widths), heights[0] + 0.6 * sum(heights[1:])
    if tag in ("msub", "msup", "msubsup"):
        return widths[0] + 0.7 * max(widths[1:]), heights[0] + 2
    padding = 8 if tag == "mtd" else 0
    return sum(widths) + padding, max(heights) + padding


def _is_apart(node: Content) -> bool:
    """Whether a node takes lines of its own."""
    is_displayed = isinstance(node, tree.Maths) and node.display
    return is_displayed or isinstance(node, tree.Image) or tree.is_block(node)
