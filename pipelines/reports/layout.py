"""Lines and columns of text."""

from collections.abc import Iterable, Iterator

type Lines = Iterator[str]


def table(rows: Iterable[Iterable[object]]) -> Lines:
    """Rows in aligned columns."""
    cells = [[f"{c:.2f}" if isinstance(c, float) else str(c) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
