"""Makes a site's files side by side in workers, unless the cache has them."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from statpress.errors import BuildError, SourceLocation, StatpressError
from statpress.support.cache import code_version, fingerprint
from statpress.support.worker_pool import WorkerPool
from statpress.writers.printing import own_fonts
from statpress.writers.site import Site

BOOK_LOCATION = SourceLocation("the course's book")


class Compiled(NamedTuple):
    """A file, and a (cause, hint) for each thing that its author should hear of."""

    content: bytes
    notes: Sequence[Sequence[str]] = ()

    def notices(self, location: SourceLocation) -> list[StatpressError]:
        return [StatpressError(cause, hint, location) for cause, hint in self.notes]


class _Located(Protocol):
    @property
    def location(self) -> SourceLocation: ...


Source = TypeVar("Source", bound=_Located)


def compile_all(
    site: Site,
    compile: Callable[[Source], Compiled],
    sources: Sequence[Source],
    format: str,
) -> list[Compiled]:
    """Returns each source's file, in order."""
    fonts = [font.read_bytes() for font in own_fonts(site.course)]
    version = fingerprint(code_version(("writers/pdf", "writers/docx", "fonts"), ("typst",)), fonts)
    keys = [fingerprint(version, source) for source in sources]
    outcomes: dict[str, Compiled | StatpressError] = {}
    for key in keys:
        if cached := site.cache.get(key):
            notes, _, content = cached.partition(b"\0")
            outcomes[key] = Compiled(content, json.loads(notes))
    waiting = {
        key: source for key, source in zip(keys, sources, strict=True) if key not in outcomes
    }
    found = len(outcomes)

    def receive(key: str, outcome: Any) -> None:
        outcomes[key] = outcome
        name = f"{waiting[key].location.file} as {format}"
        site.progress(name, len(outcomes) - found, len(waiting))
        if isinstance(outcome, Compiled):
            site.cache.put(key, json.dumps(outcome.notes).encode() + b"\0" + outcome.content)

    with WorkerPool() as pool:
        for key, source in waiting.items():
            task = pool.task(compile, (source,), partial(receive, key), source.location)
            site.scheduler.waiting.append(task)
        site.progress(format, 0, len(waiting))
        site.scheduler.wait()
    if failures := [one for one in map(outcomes.get, keys) if isinstance(one, StatpressError)]:
        # The book fails whenever a page does, and it is the page that its author can mend.
        raise BuildError([one for one in failures if one.location != BOOK_LOCATION] or failures)
    return [one for one in map(outcomes.get, keys) if isinstance(one, Compiled)]
