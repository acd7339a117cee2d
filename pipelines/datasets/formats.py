"""Questions from users' files: SQuAD, MRQA and Hugging Face style JSON, Parquet, CSV and TSV."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.errors import NsqaError
from nsqa.files import decode, open_bytes, parse_json, read_lines, read_whole, too_intricate
from nsqa.pipelines.datasets.fields import FIELDS, Fields, field, has_answers, question_of
from nsqa.pipelines.datasets.questions import Question, Unusable
from nsqa.tables import column_key, read_table

LONGEST_JSON_LINE = 128_000_000  # SQuAD's training set is one line of 30 MB
HEADER_WITHIN = 1 << 20  # bytes
_LAYOUTS = (
    "nsqa reads SQuAD or MRQA JSON, and JSONL, Parquet, CSV or TSV with the fields context, "
    "question and answer (or answers). Name other columns with --context and --question."
)
# Also after a byte order mark, and with the zeros of UTF-16.
_JSON_OPENING = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s\0]*(\{|\[[\s\0]*[{\[\]])")


def read_questions(path: Path, columns: Mapping[str, str] = {}) -> Iterator[Question | Unusable]:
    """The questions of a file in any of the layouts. `columns` says what it calls some fields."""
    number, is_pair = 0, False
    renamed = {column_key(column): f"={name}" for name, column in columns.items()}
    try:
        for number, fields in enumerate(_flattened(_values(path, renamed), {}, renamed), 1):
            if number == 1 and (absent := [columns[n] for n in columns if f"={n}" not in fields]):
                raise NsqaError(f"{path} has no column {absent[0]!r}. Check its spelling.")
            is_pair = (is_pair or number == 1) and not has_answers(fields)
            yield question_of(fields, str(number), is_pair)
    except RecursionError:
        raise too_intricate(path) from None
    if not number:
        raise NsqaError(f"{path} has no questions. {_LAYOUTS}")


def _values(path: Path, renamed: Mapping[str, str]) -> Iterator[Any]:
    with open_bytes(path) as file:
        head = file.peek(1024)[:1024]
        if head.startswith(b"PAR1"):
            yield from _parquet_rows(file.read(), path)
        elif _JSON_OPENING.match(head):
            yield from _json_values(file, path, is_wide=b"\0" in head)
        else:
            # A file whose start has no header is not read on: it may unpack to gigabytes.
            head = file.read(HEADER_WITHIN)
            start = head.replace(b"\0", b"").decode("ascii", "ignore").lower()
            names = [FIELDS[name] for name in ("context", "question")]
            if (
                len(head) < HEADER_WITHIN
                or renamed
                or all(any(n[:5] in start for n in own) for own in names)
            ):
                yield from _table_rows(decode(head + read_whole(file, path), path), path, renamed)


def _parquet_rows(content: bytes, path: Path) -> Iterator[Fields]:
    try:
        file = pq.ParquetFile(pa.py_buffer(content), page_checksum_verification=True)
        for batch in file.iter_batches(1024):
            yield from batch.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise NsqaError(f"{path} is damaged ({error}). Copy it again.") from None


def _json_values(file: IO[bytes], path: Path, is_wide: bool) -> Iterator[Any]:
    """The values of a file that has one on each line, or its single value."""
    if is_wide:  # UTF-16 cannot be cut into lines before it is decoded
        file = io.BytesIO(decode(read_whole(file, path, LONGEST_JSON_LINE), path).encode())
    lines = enumerate((decode(line, path) for line in read_lines(file, path, LONGEST_JSON_LINE)), 1)
    filled = ((number, line) for number, line in lines if line.strip())
    number, first = next(filled)
    try:
        value = parse_json(first, path, number)
    except NsqaError:
        rest = decode(read_whole(file, path, LONGEST_JSON_LINE), path)
        value = parse_json(first + rest, path, number)
    yield value
    yield from (parse_json(line, path, number) for number, line in filled)


def _table_rows(text: str, path: Path, renamed: Mapping[str, str]) -> Iterator[Fields]:
    def is_header(cells: list[str]) -> bool:
        named = _named(((cell, cell) for cell in cells), renamed)
        return bool(field(named, "context") and field(named, "question"))

    if table := read_table(text, path, is_header):
        for names in FIELDS.values():
            table.column(names)  # refuses a repeated one
        header, answers = table.rows[0].cells, table.column(FIELDS["answers"]) or 0
        for _, cells in table.body():
            # A row that ends before its answer is unreadable, not a pair without one.
            lacking: Fields = {"answers": {}} if answers >= len(cells) else {}
            yield dict(zip(header, cells, strict=False)) | lacking


def _named(pairs: Iterable[tuple[Any, Any]], renamed: Mapping[str, str]) -> Fields:
    """Values by their names' keys. Of two with one key, an empty one gives way."""
    fields: Fields = {}
    for name, value in pairs:
        key = renamed.get(column_key(name), column_key(name))
        if value not in ("", None) or key not in fields:
            fields[key] = value
    return fields


def _flattened(
    values: Iterable[Any], outer: Fields, renamed: Mapping[str, str]
) -> Iterator[Fields]:
    """The fields of each question, with the context of the paragraph that holds it."""
    for value in values:
        if isinstance(value, list):
            yield from _flattened(value, outer, renamed)
        elif isinstance(value, dict):
            fields = outer | _named(value.items(), renamed)
            inner = [fields[name] for name in ("data", "paragraphs", "qas") if name in fields]
            if field(fields, "question") is not None or not (inner or "header" in fields):
                yield fields
            else:  # a container, or MRQA's first line
                shared = {
                    key: fields[key]
                    for name in ("context", "split")
                    for key in FIELDS[name]
                    if key in fields
                }
                yield from _flattened(inner, shared | {"title": fields.get("title")}, renamed)
