"""Questions from users' files: SQuAD, MRQA and Hugging Face style JSON, Parquet, CSV and TSV."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.errors import NsqaError
from nsqa.files import open_bytes, open_text, read_table
from nsqa.pipelines.datasets.questions import NOT_FOUND, Answer, Question, Unusable

# The names that each field goes by, in lower case and without separators, the preferred first.
FIELDS = {
    "id": ("qid", "id", "questionid"),
    "context": ("context", "passage", "paragraph", "abstract", "document"),
    "question": ("question", "query"),
    "answers": ("answers", "answer", "answertext", "answerstext"),
    "start": ("answerstart", "answersanswerstart", "start", "offset"),
}
_LAYOUTS = (
    "nsqa reads SQuAD or MRQA JSON, and JSONL, Parquet, CSV or TSV with the fields context, "
    "question and answer (or answers)."
)

Record = dict[str, Any]


def read_questions(path: Path) -> Iterator[Question | Unusable]:
    number = 0
    for number, record in enumerate(_flattened(_records(path), {}), 1):
        yield _question(record, str(number))
    if not number:
        raise NsqaError(f"{path} has no questions. {_LAYOUTS}")


def _key(name: Any) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _field(record: Record, field: str) -> Any:
    return next((record[name] for name in FIELDS[field] if record.get(name) is not None), None)


def _records(path: Path) -> Iterator[Any]:
    with open_bytes(path) as file:
        head = file.read(1024)
        if head.startswith(b"PAR1"):
            try:
                for batch in pq.ParquetFile(pa.py_buffer(head + file.read())).iter_batches(1024):
                    yield from batch.to_pylist()
            except (pa.ArrowException, OSError) as error:
                raise NsqaError(f"{path} is damaged ({error}). Copy it again.") from None
            return
    with open_text(path) as text:
        is_json = re.match(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*[{\]])", head)
        yield from _json_records(text, path) if is_json else _table_records(text, path)


def _json_records(file: IO[str], path: Path) -> Iterator[Any]:
    """The values of a file that has one on each line, or its single value."""
    lines = enumerate(file, 1)
    number, first = next(entry for entry in lines if entry[1].strip())
    try:
        try:
            yield json.loads(first)
        except json.JSONDecodeError:
            yield json.loads(first + file.read())
        for number, line in lines:  # noqa: B007
            if line.strip():
                yield json.loads(line)
    except json.JSONDecodeError as error:
        raise NsqaError(
            f"{path}, line {number + error.lineno - 1}: not valid JSON ({error.msg}). "
            "Mend it there, or copy the file again if it was cut off."
        ) from None


def _table_records(file: IO[str], path: Path) -> Iterator[Record]:
    def is_header(row: list[str]) -> bool:
        named = {_key(cell): cell for cell in row}
        return all(_field(named, field) for field in ("context", "question", "answers"))

    rows = read_table(file, str(path), is_header)
    _, header = next(rows, (0, []))
    for number, row in rows:
        if any(cell.strip() for cell in row[len(header) :]):
            raise NsqaError(
                f"{path}, line {number} has more cells than the header. "
                "Put double quotes around cells that contain the separator."
            )
        if row != header:
            yield dict(zip(header, row, strict=False))


def _flattened(values: Iterable[Any], outer: Record) -> Iterator[Record]:
    """One record a question, with the context of the paragraph that holds it."""
    for value in values:
        if isinstance(value, list):
            yield from _flattened(value, outer)
        elif isinstance(value, dict):
            record = outer | {_key(name): item for name, item in value.items()}
            inner = [record[name] for name in ("data", "paragraphs", "qas") if name in record]
            if _field(record, "question") is not None or not (inner or "header" in record):
                yield record
            else:  # a container, or MRQA's first line
                yield from _flattened(inner, {"context": _field(record, "context")})


def _question(record: Record, fallback_id: str) -> Question | Unusable:
    given_id = _field(record, "id")
    name = fallback_id if given_id in (None, "") else _valid(str(given_id).strip())
    context, question = _field(record, "context"), _field(record, "question")
    for what, text in (("context", context), ("question", question)):
        if not isinstance(text, str) or not text.strip():
            return Unusable(name, f"no {what}")
    try:
        answers = _answers(record)
    except (TypeError, ValueError, KeyError, IndexError, SyntaxError, OverflowError):
        return Unusable(name, "answer field missing or unreadable")
    answers = [Answer(_valid(text), start) for text, start in answers if text.strip()]
    return Question(name, _valid(context), _valid(question).strip(), answers)


def _valid(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _answers(record: Record) -> list[Answer]:
    if str(record.get("isimpossible")).strip().lower() in ("true", "1"):
        return []
    if record.keys().isdisjoint(FIELDS["answers"]):
        raise KeyError("answers")
    given = _field(record, "answers")
    if isinstance(given, str) and re.match(r"""\s*\[?\{['"](text|answer_start)['"]:""", given):
        # A Hugging Face data set saved as CSV prints its answers as Python or NumPy would.
        given = ast.literal_eval(
            re.sub(r"array\((\[.*?\])(,\s*dtype=\w+)?\)", r"\1", given, flags=re.S)
        )
    elif isinstance(given, str) and re.fullmatch(r"""\[(['"].*['"])?\]""", given.strip(), re.S):
        given = ast.literal_eval(given)  # a list, as pandas writes it
    detected = [
        Answer(found["text"], found["char_spans"][0][0])
        for found in record.get("detectedanswers") or ()
    ]
    answers = detected + _listed(given, _field(record, "start"))
    return [a for a in answers if a.start >= 0 or all(a.text != d.text for d in detected)]


def _listed(given: Any, start: Any) -> list[Answer]:
    if isinstance(given, dict):
        return _listed(given["text"], given.get("answer_start"))
    if isinstance(given, list):
        starts = start[: len(given)] if isinstance(start, list) else [start][: len(given)]
        return [answer for pair in zip_longest(given, starts) for answer in _listed(*pair)]
    if given is None:
        return []
    offset = re.fullmatch(r"(\d{1,9})([.,]0*)?", str(start).strip())
    return [Answer(str(given), int(offset[1]) if offset else NOT_FOUND)]
