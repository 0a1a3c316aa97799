"""The preview's web server and file watcher. They need threads, so they get their own process."""

import hashlib
import json
import os
import signal
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from html import escape
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, quote, unquote, urlsplit

from statpress.serve.edits import is_hidden
from statpress.serve.state import PreviewState

OWN = "/_statpress"
# How long a request waits for a page that is being built, in seconds.
SOON = 1.5
_SCRIPT = Path(__file__).with_name("reload.js")
_DRAFT_STYLE = (
    "position:fixed;top:0;left:50%;translate:-50%;z-index:9;margin:0;padding:.2rem .8rem;"
    "border-radius:0 0 6px 6px;background:#f0c040;color:#000;font:.9rem sans-serif"
)
_ERROR_STYLE = (
    "position:fixed;inset:auto 0 0;z-index:9;max-height:60vh;margin:0;padding:1rem;overflow:auto;"
    "border-top:4px solid #d55e00;background:#2b1a10;color:#fff;"
    "font-size:.9rem;white-space:pre-wrap"
)


@dataclass
class _Shared:
    """What the server's threads share. `in_view` is the page that a browser last asked about."""

    builder: Connection
    state: PreviewState = field(default_factory=PreviewState)
    changed: threading.Condition = field(default_factory=threading.Condition)
    in_view: str = ""
    _sending: threading.Lock = field(default_factory=threading.Lock)

    def tell(self, message: set[Path] | str) -> None:
        with self._sending:
            self.builder.send(message)


def serve(
    listener: socket.socket, folder: Path, root: Path, builder: Connection, other_end: Connection
) -> None:
    """Serves `folder`, sends `builder` each batch of changed paths, and hears how builds go."""
    other_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    shared = _Shared(builder)
    handler = partial(_Handler, shared, directory=str(folder))
    server = ThreadingHTTPServer(listener.getsockname(), handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener
    threading.Thread(target=server.serve_forever, daemon=True).start()
    threading.Thread(target=_watch, args=(root, shared), daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            state = builder.recv()
            with shared.changed:
                shared.state = state
                shared.changed.notify_all()
    os._exit(0)


def _watch(root: Path, shared: _Shared) -> None:
    import watchfiles

    # The first batch, empty or not, tells the builder that no edit can now be missed.
    batches = watchfiles.watch(
        root,
        watch_filter=lambda _, path: not is_hidden(Path(path), root) and not path.endswith("~"),
        step=10,
        rust_timeout=50,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    for index, batch in enumerate(batches):
        if batch or not index:
            shared.tell({Path(path) for _, path in batch})


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, shared: _Shared, *arguments: Any, **options: Any) -> None:
        self._shared = shared
        with suppress(ConnectionError):
            super().__init__(*arguments, **options)

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        # Another site could otherwise point its own name at loopback and read the solutions.
        if urlsplit(f"//{self.headers['Host'] or ''}").hostname not in ("localhost", "127.0.0.1"):
            self.send_error(HTTPStatus.FORBIDDEN, "The preview answers only to localhost")
            return False
        return True

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        url = unquote(address.path[1:]) + ("index.html" if address.path.endswith("/") else "")
        if address.path == f"{OWN}/events":
            self._send_events()
        elif address.path == f"{OWN}/status":
            self._send_status("".join(parse_qs(address.query).get("page", [])))
        elif url.endswith(".html") or not Path(self.translate_path(self.path)).exists():
            self._send_page(url)
        else:
            super().do_GET()

    def end_headers(self) -> None:
        # Files with a hash in their address never change, and fonts would flash at each reload.
        lasting = "?v=" in self.path or self.path.endswith(".woff2")
        self.send_header("Cache-Control", "max-age=3600" if lasting else "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _look_at(self, url: str) -> None:
        if url != self._shared.in_view and url.endswith(".html"):
            self._shared.in_view = url
            self._shared.tell(url)

    def _page(self, url: str, state: PreviewState) -> tuple[bytes, bool, str]:
        """Returns what to show at an address, whether it is there, and a hash of its state."""
        page = b"<!doctype html><title>statpress</title><body></body>"
        path = self.translate_path(f"/{quote(url)}")
        is_expected = not state.is_current(url) or url in state.errors
        for candidate in [path, *([] if is_expected else [f"{self.directory}/404.html"])]:
            with suppress(OSError, ValueError):
                page = Path(candidate).read_bytes()
                break
        version = hashlib.sha256(page + state.errors_for(url).encode()).hexdigest()[:16]
        return page, is_expected or bool(state.errors) or os.path.isfile(path), version  # noqa: PTH113

    def _send_page(self, url: str) -> None:
        self._look_at(url)
        with self._shared.changed:
            self._shared.changed.wait_for(lambda: self._shared.state.is_current(url), SOON)
        state = self._shared.state
        page, is_there, version = self._page(url, state)
        arguments = json.dumps([OWN, url, version]).replace("<", "\\u003c")
        added = f"<script>{_SCRIPT.read_text(encoding='utf-8')}follow(...{arguments});</script>"
        if errors := state.errors_for(url):
            added += (
                f'<pre id="sp-errors" role="alert" style="{_ERROR_STYLE}">{escape(errors)}</pre>'
            )
        if url in state.drafts:
            added += f'<p id="sp-draft" style="{_DRAFT_STYLE}">Draft: not in the published site</p>'
        before, end, after = page.rpartition(b"</body>") if b"</body>" in page else (page, b"", b"")
        status = HTTPStatus.OK if is_there else HTTPStatus.NOT_FOUND
        self._send(status, "text/html; charset=utf-8", before + added.encode() + end + after)

    def _send_status(self, url: str) -> None:
        self._look_at(url)
        state = self._shared.state
        running = state.running or {}
        line = running.get(url) or next(filter(None, running.values()), "")
        text = f"Running {line}" if line else "" if state.build else "Building…"
        answer = {
            "text": text,
            "version": self._page(url, state)[2],
            "moved": state.renamed.get(url),
        }
        self._send(HTTPStatus.OK, "application/json", json.dumps(answer).encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def _send_events(self) -> None:
        shared, sent = self._shared, ""
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        while True:
            # Writing now and then is how we learn that the browser has gone.
            with shared.changed:
                shared.changed.wait_for(lambda last=sent: shared.state.build != last, 30)  # type: ignore[misc]
            sent = shared.state.build
            self.wfile.write(f"data: {sent}\n\n".encode())
