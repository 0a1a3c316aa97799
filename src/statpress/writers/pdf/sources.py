"""The Typst source of a handout, and of the whole course as a book."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from statpress.course.folder import Course
from statpress.document.document import Document
from statpress.document.nodes import plain_text
from statpress.errors import SourceLocation
from statpress.exhibits import numbers
from statpress.exhibits.language import use_language
from statpress.resolve.navigation import Entry
from statpress.support.typst_syntax import array, call, content, label, optional, show, string, text
from statpress.writers import printing
from statpress.writers.cached import BOOK_LOCATION
from statpress.writers.html.assets import accent
from statpress.writers.pdf.body import PageLayout, TypstWriter
from statpress.writers.pdf.figures import Images
from statpress.writers.site import Site

ACCENT = "#0b6199"


@dataclass(frozen=True)
class TypstSource:
    """All that a PDF depends on, but for our own theme and fonts."""

    main: str
    images: Mapping[str, bytes]
    accent: str
    fonts: tuple[Path, ...]
    location: SourceLocation


def handout(
    site: Site, document: Document, mark: str = "", total: float | None = None
) -> TypstSource:
    """Returns the source of one page's PDF, with `mark` at the foot of every sheet.

    With the `total` of its points, it is an exam and has a cover.
    """
    images = Images(site.draw)
    instructor = bool(site.edition.solutions)
    room = 0 if instructor else printing.ROOM_FOR_AN_ANSWER
    layout = PageLayout(linker(site, [document]), 0, room, instructor, site.course.settings.print)
    writer = TypstWriter(document, site.words(document), images, layout)
    start = _start(site, document, plain_text(document.title), mark)
    with use_language(site.language(document)):
        body = _page(site, document, writer, 0, [])
        if total is not None:
            words, title = site.words(document), plain_text(document.title)
            worth = f"{numbers.plain(total)} {words['points']}" if total else ""
            lines = [
                site.course.settings.title,
                title,
                mark,
                worth,
                words["name"],
                words["student-id"],
            ]
            start += show("exam-cover", *(content(text(line)) for line in lines))
    return typst_source(site.course, start + body, images, SourceLocation(document.page.name))


def book(site: Site) -> TypstSource:
    settings, images = site.course.settings, Images(site.draw)
    link = linker(site, site.documents)

    parts: list[str] = []

    def chapters(entry: Entry, level: int) -> Iterator[str]:
        if document := entry.document:
            layout = PageLayout(link, level, 0, bool(site.edition.solutions), settings.print)
            writer = TypstWriter(document, site.words(document), images, layout)
            yield f"#[#set text(lang: {typst_language(site, document)})\n"
            with use_language(site.language(document)):
                markup = _page(site, document, writer, level, parts)
            yield markup + "]"
            parts.clear()
        else:
            parts.append(array([str(level), content(text(entry.title))]))
        for child in entry.children:
            yield from chapters(child, level + 1)

    home = [Entry("", site.contents.document)] if site.contents.document else []
    body = [markup for entry in home + site.contents.children for markup in chapters(entry, 1)]
    lines = [settings.title, settings.description, settings.author, site.words(None)["contents"]]
    cover = show("cover", *(optional(text(line)) for line in lines))
    start = _start(site, None, settings.title, "")
    return typst_source(site.course, start + cover + "".join(body), images, BOOK_LOCATION)


def picture(site: Site, document: Document, markup: str, images: Images) -> TypstSource:
    """Returns the source of a figure alone, on a page of its own size."""
    main = '#import "theme.typ": *\n#show: picture\n' + markup
    return typst_source(site.course, main, images, SourceLocation(document.page.name))


def accent_colour(course: Course) -> str:
    """Returns the course's colour for a light page, as `#rrggbb`."""
    colour: str = re.findall(r"#\w+", accent(course.settings.theme.colour or ACCENT))[0]
    return colour


def _start(site: Site, document: Document | None, title: str, mark: str) -> str:
    settings = site.course.settings
    edition = site.words(document)["instructor"] if site.edition.solutions else ""
    options = call(
        "pages.with",
        title=string(title.strip() or "-"),
        author=string((document and document.page.front.author) or settings.author),
        course=string(settings.title),
        mark=string(" · ".join(filter(None, [mark, edition]))),
        language=typst_language(site, document),
        paper=string({"a4": "a4", "letter": "us-letter"}[settings.paper]),
        is_book=document is None,
    )
    return f'#import "theme.typ": *\n#show: {options}\n'


def _page(site: Site, document: Document, writer: TypstWriter, level: int, parts: list[str]) -> str:
    words = site.words(document)
    edition = words["instructor"] if site.edition.solutions and not level else ""
    opening = show(
        "opening",
        str(level),
        array(parts),
        content(writer.anchor()),
        string(plain_text(document.title)),
        content(writer.nodes(document.title)),
        optional(writer.nodes(document.description)),
        optional(text(printing.byline(document, edition))),
    )
    credits = [
        content(show("numbered", string(name)) + text(line))
        for name, line in printing.credits(document, words)
    ]
    return f"{opening}\n\n{writer.nodes(document.body)}\n\n{show('provenance', *credits)}"


def linker(site: Site, documents: list[Document]) -> Callable[[str, str], str]:
    """Returns a function that links within the PDF, or else to the published site if it can."""
    within = {document.page.url for document in documents}

    def link(address: str, markup: str) -> str:
        if address.partition("#")[0] in within:
            return show("go", label(address), content(markup))
        url = printing.published_url(site, address)
        return show("link", string(url), content(markup)) if url else markup

    return link


def typst_language(site: Site, document: Document | None) -> str:
    return string(site.language(document).partition("-")[0].lower())


def typst_source(
    course: Course, main: str, images: Images, location: SourceLocation
) -> TypstSource:
    return TypstSource(
        main, images.files, accent_colour(course), printing.own_fonts(course), location
    )
