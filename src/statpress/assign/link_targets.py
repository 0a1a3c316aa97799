"""The course's other pages, as far as a paper needs them in order to refer to them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from statpress.assign.handout import Handout
from statpress.build.families import with_families
from statpress.build.options import BuildOptions
from statpress.build.page_runner import PageRunner
from statpress.build.pipeline import course_cache, plan
from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.edition import Edition
from statpress.document.nodes import AnyNode, Content, plain_text
from statpress.errors import ErrorList
from statpress.readers.pages import read_pages
from statpress.resolve.numbering import series
from statpress.support.processes import no_progress


def link_targets(handout: Handout, key: Document, options: BuildOptions) -> list[Document]:
    """Runs the other pages if the key refers to them, or links to them on a published site."""
    course, banks = handout.course, list(tree.find(handout.page.body, tree.Bank))
    # Other students may draw other questions.
    parts = [part for part, _ in (*key.walk(), *tree.walk(banks))]
    labels = {part.options.label if isinstance(part, tree.Cell) else part.label for part in parts}
    targets = {part.target for part in parts if isinstance(part, tree.Reference)}
    has_links = course.settings.url and any(isinstance(part, tree.Link) for part in parts)
    if not has_links and targets <= labels:
        return []

    # A page that is broken matters here only if the paper refers to it, and linking says so.
    ignored = ErrorList()
    edition, pages = Edition(course, options.moment()), read_pages(course, ignored)
    pages = with_families(pages, edition, ignored)
    jobs = [job for job in plan(edition, pages, {}, ignored) if job.page.path != key.page.path]
    runner = PageRunner(options.jobs)
    with runner.scheduler:
        runner.run(jobs, course_cache(course, options), lambda _: None, no_progress, ignored)
    documents = [outcome for outcome in runner.outcomes.values() if isinstance(outcome, Document)]
    return [_labels_only(document) for document in sorted(documents, key=lambda d: d.page.name)]


def _labels_only(document: Document) -> Document:
    """Returns just what is numbered or labelled, which is quick to link for every student."""
    parts = [
        _emptied(part)
        for part, within in document.walk()
        if (part.label or series(part) or isinstance(part, tree.Heading))
        and not any(map(tree.is_solution, [*within, part]))
    ]
    return Document(replace(document.page, body=[]), _words(document.title), [], list(parts))


def _emptied(part: AnyNode) -> AnyNode:
    part = copy(part)
    part.children = _words(part.children)
    if isinstance(part, tree.Captioned):
        part.caption = _words(part.caption)
    if isinstance(part, tree.Figure | tree.CaptionedTable):
        part.content = None
    part.attributes = {}
    return part


def _words(nodes: Sequence[Content]) -> list[Content]:
    return [plain_text(nodes)] if nodes else []
