"""Prints a build's progress, its summary and its errors."""

import os
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from statpress.errors import BuildError, SourceLocation, StatpressError
from statpress.exhibits.numbers import counted, num

if TYPE_CHECKING:
    from statpress.build.pipeline import Report

BAR, MOST_LISTED = 20, 6
_NOUNS = {"solution": "solution", "notes": "speaker note"}
# In seconds, without imports.
SLOW_PAGE, SLOW_CELL = 1, 2
# What differs between two notes of one kind: names, paths and the reason that a formula fails.
_PARTICULARS = re.compile(
    r"`[^`]*`|(?<=no file ).*(?=, so )|(?<=be set: ).*(?=, so )|\S*\w[./]\w[^\s,]*"
)


def progress(name: str, done: int, total: int) -> None:
    """Draws a bar on a terminal, and prints a plain line anywhere else."""
    if not sys.stdout.isatty() or os.environ.get("CI"):
        if done:
            click.echo(f"[{done}/{total}] {name}")
        return
    filled = BAR * done // max(total, 1)
    line = f"{'━' * filled}{'·' * (BAR - filled)} {done}/{total} {name}" if done < total else ""
    width = shutil.get_terminal_size().columns - 1
    click.echo(f"\r{line[:width].ljust(width)}\r", nl=False)


def summary(report: "Report", seconds: float, told: set[str], is_kept: bool = True) -> None:
    """Prints the build's notes, releases and size. `told` gathers notes, so that none repeats."""
    from statpress.execute.program import has_code

    edition, documents = report.edition, report.site.documents
    notices = [notice for notice in report.site.notices if str(notice) not in told]
    told.update(map(str, notices))
    for note in grouped(notices):
        click.echo(f"{click.style('note', fg='yellow')}: {note}", err=True)

    for page in report.pages:
        if page.front.draft and not edition.includes(page):
            click.echo(f"{page.name} is a draft, and is left out")
            continue
        for name, moment in edition.pending(page).items():
            what, local = "is" if name == "release" else "has its solutions", edition.local(moment)
            zone = edition.course.settings.timezone or local.tzname()
            click.echo(f"{page.name} {what} released at {local:%Y-%m-%d %H:%M} {zone}")

    for tip in _tips(report):
        if str(tip) not in told:
            told.add(str(tip))
            click.echo(f"{click.style('note', fg='yellow')}: {tip}", err=True)

    reused = sum(d.page.name not in report.runs and has_code(d.page) for d in documents)
    withheld = sum((document.page.withheld for document in documents), Counter[str]())
    facts = [f"{num(report.size / 1e6, 1)} MB"]
    facts += [f"{counted(count, _NOUNS[kind])} withheld" for kind, count in withheld.items()]
    click.echo(
        f"{click.style('Built', fg='green', bold=True)} {counted(len(documents), 'page')}"
        f"{f' ({reused} reused)' if reused else ''} in {num(seconds, 1)} s"
        f"{f': {report.output.path}' if is_kept else ''} ({', '.join(facts)})"
    )
    if report.copies:
        copies = counted(report.copies, "dated copy", "dated copies")
        click.echo(f"Kept {copies} in archive/, for you to commit.")
    elif report.copies == 0:
        click.echo("No page with `archive: true` has changed, so no copy was kept.")


def _tips(report: "Report") -> Iterator[StatpressError]:
    """Yields why slow pages and cached cells ran, and the slow cells that could be cached."""
    from statpress.document.nodes import Cell
    from statpress.execute.program import program

    for page in (document.page for document in report.site.documents):
        if not (run := report.runs.get(page.name)):
            continue
        reason = run.inputs.obstacle
        if reason and run.seconds > SLOW_PAGE:
            yield StatpressError(
                f"this page runs in every build, because it {reason}", "", SourceLocation(page.name)
            )
        for index, cell in enumerate(program(page)):
            if not isinstance(cell, Cell):
                continue
            if why := run.results.uncached.get(index):
                yield StatpressError(
                    f"this cell runs every time, because it {why}", "", cell.location
                )
            elif run.results.seconds.get(index, 0) > SLOW_CELL and not (
                cell.options.cache or reason
            ):
                hint = "with `#| cache: true`, an edit below it doesn't run it again"
                yield StatpressError("this cell is slow", hint, cell.location)


def grouped(notices: Sequence[StatpressError]) -> Iterator[str]:
    """Yields the first note of each kind, with a line for the others."""
    kinds: dict[str, list[StatpressError]] = {}
    for notice in notices:
        kinds.setdefault(_PARTICULARS.sub("", notice.cause), []).append(notice)
    for first, *rest in kinds.values():
        own = set(_PARTICULARS.findall(first.cause))
        names = (
            name for one in rest for name in _PARTICULARS.findall(one.cause)[:1] if name not in own
        )
        others = list(dict.fromkeys(names) or dict.fromkeys(str(one.location) for one in rest))
        listed = ", ".join(name[:50] for name in others[:MOST_LISTED])
        more = ", … (--strict lists all)" if others[MOST_LISTED:] else ""
        yield f"{first}\n  and {len(rest)} more like it: {listed}{more}" if rest else str(first)


def failure(error: BuildError | StatpressError, outcome: str = "") -> None:
    errors = error.errors if isinstance(error, BuildError) else [error]
    for one in errors:
        click.echo(f"{click.style('error', fg='red', bold=True)}: {one}\n", err=True)
    if outcome:
        click.echo(f"{counted(len(errors), 'error')}; {outcome}.", err=True)
