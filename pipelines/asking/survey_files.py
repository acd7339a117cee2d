"""A survey's files: the questions that go in, and the table that comes out."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import TextIO

from nsqa.errors import NsqaError
from nsqa.files import read_text
from nsqa.pipelines.asking.records import NOTHING_FITS, SurveyRow
from nsqa.pipelines.terminal import printable
from nsqa.pipelines.workspace.storage import replacing
from nsqa.tables import FORMULA, SEPARATORS, Table, column_key, read_table

# "question", "Main research questions", "question_text"; a question itself has its mark.
_QUESTION_COLUMN = re.compile(r"([^\W_]+[ _-]){0,2}[^\W_]*questions?([ _-]?text)?:?|query", re.I)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
# A separator as programs write it: with no space after it, and not inside a number.
_BETWEEN_CELLS = re.compile(rf"[{SEPARATORS}](?!\d{{3}}\b)(?=\S)")
_COMMENT = re.compile(r"#(?! of )")


def read_question_list(path: Path) -> list[str]:
    """The distinct questions of a file: one a line, or a table with a column of questions."""
    if re.match(r'\s*(\[\s*["{]|\{\s*")', text := read_text(path)):
        raise NsqaError(f"{path} is JSON. Write one question on each line, or save it as CSV.")
    table = read_table(text, path, _is_header)
    is_table = table and not any("?" in line for line in table.title)
    listed = _column(table) if table and is_table else _lines(text, path)
    questions = [" ".join(one.split()) for one in listed if any(map(str.isalnum, one))]
    if not (questions := [question for question in questions if not _COMMENT.match(question)]):
        raise NsqaError(f"{path} has no questions. Write one on each line.")
    return list(dict.fromkeys(questions))


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and "?" not in "".join(cells) and bool(_question_columns(cells))


def _question_columns(cells: list[str]) -> list[str]:
    return [column_key(cell) for cell in cells if _QUESTION_COLUMN.fullmatch(cell.strip())]


def _column(table: Table) -> Iterator[str]:
    named = _question_columns(table.rows[0].cells)
    if (at := table.column(["question"] if len(named) > 1 else named)) is None:
        raise NsqaError(f"{table.name} has several columns of questions. Name one `question`.")
    for line, cells in table.body():
        is_short = len(cells) < len(table.rows[0].cells)
        if at >= len(cells) or (is_short and "?" not in cells[at]) or _is_cut(*cells[at : at + 2]):
            raise NsqaError(
                f"{table.name}, line {line} does not fit the header. Give it a cell for each "
                "column, and put double quotes around a question that contains the separator."
            )
        yield cells[at]


def _is_cut(question: str, following: str = "") -> bool:
    return "?" not in question and following[:1].islower() and following.endswith("?")


def _lines(text: str, path: Path) -> list[str]:
    """The lines as typed, below any header. A spreadsheet's quotes around a whole line go."""
    lines = [line for raw in text.splitlines() if (line := raw.strip().rstrip(SEPARATORS))]
    bare = [line for line in lines if not _QUOTED_CELL.fullmatch(line) and not _COMMENT.match(line)]
    if (
        bare
        and all(map(_BETWEEN_CELLS.search, bare))
        and (bare[1:] or re.match(r"\d|.*\?.", bare[0]))
    ):
        raise NsqaError(
            f"{path} has several cells in a row, and no column is named `question`. "
            "Add a header, or write one question on each line."
        )
    lines = [q[1].replace('""', '"') if (q := _QUOTED_CELL.fullmatch(s)) else s for s in lines]
    first = next((number for number, line in enumerate(lines) if "?" in line), 1)
    # A header stands first, or just above the first line that is plainly a question.
    for start in (first, 1):
        if start and _question_columns(lines[start - 1 : start]):
            return lines[start:]
    return lines


def write_csv(
    rows: Iterable[SurveyRow], stream: TextIO, wide: bool = False, has_header: bool = True
) -> None:
    """Write each row as it comes, with no cell that a spreadsheet or a terminal would run."""
    writer = csv.writer(stream, lineterminator="\n")
    for number, row in enumerate(wide_rows(rows) if wide else rows):
        cells = {name: value for name, value in row.items() if name != "explanation"}
        if has_header and not number:
            writer.writerow(map(_cell, cells))
        writer.writerow(map(_cell, cells.values()))
        stream.flush()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return re.sub(FORMULA, r"'\1", " ".join(printable(value).split()))


def wide_rows(rows: Iterable[SurveyRow]) -> Iterator[dict[str, str]]:
    """A row for each file, with a column for each question. An empty cell means no answer."""
    for source, own in groupby(rows, itemgetter("source")):
        yield {"source": source} | {
            question + "?" * (question == "source"): " | ".join(map(_in_brief, found))
            for question, found in groupby(own, itemgetter("question"))
        }


def _in_brief(row: SurveyRow) -> str:
    return row["answer"] or ("" if row["note"] in (None, NOTHING_FITS) else f"({row['note']})")


@contextmanager
def table_file(path: Path, wide: bool) -> Iterator[Callable[[list[SurveyRow], bool], None]]:
    """Takes rows, and whether they are the first. They grow beside the file until it is whole."""
    growing, is_json = path.with_name(f"{path.name}.partial"), path.suffix.lower() == ".jsonl"

    def write(rows: list[SurveyRow], are_first: bool) -> None:
        if is_json:
            file.writelines(json.dumps(row) + "\n" for row in (wide_rows(rows) if wide else rows))
            file.flush()
        else:
            write_csv(rows, file, wide, are_first)

    path.parent.mkdir(parents=True, exist_ok=True)
    # CSV has the mark by which spreadsheets know UTF-8.
    with growing.open("w", encoding="utf-8" if is_json else "utf-8-sig") as file:
        yield write
    with replacing(path) as whole:
        whole.write_bytes(growing.read_bytes())
    growing.unlink()
