"""The works in a BibTeX file, and the TeX of their fields as text."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from statpress.document.nodes import Content, Link, Maths, Span, plain_text
from statpress.errors import SourceLocation, StatpressError
from statpress.exhibits.numbers import listed
from statpress.maths.mathml import Typesetter

# Groups may span a node, so a field is converted whole, with each node's index between these.
_HELD = "\ue000"
_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_FORMULA = re.compile(rf"(?<!\\)\$(.+?)(?<!\\)\$|\\\((.+?)\\\)|\\ensuremath\s*{_GROUP}")
_SCRIPT = re.compile(rf"\\text(sub|sup)(?:er)?script\s*{_GROUP}|<(sub|sup)>(.*?)</\3>")
_ADDRESS = re.compile(r"\\url\s*\{([^{}]*)\}")
_STYLE = re.compile(
    r"\\(?:it|em|bf|sc|rm|tt|sf|sl|\w+(?:shape|series|family))\b\s*|</?(?:i|b|em|scp)>"
)
_SYMBOLS = {
    "textgreater": ">",
    "textless": "<",
    "textmu": "µ",
    "textdegree": "°",
    "textendash": "–",
    "textemdash": "—",
    "textquoteright": "’",
    "textquoteleft": "‘",
    "textquotesingle": "'",
    "textquotedblleft": "“",
    "textquotedblright": "”",
    "textregistered": "®",
    "texttimes": "×",
    "textpm": "±",
    "ldots": "…",
    "dots": "…",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
    "$": "$",
}


@dataclass(frozen=True)
class Work:
    """`people` holds (surname, initials). `fields` are still TeX."""

    people: tuple[tuple[str, str], ...]
    year: str
    fields: dict[str, str]
    kind: str = ""
    full_names: tuple[tuple[str, str], ...] = ()

    def names(self, conjunction: str) -> str:
        surnames = [surname for surname, _ in self.people]
        surnames = surnames or [plain_text(from_tex(self.fields.get("title", ""), {}))]
        return f"{surnames[0]} et al." if len(surnames) > 2 else listed(surnames, conjunction)


@lru_cache(maxsize=16)
def read_works(text: str, name: str) -> tuple[dict[str, Work], list[StatpressError]]:
    """Returns the works by key, and an error for each entry that is left out."""
    from pybtex.database import parse_string
    from pybtex.errors import capture

    with capture() as problems:
        entries = parse_string(text, "bibtex").entries
    errors = []
    for problem in problems:
        location = SourceLocation(name, getattr(problem, "lineno", None))
        error = StatpressError(
            f"this isn't valid BibTeX: {problem}", "", location, "", "it is skipped"
        )
        if repeated := re.fullmatch(r"repeated \w+ entry: (.*)", str(problem)):
            error.cause = f"the key `{repeated[1]}` is repeated"
            error.location = SourceLocation(name, text[: text.rfind(repeated[1])].count("\n") + 1)
        errors.append(error)
    return {key: _work(entry) for key, entry in entries.items()}, errors


def _work(entry: Any) -> Work:
    persons = entry.persons.get("author") or entry.persons.get("editor") or ()
    people = tuple(map(_person, persons))
    given = (_unicode(" ".join(one.first_names + one.middle_names)) for one in persons)
    names = tuple(zip((surname for surname, _ in people), given, strict=True))
    fields = {name.lower(): value for name, value in entry.fields.items()}
    return Work(
        people,
        _unicode(fields.get("year") or fields.get("date", "n.d.")[:4]),
        fields,
        entry.type,
        names,
    )


def _person(person: Any) -> tuple[str, str]:
    initials = " ".join(
        f"{_unicode(name)[:1]}." for name in person.first_names + person.middle_names
    )
    surname = _unicode(" ".join([*person.prelast_names, *person.last_names]))
    return surname, ", ".join(filter(None, [initials, *map(_unicode, person.lineage_names)]))


def from_tex(tex: str, macros: Mapping[str, str]) -> list[Content]:
    """Returns a field's text, with its formulas, scripts and addresses as nodes."""
    nodes: list[Content] = []

    def hold(node: Content) -> str:
        nodes.append(node)
        return f"{_HELD}{len(nodes) - 1}{_HELD}"

    def restored(text: str) -> list[Content]:
        parts = _unicode(text).split(_HELD)
        return [nodes[int(part)] if at % 2 else part for at, part in enumerate(parts) if part]

    def formula(found: re.Match[str]) -> str:
        source, nowhere = found[1] or found[2] or found[3], SourceLocation("")
        try:
            tex, mathml, text, *_ = Typesetter(macros, nowhere).typeset(
                source, nowhere, display=False
            )
        except StatpressError:
            # Other people's entries may use their own macros.
            return hold(found[0])
        return hold(Maths([tex], False, tex, mathml, children=[text]))

    def script(found: re.Match[str]) -> str:
        inner = restored(found[2] or found[4] or "")
        return hold(
            Span("subscript" if "sub" in (found[1], found[3]) else "superscript", children=inner)
        )

    tex = _ADDRESS.sub(lambda found: hold(web_link(found[1])), tex.replace(_HELD, ""))
    return restored(_SCRIPT.sub(script, _FORMULA.sub(formula, tex)))


def web_link(address: str) -> Link:
    address = re.sub(r"\\(?=[_%&#])", "", address)
    whole = address if "://" in address else f"https://{address}"
    return Link(attributes={"href": whole}, children=[address])


@lru_cache(maxsize=8192)
def _unicode(tex: str) -> str:
    from pybtex.backends.plaintext import Backend
    from pybtex.richtext import Text

    def symbol(command: re.Match[str]) -> str:
        return f"{{{_SYMBOLS[command[1]]}}}" if command[1] in _SYMBOLS else command[0]

    tex = re.sub(r"\\?(&#?\w+;)", lambda entity: html.unescape(entity[1]), _STYLE.sub("", tex))
    tex = re.sub(r"\\(\$|[A-Za-z]+)", symbol, tex)
    # An accent on a dotless i is an accent on an i.
    tex = re.sub(r"""(\\[`'^"~=]) *(?:\{\\([ij]) *\}|\\([ij])\b *)""", r"\1{\2\3}", tex)
    text = str(Text.from_latex(re.sub(r"(?<!\\)%", r"\\%", tex)).render(Backend()))
    # What is left is a command around some words, such as \texttt.
    return re.sub(r"\\[A-Za-z]+\s*", "", text)
