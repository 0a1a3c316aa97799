"""Converts parsed TOML or YAML to dataclasses, with a line and a hint for each mistake."""

import re
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from statpress.errors import ErrorList, SourceLocation, StatpressError, suggest

Schema = TypeVar("Schema")


@dataclass(frozen=True)
class SettingsText:
    """The text that settings were parsed from, and where it starts."""

    text: str
    location: SourceLocation

    def find(self, keys: tuple[str, ...]) -> SourceLocation:
        """The line of a nested key: each part is sought after the one before it."""
        position = 0
        for key in keys:
            name = re.sub(r"\\-|_", "[-_]", re.escape(key))
            pattern = re.compile(rf"""(?<![\w-])["']?{name}["']?\s*[=:.\]]""")
            if found := pattern.search(self.text, position):
                position = found.start()
        return self.location.down(self.text.count("\n", 0, position))


def conform(schema: type[Schema], raw: object, origin: SettingsText, *keys: str) -> Schema:
    """Converts `raw` to a `schema`. Keys are written with hyphens, fields with underscores."""
    if not isinstance(raw, Mapping):
        what = f"`{'.'.join(keys)}`" if keys else "this"
        raise StatpressError(f"{what} should be a set of keys and values", "", origin.find(keys))
    known = {field.name: field for field in fields(schema)}  # type: ignore[arg-type]
    values, errors = {}, ErrorList()
    for key, value in raw.items():
        name, path = str(key).replace("-", "_"), (*keys, str(key))
        with errors.collecting():
            if name not in known:
                choices = [choice.replace("_", "-") for choice in known]
                cause = f"`{'.'.join(path)}` is not a setting that statpress supports"
                raise StatpressError(cause, suggest(key, choices), origin.find(path))
            values[name] = _convert(known[name].type, value, origin, path)
    errors.raise_if_any()
    for name, field in known.items():
        if name not in values and field.default is MISSING and field.default_factory is MISSING:
            raise StatpressError(f"`{name}` is missing", f'add {name} = "..."', origin.find(keys))
    return schema(**values)


def _convert(kind: Any, value: object, origin: SettingsText, keys: tuple[str, ...]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return conform(kind, value, origin, *keys)
    if get_origin(kind) is dict and get_args(kind)[1] is not Any and isinstance(value, Mapping):
        inner = get_args(kind)[1]
        return {name: _convert(inner, item, origin, (*keys, name)) for name, item in value.items()}
    if kind is str and isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if get_origin(kind) is tuple and isinstance(value, str):
        value = [value]
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        choices = _literals(kind)
        hint = suggest(value, choices) if choices else str(error).lower().replace("$", keys[-1])
        hint = next((f"write {form}" for form in _descriptions(kind)), hint)
        cause = f"`{'.'.join(keys)}` can't be {value!r}"
        raise StatpressError(cause, hint, origin.find(keys)) from None


def _descriptions(kind: Any) -> list[str]:
    if isinstance(kind, msgspec.Meta):
        return [kind.description] if kind.description else []
    return [text for part in get_args(kind) for text in _descriptions(part)]


def _literals(kind: Any) -> list[object]:
    if kind is bool:
        return ["true", "false"]
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for part in get_args(kind) for choice in _literals(part)]


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, table by table."""
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both else value
    return result
