import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

from tests.courses import words


class Preview:
    def __init__(self, url):
        self.url = url
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(self, name):
        try:
            return self.opener.open(self.url + name, timeout=120).read().decode()
        except urllib.error.HTTPError as error:
            return error.read().decode()

    def wait_for(self, text, name="page.html", without="\0"):
        for _ in range(1200):
            if text in words(html := self.get(name)) and without not in html:
                return html
            time.sleep(0.05)
        raise AssertionError(f"{text!r} never appeared in: {words(html)[-600:]}")


@contextmanager
def previewing(course):
    command = [sys.executable, "-m", "statpress", "serve", course.root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield Preview(re.search(r"http://\S+", process.stdout.readline())[0])
        finally:
            process.kill()
