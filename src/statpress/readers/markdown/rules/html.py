"""HTML within a line. Its tags go to the tree builder; scripts and the like are kept whole."""

import re
from bisect import bisect_right
from functools import lru_cache

from markdown_it.common.html_re import close_tag, open_tag
from markdown_it.rules_inline import StateInline

from statpress.readers.html import raw_html
from statpress.readers.markdown.rules.tokens import emit, match
from statpress.readers.markdown.rules.values import quote_expressions

RAW_TAGS = "script|style|pre|svg|textarea"
_RAW = re.compile(rf"<({RAW_TAGS})\b", re.I)
TAG = re.compile(f"{open_tag}|{close_tag}")
_TAG_WITH_VALUES = re.compile(r"<[A-Za-z](?:\{\{[^{}]*\}\}|[^<>])*+>")


def raw_element(state: StateInline, silent: bool) -> bool:
    found = match(_RAW, state)
    ends = _ends(state.src, found[1].lower()) if found else []
    at = bisect_right(ends, state.pos)
    if at == len(ends) or ends[at] > state.posMax:
        return False
    return emit(state, silent, ends[at], raw_html(state.src[state.pos : ends[at]]))


@lru_cache(maxsize=8)
def _ends(text: str, tag: str) -> list[int]:
    """Returns where each closing tag ends, so that no unclosed one sets off a search of its own."""
    return [found.end() for found in re.finditer(f"</{tag}>", text, re.I)]


def tag(state: StateInline, silent: bool) -> bool:
    found = match(_TAG_WITH_VALUES, state)
    if found and TAG.fullmatch(text := quote_expressions(found[0], state.env["dialect"])):
        return emit(state, silent, found.end(), text, "tag")
    found = match(TAG, state)
    return bool(found and emit(state, silent, found.end(), found[0], "tag"))
