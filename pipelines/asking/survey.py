"""A survey's files: the questions that go in, and the table that comes out."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from nsqa.errors import NsqaError
from nsqa.files import FORMULA, read_table, read_text
from nsqa.pipelines.storage import replacing

Rows = list[dict[str, Any]]


def read_question_list(path: Path) -> list[str]:
    """One question a line, or a table with a column named question."""

    def columns(row: list[str]) -> list[int]:
        return [
            n for n, cell in enumerate(row) if cell.strip().lower() in ("question", "questions")
        ]

    text = read_text(path)
    table = read_table(io.StringIO(text, ""), str(path), lambda row: bool(columns(row)))
    rows = [row for _, row in table]
    if rows and len(rows[0]) > 1:
        lines = [cell for row in rows[1:] for cell in row[columns(rows[0])[0] :][:1]]
    else:
        lines = [",".join(row) for row in rows[1:]] or text.splitlines()
    questions = [line.strip().strip('"') for line in lines if any(map(str.isalnum, line))]
    if not (questions := [question for question in questions if not question.startswith("#")]):
        raise NsqaError(f"{path} has no questions. Write one on each line.")
    return list(dict.fromkeys(questions))


def as_csv(rows: Rows) -> str:
    def cell(value: Any) -> Any:
        return re.sub(FORMULA, r"'\1", " ".join(value.split())) if isinstance(value, str) else value

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([list(rows[0]), *(map(cell, row.values()) for row in rows)])
    return text.getvalue()


def write_table(rows: Rows, path: Path) -> None:
    with replacing(path) as partial:
        if path.suffix.lower() == ".jsonl":
            partial.write_text("".join(json.dumps(row) + "\n" for row in rows))
        else:  # with the mark by which spreadsheets know UTF-8
            partial.write_text(as_csv(rows), encoding="utf-8-sig")
