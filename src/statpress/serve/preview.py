"""Starts the preview's server and its builder, and clears up when the author stops it."""

import shutil
import socket
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from statpress.build.figure_renderer import FigureRenderer
from statpress.build.options import BuildOptions
from statpress.course.folder import STATE_FOLDER, course_root
from statpress.errors import StatpressError
from statpress.execute.written_files import WriteJournal
from statpress.serve.server import serve
from statpress.support import processes
from statpress.support.cache import make_state_folder

if TYPE_CHECKING:
    from statpress.serve.builder import Console

PORTS = range(8000, 8050)


def preview(options: BuildOptions, port: int | None, console: "Console") -> None:
    root = course_root(options.course)
    listener = _listen(port)
    port = listener.getsockname()[1]
    folder = root / STATE_FOLDER / f"preview-{port}"
    make_state_folder(folder)
    options = replace(options, course=root, output=folder, formats=("html",))

    context = processes.start_context(for_pages=False)
    connection, theirs = context.Pipe()
    server = context.Process(target=serve, args=(listener, folder, root, theirs, connection))
    server.start()
    theirs.close()
    listener.close()
    try:
        with FigureRenderer() as renderer, suppress(KeyboardInterrupt):
            renderer.add_worker()
            click.echo(f"Previewing at http://127.0.0.1:{port}/ (Ctrl-C to stop)")
            from statpress.serve.builder import PreviewBuilder

            PreviewBuilder(options, renderer, connection, console).follow_edits()
    finally:
        server.kill()
        shutil.rmtree(folder, ignore_errors=True)
        if options.drafts or options.solutions:
            # What a withheld page wrote must not stay where it might be committed.
            with WriteJournal(root).from_clean():
                pass


def _listen(port: int | None) -> socket.socket:
    for candidate in PORTS if port is None else [port]:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", candidate))
    which = f"ports {PORTS[0]} to {PORTS[-1]} are" if port is None else f"port {port} is"
    raise StatpressError(f"{which} not free", "choose another with --port")
