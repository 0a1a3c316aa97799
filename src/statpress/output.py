"""The output folder. It changes all at once or not at all, and loses no file that isn't ours."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from statpress.course.folder import RECORD, SOURCE_FOLDERS, Course
from statpress.errors import Place, StatpressError

# Files that others put beside a site, and that stay through every build.
KEPT = (".git", ".gitignore", "CNAME", ".nojekyll")
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class OutputFolder:
    path: Path

    @classmethod
    def for_course(cls, path: Path, course: Course) -> "OutputFolder":
        """Refuses, before any page runs, a folder that a build would harm."""
        path = path.resolve()
        sources = [(course.root / name).resolve() for name in SOURCE_FOLDERS]
        if course.root.is_relative_to(path) or any(map(path.is_relative_to, sources)):
            hint = "choose a folder of its own, such as site"
            raise StatpressError(
                "the output can't go among the course's sources", hint, Place(str(path))
            )
        folder = cls(path)
        folder._check_is_ours()
        return folder

    def publish(self, files: Mapping[str, bytes]) -> None:
        """`files` must hold the build record, which lists them for the next build."""
        work = self.path.with_name(f".{self.path.name}.statpress")
        new, old = work / "new", work / "old"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(work.with_name(f"{work.name}.lock")):
                self._settle(work)
                self._check_is_ours()
                try:
                    for name, content in files.items():
                        (new / name).parent.mkdir(parents=True, exist_ok=True)
                        (new / name).write_bytes(content)
                    if self.path.exists():
                        self.path.rename(old)
                    new.rename(self.path)
                finally:
                    self._settle(work)
        except OSError as error:
            cause = f"the site can't be written: {error.strerror}"
            raise StatpressError(cause, "", Place(str(self.path))) from None

    def _settle(self, work: Path) -> None:
        """Finishes or undoes a swap, whether this build's or one that was killed."""
        old = work / "old"
        if old.exists() and not self.path.exists():
            old.rename(self.path)
        for name in KEPT:
            if os.path.lexists(old / name):
                (old / name).replace(self.path / name)
        if work.exists():
            shutil.rmtree(work)

    def _check_is_ours(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise StatpressError("this is a file, not a folder", "", Place(str(self.path)))
        written = self._written()
        for name in self._files():
            if name not in written:
                raise StatpressError(
                    f"this folder holds {name}, which statpress didn't write",
                    "move it away, or choose another folder with --output",
                    Place(str(self.path)),
                )

    def _written(self) -> set[str]:
        try:
            return {RECORD, *json.loads((self.path / RECORD).read_bytes())["files"]}
        except (OSError, ValueError, KeyError, TypeError):
            return set()

    def _files(self) -> Iterator[str]:
        for folder, folders, files in os.walk(self.path):
            inner = Path(folder).relative_to(self.path)
            kept = KEPT if folder == str(self.path) else ()
            links = [name for name in folders if Path(folder, name).is_symlink()]
            folders[:] = [name for name in folders if name not in kept]
            yield from ((inner / n).as_posix() for n in files + links if n not in (*kept, *LITTER))
