"""TeX to MathML, at build time. An unknown command is an error with its line."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from math_core import LatexError, LatexToMathML

from statpress.errors import SourceLocation, StatpressError
from statpress.exhibits.formula_text import as_text
from statpress.maths.values import SPECIAL, STAND_INS

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
# What MathJax and amsmath accept and the converter doesn't, in terms that it does.
_SUBSTITUTES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\\(begin|end)\{split\}", r"\\\1{aligned}"),
    (r"\\(begin|end)\{displaymath\}", r"\\\1{equation*}"),
    (r"\\(?:mbox|hbox|textnormal|textup|textmd)\b", r"\\text"),
    (r"\\((?:La)?TeX)\b", r"\\text{\1}"),
    (r"\\fbox\s*\{\$([^$]*)\$\}", r"\\boxed{\1}"),
    (r"\\mathop\s*\{\s*(?:\\rm\s+([A-Za-z\\, ]+)"
     r"|\\(?:mathrm|text|operatorname)\s*\{([A-Za-z\\, ]+)\})\s*\}",
     r"\\operatorname*{\1\2}"),
    (r"(\\operatorname\*?)\s*\{\s*\\rm\b\s*", r"\1{"),
    (rf"\\mathop\s*({_GROUP})\s*(?:\\limits\s*)?_\s*({_GROUP}|\\?\w(?:(?<=\\\w)[A-Za-z]*)?)",
     r"\\underset{\2}\1"),
    (r"(?<=\})\s*\\(?:no)?limits\b", ""),
    (r"\\left\s*<", r"\\left\\langle "),
    (r"\\right\s*>", r"\\right\\rangle "),
    (r"(?<!\\)((?:\\\\)*\\)(?=\n|\Z)", r"\1 "),
    (r"\\begin\{array\}(?!\s*[\[{])", r"\\begin{array}{l}"),
    (r"\\cr\b", r"\\\\"),
    (r"\\\*", "*"),
    (r"\\unicode\{x([0-9A-Fa-f]{2,5})\}", lambda code: chr(int(code[1], 16))),
    (r"(\\(?:text)?color)\s*\{#([0-9A-Fa-f]{6})\}", r"\1[HTML]{\2}"),
    (r"\\(?:bbox(?:\[[^\]]*\])?|enclose\{\w+\})", r"\\boxed"),
    (r"\\(begin|end)\{(?:small)?([bpvBV]?)(?:small)?matrix\*?\}(?:\[[lcr]\])?", r"\\\1{\2matrix}"),
    (r"\\(begin|end)\{(?:alignat|flalign)\*?\}(?:\{\d+\})?", r"\\\1{align*}"),
    (r"\\(begin|end)\{alignedat\}(?:\{\d+\})?", r"\\\1{aligned}"),
    (r"\\pmb(?![A-Za-z])", r"\\boldsymbol"),
    (r"\\(?:boldsymbol|bm)\s*(?:\{(\d+)\}|(\d))", r"\\mathbf{\1\2}"),
    (r"\\math(?:bbm|ds)(?![A-Za-z])", r"\\mathbb"),
    (r"\\dots[co](?![A-Za-z])", r"\\ldots"),
    (r"\\dots[bim](?![A-Za-z])", r"\\cdots"),
    (r"\\[bx]cancel(?![A-Za-z])", r"\\cancel"),
    (r"\\(?:short)?intertext\{([^{}]*)\}", r"\\text{\1} \\\\"),
    # These only adjust sizes and spaces, which the theme decides.
    (r"\\(?:nonumber|notag|hfill|allowbreak|displaybreak|nobreak)\b", ""),
    (r"\\(?:tiny|small|normalsize|[lL]arge|LARGE|[hH]uge|(?:foot|script)\w*size)\b", ""),
    (r"\\(?:smash(?:\[[tb]\])?|math[lrc]lap)(?![A-Za-z])", ""),
    (r"\\(?:require|vspace)\{[^{}]*\}", ""),
    (r"(?<=\\\\)\*?\[ *-?[\d.]+ *(?:pt|em|ex|mm|cm|in|mu|px) *\]", " "),
    (r"\\\\(\s*)\\hline(?=\s*\\end)", r"\1"),
    (r"\\(?:re)?newcommand\*?", r"\\providecommand"),
    (r"\\DeclareMathOperator(\*?)\s*\{?(\\\w+)\}?\s*\{((?:[^{}]|\{[^{}]*\})*)\}",
     r"\\providecommand{\2}{\\operatorname\1{\3}}"),
    (r"\\substack\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r"\\begin{subarray}{c}\1\\end{subarray}"),
]  # fmt: skip
_SUBSTITUTIONS = [(re.compile(pattern), replacement) for pattern, replacement in _SUBSTITUTES]
_TEXT = re.compile(r"(\\text(?:rm|it|bf|sf|tt|normal)?)\s*\{((?:\\.|[^{}\\]|\{[^{}]*\})*)\}")
DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|g?def|let)\b")
_GREEK = re.compile(
    r"\\(?:var)?(?i:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma"
    r"|tau|phi|chi|psi|omega)(?![A-Za-z])"
)
_LABEL = re.compile(r"\\label\{([^{}]*)\}")
_NUMBERED = re.compile(r"\\(begin|end)\{(align|gather|equation|multline)\*?\}")
_AS_MATHML = {ord(stand): html.escape(real) for stand, real in zip(STAND_INS, SPECIAL, strict=True)}
_AS_TEX = {
    ord(stand): rf"\char{ord(real)} " for stand, real in zip(STAND_INS, SPECIAL, strict=True)
}


class TypesetFormula(NamedTuple):
    """A formula in each of its forms. One that only defines commands has no `mathml`.

    If several lines have labels, each has the tag `line_tag(index)` until it is numbered.
    """

    tex: str
    mathml: str
    text: str
    label: str
    line_labels: Sequence[str] = ()


class Typesetter:
    """One for each page, so that a page's `\\newcommand` lasts to its end and no further."""

    def __init__(self, macros: Mapping[str, str], location: SourceLocation) -> None:
        try:
            self._converter = LatexToMathML(
                macros={name.lstrip("\\"): _normalised(tex) for name, tex in macros.items()},
                global_group=True,
                fancy_error=False,
                allow_unreliable_rendering=True,
            )
        except LatexError as error:
            raise StatpressError(f"a macro can't be read: {error}", "", location) from None

    def typeset(
        self, tex: str, location: SourceLocation, *, display: bool, label: str = ""
    ) -> TypesetFormula:
        labels, serial = _LABEL.findall(tex), count()
        if len(labels) == 1 and not label:
            label, labels = labels[0], []
        tex = _LABEL.sub(lambda _: rf"\tag{{{line_tag(next(serial))}}}" if labels else "", tex)
        if re.search(r"\\(eq)?ref\b", tex):
            hint = r"move it into the text, as \eqref{name} or @eq-name"
            raise StatpressError("a reference can't stand inside a formula", hint, location)
        source = _defining(_normalised(tex))
        if display:
            source = _laid_out(source)
        try:
            mathml = self._converter.convert_with_global_state(source, displaystyle=display)
        except LatexError as error:
            raise _located(str(error), source, location) from None
        mathml = _tidied(mathml).translate(_AS_MATHML)
        shown = mathml if "><m" in mathml else ""
        return TypesetFormula(tex.strip().translate(_AS_TEX), shown, as_text(mathml), label, labels)


def _defining(tex: str) -> str:
    """Lets a page define a command whether or not it exists, as MathJax does."""
    twice = r"\\providecommand{\1}{}\\renewcommand{\1}"
    return re.sub(r"\\providecommand\s*\{?(\\[A-Za-z]+)\}?", twice, tex)


def line_tag(index: int) -> str:
    return f"statpress{index}line"


def as_typed(tex: str, display: bool, label: str) -> TypesetFormula:
    """Returns a formula that can't be set as its own TeX, a line to a row."""
    lines = [line.strip() for line in tex.translate(_AS_TEX).split("\n") if line.strip()]
    texts = [f"<mtext><code>{html.escape(line)}</code></mtext>" for line in lines]
    rows = "".join(f'<mtr><mtd style="text-align: left">{text}</mtd></mtr>' for text in texts)
    mathml = (
        f'<math display="block"><mtable>{rows}</mtable>' if display else f"<math>{''.join(texts)}"
    )
    label = label or next(iter(_LABEL.findall(tex)), "")
    return TypesetFormula(tex.strip(), f"{mathml}</math>", " ".join(lines), label)


def _normalised(tex: str) -> str:
    for pattern, replacement in _SUBSTITUTIONS:
        tex = pattern.sub(replacement, tex)
    # A percent sign after a number is meant as one, not as a comment that eats the rest.
    tex = re.sub(r"(?<=[\d}])%(?= |$)", r"\\%", tex)
    return _TEXT.sub(_text_mode, tex)


def _text_mode(match: re.Match[str]) -> str:
    """Underscores in text are underscores, and `$x$` in text steps back into maths."""
    parts = re.split(r"(?<!\\)\$", match[2])
    # The converter would swallow the space after an escaped character.
    escaped = (re.sub(r"\\?([_%&#])|\\(\$)", r"{\\\1\2}", part) for part in parts)
    # MathJax lets a Greek letter stand in text.
    escaped = (_GREEK.sub(rf"}}\g<0>\{match[1]}{{", part) for part in escaped)
    return "".join(
        f"{{{part}}}" if index % 2 else f"{match[1]}{{{text}}}"
        for index, (part, text) in enumerate(zip(parts, escaped, strict=True))
    )


def _laid_out(tex: str) -> str:
    """Sets numbering and line breaks as Jupyter does: only a label or a tag gives a number."""
    if "{eqnarray" in tex:
        tex = re.sub(r"&([^&\n]*)&", r"&\1", tex).replace("{eqnarray", "{align")
    tex = _NUMBERED.sub(r"\\\1{\2*}", tex)
    if r"\begin" not in tex and (r"\tag" in tex or "\\\\" in tex):
        layout = "align*" if re.search(r"(?<!\\)&", tex) else "gather*"
        return rf"\begin{{{layout}}}{tex}" + "\n" + rf"\end{{{layout}}}"
    if r"\tag" in tex and not _NUMBERED.search(tex):
        return rf"\begin{{gather*}}{tex}" + "\n" + r"\end{gather*}"
    return tex


def _tidied(mathml: str) -> str:
    """Returns well-formed MathML, with each grouped number in one piece."""
    mathml = mathml.replace("&ApplyFunction;", "&#x2061;").replace("&InvisibleTimes;", "&#x2062;")
    mathml = re.sub(r'(<mtable[^>]*) scriptlevel="0"', r"\1", mathml)
    # Chromium hangs a root sign below the line when what stands under it is short.
    mathml = re.sub(r"<msqrt>(?=(<m[in]>[^<fgjpqyβγζημξρφχψ]+</m[in]></msqrt>)?)", _raised, mathml)
    # Chromium sizes a bracket that carries a script, as in \Big)^2, only inside a row.
    mathml = re.sub(
        r"(<msub>|<msup>|<msubsup>)(<mo minsize[^<]*</mo>)", r"\1<mrow>\2</mrow>", mathml
    )
    return re.sub(r'(?<=\d)</mn><mo rspace="0">,</mo><mn>(?=\d{3}(?!\d))', ",", mathml)


def _raised(root: re.Match[str]) -> str:
    """Adds a strut to a root. Over a descender, a full one would call for the next larger sign."""
    return f'<msqrt><mspace height="{0.87 if root[1] else 0.76}em"/>'


def _unclosed_brace(tex: str) -> int | None:
    opened = []
    for token in re.finditer(r"\\.|%.*|[{}]", tex):
        if token[0] == "{":
            opened.append(token.start())
        elif token[0] == "}":
            del opened[-1:]
    return opened[-1] if opened else None


def _located(message: str, tex: str, location: SourceLocation) -> StatpressError:
    offset, _, cause = message.partition(": ")
    at = int(offset) if offset.isdigit() else 0
    if (unclosed := _unclosed_brace(tex)) is not None and not cause.startswith("Unknown command"):
        at, cause = unclosed, "a { is never closed"
    elif len(opened := [*re.finditer(r"\\left\b", tex)]) > len(re.findall(r"\\right\b", tex)):
        at, cause = opened[-1].start(), r"a \left has no \right"
    before, after = tex[:at].rpartition("\n")[2], tex[at:].partition("\n")[0]
    hint = f"look near `{' '.join((before[-15:] + after[:15]).split())}`"
    if cause.startswith("Unknown command"):
        hint = "check its spelling, or define it under [macros] in course.toml"
    elif "\\" not in tex:
        hint += r"; a dollar sign that is meant as text is written \$"
    cause = f"this formula can't be set: {cause or message}"
    return StatpressError(cause, hint, location.down(tex.count("\n", 0, at)))


def tex_definition(name: str, tex: str) -> str:
    """Returns the command that defines a macro, which has as many arguments as it uses."""
    last = max(re.findall(r"#(\d)", tex), default="")
    return rf"\newcommand{{\{name}}}{last and f'[{last}]'}{{{tex}}}"
