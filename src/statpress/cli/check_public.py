"""`statpress check-public`: finds what a public repository would give away."""

from collections.abc import Iterator, Sequence

from statpress.build.options import BuildOptions
from statpress.course.folder import load_course
from statpress.course.settings import FILE
from statpress.document.edition import Edition
from statpress.document.nodes import Div, walk
from statpress.document.page import Page
from statpress.errors import ErrorList, SourceLocation, StatpressError
from statpress.exhibits.numbers import counted
from statpress.readers.pages import read_pages


def check_public(options: BuildOptions) -> str:
    """Raises an error unless the course is fit for a public repository. No page is run."""
    course = load_course(options.course, options.profile)
    if course.settings.public_solutions:
        return f"{FILE} says that the sources may be public, solutions included."
    errors = ErrorList()
    pages = read_pages(course, errors)
    errors.raise_if_any()
    if withheld := list(_withheld(Edition(course, options.moment()), pages)):
        raise StatpressError(
            "anyone can read in a public repository what this course withholds from its site",
            f"make the repository private; or, if you intend this, put `public-solutions = true`"
            f" at the top of {FILE}",
            SourceLocation(FILE),
            "\n".join(withheld),
        )
    return "The course withholds nothing, so its sources can be public."


def _withheld(edition: Edition, pages: Sequence[Page]) -> Iterator[str]:
    yield from (f"{name} is left out by the settings" for name in edition.course.project.excluded)
    for page in pages:
        if not edition.includes(page):
            yield f"{page.name} is {'a draft' if page.front.draft else 'not yet released'}"
        elif (cut := edition.cut(page)).withheld:
            yield f"{page.name} has {counted(cut.withheld.total(), 'withheld solution')}"
        elif _content(cut) < _content(page):
            yield f"{page.name} has content that only another profile shows"


def _content(page: Page) -> int:
    return sum(not isinstance(node, Div) for node, _ in walk(page.body))
