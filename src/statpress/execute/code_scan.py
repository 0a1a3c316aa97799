"""Finds in an author's code the calls that take an input in C, where no hook can see it."""

import dis
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from types import CodeType
from typing import NamedTuple

from statpress.execute.inputs import is_installed

# These take inputs only in ways that we observe, but for the calls named below.
CHECKED_LIBRARIES = {
    *("numpy", "pandas", "scipy", "matplotlib", "mpl_toolkits", "seaborn", "statsmodels", "patsy"),
    *("sklearn", "joblib", "sympy", "plotly", "altair", "IPython", "pyarrow"),
    *("myst_nb", "statpress"),
}
_UNCHECKED_MODULES = {
    *("ctypes", "secrets", "platform", "getpass", "pwd", "grp", "posix", "nt", "winreg", "dbm"),
    *("shelve", "resource", "tracemalloc", "cProfile", "profile", "uuid", "timeit", "sched"),
}
_CALLS = {
    "reads the clock": ("now", "today", "utcnow"),
    "reads a file's time or size": (
        *(f"st_{kind}time{unit}" for kind in ("m", "c", "a", "birth") for unit in ("", "_ns")),
        *("getmtime", "getctime", "getatime", "st_size", "st_ino", "disk_usage", "statvfs"),
    ),
    "reads a file in C": (
        *(f"read_{kind}" for kind in ("parquet", "orc", "hdf", "spss", "html", "xml", "iceberg")),
        *("read_clipboard", "HDFStore", "mmread", "mminfo"),
    ),
    "asks the system": (
        "SystemRandom",
        "getrandom",
        "getpid",
        "gethostname",
        "getlogin",
        "uname",
        "environb",
        "times",
    ),
    "imports by name": ("import_module", "__import__"),
}
_REASONS = {name: reason for reason, names in _CALLS.items() for name in names}
_ARROW_FILES = {
    *("parquet", "csv", "json", "feather", "orc", "dataset", "fs", "ipc"),
    *("memory_map", "OSFile", "input_stream"),
}
# Each reads "today" as today, and completes a time of day with today's date.
_DATE_PARSERS = {"to_datetime", "Timestamp", "datetime64", "DatetimeIndex", "Period", "parse_dates"}


class Scan(NamedTuple):
    obstacle: str
    may_use_date: bool


def scan(code: CodeType) -> Scan:
    imports, names, texts = set[str](), set[str](), set[str]()
    for step in _instructions(code):
        if step.opname == "IMPORT_NAME":
            imports.add(step.argval)
        elif (
            step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
            or step.argval == "__import__"
        ):
            names.add(step.argval)
    for constant in _constants(code):
        # Jinja's attributes are constants, and so is `Timestamp("now")`'s argument.
        texts |= {constant, constant.lower()} if len(constant) < 20 else set()
    is_template = code.co_filename == "<template>"
    calls = names | (texts if is_template else texts & {"now", "today"})
    reasons = [f"{_REASONS[name]} (`{name}`)" for name in sorted(calls & _REASONS.keys())]
    parts = {part for name in imports for part in name.split(".")}
    if "pyarrow" in parts and (parts | names) & _ARROW_FILES:
        reasons.append("reads a file through pyarrow")
    tops = sorted({name.partition(".")[0] for name in imports} - {"jinja2" if is_template else ""})
    reasons += [f"uses {name}, whose inputs can't be seen" for name in tops if _is_unchecked(name)]
    return Scan(next(iter(reasons), ""), bool((names | texts) & _DATE_PARSERS))


def _is_unchecked(name: str) -> bool:
    if not name or name in CHECKED_LIBRARIES or name in sys.stdlib_module_names:
        return name in _UNCHECKED_MODULES
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return False
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    is_compiled = bool(spec and spec.has_location and not places[0].endswith(".py"))
    return is_compiled or any(map(is_installed, places))


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _constants(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, CodeType | tuple | frozenset):
        for inner in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(inner)
