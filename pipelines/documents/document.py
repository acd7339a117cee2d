"""A paper as one text, with typed blocks in reading order."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import Literal, NamedTuple, NotRequired, TypedDict

type Kind = Literal[
    "title",
    "heading",
    "paragraph",
    "list_item",
    "caption",
    "table",
    "footnote",
    "reference",
    "other",
]
type Rows = Sequence[Sequence[str]]

_START = attrgetter("start")


class Box(NamedTuple):
    """Where a line of the text stands: in fractions of the page as shown, from its top left."""

    start: int
    end: int
    page: int
    left: float
    top: float
    right: float
    bottom: float


class Block(NamedTuple):
    """A part of a paper. Its offsets count characters of the document's text."""

    kind: Kind
    start: int
    end: int
    page: int  # where it begins, from 1
    section: str  # the headings above it, as in "2 Methods > 2.1 Data"
    boxes: Sequence[Box] = ()  # in a PDF, one for each line
    level: int = 0  # of a heading, from 1
    rows: Rows = ()  # a table's cells, the header first


class BoxJson(TypedDict):
    """A `Box` in JSON."""

    start: int
    end: int
    page: int
    left: float
    top: float
    right: float
    bottom: float


class BlockJson(TypedDict):
    """A `Block` in JSON."""

    kind: Kind
    start: int
    end: int
    page: int
    section: str
    boxes: list[BoxJson]
    level: NotRequired[int]
    rows: NotRequired[list[list[str]]]


class DocumentJson(TypedDict):
    """What `nsqa read --json` prints."""

    source: str
    title: str
    text: str
    blocks: list[BlockJson]


class Document(NamedTuple):
    """A paper. It has at least one block, and its blocks do not overlap."""

    source: str
    title: str
    text: str
    blocks: Sequence[Block]
    warning: str = ""  # why a part of the file could not be read

    def block(self, offset: int) -> Block:
        """The block that holds this character, or else the one before it."""
        return _last_begun(self.blocks, offset)

    def page(self, offset: int) -> int:
        """The page of this character, from 1."""
        block = self.block(offset)
        if block.boxes:
            return _last_begun(block.boxes, offset).page
        return block.page + self.text.count("\f", block.start, offset)

    def section(self, offset: int) -> str:
        """The headings above this character; empty before the first."""
        return self.block(offset).section

    def as_json(self) -> DocumentJson:
        """The paper in plain lists and dictionaries."""
        blocks = list(map(_block_json, self.blocks))
        return {"source": self.source, "title": self.title, "text": self.text, "blocks": blocks}


def _last_begun[Span: (Block, Box)](spans: Sequence[Span], offset: int) -> Span:
    return spans[max(bisect_right(spans, offset, key=_START) - 1, 0)]


def box_json(box: Box) -> BoxJson:
    """A box in JSON, kept within its page."""
    left, top, right, bottom = (round(min(max(side, 0), 1), 4) for side in box[3:])
    start, end, page = box[:3]
    return BoxJson(start=start, end=end, page=page, left=left, top=top, right=right, bottom=bottom)


def _block_json(block: Block) -> BlockJson:
    fields = BlockJson(
        kind=block.kind,
        start=block.start,
        end=block.end,
        page=block.page,
        section=block.section,
        boxes=[box_json(box) for box in block.boxes],
    )
    if block.level:
        fields["level"] = block.level
    if block.rows:
        fields["rows"] = list(map(list, block.rows))
    return fields
