"""The HTML tags of nodes, for web pages and for what a notebook's Markdown can't say."""

import re
from html import escape

from statpress.document import nodes as tree

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TAGS: dict[type, str] = {
    tree.Paragraph: "p",
    tree.BlockQuote: "blockquote",
    tree.ListItem: "li",
    tree.DefinitionList: "dl",
    tree.Term: "dt",
    tree.Definition: "dd",
    tree.ThematicBreak: "hr",
    tree.Table: "table",
    tree.TableRow: "tr",
    tree.Code: "code",
    tree.LineBreak: "br",
    tree.Link: "a",
    tree.Image: "img",
}
_STYLES: dict[tree.Style, str] = {
    "emphasis": "em",
    "strong": "strong",
    "strikeout": "del",
    "underline": "u",
    "subscript": "sub",
    "superscript": "sup",
    "mark": "mark",
}


def tag_of(node: tree.AnyNode) -> str:
    match node:
        case tree.Heading():
            return f"h{node.level}"
        case tree.List():
            return "ol" if node.style else "ul"
        case tree.TableCell():
            return "th" if node.is_heading else "td"
        case tree.Span():
            return _STYLES.get(node.style, "span")
        case tree.HtmlElement():
            return node.tag
    return _TAGS[type(node)]


def start_tag(node: tree.AnyNode, attributes: dict[str, str]) -> str:
    """Returns the tag with the attributes that the node's fields imply, and then `attributes`."""
    implied: dict[str, object] = {}
    if isinstance(node, tree.List) and node.style:
        implied = {"start": node.start, "type": node.style}
    elif isinstance(node, tree.TableCell):
        style = f"text-align: {node.align};" if node.align else "1"
        implied = {"rowspan": node.rows, "colspan": node.columns, "style": style}
    unusual = {name: str(value) for name, value in implied.items() if str(value) != "1"}
    pairs = "".join(f' {name}="{escape(value)}"' for name, value in (unusual | attributes).items())
    return f"<{tag_of(node)}{pairs}>"


def legal(text: str) -> str:
    """Returns text without the control characters that XML can't hold."""
    return _NOT_XML.sub("", text)
