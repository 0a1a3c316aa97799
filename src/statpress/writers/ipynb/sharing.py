"""The `share` setting: what a notebook may carry beyond what its page shows."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from statpress.course.folder import SOURCE_FOLDERS, Course
from statpress.document.page import Page
from statpress.errors import ErrorList, SourceLocation, StatpressError, suggest

HIDDEN_CELLS = "hidden-cells"
ALL_PARAMS = "all-params"
NOTEBOOK, NO_NOTEBOOK = "notebook", "no-notebook"


def check_entries(course: Course, entries: Sequence[str], location: SourceLocation) -> None:
    """Raises an error for each entry that names no keyword, data set, file or folder."""
    errors = ErrorList()
    for entry in entries:
        names = [HIDDEN_CELLS, ALL_PARAMS, NOTEBOOK, NO_NOTEBOOK, *sorted(course.data_names())]
        is_path = _path(entry).parts and (course.root / entry).exists()
        if entry not in names and entry not in course.replaced_data and not is_path:
            for folder in SOURCE_FOLDERS:
                names += map(course.name_of, sorted((course.root / folder).glob("**/[!._]*.*")))
            cause = f"`share` lists {entry!r}, which is no file, folder or data set of the course"
            errors.append(StatpressError(cause, suggest(entry, names), location))
    errors.raise_if_any()


def has_notebook(course: Course, page: Page) -> bool:
    """Whether a page gets a notebook. Its own word outranks the course's."""
    is_wanted = NOTEBOOK in page.front.share or NO_NOTEBOOK not in course.settings.share
    return is_wanted and NO_NOTEBOOK not in page.front.share


def is_shared(course: Course, page: Page, name: str) -> bool:
    """Whether the page or the course lists this name, or a folder that it lies in."""
    entries = map(_path, [*course.settings.share, *page.front.share])
    return any(entry.parts and PurePosixPath(name).is_relative_to(entry) for entry in entries)


def unshared_error(course: Course, page: Page, needs: Mapping[str, str]) -> StatpressError:
    """Returns the error that lists what `share` lacks, and what each entry would give away."""
    quoted = [
        name if re.fullmatch(r"[A-Za-z][\w./-]*", name) else json.dumps(name, ensure_ascii=False)
        for name in [*page.front.share, *needs]
    ]
    for_course = json.dumps([*course.settings.share, *needs], ensure_ascii=False)
    return StatpressError(
        "this page's notebook would publish what the page doesn't show",
        f"if students may have all this, put `share: [{', '.join(quoted)}]` in the page's front"
        f" matter, or `share = {for_course}` at the top of course.toml;"
        f" if not, put `share: {NO_NOTEBOOK}` in the page",
        page.front_locations["share"] if page.front.share else SourceLocation(page.name),
        "\n".join(f"{name}: {what}" for name, what in needs.items()),
    )


def _path(entry: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", entry))
