"""Reads a course's source files into Pages."""

from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath
from typing import Any

from statpress.course import imported_settings
from statpress.course.folder import Course
from statpress.course.myst_project import tex_macros
from statpress.course.project import nested
from statpress.course.schema import SettingsText, merged
from statpress.course.text import read_text
from statpress.document.nodes import FormatSpecific, Image, Maths, Paragraph
from statpress.document.page import DeckSettings, FrontMatter, Page
from statpress.errors import ErrorList, SourceLocation, StatpressError, did_you_mean
from statpress.maths.mathml import tex_definition
from statpress.readers.front_matter import (
    inherited_settings,
    parse_front_matter,
    parse_mapping,
    split_front_matter,
)
from statpress.readers.markdown.dialects import DIALECTS, Dialect
from statpress.readers.markdown.directives import is_directive
from statpress.readers.markdown.reader import MarkdownReader
from statpress.readers.markdown.rules.myst import MYST_SIGNS
from statpress.readers.notebook import Notebook
from statpress.readers.slides import (
    check_slide_settings,
    take_deck_settings,
    withhold_hidden_slides,
)
from statpress.readers.stored_output_filter import withhold_stored_outputs
from statpress.readers.visibility import Visibility


def read_page(course: Course, path: Path, errors: ErrorList, drafts: bool = False) -> Page:
    """Reads a page as far as its errors allow. Raises one only if none of it can be read.

    A draft is left empty unless `drafts` are wanted, so a half-written one stops nothing.
    """
    name, suffix = course.name_of(path), path.suffix.lower()[1:]
    text = read_text(course.own_file(path, SourceLocation(name)), name)
    notebook = Notebook(text, name) if suffix == "ipynb" else None
    origin, source = (
        (notebook.take_front_matter(), None) if notebook else split_front_matter(text, name)
    )
    found, raw = ErrorList(), dict[str, Any]()
    with found.collecting():
        raw = parse_mapping(origin)
    dialect = choose_dialect(course, suffix, notebook.prose if notebook else text, raw)
    settings = merged(inherited_settings(course, path), raw)
    reader = _reader(course, path, dialect, settings, found)
    front, deck = FrontMatter(), None
    if reader.visibility.deck:
        deck = take_deck_settings(course.project.metadata, settings, origin, found)
    elif not dialect.is_imported:
        _check_format(settings, origin, found)
    with found.collecting():
        front = parse_front_matter(
            settings, origin, course, reader.visibility, reader.notices, found
        )
    reader.cells.defaults = front.cells
    reader.runnable = all(error.fallback and dialect.is_imported for error in found)
    if not course.executes:
        front = replace(front, execute=False)
    elif notebook and front.execute is None and course.settings.execute_notebooks:
        front = replace(front, execute=notebook.language == "python")

    if drafts or not front.draft:
        if definitions := _definitions(settings):
            maths = Maths([definitions], display=False, location=origin.location)
            reader.add(Paragraph(children=[maths], location=origin.location))
        if deck and (deck.footer or deck.logo):
            reader.add(_footer(deck, reader, origin))
        if notebook:
            notebook.feed(reader, execute=bool(front.execute))
        elif source:
            reader.feed(source.text, source.location)
    body = reader.finish()
    if deck:
        check_slide_settings(body, found)
        withhold_hidden_slides(body, deck, found)
    withhold_stored_outputs(body)

    locations = {field.name: origin.find((field.name,)) for field in fields(FrontMatter)}
    folder = course.handouts if path.is_relative_to(course.handouts) else path.parent
    title, description = (
        reader.inline(getattr(front, k), locations[k]) for k in ("title", "description")
    )
    notices = reader.notices + (found.take_tolerable() if dialect.is_imported else [])
    errors += found
    return Page(
        path,
        name,
        str(PurePosixPath(name).relative_to(course.name_of(folder)).with_suffix(".html")),
        "qmd" if suffix == "md" and not dialect.has_jinja else suffix,
        front,
        title,
        description,
        body,
        locations,
        reader.links,
        notebook.attachments if notebook else {},
        notices,
        reader.runnable,
        is_imported=dialect.is_imported,
        evaluates=course.executes
        and (dialect.has_jinja or bool(front.execute) or (front.execute is None and not notebook)),
        deck=deck,
    )


def read_pages(
    course: Course,
    errors: ErrorList,
    drafts: bool = False,
    read: Callable[[Course, Path, ErrorList, bool], Page] = read_page,
) -> list[Page]:
    files = course.page_files()
    if not files:
        folder = course.name_of(course.handouts)
        hint = f"write one as {folder}/NAME.md, .qmd or .ipynb, or set `pages` in course.toml"
        raise StatpressError("this course has no pages", hint, SourceLocation(folder))
    pages: dict[str, Page] = {}
    for path in files:
        with errors.collecting():
            page = read(course, path, errors, drafts)
            # Addresses that differ only in case are one file on Windows and macOS.
            other = pages.setdefault(page.url.casefold(), page)
            if other is not page:
                cause = f"this page and {other.name} would both be {page.url}"
                raise StatpressError(cause, "rename one of them", SourceLocation(page.name))
    return list(pages.values())


def choose_dialect(course: Course, suffix: str, text: str, front: dict[str, Any]) -> Dialect:
    """Chooses by the file's suffix, course.toml, the project, and what the file holds."""
    tool = course.settings.markdown or ("myst" if course.project.tool == "myst" else "")
    is_jupytext = not front.keys().isdisjoint(["jupytext", "kernelspec"])
    if suffix == "md" and tool != "statpress" and (tool or is_jupytext):
        suffix = "qmd" if tool == "quarto" else "myst"
    dialect = DIALECTS[suffix]
    if course.project.tool == "quarto" and suffix == "ipynb":
        return replace(dialect, may_be_myst=False, has_bare_tex=True)
    names = MYST_SIGNS.findall(text) if dialect.may_be_myst else []
    if dialect.may_be_myst and (tool == "myst" or any(not n or is_directive(n) for n in names)):
        return replace(
            dialect, is_imported=True, has_myst=True, has_comments=True, may_be_myst=False
        )
    return dialect


def _reader(
    course: Course, path: Path, dialect: Dialect, settings: dict[str, Any], errors: ErrorList
) -> MarkdownReader:
    project, filters = course.project, imported_settings.everywhere(settings, "filters")
    metadata = merged(project.metadata, settings)
    visibility = Visibility(
        project.classes.with_filters(filters, [path.parent, course.root / project.folder]),
        course.profile_states(),
        course.profiles,
        metadata,
        imported_settings.deck_format(settings.get("format") or metadata.get("format")),
        dialect.is_imported,
    )
    own = nested(settings, ("myst", "substitutions")) or settings.get("substitutions")
    variables = project.variables | (own if isinstance(own, dict) else {})
    return MarkdownReader(
        dialect, errors, course=course, visibility=visibility, variables=variables
    )


def _check_format(settings: dict[str, Any], origin: SettingsText, errors: ErrorList) -> None:
    """Refuses a misspelt `slides`, which would quietly give an ordinary page."""
    chosen = imported_settings.page_format(settings.get("format"))
    if hint := did_you_mean(chosen, imported_settings.DECKS):
        errors.append(
            StatpressError(f"there is no format {chosen!r}", hint, origin.find(("format",)))
        )


def _footer(deck: DeckSettings, reader: MarkdownReader, origin: SettingsText) -> FormatSpecific:
    """Returns what stands at the foot of every slide."""
    location = origin.find(("footer",))
    footer = FormatSpecific(frozenset(["slides"]), location=location)
    footer.children = reader.inline(deck.footer, location)
    if deck.logo:
        logo = {"src": deck.logo, "class": "logo"}
        footer.children.append(Image(attributes=logo, location=origin.find(("logo",))))
    return footer


def _definitions(settings: dict[str, Any]) -> str:
    """Returns the TeX commands that a page's settings define."""
    macros = (tex_definition(*pair) for pair in tex_macros(settings.get("math")).items())
    return "".join([imported_settings.tex_definitions(settings), *macros])
