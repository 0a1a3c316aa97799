"""Writes a site's PDFs, which are found in the cache by their source or compiled side by side."""

from collections.abc import Iterator

from statpress.document.page import HOME
from statpress.writers.cached import compile_all
from statpress.writers.pdf.compiler import compile_pdf
from statpress.writers.pdf.sources import book, handout
from statpress.writers.site import Site, SiteFile

# No page can have this address, unless its own name has two dots.
BOOK = "course.book.pdf"


def write_pdfs(site: Site) -> Iterator[SiteFile]:
    """Yields each page's PDF, and then the book. A deck's own PDF is written with its slides."""
    documents = [document for document in site.documents if not document.page.deck]
    sources = [handout(site, document) for document in documents]
    # The book takes longest, so it starts first.
    whole, *printed = compile_all(site, compile_pdf, [book(site), *sources], "PDF")
    for document, source, pdf in zip(documents, sources, printed, strict=True):
        document.notices += pdf.notices(source.location)
        url = document.page.url
        yield SiteFile(url.removesuffix(".html") + ".pdf", pdf.content, url, "PDF")
    yield SiteFile(BOOK, whole.content, HOME, site.words(site.contents.document)["book"])
