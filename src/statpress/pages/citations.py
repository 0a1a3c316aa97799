"""BibTeX citations in author–year style, and each page's list of the works that it cites."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from string import ascii_lowercase
from typing import Any

from statpress.course.folder import Course
from statpress.course.text import read_text
from statpress.course.words import words_for
from statpress.errors import Faults, Place, StatpressError, suggest
from statpress.exhibits.numbers import listed
from statpress.pages.document import SITE, Citation, Document, Element, Node
from statpress.pages.markup import Stash
from statpress.pages.maths import Typesetter
from statpress.pages.numbering import RESERVED


@dataclass(frozen=True)
class Work:
    """`people` holds (surname, initials). `title` is still TeX, unlike the one in `fields`."""

    people: tuple[tuple[str, str], ...]
    year: str
    title: str
    fields: dict[str, str]

    def names(self, conjunction: str) -> str:
        surnames = [surname for surname, _ in self.people] or [self.fields.get("title", "")]
        return f"{surnames[0]} et al." if len(surnames) > 2 else listed(surnames, conjunction)


def cite(course: Course, document: Document, faults: Faults) -> None:
    citations = [part for part, _ in document.walk() if isinstance(part, Citation)]
    if not citations:
        return
    works, words = _bibliography(course, document), words_for(course, document.page.front.language)
    cited: dict[str, Work] = {}
    works |= _lettered(
        {key: works[key] for c in citations for _, key, _ in c.items if key in works}
    )
    for citation in citations:
        unknown = [key for _, key, _ in citation.items if key not in works]
        if not unknown:
            cited |= {key: works[key] for _, key, _ in citation.items}
            citation.children = _in_text(citation, works, document.page.url, words["and"])
        # Outside brackets, `@someone` may be a handle, unless it has a year in it.
        elif citation.typed.startswith("[@") or (works and re.search(r"\d{4}", unknown[0])):
            hint = suggest(unknown[0], works) or 'set bibliography = "refs.bib" in course.toml'
            cause = f"the bibliography has no entry `{unknown[0]}`"
            faults.append(StatpressError(cause, hint, citation.place))
    if cited:
        order = sorted(cited, key=lambda key: (cited[key].names("").casefold(), cited[key].year))
        entries: list[Node] = [_entry(key, cited[key], words["and"]) for key in order]
        document.body += [
            Element("h2", children=[words["references"]], label=f"{RESERVED}references"),
            Element("ul", {"class": "references"}, children=entries),
        ]


def _lettered(works: dict[str, Work]) -> dict[str, Work]:
    """Works that would be cited alike become 2020a, 2020b."""
    alike: dict[tuple[str, str], list[str]] = {}
    for key, work in sorted(works.items()):
        alike.setdefault((work.names(""), work.year), []).append(key)
    return {
        key: replace(works[key], year=year + letter)
        for (_, year), keys in alike.items()
        if len(keys) > 1
        for key, letter in zip(keys, ascii_lowercase, strict=False)
    }


def _in_text(citation: Citation, works: dict[str, Work], url: str, conjunction: str) -> list[Node]:
    nodes: list[Node] = []
    for before, key, after in citation.items:
        work = works[key]
        if not citation.bracketed:
            text = f"{work.names(conjunction)} ({work.year})"
        else:
            text = work.year if before.endswith("-") else f"{work.names(conjunction)} {work.year}"
        link = Element("a", {"href": f"{SITE}{url}#{RESERVED}cite-{key}"}, children=[text])
        lead = before.rstrip("- ")
        nodes += ["; " if nodes else "", lead and f"{lead} ", link, re.sub(r"^(?=\w)", " ", after)]
    return ["(", *nodes, ")"] if citation.bracketed else nodes


def _entry(key: str, work: Work, conjunction: str) -> Element:
    field = work.fields.get
    people = listed((", ".join(filter(None, person)) for person in work.people), conjunction)
    container = field("journal") or field("journaltitle") or field("booktitle")
    title = _with_maths(work.title)
    nodes: list[Node] = [f"{people} ({work.year}). ".lstrip()]
    if container:
        nodes += [*title, " " if field("title", "").endswith(("?", "!", ".")) else ". "]
    nodes.append(Element("em", children=[container] if container else title))
    issue = field("volume", "") + (f"({field('number')})" if field("number") else "")
    publisher = field("publisher") or field("institution") or field("school")
    nodes.append("".join(f", {part}" for part in (issue, field("pages"), publisher) if part) + ".")
    doi = field("doi", "").rpartition("doi.org/")[2]
    if address := f"https://doi.org/{doi}" if doi else field("url"):
        nodes += [" ", Element("a", {"href": address}, children=[address])]
    return Element("li", children=nodes, label=f"{RESERVED}cite-{key}")


def _bibliography(course: Course, document: Document) -> dict[str, Work]:
    page, in_settings = document.page, course.origin.find(("bibliography",))
    files = [
        course.own_file(course.root / name, in_settings) for name in course.settings.bibliography
    ]
    files += [
        course.own_file(page.path.parent / name, page.front_places["bibliography"])
        for name in page.front.bibliography
    ]
    works: dict[str, Work] = {}
    for path in files:
        works |= _works(read_text(path, course.name_of(path)), course.name_of(path))
    return works


@lru_cache(maxsize=16)
def _works(text: str, name: str) -> dict[str, Work]:
    from pybtex.database import parse_string
    from pybtex.exceptions import PybtexError

    try:
        return {key: _work(entry) for key, entry in parse_string(text, "bibtex").entries.items()}
    except PybtexError as error:
        place = Place(name, getattr(error, "lineno", None))
        raise StatpressError(f"this isn't valid BibTeX: {error}", "", place) from None


def _work(entry: Any) -> Work:
    people = tuple(
        (
            _unicode(" ".join([*person.prelast_names, *person.last_names])),
            " ".join(f"{_unicode(name)[:1]}." for name in person.first_names + person.middle_names),
        )
        for person in entry.persons.get("author") or entry.persons.get("editor") or ()
    )
    fields = {
        name.lower(): value if name.lower() in ("url", "doi") else _unicode(value)
        for name, value in entry.fields.items()
    }
    year = fields.get("year") or fields.get("date", "n.d.")[:4]
    return Work(people, year, entry.fields.get("title", ""), fields)


def _with_maths(tex: str) -> list[Node]:
    """Formulas step aside while the rest is converted, since braces may enclose both."""
    stash, typesetter = Stash(), Typesetter({}, Place(""))

    def set_aside(formula: re.Match[str]) -> str:
        try:
            return stash.token(typesetter.typeset(formula[1], Place(""), display=False))
        except StatpressError:
            # Other people's entries may use their own macros.
            return stash.token(formula[0])

    return stash.restore(_unicode(re.sub(r"(?<!\\)\$(.+?)(?<!\\)\$", set_aside, tex)))


def _unicode(tex: str) -> str:
    from pybtex.richtext import Text

    text = str(Text.from_latex(re.sub(r"(?<!\\)%", r"\\%", tex)).render_as("text"))
    return re.sub(r"\\(?:emph|textit|textbf|textsc)\s*|\\(?=\$)", "", text)
