"""Finding the questions that have any of some terms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.kg.text.normalise import fold
from nsqa.kg.text.tokens import content_lemmas, tokenise


class TouchedRows:
    """It may take a question too many, whose words only lie apart, but never one too few."""

    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = [set(map(fold, content_lemmas(term))) for term in terms]
        self.words = set[str]().union(*self.terms)
        self._words_of = cache(self._touched_words)

    def among(self, wordings: Sequence[pa.ChunkedArray]) -> np.ndarray:
        """The rows that have all the words of a term, in any of their wordings."""
        texts = pa.chunked_array([chunk for column in wordings for chunk in column.chunks])
        chunks = pc.utf8_split_whitespace(texts).combine_chunks()
        distinct = chunks.flatten().dictionary_encode()
        found = list(map(self._words_of, distinct.dictionary.to_pylist()))
        codes = distinct.indices.to_numpy()
        hits = np.array(list(map(bool, found)), bool)[codes]
        rows = pc.list_parent_indices(chunks).to_numpy()[hits]
        words = defaultdict[int, set[str]](set)
        for row, code in zip(rows.tolist(), codes[hits].tolist(), strict=True):
            words[row] |= found[code]
        has_term = cache(lambda own: any(term <= own for term in self.terms if term))
        touched = {row % len(wordings[0]) for row, own in words.items() if has_term(frozenset(own))}
        return np.array(sorted(touched), int)

    def _touched_words(self, chunk: str) -> set[str]:
        """In capitals a word may be an acronym or be shouted, so both readings count."""
        readings = (word for text in {chunk, chunk.lower()} for word in tokenise(text).words)
        terms = (term for word in readings for term in (word.lemma, word.twin) if term)
        return self.words.intersection(fold(part) for term in terms for part in term.split(" "))
