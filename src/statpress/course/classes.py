"""Decides whether a class or a setting that statpress doesn't know is meant to hide something."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from statpress.errors import SourceLocation, StatpressError, did_you_mean

_SECRETS = ("solution", "answer", "hidden", "instructor", "teacher", "private", "secret")
_TRANSLATED = ("losung", "loesung", "corrige", "respuesta")
_SHORT = {"sol", "sols", "soln", "solns", "ans", "staff"}
_HARMLESS_FILTERS = {"quarto", "lightbox", "fontawesome", "include-code-files", "code-fullscreen"}
_DROPS = re.compile(r"return\s*\{\s*\}|pandoc\.Null")
_DELETES = re.compile(r"(?i)\b(?:rm|del|unlink|rmtree|remove|strip|draft)")


def looks_secret(name: str) -> bool:
    """Whether a name, or a word of it, resembles "solution", "hidden" or the like."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    secrets = (*_SECRETS, *_TRANSLATED)
    return plain == "hide" or any(
        word in _SHORT
        or re.search(rf"(?<!re)(?<!evo)(?<!conv)(?:{'|'.join(secrets)})", word)
        or get_close_matches(word, [one for one in secrets if one[0] == word[0]], cutoff=0.82)
        for word in re.findall("[a-z]+", plain)
    )


@dataclass(frozen=True)
class ClassPolicy:
    """`decisions` are course.toml's `[classes]`, and `filters` the code of a project's filters.

    `missing_filter` names a filter whose code wasn't found, and which so might hide anything.
    """

    decisions: Mapping[str, str] = field(default_factory=dict)
    filters: str = ""
    missing_filter: str = ""

    def withholds(self, name: str, location: SourceLocation, known: Collection[str] = ()) -> bool:
        """Returns whether the name withholds what it marks, or raises if the author must say.

        It may be a misspelling of one that is `known`.
        """
        if name in self.decisions:
            return self.decisions[name] == "withhold"
        if looks_secret(name):
            raise _undecided(name, "may be meant to hide what it marks", location, known)
        if self.missing_filter or re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", self.filters):
            which = f"the filter {self.missing_filter}" if self.missing_filter else "a filter"
            raise _undecided(name, f"may be hidden by {which}, which is not run", location, known)
        return False

    def withholds_known(self, name: str, location: SourceLocation) -> bool:
        """Does the same for a known class, which only a filter that drops it puts in doubt."""
        is_dropped = re.search(rf"""["']{re.escape(name)}["']""", self.filters) and _DROPS.search(
            self.filters
        )
        return bool(name in self.decisions or is_dropped) and self.withholds(name, location)

    def with_filters(self, names: Sequence[object], folders: Sequence[Path]) -> "ClassPolicy":
        """Adds Quarto's filters, each a file or an extension in one of the folders."""
        policy = self
        for item in names:
            name = str(item.get("path") if isinstance(item, dict) else item)
            extensions = (folder / "_extensions" for folder in folders)
            files = [folder / name for folder in folders if (folder / name).is_file()]
            files += [
                file
                for folder in extensions
                for file in sorted(folder.rglob("*.lua"))
                if Path(name).name in file.relative_to(folder).parts
            ]
            code = "".join(file.read_text(errors="replace") for file in files)
            if name not in _HARMLESS_FILTERS:
                missing = policy.missing_filter or ("" if files else name)
                policy = replace(policy, filters=policy.filters + code, missing_filter=missing)
        return policy

    def check_script(self, key: str, command: str, folder: Path, location: SourceLocation) -> None:
        """Refuses a script that the project runs around its pages, unless it plainly hides none."""
        files = [folder / word for word in command.split() if (folder / word).is_file()]
        code = "".join(file.read_text(errors="replace") for file in files)
        may_hide = not files or _DELETES.search(code + command) or looks_secret(code + command)
        if may_hide and self.decisions.get(key) != "show":
            raise StatpressError(
                f"`{key}` is not run, and may be what withholds something",
                "mark what is private with `draft: true` or `::: solution`; then put "
                f'`{key} = "show"` under [classes] in course.toml',
                location,
            )


def _undecided(
    name: str, doubt: str, location: SourceLocation, known: Collection[str]
) -> StatpressError:
    key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else f'"{name}"'
    hint = f'under [classes] in course.toml, put `{key} = "withhold"` or `{key} = "show"`'
    if nearest := did_you_mean(name, known):
        hint = f"{nearest} If not, {hint}"
    return StatpressError(f"`{name}` {doubt}", hint, location)
