"""The one sentence splitter."""

import re
from collections.abc import Iterator
from itertools import pairwise

LONGEST_SENTENCE = 800  # characters

_ABBREVIATIONS = (
    "al", r"e\.g", r"i\.e", "cf", "vs", "Fig", "Figs", "Eq", "Eqs", "Eqn", "Sec", "Tab", "Ref",
    "No", "Dr", "Prof", "St", "ca", "approx", "resp", "pp", "[A-Z]",
)  # fmt: skip
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_CITATION = r"(?: ?\[[\d,–\- ]{1,40}\])?"  # a raised mark may follow the full stop
_END = re.compile(
    rf"[.!?]{_NOT_ABBREVIATED}[\"”’)]?{_CITATION}\s++(?=[^a-z\s])|\n[^\S\n]*+\n\s*",
)
_PIECE = re.compile(
    rf"\S.{{0,{LONGEST_SENTENCE - 2}}}(?:\s+|\Z)|\S{{1,{LONGEST_SENTENCE}}}\s*", re.S
)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Offsets that cover all the text, each with the space after it. A very long one is cut."""
    ends = [0, *(match.end() for match in _END.finditer(text)), len(text)]
    for start, end in pairwise(ends):
        yield from (piece.span() for piece in _PIECE.finditer(text, start, end))
