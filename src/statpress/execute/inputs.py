"""The inputs that a run was seen to have, and whether they are still as they were."""

import hashlib
import os
import stat
import sys
import sysconfig
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from importlib.machinery import all_suffixes
from pathlib import Path
from typing import Literal

from statpress.support.cache import code_version, fingerprint

Kind = Literal["file", "path", "folder", "modules", "variable", "date"]
Input = tuple[Kind, str]
EVERY_VARIABLE = "*"
# Libraries read these in C, unseen.
_READ_IN_C = (
    "TZ",
    "LANG",
    "LC_",
    "OMP_",
    "OPENBLAS_",
    "MKL_",
    "NPY_",
    "NUMPY_",
    "ARROW_",
    "PYTHON",
)
_OURS = str(Path(__file__).parent.parent) + os.sep
_STANDARD = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "platstdlib")),
    str(Path(sys.base_prefix, "DLLs")) + os.sep,
    "<frozen",
)


@dataclass
class Inputs:
    """Each input with a hash of its state, and why a run may have had others too."""

    seen: dict[Input, str] = field(default_factory=dict)
    obstacle: str = ""

    def with_variables(self, environment: Mapping[str, str]) -> dict[Input, str]:
        """Returns the inputs, with variables as the command found them and not as code set them."""
        return {
            one: state_of(one, environment) if one[0] == "variable" else state
            for one, state in self.seen.items()
        }


def state_of(one: Input, environment: Mapping[str, str]) -> str:
    kind, name = one
    if kind == "variable":
        return fingerprint(
            sorted(environment.items()) if name == EVERY_VARIABLE else environment.get(name)
        )
    try:
        return _STATES[kind](name)
    except (OSError, ValueError) as error:
        return type(error).__name__


def are_current(seen: Mapping[Input, str], environment: Mapping[str, str]) -> bool:
    return all(state_of(one, environment) == state for one, state in seen.items())


def _content(path: str) -> str:
    if not Path(path).is_file():
        return _kind(path)
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _kind(path: str) -> str:
    """Returns all that a test such as `exists`, `getsize` or `access` can tell of a path."""
    target = str(Path(path).readlink()) if Path(path).is_symlink() else ""
    found = Path(path).stat() if not target or Path(path).exists() else Path(path).lstat()
    return f"{found.st_mode} {found.st_size if stat.S_ISREG(found.st_mode) else ''} {target}"


def _listing(folder: str) -> str:
    with os.scandir(folder) as entries:
        return fingerprint(repr([(entry.name, entry.is_dir()) for entry in entries]))


def _modules(folder: str) -> str:
    """Hashes the names that could be imported from a folder, be they tried or not."""

    def is_module(path: Path) -> bool:
        return path.name.endswith(tuple(all_suffixes()))

    return fingerprint(
        sorted(
            path.name
            for path in Path(folder).iterdir()
            if is_module(path)
            or (path.name.isidentifier() and path.name != "__pycache__" and any(path.glob("*.py")))
        )
    )


_STATES: dict[str, Callable[[str], str]] = {
    "file": _content,
    "path": _kind,
    "folder": _listing,
    "modules": _modules,
    "date": lambda _: date.today().isoformat(),
}


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def is_standard(path: str) -> bool:
    return (path + os.sep).startswith(_STANDARD) and not is_installed(path)


def is_library(path: str) -> bool:
    """Whether a path is Python's, ours or an installed library's, which `installation` covers."""
    return is_installed(path) or is_standard(path) or (path + os.sep).startswith(_OURS)


def installation(environment: Mapping[str, str]) -> str:
    """Hashes our source, Python, the installed libraries and what those read unseen."""
    variables = sorted(pair for pair in environment.items() if pair[0].startswith(_READ_IN_C))
    return fingerprint(software(), variables, state_of(("file", "/etc/localtime"), {}))


@cache
def software() -> str:
    """Hashes our source, Python and the installed libraries."""
    # A distribution's RECORD holds a hash of each of its files.
    found = sorted(path for folder in sys.path for path in Path(folder).glob("*.*-info"))
    records = [(path.name, state_of(("file", str(path / "RECORD")), {})) for path in found]
    others = [
        sorted(path.name for path in Path(folder).glob("[!_]*"))
        for folder in filter(is_installed, sys.path)
    ]
    return fingerprint(sys.version, sys.executable, code_version((".",), ()), records, others)
