"""What each stack on a sheet is, from its words, its style and its place."""

import re
from itertools import islice, pairwise

from nsqa.pipelines.documents import references
from nsqa.pipelines.documents.document import Kind
from nsqa.pipelines.documents.marks import CAPTION, SECTION_NUMBER, is_usual_heading
from nsqa.pipelines.documents.pdf.stacks import BULLET, ITEM, WIDE_GAP, Stack, is_finished
from nsqa.pipelines.documents.pdf.style import Body, is_alike

LONGEST_HEADING = 160  # characters
EDGE = 0.075  # of the page's height
MOST_STACKS = 300  # of a sheet, among which footnotes are sought

_WORD = re.compile(r"(?<![\w\\^])[^\W\d_]{3,}(?![\w(^])")
_SMALL_WORD = re.compile(r" [a-z]{2,}(?= )")
_MATHS = re.compile(r"[=∑∏∫≤≥≈∈∝←→]")
_KEYWORDS = re.compile(r"(?:key ?words|index terms) ?[:.—–]", re.I)
_NOTE_MARK = re.compile(r"\^|[*∗†‡§¶⋆]|\d{1,2}\.? ?[A-Zh]")


def name_kinds(stacks: list[Stack], body: Body) -> None:
    """Give each stack of a sheet its kind."""
    for stack in stacks:
        is_figure = stack.lines[0].is_inset
        stack.kind = "other" if is_figure and stack.size != body.size else _kind(stack, body)
        if is_figure and stack.kind != "caption" and len(stack.lines) < 3:
            stack.kind = "other"
    _name_strays(stacks)
    _name_header(stacks)
    _name_footnotes(stacks, body)


def drop_mentions(stacks: list[Stack], body: Body) -> None:
    """Where captions have a colon, `Figure 1.` at the head of a column only ends a sentence."""
    labels = {s: CAPTION.match(s.text) for s in stacks if s.kind == "caption"}
    stops = {stack: label["stop"].strip() for stack, label in labels.items() if label}
    if 3 * list(stops.values()).count(":") >= 2 * len(stops):
        for stack, stop in stops.items():
            if stop == "." and is_alike(stack.size, body.size) and not stack.lines[0].begins_bold:
                stack.kind = "paragraph"


def is_body(stack: Stack, body: Body) -> bool:
    """Whether a stack is running text in the paper's main size."""
    return stack.kind in ("paragraph", "list_item") and is_alike(stack.size, body.size)


def _kind(stack: Stack, body: Body) -> Kind:
    first, text = stack.lines[0], stack.text
    if (caption := CAPTION.match(text)) and (
        caption["stop"].strip()
        or text[caption.end() : caption.end() + 1].isupper()
        or first.runs[0].font != body.font
        or not is_alike(first.size, body.size)
        or not is_finished(stack.lines[-1])
        or first.gap
    ):
        return "caption"
    if _is_heading(stack, text, body):
        return "heading"
    label = BULLET.match(text) or ITEM.match(text)
    if not _is_prose(stack, text, body, has_label=bool(label)):
        return "other"
    return "list_item" if label else "paragraph"


def _is_heading(stack: Stack, text: str, body: Body) -> bool:
    first = stack.lines[0]
    if len(stack.lines) > 3 or len(text) > LONGEST_HEADING or first.size < 0.75 * body.size:
        return False
    number = SECTION_NUMBER.match(text)
    if len(first.cells) > 1 + bool(number) and first.gap > WIDE_GAP:
        return False
    is_larger = first.size > 1.07 * body.size
    is_marked = is_larger or all(line.is_bold for line in stack.lines)
    if is_usual_heading(text) or references.HEADING.fullmatch(text):
        return text[0].isupper() or bool(number)
    if (
        3 * sum(map(len, _WORD.findall(text))) < len(text)
        or _MATHS.search(text)
        or text[-1] in ",;"
        or text[0].islower()
    ):
        return False
    if _KEYWORDS.match(text) or (not first.is_bold and ": " in text and text[-1] == "."):
        return False
    if number and (not number[0][0].isalpha() or "." in number[0]):
        is_set_off = is_marked or first.font != body.font or text.isupper()
        is_deep = "." in number[0].rstrip(". ")
        if first.size > 0.85 * body.size and (is_set_off or (is_deep and len(stack.lines) == 1)):
            is_phrase = len(text) < 110 and text.count(",") < 3 and text[-1] not in ".:"
            return is_phrase or (first.is_bold and is_marked)
        return False
    if not text[0].isalnum() or first.size < 0.88 * body.size:
        return False
    if is_marked:
        return text[-1] != "." or len(text) < 60
    is_aligned = abs(first.left - stack.left) < 2 or text.isupper()
    is_other_font = all(run.font != body.font for run in first.runs)
    return is_aligned and (is_other_font or text.isupper()) and len(text) < 80 and text[-1] != "."


def _is_prose(stack: Stack, text: str, body: Body, has_label: bool) -> bool:
    lines = stack.lines
    gapped = sum([line.gap > WIDE_GAP and len(line.cells) > 1 + has_label for line in lines])
    if 2 * gapped > len(lines):
        return False
    if len(lines) > 2 and len(text) > 30 * len(lines) and is_alike(stack.size, body.size):
        return True
    sample = text[:300]
    letters = sum(map(len, _WORD.findall(sample)))
    is_at_margin = lines[0].left < stack.left + 2.5 * stack.size
    if _MATHS.search(sample) and letters < (0.2 if is_at_margin else 0.55) * len(sample):
        return False
    if is_alike(stack.size, body.size) and is_at_margin:
        return letters > 0 or is_finished(lines[-1])
    is_long = len(text) > 25 * len(lines) and (
        len(lines) > 1 or is_finished(lines[-1]) or len(_SMALL_WORD.findall(sample)) > 5
    )
    return letters > 0.3 * len(sample) and (is_long or has_label)


def _name_strays(stacks: list[Stack]) -> None:
    """A line alone at the page's edge is a header or a stamp, though no other page has it."""
    for stack in stacks:
        line = stack.lines[0]
        is_at_edge = not EDGE < line.y / line.sheet.height < 1 - EDGE
        if (
            is_at_edge
            and stack.kind == "paragraph"
            and len(stack.lines) == 1
            and not line.text[0].islower()
        ):
            ends = (other.lines[at].y for other in stacks if other is not stack for at in (0, -1))
            if min((abs(y - line.y) for y in islice(ends, MOST_STACKS)), default=0) > 2 * line.size:
                stack.kind = "other"


def _name_header(stacks: list[Stack]) -> None:
    """A line that stands apart over the rest of a sentence is a header, even on one page only."""
    for stack, below in pairwise(stacks[:2]):
        line, rest = stack.lines[0], below.lines[0]
        if (
            stack.kind == below.kind == "paragraph"
            and len(stack.lines) == 1
            and line.y < 1.6 * EDGE * line.sheet.height
            and 2 < (rest.y - line.y) / line.size < 7
            and len(below.lines) > 1
            and below.lines[1].y - rest.y < 0.6 * (rest.y - line.y)
            and line.text[0].isupper()
            and rest.text[0].islower()
        ):
            stack.kind = "other"


def _name_footnotes(stacks: list[Stack], body: Body) -> None:
    """Small print at the foot of a column, from the first mark on."""
    texts = [
        stack for stack in stacks[-MOST_STACKS:] if stack.kind == "heading" or is_body(stack, body)
    ]
    marked: list[Stack] = []
    for before, stack in pairwise(stacks[-MOST_STACKS:]):
        first = stack.lines[0]
        is_small = stack.size < 0.95 * body.size or (first.text[0] == "^" and len(stack.lines) < 3)
        if not is_small or first.y < 0.5 * first.sheet.height or first.is_inset:
            continue
        is_above_text = first.text[0] != "^" and any(_is_over(stack, text) for text in texts)
        if stack.kind in ("caption", "heading") or is_above_text:
            continue
        is_row = len(first.cells) > 2 and first.text[0] != "^"
        is_marked = _NOTE_MARK.match(first.text) and not is_row and len(first.text) > 8
        is_rest = stack.kind == "paragraph" and is_body(before, body) and _is_at_foot(stack, texts)
        if is_marked or is_rest or (marked and _is_over(marked[-1], stack)):
            stack.kind = "footnote"
            marked.append(stack)


def _is_at_foot(stack: Stack, texts: list[Stack]) -> bool:
    first = stack.lines[0]
    return (
        first.y > 0.75 * first.sheet.height
        and len(stack.lines) < 9
        and any(_is_over(text, stack) for text in texts)
    )


def _is_over(stack: Stack, other: Stack) -> bool:
    line, below = stack.lines[0], other.lines[0]
    return line.y < below.y and line.left < below.right and below.left < line.right
