"""Keeps each page as it was last read and filled, so that an edit to one costs no other's time.

A page has one entry of each kind, which holds a hash of all that it was made from.
"""

import hashlib
import pickle
from pathlib import Path

from statpress.build.page_job import Job, fill
from statpress.course.folder import Course
from statpress.document.document import Document
from statpress.document.page import Page
from statpress.errors import ErrorList
from statpress.execute.inputs import Inputs, are_current, software
from statpress.execute.observer import observing
from statpress.execute.program import Results
from statpress.readers.pages import read_page
from statpress.support.cache import Cache, fingerprint


def remembered_page(
    cache: Cache, course: Course, path: Path, errors: ErrorList, drafts: bool
) -> Page:
    """Reads a page, unless the course and every file that reading it looked at are as they were."""
    key, digest = fingerprint("page", path, drafts), _digest(course)
    seen, stored = pickle.loads(entry) if (entry := _get(cache, key, digest)) else ({}, b"")
    if not stored or not are_current(seen, {}):
        inputs, known = Inputs(), len(errors)
        with observing(inputs):
            stored = pickle.dumps(read_page(course, path, errors, drafts))
        # Libraries read variables as they are imported, which changes no page.
        seen = {one: state for one, state in inputs.seen.items() if one[0] != "variable"}
        # A file that was edited meanwhile may have been read either way.
        if are_current(seen, {}) and not errors[known:] and not inputs.obstacle:
            cache.put(key, digest + pickle.dumps((seen, stored)))
    page: Page = pickle.loads(stored)
    return page


def remembered_document(cache: Cache, job: Job, results: Results, errors: ErrorList) -> Document:
    """Puts results in a page, unless both are as they were when that was last done."""
    key = fingerprint("document", job.page.name, job.page.shows_solutions)
    digest, known = _digest(job, results), len(errors)
    if entry := _get(cache, key, digest):
        return Document(job.page, **pickle.loads(entry))
    document = fill(job, results, errors)
    if not errors[known:]:
        fields = {name: value for name, value in vars(document).items() if name != "page"}
        cache.put(key, digest + pickle.dumps(fields))
    return document


def _digest(*values: object) -> bytes:
    # Equal values may pickle differently, which only costs the work again.
    return hashlib.sha256(pickle.dumps((software(), values))).digest()


def _get(cache: Cache, key: str, digest: bytes) -> bytes:
    entry = cache.get(key) or b""
    return entry.removeprefix(digest) if entry.startswith(digest) else b""
