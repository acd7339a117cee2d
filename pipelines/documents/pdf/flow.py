"""Paragraphs that run on across columns, pages and floats."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf
from typing import NamedTuple

from nsqa.pipelines.documents.pdf.stacks import INDENT, Stack, is_finished
from nsqa.pipelines.documents.pdf.style import Body, is_alike

FARTHEST = 4  # pages of floats that a paragraph may leap
CLOSE = 2.2  # lines: no float fits in between
LABEL = 40  # characters
MOST_OPEN = 5  # paragraphs
_TEXT = ("paragraph", "list_item")


class _End(NamedTuple):
    """A paragraph that may go on."""

    whole: Stack
    piece: Stack  # its last
    is_passed: bool = False  # a heading or other text has come since


def run_on(stacks: list[Stack], body: Body) -> list[Stack]:
    """The stacks, with each paragraph whole. What interrupted it comes after it."""
    kept: list[Stack] = []
    ends: list[_End] = []  # the latest last
    for stack in stacks:
        if stack.kind in _TEXT:
            fitting = [end for end in ends if _goes_on(end, stack, kept[-1] is end.whole, body)]
            # A line that was cut short by the column's foot has the best claim.
            end = max(reversed(fitting), key=lambda end: _is_cut_off(end.piece), default=None)
            piece = replace(stack, lines=stack.lines[:])
            if end:
                end.whole.lines += stack.lines
            else:
                kept.append(stack)
            others = (old for old in ends[-MOST_OPEN:] if old is not end)
            ends = list(_still_open(others, stack, body))
            ends.append(_End(end.whole if end else stack, piece))
            continue
        if stack.kind in ("heading", "reference"):
            ends = [end._replace(is_passed=True) for end in ends]
        elif stack.kind == "other":
            ends = [end for end in ends if not _is_displayed(stack, end.piece, body)]
            if kept and _is_same_heap(kept[-1], stack):
                kept[-1].lines += stack.lines
                continue
        kept.append(stack)
    return kept


def _still_open(ends: Iterable[_End], stack: Stack, body: Body) -> Iterator[_End]:
    """Text in the same size ends a paragraph, unless the column's foot had cut that off."""
    for end in ends:
        if not is_alike(end.piece.size, stack.size):
            yield end
        elif _is_cut_off(end.piece) and _step(end.piece, stack, body) > CLOSE:
            yield end._replace(is_passed=True)


def _step(piece: Stack, stack: Stack, body: Body) -> float:
    """How many lines further down a stack begins; infinite if it is in another column."""
    last, first = piece.lines[-1], stack.lines[0]
    is_under = first.sheet is last.sheet and first.y > last.y and first.left < last.right
    return (first.y - last.y) / (body.spacing * first.size) if is_under else inf


def _is_cut_off(piece: Stack) -> bool:
    last = piece.lines[-1]
    return last.y > 0.4 * last.sheet.height and not is_finished(last) and _is_full(piece)


def _is_same_heap(heap: Stack, stack: Stack) -> bool:
    """Whether these are pieces of one formula, or labels of one figure."""
    last, first = heap.lines[-1], stack.lines[0]
    if heap.kind != "other" or last.sheet is not first.sheet or last.is_inset != first.is_inset:
        return False
    is_label = (
        first.sheet.page > 1 and len(first.text) < LABEL and "=" not in first.text + last.text
    )
    return first.is_inset or is_label or abs(first.y - last.y) < 2 * first.size


def _is_displayed(formula: Stack, piece: Stack, body: Body) -> bool:
    """Whether a formula stands right under a paragraph, as a part of its sentence."""
    line, last = formula.lines[0], piece.lines[-1]
    is_under = line.sheet is last.sheet and 0 < line.y - last.y < 3.5 * body.size
    is_led_to = not _is_full(piece) or last.text[-1] == ":" or "=" in formula.text
    return is_under and formula.column is piece.column and is_led_to and not line.is_inset


def _is_full(piece: Stack) -> bool:
    last = piece.lines[-1]
    right = max(line.right for line in piece.lines[-4:]) if len(piece.lines) > 1 else piece.right
    return right - last.right < 0.2 * (right - piece.left)


def _goes_on(end: _End, stack: Stack, is_next: bool, body: Body) -> bool:
    """Whether a stack continues a paragraph. With `is_next`, nothing came in between."""
    piece, last, first = end.piece, end.piece.lines[-1], stack.lines[0]
    is_cell = stack.is_narrow and not piece.is_narrow and len(stack.lines) > 3
    is_far = first.sheet.page - last.sheet.page > FARTHEST
    if is_cell or is_far or not is_alike(piece.size, stack.size):
        return False
    step = _step(piece, stack, body)
    is_close = is_next and step < CLOSE
    if stack.kind == "list_item" and (is_finished(last) or is_close or piece.kind == "list_item"):
        return False
    is_main = is_next or is_alike(first.size, body.size)
    if end.is_passed or not is_main:
        # Across a heading, or from one caption's small print to another's, only on strong signs.
        is_broken = first.text[0].islower() and not is_finished(last) and _is_full(piece)
        return is_broken and (is_main or not end.is_passed) and not _is_inside(stack)
    if is_close:
        is_tight = step < 1.5 and _is_full(piece) and not _begins_anew(piece, stack)
        return not is_finished(last) and (first.text[0].islower() or is_tight)
    return _leaps(piece, stack, is_only_space=is_next and step < inf)


def _leaps(piece: Stack, stack: Stack, is_only_space: bool) -> bool:
    """Whether a paragraph goes on in the next column, or after a float or an empty space."""
    last, first = piece.lines[-1], stack.lines[0]
    stops_midway = len(piece.lines) > 1 and (last.text[-1].islower() or last.text[-1] in ",-")
    if first.text[0].islower():
        if is_finished(last):  # after an abbreviation
            return _is_full(piece) and not first.begins_bold
        is_open = stops_midway or _is_full(piece)
        return piece.kind == "list_item" or (is_open and not _is_inside(stack))
    if _begins_anew(piece, stack):
        return False
    if not is_finished(last):
        return _is_full(piece) or (stops_midway and not is_only_space)
    # A sentence ends with the column. Only a justified line shows that the paragraph does not.
    above = piece.lines[-2].right if len(piece.lines) > 1 else piece.right
    return not is_only_space and _is_full(piece) and abs(above - last.right) < 0.3 * last.size


def _begins_anew(piece: Stack, stack: Stack) -> bool:
    """Whether bold words or an indent begin a paragraph."""
    first = stack.lines[0]
    margin = stack.lines[1].left if len(stack.lines) > 1 else stack.left
    is_indented = first.left - margin > INDENT * first.size or _is_inside(stack)
    is_bold = first.begins_bold and not piece.lines[-1].is_bold
    return is_bold or (is_indented and piece.kind == "paragraph")


def _is_inside(stack: Stack) -> bool:
    """Whether text touches neither margin, as that in a framed example does."""
    first = stack.lines[0]
    return (
        first.left > stack.left + 3
        and first.right < stack.right - 3 * first.size
        and not is_finished(first)
    )
