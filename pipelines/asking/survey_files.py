"""A survey's files: the questions that go in, and the table that comes out."""

import csv
import io
import json
import re
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.files import read_text
from nsqa.pipelines.asking.records import SurveyRow
from nsqa.pipelines.workspace.storage import replacing
from nsqa.tables import FORMULA, SEPARATORS, column_key, read_table

# "question", "Research questions", "question_text"; a question itself is longer or has its mark.
_QUESTION_COLUMN = re.compile(r"([^\W_]+[ _-]?)?questions?([ _-]?text)?:?|query", re.I)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')


def read_question_list(path: Path) -> list[str]:
    """The distinct questions of a file: one a line, or a table with a column of questions."""
    text = read_text(path)
    table = read_table(text, path, lambda cells: len(cells) > 1 and bool(_question_columns(cells)))
    if table and not any("?" in line for line in table.title):
        named = _question_columns(table.rows[0].cells)
        if (at := table.column(["question"] if len(named) > 1 else named)) is None:
            raise NsqaError(f"{path} has several columns of questions. Name one `question`.")
        listed = [cells[at] for _, cells in table.body() if at < len(cells)]
    else:
        listed = _lines(text, path)
    questions = [question.strip() for question in listed if any(map(str.isalnum, question))]
    if not (questions := [question for question in questions if not question.startswith("#")]):
        raise NsqaError(f"{path} has no questions. Write one on each line.")
    return list(dict.fromkeys(questions))


def _question_columns(cells: list[str]) -> list[str]:
    return [column_key(cell) for cell in cells if _QUESTION_COLUMN.fullmatch(cell.strip())]


def _lines(text: str, path: Path) -> list[str]:
    """The lines as typed, below any header. A spreadsheet's quotes around a whole line go."""
    lines = [line.strip().rstrip(SEPARATORS) for line in text.splitlines()]
    cells = [
        quoted[1].replace('""', '"') if (quoted := _QUOTED_CELL.fullmatch(line)) else line
        for line in lines
    ]
    for number, line in enumerate(cells):
        if _question_columns([line]) and not any("?" in title for title in cells[:number]):
            return cells[number + 1 :]
        if re.search(rf'^\d+[{SEPARATORS}]\S|\?"?[{SEPARATORS}]\S|\S\t+\S.*\t', line):
            raise NsqaError(
                f"{path}, line {number + 1} has several cells, and no column is named `question`. "
                "Add a header, or write one question on each line."
            )
    return cells


def as_csv(rows: list[SurveyRow]) -> str:
    """The table, with no cell that a spreadsheet would run."""

    def cell(value: object) -> object:
        return re.sub(FORMULA, r"'\1", " ".join(value.split())) if isinstance(value, str) else value

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([list(rows[0]), *(map(cell, row.values()) for row in rows)])
    return text.getvalue()


def write_table(rows: list[SurveyRow], path: Path) -> None:
    """Write the table as JSON lines or CSV, by the file's ending."""
    with replacing(path) as partial:
        if path.suffix.lower() == ".jsonl":
            partial.write_text("".join(json.dumps(row) + "\n" for row in rows))
        else:  # with the mark by which spreadsheets know UTF-8
            partial.write_text(as_csv(rows), encoding="utf-8-sig")
