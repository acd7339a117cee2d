"""Runs joined into lines, with their scripts written out and their wide gaps kept as cells."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from nsqa.pipelines.documents.pdf import fonts
from nsqa.pipelines.documents.pdf.characters import clean
from nsqa.pipelines.documents.pdf.runs import CELL_GAP, Run, Sheet
from nsqa.pipelines.documents.scripts import lowered, raised

SPACE = 0.15  # in font sizes, as the next three
SMALLER = 0.9
RAISED = 0.18
LOWERED = 0.07

_LOOSE_MARK = re.compile(r"(?<=\w\w) \^(\d{1,3})(?= [a-z]|[.,]|$)")


class Cell(NamedTuple):
    """A piece of a line between wide gaps."""

    text: str
    left: float
    right: float


@dataclass(slots=True, eq=False)
class Line:
    """Text that was drawn along one baseline. Its size and font are those of most of it."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: str
    is_bold: bool  # nearly all of it
    begins_bold: bool
    is_inset: bool
    gap: float  # the widest, in font sizes
    cells: list[Cell]
    runs: list[Run]
    sheet: Sheet
    drawn: int  # where its first character is in the order of drawing


def draw_lines(runs: Iterable[Run], sheet: Sheet) -> list[Line]:
    """The lines of a sheet, from the top."""
    lines = [line_of(group, sheet) for group in _touching(list(_in_drawing_order(runs)))]
    return sorted((line for line in lines if line.text), key=attrgetter("y", "left"))


def _in_drawing_order(runs: Iterable[Run]) -> Iterator[list[Run]]:
    """Runs that were drawn one after the other along a line."""
    held: list[Run] = []
    y = size = right = 0.0
    for run in runs:
        if held:
            larger = size if size > run.size else run.size
            gap, rise = run.left - right, abs(run.y - y)
            if _is_drop_cap(held, run):
                held = [held[0]._replace(y=run.y, size=run.size, right=run.left, font=run.font)]
                y, size = run.y, run.size
            elif (
                rise > (0.3 if gap > CELL_GAP * larger else 0.62) * larger
                or run.left < held[-1].left - 2 * larger
                or run.right < held[0].left
                or run.is_inset != held[0].is_inset
                # A watermark may be drawn over the line that came before it.
                or larger > (1.5 if gap < -2 * larger else 2.5) * min(size, run.size)
            ):
                yield held
                held = []
        if not held or run.size * SMALLER > size or (run.size >= size and len(run.text) > 3):
            y, size = run.y, run.size
        right = max(right, run.right) if held else run.right
        held.append(run)
    if held:
        yield held


def _is_drop_cap(held: list[Run], run: Run) -> bool:
    cap = held[0]
    return (
        cap.size > 1.8 * run.size
        and len(held) == len(cap.text) == 1
        and cap.text.isupper()
        and abs(run.left - cap.right) < run.size
        and 0 < cap.y - run.y < cap.size
    )


def _touching(groups: list[list[Run]]) -> list[list[Run]]:
    """Pieces of a line that were drawn apart, as one. Some programs draw font by font."""
    rows: list[list[list[Run]]] = []
    for group in sorted(groups, key=lambda group: group[0].y):
        if rows and group[0].y - rows[-1][0][0].y < 0.2 * group[0].size:
            rows[-1].append(group)
        else:
            rows.append([group])
    joined: list[list[Run]] = []
    for row in rows:
        row.sort(key=lambda group: group[0].left)
        joined.append(row[0])
        for group in row[1:]:
            last, first = joined[-1][-1], group[0]
            is_alike = SMALLER < first.size / last.size < 1 / SMALLER
            if (
                is_alike
                and first.is_inset == last.is_inset
                and first.left - last.right < CELL_GAP * first.size
            ):
                joined[-1] += group
                if first.left < last.left:
                    joined[-1].sort(key=attrgetter("left"))
            else:
                joined.append(group)
    return joined


def line_of(runs: list[Run], sheet: Sheet) -> Line:
    """The line of these runs."""
    main = runs[0]
    if len(runs) == 1:
        cells, gap = [Cell(clean(main.text), main.left, main.right)], 0.0
        text, is_bold = cells[0].text, fonts.is_bold(main.font)
    else:
        main, is_bold = _main_run(runs)
        cells, gap = _cells(runs, main)
        text = " ".join([cell.text for cell in cells])
        if " ^" in text:  # a note's mark after a stray space
            text = _LOOSE_MARK.sub(r" [\1]", text)
        if text.isupper():  # small capitals have the size of their initials
            main = main._replace(size=max(run.size for run in runs))
    begins_bold, left, right = fonts.is_bold(runs[0].font), cells[0].left, cells[-1].right
    return Line(
        text, left, right, main.y, main.size, main.font, is_bold, begins_bold, main.is_inset,
        gap, cells, runs, sheet, runs[0].drawn,
    )  # fmt: skip


def _main_run(runs: list[Run]) -> tuple[Run, bool]:
    """The longest run in the style that takes most room, and whether nearly all is bold."""
    widths: dict[tuple[float, str], float] = {}
    bold = total = 0.0
    largest = max([run.size for run in runs])
    for _, left, right, _, size, font, _, _, _ in runs:
        # Scripts and small capitals count less.
        width = (right - left) * (1 if size > SMALLER * largest else 0.3)
        widths[size, font] = widths.get((size, font), 0) + width
        total += width
        bold += width * fonts.is_bold(font)
    size, font = max(widths, key=widths.__getitem__)
    alike = [run for run in runs if run.size == size and run.font == font]
    ends_plain = not fonts.is_bold(runs[-1].font) and runs[-1].text[-2:].isalpha()
    return max(alike, key=lambda run: len(run.text)), bold > 0.85 * total and not ends_plain


def _cells(runs: list[Run], main: Run) -> tuple[list[Cell], float]:
    cells, em = [], main.size
    text, script, level = "", "", 0
    left = right = runs[0].left
    widest = 0.0
    for run in runs:
        gap = (run.left - right) / em
        rise = (main.y - run.y) / em if run.size < SMALLER * em else 0
        height = 1 if rise > RAISED else -1 if rise < -LOWERED else 0
        is_spaced = gap > SPACE or (run.is_spaced and gap > (0.1 if height or level else -0.1))
        if script and (height != level or gap > 2 * SPACE):
            text, script = text + _written(text, script, level), ""
        if gap > CELL_GAP:
            cells.append(Cell(clean(text), left, right))
            text, left, widest = "", run.left, max(widest, gap)
        elif is_spaced and not script and not (height and gap < 1.3 * SPACE):
            text += " "
        if level := height:
            script += run.text
        else:
            text += run.text
        if run.right > right:
            right = run.right
    cells.append(Cell(clean(text + _written(text, script, level)), left, right))
    return [cell for cell in cells if cell.text] or cells[:1], widest


def _written(before: str, script: str, level: int) -> str:
    if not (script := script and clean(script)):
        return ""
    return raised(before, script) if level > 0 else lowered(before, script)
