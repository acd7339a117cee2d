"""Importing word vectors from GloVe or word2vec text, or from a spaCy pipeline."""

import hashlib
import re
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.files import open_bytes, read_lines
from nsqa.pipelines.datasets.vectors import KEYS, TABLE
from nsqa.pipelines.terminal import progress
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import MANIFEST, hash64, replacing_folder, write_manifest

LINES_AT_ONCE = 4096
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

# Words, the row of each within the table, and the table.
Block = tuple[list[str], np.ndarray, np.ndarray]


def import_vectors(workspace: Workspace, source: str) -> dict[str, Any]:
    blocks = _text_blocks(Path(source)) if Path(source).is_file() else _spacy_blocks(source)
    digest, keys, count, size = hashlib.sha256(), [], 0, 0
    with replacing_folder(workspace.vectors, "import") as folder:
        with (folder / TABLE).open("wb") as file, progress("Importing vectors") as advance:
            for words, rows, table in blocks:
                if not (np.abs(table) <= np.finfo(np.float16).max).all():
                    raise NsqaError(f"{source} has values that are no numbers or are over 65,504.")
                halves = table.astype(np.float16)
                if not count:
                    file.write(np.zeros_like(halves[0]).data)
                file.write(halves.data)
                keys.append(np.stack((np.fromiter(map(hash64, words), np.int64), rows + count + 1)))
                digest.update(halves.data)
                count, size = count + len(table), table.shape[1]
                advance(len(table))
        listed = np.concatenate(keys, axis=1)
        # Sorted by hash. A word that is listed twice keeps its first vector.
        index = np.ascontiguousarray(listed[:, np.unique(listed[0], return_index=True)[1]])
        np.save(folder / KEYS, index)
        digest.update(index.data)
        return write_manifest(
            folder / MANIFEST,
            fingerprint=digest.hexdigest()[:16],
            source=Path(source).name,
            words=index.shape[1],
            rows=count,
            size=size,
        )


def _text_blocks(path: Path) -> Iterator[Block]:
    with open_bytes(path) as file:
        numbered = (
            (n, line.rstrip(" \t\r\n").replace("\t", " "))
            for n, line in enumerate((b.decode() for b in read_lines(file, path)), 1)
        )
        lines = (entry for entry in numbered if entry[1])
        head = list(islice(lines, 100))
        if head and re.fullmatch(r"\d+ +\d+", head[0][1]):  # word2vec's header
            del head[0]
        # A token may hold spaces and numbers, so the size is what most lines end in.
        sizes = [_count_numbers(line) for _, line in head]
        if not (size := max(sorted(set(sizes)), key=sizes.count, default=0)):
            raise NsqaError(f"{path} is not GloVe or word2vec text: a word and its numbers a line.")
        lines = chain(head, lines)  # type: ignore[assignment]
        while block := list(islice(lines, LINES_AT_ONCE)):
            yield _parse(block, size, path)


def _count_numbers(line: str) -> int:
    fields = line.split(" ")[:0:-1]
    return next((n for n, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))


def _parse(block: list[tuple[int, str]], size: int, path: Path) -> Block:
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
    return words, np.arange(len(words)), table


def _spacy_blocks(source: str) -> Iterator[Block]:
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
    yield words, np.fromiter(rows.values(), np.int64), np.asarray(vocab.vectors.data)
