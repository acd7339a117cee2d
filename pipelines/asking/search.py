"""Choosing passages with BM25, the question widened through the graph."""

from collections.abc import Sequence

import bm25s
import numpy as np

from nsqa.kg.matcher import Matcher, Text
from nsqa.kg.relations import RELATIONS

# What a graph neighbour is worth beside the question's own word.
WORTH = {"synonym": 0.6, "derived": 0.8, "is_a": 0.3, "has_kind": 0.3, "associated": 0.4}
# They shape the question, and are not in its answer.
ASKING_WORDS = {"many", "much", "kind", "sort"}
_WORTH = np.array([WORTH.get(name, 0) for name in RELATIONS])


class Search:
    """An index of passages."""

    def __init__(self, passages: Sequence[str], matcher: Matcher) -> None:
        """`passages` are content lemmas, joined by spaces."""
        self.matcher, self.size = matcher, len(passages)
        self.index = bm25s.BM25(k1=0.9, b=0.4)
        self.index.index([passage.split(" ") for passage in passages], show_progress=False)

    def scores(self, question: Text) -> np.ndarray:
        """Each question term counts once in a passage, through its best stand-in there."""
        total = np.zeros(self.size)
        for term in sorted(question.terms.keys() - ASKING_WORDS):
            found = [
                worth * self.index.get_scores([word])
                for word, worth in self._widened(term)
                if word in self.index.vocab_dict
            ]
            total += np.max(found, 0) if found else 0
        return total

    def _widened(self, term: str) -> list[tuple[str, float]]:
        graph = self.matcher.index
        if term not in graph.ids:
            return [(term, 1)]
        others, codes, weights = graph.direct(graph.ids[term])
        worths = (weights * _WORTH[codes]).tolist()
        return [(term, 1), *((graph.terms[o], w) for o, w in zip(others, worths, strict=True) if w)]
