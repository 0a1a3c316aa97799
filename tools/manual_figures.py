"""Draw the plots of the manual's statistics pages: `python tools/manual_figures.py`.

Run it from the repository's top. An example that ends with a plot is followed by that plot's
picture. This saves each drawing, and writes its computed alt text into the page.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import statpress as sp

DOCS = Path(__file__).parent.parent / "docs"
EXAMPLE = re.compile(
    r"^```python\n(?P<code>[^`]*)\n```\n\n!\[(?P<alt>.*)\]\((?P<file>figures/[\w-]+\.svg)\)$",
    re.MULTILINE,
)
PAGES = [page for page in sorted(DOCS.glob("*.md")) if EXAMPLE.search(page.read_text("utf-8"))]


def plots(text: str) -> Iterator[tuple[re.Match[str], sp.Plot]]:
    """Runs a page's pictured examples in order, each with the names of those before it."""
    names: dict[str, object] = {}
    for example in EXAMPLE.finditer(text):
        steps, _, last = example["code"].rpartition("\n")
        exec(steps, names)
        yield example, eval(last, names)


if __name__ == "__main__":
    for page in PAGES:
        text = page.read_text("utf-8")
        for example, plot in reversed(list(plots(text))):
            (DOCS / example["file"]).write_text(plot._repr_svg_() + "\n", "utf-8")
            text = text[: example.start("alt")] + plot.alt + text[example.end("alt") :]
        page.write_text(text, "utf-8")
