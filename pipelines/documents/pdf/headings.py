"""Which headings are real, and how deep."""

import re
from collections import Counter
from dataclasses import replace

from nsqa.pipelines.documents import references
from nsqa.pipelines.documents.marks import is_usual_heading, numbered_level
from nsqa.pipelines.documents.pdf.fonts import is_bold, is_italic
from nsqa.pipelines.documents.pdf.lines import Line
from nsqa.pipelines.documents.pdf.stacks import Stack
from nsqa.pipelines.documents.pdf.style import Body

DEEPEST = 4
_ALWAYS_TOP = re.compile(r"abstract|acknowledge?ments?|appendi|references|bibliography", re.I)
_MAIN = re.compile(r"introduction|(?:materials and )?methods|results|discussion", re.I)
_LETTERED = re.compile(r"[A-Z]\.? ")
_ROMAN = re.compile(r"[IVX]+\. ")

type Style = tuple[int, bool, bool, bool]  # size, bold, capitals, upright: the greater, the higher


def with_headings(stacks: list[Stack], body: Body) -> list[Stack]:
    """The paper's stacks, with its headings checked and given their levels."""
    _drop_labels(stacks)
    _drop_small([stack for stack in stacks if stack.kind == "heading"], body)
    _give_levels([stack for stack in stacks if stack.kind == "heading"])
    return [piece for stack in stacks for piece in _without_bold_opening(stack)]


def is_section(stack: Stack) -> bool:
    """Whether its words alone show a stack to be a heading."""
    text = stack.text
    return is_usual_heading(text) or (text[0].isdigit() and numbered_level(text) > 0)


def _without_bold_opening(stack: Stack) -> list[Stack]:
    """Bold words that a wide gap sets off from their paragraph are the lowest heading."""
    first = stack.lines[0]
    if stack.kind != "paragraph" or not first.begins_bold or len(first.cells) < 2:
        return [stack]
    name, following = first.cells[:2]
    bold = [run for run in first.runs if is_bold(run.font)]
    if abs(bold[-1].right - name.right) > 1 or not following.text[0].isupper():
        return [stack]
    rest = first.text[len(name.text) + 1 :]
    return parted(stack, name.text.rstrip(".:") or name.text, rest, DEEPEST + 1)


def parted(stack: Stack, name: str, rest: str, level: int) -> list[Stack]:
    """A heading and its paragraph, from a stack whose first line has `name` and then `rest`."""
    first = stack.lines[0]
    middle = first.right - (first.right - first.left) * len(rest) / len(first.text)
    lines = [replace(first, text=rest, left=middle, cells=first.cells[:1]), *stack.lines[1:]]
    heading = [replace(first, text=name, right=middle)]
    return [replace(stack, lines=heading, kind="heading", level=level), replace(stack, lines=lines)]


def _drop_labels(stacks: list[Stack]) -> None:
    """A bold label in a figure looks like a heading, but no text follows it."""
    following = None
    for stack in reversed(stacks):
        if stack.kind == "heading" and not is_section(stack):
            has_text = following and following.kind in ("paragraph", "list_item", "heading")
            is_named = references.HEADING.fullmatch(stack.text) or _LETTERED.match(stack.text)
            is_over_table = stack.lines[0].is_bold and abs(stack.lines[0].left - stack.left) < 2
            if following and following.kind == "paragraph" and _is_unfinished(stack, following):
                stack.kind = "paragraph"
            elif not (has_text or is_named or is_over_table):
                stack.kind = "other"
        following = stack


def _drop_small(headings: list[Stack], body: Body) -> None:
    """In a paper that numbers its sections, a small heading without a number is in a float."""
    if sum(heading.text[0].isdigit() for heading in headings) >= 3:
        for heading in headings:
            is_own = numbered_level(heading.text) or _ALWAYS_TOP.match(heading.text)
            if heading.size < 0.9 * body.size and not is_own:
                heading.kind = "heading" if references.HEADING.fullmatch(heading.text) else "other"


def _is_unfinished(stack: Stack, following: Stack) -> bool:
    last = stack.lines[-1]
    return following.lines[0].text[0].islower() and last.right > stack.right - 4 * last.size


def _style(line: Line) -> Style:
    return round(line.size * 2), line.is_bold, line.text.isupper(), not is_italic(line.font)


def _give_levels(headings: list[Stack]) -> None:
    """By number, or else as numbered headings in that style, or else by the rank of the style."""
    has_roman = any(_ROMAN.match(h.text) and not _LETTERED.match(h.text) for h in headings)
    known: dict[Style, int] = {}
    sizes = Counter(_style(h.lines[0])[0] for h in headings if numbered_level(h.text) == 1)
    largest = max((size for size, count in sizes.items() if count > 1), default=0)
    for heading in headings:
        text = heading.text
        if (
            text[0].isdigit()
            and numbered_level(text) == 1
            and _style(heading.lines[0])[0] < largest
        ):
            continue  # an item of a list
        if has_roman and _LETTERED.match(text) and not (_ROMAN.match(text) and text.isupper()):
            heading.level = 2
        elif _ALWAYS_TOP.match(text):
            heading.level = 1
        elif not text.startswith("A ") or heading.lines[0].gap:
            heading.level = min(numbered_level(text), DEEPEST)
        if heading.level and numbered_level(text):
            known.setdefault(_style(heading.lines[0]), heading.level)
    usual = Counter(_style(h.lines[0]) for h in headings if _MAIN.match(h.text))
    top = max(usual, key=lambda style: (usual[style] > 1, style), default=None)
    counts = Counter(_style(heading.lines[0]) for heading in headings)
    level, levels = 0, {}
    for style in sorted(counts, reverse=True):
        # A style that is used once, as on a cover, pushes no other down.
        is_top = top is not None and style >= top and 1 not in known.values()
        found = known.get(style) or (1 if is_top or style == top else min(level + 1, DEEPEST))
        levels[style] = found
        level = max(level, found) if counts[style] > 1 or style in known else level
    for heading in headings:
        style = _style(heading.lines[0])
        # Without a number, a heading lies under the numbered subsections that it looks like.
        heading.level = heading.level or levels[style] + (known.get(style, 0) > 1)
