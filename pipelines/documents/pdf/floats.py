"""Finding a sheet's tables: beside their captions, or by their columns alone."""

from itertools import groupby

from nsqa.pipelines.documents.marks import CAPTION, SECTION_NUMBER
from nsqa.pipelines.documents.pdf.grids import bands_of, grid_of
from nsqa.pipelines.documents.pdf.kinds import is_body
from nsqa.pipelines.documents.pdf.lines import Line
from nsqa.pipelines.documents.pdf.stacks import WIDE_GAP, Stack, is_finished
from nsqa.pipelines.documents.pdf.style import Body
from nsqa.pipelines.documents.tables import is_number

REACH = 3.6  # in font sizes, from one row to the next
MOST_CAPTIONS = 12  # on a sheet


def with_tables(stacks: list[Stack], body: Body) -> list[Stack]:
    """The stacks, with the pieces of each table as one stack, after its caption."""
    taken: set[Stack] = set()
    tables: dict[Stack, Stack] = {}
    for caption in [stack for stack in stacks if _names_table(stack)][:MOST_CAPTIONS]:
        free = [stack for stack in stacks if stack not in taken and stack is not caption]
        sides = [_beside(caption, free, direction, body) for direction in (-1, 1)]
        # Of two tables, the upper is this caption's: else an earlier caption would have taken it.
        pieces = next((side for side in sides if _gapped_rows(side) >= 2), [])
        if pieces and (table := _table(pieces)):
            tables[caption] = table
            taken.update(pieces)
    found: list[Stack] = []
    for is_loose, group in groupby((s for s in stacks if s not in taken), _is_loose):
        pieces = list(group)
        if is_loose and _is_regular(pieces) and (table := _table(pieces)):
            pieces = [table]
        for stack in pieces:
            found += [stack, tables[stack]] if stack in tables else [stack]
    return found


def _names_table(stack: Stack) -> bool:
    caption = stack.kind == "caption" and CAPTION.match(stack.text)
    return bool(caption and caption["what"].lower().startswith("tab"))


def _beside(caption: Stack, stacks: list[Stack], direction: int, body: Body) -> list[Stack]:
    """The stacks from a caption up (-1) or down (1), as far as the text or a wide gap."""
    near, far = (0, -1) if direction > 0 else (-1, 0)
    edge = direction * caption.lines[far].y
    low, high = caption.column.low, caption.column.high
    beyond = [
        stack
        for stack in stacks
        if direction * stack.lines[near].y > edge
        and stack.lines[0].right > low + stack.size
        and stack.lines[0].left < high - stack.size
    ]
    pieces: list[Stack] = []
    for stack in sorted(beyond, key=lambda stack: direction * stack.lines[near].y):
        reach = REACH * body.size * (1 if pieces else 1.5)
        is_beside_row = direction * stack.lines[near].y <= edge + 1
        if direction * stack.lines[near].y - edge > reach:
            break
        if (not stack.is_narrow or stack.kind == "caption") and (
            _is_text(stack, body) or (not is_beside_row and _ends_table(stack, body, pieces))
        ):
            break
        pieces.append(stack)
        edge = max(edge, direction * stack.lines[far].y)
    return pieces


def _is_text(stack: Stack, body: Body) -> bool:
    """Whether a stack is running text beyond doubt: justified lines in the main size."""
    lines, em = stack.lines, stack.size
    fills = any(line.left < stack.left + 2 * em and line.right > stack.right - em for line in lines)
    is_even = len(lines) > 1 and all(line.gap <= WIDE_GAP for line in lines)
    return is_body(stack, body) and fills and is_even and not all(line.gap for line in lines)


def _ends_table(stack: Stack, body: Body, pieces: list[Stack]) -> bool:
    first = stack.lines[0]
    if stack.kind == "heading":
        return bool(SECTION_NUMBER.match(first.text)) or first.size > 1.05 * body.size
    if stack.kind == "caption":
        return True
    if first.gap > WIDE_GAP or len(first.cells) > 2:
        return False
    column = pieces[0].column if pieces else stack.column
    if first.left < column.low - 3 * first.size:  # it spans more than the table's column
        return True
    if stack.kind == "other":
        return False
    fills = first.right - first.left > 0.85 * (stack.right - stack.left)
    indent = (first.left - stack.left) / first.size
    is_at_margin = indent < 2 if is_body(stack, body) else indent < 0.2 and bool(pieces)
    return is_at_margin and (fills or is_finished(stack.lines[-1]))


def _lines(pieces: list[Stack]) -> list[Line]:
    return [line for piece in pieces for line in piece.lines]


def _gapped_rows(pieces: list[Stack]) -> int:
    return sum(len(band) > 1 or len(band[0].cells) > 1 for band in bands_of(_lines(pieces)))


def _is_loose(stack: Stack) -> bool:
    return stack.kind == "other" and not stack.lines[0].is_inset


def _is_regular(pieces: list[Stack]) -> bool:
    """Whether lines without a caption are a table: named rows of as many cells."""
    rows = [line.cells for line in _lines(pieces)]
    if len(rows) < 3:
        return False
    width = len(rows[len(rows) // 2])
    regular = [
        row
        for row in rows
        if len(row) == width > 1
        and any(map(str.isalpha, row[0].text))
        and not any("=" in cell.text for cell in row)
        and (width > 2 or (is_number(row[1].text) and row[1].text[0] != "("))
    ]
    return len(regular) >= max(0.6 * len(rows), 2 if width == 2 else 3)


def _table(pieces: list[Stack]) -> Stack | None:
    if len(grid := grid_of(_lines(pieces))) < 2:
        return None
    first = pieces[0]
    return Stack(_lines(pieces), first.column, first.left, first.right, "table", grid=grid)
