"""A sheet's lines in reading order: down each column, between the lines that span them."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import inf
from operator import attrgetter
from typing import NamedTuple

from nsqa.pipelines.documents import references
from nsqa.pipelines.documents.pdf.lines import Cell, Line, line_of

LONG = 18  # characters: a line of a column, not a label or a number
MOST_CUTS = 3  # one inside another


class Column(NamedTuple):
    """Lines from the top, and the gutters or edges that they stand between."""

    lines: list[Line]
    low: float
    high: float


def read_columns(lines: list[Line], size: float) -> list[Column]:
    """The columns of a sheet whose lines are sorted from the top. `size` is the running text's."""
    for _ in range(MOST_CUTS):
        if (gutter := _gutter_in_lines(lines)) is None:
            break
        lines = [piece for line in lines for piece in _cut(line, gutter)]
        lines.sort(key=attrgetter("y", "left"))
    return list(_columns(Column(lines, -inf, inf), MOST_CUTS, size))


def _gutter_in_lines(lines: list[Line]) -> float | None:
    """Where a column begins, on a page that was drawn row by row across its columns."""
    starts = Counter(
        round(right.left)
        for line in lines
        if line.gap
        for left, right in pairwise(line.cells)
        if _is_text(left, line) and _is_text(right, line)
    )
    for start, count in starts.most_common(1):
        rows = [line for line in lines if line.gap and line.left < start - 2 < line.right]
        # In a table, most rows begin anew; in running text they go on with a sentence.
        running = sum(line.text[0].islower() for line in rows)
        if count >= 3 and 3 * count >= len(rows) and 3 * running >= len(rows):
            return start - 2
    return None


def _is_text(cell: Cell, line: Line) -> bool:
    return cell.right - cell.left > 0.18 * line.sheet.width and cell.text.count(" ") >= 3


def _cut(line: Line, gutter: float) -> list[Line]:
    if not line.left < gutter < line.right or any(c.left < gutter < c.right for c in line.cells):
        return [line]
    sides = [[run for run in line.runs if (run.left > gutter) == side] for side in (False, True)]
    return [piece for runs in sides if runs and (piece := line_of(runs, line.sheet)).text]


def _columns(column: Column, cuts: int, size: float) -> Iterator[Column]:
    lines, low, high = column
    # The running text decides, or a wide table's columns would.
    text = [line for line in lines if line.size == size and line.gap < 2]
    if not cuts or (gutter := _gutter(text) or _gutter(lines)) is None:
        if lines:
            yield column
        return
    for is_spanning, band in _bands(lines, gutter):
        left = [line for line in band if line.left < gutter]
        right = [line for line in band if line.left >= gutter]
        if is_spanning:
            yield from _columns(Column(band, low, high), cuts - 1, size)
            continue
        own = len(left) - (band[-1] is not lines[-1] and _leads_on(left, right))
        yield from _columns(Column(left[:own], low, gutter), cuts - 1, size)
        yield from _columns(Column(right, gutter, high), cuts - 1, size)
        yield from _columns(Column(left[own:], low, high), 0, size)


def _leads_on(left: list[Line], right: list[Line]) -> bool:
    """Whether the last line on the left stands apart, as a heading for the wide text under it."""
    above = [line.y for line in (*left[-2:-1], *right[-1:])]
    return bool(left and right) and left[-1].y > max(above) + 2 * left[-1].size


def _bands(lines: list[Line], gutter: float) -> Iterator[tuple[bool, list[Line]]]:
    """Runs of lines that cross a gutter, and of those that do not."""

    taken = {round(line.y / 5) for line in lines if gutter <= line.left < gutter + 2 * line.size}

    def spans(line: Line) -> bool:
        # A line that is too long for its column, and runs into the next, is still in its own.
        crosses = line.left < gutter - 2 * line.size and line.right > gutter + 2 * line.size
        return crosses and taken.isdisjoint(range(round(line.y / 5) - 1, round(line.y / 5) + 1))

    for is_spanning, group in groupby(lines, spans):
        band = list(group)
        if not is_spanning and (at := _bibliography(band, gutter)):
            yield False, band[:at]
            del band[:at]
        yield is_spanning, band


def _bibliography(band: list[Line], gutter: float) -> int:
    """Where smaller references begin anew across both columns, under the text's end; else 0."""
    for at, line in enumerate(band):
        if len(line.text) < 25 and line.left < gutter and references.HEADING.fullmatch(line.text):
            above = [other for other in band[:at] if other.left >= gutter]
            below = [other for other in band[at:] if other.left >= gutter]
            is_apart = above and below and line.y - band[at - 1].y > 2 * line.size
            return at if is_apart and below[0].size < 0.95 * above[-1].size else 0
    return 0


def _gutter(lines: list[Line]) -> float | None:
    """The place that has most text side by side, left and right of it."""
    long = [line for line in lines if len(line.text) >= LONG and not line.is_inset] or lines
    if len(lines) < 4:
        return None
    first_end = min(line.right for line in long)
    starts = Counter(round(line.left) for line in long if line.left > first_end)
    best, most = None, 2 * LONG
    for start in {start for start, _ in starts.most_common(3)} | set(sorted(starts)[:1]):
        gutter = _widened(start - 1, long)
        beside = sum(_beside(band, gutter) for spans, band in _bands(long, gutter) if not spans)
        if beside > most:
            best, most = gutter, beside
    return best


def _widened(start: float, lines: list[Line]) -> float:
    """Left of the lines that hang out of their column, as the first of a reference does."""
    return min(
        (line.left - 1 for line in lines if start - 3 * line.size < line.left < start + 2),
        default=start,
    )


def _beside(band: list[Line], gutter: float) -> int:
    left = [line for line in band if line.left < gutter]
    right = [line for line in band if line.left >= gutter]
    if not left or not right or left[0].y > right[-1].y + 5 or right[0].y > left[-1].y + 5:
        return 0
    return min(sum([len(line.text) for line in side]) for side in (left, right))
