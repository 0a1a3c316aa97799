"""Finds a solution that changes the rest of its page, by running the page without it too.

Nothing less would see into a library's objects and settings, a module's state or a closure.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import zip_longest

from statpress.build.compare import showing
from statpress.build.page_job import Job
from statpress.document.document import Document
from statpress.document.edition import Edition
from statpress.errors import SourceLocation, StatpressError

# Addresses, and ids in objects' HTML, depend on how many objects were made before.
_INCIDENTAL = re.compile(r"0x[0-9a-f]{6,}|<(script|style)\b.*?</\1>|<\w[^<>]*>", re.S)


def without_solutions(job: Job) -> Job | None:
    """The same run less its solutions, or None if no solution could change anything."""
    if not job.page.shows_solutions or not any(map(job.page.runs, job.page.cells())):
        return None
    page = Edition(job.course, datetime.now(UTC), solutions=False).cut(job.page)
    return replace(job, page=page) if page.withheld else None


def check_solutions(pair: Sequence[Document], run_again: Callable[[], Sequence[object]]) -> None:
    """Raises an error at the first thing that a page's runs with and without solutions differ in.

    A difference counts only if it comes again, since a page may print a timing.
    """
    first = _differences(pair)
    if not first:
        return
    again = [document for document in run_again() if isinstance(document, Document)]
    repeated = first.keys() & _differences(again).keys() if again[1:] else set()
    for difference, location in first.items():
        if difference in repeated:
            raise StatpressError(
                "a solution changes what the page shows at or after this line",
                "look for one that refits a model, or alters a module or a library's settings; "
                "give it a copy or a `with` block, or move that step out of it",
                location,
            )


def _differences(pair: Sequence[Document]) -> dict[object, SourceLocation]:
    found: dict[object, SourceLocation] = {}
    for index, items in enumerate(zip_longest(*map(showing, pair))):
        texts = tuple(item and _INCIDENTAL.sub("", item[0]) for item in items)
        if texts[0] != texts[1]:
            found[index, texts] = (items[0] or items[1])[1]
    return found
