"""Where spans of a PDF's text stand on its pages, to the letter."""

from collections.abc import Sequence
from contextlib import closing
from difflib import SequenceMatcher
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from nsqa.pipelines.documents.document import Box, Document
from nsqa.pipelines.documents.pdf.glyphs import opened
from nsqa.pipelines.documents.pdf.runs import turned

LONGEST_LINE = 2000  # characters; aligning takes quadratic time, so a longer one is marked whole


class _Letters(NamedTuple):
    characters: np.ndarray  # [N] without white space, in the order of drawing
    boxes: np.ndarray  # [N, 4] as in a `Box`


def span_boxes(
    content: bytes, document: Document, spans: Sequence[tuple[int, int]]
) -> list[list[Box]]:
    """For each span, the part that it takes of each of its lines."""
    lines = [box for block in document.blocks for box in block.boxes]
    with opened(content) as pdf:
        letters = cache(lambda number: _letters(pdf, number))

        def part(line: Box, start: int, end: int) -> Box:
            if start <= line.start and line.end <= end:
                return line
            return _narrowed(line, document.text, start, end, letters(line.page))

        return [
            [part(line, start, end) for line in lines if line.start < end and start < line.end]
            for start, end in spans
        ]


def _letters(pdf: Any, number: int) -> _Letters:
    with closing(pdf[number - 1]) as page:
        text = page.get_textpage()
        codes = (raw.FPDFText_GetUnicode(text, at) for at in range(text.count_chars()))
        seen = {at: chr(code) for at, code in enumerate(codes) if 32 < code <= 0x10FFFF}
        left, bottom, right, top = page.get_bbox()
        points = np.reshape([text.get_charbox(at, loose=True) for at in seen], (-1, 4))
        xs = (points[:, [0, 2]].T - left) / max(right - left, 1)
        ys = (top - points[:, [3, 1]].T) / max(top - bottom, 1)
        boxes = turned((xs[0], ys[0], xs[1], ys[1]), -page.get_rotation() // 90)
    return _Letters(np.array([*seen.values()]), np.column_stack(boxes))


def _narrowed(line: Box, text: str, start: int, end: int, letters: _Letters) -> Box:
    """The text is not quite what is drawn, as with hyphens and tables, so the two are aligned."""
    corner, far_corner = line[3:5], line[5:]
    middles = (letters.boxes[:, :2] + letters.boxes[:, 2:]) / 2
    drawn = np.flatnonzero(((middles >= corner) & (middles <= far_corner)).all(1))
    offsets = [at for at in range(line.start, line.end) if not text[at].isspace()]
    line = line._replace(start=max(start, line.start), end=min(end, line.end))
    if max(len(drawn), len(offsets)) > LONGEST_LINE:
        return line
    written, shown = [text[at] for at in offsets], letters.characters[drawn].tolist()
    runs = SequenceMatcher(None, written, shown, autojunk=False).get_matching_blocks()
    own = [
        drawn[b + n] for a, b, size in runs for n in range(size) if start <= offsets[a + n] < end
    ]
    if not own:
        return line
    boxes = letters.boxes[own].clip(corner * 2, far_corner * 2)
    return Box(*line[:3], *boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist())
