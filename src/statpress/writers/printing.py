"""What a PDF and a Word file both show of a page."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from statpress.course.folder import Course
from statpress.course.settings import Print
from statpress.course.translations import Words
from statpress.document.document import Document
from statpress.document.nodes import (
    SITE,
    AnyNode,
    CodeBlock,
    Div,
    Figure,
    HtmlElement,
    Image,
    Link,
    find,
    is_solution,
)
from statpress.exhibits import numbers
from statpress.writers.site import Site

ROOM_FOR_AN_ANSWER = 6
MOST_LINES = 200
_SCREEN_ONLY = ("audio", "video", "iframe", "embed", "object", "canvas")


def credits(document: Document, words: Words) -> Iterator[tuple[str, str]]:
    """Yields the name of each table that the page read, and a line on where it is from."""
    for table in document.data:
        rows = f"{numbers.num(table.rows, 0)} {words['rows']}"
        facts = f"{table.file}, {rows}, SHA-256 {table.sha256[:12]}"
        copy = table.as_of and f"{words['copy-of']} {numbers.date(table.as_of)}"
        line = "".join(
            f" {fact.rstrip('.')}." for fact in (table.credit, table.source, facts, copy) if fact
        )
        yield f"{words['data']}: {table.name}.", line


def byline(document: Document, edition: str) -> str:
    front = document.page.front
    return " · ".join(filter(None, [front.author, numbers.date(front.date), edition]))


def published_url(site: Site, address: str) -> str:
    """Returns where the published site has an address, if it does."""
    # It has no file that is one student's, or only the instructor's.
    is_private = site.edition.solutions is not None and address.startswith("files/")
    return site.absolute(address) if "html" in site.formats and not is_private else ""


def is_outside(address: str) -> bool:
    return bool(re.match(r"(https?|mailto|tel|ftp|doi):|//", address, re.I))


def is_printed(code: CodeBlock, within: Sequence[AnyNode], settings: Print) -> bool:
    """Returns whether code is printed. Code that has a caption, or is a solution's, always is."""
    is_needed = any(isinstance(node, Figure) or is_solution(node) for node in within)
    return code.fold != "closed" or settings.folded_code or is_needed


def is_screen_only(element: HtmlElement) -> bool:
    """Returns whether the element is a player or the like, with no link to stand in for it."""
    return element.tag in _SCREEN_ONLY and not any(find(element.children, Link))


def answer_lines(exercise: Div, default: float) -> int:
    return round(min(default if exercise.space is None else exercise.space, MOST_LINES))


def stated_answers(div: Div, words: Words) -> list[str]:
    return [f"{a.caption(words)} = {a.stated()}" for a in div.answers if a.kind == "typed"]


def image_bytes(image: Image, document: Document) -> bytes:
    """Returns an image's content, or nothing for one that is on another site."""
    source = image.attributes.get("src", "")
    if embedded := re.fullmatch(r"data:[^,]*;base64,([A-Za-z0-9+/=\s]+)", source):
        return base64.b64decode(embedded[1] + "==")
    return document.files.get(source.removeprefix(SITE), b"")


def length(attributes: Mapping[str, str], name: str) -> tuple[float, str] | None:
    """Returns the "width" or "height" that a tag asks for, with its unit. Pixels become points."""
    styled = re.search(rf"(?<![\w-]){name}\s*:([^;]*)", attributes.get("style", ""))
    given = styled[1] if styled else attributes.get(name, "")
    typed = re.fullmatch(r"(\d+(?:\.\d+)?)(%|px|in|cm|mm|pt|em|)", given.strip())
    if not typed or not float(typed[1]):
        return None
    return (float(typed[1]) * 0.75, "pt") if typed[2] in ("", "px") else (float(typed[1]), typed[2])


def own_fonts(course: Course) -> tuple[Path, ...]:
    own = (course.root / "templates" / "fonts").glob("*")
    return tuple(sorted(path for path in own if path.suffix.lower() in (".ttf", ".otf", ".ttc")))
