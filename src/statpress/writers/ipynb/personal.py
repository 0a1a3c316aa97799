"""A student's own notebook. It has the data that hidden cells made, and never their code."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from statpress.document import nodes as tree
from statpress.document.document import Document
from statpress.document.nodes import AnyNode, Carried, Cell, Content, copy_tree
from statpress.document.page import Page
from statpress.errors import SourceLocation, StatpressError
from statpress.execute.generators import GLOBAL_STREAM
from statpress.exhibits.numbers import listed
from statpress.support.archives import wheel_name
from statpress.writers.ipynb import names
from statpress.writers.ipynb.bundle import bundle, hidden_cells
from statpress.writers.ipynb.cells import code_of, page_cells
from statpress.writers.ipynb.notebook import notebook_bytes, setup_for
from statpress.writers.site import Site
from statpress.writers.stills import make_still


@dataclass(frozen=True)
class _Scope:
    """The names that hidden cells own, and the last such cell.

    `pending` are not yet carried, and `unnamed` not yet carried even if they are tables.
    """

    hidden: frozenset[str] = frozenset()
    pending: frozenset[str] = frozenset()
    unnamed: frozenset[str] = frozenset()
    imports: dict[str, str] = field(default_factory=dict)
    last: Cell | None = None

    def after_hidden(self, cell: Cell) -> "_Scope":
        bound, used = names.bound_names(cell.code), names.free_names([cell.code])
        imports = {name: line for name, line in self.imports.items() if name not in bound}
        # A method may change its object, so whatever a hidden cell has touched is taken anew.
        touched = bound | names.altered_names(cell.code) | (used & self.hidden)
        imports |= names.imports(cell.code)
        return _Scope(
            self.hidden | bound, self.pending | touched, self.unnamed | touched, imports, cell
        )

    def carrying(self, needed: set[str], tables: set[str], bound: set[str]) -> "_Scope":
        """Has the last hidden cell carry these names, for a shown cell that binds others."""
        if self.last and (carried := self.last.carried):
            wanted = self.pending & needed
            carried.imports += [self.imports[n] for n in sorted(wanted & self.imports.keys())]
            carried.names += sorted(wanted - self.imports.keys())
            carried.tables += sorted(self.pending & self.unnamed & tables)
        pending, unnamed = self.pending - needed - bound, self.unnamed - tables
        return replace(self, hidden=self.hidden - bound, pending=pending, unnamed=unnamed)


def mark_carried(paper: Page, key: Page) -> None:
    """Says on the paper's hidden cells which of their values the student's notebook needs.

    Those are what a shown cell uses, and any table that the text names as `code`. Each is taken as
    the last hidden cell before that leaves it.
    """
    solved = (n for n, within in tree.walk(key.body) if any(map(tree.is_solution, within)))
    solutions = [node.code for node in solved if isinstance(node, Cell)]
    # Students are to find these, though a hidden cell may have used the same name for the truth.
    sought = {name for code in solutions for name in names.bound_names(code)}
    sought -= names.free_names(solutions)
    named = {tree.plain_text(code.children) for code in tree.find(paper.body, tree.Code)} - sought
    texts = list(_strings([cell.code for cell in paper.cells() if cell.options.shows_code]))
    scopes: dict[tree.Question | None, _Scope] = {None: _Scope()}
    for node, within in tree.walk(paper.body):
        owner = next((outer for outer in within if isinstance(outer, tree.Question)), None)
        scope = scopes.get(owner, scopes[None])
        if isinstance(node, Cell) and node.options.shows_code:
            needed = names.free_names([node.code]) - sought
            scope = scope.carrying(needed, set(), names.bound_names(node.code))
        elif isinstance(node, Cell) and paper.runs(node):
            node.carried, scope = Carried(texts), scope.after_hidden(node)
        elif isinstance(node, tree.Div) and node.kind == "exercise":
            scope = scope.carrying(set(), named, set())
        scopes[owner] = scope
    for scope in scopes.values():
        scope.carrying(set(), named, set())


def personal_notebook(
    site: Site, document: Document, id: str, name: str, downloads: Mapping[str, bytes]
) -> bytes:
    """Returns a notebook that has its files inside it. A key's has all of the page's code."""
    is_key = bool(site.edition.solutions)
    document = document if is_key else _without_hidden_code(site, document)
    cells = page_cells(site, document)
    code = code_of(cells)
    carried = bundle(site.course, document, code, private=is_key, withholds=not is_key)
    carried = replace(carried, files={**downloads, **carried.files})
    setup = replace(setup_for(site, document, code, carried), embedded=True, archive="")
    if "ipynb" not in site.course.settings.formats:
        setup = replace(setup, wheel="")
    return notebook_bytes(cells, replace(setup, student={"student": id, "name": name}))


def needs_wheel_beside(notebook: Path) -> bool:
    return repr(wheel_name()).encode() in notebook.read_bytes()


def _without_hidden_code(site: Site, document: Document) -> Document:
    """Returns the page as if its hidden cells had been typed as their results."""
    page = document.page
    hidden = [cell.code for cell in hidden_cells(page)]
    shown = replace(document, body=copy_tree(document.body), files=dict(document.files))

    def as_results(node: AnyNode) -> list[Content]:
        if not isinstance(node, Cell) or node.options.shows_code:
            return [node]
        for figure in list(tree.find(node.children, tree.Figure)):
            make_still(figure, shown, site.draw)
        for table in tree.find(node.children, tree.CaptionedTable):
            if table.content:
                table.children = [tree.RawHtml(table.content._repr_html_())]
        lines = [*node.carried.imports, node.carried.code] if node.carried else []
        code = "\n".join(lines).strip()
        if carried := sorted(names.bound_names(code) - names.imports(code).keys()):
            cause = f"the student's notebook has the value of {listed(f'`{n}`' for n in carried)}"
            document.notices.append(StatpressError(cause, "", node.location))
        options = replace(node.options, include=True, echo=True)
        stand_in = Cell(code, options, location=node.location)
        return [*([stand_in] if stand_in.code else []), *node.children]

    tree.rewrite(shown.body, as_results)
    shown.page = replace(page, body=shown.body)

    code = [cell.code for cell in shown.find(Cell)]
    shown.read = frozenset(_files_named(site, document, code, hidden))
    strings = set(_strings(code))
    shown.data = [use for use in document.data if use.name in strings]
    # With a hidden cell's seed, a student could work out its noise.
    strings -= set(_strings(hidden))
    shown.streams = {
        stream: seed
        for stream, seed in document.streams.items()
        if stream.rpartition(": ")[2] in strings or (stream == GLOBAL_STREAM and not hidden)
    }
    return shown


def _files_named(site: Site, document: Document, code: list[str], hidden: list[str]) -> set[str]:
    """Returns the files that the shown code names, or that a module which it names does."""

    def is_named(name: str, text: str) -> bool:
        path = PurePosixPath(name)
        word = path.parent.name if path.stem == "__init__" else path.stem
        imported = rf"\b(import|from)\b.*\b{re.escape(word)}\b"
        return bool(re.search(imported, text)) if path.suffix == ".py" else path.name in text

    found, text = set[str](), "\n".join(code)
    while new := {name for name in document.read - found if is_named(name, text)}:
        found |= new
        for name in sorted(name for name in new if name.endswith(".py")):
            text += "\n" + (site.course.root / name).read_text("utf-8", "replace")
            if not name.endswith("__init__.py") and is_named(name, "\n".join(hidden)):
                raise StatpressError(
                    f"a student's notebook needs {name}, which a hidden cell imports too",
                    "it may hold the generator of the data; put what students need in a module "
                    "of its own, and import that only in cells that are shown",
                    SourceLocation(document.page.name),
                )
    return found


def _strings(cells: list[str]) -> Iterator[str]:
    for node in (n for code in cells for one in names.statements(code) for n in ast.walk(one)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from [node.value] if len(node.value) < 200 and node.value.isprintable() else []
