"""What course.toml can say. docs/settings.md describes each key."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta

from statpress.course.formats import FORMATS
from statpress.course.schema import SettingsText, conform, merged
from statpress.course.text import read_text
from statpress.datasets.source import DataSource
from statpress.errors import BuildError, SourceLocation, StatpressError, suggest

FILE = "course.toml"
# In TOML, a line at the end of the file belongs to the last table.
MISPLACED = "if it is meant as the course's setting, move it above the first [table]"

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[tuple(FORMATS)]
Solutions = Literal["withhold", "show"]
Seconds = Annotated[float, Meta(gt=0)]
Language = Annotated[
    str, Meta(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]+)*$", description="a code such as en or pt-BR")
]
HexColour = Annotated[
    str, Meta(pattern=r"^#([0-9A-Fa-f]{3}){1,2}$", description='a code such as "#1f4e79"')
]


@dataclass(frozen=True, kw_only=True)
class CellDefaults:
    """The cell options that a course or a page can set for all its cells."""

    echo: bool | Literal["fenced"] = True
    eval: bool = True
    output: bool | Literal["asis"] = True
    include: bool = True
    warning: bool = True
    error: bool = False
    code_fold: bool | Literal["show"] = False
    code_summary: str = ""
    output_fold: bool = False
    fig_width: Annotated[float, Meta(gt=0, le=100)] | None = None
    fig_height: Annotated[float, Meta(gt=0, le=100)] | None = None


@dataclass(frozen=True, kw_only=True)
class Theme:
    """The `[theme]` table."""

    colour: HexColour | None = None
    logo: str = ""
    footer: str = ""


@dataclass(frozen=True, kw_only=True)
class Print:
    """The `[print]` table, for PDFs and Word files."""

    folded_code: bool = True
    float_figures: bool = False


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keys of course.toml, with their defaults."""

    title: str
    description: str = ""
    author: str = ""
    language: Language = "en"
    timezone: str = ""
    url: Annotated[
        str, Meta(pattern=r"^(https?://\S+)?$", description="an address that starts with https://")
    ] = ""
    seed: int = 0
    formats: tuple[Format, ...] = ("html",)
    share: tuple[str, ...] = ()
    paper: Literal["a4", "letter"] = "a4"
    solutions: Solutions = "withhold"
    public_solutions: bool = False
    timeout: Seconds = 300
    pages: str = ""
    render: tuple[str, ...] = ()
    markdown: Literal["statpress", "quarto", "myst"] | None = None
    execute_dir: Literal["course", "project", "page"] = "course"
    execute_notebooks: bool = False
    classes: dict[str, Solutions] = field(default_factory=dict)
    bibliography: tuple[str, ...] = ()
    csl: str = ""
    nav: tuple[str | dict[str, str | list[Any]], ...] = ()
    cells: CellDefaults = CellDefaults()
    theme: Theme = Theme()
    print: Print = Print()
    params: dict[str, Any] = field(default_factory=dict)
    macros: dict[str, str] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)
    data: dict[str, DataSource] = field(default_factory=dict)


@dataclass(frozen=True)
class SettingsFile:
    """course.toml under one profile, whose `params` are kept apart since they outrank a page's."""

    settings: Settings
    profile_params: dict[str, Any]
    profiles: tuple[str, ...]
    origin: SettingsText


def read_settings(
    root: Path, profile: str | None, defaults: dict[str, Any], other_profiles: Collection[str]
) -> SettingsFile:
    """Reads course.toml over `defaults`. `other_profiles` may be chosen though it lacks them."""
    origin = SettingsText(read_text(root / FILE, FILE), SourceLocation(FILE, 1))
    raw = merged(defaults, _parse(origin.text))
    profiles = raw.pop("profiles", {})
    if not isinstance(profiles, dict) or not all(isinstance(p, dict) for p in profiles.values()):
        hint = "begin each with [profiles.NAME]"
        raise StatpressError("a profile is a table of settings", hint, origin.find(("profiles",)))
    if profile is not None and profile not in (known := [*profiles, *other_profiles]):
        hint = suggest(profile, known) or f"add a [profiles.{profile}] table"
        raise StatpressError(f"there is no profile {profile!r}", hint, SourceLocation(FILE))

    chosen, params = _checked(raw, origin), {}
    # Every profile is checked, so that a slip shows on the day that it is made.
    for name, changes in profiles.items():
        checked = conform(Settings, {"title": ""} | changes, origin, "profiles", name)
        if name == profile:
            params = checked.params
            combined = merged(raw, {k: v for k, v in changes.items() if k != "params"})
            # A profile's data set is another table: nothing said of the first one carries over.
            combined["data"] = raw.get("data", {}) | changes.get("data", {})
            chosen = conform(Settings, combined, origin)
    return SettingsFile(chosen, params, tuple(profiles), origin)


def _checked(raw: dict[str, Any], origin: SettingsText) -> Settings:
    try:
        return conform(Settings, raw, origin)
    except BuildError as failure:
        for error in failure.errors:
            key = re.match(r"`[^`]*\.([\w-]+)`", error.cause)
            if key and key[1].replace("-", "_") in Settings.__annotations__:
                error.hint = f"{MISPLACED}; if not, {error.hint}"
        raise


def own_settings(root: Path) -> Settings:
    """Reads course.toml alone, without a profile or another tool's defaults."""
    return read_settings(root, None, {"title": ""}, ()).settings


def machine_timezone() -> str | None:
    """The name of this computer's time zone, if it can be told."""
    import tzlocal

    try:
        return tzlocal.get_localzone_name()
    except (LookupError, ValueError, OSError):
        return None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).partition(" (at ")
        line = re.search(r"line (\d+)", where)
        quoting = "text needs straight quotes around it, and 'single' ones if it has a backslash"
        raise StatpressError(
            f"this isn't valid TOML: {cause.lower()}",
            quoting
            if re.search("value|string", cause)
            else "write each line as key = value or [table]",
            SourceLocation(FILE, int(line[1]) if line else text.rstrip().count("\n") + 1),
        ) from None
