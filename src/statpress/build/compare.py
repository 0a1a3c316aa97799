"""What a page shows outside its solutions, in a form that two pages can be compared by."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.nodes import AnyNode, Content
from statpress.errors import SourceLocation, StatpressError
from statpress.support.cache import fingerprint

# Each word, formula or exhibit, with the nearest place that is known at or before it.
Showing = list[tuple[str, SourceLocation]]


def showing(document: Document) -> Showing:
    """Lists what a page shows, less the spacing and structure that a solution can alter."""
    location, shown = SourceLocation(document.page.name), []
    for item in _items([*document.title, *document.description, *document.body]):
        if isinstance(item, SourceLocation):
            location = item
        else:
            shown.append((item, location))
    return shown


def check_alike(paper: Showing, key: Showing) -> None:
    for one, other in zip_longest(paper, key):
        if not one or not other or one[0] != other[0]:
            raise StatpressError(
                "at or after this line the key differs from the paper, outside the solutions",
                "look for a solution that changes a module, a file or a library's object, and "
                "for code that reads the clock",
                (one or other)[1],
            )


def digest(paper: Document, shown: Showing, student: str) -> str:
    """Hashes a paper, leaving out the student's id where its prose prints it."""
    words = [item for item, _ in shown]
    if any(re.search(r"\bstudent\b", expression) for expression, _ in paper.values):
        words = [word for word in words if word not in student.split()]
    return fingerprint(words, sorted(paper.files.items()))[:32]


def numbers_digest(paper: Document, shown: Showing) -> str:
    """Hashes a paper but for its wording: all that has a digit, its values and its files."""
    figures = [digits for item, _ in shown for digits in re.findall(r"[-−]?\d+", item)]
    values = [text for _, text in paper.values]
    return fingerprint(figures, values, sorted(paper.files.items()))[:32]


def _items(nodes: Sequence[Content]) -> Iterator[str | SourceLocation]:
    for node in nodes:
        if isinstance(node, str):
            yield from node.split()
        elif not tree.is_solution(node):
            if node.location:
                yield node.location
            if substance := _substance(node):
                yield substance
            for branch in node.branches():
                yield from _items(branch)


def _substance(part: AnyNode) -> str:
    match part:
        case tree.Maths():
            return part.mathml
        case tree.CodeBlock():
            return part.source
        case tree.Printed():
            return part.text
        case tree.RawHtml():
            # Styled tables are numbered as they are made, in solutions too.
            return re.sub(r"styled\d+", "", part.html)
        case tree.Figure() | tree.CaptionedTable():
            return fingerprint(part.content)
        case tree.Reference():
            return part.target
    return part.attributes.get("href") or part.attributes.get("src", "")
