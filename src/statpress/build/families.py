"""Turns a page that has `for-each` into a page for each value, and an index of them."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from statpress.course.data_entries import load_table
from statpress.course.folder import Course
from statpress.document.edition import Edition
from statpress.document.nodes import Content, Link, List, ListItem, Paragraph, Value, find
from statpress.document.page import Page, title_from_name
from statpress.errors import ErrorList, SourceLocation, StatpressError, suggest
from statpress.exhibits.numbers import listed
from statpress.exhibits.text import python_scalar, value_text

MOST_PAGES, LONGEST_STEM = 5000, 60
# A folder's own page, and Windows' devices.
_RESERVED = re.compile(r"|index|con|prn|aux|nul|(?:com|lpt)\d")
_FORMS = "write {region: [north, south]}, or {region: {data: sales, column: region}}"


def with_families(pages: Sequence[Page], edition: Edition, errors: ErrorList) -> list[Page]:
    """Returns the pages, with each family in the place of the page that describes it."""
    taken, expanded = {page.url.casefold(): page for page in pages}, []
    for page in pages:
        with errors.collecting():
            is_family = page.front.for_each and edition.includes(page)
            members = _members(page, edition.course) if is_family else []
            for member in members:
                if other := taken.get(member.url.casefold()):
                    cause = f"{member.name} and {other.name} would both be {member.url}"
                    raise StatpressError(cause, "rename one", page.front_locations["for_each"])
            expanded += [_index(page, members), *members] if members else [page]
    return expanded


def _members(page: Page, course: Course) -> list[Page]:
    location, (name, *others) = page.front_locations["for_each"], page.front.for_each
    if others:
        raise StatpressError("`for-each` takes one parameter", _FORMS, location)
    given = page.front.for_each[name]
    values = _column(course, given, location) if isinstance(given, dict) else given
    if not isinstance(values, list) or not all(
        isinstance(v, str | float | int | date) for v in values
    ):
        raise StatpressError("`for-each` needs a list of words, numbers or dates", _FORMS, location)
    by_text = {str(value): value for value in values}
    if not 0 < len(by_text) <= MOST_PAGES:
        cause = f"`for-each` has {len(by_text)} values, and takes from 1 to {MOST_PAGES}"
        raise StatpressError(cause, "", location)
    return [
        replace(
            page,
            name=f"{page.name}#{stem}",
            url=f"{page.url.removesuffix('.html')}/{stem}.html",
            front=replace(page.front, id=f"{page.id}: {text}"),
            title=page.title if _varies(page.title) else [*_title(page), f": {_shown(value)}"],
            family=page.url,
            own_params={name: value},
        )
        for (text, value), stem in zip(by_text.items(), _stems(list(by_text)), strict=True)
    ]


def _column(course: Course, source: dict[str, Any], location: SourceLocation) -> list[Any]:
    if source.keys() != {"data", "column"}:
        raise StatpressError("`for-each` needs both `data` and `column`", _FORMS, location)
    try:
        table, column = load_table(course, str(source["data"]), {})[0], str(source["column"])
    except StatpressError as error:
        raise replace(error, location=error.location or location) from None
    if column not in table:
        cause = f"the data set {source['data']!r} has no column {column!r}"
        raise StatpressError(cause, suggest(column, list(table)), location)
    if table[column].isna().any():
        cause = f"the column {column!r} has empty cells, whose rows would be on no page"
        raise StatpressError(cause, "fill them in, or list the values here", location)
    return [python_scalar(value) for value in table[column].drop_duplicates()]


def _stems(texts: Sequence[str]) -> list[str]:
    """Returns a safe name for each text. A hash tells apart those that would be alike."""

    stems = list(map(_plain_stem, texts))
    counts = Counter(stems)
    return [
        f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:8]}".lstrip("-")
        if _RESERVED.fullmatch(stem) or (counts[stem] > 1 and stem != text)
        else stem
        for text, stem in zip(texts, stems, strict=True)
    ]


def _plain_stem(text: str) -> str:
    letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    words = re.findall(r"[a-z0-9]+", letters.removesuffix(" 00:00:00"))
    return "-".join(words)[:LONGEST_STEM].strip("-")


def _lookalikes(members: Sequence[Page], location: SourceLocation) -> Iterator[StatpressError]:
    """Yields a note for values that may be one, typed in two ways."""
    groups: dict[str, list[str]] = {}
    for text in (str(value) for member in members for value in member.own_params.values()):
        groups.setdefault("".join(text.casefold().split()), []).append(repr(text))
    for texts in (texts for texts in groups.values() if texts[1:]):
        cause = f"{listed(texts)} differ only in capitals or spaces, and each gets a page"
        hint = "if they are one, mend the data; until then, both have new addresses"
        yield StatpressError(cause, hint, location)


def _index(page: Page, members: Sequence[Page]) -> Page:
    location, items = page.front_locations["for_each"], list[Content]()
    for member in members:
        href = str(PurePosixPath(member.url).relative_to(PurePosixPath(page.url).parent))
        words: list[Content] = [*map(_shown, member.own_params.values())]
        link = Link(attributes={"href": href}, children=words, location=location)
        items.append(ListItem(children=[Paragraph(children=[link])]))
    return replace(
        page,
        title=_title(page),
        description=[] if _varies(page.description) else page.description,
        body=[List(children=items, tight=True, location=location)],
        front=replace(page.front, nocite="", archive=False),
        deck=None,
        notices=[*page.notices, *_lookalikes(members, location)],
    )


def _title(page: Page) -> list[Content]:
    is_usable = page.title and not _varies(page.title)
    return page.title if is_usable else [title_from_name(page.path.stem)]


def _varies(content: list[Content]) -> bool:
    return any(find(content, Value))


def _shown(value: Any) -> str:
    return str(value) if isinstance(value, int) else value_text(value)
