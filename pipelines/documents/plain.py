"""Blocks in text and Markdown. The text stays as it is, so that offsets count in the file."""

import re
from collections.abc import Iterator

from nsqa.pipelines.documents import references
from nsqa.pipelines.documents.document import Block, Document, Kind
from nsqa.pipelines.documents.marks import CAPTION, heading_level, is_usual_heading
from nsqa.pipelines.documents.outline import check_length, outlined

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_HASHES = re.compile(r"(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)]|\[\d{1,4}\])[ \t]+\S")
_FOOTNOTE = re.compile(r"\[\^\w+\]:")
_RULER = re.compile(r"[|:\- \t]*")
_FENCES = ("```", "~~~")

type Span = tuple[int, int]


def text_paper(text: str, source: str) -> Document:
    """The document of a text or of Markdown. A form feed begins a page."""
    check_length(len(text))
    blocks: list[Block] = []
    page, counted = 1, 0
    for lines in _groups(text):
        block = _block(text, lines)
        if not blocks and block.level == 1 and not is_usual_heading(text[block.start : block.end]):
            block = block._replace(kind="title", level=0)
        page, counted = page + text.count("\f", counted, block.start), block.start
        blocks.append(block._replace(page=page))
    return outlined(source, text, blocks)


def _groups(text: str) -> Iterator[list[Span]]:
    """Each block's lines, without the space around them."""
    held: list[Span] = []
    is_code = is_done = False
    before = ""
    for found in _LINE.finditer(text):
        if not (line := found[0].strip()):
            is_done = not is_code
            continue
        is_alone = not is_code and bool(_HASHES.match(line) or references.HEADING.fullmatch(line))
        if held and (is_done or is_alone or (not is_code and _begins(line, before, text, held))):
            yield held
            held = []
        start = found.end() - len(found[0].lstrip())
        held.append((start, start + len(line)))
        is_code ^= line.startswith(_FENCES)
        is_done = not is_code and (is_alone or bool(_UNDERLINE.fullmatch(line)))
        before = line
    if held:
        yield held


def _begins(line: str, before: str, text: str, held: list[Span]) -> bool:
    """Whether a line begins a block though no empty line is above it."""
    if line.startswith("|") != before.startswith("|") or _FOOTNOTE.match(line):
        return True
    # A wrapped sentence may have a dash or a number at the start of a line.
    if _ITEM.match(line):
        return before.endswith((".", ":")) or bool(_ITEM.match(text, held[0][0]))
    return before.endswith(".") and references.begins_entry(line)


def _block(text: str, lines: list[Span]) -> Block:
    (start, first_end), end = lines[0], lines[-1][1]
    if hashes := _HASHES.match(text, start, end):
        return Block("heading", hashes.end(), end, 1, "", level=len(hashes[1]))
    if len(lines) == 2 and _UNDERLINE.fullmatch(text, *lines[1]):
        return Block("heading", start, first_end, 1, "", level=1 if text[end - 1] == "=" else 2)
    if len(lines) == 1 and (level := heading_level(text[start:end])):
        return Block("heading", start, end, 1, "", level=level)
    if len(lines) > 1 and text[start] == "|":
        rows = [
            [cell.strip() for cell in text[slice(*line)].strip("|").split("|")]
            for line in lines
            if not _RULER.fullmatch(text, *line)
        ]
        return Block("table", start, end, 1, "", rows=rows)
    kinds: dict[Kind, re.Pattern[str]] = {
        "list_item": _ITEM,
        "footnote": _FOOTNOTE,
        "caption": CAPTION,
    }
    fitting = (kind for kind, pattern in kinds.items() if pattern.match(text, start, end))
    return Block(next(fitting, "paragraph"), start, end, 1, "")
