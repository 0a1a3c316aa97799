"""An assignment, from top to bottom: read the roster, run the page, print, check, publish."""

import platform
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from statpress.assign import exam, summary
from statpress.assign.folder import LIBRARIES, AssignmentFolder, AssignmentRecord
from statpress.assign.handout import Handout, opened
from statpress.assign.jobs import first_run, render_all
from statpress.assign.keys import KEY, Keys, read_keys
from statpress.assign.link_targets import link_targets
from statpress.assign.pack import moodle_zip
from statpress.assign.render import KEYS, PAPERS, PaperRenderer, StudentFiles, Surroundings
from statpress.assign.roster import Student, read_roster
from statpress.build.options import BuildOptions
from statpress.build.page_ids import draws, namesakes, shared_draws
from statpress.build.page_job import Job
from statpress.datasets.remote.download_store import sha256_of
from statpress.document.document import Document
from statpress.document.nodes import plain_text
from statpress.errors import BuildError, ErrorList, SourceLocation, StatpressError, suggest
from statpress.exhibits.extras import formula_notes
from statpress.exhibits.numbers import counted
from statpress.support.archives import wheel, wheel_name
from statpress.support.atomic import writing
from statpress.support.cache import code_version
from statpress.support.processes import Progress
from statpress.writers.ipynb.personal import mark_carried, needs_wheel_beside

PACK = "moodle-papers.zip"


def assign(
    name: str,
    roster: Path | int,
    id_column: str | None,
    force: bool,
    options: BuildOptions,
    progress: Progress,
    pack: bool = False,
) -> str:
    """Writes each student's paper and key, and returns a summary. An error changes no file.

    A number in place of the roster asks for so many versions of an exam.
    """
    is_exam, formats = isinstance(roster, int), options.formats or ("pdf",)
    students = exam.versions(roster) if isinstance(roster, int) else read_roster(roster, id_column)
    if pack and not all(student.participant for student in students):
        hint = "in the assignment's settings, allow the offline grading worksheet, and download it"
        raise StatpressError("--pack moodle needs Moodle's grading worksheet as the roster", hint)

    with opened(name, options) as handout, _staging_folder() as staging:
        course = handout.course
        folder = AssignmentFolder.for_page(handout.page, course, options.output, force=force)
        was_exam = _has_an_exam(folder.path)
        if not force and (folder.path / KEY).exists() and was_exam != is_exam:
            whose = "an exam's versions" if was_exam else "a roster's papers"
            cause = f"this folder has the keys of {whose}, which would be lost"
            location = SourceLocation(str(folder.path))
            raise StatpressError(cause, "choose another with --output", location)

        def jobs(student: Student) -> list[Job]:
            paper, key = (handout.job(student, solutions=shown) for shown in (False, True))
            if "ipynb" in formats:
                mark_carried(paper.page, key.page)
            return [paper, key]

        first = handout.job(students[0], solutions=True)
        sample = checked_first_run(first, options)
        surroundings = Surroundings(course, handout.now, link_targets(handout, sample, options))
        renderer = PaperRenderer(surroundings, formats, staging, is_exam)
        at_once = 1 if sample.written else options.jobs
        copies = render_all(jobs, students, renderer, at_once, progress)

        papers = {copy.student.id: copy.key for copy in copies}
        keys = Keys(papers, plain_text(sample.title), first.language, is_exam)
        tables = keys.files()
        if is_exam:
            tables[exam.KEY_SHEET] = exam.key_sheet(surroundings.site(solutions=True), sample, keys)
        if any(map(needs_wheel_beside, (staging / PAPERS).glob("*.ipynb"))):
            tables[wheel_name()] = wheel()
        record = folder.publish(
            copies, tables, _inputs(handout, first, sample), staging, force=force
        )

    # A zip from an earlier run may have other papers.
    outdated = [PACK, *([exam.KEY_SHEET] if was_exam and not is_exam else [])]
    folder.add({PACK: _packed(folder.path, record, keys)} if pack else {}, outdated)
    lines = list(_summary(copies, keys, record, first, folder.path))
    if wheel_name() in tables:
        lines.append(f"The notebooks use statpress, so hand out {wheel_name()} with them.")
    if pack:
        lines.append(f"In Moodle, give {PACK} to “Upload multiple feedback files in a zip”.")
    return "\n".join(lines)


def checked_first_run(job: Job, options: BuildOptions) -> Document:
    """Runs one key, and checks that it used the data given and that no page shares its draws."""
    sample = first_run(job)
    used = {use.name for use in sample.data}
    for name in job.course.replaced_data.keys() - used - job.course.data_names():
        cause = f"{job.page.name} reads no data set {name!r}"
        raise StatpressError(cause, suggest(name, sorted(used)), SourceLocation("--data"))
    documents = [sample]
    for path in namesakes(sample.page, job.course) if draws(sample) else ():
        # A page that can't run can't be assigned either.
        with suppress(StatpressError, BuildError):
            other = Handout.read(job.course, path, replace(options, params={}))
            documents.append(first_run(other.job(Student(job.draw.student), solutions=True)))
    ErrorList(shared_draws(documents)).raise_if_any()
    return sample


@contextmanager
def _staging_folder() -> Iterator[Path]:
    """Makes a folder where files wait until every student's are known to be good."""
    with ExitStack() as stack:
        with writing("the papers", Path(tempfile.tempdir or "the temporary folder")):
            staging = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="statpress-")))
            for name in (PAPERS, KEYS):
                (staging / name).mkdir()
        yield staging


def _has_an_exam(folder: Path) -> bool:
    with suppress(StatpressError):
        return read_keys(folder).is_exam
    return False


def _packed(folder: Path, record: AssignmentRecord, keys: Keys) -> bytes:
    return moodle_zip(
        (paper, path.name, (folder / path).read_bytes())
        for id, paper in keys.papers.items()
        for path in map(Path, record.students[id].files)
        if path.parent == Path(PAPERS) and (folder / path).is_file()
    )


def _inputs(handout: Handout, key: Job, sample: Document) -> dict[str, Any]:
    """Lists what it takes to make the same papers again."""
    root = key.course.root
    files = sorted(
        {key.page.name, *handout.page.source_locations(), *(sample.read - sample.written)}
    )
    return {
        "seed": str(key.draw.seed),
        "page id": key.draw.page,
        "profile": key.course.profile,
        "params": repr(key.params),
        "statpress": f"{version('statpress')} ({code_version(('.',), ())[:12]})",
        "python": platform.python_version(),
        **{library: version(library) for library in LIBRARIES},
        **{f"data set {use.name}": use.sha256 for use in sample.data},
        **{name: sha256_of(root / name) for name in files if (root / name).is_file()},
    }


def _summary(
    copies: Sequence[StudentFiles], keys: Keys, record: AssignmentRecord, key: Job, path: Path
) -> Iterator[str]:
    noun = "version" if keys.is_exam else "paper"
    yield from (f"note: {notice}" for notice in formula_notes(KEY, keys.table("value")))
    yield from summary.notes([copy.notices for copy in copies], noun)
    if not key.draw.seed:
        yield "note: course.toml has no `seed`, so anyone with the page can work out every paper"
    if len(totals := sorted({round(copy.key.worth, 6) for copy in copies})) > 1:
        yield f"note: the {noun}s are worth from {totals[0]:g} to {totals[-1]:g} points"
    yield f"Wrote {counted(len(copies), noun)}, with keys and {KEY}: {path}"
    yield from summary.spread(keys)
    if rejected := sum(copy.attempt for copy in copies):
        most = max(copy.attempt for copy in copies)
        yield f"The page rejected {counted(rejected, 'draw')}, at most {most} for one {noun}."
    yield from summary.identical(copies)
    if kept := sum(bool(record.students[copy.student.id].kept) for copy in copies):
        yield (
            f"Kept {counted(kept, 'paper')} that an earlier statpress made from the same page "
            "and draws. --force would typeset them again."
        )
    if left := sorted(record.students.keys() - {copy.student.id for copy in copies}):
        yield f"Not on this roster or in {KEY}, but their files are kept: {summary.some(left)}."
