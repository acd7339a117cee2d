"""Tables as people save them: the one reader of CSV and TSV, and cells that are safe to write."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nsqa.errors import NsqaError

SEPARATORS = "\t,;|"
TITLE_LINES = 30
FORMULA = r"^([=+@\-])"  # what makes a spreadsheet run a cell
_WHOLLY_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class Row(NamedTuple):
    """A row that is not empty, and the line on which it begins."""

    line: int
    cells: list[str]


@dataclass
class Table:
    """A file's rows, and the lines that stood above them."""

    name: Path | str
    title: list[str]
    rows: list[Row]

    def column(self, names: Sequence[str]) -> int | None:
        """Where the first row has the first of these names that it has. A repeat is refused."""
        header = list(map(column_key, self.rows[0].cells))
        name = next((name for name in names if name in header), None)
        if name and header.count(name) > 1:
            raise NsqaError(f"{self.name} has more than one column named {name}. Keep one.")
        return header.index(name) if name else None

    def body(self) -> Iterator[Row]:
        """The rows under the header, which may be shorter than it. A longer one is refused."""
        header = self.rows[0].cells
        for line, cells in self.rows[1:]:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise NsqaError(
                    f"{self.name}, line {line} has more cells than the header. "
                    "Put double quotes around cells that contain the separator."
                )
            if cells != header:  # joined files repeat it
                yield Row(line, cells[: len(header)])


@lru_cache(maxsize=1024)
def column_key(name: object) -> str:
    """A column's name in lower case and without separators."""
    return re.sub(r"[\W_]", "", str(name).lower())


def read_table(text: str, name: Path | str, starts: Callable[[list[str]], bool]) -> Table | None:
    """The table from the first row that `starts` accepts, which also settles the separator."""
    csv.field_size_limit(2**31 - 1)
    file, title = io.StringIO(text, newline=""), list[str]()
    for skipped, line in enumerate(islice(file, TITLE_LINES)):
        for separator in SEPARATORS:
            if starts(next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])):
                rest = [line, *file]
                rows = (
                    _tsv_rows(rest, name, skipped)
                    if separator == "\t"
                    else _rows(rest, name, separator, skipped)
                )
                return Table(name, title, list(rows))
        title.append(line)
    return None


def _tsv_rows(lines: list[str], name: Path | str, skipped: int) -> list[Row]:
    """Much TSV has no quoting, so that a quote in it opens nothing and each line is a row."""
    plain = [
        Row(number, list(map(_unwrapped, line.rstrip("\r\n").split("\t"))))
        for number, line in enumerate(lines, skipped + 1)
        if line.strip('\t\r\n "')
    ]
    widths = [len(row.cells) for row in plain]
    if len(set(widths)) == 1:
        return plain
    may_be_plain = 1 < min(widths) <= max(widths) == widths[0]  # editors drop tabs at a line's end
    try:
        quoted = list(_rows(lines, name, "\t", skipped))
    except NsqaError:
        if may_be_plain:
            return plain
        raise
    swallows_rows = any("\t" in cell and "\n" in cell for row in quoted for cell in row.cells)
    return plain if may_be_plain and swallows_rows else quoted


def _unwrapped(cell: str) -> str:
    quoted = _WHOLLY_QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _rows(lines: list[str], name: Path | str, separator: str, skipped: int) -> Iterator[Row]:
    # Strict, because an unclosed quote would otherwise swallow the rows below it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(number, cells)
            number = skipped + reader.line_num + 1
    except csv.Error as error:
        raise NsqaError(
            f"{name}, line {number}: broken quoting ({error}). "
            "Put the cell in double quotes, and double each quote inside it."
        ) from None
