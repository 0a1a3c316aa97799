"""An export, from top to bottom: run the page for each variant, write its questions, pack them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from statpress.assign import summary
from statpress.assign.folder import AssignmentFolder
from statpress.assign.handout import opened
from statpress.assign.jobs import render_all
from statpress.assign.keys import Keys, PaperKey
from statpress.assign.link_targets import link_targets
from statpress.assign.pipeline import checked_first_run
from statpress.assign.render import Surroundings
from statpress.assign.roster import Student
from statpress.build.compare import check_alike, showing
from statpress.build.options import BuildOptions
from statpress.build.page_job import Job
from statpress.document.document import Document
from statpress.document.nodes import plain_text
from statpress.document.questions import exercises, numbered_answers
from statpress.errors import SourceLocation, StatpressError
from statpress.exhibits.language import use_language
from statpress.exhibits.numbers import counted, plain
from statpress.support.processes import Progress
from statpress.writers.quiz import canvas, moodle

FILES = {"moodle": "moodle.xml", "canvas": "canvas.zip"}


class _Variant(NamedTuple):
    """`questions` is a cloze question for Moodle, or a list of items for Canvas."""

    questions: Any
    key: PaperKey
    notices: Sequence[str]


@dataclass(frozen=True)
class _VariantWriter:
    surroundings: Surroundings
    platform: str

    def __call__(self, variant: Student, attempt: int, documents: list[Document]) -> _Variant:
        *papers, key = documents
        for paper in papers:
            check_alike(showing(paper), showing(key))
        self.surroundings.link(key)
        if not (answers := numbered_answers(key.body)):
            cause = "this page has no answers, so there is nothing to ask"
            hint = "call answer() in a solution, or add a `::: choice` block"
            raise StatpressError(cause, hint, SourceLocation(key.page.name))
        for exercise in (part for outer in exercises(key.body) for part in outer.with_parts()):
            if not exercise.answers and not exercise.parts and exercise.div.kind == "exercise":
                cause = "this exercise has no answer(), so it gets no box and no points"
                key.notices.append(StatpressError(cause, "", exercise.div.location))
        site = self.surroundings.site(solutions=True)
        write = moodle.cloze if self.platform == "moodle" else canvas.items
        with use_language(site.language(key)):
            questions = write(site, key, f"{plain_text(key.title)}, {variant.id}")
        return _Variant(questions, PaperKey(answers), list(map(str, key.notices)))


def export(
    name: str,
    platform: str,
    count: int,
    output: Path | None,
    options: BuildOptions,
    progress: Progress,
) -> str:
    """Writes the file to import, and returns a summary."""
    variants = [Student(f"variant {number}") for number in range(1, count + 1)]
    with opened(name, options) as handout:
        course = handout.course
        if output:
            folder = AssignmentFolder.private(output.parent, course)
        else:
            folder = AssignmentFolder.for_page(handout.page, course, None, force=False)

        def jobs(variant: Student) -> list[Job]:
            # One run without the solutions shows whether they change the questions.
            editions = (False, True) if variant is variants[0] else (True,)
            return [handout.job(variant, solutions=shown) for shown in editions]

        sample = checked_first_run(jobs(variants[0])[-1], options)
        surroundings = Surroundings(course, handout.now, link_targets(handout, sample, options))
        at_once = 1 if sample.written else options.jobs
        made = render_all(jobs, variants, _VariantWriter(surroundings, platform), at_once, progress)

    pack = moodle.question_bank if platform == "moodle" else canvas.package
    content = pack(plain_text(sample.title), [variant.questions for variant in made])
    file = output.name if output else FILES[platform]
    folder.add({file: content})

    lines = list(summary.notes([variant.notices for variant in made], "variant"))
    size = plain(len(content) / 1e6, 2)
    lines.append(f"Wrote {counted(count, 'variant')}: {folder.path / file} ({size} MB)")
    lines += summary.spread(Keys({str(at): variant.key for at, variant in enumerate(made)}))
    total = plain(sum(answer.points or 0 for answer in made[0].key.answers))
    if platform == "moodle":
        lines.append(
            "Import it as Moodle XML. Then add one random question from its category to a quiz, "
            f"and set that question's maximum mark to {total}."
        )
    else:
        lines.append(
            "Import it as a QTI .zip file. The quiz hides its results until you show them."
        )
        if made[0].questions[1:]:
            lines.append(
                "Canvas asks one answer at a time and draws each separately, so every item "
                "repeats its data, and a student may get other data in each."
            )
    return "\n".join(lines)
