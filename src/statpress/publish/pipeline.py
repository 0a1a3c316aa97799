"""Builds the students' edition from scratch, says what will change, and replaces a branch."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from statpress.build.options import BuildOptions
from statpress.diff.compare import compare
from statpress.diff.load import load_record
from statpress.diff.report import as_text
from statpress.publish.branch import SiteBranch, remote_url


def publish(
    options: BuildOptions,
    remote: str,
    name: str,
    build: Callable[[BuildOptions], None],
    say: Callable[[str], None],
    *,
    dry_run: bool = False,
) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        branch = SiteBranch(remote_url(remote, options.course), name, Path(scratch, "repository"))
        site = Path(scratch, "site")
        build(replace(options, output=site, cache=False, solutions=False, drafts=False))
        changes = compare(branch.record, load_record(str(site)))
        say(as_text(changes) if branch.record.pages else "This is the site's first version there.")
        where = f"the branch {name} of {branch.shown}"
        if not (commit := branch.commit(site)):
            say(f"The site is already on {where}.")
        elif dry_run:
            say(f"Without --dry-run, this would replace {where}.")
        else:
            branch.replace_with(commit)
            say(f"Published to {where}.")
