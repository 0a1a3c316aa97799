"""Typst source to PDF. Typst starts threads, so only a worker that will never fork may call it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from statpress.errors import Place, StatpressError
from statpress.exhibits.style import FONTS
from statpress.writers.pdf.sources import Source

if TYPE_CHECKING:
    import typst

_HERE = Path(__file__).parent
_NO_GLYPH = re.compile(r'the text `"(.+?)"` could not be displayed')


@dataclass(frozen=True)
class Pdf:
    """`missing` are the characters that no font has."""

    content: bytes
    missing: str = ""

    def notices(self, place: Place) -> list[StatpressError]:
        if not self.missing:
            return []
        named = [f"{c} ({unicodedata.name(c, f'U+{ord(c):04X}')})" for c in self.missing[:4]]
        more = f" and {len(self.missing) - 4} more" * (len(self.missing) > 4)
        cause = f"no font has {', '.join(named)}{more}, so the PDF shows an empty box for each"
        hint = "put a .ttf or .otf font that has them in templates/fonts/"
        return [StatpressError(cause, hint, place)]


def compile_pdf(source: Source) -> Pdf:
    import typst

    try:
        try:
            # Typst looks for missing characters only when it is held to a standard.
            return Pdf(_compile(source, ["ua-1"]))
        except typst.TypstError as error:
            texts = "".join(_NO_GLYPH.findall(error.diagnostic))
            missing = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), texts)
            return Pdf(_compile(source, []), "".join(dict.fromkeys(missing)))
    except typst.TypstError as error:
        hint = "if the page has an image that is damaged, save that again"
        raise StatpressError(
            f"the PDF can't be made: {error.message}", hint, source.place
        ) from None


def _compile(source: Source, standards: "list[typst.PDFStandard]") -> bytes:
    texts: Any = {
        "main.typ": source.main.encode(),
        "accent.txt": source.accent.encode(),
        **_theme(),
    }
    # Typst takes only text from memory. It can read nothing outside this folder, whatever an SVG
    # may name.
    with TemporaryDirectory(prefix="statpress-") as root:
        for name, image in source.images.items():
            Path(root, name).write_bytes(image)
        pdf = _compiler(source.fonts).compile(
            texts, root=root, format="pdf", pdf_standards=standards
        )
    assert isinstance(pdf, bytes)
    return pdf


@cache
def _theme() -> dict[str, bytes]:
    return {name: (_HERE / name).read_bytes() for name in ("theme.typ", "code.tmTheme")}


@cache
def _compiler(own_fonts: tuple[Path, ...]) -> "typst.Compiler":
    import typst

    folders = [FONTS, *{font.parent for font in own_fonts}]
    fonts = typst.Fonts(include_system_fonts=False, font_paths=folders)
    return typst.Compiler(font_paths=fonts, ignore_system_fonts=True)
