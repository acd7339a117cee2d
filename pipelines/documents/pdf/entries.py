"""A bibliography cut into its entries."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from nsqa.pipelines.documents import references
from nsqa.pipelines.documents.marks import is_usual_heading
from nsqa.pipelines.documents.pdf.lines import Line
from nsqa.pipelines.documents.pdf.stacks import INDENT, Stack, is_finished
from nsqa.pipelines.documents.pdf.style import is_alike


def with_entries(stacks: list[Stack]) -> list[Stack]:
    """The stacks, with those under a bibliography's heading cut anew into its entries."""
    kept: list[Stack] = []
    listed: list[Stack] = []
    floats: list[Stack] = []  # what interrupts the list comes after it
    is_listing = False
    for stack in stacks:
        if stack.kind == "heading" and not (listed and _looks_listed(stack, listed[0].size)):
            kept += [*_entries(listed), *floats, stack]
            listed, floats = [], []
            is_listing = bool(references.HEADING.fullmatch(stack.text))
        elif is_listing and _may_be_listed(stack, listed[0] if listed else stack):
            listed.append(stack)
        else:
            (floats if listed else kept).append(stack)
    return [*kept, *_entries(listed), *floats]


def _may_be_listed(stack: Stack, first: Stack) -> bool:
    is_note = stack.lines[0].text[0] == "^" != first.lines[0].text[0]
    is_float = stack.kind in ("caption", "table") or stack.lines[0].is_inset
    return is_alike(stack.size, first.size) and not is_note and not is_float


def _looks_listed(heading: Stack, size: float) -> bool:
    """An entry's line in italics or capitals is no heading."""
    first = heading.lines[0]
    is_marked = first.is_bold or first.text.isupper() or is_usual_heading(first.text)
    return is_alike(first.size, size) and not is_marked


def _entries(listed: list[Stack]) -> list[Stack]:
    entries: list[Stack] = []
    for stack, line, begins in _beginnings(listed):
        if begins or not entries:
            entries.append(replace(stack, lines=[line], level=0))
        else:
            entries[-1].lines.append(line)
    for entry in entries:
        entry.kind = "paragraph" if references.is_prose(entry.text) else "reference"
    return entries


def _beginnings(pieces: list[Stack]) -> Iterator[tuple[Stack, Line, bool]]:
    """Each line, and whether it begins an entry: by its number, its indent or the space above."""
    is_numbered = bool(pieces and references.NUMBER.match(pieces[0].text))
    before = None
    for _, group in groupby(pieces, lambda stack: id(stack.column)):
        lines = [(stack, line) for stack in group for line in stack.lines]
        margin = min(line.left for _, line in lines)
        indents = [line.left - margin > INDENT * line.size for _, line in lines]
        hangs = 4 * sum(indents) > len(indents)
        for (stack, line), is_indented in zip(lines, indents, strict=True):
            is_first = line is stack.lines[0]
            if is_numbered and references.NUMBER.match(line.text):
                begins = not hangs or line.left - margin < 1.2 * line.size
            elif hangs:
                begins = not is_indented
            else:
                is_named = references.begins_entry(line.text)
                follows_end = before is None or is_finished(before)
                begins = (is_first and (follows_end or is_named)) or (
                    follows_end and is_named and not is_numbered
                )
            yield stack, line, begins
            before = line
