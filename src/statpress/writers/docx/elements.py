"""Pandoc's JSON elements, of the kinds that its versions 2.17 and 3 have in common."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from statpress.writers.pdf.sources import TypstSource
from statpress.writers.tags import legal

Element = dict[str, Any]
_BLOCKS = {"Para", "Header", "CodeBlock", "BulletList", "OrderedList", "Table", "Div", "RawBlock"}


@dataclass(frozen=True)
class Picture:
    """Stands for an image's fields until it is drawn. Lengths that are asked for are in points."""

    content: bytes | TypstSource
    alt: str
    width: float | None = None
    height: float | None = None


def element(kind: str, *content: Any) -> Element:
    return (
        {"t": kind, "c": list(content) if content[1:] else content[0]} if content else {"t": kind}
    )


def attributes(label: str = "", style: str = "", classes: Sequence[str] = ()) -> list[Any]:
    return [label, list(classes), [["custom-style", style]] if style else []]


def text(words: str) -> list[Element]:
    """Returns text with its spaces collapsed, as a browser collapses them."""
    spaced = legal(re.sub(r"[ \t\n\r\f]+", " ", words))
    return [element("Str", spaced)] if spaced else []


def raw(xml: str) -> Element:
    return element("RawInline", "openxml", xml)


def bookmark(label: str) -> Element:
    return element("Span", attributes(label), [])


def paragraph(inlines: Sequence[Element], style: str = "") -> Element:
    plain = element("Para", list(inlines))
    return element("Div", attributes(style=style), [plain]) if style else plain


def is_block(part: Element) -> bool:
    return part["t"] in _BLOCKS


def is_bookmark(part: Element) -> bool:
    return part["t"] == "Span" and not part["c"][1]


def wrapped(parts: Iterable[Element], wrap: Callable[[list[Element]], Element]) -> list[Element]:
    """Wraps each run of inline elements, and leaves the blocks between them."""
    result: list[Element] = []
    for are_blocks, group in groupby(parts, is_block):
        run = list(group)
        result += run if are_blocks else [wrap(run)]
    return result


def blocks(parts: Iterable[Element], style: str = "") -> list[Element]:
    """Makes a paragraph of each run of inline elements that shows something."""
    result: list[Element] = []
    for are_blocks, group in groupby(parts, is_block):
        run = list(group)
        if are_blocks:
            result += run
        elif all(map(is_bookmark, inlines := trimmed(run))):
            # Word allows a bookmark between paragraphs, so it needs no empty one.
            result += [element("Div", mark["c"][0], []) for mark in inlines]
        else:
            result.append(paragraph(inlines, style))
    return result


def trimmed(inlines: Iterable[Element]) -> list[Element]:
    """Drops the spaces at the ends of a line, and one that follows another."""
    kept: list[Element] = []
    follows_space = True
    for part in inlines:
        if part["t"] != "Str":
            kept.append(part)
            follows_space = follows_space if is_bookmark(part) else part["t"] == "LineBreak"
        elif words := part["c"].lstrip(" ") if follows_space else part["c"]:
            kept.append(element("Str", words))
            follows_space = words.endswith(" ")
    if kept and kept[-1]["t"] == "Str":
        kept[-1:] = text(kept[-1]["c"].rstrip(" "))
    return kept


def joined(parts: Iterable[Sequence[Element]], separator: str) -> Iterator[Element]:
    for index, part in enumerate(parts):
        yield from [*text(separator if index else ""), *part]
