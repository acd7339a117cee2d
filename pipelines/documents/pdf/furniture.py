"""What is on a page but not in the paper: line numbers, headers, footers and watermarks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from nsqa.pipelines.documents.marks import CAPTION
from nsqa.pipelines.documents.pdf.figures import PROSE
from nsqa.pipelines.documents.pdf.lines import Line
from nsqa.pipelines.documents.pdf.runs import Run
from nsqa.pipelines.documents.pdf.style import Body, is_alike

MARGIN = 0.17  # of the page's height
MARGIN_LINES = 8
_COUNT = re.compile(r"\d{1,5}(?: +|$)")
_DIGITS = re.compile(r"[\d\s]+")
_PAGE_NUMBER = re.compile(
    r"(?:page |p\. ?)?[-–— ]*(?:\d{1,5}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.I
)

type Places = dict[str, dict[int, set[int]]]  # the pages that have these words at this height


def without_line_numbers(runs: list[Run]) -> list[Run]:
    """The runs, less any column of numbers that counts evenly beside the text."""
    runs = _without_counting(runs)
    numbers = [run for run in runs if len(run.text) < 6 and run.text.isdecimal()]
    columns: list[list[Run]] = []
    for run in sorted(numbers, key=lambda run: run.left):
        if columns and run.left < columns[-1][0].right + 1:
            columns[-1].append(run)
        else:
            columns.append([run])
    for column in [column for column in columns if len(column) >= 3][:40]:
        column.sort(key=lambda run: run.y)
        steps = [int(below.text) - int(above.text) for above, below in pairwise(column)]
        if max(map(steps.count, (1, 5, 10))) >= max(0.75 * len(steps), 2):
            middle, own = (column[-1].left + column[-1].right) / 2, set(column)
            rest = [run for run in runs if run not in own]
            # The numbers of a table's rows, or of headings, have text above and below them.
            crossing = [run for run in rest if run.left < middle < run.right]
            is_named = any(_is_header(run, column[0]) for run in crossing)
            if len(crossing) <= min(len(column) // 3, 4) and not is_named:
                runs = rest
    return runs


def _is_header(run: Run, number: Run) -> bool:
    """Whether a word stands right over a number, as the name of a table's column does."""
    is_word = len(run.text) < 20 and run.text[:1].isalpha()
    return is_word and 0 < number.y - run.y < 2.2 * number.size


def _without_counting(runs: list[Run]) -> list[Run]:
    """Where most lines begin with their number, and only a space follows, the runs without it."""
    found = {at: start for at, run in enumerate(runs) if (start := _COUNT.match(run.text))}
    counting = sum(int(b[0]) - int(a[0]) == 1 for a, b in pairwise(found.values()))
    if counting < 5 or counting < 0.7 * len({round(run.y / run.size) for run in runs}):
        return runs
    if 2 * sum(runs[at].text.isdecimal() for at in found) > len(found):
        return runs
    runs = runs[:]
    for at, start in found.items():
        text, left, right = runs[at][:3]
        left += (right - left) * start.end() / len(text)
        runs[at] = runs[at]._replace(text=text[start.end() :], left=left)
    return [run for run in runs if run.text]


def without_furniture(sheets: list[list[Line]], body: Body) -> list[list[Line]]:
    """Each sheet's lines, less its headers, footers, page number and watermark."""
    edges = [list(_edges(lines)) for lines in sheets]
    places: Places = defaultdict(lambda: defaultdict(set))
    for lines, (top, bottom) in zip(sheets, edges, strict=True):
        for line in [*top, *bottom, *(line for line in lines if line.size > 1.5 * body.size)]:
            places[_words(line)][round(line.y / 4)].add(line.sheet.page)
    fewest = 2 if len(sheets) < 7 else 3
    kept = []
    for lines, (top, bottom) in zip(sheets, edges, strict=True):
        gone = {
            *_outermost(top, lines, places, fewest, body),
            *_outermost(bottom, lines[::-1], places, fewest, body),
            *_watermarks(lines, places, max(len(sheets) // 2, 2), body),
        }
        kept.append([line for line in lines if line not in gone])
    return kept


def _edges(lines: list[Line]) -> Iterator[list[Line]]:
    """The lines at the top and those at the bottom, from the outside in."""
    yield [line for line in lines[:MARGIN_LINES] if line.y < MARGIN * line.sheet.height]
    last = lines[: -MARGIN_LINES - 1 : -1]
    yield [line for line in last if line.y > (1 - MARGIN) * line.sheet.height]


def _words(line: Line) -> str:
    return _DIGITS.sub("", line.text)


def _pages_with(line: Line, places: Places) -> int:
    heights, height = places[_words(line)], round(line.y / 4)
    return max(len(heights[height]), 1) + len(heights[height - 1]) + len(heights[height + 1])


def _outermost(
    edge: list[Line], lines: list[Line], places: Places, fewest: int, body: Body
) -> Iterator[Line]:
    """Lines at an edge that other pages repeat or that number the page, if they stand apart."""
    held = []
    for number, line in enumerate(edge):
        is_number = bool(_PAGE_NUMBER.fullmatch(line.text)) and abs(line.y - edge[0].y) < line.size
        is_repeated = _pages_with(line, places) >= fewest and any(map(str.isalpha, line.text))
        if is_number or (is_repeated and not CAPTION.match(line.text)):
            held.append(line)
        elif line.font == body.font and is_alike(line.size, body.size):
            return
        step = abs(lines[number + 1].y - line.y) if number + 1 < len(lines) else line.sheet.height
        is_apart = step > 1.3 * body.spacing * line.size or not is_alike(line.size, body.size)
        if is_number or is_apart:
            yield from held
            held = []


def _watermarks(lines: list[Line], places: Places, fewest: int, body: Body) -> Iterator[Line]:
    """Large words that most pages repeat, or that lie across the text."""
    large = [line for line in lines if line.size > 1.5 * body.size and len(line.text) > 2]
    for mark in large[:20]:
        # A large sign in a formula covers only short pieces.
        shortest = 0 if mark.size > 2.5 * body.size else PROSE
        covers = any(
            mark.y - 0.6 * mark.size < line.y <= mark.y
            and line is not mark
            and len(line.text) > shortest
            and line.left < mark.right - mark.size
            and line.right > mark.left + mark.size
            for line in lines
        )
        if covers or _pages_with(mark, places) >= fewest:
            yield mark
