"""Imports in the parent what its forks would otherwise each import for themselves."""

import gc
import importlib
import re
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from statpress import workers
from statpress.pages import jinja, markup
from statpress.pages.blocks import Cell, Page, descend
from statpress.pages.interpreter import configure_matplotlib

# Importing these changes nothing that a page could see.
_LIBRARIES = "formulaic|matplotlib|scipy|seaborn|sklearn|statsmodels"
_IMPORT = re.compile(rf"(?:\bimport|\bfrom|,) +((?:{_LIBRARIES})(?:\.\w+)*)(?: +import +(\w+))?")
# What our own calls import only when they come to need it.
_NEEDED_BY = {
    "sp.data": ("statpress.datasets.reader", "statpress.datasets.expectations"),
    "sp.ols": ("scipy.special",),
    "sp.resample": ("scipy.special",),
}


def preload(pages: Sequence[Page], at_once: int) -> None:
    """Pages that run side by side lose little by importing side by side, so a name is loaded only
    if more pages use it than run `at_once`; or, for a library, if two do and others are waiting.
    """
    if workers.START_METHOD != "fork":
        return
    configure_matplotlib()
    markup.warm_up()
    jinja.compiled("")
    users = Counter(name for page in pages for name in _names(page))
    for name, count in sorted(users.items()):
        is_library = not name.startswith(("sp.", "statpress.", "scipy.special"))
        if count <= (min(1, at_once) if is_library and len(pages) > at_once else at_once):
            continue
        # A page that can't import something says so itself, with its line.
        with suppress(Exception):
            if name.startswith("sp."):
                getattr(sys.modules["statpress"], name[3:])
            else:
                importlib.import_module(name)
    # Collecting in a fork would touch, and so copy, all of the parent's memory.
    gc.freeze()


def _names(page: Page) -> set[str]:
    cells = [block for block in descend(page.blocks) if isinstance(block, Cell)]
    code = "\n".join(cell.code for cell in cells if page.runs(cell))
    calls = set(re.findall(r"\bsp\.\w+", code))
    modules = {
        name
        for found in _IMPORT.findall(code)
        for name in (found[0], ".".join(filter(None, found)))
    }
    return calls | modules | {module for call in calls for module in _NEEDED_BY.get(call, ())}
