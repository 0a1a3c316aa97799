"""Which writers a build calls. Each is imported only if its format is wanted."""

from collections.abc import Iterator

from statpress.course.folder import RECORD
from statpress.errors import Place, StatpressError
from statpress.writers.record import record
from statpress.writers.site import Site
from statpress.writers.website import Link, standalone_pages, website

File = tuple[str, bytes]


def write_site(site: Site) -> dict[str, bytes]:
    """Every file of the site, by its address."""
    files: dict[str, bytes] = {}
    taken: set[str] = set()
    for name, content in _files(site):
        if name.casefold() in taken and files.get(name) != content:
            hint = "rename the page that has this name"
            raise StatpressError("two things would be written to this file", hint, Place(name))
        files[name] = content
        taken.add(name.casefold())
    return files | {RECORD: record(site, sorted(files))}


def _files(site: Site) -> Iterator[File]:
    links: dict[str, list[Link]] = {}
    if "standalone" in site.formats:
        for document, name, content in standalone_pages(site):
            links.setdefault(document.page.url, []).append(
                Link(site.words(document)["standalone"], name)
            )
            yield name, content
    if "html" in site.formats:
        yield from website(site, links)
