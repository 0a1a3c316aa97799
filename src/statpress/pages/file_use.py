"""The files that a page's code opens. Those that a library opens in C go unseen."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import statpress
from statpress.course.folder import Course
from statpress.pages.document import Document, Element

_OURS = Path(statpress.__file__).parent


def watch_files(course: Course, read: set[str], written: set[str]) -> None:
    """`read` gets the course's own files and listed folders; `written` gets others' too."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir"):
            return
        given = arguments[0] or "."
        if not isinstance(given, str | Path):
            return
        path = Path(os.path.abspath(given))  # noqa: PTH100
        flags = arguments[2] if event == "open" else 0
        is_writing = flags & (os.O_WRONLY | os.O_RDWR)
        if not is_authors(path, course.root):
            # A temporary file, a log or a device can't be mistaken for another run's.
            if is_writing and not flags & (os.O_EXCL | os.O_APPEND) and given != os.devnull:
                written.add(str(path))
        elif is_writing:
            written.add(course.name_of(path))
        elif event == "open" or "importlib" not in sys._getframe(1).f_code.co_filename:
            read.add(course.name_of(path))

    sys.addaudithook(note)


def is_authors(path: Path, root: Path) -> bool:
    """In the course, and not in an environment or a statpress that happens to lie there too."""
    installed = "site-packages" in path.parts or path.is_relative_to(_OURS)
    return path.is_relative_to(root) and not installed


def made_and_shown(document: Document, root: Path) -> Iterator[tuple[str, bytes]]:
    """Taken when the page ends, since the next run may write the same files again."""
    parts = (part for part, _ in document.walk()) if document.written else ()
    shown = {
        PurePosixPath(unquote(address.partition("#")[0])).name
        for part in parts
        if isinstance(part, Element)
        for address in part.attrs.values()
    }
    for name in sorted(document.written):
        if Path(name).name in shown and (root / name).is_file():
            yield name, (root / name).read_bytes()


def entangled(pages: Sequence[str], ran: Mapping[str, Document]) -> list[str]:
    """The pages that share a file which one of them writes, with writers before readers.

    Those that failed come last, since they may have been too early for such a file.
    """
    writers = {name: document.written for name, document in ran.items() if document.written}
    involved = set(pages) - ran.keys() if writers else set()
    needs: dict[str, set[str]] = {}
    for name, document in ran.items():
        used = document.read | document.made.keys()
        if sources := {other for other in writers if other != name and writers[other] & used}:
            involved |= {name, *sources}
            needs[name] = {other for other in sources if writers[other] & used - document.written}

    waiting, order = [name for name in pages if name in involved and name in ran], []
    while waiting:
        # In a circle of needs, the first page goes first.
        free = (name for name in waiting if needs.get(name, set()).isdisjoint(waiting))
        order.append(next(free, waiting[0]))
        waiting.remove(order[-1])
    return order + [name for name in pages if name in involved and name not in ran]
