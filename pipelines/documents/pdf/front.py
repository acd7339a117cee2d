"""The first page: its title, its authors and its abstract."""

import re

from nsqa.pipelines.documents.marks import is_usual_heading
from nsqa.pipelines.documents.pdf.headings import is_section, parted
from nsqa.pipelines.documents.pdf.stacks import Stack, is_finished
from nsqa.pipelines.documents.pdf.style import Body, is_alike

_RUN_IN = re.compile(r"(Abstract|ABSTRACT|Summary|SUMMARY)(?: ?[:.—–] ?| (?=[A-Z]))(?=\S)")
_NOTE_MARK = re.compile(r"\^?\{?[*∗†‡⋆]+\}?$| \[\d\]$")


def with_title(stacks: list[Stack], body: Body) -> list[Stack]:
    """The paper's stacks, with its title and its authors first."""
    opening = [stack for stack in stacks if stack.lines[0].sheet is stacks[0].lines[0].sheet]
    return _front(opening, body) + stacks[len(opening) :]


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
    for stack in rest:  # the small print beside the text has headings of its own
        if stack.kind == "heading" and stack.size < 0.97 * body.size and not is_section(stack):
            stack.kind = "other"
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
        and not is_section(stack)
    ]
    if not candidates or len(stacks) == 1:
        return None
    return max(candidates, key=lambda s: s.size * min(0.35 + s.text.count(" ") * 0.4, 1))


def _is_phrase(stack: Stack) -> bool:
    is_short = len(stack.lines) <= 2 and stack.text[0].isupper()
    return stack.kind == "heading" or (is_short and not is_finished(stack.lines[-1]))


def _goes_on(title: Stack, stack: Stack) -> bool:
    last, line = title.lines[-1], stack.lines[0]
    if not is_alike(line.size, last.size) or line.is_bold != last.is_bold:
        return False
    is_under = 0 < line.y - last.y < 1.9 * line.size and line.left < last.right
    return is_under and not any(is_section(s) or _opens_text(s) for s in (title, stack))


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
    return parted(stack, found[1], first.text[found.end() :], 0)
