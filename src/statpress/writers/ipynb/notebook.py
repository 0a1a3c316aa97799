"""Writes each page's notebook, and a zip of it with the files that it needs."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from statpress.document.document import Document
from statpress.errors import ErrorList
from statpress.support.archives import wheel, wheel_name, zipped
from statpress.writers.ipynb import sharing
from statpress.writers.ipynb.bundle import Bundle, bundle
from statpress.writers.ipynb.cells import Json, code_cell, code_of, page_cells
from statpress.writers.ipynb.setup_cell import Setup
from statpress.writers.site import Site, SiteFile

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def write_notebooks(site: Site) -> Iterator[SiteFile]:
    """Yields each notebook and zip, then raises every page's errors."""
    course, errors = site.course, ErrorList()
    pages = [document.page for document in site.documents]
    has_absent_pages = bool(course.absent_pages([page.path for page in pages]))
    withholds = has_absent_pages or any(page.withheld for page in pages)
    with errors.collecting():
        sharing.check_entries(course, course.settings.share, course.origin.find(("share",)))
    for document, page in zip(site.documents, pages, strict=True):
        with errors.collecting():
            sharing.check_entries(course, page.front.share, page.front_locations["share"])
            if sharing.has_notebook(course, page):
                yield from _notebook_files(site, document, withholds)
    errors.raise_if_any()


def _notebook_files(site: Site, document: Document, withholds: bool) -> Iterator[SiteFile]:
    """The page links to the notebook if that can run alone, and otherwise to its zip."""
    cells = page_cells(site, document)
    code, private = code_of(cells), bool(site.edition.solutions)
    carried = Bundle({}, {}, {})
    if code:
        carried = bundle(site.course, document, code, private=private, withholds=withholds)
    setup = setup_for(site, document, code, carried)
    notebook, files = notebook_bytes(cells, setup), carried.files
    if setup.uses_statpress and setup.wheel:
        yield SiteFile(wheel_name(), wheel())
    elif setup.uses_statpress:
        files = files | {wheel_name(): wheel()}

    address = PurePosixPath(document.page.url).with_suffix(".ipynb")
    words, url, runs_alone = site.words(document), document.page.url, setup.archive or not files
    yield SiteFile(str(address), notebook, url if runs_alone else "", words["notebook"])
    if files:
        members = ({address.name: notebook} | files).items()
        archive = zipped((f"{address.stem}/{name}", content) for name, content in members)
        title = f"{words['notebook']} (zip)"
        yield SiteFile(str(address.with_suffix(".zip")), archive, "" if runs_alone else url, title)


def setup_for(site: Site, document: Document, code: Sequence[str], carried: Bundle) -> Setup:
    written = [PurePosixPath(name) for name in document.written if not Path(name).is_absolute()]
    archive = str(PurePosixPath(document.page.url).with_suffix(".zip"))
    # The published site has none of the files that only the instructor's edition needs.
    is_published = not site.edition.solutions
    return Setup(
        code,
        carried,
        document.streams,
        site.absolute(archive) if is_published else "",
        site.absolute(wheel_name()) if is_published else "",
        working_folder=site.course.name_of(site.course.working_folder(document.page.path)),
        folders=sorted({str(path.parent) for path in written}),
    )


def notebook_bytes(cells: list[Json], setup: Setup) -> bytes:
    if setup.code and (source := setup.source()):
        first = code_cell(source) | {"metadata": {"jupyter": {"source_hidden": True}}}
        cells = [cells[0], first, *cells[1:]]
    cells = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, start=1)]
    content = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return (json.dumps(content, ensure_ascii=False, indent=1) + "\n").encode()
