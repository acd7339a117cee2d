"""Batches for BiDAF."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
import torch

from nsqa.model.batch import HASHED_WORDS, LETTERS, TRAITS, WordBatch, Words
from nsqa.model.spans import windows
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.shards import Example, sentence_ends
from nsqa.pipelines.reading.reader import Batcher, padded, rounded
from nsqa.pipelines.training.settings import Settings

WINDOW = 400


@lru_cache(maxsize=1 << 17)
def _spelling(word: str) -> bytes:
    """A word's letters and traits, as 16-bit numbers."""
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
    return np.array([*letters, *traits], np.int16).tobytes()


class WordBatcher(Batcher):
    def __init__(self, settings: Settings, vectors: Vectors | None) -> None:
        super().__init__(settings)
        self.vectors = vectors

    def windows(self, example: Example) -> Iterator[tuple[int, int]]:
        return windows(np.ones(len(example.context_tokens), int), WINDOW)

    def __call__(self, examples: Sequence[Example]) -> WordBatch:
        contexts = [example.context_tokens for example in examples]
        questions = [example.question_tokens for example in examples]
        context_sizes, question_sizes = list(map(len, contexts)), list(map(len, questions))
        tokens, split = np.concatenate(contexts + questions), sum(context_sizes)
        listed = tokens.tolist()
        words = list(dict.fromkeys(["", *listed]))
        numbers = dict(zip(words, range(len(words)), strict=True))
        rows = np.fromiter(map(numbers.__getitem__, listed), np.int64, len(listed))
        words += [""] * (rounded(len(words)) - len(words))

        spellings = np.frombuffer(b"".join(map(_spelling, words)), np.int16).reshape(len(words), -1)
        letters, traits = torch.from_numpy(spellings.astype(np.int64)).tensor_split([LETTERS], 1)
        vectors = self.vectors[words] if self.vectors else np.zeros((len(words), 1), np.float16)
        ends = padded(sentence_ends(tokens[:split]), context_sizes)
        return WordBatch(
            Words(torch.from_numpy(vectors), letters, traits),
            padded(rows[:split], context_sizes),
            padded(rows[split:], question_sizes),
            ends.cumsum(1) - ends,
            self.links(examples),
        )
