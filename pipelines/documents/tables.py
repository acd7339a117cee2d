"""A table as text in which each row names its columns, so that it can be read alone."""

import re
from collections.abc import Sequence

from nsqa.pipelines.documents.document import Rows
from nsqa.pipelines.documents.outline import Part, check_length

LONGEST_HEADER = 80  # characters that each row repeats
_NUMBER = re.compile(r"[(\[<>≤≥~±+\-−–$ ]*\.?\d[^A-Za-z]*(?:[A-Za-z]{1,2}\W*)?")


def is_number(cell: str) -> bool:
    """Whether a cell holds a figure, perhaps with a sign, a unit or an interval."""
    return bool(_NUMBER.fullmatch(cell))


def with_one_header(rows: Rows, header_rows: int) -> list[list[str]]:
    """Rows of equal length, with the first few merged into one header."""
    width = max(map(len, rows), default=0)
    check_length(width * len(rows))
    filled = [[*row, *[""] * (width - len(row))] for row in rows]
    stacked = zip(*filled[:header_rows], strict=True)
    header = [" ".join(dict.fromkeys(filter(None, cells))) for cells in stacked] or [""] * width
    return [header, *filled[header_rows:]]


def row_text(header: Sequence[str], row: Sequence[str]) -> str:
    """One row: `Habitat: Reed bed; Adults: 254.`"""
    cells = [
        f"{name[:LONGEST_HEADER]}: {cell}" if name and name != cell else cell
        for name, cell in zip(header, row, strict=True)
        if cell
    ]
    return "; ".join(dict.fromkeys(cells) if len(set(row)) == 1 else cells).removesuffix(".") + "."


def table_part(rows: Rows, header_rows: int) -> Part:
    """The part for a table's cells, with one line of text for each row."""
    if not (rows := [row for row in rows if any(row)]):
        return Part("table", "")
    header, *data = with_one_header(rows, min(header_rows, len(rows) - 1))
    return Part("table", "\n".join(row_text(header, row) for row in data), rows=[header, *data])
