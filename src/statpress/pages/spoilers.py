"""Stored outputs that a solution's code had a hand in. They would give it away, so they join it.

A page that is run needs none of this: without the solution, such a cell simply fails.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from statpress.pages.blocks import Block, Cell, Division

# Methods that alter their object even when their value is kept or shown.
_ALTERING = re.compile(r"(partial_)?fit|train|set|add|append|extend|insert|update|pop|remove|sort$")


def without_spoilers(blocks: Sequence[Block]) -> list[Block]:
    return list(_Tracker().moved(blocks, in_solution=False))


@dataclass
class _Tracker:
    spoiled: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)

    def moved(self, blocks: Sequence[Block], in_solution: bool) -> Iterator[Block]:
        for block in blocks:
            if isinstance(block, Division):
                inside = in_solution or block.kind == "solution"
                yield replace(block, blocks=list(self.moved(block.blocks, inside)))
                continue
            has_run = isinstance(block, Cell) and block.options.eval
            depends = isinstance(block, Cell) and has_run and self._follow(block.code, in_solution)
            if isinstance(block, Cell) and depends and block.stored and not in_solution:
                yield replace(block, options=replace(block.options, eval=False))
                output = replace(block, options=replace(block.options, echo=False), indent=0)
                yield Division("solution", block.place, [output], indent=block.indent)
            else:
                yield block

    def _follow(self, code: str, in_solution: bool) -> bool:
        """Whether the code reads a spoiled name. What it then changes is spoiled in turn."""
        try:
            statements = ast.parse(re.sub(r"(?m)^(\s*)(?:%+\w+ *|!.*)", r"\1", code)).body
        except SyntaxError:
            words = set(re.findall(r"[^\W\d]\w*", code)) - self.imported
            if depends := in_solution or bool(words & self.spoiled):
                self.spoiled |= words
            return depends
        depends = in_solution
        for statement in statements:
            read = {n.id for n in ast.walk(statement) if isinstance(n, ast.Name)}
            targets = statement.targets if isinstance(statement, ast.Assign) else []
            bound = {target.id for target in targets if isinstance(target, ast.Name)}
            if isinstance(statement, ast.Assign):
                read -= bound - {n.id for n in ast.walk(statement.value) if isinstance(n, ast.Name)}
            depends = depends or bool(read & self.spoiled)
            changed = self._changed(statement, is_last=statement is statements[-1])
            self.spoiled = self.spoiled | changed if depends else self.spoiled - bound
        return depends

    def _changed(self, statement: ast.stmt, is_last: bool) -> set[str]:
        changed = set()
        # A method called for its own sake must do something, unless the cell shows its value.
        for_effect = statement.value if isinstance(statement, ast.Expr) and not is_last else None
        for node in _outside_functions(statement):
            if isinstance(node, ast.alias):
                self.imported.add((node.asname or node.name).partition(".")[0])
            elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                changed.add(node.name)
            elif isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
                changed.add(_root(node))
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                in_place = any(keyword.arg == "inplace" for keyword in node.keywords)
                if node is for_effect or in_place or _ALTERING.match(node.func.attr):
                    changed.add(_root(node))
        return changed - self.imported


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
