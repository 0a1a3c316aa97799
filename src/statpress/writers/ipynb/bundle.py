"""Gathers the files and parameters that a notebook needs, if its author lets it have them."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from statpress.course.folder import PAGE_SUFFIXES, RECORD, Course
from statpress.course.settings import FILE
from statpress.datasets.options import SPREADSHEET_SUFFIXES
from statpress.datasets.source import DataSource
from statpress.document.document import Document
from statpress.document.nodes import Cell, Choice
from statpress.document.page import Page
from statpress.errors import SourceLocation, StatpressError
from statpress.writers.ipynb import parameters, sharing

# Blank lines, comments and docstrings.
_NOT_CODE = re.compile(rb'#[^\n]*|""".*?"""', re.S)


@dataclass(frozen=True)
class Bundle:
    """What goes with a notebook.

    `files` are by their path from the notebook; `data` says how `sp.data` reads each table.
    """

    files: dict[str, bytes]
    data: dict[str, dict[str, Any]]
    params: dict[str, Any]


def bundle(
    course: Course, document: Document, code: Sequence[str], *, private: bool, withholds: bool
) -> Bundle:
    """Gathers what the cells in `code` need, or raises an error that lists what isn't shared.

    A `private` notebook is the instructor's, and may hold anything.
    `withholds` says that the site withholds something, on any page.
    """
    page, files, data = document.page, {}, {}
    # For each file, the names by which `share` may list it.
    names: dict[str, list[str]] = {}
    tables = {use.name: course.data_file(use.name) for use in document.data}
    for use in document.data:
        entry = course.settings.data.get(use.name, DataSource())
        if entry.token_env:
            raise StatpressError(
                f"the notebook would publish all of {use.name!r}, which takes a token to fetch",
                f"put `share: {sharing.NO_NOTEBOOK}` in the page's front matter",
                SourceLocation(page.name),
            )
        name = course.name_of(tables[use.name])
        if _is_publishable(course, name):
            names.setdefault(name, [name]).append(use.name)
        else:
            stem = re.sub(r"[^\w-]", "-", use.name)
            name = f"data/copies/{stem}-{use.sha256[:8]}{tables[use.name].suffix}"
            names[name] = [use.name]
        files[name] = tables[use.name].read_bytes()
        options, usual = entry.read_options(), DataSource().read_options()
        data[use.name] = {"path": name} | {k: v for k, v in options.items() if v != usual[k]}

    for name in sorted(document.read - document.written):
        path = course.root / name
        if _is_publishable(course, name) and path.is_file():
            files[name] = path.read_bytes()
            if path.name == "__init__.py" and not _NOT_CODE.sub(b"", files[name]).strip():
                files[name] = b""
            else:
                names.setdefault(name, [name])
        elif path.is_file() and path not in tables.values() and not name.startswith(".statpress/"):
            cause = f"the notebook is without {name}, which its code reads but mustn't be published"
            hint = "move what the code needs into a file of its own in data/"
            document.notices.append(StatpressError(cause, hint, SourceLocation(page.name)))

    paths = list(parameters.named_paths(code))
    needs = _needs_of_code(document, paths)
    offered = {_lines(content) for content in document.files.values()} if names else set()
    for name, choices in names.items():
        is_shared = any(sharing.is_shared(course, page, choice) for choice in choices)
        if not is_shared and _lines(files[name]) not in offered:
            is_module = name.endswith(".py")
            needs[choices[0]] = "every line of the module" if is_module else "the whole file"
    needs = {
        name: what for name, what in needs.items() if not sharing.is_shared(course, page, name)
    }
    choice = _computed_choice(document)
    if choice and any(hidden_cells(page)) and sharing.HIDDEN_CELLS not in page.front.share:
        needs[sharing.HIDDEN_CELLS] = (
            f"code that may compute a choice's options, at {choice.location}; "
            "only the page itself can share that"
        )
    if needs and not private:
        raise sharing.unshared_error(course, page, needs)

    if withholds:
        modules = [files[name].decode(errors="replace") for name in files if name.endswith(".py")]
        _check_workbooks(document, files, "\n".join([*code, repr(data), *modules]))
    return Bundle(files, data, parameters.select(document.params, paths))


def _needs_of_code(document: Document, paths: Sequence[parameters.KeyPath]) -> dict[str, str]:
    needs = {}
    if hidden := [str(cell.location) for cell in hidden_cells(document.page)]:
        needs[sharing.HIDDEN_CELLS] = f"the code at {', '.join(hidden)}"
    if any(parameters.reaches_all(document.params, path) for path in paths):
        named = {path[0] for path in paths if path}
        if unnamed := [str(name) for name in document.params if name not in named]:
            needs[sharing.ALL_PARAMS] = f"{', '.join(unnamed)}, since `params` is used as a whole"
    return needs


def _computed_choice(document: Document) -> Choice | None:
    """Returns a withheld choice whose right option a hidden cell's code might give away."""
    withheld = (choice for choice in document.find(Choice) if not choice.answer)
    return next((choice for choice in withheld if choice.is_computed), None)


def hidden_cells(page: Page) -> Iterator[Cell]:
    """Yields the cells whose code is in the notebook but not on the page."""
    for cell in page.cells():
        if cell.code and page.is_live(cell) and not cell.options.shows_code:
            yield cell


def _lines(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").rstrip(b"\n")


def _is_publishable(course: Course, name: str) -> bool:
    """Whether a file may ever be published.

    Settings hold the seed; pages, keys and built sites hold solutions; dot files hold tokens.
    """
    for path in (course.root / name, (course.root / name).resolve()):
        if not path.is_relative_to(course.root):
            return False
        parts = path.relative_to(course.root).parts
        is_source = path.name == FILE or path.suffix.lower() in PAGE_SUFFIXES
        is_built = any((folder / RECORD).exists() for folder in path.parents[: len(parts) - 1])
        if is_source or is_built or parts[0] == "assignments" or any(p[0] == "." for p in parts):
            return False
    return True


def _check_workbooks(document: Document, files: Mapping[str, bytes], code: str) -> None:
    """Refuses a workbook that has a sheet which the page doesn't read."""
    workbooks = [name for name in files if Path(name).suffix.lower() in SPREADSHEET_SUFFIXES]
    if not workbooks:
        return
    from python_calamine import CalamineError, CalamineWorkbook

    for name in workbooks:
        try:
            sheets = CalamineWorkbook.from_filelike(io.BytesIO(files[name])).sheet_names
        except CalamineError:
            continue
        unnamed = [sheet for sheet in sheets if not _is_quoted(sheet, code)]
        # Code that names no sheet reads the first.
        for sheet in unnamed[1:] if unnamed == sheets else unnamed:
            raise StatpressError(
                f"the notebook would carry {name}, whose sheet {sheet!r} may be meant as a secret",
                "move that sheet to a file of its own; or if the page reads it, do so by name",
                SourceLocation(document.page.name),
            )


def _is_quoted(name: str, code: str) -> bool:
    return f'"{name}"' in code or f"'{name}'" in code
