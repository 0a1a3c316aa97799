"""PDFs as other people's readers see them."""

import io
import unicodedata

import pypdfium2
from pypdf import PdfReader


def pages_of(path):
    """Each page's text, with plain letters for mathematical ones and single spaces."""
    texts = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    return [" ".join(unicodedata.normalize("NFKC", text).split()) for text in texts]


def text_of(path):
    return " ".join(pages_of(path))


def letters_of(path):
    """The text without its spaces, which a reader has to guess at."""
    return text_of(path).replace(" ", "")


def boxes_of(path):
    """Each character, with its page's size and its (left, bottom, right, top)."""
    for page in pypdfium2.PdfDocument(path):
        text = page.get_textpage()
        for index in range(text.count_chars()):
            # A mathematical letter takes two places, and is read from the first.
            character = text.get_text_range(index, 2)[:1]
            if character.strip():
                yield character, page.get_size(), text.get_charbox(index)


def tags_of(path):
    """The elements of the structure tree, as (kind, alt text)."""
    waiting = [PdfReader(path).trailer["/Root"]["/StructTreeRoot"]]
    while waiting:
        node = waiting.pop().get_object()
        if isinstance(node, list):
            waiting += reversed(node)
        elif isinstance(node, dict):
            if "/S" in node:
                yield node["/S"][1:], node.get("/Alt", "")
            waiting += [node["/K"]] if "/K" in node else []


def links_of(pdf):
    notes = [n.get_object() for page in PdfReader(pdf).pages for n in page.get("/Annots", [])]
    return [note["/A"]["/URI"] if "/URI" in note.get("/A", {}) else "within" for note in notes]


def objects_of(content):
    """Every object of a PDF, decompressed: its tags, links, metadata and images too."""
    reader = PdfReader(io.BytesIO(content))
    for number in range(1, reader.trailer["/Size"]):
        item = reader.get_object(number)
        yield repr(item).encode()
        if hasattr(item, "get_data"):
            yield item.get_data()


def png(colour, size=(8, 8), note=""):
    from PIL import Image, PngImagePlugin

    buffer, info = io.BytesIO(), PngImagePlugin.PngInfo()
    info.add_text("Comment", note)
    Image.new("RGB", size, colour).save(buffer, "PNG", pnginfo=info)
    return buffer.getvalue()
