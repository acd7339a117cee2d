"""BM25 over passages, with the question widened through the graph."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import bm25s
import numpy as np

from nsqa.kg.matcher import Matcher
from nsqa.kg.text.terms import Text

# What a stand-in is worth beside the question's own word.
WORTH = {
    "same": 1.0,
    "abbreviation": 1.0,
    "derived": 0.8,
    "synonym": 0.6,
    "associated": 0.4,
    "is_a": 0.3,
    "has_kind": 0.3,
}
# They shape the question, and are not in its answer.
ASKING_WORDS = {"many", "much", "kind", "sort", "author", "paper"}


class Hits(NamedTuple):
    """How a question's words occur in the passages."""

    scores: np.ndarray  # [2, passages] BM25 of its own words, and with their stand-ins
    known: float  # the share of its words that any passage has, less for a stand-in


class Search:
    """An index of passages, each given as its content lemmas."""

    def __init__(self, passages: Sequence[list[str]]) -> None:
        self.size = len(passages)
        self._index = bm25s.BM25(k1=0.9, b=0.4)
        self._index.index([lemmas or [""] for lemmas in passages], show_progress=False)

    def hits(self, question: Text, matcher: Matcher) -> Hits:
        """Each question word counts once in a passage: as itself, and by its best stand-in there."""
        by_word = np.zeros((len(question.words), 2, self.size))
        known = np.zeros(len(question.words))
        for term, places in question.terms.items():
            for words, relation, weight in matcher.stand_ins(term):
                if all(word in self._index.vocab_dict for word in words):
                    each = np.array([self._index.get_scores([word]) for word in words])
                    found = weight * WORTH[relation] * each.mean(0) * each.all(0)
                    is_own = relation in ("same", "abbreviation")
                    by_word[places] = np.maximum(by_word[places], [found * is_own, found])
                    known[places] = np.maximum(
                        known[places], weight * WORTH[relation] * found.any()
                    )
        asked = list(asked_words(question))
        return Hits(by_word[asked].sum(0), known[asked].mean().item() if asked else 0.5)


def asked_words(question: Text) -> Iterable[int]:
    """The position of each distinct word that an answer's passage might share."""
    content = ((at, word) for at, word in enumerate(question.words) if word.is_content)
    return {word.lemma: at for at, word in content if word.lemma not in ASKING_WORDS}.values()
