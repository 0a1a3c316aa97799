"""Stored outputs that a solution's code had a hand in. They would give it away, so they join it.

A page that is run needs none of this: without the solution, such a cell simply fails.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from statpress.pages.blocks import Block, Cell, Division


def without_spoilers(blocks: Sequence[Block]) -> list[Block]:
    return list(_moved(blocks, set(), set(), in_solution=False))


def _moved(
    blocks: Sequence[Block], spoiled: set[str], imported: set[str], in_solution: bool
) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Division):
            inside = in_solution or block.kind == "solution"
            yield replace(block, blocks=list(_moved(block.blocks, spoiled, imported, inside)))
            continue
        if not isinstance(block, Cell) or not block.options.eval:
            yield block
            continue
        read, changed = _names(block.code, imported)
        depends = bool(read & spoiled)
        if in_solution or depends:
            spoiled |= changed
        if in_solution or not depends or not block.stored:
            yield block
            continue
        yield replace(block, options=replace(block.options, eval=False))
        output = replace(block, options=replace(block.options, echo=False), indent=0)
        yield Division("solution", block.place, [output], indent=block.indent)


def _names(code: str, imported: set[str]) -> tuple[set[str], set[str]]:
    """The names that code mentions, and those whose values it may change."""
    words = set(re.findall(r"[^\W\d]\w*", code))
    try:
        tree = ast.parse(re.sub(r"(?m)^(\s*)(?:%+\w+ *|!.*)", r"\1", code))
    except SyntaxError:
        return words, words - imported
    changed = set()
    for node in _outside_functions(tree):
        if isinstance(node, ast.alias):
            imported.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            changed.add(node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            changed.add(_root(node))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            # A method called for its own sake, such as model.fit(), may alter its object.
            is_method = isinstance(node.value.func, ast.Attribute)
            changed.add(_root(node.value) if is_method else "")
    return words, changed - imported


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
            yield from _outside_functions(child)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
