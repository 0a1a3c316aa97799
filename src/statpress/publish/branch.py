"""A remote branch that holds a site, reached through a scratch repository."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from statpress.course.folder import RECORD
from statpress.diff.load import parse_record
from statpress.errors import SourceLocation, StatpressError
from statpress.exhibits.numbers import counted
from statpress.writers.record import BuildRecord

_KEPT = re.compile(
    r"CNAME|\.nojekyll|\.gitignore|(?i:(README|LICEN[CS]E|COPYING)(\.md|\.txt|\.rst)?)"
)
# The user's own settings must not alter the site's bytes, or put their name on it.
_SETTINGS = ("core.autocrlf=false", f"core.attributesFile={os.devnull}", "core.symlinks=false")
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "statpress"), ("EMAIL", "statpress@localhost"))
}


def remote_url(remote: str, course: Path) -> str:
    """Returns the address of one of the course's own remotes, or else `remote` as it is."""
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "remote", "get-url", "--push", "--", remote]
        url = subprocess.check_output(command, cwd=course, stderr=subprocess.DEVNULL).decode()
        path = course / url.strip()
        return str(path.resolve()) if path.exists() else url.strip()
    return remote


class SiteBranch:
    """Making one reads the branch, and refuses it if it holds anything that would be lost."""

    def __init__(self, remote: str, name: str, scratch: Path) -> None:
        self._remote, self._ref, self._folder = remote, f"refs/heads/{name}", scratch
        # An address may hold a token.
        self.shown = re.sub(r"(?<=://)[^/]*@", "", remote)
        self._git("init", "--bare", "--template=")
        self._git("check-ref-format", self._ref, failure=f"{name!r} can't be a branch's name")
        heads = self._git("ls-remote", "--", remote, self._ref, failure="this can't be read")
        self._commit, self._entries = "", dict[str, str]()
        if self._ref in heads.split():
            self._git("fetch", "--depth=1", "--", remote, self._ref, failure="this can't be read")
            self._commit = self._git("rev-parse", "FETCH_HEAD").strip()
            listed = self._git("ls-tree", "-r", "-z", self._commit).split("\0")[:-1]
            self._entries = {entry.partition("\t")[2]: entry for entry in listed}
        self.record = BuildRecord(1, [], {})
        if RECORD in self._entries:
            content = self._git("show", f"{self._commit}:{RECORD}")
            self.record = parse_record(content.encode(), SourceLocation(self.shown))
        foreign = self._entries.keys() - {RECORD, *self.record.files}
        if lost := sorted(path for path in foreign if not _KEPT.fullmatch(path)):
            more = f" and {counted(len(lost) - 1, 'other file')}" if lost[1:] else ""
            raise StatpressError(
                f"the branch {name} holds {lost[0]}{more}, which statpress didn't write",
                "choose a new branch with --branch, or an empty repository",
                SourceLocation(self.shown),
            )

    def commit(self, site: Path) -> str | None:
        """Returns a commit of the site that has no history, or None if the branch is just that."""
        (site / ".nojekyll").touch()
        self._git(f"--work-tree={site}", "add", "--all", "--force")
        kept = (entry for path, entry in self._entries.items() if _KEPT.fullmatch(path))
        self._git("update-index", "-z", "--index-info", given="".join(f"{e}\0" for e in kept))
        tree = self._git("write-tree").strip()
        if self._commit:
            first, second, *_ = self._git("cat-file", "commit", self._commit).splitlines()
            if first == f"tree {tree}" and not second.startswith("parent"):
                return None
        return self._git("commit-tree", "--no-gpg-sign", "-m", "Publish the site", tree).strip()

    def replace_with(self, commit: str) -> None:
        """Pushes the commit, unless someone has changed the branch since it was read."""
        lease = f"--force-with-lease={self._ref}:{self._commit}"
        target = f"{commit}:{self._ref}"
        self._git(
            "push", "--no-verify", lease, "--", self._remote, target, failure="the push failed"
        )

    def _git(self, *arguments: str, given: str = "", failure: str = "git failed") -> str:
        # In a git hook, these would point at the course's own repository.
        local = ("GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
        environment = {name: value for name, value in os.environ.items() if name not in local}
        settings = (word for setting in _SETTINGS for word in ("-c", setting))
        try:
            done = subprocess.run(
                ["git", *settings, *arguments],
                input=given.encode(),
                capture_output=True,
                env=environment | _IDENTITY | {"GIT_DIR": str(self._folder)},
            )
        except FileNotFoundError:
            raise StatpressError("publishing needs git", "install it, and put it on PATH") from None
        if done.returncode:
            said = done.stderr.decode(errors="replace").replace(self._remote, self.shown).strip()
            hint = (
                "someone else has pushed meanwhile; publish again" if "stale info" in said else ""
            )
            raise StatpressError(failure, hint, SourceLocation(self.shown), said)
        return done.stdout.decode(errors="replace")
