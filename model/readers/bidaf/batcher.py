"""Batches for BiDAF."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Protocol
from zlib import crc32

import numpy as np
import torch

from nsqa.model.readers.batch import LinkFilter, rounded
from nsqa.model.readers.bidaf.batch import HASHED_FORMS, HASHED_WORDS, LETTERS, WordBatch, Words
from nsqa.model.readers.example import FULL_STOP, Example
from nsqa.model.readers.spans import windows

WINDOW = 400
MOST_WORDS = 1 << 17


class VectorTable(Protocol):
    """Word vectors. Row 0 of the table [rows, size] is zeros."""

    table: np.ndarray

    def row(self, word: str) -> int:
        """The word's row, or 0."""
        ...


def _padded(values: np.ndarray, lengths: Sequence[int]) -> torch.Tensor:
    """Rows that were laid end to end, as a matrix."""
    mask = np.arange(rounded(max(lengths))) < np.array(lengths)[:, None]
    matrix = np.zeros(mask.shape, np.int64)
    matrix[mask] = values
    return torch.from_numpy(matrix)


def _spelling(word: str) -> list[int]:
    """A word's letters and hashes."""
    classes = (
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word
    )
    shape = re.sub(r"(.)\1\1+", r"\1\1", "".join(classes))[:6]
    letters, lower = word.encode()[:LETTERS].ljust(LETTERS, b"\0"), word.lower()
    hashes = (
        crc32(lower[-3:].encode()) % HASHED_FORMS,
        crc32(f"shape {shape}".encode()) % HASHED_FORMS,
        crc32(lower.encode()) % HASHED_WORDS,
        *(crc32(f"ending {lower[-size:]}".encode()) % HASHED_FORMS for size in (1, 2, 4)),
    )
    return [*letters, *hashes]


class _Lexicon(dict[str, bytes]):
    """Each word's row of the vectors and its spelling, packed: one look-up a word."""

    def __init__(self, vectors: VectorTable | None = None) -> None:
        self.vectors = vectors

    def __missing__(self, word: str) -> bytes:
        if len(self) >= MOST_WORDS:
            self.clear()
        row = self.vectors.row(word) if self.vectors else 0
        self[word] = packed = array("i", [row, *_spelling(word)]).tobytes()
        return packed

    def words(self, listed: list[str]) -> Words:
        packed = b"".join(map(self.__getitem__, listed))
        numbers = np.frombuffer(packed, np.int32).reshape(len(listed), -1).astype(np.int64)
        table = self.vectors.table if self.vectors else np.zeros((1, 1), np.float16)
        parts = table.take(numbers[:, 0], 0), numbers[:, 1 : 1 + LETTERS], numbers[:, 1 + LETTERS :]
        return Words(*map(torch.from_numpy, parts))


class WordBatcher:
    """Batches in which each distinct word stands once."""

    def __init__(self, links: LinkFilter, vectors: VectorTable | None) -> None:
        self.links, self._lexicon = links, _Lexicon(vectors)

    def windows(self, example: Example) -> Iterator[tuple[int, int]]:
        """Runs of context tokens that the network reads at once."""
        return windows(np.ones(len(example.context_tokens), int), WINDOW)

    def width(self, example: Example) -> int:
        """Its context's tokens, padded."""
        return rounded(len(example.context_tokens))

    def __call__(self, examples: Sequence[Example]) -> WordBatch:
        """The network's input."""
        contexts = [example.context_tokens for example in examples]
        questions = [example.question_tokens for example in examples]
        context_sizes, question_sizes = list(map(len, contexts)), list(map(len, questions))
        tokens, split = np.concatenate(contexts + questions), sum(context_sizes)
        # Each new word gets the next number.
        numbers = defaultdict(count(1).__next__, {"": 0})
        rows = np.fromiter(map(numbers.__getitem__, tokens.tolist()), np.int64, len(tokens))
        words = [*numbers] + [""] * (rounded(len(numbers)) - len(numbers))
        ends = _padded(rows[:split] == numbers.get(FULL_STOP, -1), context_sizes)
        return WordBatch(
            self._lexicon.words(words),
            _padded(rows[:split], context_sizes),
            _padded(rows[split:], question_sizes),
            ends.cumsum(1) - ends,
            self.links(examples),
        )
