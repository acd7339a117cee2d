"""What every format shares: parts into a document with its title, sections and references."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.document import Block, Box, Document, Kind, Rows
from nsqa.pipelines.documents.references import with_references

LONGEST_TEXT = 20_000_000  # characters
LONGEST_HEADING = 200  # of which a section's name keeps no more


class Part(NamedTuple):
    """A block with its own text. Its boxes' offsets count in that text."""

    kind: Kind
    text: str
    level: int = 0
    rows: Rows = ()
    boxes: Sequence[Box] = ()


def assemble(source: str, parts: Iterable[Part]) -> Document:
    """The document whose text is these parts, with an empty line between them."""
    texts, blocks, start = [], [], 0
    for kind, text, level, rows, boxes in parts:
        if text:
            check_length(end := start + len(text))
            moved = [Box(start + box.start, start + box.end, *box[2:]) for box in boxes] or ()
            page = boxes[0].page if boxes else 1
            blocks.append(Block(kind, start, end, page, "", moved, level, rows))
            texts.append(text)
            start = end + 2
    return outlined(source, "\n\n".join(texts), blocks)


def outlined(source: str, text: str, blocks: Sequence[Block]) -> Document:
    """The document of these blocks, with its references marked and its sections named."""
    if not blocks:
        raise NsqaError("it is empty.")
    title = next((_name(text, block) for block in blocks if block.kind == "title"), "")
    return Document(source, title, text, list(_in_sections(text, with_references(text, blocks))))


def check_length(characters: int) -> None:
    """Refuse a text that is past the limit."""
    if characters > LONGEST_TEXT:
        raise NsqaError(f"it has over {LONGEST_TEXT:,} characters. Split it.")


def _name(text: str, block: Block) -> str:
    return " ".join(text[block.start : block.end].split())


def _in_sections(text: str, blocks: Sequence[Block]) -> Iterator[Block]:
    above: dict[int, str] = {}
    section = ""
    for block in blocks:
        if block.kind == "heading":
            above = {level: name for level, name in above.items() if level < block.level}
            above[block.level] = _name(text, block)[:LONGEST_HEADING]
            section = " > ".join(above.values())
            block = block._replace(level=len(above))  # no level is skipped
        yield block._replace(section=section)
