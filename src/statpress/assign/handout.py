"""The page that is assigned, and the jobs that run it as a paper and as a key."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from statpress.assign.roster import Student
from statpress.build.options import BuildOptions
from statpress.build.page_job import Job
from statpress.course.context import Draw, StudentId
from statpress.course.feeds import with_feeds
from statpress.course.folder import Course, course_root, enclosing_course, load_course
from statpress.course.params import Params, check_declared, resolve
from statpress.course.schema import merged
from statpress.document.edition import Edition
from statpress.document.page import Page
from statpress.errors import ErrorList, SourceLocation, StatpressError, did_you_mean, suggest
from statpress.execute.written_files import WriteJournal
from statpress.readers.pages import read_page


def course_of(handout: str, options: BuildOptions) -> Path:
    """Returns the course that a page's path lies in, from any folder."""
    path = options.course / handout
    return enclosing_course(path.parent if path.is_file() else options.course)


def find_page(course: Course, handout: str, options: BuildOptions) -> Path:
    """Finds a page by its path, or by a name such as `week-1/quiz` or `quiz`."""
    pages = course.page_files()
    typed = (options.course / handout).resolve()
    names = {path: path.relative_to(course.handouts).with_suffix("").as_posix() for path in pages}
    wanted = Path(handout).as_posix()
    found = (
        [path for path in pages if path.resolve() == typed]
        or [p for p in pages if wanted in (names[p], names[p] + p.suffix, course.name_of(p))]
        or [path for path in pages if wanted in (path.stem, path.name)]
    )
    if len(found) > 1:
        cause = f"{handout!r} could be {' or '.join(map(course.name_of, found))}"
        raise StatpressError(cause, "give the page's path")
    if not found:
        stem = Path(handout).stem
        hint = did_you_mean(stem, (path.stem for path in pages)) or suggest(stem, names.values())
        raise StatpressError(f"the course has no page {handout!r}", hint)
    return found[0]


@dataclass(frozen=True)
class Handout:
    """A page as it was read, even if it is a draft or is not yet released."""

    course: Course
    page: Page
    params: Params
    now: datetime

    @classmethod
    def read(cls, course: Course, path: Path, options: BuildOptions) -> "Handout":
        errors = ErrorList()
        page = read_page(course, path, errors, drafts=True)
        errors.raise_if_any()
        declared = merged(course.settings.params, page.front.params)
        check_declared(options.params, [declared], SourceLocation("-P"))
        params = resolve(declared, merged(course.profile_params, options.params))
        return cls(course, page, params, options.moment())

    def job(self, student: Student, *, solutions: bool) -> Job:
        """Returns the run of a student's key, or of their paper."""
        # What a page shows only without its solutions is on the paper, and so is on the key too.
        edition = Edition(
            self.course, self.now, solutions, as_for_students=True, student=student.id
        )
        draw = Draw(self.course.settings.seed, self.page.id, StudentId(student.id, student.name))
        return Job(self.course, edition.cut(self.page), self.params, draw)


@contextmanager
def opened(name: str, options: BuildOptions) -> Iterator[Handout]:
    """Gives the page with its data fetched, and afterwards undoes what its runs wrote."""
    journal = WriteJournal(course_root(course_of(name, options)))
    with journal.from_clean():
        try:
            course = load_course(course_of(name, options), options.profile, options.data)
            path = find_page(course, name, options)
            yield Handout.read(with_feeds(course, options.offline, options.cache), path, options)
        finally:
            # A file that the page wrote holds the last student's draw.
            journal.reset()
