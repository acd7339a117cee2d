"""The steps from a PDF's bytes to its document."""

import re
from collections.abc import Sequence
from contextlib import closing

from nsqa.pipelines.documents.document import Box, Document
from nsqa.pipelines.documents.outline import Part, assemble
from nsqa.pipelines.documents.pdf.columns import read_columns
from nsqa.pipelines.documents.pdf.entries import with_entries
from nsqa.pipelines.documents.pdf.figures import without_hidden
from nsqa.pipelines.documents.pdf.floats import with_tables
from nsqa.pipelines.documents.pdf.flow import run_on
from nsqa.pipelines.documents.pdf.formulas import as_written
from nsqa.pipelines.documents.pdf.front import with_title
from nsqa.pipelines.documents.pdf.furniture import without_furniture, without_line_numbers
from nsqa.pipelines.documents.pdf.glyphs import read_glyphs
from nsqa.pipelines.documents.pdf.headings import with_headings
from nsqa.pipelines.documents.pdf.hyphens import Speller
from nsqa.pipelines.documents.pdf.kinds import drop_mentions, name_kinds
from nsqa.pipelines.documents.pdf.legibility import judge
from nsqa.pipelines.documents.pdf.lines import Line, draw_lines
from nsqa.pipelines.documents.pdf.runs import page_runs, turned
from nsqa.pipelines.documents.pdf.stacks import Stack, stack_lines
from nsqa.pipelines.documents.pdf.style import Body, body_of
from nsqa.pipelines.documents.tables import row_text

ASCENT, DESCENT = 0.85, 0.25  # of a line's box, in font sizes
_MEANING = re.compile(r"[^\W\d]|[=≤≥]")
_NOTE_NUMBER = re.compile(r"^\^(\d+) ?")


def pdf_paper(content: bytes, source: str) -> Document:
    """The document in a PDF."""
    sheets, pictures, pages, drawn = [], [], 0, 0
    with closing(read_glyphs(content)) as read:
        for pages, glyphs in enumerate(read, 1):
            for sheet, runs in page_runs(glyphs, pages):
                sheets.append(draw_lines(without_line_numbers(runs), sheet))
            pictures += [pages] * glyphs.is_picture
            drawn += glyphs.visible
    sheets = without_hidden(sheets)
    body = body_of(sheets)
    sheets = [lines for lines in without_furniture(sheets, body) if lines]

    texts = [""] * pages
    for lines in sheets:
        texts[lines[0].sheet.page - 1] += " ".join([line.text for line in lines]) + " "
    warning = judge(texts, pictures, drawn)

    stacks = with_headings(with_title(_stacks(sheets, body), body), body)
    stacks = run_on(with_entries(stacks), body)
    speller = Speller(texts)
    parts = [_table(stack) if stack.grid else _part(stack, speller) for stack in stacks]
    # The numbers on a figure's axes say nothing without it.
    parts = [part for part in parts if part.kind != "other" or _MEANING.search(part.text)]
    return assemble(source, parts)._replace(warning=warning)


def _stacks(sheets: list[list[Line]], body: Body) -> list[Stack]:
    stacks = []
    for lines in sheets:
        found = stack_lines(read_columns(lines, body.size), body)
        name_kinds(found, body)
        stacks += with_tables(found, body)
    drop_mentions(stacks, body)
    return stacks


def _part(stack: Stack, speller: Speller) -> Part:
    if stack.kind == "footnote":  # as its mark is written in the text
        stack.lines[0].text = _NOTE_NUMBER.sub(r"[\1] ", stack.lines[0].text)
    if stack.kind == "other":
        stack.lines = as_written(stack.lines)
    pieces, boxes, start = [], [], 0
    for line, following in zip(stack.lines, [*stack.lines[1:], None], strict=True):
        text, between = speller.joint(line.text, following.text) if following else (line.text, "")
        boxes.append(_box([line], start, start + len(text)))
        pieces.append(text + between)
        start += len(pieces[-1])
    return Part(stack.kind, "".join(pieces), stack.level, boxes=boxes)


def _table(stack: Stack) -> Part:
    header = stack.grid[0][0]
    texts, boxes, start = [], [], 0
    for row, lines in stack.grid[1:]:
        texts.append(row_text(header, row))
        boxes.append(_box(lines, start, start + len(texts[-1])))
        start += len(texts[-1]) + 1
    return Part("table", "\n".join(texts), rows=[row for row, _ in stack.grid], boxes=boxes)


def _box(lines: Sequence[Line], start: int, end: int) -> Box:
    first, last = lines[0], lines[-1]
    page, width, height, turns = first.sheet
    left, right = first.left, first.right
    if first is not last:
        left, right = min(line.left for line in lines), max(line.right for line in lines)
    top, bottom = first.y - ASCENT * first.size, last.y + DESCENT * last.size
    box = left / width, top / height, right / width, bottom / height
    return Box(start, end, page, *(turned(box, turns) if turns else box))
