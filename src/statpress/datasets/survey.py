"""What pandas won't tell about a delimited file, found in one quick pass over its bytes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

BLOCK = 1 << 17
LONGEST_CODE = 40


class Survey(NamedTuple):
    separators: int
    lines: int
    has_codes: bool


def survey(content: Bytes, separator: str, *, seek_codes: bool) -> Survey:
    """`content` starts with the line end before the first row. A code is digits led by a zero."""
    separators, lines, has_codes = 0, 0, False
    for start in range(0, len(content), BLOCK):
        block = content[start : start + BLOCK]
        is_separator = block == ord(separator)
        separators += int(np.count_nonzero(is_separator))
        lines += int(np.count_nonzero(block == ord("\n")))
        if seek_codes and not has_codes:
            has_codes = _has_codes(content[start:], is_separator, ord(separator))
    return Survey(separators, lines - int(content[-1] == ord("\n")), has_codes)


def _has_codes(content: Bytes, is_separator: NDArray[np.bool_], separator: int) -> bool:
    size = max(0, min(len(is_separator), len(content) - 2))
    found = _is_padding(content[:size])
    found |= is_separator[:size]
    found &= content[1 : size + 1] == ord("0")
    found &= _is_digit(content[2 : size + 2])
    # Follow each run of digits to its end, since 09:30 and 01/02/2024 are not codes.
    ends = np.flatnonzero(found) + 3
    for _ in range(LONGEST_CODE):
        if not len(ends):
            return False
        if ends[-1] >= len(content):
            return True
        following = content[ends]
        if (_is_padding(following) | (following == separator)).any():
            return True
        ends = ends[_is_digit(following)] + 1
    return True


def _is_padding(content: Bytes) -> NDArray[np.bool_]:
    """Line ends, spaces and quotes."""
    return content <= ord("'")


def _is_digit(content: Bytes) -> NDArray[np.bool_]:
    return content - np.uint8(ord("0")) < 10
