"""Writes each deck as a tagged 16:9 PDF, with one page for each slide."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from statpress.course.settings import Print
from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.nodes import AnyNode, Content, plain_text
from statpress.errors import SourceLocation
from statpress.exhibits import numbers
from statpress.exhibits.language import use_language
from statpress.exhibits.plots.panel_frames import PanelFrames
from statpress.support.typst_syntax import array, call, content, optional, show, string, text
from statpress.writers.cached import compile_all
from statpress.writers.pdf.body import PageLayout, TypstWriter
from statpress.writers.pdf.compiler import compile_pdf
from statpress.writers.pdf.figures import Images
from statpress.writers.pdf.sources import TypstSource, linker, typst_language, typst_source
from statpress.writers.site import Site, SiteFile
from statpress.writers.slides.fit import crowded_slides
from statpress.writers.slides.outline import (
    Slide,
    deck_footer,
    highlighted_lines,
    slide_logo,
    slides_of,
)

_PRINT = Print(folded_code=False, float_figures=False)
_LABEL_SIZE = re.compile(r'(<text style="[^"]*font-size: )[\d.]+')
_THEME = Path(__file__).with_name("slides.typ")


def write_pdfs(site: Site) -> Iterator[SiteFile]:
    decks = [document for document in site.documents if document.page.deck]
    sources = [_source(site, document) for document in decks]
    printed = compile_all(site, compile_pdf, sources, "PDF")
    for document, source, pdf in zip(decks, sources, printed, strict=True):
        document.notices += pdf.notices(source.location)
        url = document.page.url
        yield SiteFile(url.removesuffix(".html") + ".pdf", pdf.content, url, "PDF")


def _source(site: Site, document: Document) -> TypstSource:
    front, settings, words = document.page.front, site.course.settings, site.words(document)

    def draw(panel: PanelFrames) -> str:
        """Gives a lone panel the larger labels that slides.css does."""
        drawn = site.draw(panel)
        return _LABEL_SIZE.sub(r"\g<1>16", drawn) if panel.wide else drawn

    images, link = Images(draw), linker(site, [document])

    def writer(depth: int) -> SlideTypst:
        return SlideTypst(document, words, images, PageLayout(link, depth, settings=_PRINT))

    slides = slides_of(document, "pdf")
    document.notices += crowded_slides(slides_of(document, "html"), document.files)
    assert document.page.deck
    options = call(
        "deck.with",
        title=string(plain_text(document.title).strip() or "-"),
        author=string(front.author or settings.author),
        language=typst_language(site, document),
        mark=string(words["instructor"] if site.edition.solutions else ""),
        is_numbered=bool(document.page.deck.slide_number),
    )
    with use_language(site.language(document)):
        first = writer(0)
        byline = " · ".join(filter(None, [front.author, numbers.date(front.date)]))
        opening = show(
            "title-slide",
            content(text(settings.title)),
            content(first.anchor() + first.nodes(document.title)),
            optional(first.nodes(document.description)),
            optional(text(byline)),
        )
        cover = Slide(SourceLocation(document.page.name), {"center"}, deck_footer(document))
        pages = [first.slide(cover, opening)]
        pages += [writer(bool(slide.title)).slide(slide) for slide in slides]
    theme = _THEME.read_text(encoding="utf-8")
    main = f"{theme}\n#show: {options}\n{''.join(pages)}"
    return typst_source(site.course, main, images, SourceLocation(document.page.name))


class SlideTypst(TypstWriter):
    """Writes one slide with all its steps taken, and without its speaker notes."""

    _notes: tuple[str, ...] = ()

    def slide(self, slide: Slide, opening: str = "") -> str:
        title, body = self.nodes(slide.title), opening + self.nodes(slide.body)
        asides = "".join(self.nodes(node.children) for node in tree.find(slide.asides, tree.Group))
        logo = slide_logo(slide.footer)
        footer = self.nodes([node for node in slide.footer if node not in logo])
        asides = "\n\n".join([asides, *self._notes])
        return show(
            "slide",
            content(self.anchor(slide.label) if slide.label else ""),
            optional(title),
            # The slide sets it several times, to find the size that fits.
            f"room => [#let (drawing, embedded-image) = pictures(room);{body}]",
            optional(asides),
            f"[#let embedded-image = logo;{self.nodes(logo)}{footer}]",
            is_section="section" in slide.classes,
            is_centred="center" in slide.classes,
            is_smaller="smaller" in slide.classes,
        )

    def _node(self, node: AnyNode, needs_room: bool) -> str:
        match node:
            case tree.Div(kind="notes") | tree.PageBreak():
                return ""
            case tree.Footnote():
                number = show("super", string(node.number))
                self._notes += (f"{number} {self.nodes(node.children).strip()}",)
                return number
            case tree.CodeBlock() if steps := highlighted_lines(node):
                lines = array(map(str, sorted(set().union(*steps))))
                return show("numbered-lines", lines, content(super()._node(node, False)))
            case tree.Tabs() if 1 < len(node.children) < 4:
                tabs: Sequence[Content] = node.children
                return super()._node(tree.Columns([1] * len(tabs), children=[*tabs]), False)
        return super()._node(node, False)
