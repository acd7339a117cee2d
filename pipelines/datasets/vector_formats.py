"""Word vectors from GloVe text, word2vec text or binary, or a spaCy pipeline."""

import io
import re
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import batched, chain, islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.files import open_bytes

LINES_AT_ONCE = 4096
LONGEST_LINE = 100_000  # room for thousands of dimensions
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# word2vec's counts of words and dimensions, and then a word with bytes that are no digits.
_BINARY_OPENING = re.compile(rb"([1-9]\d{0,8}) ([1-9]\d{0,3}) ?\n(?=[^ \n]+ (?![-+.\deE ]{3}))")
_SPACES = re.compile(" +")
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")


class VectorBlock(NamedTuple):
    """Some words, each with its row in a part of the table."""

    words: list[str]
    rows: np.ndarray
    table: np.ndarray


def read_vectors(source: str) -> Iterator[VectorBlock]:
    """The vectors of a file, or of a spaCy pipeline given by name or folder."""
    if not (path := Path(source)).is_file():
        yield from _spacy_blocks(source)
        return
    with open_bytes(path) as file:
        head = file.peek(4096)
        if head.startswith(_FASTTEXT_MODEL):
            raise NsqaError(f"{path} is a fastText model. Import the .vec file that comes with it.")
        if (counts := _BINARY_OPENING.match(head)) and re.search(rb"[\0-\x08\x80-\xff]", head):
            file.readline()
            yield from _binary_blocks(file, int(counts[1]), int(counts[2]), path)
        else:
            yield from _text_blocks(_lines(file, path), path)


def _binary_blocks(file: IO[bytes], count: int, size: int, path: Path) -> Iterator[VectorBlock]:
    """Each entry is a word, a space, 32-bit numbers and perhaps a line end."""
    entry = re.compile(rb"\n?([^ ]{1,1000}) (.{%d})" % (4 * size), re.S)
    rest = b""
    while chunk := file.read(1 << 22):
        rest, end, entries = rest + chunk, 0, []
        while found := entry.match(rest, end):
            entries.append(found.groups())
            end = found.end()
        if not entries:
            break
        words = [word.decode(errors="replace") for word, _ in entries]  # word2vec cuts long ones
        table = np.frombuffer(b"".join(numbers for _, numbers in entries), "<f4")
        yield VectorBlock(words, np.arange(len(words)), table.reshape(-1, size))
        rest, count = rest[end:], count - len(words)
    if count or rest.strip():
        raise NsqaError(f"{path} is binary word2vec, but cut off or damaged. Copy it again.")


def _lines(file: IO[bytes], path: Path) -> Iterator[tuple[int, str]]:
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
            if len(line) == LONGEST_LINE:
                raise _no_vectors(path)
            if line := line.rstrip(" \t\r\n").replace("\t", " "):
                yield number, _SPACES.sub(" ", line) if "  " in line else line
    except UnicodeDecodeError:
        raise _no_vectors(path) from None


def _no_vectors(path: Path) -> NsqaError:
    return NsqaError(
        f"{path} is neither binary word2vec nor UTF-8 text with a word and its numbers a line. "
        "From gensim, write such a file with save_word2vec_format."
    )


def _text_blocks(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[VectorBlock]:
    head, promised = list(islice(lines, 100)), 0
    if head and re.fullmatch(r"\d+ +\d+", head[0][1]):  # word2vec's header
        promised = int(head.pop(0)[1].split()[0])
    # A token may hold spaces and numbers, so the size is what most lines end in.
    sizes = [_count_numbers(line) for _, line in head]
    if not (size := max(sorted(set(sizes)), key=sizes.count, default=0)):
        raise _no_vectors(path)
    for block in batched(chain(head, lines), LINES_AT_ONCE):
        yield _parse(list(block), size, path)
        promised -= len(block)
    if promised > 0:
        raise NsqaError(f"{path} has {promised:,} fewer words than its header says. Is it cut off?")


def _count_numbers(line: str) -> int:
    fields = line.split(" ")[:0:-1]
    return next((n for n, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))


def _parse(block: list[tuple[int, str]], size: int, path: Path) -> VectorBlock:
    words, numbers = [], []
    for _, line in block:
        *word, rest = line.split(" ", max(line.count(" ") - size + 1, 1))
        words.append(" ".join(word))
        numbers.append(rest)
    try:
        values = pc.split_pattern(pa.array(numbers), " ").flatten().cast(pa.float64())
        table = values.to_numpy().astype(np.float32).reshape(len(block), size)
    except ValueError:
        number = next((n for n, line in block if _count_numbers(line) < size), block[0][0])
        raise NsqaError(
            f"{path}, line {number} is not a word and {size} numbers. Is the file cut off?"
        ) from None
    return VectorBlock(words, np.arange(len(words)), table)


def _spacy_blocks(source: str) -> Iterator[VectorBlock]:
    """Only the pipeline's data files are read, so none of its code runs."""
    spec = find_spec(source) if source.isidentifier() and not Path(source).exists() else None
    root = Path(spec.origin).parent if spec and spec.origin else Path(source)
    patterns = ("vocab/vectors", "*/vocab/vectors", "*/*/vocab/vectors")
    if not (found := [path for pattern in patterns for path in root.glob(pattern)]):
        raise NsqaError(
            f"{source} is neither a file nor an installed spaCy pipeline or its folder. "
            "Run `python -m spacy download en_core_web_lg`, or `nsqa data fetch glove`."
        )
    if len(found) > 1:
        raise NsqaError(f"{source} holds {len(found)} spaCy pipelines. Name the folder of one.")
    from spacy.vocab import Vocab

    vocab = Vocab().from_disk(found[0].parent, exclude=["lookups"])
    if not (rows := vocab.vectors.key2row):
        raise NsqaError(f"{source} has no word vectors. Take a pipeline such as en_core_web_lg.")
    words = [vocab.strings[key] for key in rows]
    yield VectorBlock(words, np.fromiter(rows.values(), np.int64), np.asarray(vocab.vectors.data))
