"""Results that are kept under a hash of everything that they depend on."""

import hashlib
import hmac
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import cast

import click

from statpress.support.archives import package_files

MOST_ENTRIES, MOST_BYTES = 20_000, 2 * 10**9
_LEAVES = {str, bytes, int, float, bool, NoneType, FunctionType, BuiltinFunctionType}


def fingerprint(*inputs: object) -> str:
    """A hash of picklable values that doesn't depend on which of their objects are shared."""
    digest = hashlib.sha256()
    _serialise(inputs, digest.update)
    return digest.hexdigest()


def _serialise(value: object, write: Callable[[bytes], None]) -> None:
    """Pickles each leaf by itself, since one pickle would refer back to what it has seen."""
    if type(value) in _LEAVES or isinstance(value, type):
        write(pickle.dumps(value, 4))
        return
    if isinstance(value, Iterator) or type(value) in (list, tuple, set, frozenset):
        parts = list(cast(Iterable[object], value))
    elif type(value) is dict:
        parts = list(value.items())
    else:
        parts = [value.__reduce_ex__(4)]
    write(f"{type(value).__name__} {len(parts)}:".encode())
    for part in parts:
        _serialise(part, write)


@cache
def code_version(folders: tuple[str, ...], libraries: tuple[str, ...]) -> str:
    """A hash of our source in some folders of the package, and of some libraries' versions."""
    from importlib.metadata import version

    top = Path(__file__).parent.parent
    sources = [content for folder in folders for _, content in package_files(top / folder)]
    return fingerprint(sources, [version(name) for name in libraries])


class Cache:
    """Stores bytes by key in `folder`, if given. Trouble with it only makes a build slower.

    Some entries are code or pickles, so each is signed, and one from elsewhere is never used.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._has_grown = False

    def get(self, key: str) -> bytes | None:
        with suppress(OSError):
            if self._folder:
                entry = (self._folder / key).read_bytes()
                if hmac.compare_digest(entry[:32], _signature(key, entry[32:])):
                    os.utime(self._folder / key)
                    return entry[32:]
        return None

    def put(self, key: str, content: bytes) -> None:
        with suppress(OSError):
            if self._folder:
                if not self._has_grown:
                    make_state_folder(self._folder)
                self._has_grown = True
                write_whole(self._folder / key, _signature(key, content) + content)

    def trim(self) -> None:
        """Removes the entries that were used longest ago, if there are too many or too large."""
        with suppress(OSError):
            paths = self._folder.iterdir() if self._folder and self._has_grown else ()
            entries = sorted(((path.stat(), path) for path in paths), key=lambda e: -e[0].st_mtime)
            sizes = accumulate(found.st_size for found, _ in entries)
            for count, ((_, path), size) in enumerate(zip(entries, sizes, strict=True)):
                if count >= MOST_ENTRIES or size > MOST_BYTES:
                    path.unlink()


def make_state_folder(folder: Path) -> None:
    """Makes a folder in `.statpress/`, which git must ignore: it can hold solutions' figures."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder.parent / ".gitignore").write_text("*\n", encoding="utf-8")


def write_whole(path: Path, content: bytes) -> None:
    """Writes a file so that no reader ever finds it half-written."""
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _signature(key: str, content: bytes) -> bytes:
    return hmac.digest(_secret(), key.encode() + content, "sha256")


@cache
def _secret() -> bytes:
    """Returns this user's signing key, which lies outside every course. Failing that, a new one."""
    path, fresh = Path(click.get_app_dir("statpress"), "signing-key"), os.urandom(32)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists() or len(path.read_bytes()) != len(fresh):
            write_whole(path, fresh)
        return path.read_bytes()
    return fresh
