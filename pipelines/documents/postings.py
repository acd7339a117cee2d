"""Which passages hold which words, in four flat arrays."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

_COUNT_BITS = 6
_MOST_COUNTED = (1 << _COUNT_BITS) - 1
MOST_PASSAGES = 1 << (32 - _COUNT_BITS)


class Postings(NamedTuple):
    """An inverted index. A word goes by its CRC-32, so that there is no vocabulary to load."""

    words: np.ndarray  # [W] in order
    starts: np.ndarray  # [W + 1] of each word's places
    places: np.ndarray  # a passage's number, and in the low bits how often it has the word
    lengths: np.ndarray  # [passages] in words

    @classmethod
    def of(cls, passages: Sequence[Sequence[str]]) -> Self:
        """The index of passages, each given as its words."""
        lengths = np.array([len(words) for words in passages], np.uint32)
        words = np.array([_code(word) for words in passages for word in words], np.uint64)
        numbers = np.arange(len(passages), dtype=np.uint64).repeat(lengths)
        keys, counts = np.unique(words << 32 | numbers << _COUNT_BITS, return_counts=True)
        return cls._packed(keys | counts.clip(max=_MOST_COUNTED).astype(np.uint64), lengths)

    @classmethod
    def joined(cls, parts: Sequence[tuple[Postings, np.ndarray]], size: int) -> Self:
        """One index of `size` passages. Each part has its passages' new numbers; -1 drops one."""
        keys = np.empty(sum(len(part.places) for part, _ in parts), np.uint64)
        lengths, filled = np.zeros(size, np.uint32), 0
        for part, numbers in parts:
            lengths[numbers[numbers >= 0]] = part.lengths[numbers >= 0]
            moved = numbers.astype(np.int32)[part.places >> _COUNT_BITS]
            places = moved.view(np.uint32) << _COUNT_BITS | part.places & _MOST_COUNTED
            own = keys[filled : filled + (is_kept := moved >= 0).sum()]
            filled += len(own)
            own[:] = part.words.repeat(np.diff(part.starts))[is_kept]
            own <<= 32
            own |= places[is_kept]
        keys[:filled].sort()
        return cls._packed(keys[:filled], lengths)

    @classmethod
    def _packed(cls, keys: np.ndarray, lengths: np.ndarray) -> Self:
        places, words = keys.astype("<u8", copy=False).view("<u4").reshape(-1, 2).T
        is_start = np.ones(len(keys) + 1, bool)
        is_start[1:-1] = words[1:] != words[:-1]
        starts = is_start.nonzero()[0].astype(np.uint32)
        return cls(words[starts[:-1]], starts, places.copy(), lengths)

    def find(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        """The passages that have a word, in order, and how often each has it."""
        code = np.uint32(_code(word))
        first, last = self.words.searchsorted(code), self.words.searchsorted(code, "right")
        places = self.places[self.starts[first] : self.starts[last]]
        return places >> _COUNT_BITS, places & _MOST_COUNTED


def _code(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))
