"""The command line. Each command imports what it needs only when it runs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

from statpress.course.formats import FORMATS
from statpress.errors import BuildError, SourceLocation, StatpressError, suggest

Command = Callable[..., None]
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="statpress")
def cli() -> None:
    """Turn a folder of Markdown and data into a course site."""


def _pairs(values: tuple[str, ...], form: str) -> Iterator[tuple[str, str]]:
    for value in values:
        key, equals, text = value.partition("=")
        if not key or not equals:
            raise click.BadParameter(f"{value!r} is not {form}")
        yield key.strip(), text


def _params(_: Any, __: Any, values: tuple[str, ...]) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for key, text in _pairs(values, "KEY=VALUE"):
        from statpress.course.schema import merged
        from statpress.course.text import parse_yaml

        try:
            value: Any = parse_yaml(text, SourceLocation("-P")) if text else ""
        except StatpressError as error:
            raise click.BadParameter(f"{key}: {error.cause}") from None
        for name in reversed(key.split(".")):
            value = {name: value}
        params = merged(params, value)
    return params


def _data(_: Any, __: Any, values: tuple[str, ...]) -> dict[str, Path]:
    files = {name: Path(path).expanduser() for name, path in _pairs(values, "NAME=PATH")}
    for path in files.values():
        if not path.is_file():
            raise click.BadParameter(f"there is no file {path}")
    return files


def _moment(_: Any, __: Any, text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a time such as 2027-02-01T09:00") from None


def _formats(*known: str) -> Callable[[Any, Any, str | None], tuple[str, ...]]:
    def parse(_: Any, __: Any, text: str | None) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(name.strip() for name in text.split(","))) if text else ()
        for name in set(names) - set(known):
            raise click.BadParameter(f"{name!r} is not a format; {suggest(name, known)}")
        return names

    return parse


def _url(_: Any, __: Any, text: str) -> str:
    if text and not text.startswith(("https://", "http://")):
        raise click.BadParameter(f"{text!r} doesn't begin with https://")
    return text


def _course_options(command: Command) -> Command:
    """The options of every command that runs pages."""
    options = [
        click.option("--profile", metavar="NAME", help="Lay [profiles.NAME] over course.toml."),
        click.option(
            "-P",
            "params",
            metavar="KEY=VALUE",
            multiple=True,
            callback=_params,
            help="Set a parameter.",
        ),
        click.option(
            "--data",
            metavar="NAME=PATH",
            multiple=True,
            callback=_data,
            help="Read a data set from this file.",
        ),
        click.option(
            "--now", metavar="ISO-TIME", callback=_moment, help="Build as if it were this time."
        ),
        click.option("--offline", is_flag=True, help="Use the last copy of data that has a URL."),
        click.option(
            "--no-cache",
            "cache",
            flag_value=False,
            default=True,
            help="Run every page, and draw afresh.",
        ),
        click.option(
            "--jobs",
            type=click.IntRange(min=1),
            metavar="N",
            help="Processes to use [default: one for each core].",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _enclosing_course() -> Path:
    folders = (Path(), *Path.cwd().parents)
    return next((folder for folder in folders if (folder / "course.toml").is_file()), Path())


_course = click.argument(
    "course",
    default=_enclosing_course,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
_solutions = click.option(
    "--solutions", is_flag=True, help="The instructor's edition, with every solution."
)
_drafts = click.option("--drafts", is_flag=True, help="Also show drafts and unreleased pages.")
_archive = click.option(
    "--archive", is_flag=True, help="Keep a dated copy of each archived page that has changed."
)
_address = click.option(
    "--url",
    default="",
    metavar="URL",
    callback=_url,
    help="The address at which the site will be published.",
)


def _options(given: dict[str, Any]) -> Any:
    from statpress.build.options import BuildOptions

    return BuildOptions(**{name: value for name, value in given.items() if value is not None})


@contextmanager
def _reporting(outcome: str = "") -> Iterator[None]:
    """Prints a course's errors, and exits with status 1."""
    from statpress.cli import console

    try:
        yield
    except (BuildError, StatpressError) as error:
        console.failure(error, outcome)
        sys.exit(1)


@cli.command()
@_course
@click.option(
    "--output",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Where the site goes [default: site, or site-solutions].",
)
@_solutions
@_drafts
@click.option(
    "--format",
    "formats",
    metavar="LIST",
    callback=_formats(*FORMATS),
    help=f"Any of {','.join(sorted(FORMATS))} [default: course.toml's formats].",
)
@_address
@click.option(
    "--no-execute",
    "execute",
    flag_value=False,
    default=True,
    help="Run no code, and show notebooks' stored outputs.",
)
@_archive
@click.option("--strict", is_flag=True, help="Make every note an error.")
@_course_options
def build(**given: Any) -> None:
    """Build the course in COURSE, or the one that this folder is in."""
    if given["archive"] and (given["solutions"] or not given["execute"]):
        raise click.UsageError("--archive keeps only the students' edition, with its code run")
    if given["drafts"] and not given["solutions"]:
        raise click.UsageError("--drafts goes with --solutions, so that students never get one")
    given["cache"] &= not given["archive"]
    with _reporting("the site is as it was"):
        _build(_options(given))


def _build(options: Any, is_kept: bool = True) -> None:
    started = time.perf_counter()
    from statpress.build.figure_renderer import FigureRenderer
    from statpress.cli import console

    with FigureRenderer() as renderer:
        renderer.add_worker()
        from statpress.build import pipeline

        report = pipeline.build(options, renderer, console.progress)
    console.summary(report, time.perf_counter() - started, set(), is_kept)


@cli.command()
@_course
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Where to listen [default: the first free port from 8000].",
)
@_solutions
@_drafts
@_course_options
def serve(port: int | None, **given: Any) -> None:
    """Preview the course in a browser, and rebuild it as you edit."""
    from statpress.cli import console
    from statpress.serve.preview import preview

    with _reporting():
        preview(_options(given), port, console)


@cli.command()
@_course
@click.option("--remote", required=True, metavar="URL", help="The repository, or a remote's name.")
@click.option("--branch", default="gh-pages", show_default=True, help="The branch to replace.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and push nothing.")
@click.option("--now", metavar="ISO-TIME", callback=_moment, help="With --dry-run: as if then.")
@_address
@_archive
def publish(remote: str, branch: str, dry_run: bool, **given: Any) -> None:
    """Build the students' site from scratch, and push it to a branch."""
    if dry_run and given["archive"]:
        raise click.UsageError("--dry-run keeps no copy, so it can't go with --archive")
    if given["now"] and not dry_run:
        raise click.UsageError("--now could publish a page early, so it goes only with --dry-run")
    from statpress.publish.pipeline import publish

    with _reporting("nothing was published"):
        publish(
            _options(given),
            remote,
            branch,
            partial(_build, is_kept=False),
            click.echo,
            dry_run=dry_run,
        )


@cli.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--site-repository",
    default="",
    metavar="OWNER/NAME",
    help="Publish to this public repository on GitHub, from private sources.",
)
def init(folder: Path, site_repository: str) -> None:
    """Make DIR a course: from the pages it has, or else a small sample. Nothing is overwritten."""
    from statpress.cli.init import init_course

    with _reporting():
        click.echo(init_course(folder, site_repository))


@cli.command()
@click.argument("handout")
@click.option(
    "--roster",
    metavar="FILE",
    type=_FILE,
    help="A table with a row for each student.",
)
@click.option(
    "--versions", type=click.IntRange(1, 26), metavar="N", help="An exam in N versions, instead."
)
@click.option(
    "--pack",
    type=click.Choice(["moodle"], case_sensitive=False),
    help="Also a zip that gives each student their paper.",
)
@click.option("--id-column", metavar="NAME", help="The roster's column of ids [default: id].")
@click.option(
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where papers and keys go [default: assignments/HANDOUT].",
)
@click.option(
    "--format",
    "formats",
    metavar="LIST",
    callback=_formats("pdf", "standalone", "ipynb", "docx"),
    help="Any of pdf,standalone,ipynb,docx [default: pdf].",
)
@click.option("--force", is_flag=True, help="Replace papers that would come out differently.")
@_course_options
def assign(
    handout: str,
    roster: Path | None,
    versions: int | None,
    pack: str | None,
    id_column: str | None,
    force: bool,
    **given: Any,
) -> None:
    """Write a paper and a key for each student, from the page HANDOUT."""
    whom = roster or versions
    if not whom or (roster and versions):
        raise click.UsageError("give either --roster or --versions")
    from statpress.assign.pipeline import assign
    from statpress.cli import console

    with _reporting("no paper was changed"):
        options = _options(given)
        click.echo(assign(handout, whom, id_column, force, options, console.progress, bool(pack)))


@cli.command()
@click.argument("handout")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["moodle", "canvas"], case_sensitive=False),
    help="The platform.",
)
@click.option(
    "--variants", required=True, type=click.IntRange(min=1), metavar="N", help="How many to draw."
)
@click.option(
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write [default: moodle.xml or canvas.zip, in assignments/HANDOUT].",
)
@_course_options
def export(handout: str, to: str, variants: int, output: Path | None, **given: Any) -> None:
    """Write variants of the page HANDOUT as a quiz for Moodle or Canvas."""
    from statpress.cli import console
    from statpress.export.pipeline import export

    with _reporting("nothing was written"):
        click.echo(export(handout, to, variants, output, _options(given), console.progress))


@cli.command()
@click.argument("handout")
@click.argument("responses", type=_FILE)
@click.option("--gradebook", metavar="FILE", type=_FILE, help="A gradebook to fill in a copy of.")
@click.option("--grade-column", metavar="NAME", help="The gradebook's column for the totals.")
@click.option(
    "--keys",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The papers' folder [default: assignments/HANDOUT].",
)
@click.option("--id-column", metavar="NAME", help="The responses' column of ids.")
@click.option(
    "--column",
    "columns",
    metavar="ANSWER=HEADING",
    multiple=True,
    callback=lambda _, __, values: dict(_pairs(values, "ANSWER=HEADING")),
    help="The column that has an answer.",
)
@click.option("--force", is_flag=True, help="Replace marks that you have edited.")
def mark(handout: str, responses: Path, **given: Any) -> None:
    """Mark the RESPONSES to the papers of the page HANDOUT."""
    from statpress.mark.pipeline import MarkOptions, mark

    with _reporting("no mark was changed"):
        click.echo(mark(handout, responses, MarkOptions(**given)))


@cli.command()
@click.argument("old")
@click.argument("new")
@click.option("--markdown", is_flag=True, help="Write Markdown, as for a GitHub job's summary.")
def diff(old: str, new: str, markdown: bool) -> None:
    """List the results that differ between two sites, each a folder or a published URL."""
    from statpress.diff import describe_changes

    with _reporting():
        click.echo(describe_changes(old, new, markdown=markdown))


@cli.command("check-public")
@_course
@click.option("--profile", metavar="NAME", help="Lay [profiles.NAME] over course.toml.")
@click.option("--now", metavar="ISO-TIME", callback=_moment, help="Check as if it were this time.")
def check_public(**given: Any) -> None:
    """Fail if a public repository would show what the course withholds."""
    from statpress.cli import check_public

    with _reporting():
        click.echo(check_public.check_public(_options(given)))
