"""Renders a site's Jinja2 templates: the course's own first, then the theme's."""

import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from jinja2 import (
    ChoiceLoader,
    Environment,
    FunctionLoader,
    PrefixLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
    nodes,
    pass_context,
)
from jinja2.bccache import Bucket, BytecodeCache
from jinja2.runtime import Context
from markupsafe import Markup

from statpress.course.folder import Course
from statpress.course.text import read_text
from statpress.errors import ErrorList, SourceLocation, StatpressError, suggest
from statpress.execute.jinja import FILTERS
from statpress.exhibits.language import use_language
from statpress.exhibits.numbers import date
from statpress.resolve.outside_requests import check_self_contained
from statpress.support.cache import Cache, fingerprint
from statpress.writers.html.highlight import writers_version
from statpress.writers.html.security_policy import with_policy
from statpress.writers.html.short_markdown import short_markdown

THEME = Path(__file__).parent / "theme"


class _TemplateCache(BytecodeCache):
    """Keeps compiled templates in the build's cache. Jinja checks the version of Python."""

    # A process may write several sites, some with no cache.
    _in_memory: ClassVar[dict[str, bytes]] = {}

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def load_bytecode(self, bucket: Bucket) -> None:
        key = self._key(bucket)
        if code := self._in_memory.get(key) or self._cache.get(key):
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._in_memory[key := self._key(bucket)] = bucket.bytecode_to_string()
        self._cache.put(key, self._in_memory[key])

    def _key(self, bucket: Bucket) -> str:
        return fingerprint(writers_version(), bucket.key, bucket.checksum)


class Templates:
    """Finds and renders templates. A course's own reaches the theme's as `theme/NAME`."""

    def __init__(self, course: Course, cache: Cache) -> None:
        self._course = course
        self._folders = [course.root / "templates", THEME / "templates"]
        own, theme = map(self._loader, self._folders)
        self._environment = Environment(
            loader=ChoiceLoader([own, PrefixLoader({"theme": theme}), theme]),
            bytecode_cache=_TemplateCache(cache),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._environment.filters |= FILTERS | {"date": date, "markdown": self._markdown}

    def render(self, name: str, context: Mapping[str, Any], location: SourceLocation) -> str:
        """Renders a whole page. `location` is where the template was asked for."""
        try:
            with use_language(context["language"]):
                return with_policy(self._environment.get_template(name).render(context))
        except Exception as error:
            raise self._explained(error, location) from None

    def blocked_requests(self) -> list[StatpressError]:
        """Lists the course's templates and styles that ask in vain for an outside file."""
        found = ErrorList()
        for path in sorted(self._folders[0].rglob("*")):
            if path.suffix in (".html", ".css") and path.is_file():
                text = path.read_text(encoding="utf-8", errors="replace")
                with found.collecting():
                    markup = f"<style>{text}" if path.suffix == ".css" else text
                    check_self_contained(markup, SourceLocation(self._course.name_of(path)))
        return [replace(error, cause=f"{error.cause}, so it is blocked") for error in found]

    def unused_blocks(self) -> Iterator[StatpressError]:
        """Yields the blocks that the course's templates fill in, and that no other template has."""
        own = sorted(self._folders[0].rglob("*.html"))
        paths = [*own, *self._folders[1].rglob("*.html")] if own else []
        texts = {path: path.read_text(encoding="utf-8", errors="replace") for path in paths}
        for path in own:
            others = "\n".join(text for other, text in texts.items() if other != path)
            known = sorted(set(re.findall(r"\{%[-+]?\s*block\s+(\w+)", others)))
            with suppress(TemplateSyntaxError):
                tree = self._environment.parse(texts[path])
                for block in tree.body if tree.find(nodes.Extends) else ():
                    if isinstance(block, nodes.Block) and block.name not in known:
                        location = SourceLocation(self._course.name_of(path), block.lineno)
                        cause = f"no template has a block `{block.name}`, so this isn't shown"
                        yield StatpressError(cause, suggest(block.name, known), location)

    @pass_context
    def _markdown(self, context: Context, text: object) -> Markup:
        html, course = short_markdown(str(text), context.get("url", str)), self._course
        is_footer = text == course.settings.theme.footer
        check_self_contained(
            html,
            course.origin.find(("theme", "footer")) if is_footer else SourceLocation("templates"),
        )
        return html

    def _loader(self, folder: Path) -> FunctionLoader:
        def load(name: str) -> tuple[str, str, None] | None:
            path = folder / name
            if not path.is_file():
                return None
            if not path.is_relative_to(THEME):
                self._course.own_file(path, SourceLocation(self._course.name_of(path)))
            return read_text(path, self._course.name_of(path)), str(path), None

        return FunctionLoader(load)

    def _explained(self, error: Exception, location: SourceLocation) -> StatpressError:
        if isinstance(error, StatpressError) and error.location:
            return error
        for frame in traceback.extract_tb(error.__traceback__):
            if Path(frame.filename).is_relative_to(self._folders[0]):
                location = SourceLocation(self._course.name_of(Path(frame.filename)), frame.lineno)
        if isinstance(error, TemplateNotFound):
            names = [
                path.name for folder in self._folders for path in sorted(folder.glob("*.html"))
            ]
            return StatpressError(
                f"there is no template {error.name}", suggest(error.name, names), location
            )
        if isinstance(error, RecursionError):
            hint = 'to build on the theme\'s own, write {% extends "theme/page.html" %}'
            return StatpressError("this template extends itself", hint, location)
        cause = error.message if isinstance(error, TemplateSyntaxError) else error
        hint = "the manual's page on the theme lists the blocks and values that templates have"
        return StatpressError(f"this template failed: {cause}", hint, location)
