"""Translates other tools' page and cell settings into ours."""

import re
from collections.abc import Collection
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

from statpress.course.classes import ClassPolicy
from statpress.course.project import as_list
from statpress.course.schema import Schema, SettingsText, conform
from statpress.course.settings import CellDefaults
from statpress.errors import BuildError, ErrorList, StatpressError

DECKS = ("slides", "revealjs", "beamer", "pptx")
DECK_KEYS = (
    *("footer", "logo", "incremental", "smaller", "scrollable", "center"),
    *("slide-number", "slide-level"),
)
_CELL_KEYS = {field.name.replace("_", "-") for field in fields(CellDefaults)}
_RENAMED = {
    "lang": "language",
    "subtitle": "description",
    "abstract": "description",
    "authors": "author",
    "enabled": "execute",
}
# These only dress Quarto's own output or steer its machinery, so even our own pages may have them.
_HARMLESS = {
    "cache", "categories", "code-copy", "code-line-numbers", "code-overflow", "code-tools", "css",
    "daemon", "date-format", "df-print", "editor", "embed-resources", "engine", "fig-align",
    "fig-dpi", "fig-format", "freeze", "highlight-style", "html-math-method", "image", "jupyter",
    "keywords", "link-citations", "message", "number-sections", "page-layout", "self-contained",
    "theme", "toc-depth", "toc-location", "toc-title", "out-width", "fig-cap-location", "fig-pos",
    "tbl-colwidths", "filters", "ipynb-filters",
}  # fmt: skip
# To ignore a wrong value of one of these could publish something.
_WITHHOLDING = ("draft", "release", "solutions", "solutions-after", "share", "tags")
_WITHHOLDING_CODE = ("echo", "include", "output", "eval", "execute", "cells")
_DEFINITION = re.compile(r"(?m)^[ \t]*\\(?:(?:re)?newcommand|DeclareMathOperator|def)\b.*\}")


def translate(
    raw: dict[str, Any], origin: SettingsText, notices: list[StatpressError]
) -> dict[str, Any]:
    """Lifts `execute` and the format's settings to the top, and gathers cell options in `cells`."""
    raw, own = dict(raw), format_settings(raw)
    read_elsewhere = DECK_KEYS if deck_format(raw.pop("format", None)) else ()
    # R Markdown's name for the format.
    if re.search(r"_(document|notebook|book|presentation)", str(raw.get("output"))):
        notices.append(ignored_notice("output", origin))
        del raw["output"]
    for table in (raw, own):
        if isinstance(table.get("execute"), dict):
            table.update(table.pop("execute"))
    for key, value in own.items():
        if key in (*_CELL_KEYS, "toc", "draft", "csl", "bibliography"):
            raw[key] = value
        elif key not in read_elsewhere:
            notices.append(ignored_notice(key, origin))
    ours: dict[str, Any] = {}
    for key, value in without_harmless(raw, origin, notices).items():
        key = _RENAMED.get(key, key)
        if key in _CELL_KEYS:
            ours["cells"] = {**ours.get("cells", {}), key: value}
        elif key == "description" and ours.get(key) and value:
            ours[key] = f"{str(ours[key]).strip().rstrip('.')}. {value}"
        elif value is not None:
            ours[key] = people(value) if key == "author" else value
    return ours


def page_format(formats: object) -> str:
    """Returns which of Quarto's formats a page's settings are taken from."""
    names = [str(name) for name in (formats if isinstance(formats, dict) else as_list(formats))]
    html = (name for name in names if name.rpartition("-")[2] == "html")
    return next(html, names[0] if names else "html")


def deck_format(formats: object) -> str:
    """Returns the kind of deck that a page is, if it is one. `clean-revealjs` is a `revealjs`."""
    kind = page_format(formats).rpartition("-")[2]
    return kind if kind in DECKS else ""


def format_settings(raw: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings under the page's own format."""
    formats = raw.get("format")
    own = formats.get(page_format(formats)) if isinstance(formats, dict) else None
    return dict(own) if isinstance(own, dict) else {}


def everywhere(raw: dict[str, Any], key: str) -> list[Any]:
    """Returns a setting's items, from the top and from under each format."""
    formats = raw["format"].values() if isinstance(raw.get("format"), dict) else ()
    tables = (table for table in [raw, *formats] if isinstance(table, dict))
    return [item for table in tables for item in as_list(table.get(key))]


def tex_definitions(raw: dict[str, Any]) -> str:
    """Returns the commands that settings define for MathJax or LaTeX."""
    texts = everywhere(raw, "header-includes") + everywhere(raw, "include-in-header")
    texts = [text.get("text", "") if isinstance(text, dict) else text for text in texts]
    return "\n".join(_DEFINITION.findall("\n".join(map(str, texts))))


def people(value: object) -> str:
    names = (one.get("name", "") if isinstance(one, dict) else one for one in as_list(value))
    whole = (" ".join(map(str, n.values())) if isinstance(n, dict) else str(n) for n in names)
    return ", ".join(whole)


def without_harmless(
    raw: dict[str, Any], origin: SettingsText, notices: list[StatpressError]
) -> dict[str, Any]:
    """Drops the settings that only style Quarto's output, with a notice for each."""
    notices += [ignored_notice(key, origin) for key in raw if key in _HARMLESS]
    return {key: value for key, value in raw.items() if key not in _HARMLESS}


def take_withholding(
    raw: dict[str, Any], known: Collection[str], origin: SettingsText, classes: ClassPolicy
) -> bool:
    """Removes the unknown settings that `[classes]` decides. Returns whether one withholds."""
    unknown = [key for key in raw if key.replace("-", "_") not in known]
    names = sorted(name.replace("_", "-") for name in known)
    withholds = [classes.withholds(key, origin.find((key,)), names) for key in unknown if raw[key]]
    for key in unknown & classes.decisions.keys():
        del raw[key]
    return any(withholds)


def conform_each(
    schema: type[Schema], raw: dict[str, Any], origin: SettingsText, errors: ErrorList
) -> Schema:
    """Converts the settings that can be. Another's error has a fallback, unless it may withhold."""
    valid = {}
    for key, value in raw.items():
        is_truth = isinstance(value, str) and value.lower() in ("true", "false")
        value = value.lower() == "true" if is_truth and key in _CELL_KEYS else value
        try:
            conform(schema, {key: value}, origin)
            valid[key] = value
        except BuildError as failure:
            is_vital = key in _WITHHOLDING_CODE or get_close_matches(key, _WITHHOLDING, cutoff=0.8)
            fallback = "" if is_vital else "it is ignored"
            errors += [replace(error, fallback=fallback) for error in failure.errors]
    return conform(schema, valid, origin)


def ignored_notice(key: str, origin: SettingsText) -> StatpressError:
    cause = f"`{key}` is not a setting that statpress supports, so it is ignored"
    return StatpressError(cause, "", origin.find((key,)))
