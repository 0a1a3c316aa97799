"""A site's build record, from its folder or from where it is published."""

from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from statpress.course.folder import RECORD
from statpress.datasets.addresses import for_messages, is_web_address
from statpress.datasets.source import DataSource
from statpress.errors import Place, StatpressError
from statpress.writers.record import Record

_HINT = "give the top folder, or the top address, of a site that statpress built"


def load_record(site: str) -> Record:
    is_published = is_web_address(site)
    place = Place(for_messages(site) if is_published else site)
    content = _fetched(site, place) if is_published else _read(Path(site), place)
    try:
        return msgspec.json.decode(content, type=Record)
    except ValueError as error:
        cause = f"this build record is damaged, or from another version of statpress: {error}"
        raise StatpressError(cause, "build the site again", place) from None


def _read(path: Path, place: Place) -> bytes:
    try:
        return (path if path.is_file() else path / RECORD).read_bytes()
    except OSError as error:
        raise StatpressError(f"{RECORD} can't be read: {error.strerror}", _HINT, place) from None


def _fetched(url: str, place: Place) -> bytes:
    from statpress.datasets.fetching import download

    parts = urlsplit(url)
    top = parts.path.removesuffix("/index.html").removesuffix(f"/{RECORD}").rstrip("/")
    try:
        fetched = download(DataSource(url=parts._replace(path=f"{top}/{RECORD}").geturl()))
    except StatpressError as error:
        raise StatpressError(error.cause, _HINT, place) from None
    assert fetched, "without an ETag the answer is never 'unchanged'"
    return fetched.content
