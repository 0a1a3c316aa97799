"""Writes a Document's nodes as Pandoc's elements, in the styles of the reference document."""

from collections.abc import Sequence
from functools import partial
from typing import assert_never

from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.nodes import SITE, AnyNode, Content, plain_text
from statpress.errors import SourceLocation, StatpressError
from statpress.exhibits.plots.slider import Slider
from statpress.maths.omml import equation
from statpress.writers import captions, printing
from statpress.writers.docx import pictures, tables
from statpress.writers.docx.elements import (
    Element,
    attributes,
    blocks,
    bookmark,
    element,
    paragraph,
    raw,
    text,
    wrapped,
)
from statpress.writers.site import Site
from statpress.writers.table_layout import TableLayout, computed_grid, typed_grid
from statpress.writers.tags import legal

_SPANS: dict[tree.Style, str] = {
    "emphasis": "Emph",
    "strong": "Strong",
    "strikeout": "Strikeout",
    "underline": "Underline",
    "subscript": "Subscript",
    "superscript": "Superscript",
    "smallcaps": "SmallCaps",
}
_ELEMENT_STYLES = {
    "summary": "Definition Term",
    "figcaption": "Caption",
    "caption": "Table Caption",
}
_BOX_STYLES = {"exercise": "Exercise Heading", "solution": "Solution Heading"}
_NUMBERINGS = {"a": "LowerAlpha", "A": "UpperAlpha", "i": "LowerRoman", "I": "UpperRoman"}
# An empty line, which Pandoc keeps because it has a run.
EMPTY = raw("<w:r/>")


class WordWriter:
    """Writes one page. What a Word file can't show is added to the document's notices."""

    def __init__(self, site: Site, document: Document) -> None:
        self._site, self._document, self._words = site, document, site.words(document)
        self._location = SourceLocation(document.page.name)
        self._within: list[AnyNode] = []
        self._style, self._level = "", 0
        self._bookmarks: set[str] = set()

    def blocks(self, nodes: Sequence[Content], style: str | None = None) -> list[Element]:
        """Writes nodes as blocks, whose paragraphs have a `style` or else that around them."""
        style = self._style if style is None else style
        return blocks(self._styled(nodes, style), style)

    def nodes(self, nodes: Sequence[Content]) -> list[Element]:
        """Writes nodes as inline elements, blocks, or both."""
        parts: list[Element] = []
        for index, node in enumerate(nodes):
            if isinstance(node, str):
                parts += text(node)
                continue
            self._location = node.location or self._location
            self._within.append(node)
            parts += self._bookmark(node) + self._node(node, captions.is_unanswered(nodes, index))
            self._within.pop()
        return parts

    def _styled(self, nodes: Sequence[Content], style: str) -> list[Element]:
        outer, self._style = self._style, style
        parts = self.nodes(nodes)
        self._style = outer
        return parts

    def _bookmark(self, node: AnyNode) -> list[Element]:
        is_new = node.label and node.label not in self._bookmarks
        self._bookmarks.add(node.label)
        return [bookmark(legal(node.label))] if is_new else []

    def _is_inside(self, kind: type[AnyNode]) -> bool:
        return any(isinstance(outer, kind) for outer in self._within[:-1])

    def _node(self, node: AnyNode, needs_room: bool) -> list[Element]:
        match node:
            case tree.Heading():
                # A screen reader's outline should skip no level.
                self._level = min(max(1, node.level - 1), self._level + 1)
                heading = partial(element, "Header", self._level, attributes())
                return wrapped(self.nodes(node.children), heading)
            case tree.BlockQuote() | tree.Group(role="margin"):
                return self.blocks(node.children, "Block Text")
            case tree.List():
                return self._list(node)
            case tree.Term():
                return self.blocks(node.children, "Definition Term")
            case tree.Definition():
                return self.blocks(node.children, "Definition")
            case tree.Tab():
                name = self.blocks(node.caption, "Definition Term")
                return name + self.blocks(node.children, "Definition")
            case tree.ThematicBreak():
                return [paragraph([EMPTY], "Rule")]
            case tree.PageBreak():
                return [paragraph([raw('<w:r><w:br w:type="page"/></w:r>')])]
            case tree.CodeBlock():
                if not printing.is_printed(node, self._within, self._site.course.settings.print):
                    return []
                language = attributes(classes=[node.language.lower()])
                return [element("CodeBlock", language, legal(node.source.expandtabs(4)))]
            case tree.Printed():
                lines = [element("Str", line) for line in legal(node.text).expandtabs().split("\n")]
                broken = [part for line in lines for part in (element("LineBreak"), line)]
                return [paragraph(broken[1:], "Output")]
            case tree.Table():
                others = [child for child in node.children if not isinstance(child, tree.TableRow)]
                return self.blocks(others) + self._table(typed_grid(node))
            case tree.CaptionedTable():
                return self._captioned_table(node)
            case tree.Figure():
                return self._figure(node)
            case tree.Div():
                return self._div(node, needs_room)
            case tree.RawHtml():
                parts = blocks(self.nodes(node.fallback), self._style)
                if "<script" in node.html and not parts:
                    self._leave_out("a script")
                return parts
            case tree.HtmlElement(tag="kbd" | "samp") | tree.Code():
                source = legal(plain_text(node.children).replace("\n", " "))
                return [element("Code", attributes(), source)]
            case tree.HtmlElement():
                if printing.is_screen_only(node):
                    self._leave_out(f"this <{node.tag}>")
                if node.is_block:
                    return self.blocks(node.children, _ELEMENT_STYLES.get(node.tag))
                return self.nodes(node.children)
            case tree.Span(style="mark"):
                marked = partial(element, "Span", attributes(style="Marked"))
                return wrapped(self.nodes(node.children), marked)
            case tree.Span() if node.style in _SPANS:
                return wrapped(self.nodes(node.children), partial(element, _SPANS[node.style]))
            case tree.LineBreak():
                return [element("LineBreak")]
            case tree.Link():
                return self._link(node.attributes.get("href", ""), self.nodes(node.children))
            case tree.Reference():
                return self._link(node.href, self.nodes(node.children))
            case tree.Player():
                address = "" if "/" in plain_text(node.children) else f": {node.href}"
                link = self._link(node.href, self.nodes([*node.children, address]))
                return blocks(link, self._style)
            case tree.Image():
                return self._image(node)
            case tree.Maths():
                return self._maths(node)
            case tree.Footnote() if self._is_inside(tree.Footnote):
                # Word has no notes on notes.
                return self.nodes([" (", *node.children, ")"])
            case tree.Footnote():
                return [element("Note", self.blocks(node.children, ""))]
            case tree.FormatSpecific():
                return self.nodes(node.children) if "docx" in node.formats else []
            case tree.Span() | tree.Value() | tree.Citation():
                return self.nodes(node.children)
            # Columns and tabs follow one another, which is the order that they are read in.
            case (
                tree.Paragraph() | tree.ListItem() | tree.TableRow() | tree.TableCell()
                | tree.Cell() | tree.DefinitionList() | tree.Group() | tree.Columns()
                | tree.Tabs() | tree.Chart()
            ):  # fmt: skip
                return self.blocks(node.children)
            case tree.Template() | tree.FootnoteDefinition() | tree.Glue():
                return []
        assert_never(node)

    def _list(self, node: tree.List) -> list[Element]:
        items = [child for child in node.children if not tree.is_blank(child)]
        if node.attributes.get("class") == "references":
            return self.blocks(items, "Bibliography")
        counter = "a" if isinstance(node, tree.Choice) else node.style
        style = "List Number" if counter else "List Bullet"
        if isinstance(node, tree.Choice):
            box = text("☐ " if node.multiple else "○ ")
            bodies = [
                blocks(box + self._styled(_unwrapped(item.children), style), style)
                for _, item, _ in node.options()
            ]
        else:
            bodies = [self.blocks([item], style) or [paragraph([EMPTY], style)] for item in items]
        if not counter:
            return [element("BulletList", bodies)]
        numbering = [node.start, element(_NUMBERINGS.get(counter, "Decimal")), element("Period")]
        return [element("OrderedList", numbering, bodies)]

    def _link(self, address: str, parts: list[Element]) -> list[Element]:
        page, _, fragment = address.removeprefix(SITE).partition("#")
        if not address.startswith(SITE):
            target = address if printing.is_outside(address) else ""
        elif page == self._document.page.url:
            target = fragment and f"#{fragment}"
        else:
            target = printing.published_url(self._site, address.removeprefix(SITE))
        if not target:
            return parts
        return wrapped(parts, lambda run: element("Link", attributes(), run, [legal(target), ""]))

    def _maths(self, maths: tree.Maths) -> list[Element]:
        if not maths.mathml:
            return []
        lines = [m for line in tree.find(maths.children, tree.Maths) for m in self._bookmark(line)]
        number = maths.number and f"({maths.number})"
        formula = raw(equation(legal(maths.mathml), display=maths.display, number=number))
        return [*lines, paragraph([formula], "Equation") if maths.display else formula]

    def _image(self, image: tree.Image) -> list[Element]:
        name = image.attributes.get("src", "").rpartition("/")[2][:60]
        data = printing.image_bytes(image, self._document)
        if b"<foreignObject" in data and b"<text" not in data:
            self._leave_out(f"the text of {name}", "export it as PNG, or with plain text labels")
        alt = image.attributes.get("alt", plain_text(image.children))
        if picture := pictures.of_image(self._site, self._document, data, alt, image.attributes):
            return [element("Image", picture)]
        self._leave_out(f"the image {name}", "it takes PNG, JPEG, GIF, WebP and SVG images")
        return text(alt and f"[{alt}]")

    def _figure(self, figure: tree.Figure) -> list[Element]:
        if figure.word == "listing":
            return self._caption(figure, "Table Caption") + self.blocks(figure.children)
        # A figure's style keeps it on one page with what follows.
        is_followed = figure.caption or figure.number or isinstance(figure.content, Slider)
        style = "Captioned Figure" if is_followed else "Figure"
        if not figure.content:
            return self.blocks(figure.children, style) + self._caption(figure, "Caption")
        picture = element("Image", pictures.of_figure(self._site, self._document, figure))
        parts = [paragraph([picture], style)]
        if isinstance(figure.content, Slider):
            setting, words = captions.readout(figure.content)
            parts += blocks([*_strong(setting), *text(f" {words}")], "Readout")
        return parts + self._caption(figure, "Caption")

    def _captioned_table(self, node: tree.CaptionedTable) -> list[Element]:
        caption, table = self._caption(node, "Table Caption"), node.content
        if not table:
            return caption + self.blocks(node.children)
        notes = [part for note in table.notes for part in blocks(text(note), "Table Note")]
        caption = caption or blocks(text(table.title), "Table Caption")
        return caption + self._table(computed_grid(table)) + notes

    def _table(self, grid: TableLayout) -> list[Element]:
        write = tables.as_lines if self._is_inside(tree.Table) else tables.tables
        return list(write(grid, self._styled))

    def _caption(self, node: tree.Figure | tree.CaptionedTable, style: str) -> list[Element]:
        name = captions.caption_number(node, self._words)
        number = _strong(name)
        if node.number.isdecimal():
            # Word lists figures and tables by this field, and `\r` keeps the page's own number.
            word = node.word if isinstance(node, tree.Figure) else "table"
            field = rf'<w:fldSimple w:instr="SEQ {word.title()} \r {node.number}">'
            before, _, after = name.rpartition(node.number)
            inner = [raw(field), *_strong(node.number), raw("</w:fldSimple>")]
            number = _strong(before) + inner + _strong(after)
        return blocks(number + self._styled([" ", *node.caption], style), style)

    def _div(self, div: tree.Div, needs_room: bool) -> list[Element]:
        name, title = captions.div_heading(div, self._words)
        points = captions.points(div, self._words)
        heading = [tree.Span("strong", children=name), " ", *title, points and f" ({points})"]
        parts = self.blocks(heading, _BOX_STYLES.get(div.kind, "Box Heading"))
        parts += self.blocks(div.children, "Box Text")
        is_key = self._site.edition.solutions
        stated = printing.stated_answers(div, self._words) if is_key else []
        parts += [paragraph(text(line), "Answer") for line in stated]
        lines = printing.answer_lines(div, 0 if is_key else printing.ROOM_FOR_AN_ANSWER)
        return parts + [paragraph([EMPTY], "Answer Line")] * (lines if needs_room else 0)

    def _leave_out(self, what: str, hint: str = "") -> None:
        notice = StatpressError(f"the Word file can't show {what}", hint, self._location)
        self._document.notices.append(notice)


def _strong(words: str) -> list[Element]:
    return wrapped(text(words), partial(element, "Strong"))


def _unwrapped(nodes: Sequence[Content]) -> list[Content]:
    """Returns nodes with the first paragraph's text in its place, so that a line can lead it."""
    first, *rest = [node for node in nodes if not tree.is_blank(node)] or [""]
    return [*first.children, *rest] if isinstance(first, tree.Paragraph) else list(nodes)
