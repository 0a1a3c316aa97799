"""What goes wrong in a course, said so that its author can mend it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

MOST_CHOICES = 24


class SourceLocation(NamedTuple):
    """A file as the author would name it, and a line counted from 1."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def down(self, lines: int) -> "SourceLocation":
        return SourceLocation(self.file, (self.line or 1) + lines)


@dataclass(eq=False)
class StatpressError(ValueError):
    """A fault in the author's data, settings or page, as opposed to one in statpress.

    A `fallback` says what the page shows instead. In another tool's file, that makes it a note.
    """

    cause: str
    hint: str = ""
    location: SourceLocation | None = None
    trace: str = ""
    fallback: str = ""

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.cause}" if self.location else self.cause]
        lines += [f"    {line}" for line in self.trace.splitlines()]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.cause, self.hint, self.location, self.trace, self.fallback)


class BuildError(Exception):
    """Every fault that one step of a build found."""

    def __init__(self, errors: Iterable[StatpressError]) -> None:
        self.errors = list({str(error): error for error in errors}.values())
        super().__init__(self.errors)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.errors))


class ErrorList(list[StatpressError]):
    """Collects errors, so that an author hears of them all at once."""

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except StatpressError as error:
            self.append(error)
        except BuildError as failure:
            self.extend(failure.errors)

    def take_tolerable(self) -> list[StatpressError]:
        """Removes the errors that have a fallback, and returns them worded as notes."""
        notes = [
            StatpressError(f"{error.cause.rstrip('.')}, so {error.fallback}", "", error.location)
            for error in self
            if error.fallback
        ]
        self[:] = [error for error in self if not error.fallback]
        return notes

    def raise_if_any(self) -> None:
        if self:
            raise BuildError(self)


@contextmanager
def as_build_error() -> Iterator[None]:
    """Lets a caller catch one kind of exception, whether there was one fault or many."""
    try:
        yield
    except StatpressError as error:
        raise BuildError([error]) from None


def did_you_mean(name: object, choices: Iterable[object]) -> str:
    """Returns a hint that names the nearest of `choices`, or nothing if none is near."""
    known = {_folded(choice): str(choice) for choice in choices}
    nearest = get_close_matches(_folded(name), known, n=1)
    return f"did you mean {known[nearest[0]]!r}?" if nearest else ""


def suggest(name: object, choices: Iterable[object]) -> str:
    """Returns a hint for a name that isn't among `choices`: the nearest one, or else a list."""
    known = list({_folded(choice): str(choice) for choice in choices}.values())
    listed = ", ".join(map(repr, known[:MOST_CHOICES])) + (", ..." if known[MOST_CHOICES:] else "")
    return did_you_mean(name, known) or (listed and f"the choices are {listed}")


def _folded(name: object) -> str:
    return " ".join(str(name).casefold().split())
