"""Reads the opening line of a `:::` block."""

import re

from statpress.course.classes import looks_secret
from statpress.document.block_kinds import BLOCK_KINDS, KIND_BY_PREFIX, WITHHELD_KINDS
from statpress.document.nodes import Div
from statpress.errors import ErrorList, SourceLocation, StatpressError, suggest
from statpress.readers.layout import LAYOUT_CLASSES, LAYOUT_PREFIXES, LAYOUT_SETTINGS
from statpress.readers.markdown.rules.attributes import parse_attributes
from statpress.readers.slides import BLOCK_CLASSES
from statpress.readers.visibility import CONDITIONAL, CONDITIONS, Visibility, unknown_class

_BRACES = re.compile(r"(?<!\{)\{ *((?:[.#]|[\w-]+ *=)(?:\"[^\"]*\"|[^{}\"])*+|)\}\Z")
_FLAGS = ("shuffle", "multiple")
_SETTINGS = ("title", "name", "points", "space", "collapse", *CONDITIONS, *LAYOUT_SETTINGS)
_QUARTO_LOOKS = ("icon", "appearance", "style")
_PREFIXES = KIND_BY_PREFIX | LAYOUT_PREFIXES | {"sol": "solution", "rem": "remark"}
# Stands for an escaped quotation mark.
_QUOTE = "\0"


def read_div(text: str, location: SourceLocation, visibility: Visibility, errors: ErrorList) -> Div:
    """Returns the block that `exercise A title {#exr-one points=2}` or `{.note}` opens.

    Its caption is its title, as typed.
    """
    text = text.strip().rstrip(" :").replace('\\"', _QUOTE)
    braces = _BRACES.search(text)
    name, title = re.findall(r"(?s)\A([\w-]*) *(.*)", text[: braces.start() if braces else None])[0]
    settings = parse_attributes(braces[1] if braces else "")
    if title.startswith("{") and not name:
        # Braces that can't be read may still hold a class.
        name, title = " ".join(re.findall(r"[\w-]+", title)), ""
    label, names = settings.pop("id", ""), f"{name} {settings.pop('class', '')}".split()
    if re.match(r"\{?[\w-]+=", title):
        hint = "put settings in braces, as in `::: exercise {points=2}`"
        raise StatpressError(f"`{title.strip()}` would be taken for a title", hint, location)

    div = Div(
        block_kind(names, label, location, visibility, errors), label=label, location=location
    )
    flags = _FLAGS if div.kind == "choice" else ()
    index = settings.pop("fragment-index", "")
    for key in sorted(settings.keys() - {*_SETTINGS, *_QUARTO_LOOKS, *flags}):
        if visibility.classes.withholds(key, location):
            div.kind = "solution"
        elif key not in visibility.classes.decisions:
            cause = f"`{key}` is not a setting that a block supports"
            fallback = "" if key.startswith(("when", "unless")) else "it is ignored"
            errors.append(StatpressError(cause, suggest(key, _SETTINGS), location, "", fallback))
    visibility.restrict(div, names, settings)
    div.points, div.space = (_amount(settings, key, location) for key in ("points", "space"))
    div.flags = frozenset(key for key in flags if _is_set(settings, key, location))
    div.folded = settings.get("collapse", "").lower() == "true"
    div.attributes = {key: settings[key] for key in LAYOUT_SETTINGS if key in settings}
    if visibility.deck and (classes := [name for name in names if name in BLOCK_CLASSES]):
        div.attributes["class"] = " ".join(classes)
        div.attributes |= {"fragment-index": index} if index and "fragment" in classes else {}
    title = (settings.get("title") or settings.get("name") or title).replace(_QUOTE, '"')
    div.caption = [title] if title.strip() else []
    return div


def block_kind(
    names: list[str],
    label: str,
    location: SourceLocation,
    visibility: Visibility,
    errors: ErrorList,
) -> str:
    """Returns the kind that a block's classes and label give it."""
    kinds, prefix = [], label.partition("-")[0] if "-" in label else ""
    if label == "refs" or prefix in _PREFIXES:
        kinds.append(_PREFIXES.get(prefix, "references"))
    elif looks_secret(label) and not names:
        names = [label]
    for name in names:
        plain = name.lower().removeprefix("callout-")
        if visibility.classes.decisions.get(name) == "show" and plain in WITHHELD_KINDS:
            kinds.append("note")
        elif plain in WITHHELD_KINDS:
            kinds.append(plain)
        elif plain in (*BLOCK_KINDS, *LAYOUT_CLASSES, "choice"):
            if visibility.classes.withholds_known(name, location):
                return "solution"
            kinds.append(LAYOUT_CLASSES.get(plain, plain))
        elif plain in CONDITIONAL or (visibility.deck and name in BLOCK_CLASSES):
            continue
        elif visibility.classes.withholds(name, location, BLOCK_KINDS):
            return "solution"
        elif name not in visibility.classes.decisions:
            errors.append(unknown_class(name, location, suggest(name, BLOCK_KINDS)))
    kinds = sorted(dict.fromkeys(filter(None, kinds)), key=lambda kind: kind not in WITHHELD_KINDS)
    if len(boxes := [kind for kind in kinds if kind in BLOCK_KINDS]) > 1:
        cause = f"this block can't be both {' and '.join(sorted(boxes))}"
        hint, fallback = "put one block inside the other", f"it is a {boxes[0]}"
        errors.append(StatpressError(cause, hint, location, fallback=fallback))
    return next(iter(boxes + kinds), "")


def _is_set(settings: dict[str, str], key: str, location: SourceLocation) -> bool:
    if (value := settings.get(key, "false").lower()) not in ("true", "false"):
        raise StatpressError(f"`{key}` must be true or false, not {settings[key]!r}", "", location)
    return value == "true"


def _amount(settings: dict[str, str], key: str, location: SourceLocation) -> float | None:
    if key not in settings:
        return None
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", settings[key]):
        raise StatpressError(f"`{key}` must be a number, not {settings[key]!r}", "", location)
    return float(settings[key])
