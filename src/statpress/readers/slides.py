"""Marks where a deck's slides and steps begin. Its body stays one list, which reads as a page."""

from typing import Any

from statpress.course import imported_settings
from statpress.course.schema import SettingsText
from statpress.document import nodes
from statpress.document.nodes import AnyNode, Cell, Content, Div, Group, Heading
from statpress.document.page import DeckSettings
from statpress.errors import ErrorList, StatpressError, did_you_mean, suggest

PAUSE = ". . ."
# A slide's heading may have these, and anything may be a fragment with one of the effects.
SLIDE_CLASSES = ("smaller", "scrollable", "center")
STEP_CLASSES = (
    *("fragment", "fade-in", "fade-out", "fade-up", "fade-down", "fade-left", "fade-right"),
    *("fade-in-then-out", "fade-in-then-semi-out", "semi-fade-out", "strike"),
    *("highlight-red", "highlight-green", "highlight-blue"),
)
BLOCK_CLASSES = (*STEP_CLASSES, "incremental", "nonincremental", "footer")
_SLIDE_SETTINGS = ("class", "background-color", "background-image", "footer", "visibility")
# These take each block in them for a column, a tab or a part.
_LAYOUTS = ("columns", "tabs", "figure", "table", "listing", "list-table")


def take_deck_settings(
    project: dict[str, Any], page: dict[str, Any], origin: SettingsText, errors: ErrorList
) -> DeckSettings:
    """Returns a deck's settings, and removes them from the top of its front matter."""
    keys = imported_settings.DECK_KEYS
    raw: dict[str, Any] = {}
    for settings in (project, page):
        own = settings | imported_settings.format_settings(settings)
        raw |= {key: own[key] for key in keys if own.get(key) is not None}
        if settings is project and raw.get("logo"):
            raw["logo"] = f"/{raw['logo']}"
    for key in keys:
        page.pop(key, None)
    return imported_settings.conform_each(DeckSettings, raw, origin, errors)


def check_slide_settings(body: list[Content], errors: ErrorList) -> None:
    """Adds an error for each setting of a heading that a slide has no use for."""
    for heading in nodes.find(body, Heading):
        heading.attributes = {k.removeprefix("data-"): v for k, v in heading.attributes.items()}
        for key in sorted(heading.attributes.keys() - _SLIDE_SETTINGS):
            cause = f"`{key}` is not a setting that a slide supports"
            hint = suggest(key, _SLIDE_SETTINGS)
            fallback = "" if did_you_mean(key, ["visibility"]) else "it is ignored"
            errors.append(StatpressError(cause, hint, heading.location, "", fallback))
        if heading.attributes.get("visibility", "hidden") not in ("hidden", "uncounted"):
            cause = "a slide's `visibility` can only be hidden or uncounted"
            errors.append(StatpressError(cause, "", heading.location))


def withhold_hidden_slides(body: list[Content], deck: DeckSettings, errors: ErrorList) -> None:
    """Puts each slide with `visibility="hidden"` in a block that no edition shows."""

    def is_hidden(node: Content) -> bool:
        return isinstance(node, Heading) and node.attributes.get("visibility") == "hidden"

    def has_break(node: Content) -> bool:
        is_plain = isinstance(node, Div) and not node.kind
        inner = node.children if is_plain and isinstance(node, Div) else []
        return _begins_slide(node, deck) or any(map(has_break, inner))

    shown: list[Content] = []
    hidden, level = None, 0
    for node in body:
        is_below = isinstance(node, Heading) and node.level > level
        if hidden and _begins_slide(node, deck) and not is_below:
            hidden = None
        if not hidden and isinstance(node, Heading) and is_hidden(node):
            hidden, level = Div("", condition="silent", location=node.location), node.level
            shown.append(hidden)
        (hidden.children if hidden else shown).append(node)
    body[:] = shown
    for node, within in nodes.walk(body):
        first = within[0].children[0] if within and within[0].children else ""
        is_covered = is_hidden(first) and getattr(within[0], "condition", "") == "silent"
        if (is_covered and isinstance(node, Div) and has_break(node)) or (
            is_hidden(node) and not is_covered
        ):
            cause = "a block here leaves it unclear where a hidden slide ends"
            hint = "put the whole slide in `::: content-hidden`, without `visibility`"
            errors.append(StatpressError(cause, hint, node.location))


def mark_slides(content: list[Content], deck: DeckSettings) -> list[Content]:
    """Returns the content with a group before each slide, at each pause and around each step."""
    return _marked(content, deck, deck.incremental, is_top=True)


def _begins_slide(node: Content, deck: DeckSettings) -> bool:
    is_title = isinstance(node, Heading) and node.level <= deck.slide_level
    return is_title or isinstance(node, nodes.ThematicBreak)


def _marked(
    content: list[Content], deck: DeckSettings, incremental: bool, is_top: bool
) -> list[Content]:
    result: list[Content] = []
    for node in content:
        if isinstance(node, str):
            result.append(node)
        elif is_top and _begins_slide(node, deck):
            result += _slide_start(node, deck)
        elif _is_pause(node):
            result.append(Group("pause"))
        elif isinstance(node, nodes.BlockQuote) and _is_one_list(node):
            # As in Pandoc, a quoted list does the opposite of the others.
            result += _marked(node.children, deck, not incremental, is_top=False)
        else:
            result.append(_with_steps(node, deck, incremental, is_top))
    return result


def _is_pause(node: Content) -> bool:
    return isinstance(node, nodes.Paragraph) and node.children == [PAUSE]


def _is_one_list(quote: nodes.BlockQuote) -> bool:
    return [type(node) for node in quote.children if not nodes.is_blank(node)] == [nodes.List]


def _slide_start(node: AnyNode, deck: DeckSettings) -> list[Content]:
    start = Group("slide", attributes=node.attributes, location=node.location)
    node.attributes = {}
    if not isinstance(node, Heading):
        return [start]
    if node.level < deck.slide_level:
        start.attributes["class"] = f"section {start.attributes.get('class', '')}"
    if not node.children:
        start.label = node.label
    shown: list[Content] = [start, node] if node.children else [start]
    if source := start.attributes.pop("background-image", ""):
        # It may be all that the slide says, so every format has it, as a picture.
        image = nodes.Image(attributes={"src": source}, location=node.location)
        shown.append(nodes.Figure(children=[image], location=node.location))
    return shown


def _with_steps(node: AnyNode, deck: DeckSettings, incremental: bool, is_top: bool) -> AnyNode:
    classes = node.attributes.pop("class", "").split() if isinstance(node, Div) else []
    incremental = "incremental" in classes or (incremental and "nonincremental" not in classes)
    incremental &= not nodes.is_solution(node) and not isinstance(node, nodes.Footnote)
    if isinstance(node, nodes.List):
        node.incremental = incremental
    if isinstance(node, Cell):
        node.children = _placed_output(node)
    if isinstance(node, Div) and node.kind in _LAYOUTS:
        node.children = [p for child in node.children for p in _as_parts(child)]
    is_plain = isinstance(node, Div) and not node.kind
    is_top &= is_plain or isinstance(node, Cell | nodes.FormatSpecific)
    node.children = _marked(node.children, deck, incremental, is_top)
    if "footer" in classes:
        return Group("footer", children=[node], location=node.location)
    if not isinstance(node, Div) or "fragment" not in classes:
        return node
    step = _step([node], [name for name in classes if name in STEP_CLASSES])
    if index := node.attributes.pop("fragment-index", ""):
        step.attributes["data-fragment-index"] = index
    if node.kind != "column":
        return step
    step.children, node.children = node.children, [step]
    return node


def _as_parts(node: Content) -> list[Content]:
    """Returns what a layout takes for its parts. A fragment around columns makes each a step."""
    if isinstance(node, Div) and not node.kind and not node.label and "class" in node.attributes:
        columns = [c for c in node.children if isinstance(c, Div) and c.kind == "column"]
        for column in columns:
            column.attributes["class"] = node.attributes["class"]
        return node.children if columns else [node]
    return [] if _is_pause(node) else [node]


def _step(content: list[Content], classes: list[str]) -> Group:
    return Group("step", children=content, attributes={"class": " ".join(classes)})


def _placed_output(cell: Cell) -> list[Content]:
    """Returns a cell's code and output, as its `output-location` asks."""
    place, count = cell.options.output_location, int(bool(cell.options.echo))
    code, output = cell.children[:count], cell.children[count:]
    if output and place.endswith("fragment"):
        output = [_step(output, ["fragment"])]
    if code and output and place.startswith("column"):
        return [nodes.Columns([1, 1], children=[Group(children=code), Group(children=output)])]
    if code and output and place == "slide":
        code.append(Group("slide", attributes={"class": "continued"}, location=cell.location))
    return code + output
