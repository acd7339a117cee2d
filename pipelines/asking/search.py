"""BM25 over passages, with the question widened through the graph."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from nsqa.kg.links import StandIn
from nsqa.kg.matcher import Matcher
from nsqa.kg.text.terms import Text
from nsqa.pipelines.documents.postings import Postings

K1, B = 0.9, 0.4  # how fast repeats stop counting, and how much a passage's length counts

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

    def __init__(self, passages: Sequence[list[str]] | Postings) -> None:
        self._postings = passages if isinstance(passages, Postings) else Postings.of(passages)
        lengths = self._postings.lengths.clip(1)
        self.size, self._damping = len(lengths), K1 * (1 - B + B * lengths / lengths.mean())

    def hits(self, question: Text, matcher: Matcher) -> Hits:
        """Each question word counts once in a passage, by its best stand-in there."""
        scores, known = np.zeros((2, self.size)), []
        for at in asked_words(question):
            best, surest = np.zeros_like(scores), 0.0
            for term in (term for term, places in question.terms.items() if at in places):
                for words, relation, weight in [*matcher.stand_ins(term), *_ing_forms(term)]:
                    passages, found = self._scores(words)
                    if len(passages):
                        worth = weight * WORTH[relation]
                        for row in best[0 if relation in ("same", "abbreviation") else 1 :]:
                            row[passages] = np.maximum(row[passages], worth * found)
                        surest = max(surest, worth)
            scores += best
            known.append(surest)
        return Hits(scores, sum(known) / len(known) if known else 0.5)

    def _scores(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The passages that have all these words, and the mean of the words' scores in each."""
        found = [self._postings.find(word) for word in words]
        shared = min((passages for passages, _ in found), key=len)
        total = np.zeros(len(shared))
        for passages, counts in found if len(shared) else ():
            at = passages.searchsorted(shared).clip(max=len(passages) - 1)
            rarity = math.log(1 + (self.size - len(passages) + 0.5) / (len(passages) + 0.5))
            total += rarity * counts[at] / (counts[at] + self._damping[shared])
            shared, total = shared[is_there := passages[at] == shared], total[is_there]
        return shared, total / len(words)


def _ing_forms(term: str) -> list[StandIn]:
    """A verb with its -ing form, which is a lemma of its own where it is a noun: funding."""
    stem = term.removesuffix("ing")
    forms = [stem, f"{stem}e"] if stem != term else [f"{term.removesuffix('e')}ing"]
    return [StandIn((form,), "derived", 1) for form in forms if len(stem) > 3]


def asked_words(question: Text) -> Iterable[int]:
    """The position of each distinct word that an answer's passage might share."""
    content = ((at, word) for at, word in enumerate(question.words) if word.is_content)
    return {word.lemma: at for at, word in content if word.lemma not in ASKING_WORDS}.values()
