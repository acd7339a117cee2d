"""Batches for BiDAF."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from zlib import crc32

import numpy as np
import torch

from nsqa.model.readers.batch import HASHED_WORDS, LETTERS, TRAITS, WordBatch, Words
from nsqa.model.readers.spans import windows
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.shards import FULL_STOP, Example
from nsqa.pipelines.reading.reader import Batcher, padded, rounded
from nsqa.pipelines.training.settings import Settings

WINDOW = 400
MOST_WORDS = 1 << 17


def _spelling(word: str) -> list[int]:
    """A word's letters and traits."""
    classes = (
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word
    )
    shape = re.sub(r"(.)\1\1+", r"\1\1", "".join(classes))[:6]
    letters, lower = word.encode()[:LETTERS].ljust(LETTERS, b"\0"), word.lower()
    traits = (
        crc32(lower[-3:].encode()) % TRAITS,
        crc32(f"shape {shape}".encode()) % TRAITS,
        crc32(lower.encode()) % HASHED_WORDS,
    )
    return [*letters, *traits]


class _Lexicon(dict[str, bytes]):
    """Each word's row of the vectors and its spelling, packed: one look-up a word."""

    def __init__(self, vectors: Vectors | None = None) -> None:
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


class WordBatcher(Batcher):
    def __init__(self, settings: Settings, vectors: Vectors | None) -> None:
        super().__init__(settings)
        self.vectors, self._lexicon = vectors, _Lexicon(vectors)

    def windows(self, example: Example) -> Iterator[tuple[int, int]]:
        return windows(np.ones(len(example.context_tokens), int), WINDOW)

    def __call__(self, examples: Sequence[Example]) -> WordBatch:
        contexts = [example.context_tokens for example in examples]
        questions = [example.question_tokens for example in examples]
        context_sizes, question_sizes = list(map(len, contexts)), list(map(len, questions))
        tokens, split = np.concatenate(contexts + questions), sum(context_sizes)
        # Each new word gets the next number.
        numbers = defaultdict(count(1).__next__, {"": 0})
        rows = np.fromiter(map(numbers.__getitem__, tokens.tolist()), np.int64, len(tokens))
        words = [*numbers] + [""] * (rounded(len(numbers)) - len(numbers))
        ends = padded(rows[:split] == numbers.get(FULL_STOP, -1), context_sizes)
        return WordBatch(
            self._lexicon.words(words),
            padded(rows[:split], context_sizes),
            padded(rows[split:], question_sizes),
            ends.cumsum(1) - ends,
            self.links(examples),
        )
