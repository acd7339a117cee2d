"""One walk for all trees. A format only says which role each element plays."""

from collections.abc import Callable
from html.entities import html5
from typing import Literal, NamedTuple

from nsqa.pipelines.documents.document import Kind
from nsqa.pipelines.documents.marks import numbered_level
from nsqa.pipelines.documents.markup.inline import Inline, formula
from nsqa.pipelines.documents.markup.trees import Element, name_of
from nsqa.pipelines.documents.outline import Part
from nsqa.pipelines.documents.tables import Cell, table_part

type Play = Literal[
    "skip",
    "inline",
    "spaced",  # inline, with a space around it
    "raised",
    "lowered",
    "formula",
    "table",
    "block",
    "whole",  # a block that the blocks inside it do not split
]


class Role(NamedTuple):
    """How an element is read. Without a kind, a block is of the kind that is around it."""

    play: Play
    kind: Kind | None = None
    level: int = 0
    floats: bool = False  # inside a paragraph, it waits for the paragraph's end


SKIP, INLINE, SPACED, BLOCK = Role("skip"), Role("inline"), Role("spaced"), Role("block")
RAISED, LOWERED, FORMULA, TABLE = Role("raised"), Role("lowered"), Role("formula"), Role("table")
FIGURE = Role("block", floats=True)

type Roles = Callable[[Element], Role]


def parts_of(root: Element, roles: Roles) -> list[Part]:
    """The blocks in an element."""
    walk = _Walk(roles, is_whole=False)
    walk.visit(root, "paragraph")
    walk.end("paragraph")
    return walk.parts


def text_of(element: Element, roles: Roles) -> str:
    """All the text in an element, as one line."""
    walk = _Walk(roles, is_whole=True)
    walk.enter(element, "paragraph")
    return walk.text.take()


class _Walk:
    def __init__(self, roles: Roles, is_whole: bool) -> None:
        self.roles, self.is_whole = roles, is_whole
        self.text = Inline()
        self.parts: list[Part] = []
        self.waiting: list[Part] = []

    def enter(self, element: Element, kind: Kind) -> None:
        self.text.add(element.text)
        for child in element:
            if name_of(child):
                self.visit(child, kind)
            else:  # an entity: only the standard names of characters are known
                self.text.add(html5.get((child.text or "")[1:]))
            self.text.add(child.tail)

    def visit(self, element: Element, around: Kind) -> None:
        play, kind, level, floats = self.roles(element)
        if play == "inline":
            self.enter(element, around)
        elif play in ("raised", "lowered"):
            self.text.add_script(text_of(element, self.roles), play == "raised")
        elif play == "formula":
            self.text.add(formula(element))
        elif play == "skip" or (floats and self.is_whole and kind == "footnote"):
            return
        elif play == "spaced" or self.is_whole:
            self.text.add(" ")
            self.enter(element, around)
            self.text.add(" ")
        elif floats:
            self.waiting += self._apart(element, play, kind or "paragraph", 0)
        else:
            self.end(around)
            self.parts += self._apart(element, play, kind or around, level)

    def end(self, kind: Kind) -> None:
        self.parts += [part for part in (Part(kind, self.text.take()), *self.waiting) if part.text]
        self.waiting = []

    def _apart(self, element: Element, play: Play, kind: Kind, level: int) -> list[Part]:
        if play == "table":
            return self._table(element)
        if play == "whole":
            text = text_of(element, self.roles)
            return [Part(kind, text, level or (numbered_level(text) or 1) * (kind == "heading"))]
        inner = _Walk(self.roles, is_whole=False)
        inner.enter(element, kind)
        inner.end(kind)
        return inner.parts

    def _table(self, table: Element) -> list[Part]:
        captions = [child for child in table if name_of(child) == "caption"]
        rows: list[list[Cell]] = []
        header_rows = 0
        for row in table.xpath("(.|*)/*[local-name() = 'tr' or local-name() = 'row']"):
            cells = [cell for cell in row if name_of(cell) in ("td", "th", "cell")]
            is_header = name_of(row.getparent()) == "thead" or {*map(name_of, cells)} == {"th"}
            header_rows += is_header and header_rows == len(rows)
            rows.append([self._cell(cell) for cell in cells])
        parts = [Part("caption", text_of(caption, self.roles)) for caption in captions]
        return [*parts, table_part(rows, header_rows or 1)]

    def _cell(self, cell: Element) -> Cell:
        spans = cell.get("colspan") or cell.get("cols"), cell.get("rowspan") or cell.get("rows")
        return Cell(text_of(cell, self.roles), *map(count_of, spans))


def count_of(attribute: str | None) -> int:
    """The number in an attribute that counts columns or rows; 1 if it has none."""
    return max(int(attribute[:9]), 1) if attribute and attribute.isdecimal() else 1
