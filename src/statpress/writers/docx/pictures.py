"""Figures and images as the bitmaps that every version of Word shows. Typst draws them."""

import io
from collections.abc import Mapping

from statpress.document.document import Document
from statpress.document.nodes import Figure
from statpress.errors import SourceLocation, StatpressError
from statpress.exhibits.plots.user_figure import UserFigure
from statpress.support.typst_syntax import content, show
from statpress.writers.docx.elements import Picture
from statpress.writers.pdf.compiler import DAMAGED_IMAGE, compile_png
from statpress.writers.pdf.figures import Images
from statpress.writers.pdf.sources import picture
from statpress.writers.printing import length
from statpress.writers.site import Site

PIXELS_PER_INCH = 300
# In points. Either kind of paper has room for a picture of this size and its caption.
WIDEST, TALLEST = 450, 540
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 7.2 / 2.54, "em": 11, "%": WIDEST / 100}


def of_figure(site: Site, document: Document, figure: Figure) -> Picture:
    """Returns one picture of a figure's legend and panels."""
    images, (frames, shown) = Images(site.draw), figure.frames()
    markup = content(images.frame(figure))
    is_own = isinstance(frames[shown], UserFigure)
    markup = show("fitted", markup) if is_own else show("block", markup, width="column")
    return Picture(picture(site, document, markup, images), figure.alt or frames[shown].alt)


def of_image(
    site: Site, document: Document, data: bytes, alt: str, attributes: Mapping[str, str]
) -> Picture | None:
    """Returns an author's image at the size that its tag asks for, if its kind can be shown."""
    lengths = (length(attributes, side) for side in ("width", "height"))
    width, height = (asked and asked[0] * _POINTS[asked[1]] for asked in lengths)
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF8")):
        return Picture(data, alt, width or None, height or None)
    images = Images(site.draw)
    markup = images.image(data, attributes, inline=False)
    source = picture(site, document, show("fitted", content(markup)), images)
    return Picture(source, alt, width or None) if markup else None


def draw(picture: Picture, location: SourceLocation) -> tuple[bytes, str, float, float]:
    """Returns a picture's file, that file's suffix, and its width and height in points."""
    from PIL import Image

    if isinstance(picture.content, bytes):
        data, points_per_pixel = picture.content, 0.75
    else:
        data, points_per_pixel = compile_png(picture.content, PIXELS_PER_INCH), 72 / PIXELS_PER_INCH
    try:
        image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF"])
    except (OSError, Image.DecompressionBombError):
        cause = f"the image “{picture.alt[:60]}” can't be read"
        raise StatpressError(cause, DAMAGED_IMAGE, location) from None
    width, height = (side * points_per_pixel for side in image.size)
    asked = picture.width / width if picture.width else (picture.height or height) / height
    scale = min(asked, WIDEST / width, TALLEST / height)
    suffix = {"PNG": "png", "GIF": "gif"}.get(image.format or "", "jpg")
    return data, suffix, width * scale, height * scale
