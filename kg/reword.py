"""Questions asked again in other words, as training data."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import Protocol

import numpy as np

from nsqa.kg.index import Array
from nsqa.kg.matcher import Matcher
from nsqa.kg.relations import CODES, RELATIONS
from nsqa.kg.text.normalise import is_word, lemma
from nsqa.kg.text.terms import Text
from nsqa.kg.text.tokens import Word

UNCHANGED = 0.1
SWAP_RATES = (0.4, 1.0)
DROP_RATES = (0.0, 0.12)
REORDER_RATE = 0.3
STRAY_RATE = 0.04
FRONTING_RATE = 0.5
# How readily each type of neighbour stands in for a word.
FITNESS = {
    "synonym": 1,
    "derived": 0.5,
    "is_a": 0.4,
    "has_kind": 0.4,
    "associated": 0.4,
    "indirect": 0.5,
}
_FITNESS = np.array([FITNESS.get(name, 0) for name in RELATIONS])
# A neighbour whose cosine is higher by this much is picked e times as often.
TEMPERATURE = 0.12
PHRASE_COSINE = 0.1
COMMON_RANK = 8000  # people reword with common words; rarer ones than this are picked less
PREPOSITIONS = ("of", "in", "on", "at", "to", "for", "from", "by", "with", "into", "over")
# Words that people add when they ask, which a text seldom has at that place.
STRAYS = """
    the a of in for to with on by that their its do does is are besides apart from also other
    authors study suggested approach way use make help main new according when so as
""".split()  # noqa: SIM905


class WordVectors(Protocol):
    """What rewording asks of word vectors."""

    def unit(self, words: Sequence[str]) -> Array:
        """Each word's vector, of length 1: [words, dimensions]."""
        ...

    def ranks(self, words: Sequence[str]) -> Array:
        """Each word's place by frequency: [words]."""
        ...


class Reworder:
    """Rewords questions with a graph's terms, preferring those with near vectors."""

    def __init__(self, matcher: Matcher, vectors: WordVectors | None = None) -> None:
        self.matcher, self.vectors = matcher, vectors
        self._choices = lru_cache(maxsize=1 << 13)(self._weigh_choices)

    def reword(self, question: Text, random: Random) -> str:
        """Swap words and phrases for graph neighbours, then drop, add and move a few words."""
        words = question.tokens
        if random.random() < UNCHANGED:
            return question.text
        rate = random.uniform(*SWAP_RATES)
        singles = [(w.lemma, [at]) for at, w in enumerate(question.words) if w.is_content]
        swapped: set[int] = set()
        for term, span in [*self.matcher.phrases(question.words), *singles]:
            # People keep acronyms and names with digits as they are.
            is_plain = all(words[at][1:].islower() for at in span) or len(span) > 1
            is_free = is_plain and swapped.isdisjoint(span) and term in question.terms
            if random.random() < rate and is_free:
                choices, odds = self._choices(term)
                if choices:
                    (choice,) = random.choices(choices, cum_weights=odds)
                    choice = _inflected(choice, question.words[span[-1]])
                    words[span[0] : span[-1] + 1] = [choice] + [""] * (span[-1] - span[0])
                    swapped.update(span)
        # The opening word says what is asked for, and the closing mark stays last.
        body, rate = [], random.uniform(*DROP_RATES)
        for word in filter(None, words[1:-1]):
            body += [word] * (random.random() >= rate)
            body += [random.choice(STRAYS)] * (random.random() < STRAY_RATE)
        if len(body) > 3 and random.random() < REORDER_RATE:
            a, b, c = sorted(random.sample(range(1, len(body) + 1), 3))
            body[a:c] = body[b:c] + body[a:b]
        if body and body[-1] in PREPOSITIONS and random.random() < FRONTING_RATE:
            words[0] = f"{body.pop().capitalize()} {words[0].lower()}"  # "On what does it rely?"
        return " ".join(filter(None, words[:1] + body + words[1:][-1:]))

    def _weigh_choices(self, term: str) -> tuple[list[str], list[float]]:
        """What may stand in for a term, with cumulative odds."""
        index = self.matcher.index
        if term not in index.ids:
            return [], []
        others, codes, weights = self.matcher.neighbours(index.ids[term])
        odds = weights * _FITNESS[codes]
        # A term that any edge calls distinct is no stand-in, whatever its other edges say.
        kept = (odds > 0) & ~np.isin(others, others[codes == CODES["distinct"]])
        choices, odds = [index.terms[other] for other in others[kept]], odds[kept]
        if self.vectors and choices:
            units = self.vectors.unit([term, *choices])
            is_phrase = [" " in term or " " in choice for choice in choices]
            cosines = np.where(is_phrase, PHRASE_COSINE, units[1:] @ units[0])
            commonness = np.minimum(COMMON_RANK / self.vectors.ranks(choices), 1)
            odds = np.sqrt(odds * commonness) * np.exp(cosines / TEMPERATURE)
        return choices, list(accumulate(odds.tolist()))


def _inflected(term: str, model: Word) -> str:
    """The term with the model's ending, if the dictionary has such a form."""
    if model.text.lower() != model.lemma:
        for ending in filter(model.text.endswith, ("s", "ed", "ing")):
            for stem in (
                term,
                term[:-1],
                term + term[-1],
                term + "e",
                term[:-1] + "i",
                term[:-1] + "ie",
            ):
                if is_word(stem + ending) and lemma(stem + ending) == term:
                    return stem + ending
    return term
