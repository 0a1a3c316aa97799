"""A course: its folder, its settings and the files in it."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo
from pathlib import Path, PurePosixPath
from typing import Any

from statpress.course import myst_project, quarto_project
from statpress.course.classes import ClassPolicy
from statpress.course.project import PAGE_SUFFIXES as PAGE_SUFFIXES
from statpress.course.project import Project, selected
from statpress.course.schema import SettingsText
from statpress.course.settings import (
    FILE,
    MISPLACED,
    Settings,
    SettingsFile,
    own_settings,
    read_settings,
)
from statpress.course.text import read_text
from statpress.datasets.options import SUFFIXES
from statpress.datasets.remote.download_store import StoredDownload
from statpress.errors import ErrorList, SourceLocation, StatpressError, suggest

STATE_FOLDER = ".statpress"
RECORD = "statpress-build.json"
SOURCE_FOLDERS = ("handouts", "analyses", "templates", "data")
ARCHIVE = "archive"
PROJECT_FILES = (*quarto_project.PROJECT_FILES, *myst_project.PROJECT_FILES)
# Other tools' files, each with what in it could leave out a page or its code if it went unread.
_CHOOSING = dict.fromkeys(
    ("_metadata.yml", "_metadata.yaml", *quarto_project.PROJECT_FILES), ""
) | {
    "_config.yml": r"exclude_patterns *:|only_build_toc_files *: *[Tt]rue",
    "myst.yml": r"(toc|exclude) *:",
}


@dataclass(frozen=True)
class Course:
    """A course's folder and its settings under one profile."""

    root: Path
    handouts: Path
    settings: Settings
    origin: SettingsText
    profile: str | None = None
    profiles: tuple[str, ...] = ()
    profile_params: Mapping[str, Any] = field(default_factory=dict)
    replaced_data: Mapping[str, Path] = field(default_factory=dict)
    notices: tuple[StatpressError, ...] = ()
    feeds: Mapping[str, StoredDownload] = field(default_factory=dict)
    project: Project = field(default_factory=Project)
    # False for `--no-execute`.
    executes: bool = True

    def profile_states(self) -> dict[str, bool]:
        """Whether each profile is active, for course.toml's and a Quarto project's alike."""
        own = {name: name == self.profile for name in self.profiles}
        return own | {
            name: on or name == self.profile for name, on in self.project.profiles.items()
        }

    def name_of(self, path: Path) -> str:
        return name_in(self.root, path)

    def own_file(self, path: Path, location: SourceLocation) -> Path:
        """Returns a file to be published, or raises an error if it isn't really in the course."""
        path = Path(os.path.normpath(path))
        if not path.resolve().is_relative_to(self.root):
            cause = f"{self.name_of(path)} lies outside the course, so it can't be published"
            raise StatpressError(cause, "copy the file into the course's folder", location)
        listing = os.listdir(path.parent) if path.parent.is_dir() else []  # noqa: PTH208
        # Matching the listing finds what only a forgiving file system would, such as wrong case.
        spellings = [path.name, *(unicodedata.normalize(f, path.name) for f in ("NFC", "NFD"))]
        found = next((path.with_name(name) for name in spellings if name in listing), None)
        if found and found.is_dir():
            cause = f"{self.name_of(path)} is a folder"
            raise StatpressError(cause, "name a page or a file in it", location)
        if found is None or not found.is_file():
            hint = suggest(path.name, sorted(listing))
            raise StatpressError(f"there is no file {self.name_of(path)}", hint, location)
        self.check_spelling(found.parent, location)
        return found

    def check_spelling(self, path: Path, location: SourceLocation) -> None:
        """Refuses a path that only a forgiving file system would find, since GitHub's would not."""
        if not path.is_relative_to(self.root) or not path.exists():
            return
        for inner in (path, *path.parents)[: len(path.relative_to(self.root).parts)]:
            names = {unicodedata.normalize("NFC", name) for name in os.listdir(inner.parent)}  # noqa: PTH208
            if unicodedata.normalize("NFC", inner.name) not in names:
                cause = f"{self.name_of(inner)} is spelt with other capitals on the disk"
                raise StatpressError(cause, suggest(inner.name, names), location)

    def is_page(self, path: Path) -> bool:
        name = self.name_of(path)
        is_readme = path.stem.upper() == "README" and name not in self.project.listed
        return (
            _could_be_page(path, self.handouts)
            and not is_readme
            and name not in self.project.skipped
        )

    def page_files(self) -> list[Path]:
        files = filter(self.is_page, visible_files(self.handouts))
        return sorted(files, key=lambda path: natural_order(self.name_of(path)))

    def absent_pages(self, built: Collection[Path]) -> set[Path]:
        """The pages that a site lacks, be they unreleased, failed or left out by their project."""
        stems = {path.with_suffix("") for path in built}
        pages = [*self.page_files(), *(self.root / name for name in self.project.excluded)]
        return {path for path in pages if path.with_suffix("") not in stems}

    def working_folder(self, page: Path) -> Path:
        """Returns the folder that a page's cells run in."""
        folders = {"page": page.parent, "project": self.root / self.project.folder}
        return folders.get(self.settings.execute_dir, self.root)

    def data_file(self, name: str) -> Path:
        """Finds a data set's file: a replacement, a download, its entry's path, or one in data/."""
        if name in self.replaced_data:
            return self.replaced_data[name]
        if name in self.feeds:
            return self.feeds[name].path
        if (entry := self.settings.data.get(name)) and entry.path:
            path = self.root / entry.path
            if not path.is_file():
                location = self.origin.find(("data", name, "path"))
                raise StatpressError(f"there is no file {entry.path}", "", location)
            return path
        matches = [
            path for file, path in self._tables().items() if name in (file, file.rpartition(".")[0])
        ]
        if len(matches) > 1:
            names = " and ".join(map(self.name_of, matches))
            hint = f'say which, as in sp.data("{matches[0].name}")'
            raise StatpressError(f"both {names} could be the data set {name!r}", hint)
        if not matches:
            known = self.data_names() - {name}
            hint = suggest(name, sorted(known)) or f"add data/{name}.csv, or --data {name}=PATH"
            raise StatpressError(f"there is no data set {name!r}", hint)
        return matches[0]

    def data_location(self, name: str) -> SourceLocation:
        """The data set's entry in course.toml: the profile's, if it has one."""
        profile = tomllib.loads(self.origin.text).get("profiles", {}).get(self.profile, {})
        within = ("profiles", str(self.profile)) if name in profile.get("data", {}) else ()
        return self.origin.find((*within, "data", name))

    def data_names(self) -> set[str]:
        return {*self.settings.data, *(file.rpartition(".")[0] for file in self._tables())}

    def _tables(self) -> dict[str, Path]:
        return {
            self.name_of(path).removeprefix("data/"): path
            for path in visible_files(self.root / "data")
            if path.suffix.lower() in SUFFIXES
        }

    def timezone(self) -> tzinfo:
        """The course's zone. UTC stands in for a missing one, but never decides a release."""
        if self.settings.timezone in ("", "UTC"):
            return UTC
        import zoneinfo

        try:
            return zoneinfo.ZoneInfo(self.settings.timezone)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise StatpressError(
                f"{self.settings.timezone!r} is not a time zone",
                suggest(self.settings.timezone, sorted(zoneinfo.available_timezones())),
                self.origin.find(("timezone",)),
            ) from None


def load_course(
    root: Path, profile: str | None = None, data: Mapping[str, Path] | None = None
) -> Course:
    """Reads a course's settings. `data` has the files that replace data sets, by name."""
    root = course_root(root)
    own = own_settings(root)
    has_own_pages = (root / "handouts").is_dir() or not is_project(root)
    handouts = Path(os.path.normpath(root / (own.pages or ("handouts" if has_own_pages else ""))))
    if own.pages and not (handouts.is_dir() and handouts.is_relative_to(root)):
        raise StatpressError(
            f"`pages` is no folder of the course: {own.pages}", "", SourceLocation(FILE)
        )
    project = read_project(root, handouts, own, profile)
    found = read_settings(root, profile, project.defaults, project.profiles)
    project = replace(project, classes=replace(project.classes, decisions=found.settings.classes))
    return Course(
        root,
        handouts,
        found.settings,
        found.origin,
        profile,
        found.profiles,
        found.profile_params,
        {name: path.absolute() for name, path in (data or {}).items()},
        (*project.notices, *_misplaced_settings(found)),
        project=project,
    )


def _misplaced_settings(found: SettingsFile) -> Iterator[StatpressError]:
    """Yields a note for each setting that stands in a table which takes any name."""
    tables = {"params": found.settings.params, "macros": found.settings.macros}
    for name in ("nav", "formats", "share", "solutions", "bibliography", "timezone"):
        for table in (table for table, entries in tables.items() if name in entries):
            cause = f"`{name}` is below [{table}], so it is no setting"
            yield StatpressError(cause, MISPLACED, found.origin.find((table, name)))


def is_project(folder: Path) -> bool:
    return any((folder / name).is_file() for name in PROJECT_FILES)


def read_project(root: Path, handouts: Path, own: Settings, profile: str | None) -> Project:
    """Reads the project that the pages belong to, if any, and applies course.toml's `render`."""
    top = next(filter(is_project, (handouts, root)), handouts)
    paths = [path for path in visible_files(handouts) if _could_be_page(path, handouts)]
    folder, pages = name_in(root, top).removeprefix("."), [name_in(top, path) for path in paths]
    project = Project(folder=folder, classes=ClassPolicy(own.classes))
    if any((top / name).is_file() for name in quarto_project.PROJECT_FILES):
        project = quarto_project.read_quarto_project(root, folder, profile, pages, project.classes)
    elif is_project(top):
        project = myst_project.read_myst_project(root, folder, pages, project.classes)

    wanted = selected([name_in(handouts, path) for path in paths], own.render)
    unwanted = {name_in(root, path) for path in paths if name_in(handouts, path) not in wanted}
    skipped = project.skipped | unwanted
    _refuse_unread_settings(root, project, {name_in(root, path) for path in paths} - skipped)
    notices = [
        StatpressError("the project's settings leave out this file", "", SourceLocation(name))
        for name in project.excluded
    ]
    return replace(
        project,
        skipped=skipped,
        excluded=sorted({*project.excluded, *(n for n in unwanted if "README" not in n.upper())}),
        notices=[*project.notices, *notices],
    )


def _could_be_page(path: Path, handouts: Path) -> bool:
    """Whether a file is named like a page. Includes and editors' files begin with `_` or `.`."""
    if not path.is_relative_to(handouts) or path.suffix.lower() not in PAGE_SUFFIXES:
        return False
    is_hidden = any(part[0] in "._" for part in path.relative_to(handouts).parts)
    return not is_hidden


def _refuse_unread_settings(root: Path, project: Project, pages: Collection[str]) -> None:
    errors = ErrorList()
    for folder in sorted({folder for name in pages for folder in PurePosixPath(name).parents}):
        for file, pattern in _CHOOSING.items():
            name = str(folder / file)
            is_quartos = not pattern and project.tool == "quarto"
            is_read = is_quartos or (project.tool and folder == PurePosixPath(project.folder))
            if is_read or not (root / name).is_file():
                continue
            if re.search(rf"(?m)^ *(?:{pattern})", read_text(root / name, name)):
                cause = "these settings are not read, and may withhold pages or code"
                hint = "move them into the pages, as with `draft: true`, and delete this file"
                errors.append(StatpressError(cause, hint, SourceLocation(name)))
    errors.raise_if_any()


def course_root(folder: Path) -> Path:
    """Returns the folder's real path, or raises an error if it has no course.toml."""
    root = folder.resolve()
    if not (root / FILE).is_file():
        hint = "run this in a course's folder, or start one with `statpress init`"
        raise StatpressError(f"there is no {FILE} in {root}", hint)
    return root


def name_in(root: Path, path: Path) -> str:
    """A file as messages and records call it: the same from any folder, on any system."""
    name = path.relative_to(root) if path.is_relative_to(root) else path
    return unicodedata.normalize("NFC", name.as_posix())


def enclosing_course(start: Path) -> Path:
    """The nearest folder at or above `start` that has a course.toml; failing that, `start`."""
    start = start.resolve()
    return next((at for at in (start, *start.parents) if (at / FILE).is_file()), start)


def natural_order(name: str) -> list[tuple[int, str]]:
    """Sorts week-2 before week-10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(int(part), "") if index % 2 else (0, part) for index, part in enumerate(parts)]


def visible_files(top: Path) -> Iterator[Path]:
    for folder, folders, files in os.walk(top):
        inner = Path(folder)
        # A Quarto project's pages lie in its root, beside environments and built sites.
        if inner != top and {"pyvenv.cfg", RECORD} & set(files):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith((".", "_")))
        yield from (inner / name for name in sorted(files) if not name.startswith((".", "_", "~$")))
