"""Lines stacked into what looks like one block, before its kind is known."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from nsqa.pipelines.documents import references
from nsqa.pipelines.documents.document import Kind
from nsqa.pipelines.documents.marks import CAPTION, SECTION_NUMBER, is_usual_heading, numbered_level
from nsqa.pipelines.documents.pdf.columns import LONG, Column
from nsqa.pipelines.documents.pdf.lines import Line
from nsqa.pipelines.documents.pdf.style import Body, is_alike

INDENT = 0.6  # in font sizes
NARROW = 0.2  # of the page's width
WIDE_GAP = 1.6  # in font sizes: justified text stays below it

BULLET = re.compile(r"[•◦▪■●○‣∙·▶►➢✓] ?|[–\-*∗] (?=\w)")
ITEM = re.compile(r"(?:\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\)|\d{1,3}\.|\[\d{1,3}\]) ")
_FINISHED = re.compile(r"[.!?:][\"”’)]?(?: ?\[[\d,–\- ]+\]|\^\S+)?\Z")


@dataclass(slots=True, eq=False)
class Stack:
    """Lines that follow each other, and the margins of the column where they begin."""

    lines: list[Line]
    column: Column
    left: float
    right: float
    kind: Kind = "paragraph"
    level: int = 0
    grid: Sequence[tuple[list[str], list[Line]]] = ()  # a table's rows, each with its lines

    @property
    def text(self) -> str:
        """The lines, joined by spaces."""
        return " ".join([line.text for line in self.lines])

    @property
    def size(self) -> float:
        """The font size of its middle line."""
        return self.lines[len(self.lines) // 2].size

    @property
    def is_narrow(self) -> bool:
        """Whether its column is too narrow for running text, as a table's or a margin's is."""
        is_cut = self.column.low > -inf or self.column.high < inf
        return is_cut and self.right - self.left < NARROW * self.lines[0].sheet.width


def is_finished(line: Line) -> bool:
    """Whether a line ends as a sentence does."""
    return bool(_FINISHED.search(line.text[-20:])) and not line.text.endswith(" al.")


def stack_lines(columns: list[Column], body: Body) -> list[Stack]:
    """A sheet's stacks, in reading order."""
    margins = _margins(columns)
    stacks: list[Stack] = []
    for column in columns:
        lines = column.lines
        for line in lines:
            if line.gap > WIDE_GAP and _is_loose(line, *margins[column.low, column.high], body):
                line.gap = WIDE_GAP
        for line, following in zip(lines, [*lines[1:], None], strict=True):
            if stacks and _goes_on(stacks[-1], line, following, body):
                stacks[-1].lines.append(line)
            else:
                stacks.append(Stack([line], column, *margins[column.low, column.high]))
    return stacks


def _margins(columns: list[Column]) -> dict[tuple[float, float], tuple[float, float]]:
    """Where most lines begin and end, between each pair of gutters."""
    between: dict[tuple[float, float], list[Line]] = defaultdict(list)
    for lines, low, high in columns:
        between[low, high] += lines
    margins = {}
    for gutters, lines in between.items():
        long = [line for line in lines if len(line.text) > 2 * LONG] or lines
        lefts, rights = sorted([line.left for line in long]), sorted([line.right for line in long])
        margins[gutters] = lefts[len(long) // 6], rights[-1 - len(long) // 6]
    return margins


def _is_loose(line: Line, left: float, right: float, body: Body) -> bool:
    """Whether a line's gaps are only there to justify its few words."""
    fills = line.left < left + 2.5 * line.size and abs(line.right - right) < 1.5
    has_words = all(any(map(str.isalpha, cell.text)) for cell in line.cells[1:])
    return fills and has_words and line.gap < 2 * WIDE_GAP and is_alike(line.size, body.size)


def _goes_on(stack: Stack, line: Line, following: Line | None, body: Body) -> bool:
    last, em = stack.lines[-1], line.size
    step = (line.y - last.y) / em
    is_under = line.left < last.right and last.left < line.right
    if not is_under or step < 0.5 or line.is_inset != last.is_inset:
        return False
    if _is_in_capitals(stack, line):
        return True
    # Small print may keep the spacing of the text around it.
    widest = max(body.spacing, 1.15) * max(1.22, 0 if is_finished(last) else 1.05 * body.size / em)
    if not is_alike(em, last.size) or step > min(widest, 1.5 * body.spacing):
        return False
    if (line.gap > WIDE_GAP) != (last.gap > WIDE_GAP) and not _is_labelled(last):
        return False
    if line.text[0].islower() and not is_finished(last) and not ITEM.match(line.text):
        return not (last.is_bold and not line.is_bold and _has_room(stack, line))
    return not (_changes_style(stack, line) or _begins_block(stack, line, following))


def _is_in_capitals(stack: Stack, line: Line) -> bool:
    """Whether a centred caption or heading goes on in small capitals, whose size tells nothing."""
    last = stack.lines[-1]
    if not (line.text.isupper() and last.text.isupper()) or line.gap or line.font != last.font:
        return False
    is_centred = abs(line.left + line.right - last.left - last.right) < last.size
    is_near = line.y - last.y < 1.7 * stack.lines[0].size and line.size <= stack.lines[0].size
    return is_centred and is_near and not CAPTION.match(line.text)


def _is_labelled(line: Line) -> bool:
    """Whether a line's only wide gap is after its bullet or number."""
    return len(line.cells) == 2 and len(line.cells[0].text) < 10


def _has_room(stack: Stack, line: Line) -> bool:
    """Whether this line's first word would have fitted on the line above."""
    last = stack.lines[-1]
    right = max(stack.lines[-2].right, line.right) if len(stack.lines) > 1 else stack.right
    word = len(line.text.partition(" ")[0]) + 1
    return right - last.right > (0.6 * word + 1) * line.size


def _changes_style(stack: Stack, line: Line) -> bool:
    """Whether a heading begins or ends here."""
    last = stack.lines[-1]
    if CAPTION.match(stack.lines[0].text) and not line.is_bold:
        return False
    if len(stack.lines) == 1 and references.HEADING.fullmatch(last.text):
        return True
    if line.begins_bold and not last.is_bold and (is_finished(last) or _has_room(stack, line)):
        return True
    if last.is_bold and not line.is_bold:
        return not line.begins_bold or _has_room(stack, line)
    if len(stack.lines) == 1 and not is_finished(last):
        is_short = last.left < stack.left + 1 and last.right < (stack.left + stack.right) / 2
        if is_usual_heading(last.text) or (is_short and line.right > 0.8 * stack.right):
            return True
    if line.font != last.font and len(stack.lines) <= 2 and stack.lines[0].font == last.font:
        is_numbered = numbered_level(stack.lines[0].text) > 1 and last.runs[0].font == last.font
        return not is_finished(last) and (is_numbered or _has_room(stack, line))
    return last.is_bold and bool(SECTION_NUMBER.match(line.text)) and line.text[0].isdigit()


def _begins_block(stack: Stack, line: Line, following: Line | None) -> bool:
    first, last, em = stack.lines[0], stack.lines[-1], line.size
    if line.text[0] == "^" and (first.text[0] == "^" or is_finished(last)):
        return line.text[1:2].isdigit()
    has_label = BULLET.match(first.text) or ITEM.match(first.text)
    if BULLET.match(line.text) or ITEM.match(line.text):
        is_next = has_label and line.left < first.left + em
        if is_next or is_finished(last) or line.text[0] == "•" or _has_room(stack, line):
            return True
    shift = (line.left - last.left) / em
    is_centred = abs(line.left + line.right - last.left - last.right) < em / 2
    if shift < -INDENT and len(stack.lines) > 1 and not is_centred:
        return is_finished(last) or _has_room(stack, line)  # the end of a hanging indent
    if not is_finished(last):
        return _has_room(stack, line) and bool(CAPTION.match(line.text))
    if _is_entry(first):  # of a bibliography: its lines may hang, and nothing need part two
        if shift > INDENT and len(stack.lines) == 1:
            return _has_room(stack, line)
        if len(stack.lines) > 1 and abs(line.left - first.left) < 1 and _is_entry(line):
            return True
    if (
        _has_room(stack, line)
        or CAPTION.match(line.text)
        or references.HEADING.fullmatch(line.text)
    ):
        return True
    if shift > INDENT and not is_centred:
        is_hanging = following and abs(following.left - line.left) < 1
        return len(stack.lines) > 1 or not (has_label or is_hanging or CAPTION.match(first.text))
    return False


def _is_entry(line: Line) -> bool:
    return references.begins_entry(line.text) or bool(references.KEY.match(line.text))
