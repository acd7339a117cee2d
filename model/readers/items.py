"""Cutting a span into the items of a list."""

import re

import numpy as np

from nsqa.model.readers.example import FULL_STOP, Example
from nsqa.model.readers.spans import Span

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CITATION = re.compile(
    r"\[[\d,–\- ]+\]|\(.*[^\W\d].*\b(19|20)\d\d[a-z]?\)|\((19|20)\d\d[a-z]?\)", re.S
)
_JOINERS = (",", ";", "and", "or", "&", FULL_STOP)


def items_of(example: Example, span: Span, inside: np.ndarray) -> list[tuple[int, int]]:
    """Each item's offsets. Items part at a comma or the like, where `inside` [C] is below 0."""
    tokens, starts = example.context_tokens, example.context_starts
    is_kept, is_joiner = inside[: len(tokens)] >= 0, np.isin(tokens, _JOINERS)
    is_kept[[span.first, span.last]] = True
    last = span.last
    for brackets in _BRACKETS.finditer(example.context):
        opens, after = starts.searchsorted(brackets.span()).tolist()
        if span.first < opens <= span.last:
            # Brackets go whole with the word before them, and a citation is no part of an item.
            is_citation = bool(_CITATION.fullmatch(brackets[0]))
            is_kept[opens:after], is_joiner[opens:after] = (
                is_kept[opens - 1] and not is_citation,
                False,
            )
            if is_citation and after < len(tokens) and is_joiner[after]:
                is_kept[after] = False
            last = max(last, after - 1)
    runs = [[span.first, span.first]]
    for at in range(span.first + 1, last + 1):
        gap = slice(runs[-1][1] + 1, at)
        if is_kept[at] and not (is_joiner[at] and (is_joiner[gap].any() or at == last)):
            if is_joiner[gap].any():
                runs.append([at, at])
            runs[-1][1] = at
    for run in runs:
        while run[1] > run[0] and is_joiner[run[1]]:  # the comma of "SVM, and CRF"
            run[1] -= 1
    return [example.offsets(first, last) for first, last in runs]
