"""A web server on loopback, which answers as a test tells it to."""

import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    """`body` is bytes, or chunks of them. A header set to None is left out."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    """Gives its answers in turn, and then the last one for ever."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.will(Answer(status=404))

    def will(self, *answers):
        """Each is an Answer, a body, or a function from the request to an Answer."""
        self.answers = [Answer(one) if isinstance(one, bytes) else one for one in answers]

    def publish(self, folder, under=""):
        def answer(request):
            path = folder / request.path.removeprefix(f"{under}/")
            is_there = request.path.startswith(f"{under}/") and path.is_file()
            return Answer(path.read_bytes()) if is_there else Answer(b"<html>", 404)

        self.will(answer)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        answers = self.server.answers
        answer = answers.pop(0) if answers[1:] else answers[0]
        answer = answer(self) if callable(answer) else answer
        is_whole = isinstance(answer.body, bytes)
        length = {"Content-Length": len(answer.body)} if is_whole else {}
        with suppress(OSError):
            self.send_response(answer.status)
            for name, value in (length | answer.headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.writelines([answer.body] if is_whole else answer.body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Server() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
