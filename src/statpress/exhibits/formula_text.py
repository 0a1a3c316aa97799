"""A formula as one line of text, for menus, alt text and wherever else markup can't go."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from xml.etree.ElementTree import Element, fromstring

_RAISED = dict(zip("0123456789+−=()niT⊤∗′″", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᵀ*′″", strict=True))
_LOWERED = dict(zip("0123456789+−=()ehijkmnpstx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₑₕᵢⱼₖₘₙₚₛₜₓ", strict=True))
_ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "˙": "\u0307"}
_ACCENTS |= dict.fromkeys("¯‾_\u0332", "\u0304")
# A number, a letter with its accent and scripts, or something in brackets.
_WHOLE = rf"[\d.,]+|\w[\u0300-\u036f{''.join([*_RAISED.values(), *_LOWERED.values()])}]*|\([^()]*\)"
# Dollars that are money, as in "$5 to $10" or "Price ($)", don't open or close a formula.
_FORMULA = re.compile(r"(?<![\w\\$])\$(?![\s)\],])([^$]*[^\s$(\[\\])\$(?![\w$])")


_reads_tex = ContextVar("reads_tex", default=True)


@contextmanager
def labels_from_data() -> Iterator[None]:
    """Keeps the labels of the plots made inside as they are typed, since data is not TeX."""
    token = _reads_tex.set(False)
    try:
        yield
    finally:
        _reads_tex.reset(token)


def label_text(label: object, tex: bool = True) -> str:
    """Returns a plot's label, with any TeX that its author typed set as characters."""
    return set_tex(str(label)) if tex and _reads_tex.get() else str(label)


def label_texts(labels: Iterable[object], tex: bool) -> list[str]:
    """Returns several labels. Those in a Series, an Index or an array are data."""
    return [label_text(label, tex and not hasattr(labels, "dtype")) for label in labels]


def set_tex(text: str) -> str:
    """Writes the formulas in a text, such as `$\\beta_1$`, as the characters `β₁`."""
    return _FORMULA.sub(_converted, text)


def _converted(formula: re.Match[str]) -> str:
    from math_core import LatexError, LatexToMathML

    converter = LatexToMathML(fancy_error=False)
    try:
        return as_text(converter.convert_with_local_state(formula[1], displaystyle=False))
    except LatexError:
        return formula[0]


def as_text(mathml: str) -> str:
    line = _text(fromstring(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", mathml)))
    # Invisible operators stand beside a function's name.
    return re.sub("[\u2061\u2062]", "", re.sub("(?<=\\w)[\u2061\u2062]+(?=\\w)", " ", line))


def _text(element: Element) -> str:
    parts = [_text(child) for child in element]
    match element.tag.rpartition("}")[2], parts:
        case "mover", [base, mark] if mark in _ACCENTS or _is_accent(mark):
            return base + _ACCENTS.get(mark, mark)
        case "msup" | "mover", [base, above]:
            return base + _script(above, _RAISED, "^")
        case "msub" | "munder", [base, below]:
            return base + _script(below, _LOWERED, "_")
        case "msubsup" | "munderover", [base, below, above]:
            return base + _script(below, _LOWERED, "_") + _script(above, _RAISED, "^")
        case "mfrac", [top, bottom] if element.get("linethickness") == "0":
            return f"{top} choose {bottom}"
        case "mfrac", [top, bottom]:
            return f"{_grouped(top)}/{_grouped(bottom)}"
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{degree})"
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return " ".join(filter(None, parts))
        case "mphantom", _:
            return ""
    own = element.text or ""
    # Bold and script letters become ordinary ones, which every font has.
    return "".join(parts) or (
        own if element.tag.endswith("mo") else unicodedata.normalize("NFKC", own)
    )


def _is_accent(mark: str) -> bool:
    return len(mark) == 1 and bool(unicodedata.combining(mark))


def _script(text: str, forms: dict[str, str], sign: str) -> str:
    if set(text) <= forms.keys():
        return "".join(map(forms.__getitem__, text))
    return sign + _grouped(text)


def _grouped(text: str) -> str:
    is_whole = len(text) == 1 or re.fullmatch(_WHOLE, text)
    return text if is_whole else f"({text})"
