"""A table as text in which each row names its columns, so that it can be read alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.document import Rows
from nsqa.pipelines.documents.outline import Part, check_length

LONGEST_HEADER = 80  # characters that each row repeats
WIDEST_CELL = 100  # columns
MOST_CELLS = 1_000_000
_NUMBER = re.compile(r"[(\[<>≤≥~±+\-−–$ ]*\.?\d[^A-Za-z]*(?:[A-Za-z]{1,2}\W*)?")


class Cell(NamedTuple):
    """A cell's text, and how many columns and rows it spans."""

    text: str
    columns: int = 1
    rows: int = 1


def is_number(cell: str) -> bool:
    """Whether a cell holds a figure, perhaps with a sign, a unit or an interval."""
    return bool(_NUMBER.fullmatch(cell))


def with_one_header(rows: Rows, header_rows: int) -> list[list[str]]:
    """Rows of equal length, with the first few merged into one header."""
    width = max(map(len, rows), default=0)
    _check_cells(width * len(rows))
    filled = [[*row, *[""] * (width - len(row))] for row in rows]
    stacked = zip(*filled[:header_rows], strict=True)
    header = [" ".join(dict.fromkeys(filter(None, cells))) for cells in stacked] or [""] * width
    return [header, *filled[header_rows:]]


def row_text(header: Sequence[str], row: Sequence[str]) -> str:
    """One row: `Habitat: Reed bed; Adults: 254.`"""
    if len(row) > 1 and row[0] and not any(row[1:]):  # it names the rows under it
        return row[0]
    cells = [
        f"{name[:LONGEST_HEADER]}: {cell}" if name and name != cell else cell
        for name, cell in zip(header, row, strict=True)
        if cell
    ]
    return "; ".join(cells).removesuffix(".") + "."


def table_part(cells: Sequence[Sequence[Cell]], header_rows: int) -> Part:
    """The part for a table's cells, with one line of text for each row."""
    if not (rows := [row for row in _spread(cells) if any(row)]):
        return Part("table", "")
    header, *data = with_one_header(rows, min(header_rows, len(rows) - 1))
    check_length(
        sum(map(len, chain(*data))) + len(data) * sum(len(h[:LONGEST_HEADER]) for h in header)
    )
    return Part("table", "\n".join(row_text(header, row) for row in data), rows=[header, *data])


def _spread(cells: Sequence[Sequence[Cell]]) -> Iterator[list[str]]:
    """Rows in which a cell stands in every place that it spans."""
    above: dict[int, Cell] = {}
    places = 0
    for row in cells:
        placed = {at: Cell(text, 1, rows - 1) for at, (text, _, rows) in above.items() if rows > 1}
        column = 0
        for cell in row:
            while column in placed:
                column += 1
            placed |= dict.fromkeys(range(column, column + min(cell.columns, WIDEST_CELL)), cell)
            _check_cells(len(placed))
        _check_cells(places := places + max(placed, default=0) + 1)
        texts = [
            placed[at].text if at in placed else "" for at in range(max(placed, default=0) + 1)
        ]
        yield texts[:1] if len(row) == 1 and len(set(texts)) == 1 else texts
        above = placed


def _check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise NsqaError(f"it has a table of over {MOST_CELLS:,} cells. Leave that table out.")
