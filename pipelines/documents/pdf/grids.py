"""A table's lines as rows and columns of cells."""

from collections import Counter
from itertools import accumulate, pairwise
from operator import attrgetter

from nsqa.kg.text.normalise import is_word
from nsqa.pipelines.documents.pdf.lines import Cell, Line
from nsqa.pipelines.documents.tables import is_number, with_one_header

MOST_HEADER_ROWS = 4
LONGEST_NAME = 50  # of a column
MOST_COLUMNS = 60

type Span = tuple[float, float]


def bands_of(lines: list[Line]) -> list[list[Line]]:
    """The lines that stand at each height, from the top."""
    bands: list[list[Line]] = []
    for line in sorted(lines, key=attrgetter("y")):
        if bands and line.y - bands[-1][0].y < 0.7 * line.size:
            bands[-1].append(line)
        else:
            bands.append([line])
    return bands


def grid_of(lines: list[Line]) -> list[tuple[list[str], list[Line]]]:
    """The header and each row under it, with their lines. Nothing if there are no columns."""
    bands = bands_of(lines)
    cells = [
        sorted((cell for line in band for cell in line.cells), key=attrgetter("left"))
        for band in bands
    ]
    columns = _columns(cells)
    if len(bands) < 2 or not 2 <= len(columns) <= MOST_COLUMNS:
        return []
    rows = [_placed(row, columns) for row in cells]
    are_tight = _are_tight(bands)
    heads = _header_rows(rows, are_tight)
    for number in range(min(heads - 1, 2)):
        rows[number] = _spread(cells[number], columns, rows[number])
    header = with_one_header(rows[: heads + 1], heads)[0]
    grid = [(header, [line for band in bands[:heads] for line in band])]
    for row, band, is_tight in list(zip(rows, bands, are_tight, strict=True))[heads:]:
        if len(grid) > 1 and _is_wrapped(row, grid[-1][0], is_tight):
            above, held = grid[-1]
            above[:] = map(_joined, above, row, strict=True)
            held += band
        else:
            grid.append((row, band))
    return grid


def _are_tight(bands: list[list[Line]]) -> list[bool]:
    """Which bands are closer to the one above than rows are, as the lines of one cell are."""
    steps = [below[0].y - above[0].y for above, below in pairwise(bands)]
    between_rows = sorted(steps)[len(steps) * 4 // 5]
    return [False, *(step < 0.88 * between_rows for step in steps)]


def _columns(rows: list[list[Cell]]) -> list[Span]:
    """From the fullest rows first. A cell that spans two known columns widens neither."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    usual = max(counts, key=lambda count: (counts[count] * count, count), default=0)
    columns: list[Span] = []
    for row in sorted(rows, key=lambda row: (len(row) < usual, -len(row))):
        if len(row) < 2 or len(columns) > MOST_COLUMNS:
            continue
        for _, left, right in row:
            met = [n for n, (low, high) in enumerate(columns) if left < high and low < right]
            if len(met) == 1 and len(row) >= usual:
                low, high = columns[met[0]]
                columns[met[0]] = min(low, left), max(high, right)
            elif not met and (len(row) >= usual or right < min(columns)[0]):
                columns.append((left, right))
    return sorted(columns)


def _placed(cells: list[Cell], columns: list[Span]) -> list[str]:
    row = [""] * len(columns)
    has_figures = is_number(cells[-1].text)
    for text, left, right in cells:
        met = [n for n, (low, high) in enumerate(columns) if left < high and low < right]
        words = text.split()
        is_name = left < columns[0][1] and text[-1] not in "0123456789%" and has_figures
        if len(met) < 2 or is_name or (len(cells) == 1 and len(met) < len(columns)):
            places = [met[0] if met else _nearest((left + right) / 2, columns)] * len(words)
        elif len(words) == len(met):  # cells that are set as close as words
            places = met
        else:
            ends = accumulate(len(word) + 1 for word in words)
            middles = (end - len(word) / 2 - 1 for end, word in zip(ends, words, strict=True))
            places = [_nearest(left + (right - left) * at / len(text), columns) for at in middles]
        for place, word in zip(places, words, strict=True):
            row[place] = f"{row[place]} {word}".lstrip()
    return row


def _nearest(x: float, spans: list[Span]) -> int:
    distances = [max(low - x, x - high) for low, high in spans]
    return distances.index(min(distances))


def _header_rows(rows: list[list[str]], are_tight: list[bool]) -> int:
    """The rows above the first that has figures; or else the first, with its wrapped cells."""
    if max(map(len, rows[0])) > LONGEST_NAME:
        return 0
    for number, row in enumerate(rows[1 : MOST_HEADER_ROWS + 1], 1):
        if any(map(is_number, row[1:])) and (row[0] or all(rows[number - 1][1:])):
            # A row with only a first cell names the group of rows under it.
            is_group = number > 1 and not any(rows[number - 1][1:]) and rows[0][0]
            return number - bool(is_group)
    later = range(1, min(len(rows) - 1, 2 * MOST_HEADER_ROWS))
    return next((at for at in later if not are_tight[at] or all(rows[at])), 1)


def _spread(cells: list[Cell], columns: list[Span], placed: list[str]) -> list[str]:
    """An upper header, with each of its cells over all the columns that it is centred on."""
    over = [cell for cell in cells if cell.left > columns[0][1]]
    if not over or 2 * len(over) > len(columns) - 1:
        return placed
    spans = [(cell.left, cell.right) for cell in over]
    nearest = [_nearest((low + high) / 2, spans) for low, high in columns]
    row = [placed[0] if len(over) < len(cells) else "", *[""] * (len(columns) - 1)]
    for number, cell in enumerate(over):
        own = [n for n in range(1, len(columns)) if nearest[n] == number]
        middle = (cell.left + cell.right) / 2
        reach = min(middle - columns[own[0]][0], columns[own[-1]][1] - middle) if own else 0
        for n in own:
            if abs(sum(columns[n]) / 2 - middle) <= max(reach, cell.right - middle):
                row[n] = cell.text
    kept = all(cell.text in row for cell in over)
    return row if kept else placed


def _is_wrapped(row: list[str], above: list[str], is_tight: bool) -> bool:
    """Whether a row only holds the rest of the cells above it."""
    filled = [cell for cell in row if cell]
    if (
        any(is_number(cell) and cell[0] != "(" for cell in filled)
        or len(max(above, key=len)) > 1000
    ):
        return False
    goes_on = [cell[0].islower() or cell[0] == "(" for cell in filled]
    if is_tight and len(filled) < sum(map(bool, above)):
        return True
    if not row[0]:
        return any(goes_on) or len(filled) < sum(map(bool, above)) - 1
    return len(filled) < len(row) and all(goes_on) and not above[0][:1].islower()


def _joined(text: str, more: str) -> str:
    if text.endswith("-") and len(text) > 1 and more:
        return (text[:-1] if is_word(text.split()[-1][:-1] + more.split()[0]) else text) + more
    return f"{text} {more}".strip()
