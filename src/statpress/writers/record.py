"""The build record: the files that a build wrote, and the results that its pages show."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from statpress.cache import fingerprint
from statpress.pages.document import Document, Figure, Printed, Tabular, plain_text
from statpress.writers.figures import frames_of
from statpress.writers.site import Site

VERSION = 1
Value = TypeVar("Value")


def record(site: Site, files: Sequence[str]) -> bytes:
    pages = {document.page.url: _results(document) for document in site.documents}
    content = {"statpress-record": VERSION, "files": files, "pages": pages}
    return json.dumps(content, ensure_ascii=False, indent=1).encode()


def _results(document: Document) -> dict[str, Any]:
    parts = [part for part, _ in document.walk()]
    return {
        "title": plain_text(document.title),
        "values": _named(document.values),
        "tables": _named(
            (part.label or "table", _rows(part))
            for part in parts
            if isinstance(part, Tabular) and part.content
        ),
        "figures": _named(
            (part.label or "figure", _likeness(part))
            for part in parts
            if isinstance(part, Figure) and part.content
        ),
        "printed": _named(("output", part.text) for part in parts if isinstance(part, Printed)),
        "data": {use.name: {"rows": use.rows, "sha256": use.sha256} for use in document.data},
    }


def _named(items: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """The second of a name becomes `name #2`."""
    seen: Counter[str] = Counter()
    named = {}
    for name, value in items:
        seen[name] += 1
        named[name if seen[name] == 1 else f"{name} #{seen[name]}"] = value
    return named


def _rows(table: Tabular) -> list[tuple[str, ...]]:
    assert table.content
    columns = [[f"{c.group} {c.heading}".strip(), *c.cells] for c in table.content.columns]
    return [*zip(*columns, strict=True), *((note,) for note in table.content.notes)]


def _likeness(figure: Figure) -> dict[str, str]:
    frames, shown = frames_of(figure)
    return {"alt": figure.alt or frames[shown].alt, "hash": fingerprint(figure.content)[:16]}
