"""Updates an assignment's folder all at once, and replaces no paper without --force."""

import csv
import hashlib
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from statpress.assign.keys import DETAILS, KEY, TOLERANCES
from statpress.assign.render import KEYS, PAPERS, StudentFiles
from statpress.build.page_ids import namesakes, suggested_id
from statpress.course.folder import RECORD as SITE_RECORD
from statpress.course.folder import SOURCE_FOLDERS, Course
from statpress.datasets.remote.download_store import sha256_of
from statpress.document.page import Page
from statpress.errors import SourceLocation, StatpressError
from statpress.exhibits.numbers import counted, listed
from statpress.support.atomic import locked, swap
from statpress.support.cache import write_whole

RECORD, VERSION = "statpress-assignment.json", 1
LIBRARIES = ("numpy", "pandas", "scipy", "matplotlib", "typst")
_IGNORED = (PAPERS, KEYS, KEY, TOLERANCES, DETAILS, RECORD)


class StudentEntry(msgspec.Struct, omit_defaults=True):
    """One student's entry in the record. `paper` is a hash of what the paper shows.

    `numbers` is the same without its wording, and `files` has each file's hash. For one that an
    earlier statpress made, and that is left as it was handed out, `kept` has the hash of what this
    statpress would write instead.
    """

    attempt: int
    paper: str
    files: dict[str, str]
    kept: dict[str, str] = {}
    numbers: str = ""


class AssignmentRecord(msgspec.Struct, rename={"version": "statpress-assignment"}):
    """The folder's record: what the papers depend on, and the hash of every file written."""

    version: int = VERSION
    inputs: dict[str, Any] = {}
    tables: dict[str, str] = {}
    students: dict[str, StudentEntry] = {}


@dataclass(frozen=True)
class AssignmentFolder:
    """Where one page's papers, keys and record are written."""

    path: Path

    @classmethod
    def for_page(
        cls, page: Page, course: Course, chosen: Path | None, *, force: bool
    ) -> "AssignmentFolder":
        """The `chosen` folder, or the page's default one. It must not be another page's."""
        top = course.root / "assignments"
        by_stem, by_id = top / page.path.stem, top / re.sub(r"[^\w-]", "-", page.id)
        for path in [chosen] if chosen else [by_id, by_stem]:
            if page.name in cls(path)._record().inputs:
                return cls.private(path, course)
        folder = cls.private(chosen or (by_id if namesakes(page, course) else by_stem), course)
        owners = folder._record().inputs.keys() & map(course.name_of, course.page_files())
        if owners and not (chosen and force):
            cause = f"this folder has the papers of {min(owners)}, not of {page.name}"
            hint = f"add a line such as `id: {suggested_id(page)}` to {page.name}'s front matter"
            raise folder._error(cause, "choose another, or use --force" if chosen else hint)
        return folder

    @classmethod
    def private(cls, path: Path, course: Course) -> "AssignmentFolder":
        """The folder at `path`, unless what is put there might be published."""
        folder = cls(Path(os.path.realpath(path)))
        public = [(course.root / n).resolve() for n in (*SOURCE_FOLDERS, "site", "site-solutions")]
        for outer in (folder.path, *folder.path.parents):
            if outer in public or (outer / SITE_RECORD).exists():
                cause = f"papers and keys can't go in {outer}, since they might be published"
                raise folder._error(cause, "choose a folder of their own, such as assignments/quiz")
        with locked(folder.path, "the papers"):
            folder._record()
        return folder

    def publish(
        self,
        students: Sequence[StudentFiles],
        tables: Mapping[str, bytes],
        inputs: dict[str, Any],
        staging: Path,
        *,
        force: bool,
    ) -> AssignmentRecord:
        """Moves the staged files in, all at once, and returns the new record."""
        with locked(self.path, "the papers"):
            before = self._record()
            after = AssignmentRecord(VERSION, inputs, {}, dict(before.students))
            hashes: dict[str, str] = {}
            stale: list[str] = []
            unchanged = self._only_statpress_changed(before, after, tables[KEY])
            for made, is_same in zip(students, unchanged, strict=True):
                entry, outdated = self._updated_entry(made, before, is_same, force)
                after.students[made.student.id] = entry
                stale += outdated
                if clash := hashes.keys() & made.files.keys():
                    raise self._error(f"two students would share {min(clash)}", "change one id")
                hashes |= {name: entry.files[name] for name in made.files}
            for name, content in tables.items():
                (staging / name).write_bytes(content)
                hashes[name] = after.tables[name] = hashlib.sha256(content).hexdigest()

            present = {name: self._hash(name) for name in [*hashes, *stale]}
            written = [name for name in hashes if present[name] != hashes[name]]
            replaced = [name for name in [*written, *stale] if present[name]]
            if not force:
                self._check_replaceable({name: present[name] for name in replaced}, before, after)
            for name, content in self._record_files(after).items():
                (staging / name).write_bytes(content)
                written.append(name)
                if (self.path / name).exists():
                    replaced.append(name)
            self.path.mkdir(parents=True, exist_ok=True)
            swap(self.path, _StagedFiles(staging, written), replaced)
        return after

    def add(self, files: Mapping[str, bytes], removed: Iterable[str] = ()) -> None:
        """Writes and removes files, and has git ignore those that are written."""
        with locked(self.path, "the files"):
            in_git = any((outer / ".git").exists() for outer in (self.path, *self.path.parents))
            if files and (in_git or (self.path / RECORD).exists()):
                files = {**self._ignoring(files), **files}
            for name, content in files.items():
                if not (path := self.path / name).is_file() or path.read_bytes() != content:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_whole(path, content)
            for name in set(removed) - files.keys():
                (self.path / name).unlink(missing_ok=True)

    def _only_statpress_changed(
        self, before: AssignmentRecord, after: AssignmentRecord, key: bytes
    ) -> list[bool]:
        """For each student, whether another statpress had the same inputs and the same answers.

        Neither its files' bytes nor its hash of a paper can be compared with ours.
        """
        changed = {name for name, old in before.inputs.items() if after.inputs.get(name) != old}
        # Another library might draw other numbers, which only answers would reveal.
        has_answers = b"," in key.partition(b"\n")[0]
        allowed = {"python", *LIBRARIES} if has_answers else set()
        is_upgrade = changed - allowed == {"statpress"} and (self.path / KEY).is_file()
        earlier = set(_rows((self.path / KEY).read_bytes())) if is_upgrade else set()
        return [row in earlier for row in _rows(key)]

    def _updated_entry(
        self, made: StudentFiles, before: AssignmentRecord, same_inputs: bool, force: bool
    ) -> tuple[StudentEntry, list[str]]:
        """The new entry, and the files in other formats that belong to a paper no longer set."""
        entry = StudentEntry(made.attempt, made.digest, made.files, {}, made.numbers)
        old = before.students.get(made.student.id, entry)
        typeset = {
            f"{PAPERS}/{made.student.stem}.{suffix}" for suffix in ("pdf", "docx", "html", "ipynb")
        }
        differing = {n: new for n, new in made.files.items() if old.files.get(n, new) != new}
        has_other_data = any(n.startswith(f"{PAPERS}/") for n in differing.keys() - typeset)
        same_inputs = same_inputs and old.attempt == made.attempt and not has_other_data
        if old.paper == entry.paper or same_inputs:
            kept = {name: new for name, new in old.kept.items() if name not in made.files}
            for name in typeset & differing.keys() if not force else ():
                is_equivalent = same_inputs or old.kept.get(name) == differing[name]
                if is_equivalent and self._hash(name) == old.files[name]:
                    kept[name] = differing[name]
            files = old.files | {n: new for n, new in made.files.items() if n not in kept}
            return msgspec.structs.replace(entry, files=files, kept=dict(sorted(kept.items()))), []
        # A record can be edited, so it is trusted only with the names of this student's files.
        own = {f"{folder}/{made.student.stem}." for folder in (PAPERS, KEYS)}
        names = (name for name in old.files if name not in made.files and name.count("/") == 1)
        return entry, [n for n in names if n.startswith(tuple(own)) and "\\" not in n]

    def _check_replaceable(
        self, replaced: Mapping[str, str], before: AssignmentRecord, after: AssignmentRecord
    ) -> None:
        """Refuses to replace a paper or an edited file. No student has a key, so it may change."""
        ours = before.tables | {n: h for s in before.students.values() for n, h in s.files.items()}
        papers = sorted(name for name in replaced if name.startswith(f"{PAPERS}/"))
        edited = sorted(name for name, found in replaced.items() if found != ours.get(name))
        if not papers and not edited:
            return
        first, *rest = papers or edited
        files = f"{first} and {counted(len(rest), 'other file')}" if rest else first
        changes = [name for name, value in after.inputs.items() if before.inputs.get(name) != value]
        if set(papers) <= set(edited):
            cause = f"{files} would be replaced, and statpress didn't leave what is there now"
        else:
            cause = f"{files} would come out differently"
            if changes:
                cause += f"; since the last run, there is a change in {listed(changes)}"
            earlier = ((one, after.students[id]) for id, one in before.students.items())
            is_reworded = all(old.numbers and old.numbers == new.numbers for old, new in earlier)
            if is_reworded and after.tables[KEY] == before.tables.get(KEY):
                cause += "; only the wording differs, and every number and answer is the same"
        raise self._error(cause, "use --force to replace them, or --output to keep both")

    def _record_files(self, record: AssignmentRecord) -> dict[str, bytes]:
        record.students = dict(sorted(record.students.items()))
        text = msgspec.json.format(msgspec.json.encode(record), indent=1)
        return {RECORD: text + b"\n"} | self._ignoring([*_IGNORED, *record.tables, ".gitignore"])

    def _ignoring(self, names: Iterable[str]) -> dict[str, bytes]:
        """Returns the folder's .gitignore, with a line for each of these files or its folder."""
        ignore = self.path / ".gitignore"
        lines = ignore.read_bytes().splitlines() if ignore.is_file() else []
        tops = dict.fromkeys(re.sub(r"[][*?]", r"\\\g<0>", n.partition("/")[0]) for n in names)
        lines += [line for name in tops if (line := f"/{name}".encode()) not in lines]
        return {ignore.name: b"\n".join(lines) + b"\n"}

    def _record(self) -> AssignmentRecord:
        if not (self.path / RECORD).is_file():
            return AssignmentRecord()
        content = (self.path / RECORD).read_bytes()
        try:
            if json.loads(content)["statpress-assignment"] > VERSION:
                cause = f"{RECORD} was written by a later statpress"
                raise self._error(
                    cause, "upgrade statpress, or choose another folder with --output"
                )
            return msgspec.json.decode(content, type=AssignmentRecord)
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, msgspec.DecodeError):
            hint = "delete it; papers that are here will still not be replaced without --force"
            raise self._error(f"{RECORD} is damaged", hint) from None

    def _hash(self, name: str) -> str:
        return sha256_of(self.path / name) if (self.path / name).exists() else ""

    def _error(self, cause: str, hint: str) -> StatpressError:
        return StatpressError(cause, hint, SourceLocation(str(self.path)))


def _rows(table: bytes) -> Iterator[str]:
    text = io.StringIO(table.decode("utf-8-sig", "replace"))
    return (str(row) for row in csv.DictReader(text))


@dataclass(frozen=True)
class _StagedFiles(Mapping[str, bytes]):
    """Files that are read only as they are asked for."""

    folder: Path
    names: Sequence[str]

    def __getitem__(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)
