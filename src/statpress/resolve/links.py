"""Resolves references, links and images across a course. A broken one is an error."""

import base64
import os
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from statpress.course.folder import PAGE_SUFFIXES, Course
from statpress.course.translations import words_for
from statpress.document.block_kinds import LABEL_PREFIXES
from statpress.document.document import Document
from statpress.document.nodes import (
    ADDRESSES,
    SITE,
    AnyNode,
    Citation,
    Content,
    Div,
    Group,
    Heading,
    Image,
    Link,
    Reference,
    Span,
    Tab,
    plain_text,
    rewrite,
)
from statpress.errors import ErrorList, SourceLocation, StatpressError, did_you_mean, suggest
from statpress.resolve.charts import complete_charts
from statpress.resolve.citations import cite
from statpress.resolve.embeds import replace_embeds
from statpress.resolve.numbering import EQUATION, number, series, slug
from statpress.resolve.outside_requests import outside_request
from statpress.support.cache import Cache

_SAFE_SCHEMES = ("http", "https", "mailto", "tel", "ftp", "doi")
_BUILT = (".html", ".handout.html")
_EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpeg|gif|svg)[^,]*;base64,([A-Za-z0-9+/=\s]+)")
_NOT_FOR_BROWSERS = (".pdf", ".eps", ".ps", ".tif", ".tiff", ".heic", ".emf", ".wmf")
_IMAGE_IN_SVG = re.compile(rb"""<image\b[^<>]*?href=["'](?!data:|#)([^"']+)""")


def link(
    course: Course,
    documents: Sequence[Document],
    absent: set[Path],
    errors: ErrorList,
    unread: str = "",
    formats: Collection[str] = (),
    cache: Cache | None = None,
) -> None:
    """Resolves every reference, link and citation.

    A link to an `absent` page becomes plain text, until the day that the page is released.
    `unread` is the text of the pages that couldn't be read, which may hold labels.
    """
    found = {document: ErrorList() for document in documents}
    for document in documents:
        replace_embeds(document, words_for(course, document.page.front.language), found[document])
    complete_charts(documents, cache or Cache(None))
    given = {document: {node.label for node, _ in document.walk()} for document in documents}
    labels = {document: number(document, found[document]) for document in documents}
    owners: dict[str, list[Document]] = {}
    for document in documents:
        for label in labels[document]:
            owners.setdefault(label, []).append(document)
    pages = {course.name_of(one.page.path): one for one in documents if not one.page.family}
    for document in documents:
        urls = (document.page.url, document.page.reading_url)
        pages |= {course.name_of(course.handouts / url): document for url in urls}
    unbuilt = {course.name_of(p) for path in absent for p in (path, *map(path.with_suffix, _BUILT))}
    unfinished = "\n".join([unread, *(document.unfinished for document in documents)])
    linker = _Linker(course, labels, given, owners, pages, unbuilt, unfinished, formats)
    cited = [key for one in documents for c in one.find(Citation) for _, key, _ in c.items]
    for document, own in found.items():
        for part in (document.title, document.description, document.body):
            rewrite(part, partial(linker.mention_as_reference, document))
        with own.collecting():
            cite(course, document, cited, own)
        for part in (document.title, document.description, document.body):
            rewrite(part, partial(linker.resolved, document, own))
        document.report(own, errors)


@dataclass
class _Linker:
    course: Course
    labels: Mapping[Document, Mapping[str, AnyNode]]
    # The labels that authors typed, which outrank those that headings have by their words.
    given: Mapping[Document, set[str]]
    owners: Mapping[str, list[Document]]
    pages: Mapping[str, Document]
    unbuilt: set[str]
    # What is named here may have been missed only because its code failed or was not run.
    unfinished: str
    formats: Collection[str]

    def mention_as_reference(self, document: Document, node: AnyNode) -> list[Content]:
        """Reads `@label` as MyST does, where a label needs no prefix."""
        is_mention = isinstance(node, Citation) and self.course.project.tool == "myst"
        if is_mention and isinstance(node, Citation) and node.typed[1:] in self.owners:
            return [Reference(node.typed[1:], location=node.location)]
        return [node]

    def resolved(self, document: Document, errors: ErrorList, node: AnyNode) -> list[Content]:
        """Returns the node with its addresses resolved, or its text if it leads nowhere."""
        location, typed = node.location or SourceLocation(document.page.name), ""
        try:
            if isinstance(node, Reference):
                typed = node.wording.replace("%s", "?") or node.target
                return [node if self._refer(node, document, location) else typed]
            if isinstance(node, Citation) and node.children == [node.typed]:
                self._check_mention(node, location)
            for name in (name for name in ADDRESSES if name in node.attributes):
                typed = node.attributes[name]
                if not typed.startswith(SITE) and not self._address(node, name, document, location):
                    return _text_of(node, typed)
        except StatpressError as error:
            errors.append(replace(error, fallback="it is plain text"))
            return _text_of(node, typed)
        return [node]

    def _owner(self, typed: str, document: Document) -> tuple[str, list[Document]]:
        """Returns a label as it was defined, and the pages that may be meant by it."""
        label = typed if typed in self.owners else self._spellings.get(typed.lower(), typed)
        owners = self.owners.get(label, [])
        given = [one for one in owners if label in self.given[one]]
        return label, [document] if document in (given or owners) else given or owners

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {label.lower(): label for label in self.owners}

    def _refer(self, reference: Reference, document: Document, location: SourceLocation) -> bool:
        is_apart = reference.bare and EQUATION + reference.target in self.labels[document]
        label, owners = self._owner(f"{EQUATION if is_apart else ''}{reference.target}", document)
        if not owners and re.search(rf"(?<!@){re.escape(label)}(?![\w-])", self.unfinished):
            return False
        if not owners:
            nearest = "" if document.page.is_imported else did_you_mean(label, self.owners)
            unseen = "; labels in withheld solutions and unreleased pages can't be referred to"
            hint = nearest or f"label a figure or table so{unseen}"
            raise StatpressError(f"nothing has the label `{label}`", hint, location)
        if len(owners) > 1:
            pages = " and ".join(owner.page.name for owner in owners[:2])
            raise StatpressError(f"`{label}` is a label in both {pages}", "rename one", location)
        owner = owners[0]
        target = self.labels[owner][label]
        words = words_for(self.course, document.page.front.language)
        is_title = isinstance(target, Group) and not target.children
        if kind := series(target):
            shown = f"({target.number})" if kind == "equation" else target.number
            text = shown if reference.bare else f"{words[kind]}\xa0{shown}"
        elif isinstance(target, Div):
            text = plain_text(target.caption) or words[target.kind]
        elif isinstance(target, Heading | Tab):
            text = f"“{plain_text(target.branches()[0])}”"
        else:
            text, is_title = f"“{plain_text(owner.title)}”", True
        if owner is not document and not is_title:
            text += f" {words['in']} “{plain_text(owner.title)}”"
        if reference.wording and (target.number or "%s" not in reference.wording):
            text = reference.wording.replace("%s", target.number)
        is_top = owner is not document and target is owner.body[0] and is_title
        reference.href = SITE + owner.page.url + ("" if is_top else f"#{target.label}")
        reference.children = [text]
        return True

    def _check_mention(self, mention: Citation, location: SourceLocation) -> None:
        """Refuses an `@name` that is plainly a reference with its prefix misspelt."""
        key = mention.items[0][1]
        stem = re.split(r"[-_:]", key, maxsplit=1)[-1]
        for prefix in LABEL_PREFIXES:
            if stem != key and f"{prefix}-{stem}" in self.owners:
                hint = f"did you mean @{prefix}-{stem}?"
                raise StatpressError(f"nothing has the label `{key}`", hint, location)

    def _address(
        self, node: AnyNode, name: str, document: Document, location: SourceLocation
    ) -> bool:
        """Resolves one of a node's addresses, and returns whether it leads anywhere."""
        typed = node.attributes[name].strip()
        is_link = isinstance(node, Link)
        try:
            parts = urlsplit(typed)
        except ValueError as error:
            raise StatpressError(f"`{typed}` is not an address: {error}", "", location) from None
        if parts.scheme == "attachment" and parts.path[1:] in document.page.attachments:
            content = document.page.attachments[parts.path[1:]]
            address = document.add_file(f"image-{parts.path[1:]}", content)
        elif not is_link and (embedded := _EMBEDDED_IMAGE.fullmatch(typed)):
            address = document.add_file(f"image.{embedded[1]}", _decoded(embedded[2], location))
        elif is_link and (parts.scheme in _SAFE_SCHEMES or typed.startswith("//")):
            return True
        elif is_link and (address := self._to_a_label(node, typed, document, location)):
            address = address.removeprefix(SITE)
        elif parts.scheme in ("http", "https") or parts.netloc:
            raise outside_request(typed, location)
        elif parts.scheme:
            hint = "use a web address, or a path from this page's folder"
            raise StatpressError(f"`{typed[:60]}` can't be linked to", hint, location)
        else:
            address = self._local(
                node, unquote(parts.path), unquote(parts.fragment), document, location
            )
        node.attributes[name] = SITE + address
        return bool(address)

    def _to_a_label(
        self, link: AnyNode, typed: str, document: Document, location: SourceLocation
    ) -> str:
        """Returns the address that MyST's `[text](label)` or `[](#label)` leads to, if any."""
        label, owners = self._owner(unquote(typed).removeprefix("#"), document)
        is_page = self._page_at(document.page.path.parent / typed) and not typed.startswith("#")
        if not document.page.is_imported or len(owners) != 1 or is_page:
            return ""
        reference = Reference(
            label, wording=plain_text(link.children) if "%s" in plain_text(link.children) else ""
        )
        self._refer(reference, document, location)
        link.children = (
            reference.children if reference.wording or not link.children else link.children
        )
        return reference.href

    def _page_at(self, path: Path) -> Document | None:
        """Returns the page that a path means, with any page's suffix or with none."""
        path = Path(os.path.normpath(path))
        stem = path.with_suffix("") if path.suffix in PAGE_SUFFIXES and not path.exists() else path
        spellings = (path, path / "index.html", Path(f"{stem}.html"))
        return next(filter(None, (self.pages.get(self.course.name_of(p)) for p in spellings)), None)

    def _local(
        self,
        node: AnyNode,
        target: str,
        fragment: str,
        document: Document,
        location: SourceLocation,
    ) -> str:
        folder = self.course.handouts if target.startswith("/") else document.page.path.parent
        path = Path(os.path.normpath(folder / target.lstrip("/"))) if target else document.page.path
        name = self.course.name_of(path)
        if {name, f"{name}.html"} & self.unbuilt:
            return ""
        if not isinstance(node, Image) and (page := self._page_at(path) if target else document):
            node.children = node.children or (
                [plain_text(page.title)] if isinstance(node, Link) else []
            )
            url = page.page.reading_url if name.endswith(".handout.html") else page.page.url
            return url + self._fragment(fragment, page, location)
        if path in (self.course.handouts, self.course.handouts / "index.html"):
            return "index.html"
        if (
            path.suffix == ".pdf"
            and not path.exists()
            and (page := self._page_at(path.with_suffix("")))
        ):
            return page.page.url.removesuffix("html") + "pdf" if "pdf" in self.formats else ""
        if isinstance(node, Image) and path.suffix in ("", ".*"):
            kinds = (
                path.with_suffix(suffix) for suffix in (".svg", ".png", ".jpg", ".jpeg", ".gif")
            )
            path = next(filter(Path.is_file, kinds), path)
        if path.name in self.unfinished and not path.exists():
            return ""
        name = self.course.name_of(path := self.course.own_file(path, location))
        if path.suffix.lower() in PAGE_SUFFIXES or any(p.startswith(".") for p in name.split("/")):
            cause = f"{name} is not a page, and a link would publish it as it is"
            raise StatpressError(cause, "link to a page, or include the file in one", location)
        content = document.made[name] if name in document.made else path.read_bytes()
        if isinstance(node, Image):
            _check_image(name, content, location)
        return document.add_file(unicodedata.normalize("NFC", path.name), content)

    def _fragment(self, fragment: str, page: Document, location: SourceLocation) -> str:
        labels = self.labels[page]
        # Jupyter keeps a heading's capitals and punctuation in its address.
        for spelling in (fragment, slug(fragment)) if fragment else ():
            if spelling in labels:
                return f"#{labels[spelling].label}"
        if (
            fragment in ("", "top")
            or slug(fragment) == slug(plain_text(page.title))
            or page.unfinished
        ):
            return ""
        cause = f"{page.page.name} has no heading or label `{fragment}`"
        raise StatpressError(cause, suggest(fragment, labels), location)


def _text_of(node: AnyNode, typed: str) -> list[Content]:
    """Returns what stands for a node that leads nowhere."""
    if isinstance(node, Image):
        return [f"[{plain_text(node.children) or typed[:100].rpartition('/')[2]}]"]
    anchor = [Span(label=node.label)] if node.label else []
    return [*anchor, *(node.children or ([typed] if isinstance(node, Link | Reference) else []))]


def _decoded(encoded: str, location: SourceLocation) -> bytes:
    try:
        return base64.b64decode(encoded + "==")
    except ValueError:
        raise StatpressError("this embedded image is cut off", "paste it again", location) from None


def _check_image(name: str, content: bytes, location: SourceLocation) -> None:
    suffix = Path(name).suffix.lower()
    if suffix in _NOT_FOR_BROWSERS:
        cause = f"browsers can't show {name} as an image"
        raise StatpressError(cause, "save it as SVG or PNG, or make it a plain link", location)
    if suffix == ".svg" and (inner := _IMAGE_IN_SVG.search(content)):
        cause = f"{name} needs {inner[1].decode(errors='replace')[:60]}, which no reader would get"
        raise StatpressError(cause, "save the SVG with its images embedded", location)
