"""Skips a cell that has `cache: true`, by restoring all that it did to the page."""

import ast
import io
import os
import pickle
import random
import re
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from statpress.document.nodes import Cell
from statpress.execute import generators, observer, outputs, parallel
from statpress.execute.bundles import Output
from statpress.execute.inputs import Inputs, are_current, is_library
from statpress.execute.kernel import Kernel
from statpress.execute.tracebacks import cell_file
from statpress.support.cache import Cache, fingerprint

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_IMMUTABLE = (str, bytes, tuple, frozenset, type, np.dtype, FunctionType, ModuleType, type(len))
_SETTINGS: dict[str, Callable[[Any], object]] = {
    "matplotlib": lambda module: {**dict.copy(module.rcParams), "backend": None},
    "pandas": lambda module: vars(module.options)["d"],
    "numpy": lambda module: (module.get_printoptions(), module.geterr()),
    "sklearn": lambda module: module.get_config(),
    "decimal": lambda module: (module.getcontext().prec, module.getcontext().rounding),
    "os": lambda module: (module.getcwd(), sys.path, sys.getrecursionlimit()),
}


class _UncacheableError(Exception):
    """Its text completes "this cell runs every time, because it ..."."""


@dataclass
class CellCache:
    """`inputs` are the run's so far. `reasons` says, by step, why a cell must run every time."""

    kernel: Kernel
    signature: Sequence[object]
    context: str
    cache: Cache
    inputs: Inputs
    environment: Mapping[str, str]
    reasons: dict[int, str] = field(default_factory=dict)

    def run(self, cell: Cell, step: int) -> list[Output]:
        """Returns the cell's outputs, which are stored under the program up to this step."""
        key = fingerprint("cell", self.context, self.signature[: step + 2])
        shown: list[Output] | None = None
        try:
            _define(cell, self.kernel.namespace)
            self._check_observed()
            with observer.unobserved():
                before = _Snapshot(self.kernel.namespace)
                shown = self._restore(key, before)
            if shown is None:
                shown = self.kernel.run(cell)
                self._check_observed(observer.STARTS_A_PROCESS)
                observer.note_modules()
                with observer.unobserved():
                    self._store(cell, key, before, shown)
        except _UncacheableError as reason:
            self.reasons[step] = str(reason)
        shown = self.kernel.run(cell) if shown is None else shown
        # Python shows a warning once, and only a cell that ran would have used that up.
        with warnings.catch_warnings():
            return shown

    def _check_observed(self, vouched_for: str = "") -> None:
        if self.inputs.obstacle == vouched_for:
            self.inputs.obstacle = ""
        if reason := self.inputs.obstacle:
            raise _UncacheableError(f"or code above it {reason}")

    def _page_state(self) -> dict[str, Any]:
        """Returns what a cell changes outside the namespace, by the objects that hold it."""
        context = self.kernel.context
        return {
            "streams": context.streams,
            "data": context.data_used,
            "answers": context.answers,
            "read": self.kernel.read,
            "tasks": parallel.started,
            "tables": outputs.styled_tables,
        }

    def _store(self, cell: Cell, key: str, before: "_Snapshot", shown: list[Output]) -> None:
        namespace = self.kernel.namespace
        before.check_unaltered(cell.code)
        bound = {
            name: value
            for name, value in namespace.items()
            if before.names.get(name, before) is not value and not name.startswith("__")
        }
        for name, value in bound.items():
            if isinstance(value, np.ndarray) and id(value.base) in before.index:
                raise _UncacheableError(f"makes `{name}` a view of an earlier array")
        states = [_state_of(generator) for generator in before.generators], generators.state()
        deleted = before.names.keys() - namespace.keys()
        pickler = _Storer(buffer := io.BytesIO(), before)
        try:
            pickler.dump((bound, deleted, shown, states, self._page_state()))
        except Exception as error:
            raise _UncacheableError(f"makes a value that can't be stored ({error})") from None
        seen = self.inputs.with_variables(self.environment)
        if are_current(seen, self.environment):
            entry = (seen, before.digest if pickler.refers else "", buffer.getvalue())
            self.cache.put(key, pickle.dumps(entry))

    def _restore(self, key: str, before: "_Snapshot") -> list[Output] | None:
        if not (entry := self.cache.get(key)):
            return None
        seen, digest, stored = pickle.loads(entry)
        if digest not in ("", before.digest) or not are_current(seen, self.environment):
            return None
        try:
            bound, deleted, shown, (own, shared), page = _Loader(stored, before).load()
        except Exception:
            # An author's class can fail to load in any way that it likes.
            return None
        for name in deleted:
            del self.kernel.namespace[name]
        self.kernel.namespace.update(bound)
        for generator, state in zip(before.generators, own, strict=True):
            _set_state(generator, state)
        generators.set_state(shared)
        for name, holder in self._page_state().items():
            if holder is not None:
                holder.clear()
                (holder.extend if isinstance(holder, list) else holder.update)(page[name])
        self.inputs.seen = seen | self.inputs.seen
        return list(shown)


def _define(cell: Cell, namespace: dict[str, Any]) -> None:
    """Runs the cell's imports and plain definitions, which a stored value may need."""
    with suppress(SyntaxError):
        for statement in ast.parse(cell.code).body:
            is_plain = isinstance(statement, ast.FunctionDef) and not statement.decorator_list
            if isinstance(statement, ast.Import | ast.ImportFrom) or is_plain:
                own = dict[str, Any]()
                code = compile(ast.Module([statement], []), cell_file(cell.location), "exec")
                with suppress(Exception):
                    exec(code, namespace, own)
                # The cell may use an earlier value of the name before it binds it again.
                namespace.update(
                    {name: value for name, value in own.items() if name not in namespace}
                )


class _Snapshot:
    """The page's objects before a cell: a hash of each name's, and a number for every object."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.names = dict(namespace)
        self.generators: list[Any] = []
        self._settings, self._filters = _settings(), list(warnings.filters)
        self._modules, self._variables = len(sys.modules), dict(os.environ)
        self._values = {name: value for name, value in namespace.items() if name[:2] != "__"}
        self._values |= {
            name: vars(module) for name, module in sys.modules.items() if _is_authors(module)
        }
        self.objects: list[Any] = []
        self._hashes = {name: self._hash(name, self.objects) for name in sorted(self._values)}
        self.index = {id(value): at for at, value in enumerate(self.objects)}
        self.digest = fingerprint(self._hashes)

    def _hash(self, name: str, objects: list[Any]) -> str:
        value = self._values[name]
        if name in sys.modules and isinstance(value, dict):
            value = {key: item for key, item in value.items() if key[:2] != "__"}
        pickler = _Describer(buffer := io.BytesIO(), self.generators)
        try:
            pickler.dump(value)
        except Exception:
            raise _UncacheableError(
                f"follows `{name}`, in which a change couldn't be seen"
            ) from None
        met = (value for _, value in sorted(pickler.memo.copy().values(), key=lambda pair: pair[0]))
        objects += [value for value in met if not isinstance(value, _IMMUTABLE)]
        return fingerprint(buffer.getvalue())

    def check_unaltered(self, code: str) -> None:
        for name, digest in self._hashes.items():
            if self._hash(name, []) != digest:
                raise _UncacheableError(f"alters `{name}`, which was made before it")
        now = _settings()
        changed = [name for name, settings in self._settings.items() if now[name] != settings]
        # Importing a library adds filters and variables of its own.
        if len(sys.modules) == self._modules or re.search(r"warnings|environ", code):
            changed += ["warnings"] if warnings.filters != self._filters else []
            changed += ["os"] if dict(os.environ) != self._variables else []
        if changed:
            raise _UncacheableError(f"alters the settings of {changed[0]}")


class _Describer(pickle.Pickler):
    """Pickles anything that can change, only to hash it. Generators may move on."""

    def __init__(self, file: io.BytesIO, found: list[Any]) -> None:
        super().__init__(file, 4)
        self._generators = found

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _GENERATORS):
            self._generators += [] if any(value is known for known in self._generators) else [value]
            return str, ("a generator",)
        if isinstance(value, ModuleType) or (isinstance(value, io.IOBase) and value.closed):
            return str, (getattr(value, "__name__", "a closed file"),)
        is_own = isinstance(value, FunctionType | type) and _is_authors(
            sys.modules.get(value.__module__), True
        )
        if isinstance(value, FunctionType) and (is_own or "<" in value.__qualname__):
            held = [cell.cell_contents for cell in value.__closure__ or ()], value.__defaults__
            return list, (), None, iter([value.__qualname__, *held, vars(value)])
        if is_own:
            own = (
                item
                for key, item in vars(value).items()
                if key[0] != "_" and not hasattr(item, "__get__")
            )
            return list, (), None, iter([value.__qualname__, *own])
        return NotImplemented


class _Storer(pickle.Pickler):
    """Pickles new values. Where one holds an earlier object, it will hold that same one again."""

    def __init__(self, file: io.BytesIO, before: _Snapshot) -> None:
        super().__init__(file, 5)
        self._before, self.refers = before, False

    def persistent_id(self, value: Any) -> int | None:
        self.refers |= id(value) in self._before.index
        return self._before.index.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return import_module, (value.__name__,)
        if isinstance(value, FunctionType | type) and value.__module__ == "__main__":
            earlier = self._before.names.get(value.__qualname__)
            if not _is_same_definition(value, earlier):
                raise TypeError(f"`{value.__qualname__}` should be defined in a cell above")
            return _defined, (value.__qualname__,)
        return NotImplemented


class _Loader(pickle.Unpickler):
    def __init__(self, stored: bytes, before: _Snapshot) -> None:
        super().__init__(io.BytesIO(stored))
        self._before = before

    def persistent_load(self, index: int) -> Any:
        return self._before.objects[index]


def _is_same_definition(value: Any, earlier: Any) -> bool:
    if value is earlier or not (
        isinstance(value, FunctionType) and isinstance(earlier, FunctionType)
    ):
        return value is earlier
    parts = ("__code__", "__defaults__", "__kwdefaults__", "__dict__")
    return all(getattr(value, part) == getattr(earlier, part) for part in parts)


def _defined(name: str) -> Any:
    return getattr(sys.modules["__main__"], name)


def _is_authors(module: Any, or_the_page: bool = False) -> bool:
    if module is sys.modules["__main__"]:
        return or_the_page
    loader = type(getattr(module, "__dict__", {}).get("__loader__")).__name__
    return loader == "FromSource" and not is_library(module.__file__)


def _settings() -> dict[str, str]:
    return {
        name: repr(read(sys.modules[name]))
        for name, read in _SETTINGS.items()
        if name in sys.modules
    }


def _state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.__reduce__()[2]
    return (
        generator.getstate() if isinstance(generator, random.Random) else generator.get_state(False)
    )


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.__setstate__(state)  # type: ignore[attr-defined]
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.set_state(state)
