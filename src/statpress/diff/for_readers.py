"""Says what has changed on a page in its own sentences and language, for its readers."""

import re
from collections.abc import Iterator, Mapping, Sequence

from statpress.course.translations import Words
from statpress.diff.compare import Change, changed_results
from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.writers.record import PageRecord, named_figures, named_tables, named_values

# These stand after a value that has changed, and at the end of a block.
_CHANGED, _END = "\0", "\1"
_SENTENCE_END = re.compile(rf"{_END}|(?<=[.!?])\s+(?![a-z\d(])")


def changes_in_words(
    old: PageRecord, new: PageRecord, document: Document, words: Words
) -> list[str]:
    """Returns a line for each change, where `new` is the record of `document`."""
    values, earlier, lines = named_values(document), dict[tree.Node, str](), []
    exhibits: dict[str, Mapping[str, tree.Figure | tree.CaptionedTable]]
    exhibits = {"table": named_tables(document), "figure": named_figures(document)}
    for kind, name, change in changed_results(old, new):
        if kind == "value" and change.new is not None:
            earlier[values[name]] = f"{words['was']} {change.old}" if change.old else words["new"]
        elif kind == "value":
            lines.append(f"{name.rpartition('…')[0]}{change.old} ({words['removed']})")
        elif kind != "title":
            is_gone = change.new is None and not change.what
            node = None if is_gone else exhibits.get(kind, {}).get(name)
            subject = name if kind == "file" else _name(node, words[kind])
            lines.append(subject + _difference(change, kind != "output" and not change.what, words))
    text = "".join(_with_earlier([*document.title, _END, *document.description], earlier))
    text += _END + "".join(_with_earlier(document.body, earlier))
    sentences = (part for part in _SENTENCE_END.split(text) if _CHANGED in part)
    return [*(" ".join(part.replace(_CHANGED, "").split()) for part in sentences), *lines]


def _with_earlier(
    content: Sequence[tree.Content], earlier: Mapping[tree.Node, str]
) -> Iterator[str]:
    """Yields the words, with what each changed value was before in brackets after it."""
    for node in content:
        if isinstance(node, str):
            yield node
        elif isinstance(node, tree.Value | tree.Maths):
            parts = (node, *getattr(node, "parts", ()))
            notes = "; ".join(earlier[part] for part in parts if part in earlier)
            yield tree.plain_text([node]) + (notes and f" ({notes}){_CHANGED}")
        # A solution stays folded where it is.
        elif not tree.is_solution(node):
            # A table's row reads as one sentence.
            is_cell = isinstance(node, tree.TableCell)
            edge = _END if isinstance(node, tree.Block | tree.Footnote) and not is_cell else ""
            for branch in node.branches():
                yield from (edge, *_with_earlier(branch, earlier), " · " if is_cell else edge)


def _name(node: tree.Figure | tree.CaptionedTable | None, word: str) -> str:
    if node and node.number:
        return f"{word} {node.number}"
    title = getattr(node and node.content, "title", "")
    return f"{word} “{title}”" if title else word


def _difference(change: Change, is_whole: bool, words: Words) -> str:
    """Returns what follows a result's name. Of a whole one, only a hash or a size is known."""
    old, new = ("" if is_whole and text else text for text in change[1:])
    part = re.sub(r"^, row\b", f", {words['row']}", change.what)
    if old == new:
        return f" {words['changed']}"
    if old is not None and new is not None:
        return f"{part}: {new} ({words['was']} {old})"
    shown = new or old or ""
    return f"{part}{shown and f': {shown}'} ({words['removed' if new is None else 'new']})"
