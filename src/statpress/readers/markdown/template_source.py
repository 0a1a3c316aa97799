"""Turns prose into Jinja source, and reads the expansion's lines back.

Code and comments are left alone. Each value is passed to one of three functions, which the page's
run supplies: `_prose` and `_maths` print it, and `_python` evaluates it.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from markdown_it.token import Token

from statpress.document.nodes import Maths, Template, Value
from statpress.errors import ErrorList, SourceLocation, StatpressError
from statpress.readers.markdown.dialects import DIALECTS, code_finder, markdown_parser
from statpress.readers.markdown.rules.values import PRINTED

# Text carries its line through the expansion between two of these, which no source can hold.
_LINE = "\x1b"
# So does the index of a template's text.
_TEXT = "\x02"
PRINTED_VALUE = re.compile(rf"\{{\{{ {PRINTED}(\d+) \}}\}}")
_FIRST_WORD = re.compile(r"^[^\S\n]*(?=\S)", re.M)
_STATEMENT = re.compile(r"\{%[-+]?\s*(\w*)")
# The text inside these can become a value, so it must not carry its line.
_CAPTURING = ("macro", "call", "filter", "set")
# Jinja has no numbers such as .05.
_BARE_POINT = re.compile(r"""("[^"]*"|'[^']*')|(?<![\w.)\]])(?=\.\d)""")


class Expansion(NamedTuple):
    """Markdown from a template. `lines` says how far down the template each line came from."""

    text: str
    lines: list[int]


def make_template(text: str, location: SourceLocation, errors: ErrorList) -> Template:
    tokens: list[Token] = []
    parser, env = markdown_parser(DIALECTS["md"]), {"dialect": DIALECTS["md"], "templates": {}}
    parser.block.parse(text + "\n", parser, env, tokens)
    indented = (token.map for token in tokens if token.type == "code_block" and token.map)
    template = Template("", [], frozenset(start for start, _ in indented), location=location)
    source, done, line, captured, is_raw = [], 0, 0, 0, False
    for start, token in _code_in(text, tokens):
        end, payload = start + len(token.markup), token.meta["payload"]
        word = found[1] if (found := _STATEMENT.match(token.markup)) else ""
        is_jinja = isinstance(payload, Value | Maths | StatpressError) or token.markup[:2] == "{#"
        is_text = isinstance(payload, Maths) and len(payload.parts) == 1
        if not is_jinja or is_text or (is_raw and word != "endraw"):
            continue
        margin = text[text.rfind("\n", 0, start) + 1 : start]
        # A statement on a line of its own takes that line with it, so loops can write tables.
        if token.type == "statement" and not margin.strip() and text.startswith("\n", end):
            start, end = start - len(margin), end + 1
        words = text[done:start]
        source.append(_literal(words) if captured else _set_aside(words, line, template))
        line += text.count("\n", done, start)

        piece = ""
        if word in ("raw", "endraw"):
            is_raw = word == "raw"
        elif word in ("include", "import", "from", "extends"):
            cause = "a page can't load a Jinja template"
            hint = "to include a file, write {{< include _FILE.md >}}"
            errors.append(StatpressError(cause, hint, location.down(line)))
        elif token.type == "statement":
            piece = _with_zeros(token.markup)
            captures = word in _CAPTURING and (word != "set" or "=" not in token.markup)
            captured += captures - (
                word.removeprefix("end") in _CAPTURING and word not in _CAPTURING
            )
            template.statements.append(token.markup)
        elif isinstance(payload, StatpressError):
            errors.append(StatpressError(payload.cause, payload.hint, location.down(line)))
        elif isinstance(payload, Value):
            piece = _printing(payload, "_prose", template)
        elif isinstance(payload, Maths):
            piece = _formula(payload, token.markup, template)
        # Jinja's errors give lines, so the source keeps them all.
        lines = text.count("\n", start, end)
        missing = "\n" * (lines - piece.count("\n"))
        source.append(f"{piece}{{# {missing} #}}" if missing else piece)
        done, line = end, line + lines
    template.source = "".join([*source, _set_aside(text[done:], line, template)])
    return template


def value_template(value: Value) -> Template:
    """Returns a template that prints one value."""
    template = Template("", [], location=value.location)
    template.source = _printing(value, "_prose", template)
    return template


def printed_value(index: int, in_maths: bool) -> str:
    """Returns what stands in an expansion for a value that is printed already."""
    return f"\\val{{ {PRINTED}{index} }}" if in_maths else f"{{{{ {PRINTED}{index} }}}}"


def read_expansion(rendered: str, template: Template) -> Expansion:
    """Puts a template's words back into what it printed."""
    rendered = re.sub(rf"{_TEXT}(\d+){_TEXT}", lambda at: template.texts[int(at[1])], rendered)
    lines: list[int] = []
    for text in rendered.split("\n"):
        found = re.search(rf"{_LINE}(\d+){_LINE}", text)
        lines.append(int(found[1]) if found else lines[-1] if lines else 0)
    return Expansion(re.sub(rf"{_LINE}\d+{_LINE}", "", rendered), lines)


def _code_in(text: str, blocks: list[Token]) -> Iterator[tuple[int, Token]]:
    """Yields each value, statement, formula and comment outside code, with its offset."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n")), len(text) + 1]
    parser, done = code_finder(DIALECTS["md"]), 0
    for block in blocks:
        if block.map and block.type in ("inline", "html", "comment", "definition"):
            start, end = max(done, block.map[0]), max(block.map[0] + 1, block.map[1])
            chunk, done = text[starts[start] : starts[end]], max(done, end)
            for token in parser.inline.parse(chunk, parser, {"dialect": DIALECTS["md"]}, []):
                if "start" in token.meta:
                    yield starts[start] + token.meta["start"], token


def _set_aside(text: str, line: int, template: Template) -> str:
    """Returns source that stands for some text. Spaces at its ends stay, for `-` to strip."""
    if not (words := text.strip()):
        return text
    before, _, after = text.partition(words)
    lines = enumerate(words.split("\n"), line + before.count("\n"))
    marked = (_FIRST_WORD.sub(rf"\g<0>{_LINE}{at}{_LINE}", part) for at, part in lines)
    template.texts.append("\n".join(marked))
    line_ends = "\n" * words.count("\n")
    return f"{before}{{# {line_ends} #}}{_TEXT}{len(template.texts) - 1}{_TEXT}{after}"


def without_line_ends(source: str) -> str:
    """Returns a template's source less the comments that only keep its lines in place."""
    return re.sub(r"\{# \n* #\}", "", source)


def _literal(text: str) -> str:
    return re.sub(r"\{(?=[{%#]|\Z)", '{{ "{" }}', text)


def _formula(maths: Maths, typed: str, template: Template) -> str:
    first = maths.parts[0]
    assert isinstance(first, str)
    opener = re.match(r"\$+`?(?!\{python)|\$+|\\[(\[]|", typed)
    assert opener
    closer = opener[0][::-1].replace("(\\", "\\)").replace("[\\", "\\]")
    closer += f" {{#{maths.label}}}" if maths.label else ""
    parts = [opener[0] + first, *maths.parts[1:], closer]
    return "".join(
        _literal(part) if isinstance(part, str) else _printing(part, "_maths", template)
        for part in parts
    )


def _printing(value: Value, function: str, template: Template) -> str:
    index = len(template.values)
    template.values.append(value)
    if value.is_python:
        return f"{{{{ {function}({index}, _python({index})) }}}}"
    left, expression, right = re.findall(r"(?s)\A(-(?=\s)|)(.*?)(-?)\Z", value.expression)[0]
    return f"{{{{{left} {function}({index}, ({_with_zeros(expression)})) {right}}}}}"


def _with_zeros(expression: str) -> str:
    return _BARE_POINT.sub(lambda match: match[1] or "0", expression)
