"""Dated copies of the pages that have `archive: true`, kept as files in the course.

A copy is `DATE.html`, a single file that needs no statpress to read, and `DATE.json`, its record.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import msgspec

from statpress.course.folder import ARCHIVE, Course
from statpress.course.translations import Words
from statpress.diff.compare import changed_results
from statpress.diff.for_readers import changes_in_words
from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.page import Page
from statpress.errors import ErrorList, SourceLocation, StatpressError
from statpress.resolve.navigation import Entry
from statpress.support.atomic import writing
from statpress.support.cache import write_whole
from statpress.writers.formats import write_site
from statpress.writers.record import PageRecord, page_record
from statpress.writers.site import Site

MOST_CHANGES = 20
_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:-(\d+))?")
_PASSAGES = (tree.Paragraph, tree.TableRow, tree.Maths, tree.CodeBlock, tree.Cell, tree.Template)


class CopyRecord(msgspec.Struct, rename={"version": "statpress-archive"}):
    """`passages` has a hash of each piece of source that the copy shows."""

    version: Literal[1]
    page: PageRecord
    shows_solutions: bool
    passages: list[str]


@dataclass(frozen=True)
class Copy:
    name: str
    html: bytes
    record: CopyRecord


class Archive:
    """`pages` are as their author wrote them, with all that the edition withholds."""

    def __init__(self, course: Course, pages: Sequence[Page], errors: ErrorList) -> None:
        self._course, self._pages = course, {p.url: p for p in pages if p.front.archive}
        self._copies: dict[str, list[Copy]] = {}
        self.new: list[tuple[str, Copy]] = []
        for url in self._pages:
            with errors.collecting():
                self._copies[url] = self._read(url)

    def add_changed(self, site: Site) -> None:
        """Adds, in memory, a copy of each page whose results differ from its last copy's."""
        day, changed = str(site.edition.local(site.edition.now).date()), {}
        for document in (one for one in site.documents if one.page.url in self._copies):
            now, shown = page_record(document, site), self._shown(document)
            if not shown or any(changed_results(shown[-1].record.page, now)):
                changed[document] = now
                document.body.insert(0, _dated(document, day, site.words(document)))
        errors, contents = ErrorList(), Entry("", children=[Entry("", one) for one in changed])
        files = write_site(replace(site, contents=contents, formats=["standalone"]), errors)
        errors.raise_if_any()
        for document, now in changed.items():
            page, copies = document.page, self._copies[document.page.url]
            numbers = [_order(copy.name)[1] for copy in copies if copy.name.startswith(day)]
            has_solutions = any(tree.is_solution(div) for div in document.find(tree.Div))
            copy = Copy(
                f"{day}-{max(numbers) + 1}" if numbers else day,
                files[page.url.removesuffix("html") + "standalone.html"],
                CopyRecord(1, now, has_solutions, sorted(_passages(page))),
            )
            self._copies[page.url] = sorted([*copies, copy], key=lambda one: _order(one.name))
            self.new.append((page.url, copy))

    def save(self) -> None:
        for url, copy in self.new:
            with writing("the archive", folder := self._folder(url)):
                folder.mkdir(parents=True, exist_ok=True)
                # Until its record is there, a copy doesn't count.
                write_whole(folder / f"{copy.name}.html", copy.html)
                write_whole(folder / f"{copy.name}.json", msgspec.json.encode(copy.record) + b"\n")

    def add_to(self, site: Site) -> None:
        """Puts the copies in the site, and ends each page with its changes and a list of them."""
        for document in site.documents:
            if not (copies := self._shown(document)):
                continue
            words, now = site.words(document), page_record(document, site)
            section: list[tree.Content] = []
            for copy in reversed(copies):
                if changes := changes_in_words(copy.record.page, now, document, words):
                    cut = ["…"] if changes[MOST_CHANGES:] else []
                    title = f"{words['changed-since']} {_order(copy.name)[0]}"
                    section += _titled_list(title, "sp-changes", [*changes[:MOST_CHANGES], *cut])
                    break
            links: list[tree.Content] = []
            for copy in reversed(copies):
                address = f"{ARCHIVE}/{document.page.url.removesuffix('.html')}/{copy.name}.html"
                site.archived[address] = copy.html
                day, number = _order(copy.name)
                text = f"{day} ({number})" if number > 1 else day
                links.append(tree.Link(attributes={"href": tree.SITE + address}, children=[text]))
            section += _titled_list(words["archive"], "sp-archive", links)
            document.body.append(tree.FormatSpecific(frozenset(["html"]), children=section))

    def _shown(self, document: Document) -> list[Copy]:
        """Returns a page's copies, oldest first, less those that show what is now withheld."""
        page = document.page
        if not (copies := self._copies.get(page.url, [])):
            return []
        withheld = _passages(self._pages[page.url]) - _passages(page)
        return [
            copy
            for copy in copies
            if withheld.isdisjoint(copy.record.passages)
            and (page.shows_solutions or not copy.record.shows_solutions)
        ]

    def _folder(self, url: str) -> Path:
        return self._course.root / ARCHIVE / url.removesuffix(".html")

    def _read(self, url: str) -> list[Copy]:
        paths = (path for path in self._folder(url).glob("*.json") if _NAME.fullmatch(path.stem))
        copies = []
        for path in sorted(paths, key=lambda path: _order(path.stem)):
            location = SourceLocation(self._course.name_of(path))
            html = self._course.own_file(path.with_suffix(".html"), location).read_bytes()
            try:
                record = msgspec.json.decode(path.read_bytes(), type=CopyRecord)
            except ValueError as error:
                hint = "restore it from git, or delete it and the copy beside it"
                raise StatpressError(f"this record is damaged: {error}", hint, location) from None
            copies.append(Copy(path.stem, html, record))
        return copies


def _order(name: str) -> tuple[str, int]:
    return name[:10], int(name[11:] or 1)


def _passages(page: Page) -> set[str]:
    def typed(node: tree.AnyNode) -> Iterator[str]:
        for inner, _ in tree.walk([node]):
            parts = [getattr(inner, name, "") for name in ("code", "source", "expression")]
            parts += [*getattr(inner, "parts", ()), *getattr(inner, "texts", ()), *inner.children]
            yield from (word for part in parts if isinstance(part, str) for word in part.split())

    blocks = (node for node, _ in tree.walk(page.body) if isinstance(node, _PASSAGES))
    return {hashlib.sha256(" ".join(typed(node)).encode()).hexdigest()[:16] for node in blocks}


def _dated(document: Document, day: str, words: Words) -> tree.Paragraph:
    """Returns the line that tells a copy's reader what it is, and leads to the page itself."""
    url = document.page.url
    address = "../" * (url.count("/") + 2) + quote(url)
    link = tree.Link(attributes={"href": address}, children=[words["current-page"]])
    text = f"{words['dated-copy']} {day}. "
    return tree.Paragraph(attributes={"class": "edition"}, children=[text, link])


def _titled_list(title: str, label: str, items: Sequence[tree.Content]) -> list[tree.Content]:
    listed: list[tree.Content] = [
        tree.ListItem(children=[tree.Paragraph(children=[item])]) for item in items
    ]
    return [tree.Heading(2, children=[title], label=label), tree.List(children=listed, tight=True)]
