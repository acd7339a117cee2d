"""The title, the lines under it, and which headings are real and how deep."""

import re
from collections import Counter
from dataclasses import replace

from nsqa.pipelines.documents import references
from nsqa.pipelines.documents.marks import is_usual_heading, numbered_level
from nsqa.pipelines.documents.pdf.fonts import is_bold, is_italic
from nsqa.pipelines.documents.pdf.lines import Line
from nsqa.pipelines.documents.pdf.stacks import Stack, is_finished
from nsqa.pipelines.documents.pdf.style import Body, is_alike

DEEPEST = 4
_RUN_IN = re.compile(r"(Abstract|ABSTRACT|Summary|SUMMARY)(?: ?[:.—–] ?| (?=[A-Z]))(?=\S)")
_ALWAYS_TOP = re.compile(r"abstract|acknowledge?ments?|appendi|references|bibliography", re.I)
_NOTE_MARK = re.compile(r"\^?\{?[*∗†‡⋆]+\}?$| \[\d\]$")
_MAIN = re.compile(r"introduction|(?:materials and )?methods|results|discussion", re.I)
_LETTERED = re.compile(r"[A-Z]\.? ")
_ROMAN = re.compile(r"[IVX]+\. ")

type Style = tuple[int, bool, bool, bool]  # size, bold, capitals, upright: the greater, the higher


def with_outline(stacks: list[Stack], body: Body) -> list[Stack]:
    """The paper's stacks, with its title named and its headings given their levels."""
    if not stacks:
        return stacks
    opening = [stack for stack in stacks if stack.lines[0].sheet is stacks[0].lines[0].sheet]
    stacks = _front(opening, body) + stacks[len(opening) :]
    _drop_labels(stacks)
    _give_levels([stack for stack in stacks if stack.kind == "heading"])
    return [piece for stack in stacks for piece in _without_bold_opening(stack)]


def _front(stacks: list[Stack], body: Body) -> list[Stack]:
    """The first sheet, title first. What stands between it and the text names the authors."""
    stacks = [piece for stack in stacks for piece in _without_run_in(stack)]
    if (title := _title(stacks, body)) is None:
        return stacks
    above = next((stack for stack in stacks if _goes_on(stack, title)), title)
    title, rest = above, []
    for stack in stacks:
        if _goes_on(title, stack):
            title.lines += stack.lines
        elif stack is not title:
            rest.append(stack)
    title.kind = "title"
    title.lines[-1].text = _NOTE_MARK.sub("", title.lines[-1].text) or title.lines[-1].text
    below = [stack for stack in rest if stack.lines[0].y > title.lines[0].y]
    first = next(filter(_opens_text, sorted(below, key=lambda stack: stack.lines[0].y)), None)
    if first is None:
        return [title, *rest]
    front = [stack for stack in rest if stack.lines[-1].y < first.lines[0].y - 2 * body.size]
    # A heading just above the first paragraph is that paragraph's.
    own = rest[rest.index(first) - 1]
    if first.kind != "heading" and own.kind == "heading" and abs(own.lines[0].left - own.left) < 2:
        front = [stack for stack in front if stack is not own]
    # Under a figure at the head of the second column, a caption is no author.
    front = [s for s in front if s.kind not in ("caption", "table") and not _opens_text(s)]
    for stack in front:
        stack.kind = "other"
    front_set = set(front)
    return [title, *front, *(stack for stack in rest if stack not in front_set)]


def _title(stacks: list[Stack], body: Body) -> Stack | None:
    """The largest words near the top. A journal's name is large too, but short."""
    candidates = [
        stack
        for stack in stacks
        if (stack.size > 1.1 * body.size or (stack is stacks[0] and _is_phrase(stack)))
        and stack.lines[0].y < 0.6 * stack.lines[0].sheet.height
        and stack.kind not in ("caption", "table")
        and sum(map(str.isalpha, stack.text)) > 3
        and not _is_section(stack)
    ]
    if not candidates or len(stacks) == 1:
        return None
    return max(candidates, key=lambda s: s.size * min(0.55 + s.text.count(" ") * 0.2, 1))


def _is_phrase(stack: Stack) -> bool:
    is_short = len(stack.lines) <= 2 and stack.text[0].isupper()
    return stack.kind == "heading" or (is_short and not is_finished(stack.lines[-1]))


def _goes_on(title: Stack, stack: Stack) -> bool:
    last, line = title.lines[-1], stack.lines[0]
    if not is_alike(line.size, last.size) or line.is_bold != last.is_bold:
        return False
    is_under = 0 < line.y - last.y < 1.9 * line.size and line.left < last.right
    return is_under and not any(_is_section(s) or _opens_text(s) for s in (title, stack))


def _is_section(stack: Stack) -> bool:
    text = stack.text
    return is_usual_heading(text) or (text[0].isdigit() and numbered_level(text) > 0)


def _opens_text(stack: Stack) -> bool:
    if stack.kind == "heading":
        return is_usual_heading(stack.text) or stack.text.startswith(("1 ", "1. ", "I. "))
    if stack.kind != "paragraph":
        return False
    words = stack.text.split()
    is_sentence = 2 * sum(word.islower() and word.isalpha() for word in words) > len(words)
    return is_sentence and (len(stack.lines) > 2 or is_finished(stack.lines[-1]))


def _without_run_in(stack: Stack) -> list[Stack]:
    """`Abstract. We show` as a heading and a paragraph."""
    first = stack.lines[0]
    if stack.kind != "paragraph" or not (found := _RUN_IN.match(first.text)):
        return [stack]
    return _parted(stack, found[1], first.text[found.end() :], 0)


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
    return _parted(stack, name.text.rstrip(".:") or name.text, rest, DEEPEST + 1)


def _parted(stack: Stack, name: str, rest: str, level: int) -> list[Stack]:
    first = stack.lines[0]
    middle = first.right - (first.right - first.left) * len(rest) / len(first.text)
    lines = [replace(first, text=rest, left=middle, cells=first.cells[:1]), *stack.lines[1:]]
    heading = [replace(first, text=name, right=middle)]
    return [replace(stack, lines=heading, kind="heading", level=level), replace(stack, lines=lines)]


def _drop_labels(stacks: list[Stack]) -> None:
    """A bold label in a figure looks like a heading, but no text follows it."""
    following = None
    for stack in reversed(stacks):
        if stack.kind == "heading" and not _is_section(stack):
            has_text = following and following.kind in ("paragraph", "list_item", "heading")
            is_named = references.HEADING.fullmatch(stack.text) or _LETTERED.match(stack.text)
            is_over_table = stack.lines[0].is_bold and abs(stack.lines[0].left - stack.left) < 2
            if following and following.kind == "paragraph" and _is_unfinished(stack, following):
                stack.kind = "paragraph"
            elif not (has_text or is_named or is_over_table):
                stack.kind = "other"
        following = stack


def _is_unfinished(stack: Stack, following: Stack) -> bool:
    last = stack.lines[-1]
    return following.lines[0].text[0].islower() and last.right > stack.right - 4 * last.size


def _style(line: Line) -> Style:
    return round(line.size * 2), line.is_bold, line.text.isupper(), not is_italic(line.font)


def _give_levels(headings: list[Stack]) -> None:
    """By number, or else as numbered headings in that style, or else by the rank of the style."""
    has_roman = any(_ROMAN.match(h.text) and not _LETTERED.match(h.text) for h in headings)
    known: dict[Style, int] = {}
    for heading in headings:
        text = heading.text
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
