"""Writes each page as a Word file."""

from collections.abc import Iterator

from statpress.document.document import Document
from statpress.document.nodes import Content, Span, plain_text
from statpress.errors import SourceLocation
from statpress.exhibits import numbers
from statpress.exhibits.language import use_language
from statpress.writers import printing
from statpress.writers.cached import compile_all
from statpress.writers.docx.body import WordWriter
from statpress.writers.docx.elements import Element, element, is_block, paragraph, text
from statpress.writers.docx.pandoc import WordSource, compile_docx, find_pandoc
from statpress.writers.docx.reference import reference_document
from statpress.writers.site import Site, SiteFile


def write_word_files(site: Site) -> Iterator[SiteFile]:
    sources = [word_source(site, document) for document in site.documents]
    compiled = compile_all(site, compile_docx, sources, "Word")
    for document, source, word in zip(site.documents, sources, compiled, strict=True):
        document.notices += word.notices(source.location)
        url = document.page.url
        yield SiteFile(url.removesuffix(".html") + ".docx", word.content, url, "Word")


def word_source(site: Site, document: Document, total: float | None = None) -> WordSource:
    """Returns the source of one page. With the `total` of its points, it is an exam."""
    writer, words, settings = WordWriter(site, document), site.words(document), site.course.settings
    edition = words["instructor"] if site.edition.solutions else ""
    with use_language(site.language(document)):
        title = [part for part in writer.nodes(document.title) if not is_block(part)]
        worth = f"{numbers.plain(total)} {words['points']}" if total else ""
        facts = [settings.title, printing.byline(document, edition), worth]
        body = writer.blocks(document.description, "Subtitle")
        body += writer.blocks([" · ".join(filter(None, facts))], "Byline")
        for field in () if total is None else ("name", "student-id"):
            body.append(paragraph(text(f"{words[field]}: "), "Answer Line"))
        body += writer.blocks(document.body)
        for name, line in printing.credits(document, words):
            credit: list[Content] = [Span("strong", children=[name]), line]
            body += writer.blocks(credit, "Data Credit")

    properties = {
        "lang": site.language(document),
        "description": plain_text(document.description),
        "subject": settings.title,
    }
    metadata: dict[str, Element] = {"title": element("MetaInlines", title)}
    metadata |= {name: element("MetaInlines", text(value)) for name, value in properties.items()}
    location = SourceLocation(document.page.name)
    return WordSource(metadata, body, reference_document(site.course), find_pandoc(), location)
