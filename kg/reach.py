"""What terms reach in one step or two: worked out for many at once, and remembered."""

from threading import Lock

import numpy as np

from nsqa.kg.index import Array, Index, Neighbours, spans

BATCH = 128  # terms
MOST_REMEMBERED = 12_000_000  # neighbours, of nine bytes each


class Reach:
    """`Index.neighbours`, kept in flat arrays. Threads can share it."""

    def __init__(self, index: Index) -> None:
        self._index, self._lock, self._used = index, Lock(), 0
        self._starts, self._sizes = np.zeros(len(index.terms), int), np.full(len(index.terms), -1)
        self._kept = Neighbours(*(np.empty(0, kind) for kind in (np.int32, np.int8, np.float32)))

    def of(self, terms: list[int], among: Array | None = None) -> tuple[Array, Neighbours]:
        """These terms' neighbours that `among` marks, and for each its term's place in the list."""
        numbers = np.array(terms, int)
        with self._lock:
            self._learn(numbers)
            sizes = self._sizes[numbers]
            at = spans(self._starts[numbers], sizes)
            hits = (
                np.arange(len(at))
                if among is None
                else among.take(self._kept.terms.take(at)).nonzero()[0]
            )
            found = Neighbours(*(column[at[hits]] for column in self._kept))
        return sizes.cumsum().searchsorted(hits, "right"), found

    def expect(self, terms: list[int]) -> None:
        """Work these out now, as that is quicker than a few at a time."""
        with self._lock:
            self._learn(np.array(terms, int))

    def _learn(self, terms: Array) -> None:
        if not len(new := terms[self._sizes[terms] < 0]):
            return
        if self._used > MOST_REMEMBERED:
            self._sizes[:], self._used, new = -1, 0, terms
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            sizes, found = self._index.neighbours(batch)
            end = self._used + len(found.terms)
            for column, values in zip(self._kept, found, strict=True):
                if end > len(column):  # in place: only copies ever leave this class
                    column.resize(end + end // 4, refcheck=False)
                column[self._used : end] = values
            self._starts[batch], self._sizes[batch] = self._used + sizes.cumsum() - sizes, sizes
            self._used = end
