"""An exception in an author's code, as a message about that code alone."""

import builtins
import re
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import UndefinedError

from statpress.course.folder import Course
from statpress.errors import SourceLocation, StatpressError, did_you_mean, suggest
from statpress.execute.file_access import is_authors

_CELL_FILE = re.compile(r"<cell (.*):(\d+)>")
MOST_FRAMES = 8
_USUAL_IMPORTS = {"sp": "statpress", "np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot"}
_FOLDER_HINTS = {
    "course": "cells run in the course's folder, so paths start from there; to run them in the "
    'page\'s, put `execute-dir = "page"` in course.toml',
    "project": "cells run in the project's folder, so paths start from there",
    "page": "cells run in the page's folder, so paths start from there",
}


def cell_file(location: SourceLocation) -> str:
    """The file name under which a cell is compiled."""
    return f"<cell {location}>"


def missing_name(error: BaseException) -> str | None:
    if isinstance(error, NameError):
        return error.name
    found = re.fullmatch(r"'(\w+)' is undefined", str(error))
    return found[1] if found and isinstance(error, UndefinedError) else None


def explain(
    error: BaseException, location: SourceLocation, course: Course, names: Iterable[str]
) -> StatpressError:
    """The error with its line, cause and hint. It stands at `location` if no cell raised it."""
    frames = list(_authors_frames(error, course))
    if frames and frames[0][0].file == location.file and frames[0][2]:
        location = frames[0][0]
    if len(frames) > MOST_FRAMES:
        frames = frames[: MOST_FRAMES // 2] + frames[-MOST_FRAMES // 2 :]
    trace = "\n".join(line if at == location else f"{at}: {line}" for at, line, _ in frames)
    if isinstance(error, StatpressError):
        cause = f"{error.location}: {error.cause}" if error.location else error.cause
        return StatpressError(cause, error.hint, location, trace)
    return StatpressError(_cause(error), _hint(error, names, course), location, trace)


def _authors_frames(
    error: BaseException, course: Course
) -> Iterator[tuple[SourceLocation, str, bool]]:
    """Each frame's place and code, and whether it is the top level of a cell."""
    frames = traceback.extract_tb(error.__traceback__)
    found = [(frame.filename, frame.lineno or 1, frame.line, frame.name) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename:
        found.append((error.filename, error.lineno or 1, error.text, "<module>"))
    for file, line, code, function in found:
        code = (code or "").strip()
        if cell := _CELL_FILE.fullmatch(file):
            yield SourceLocation(cell[1], int(cell[2]) + line - 1), code, function == "<module>"
        elif is_authors(Path(file), course.root):
            yield SourceLocation(course.name_of(Path(file)), line), code, False


def _cause(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return "the cell tried to exit Python"
    if isinstance(error, AssertionError):
        return f"an assertion failed: {error}" if str(error) else "an assertion failed"
    if isinstance(error, UndefinedError):
        return str(error)
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _hint(error: BaseException, names: Iterable[str], course: Course) -> str:
    if name := missing_name(error):
        known = [n for n in [*names, *dir(builtins)] if not n.startswith("_")]
        if name in _USUAL_IMPORTS:
            return f"put `import {_USUAL_IMPORTS[name]} as {name}` in a cell above this line"
        usual = "set it in a cell above this line, outside any solution; a cell opens ```{python}"
        return did_you_mean(name, known) or usual
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        return "this % or ! command of IPython's is not supported; write it in plain Python"
    if isinstance(error, KeyError | AttributeError | UndefinedError):
        return _nearest_member(error) or "check the spelling"
    hints: dict[type[BaseException], str] = {
        AssertionError: "the page claims something that this data doesn't bear out",
        ModuleNotFoundError: "install it beside statpress, or put your own module in analyses/",
        FileNotFoundError: _FOLDER_HINTS[course.settings.execute_dir],
        SystemExit: "remove the call to exit()",
        EOFError: "a cell can't ask for input; use a parameter",
    }
    usual = "mend this line; a cell that is meant to fail takes `#| error: true`"
    return next((hint for kind, hint in hints.items() if isinstance(error, kind)), usual)


def _nearest_member(error: BaseException) -> str:
    """The column, key or attribute that was probably meant."""
    owner: Any = getattr(error, "obj", None)
    wanted = getattr(error, "name", None) or (error.args[0] if error.args else "")
    if isinstance(error, KeyError):
        selves = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
        selves = [getattr(one, "obj", one) if "pandas" in str(type(one)) else one for one in selves]
        owner = next((one for one in selves if isinstance(one, pd.DataFrame | pd.Series)), None)
        quoted = re.search(r"'([^']*)'|Column not found: (.*)", str(wanted))
        wanted = (quoted[1] or quoted[2]) if quoted else wanted
    if owner is None:
        return ""
    keys = list(owner.keys()) if isinstance(owner, pd.DataFrame | pd.Series) else []
    if isinstance(owner, dict):
        keys = list(owner)
    if isinstance(error, KeyError) or isinstance(owner, dict):
        return suggest(wanted, keys[:1000])
    members = [name for name in dir(owner) if not name.startswith("_")]
    return did_you_mean(wanted, keys[:1000]) or suggest(wanted, members)
