"""Questions asked again in other words, as training data."""

from array import array
from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import NamedTuple, Protocol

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


class _Swap(NamedTuple):
    span: list[int]
    model: Word  # whose ending the stand-in takes
    choices: Sequence[str]
    odds: Sequence[float]


class Reworder:
    """Rewords questions with a graph's terms, preferring those with near vectors."""

    def __init__(self, matcher: Matcher, vectors: WordVectors | None = None) -> None:
        self.matcher, self.vectors = matcher, vectors
        self._choices = lru_cache(maxsize=1 << 14)(self._weigh_choices)

    def reword(self, question: Text, randoms: Iterable[Random]) -> list[str]:
        """A wording for each source of randomness."""
        words, tokens = question.words, question.tokens
        singles = [(word.lemma, [at]) for at, word in enumerate(words) if word.is_content]
        swaps = []
        for term, span in [*self.matcher.phrases(words), *singles]:
            # People keep acronyms and names with digits as they are.
            is_plain = (len(span) > 1 or tokens[span[0]][1:].islower()) and term in question.terms
            choices, odds = self._choices(term) if is_plain else ((), ())
            swaps.append(_Swap(span, words[span[-1]], choices, odds))
        return [
            question.text if random.random() < UNCHANGED else self._vary(tokens[:], swaps, random)
            for random in randoms
        ]

    def _vary(self, words: list[str], swaps: list[_Swap], random: Random) -> str:
        """Swap words and phrases for graph neighbours, then drop, add and move a few words."""
        draw, rate, swapped = random.random, random.uniform(*SWAP_RATES), set[int]()
        for span, model, choices, odds in swaps:
            if draw() < rate and choices and swapped.isdisjoint(span):
                choice = _inflected(
                    choices[bisect(odds, draw() * odds[-1], 0, len(odds) - 1)], model
                )
                words[span[0] : span[-1] + 1] = [choice] + [""] * (span[-1] - span[0])
                swapped.update(span)
        # The opening word says what is asked for, and the closing mark stays last.
        body, rate = [], random.uniform(*DROP_RATES)
        for word in filter(None, words[1:-1]):
            if draw() >= rate:
                body.append(word)
            stray = random.choice(STRAYS)
            if draw() < STRAY_RATE:
                body.append(stray)
        if len(body) > 3 and random.random() < REORDER_RATE:
            a, b, c = sorted(random.sample(range(1, len(body) + 1), 3))
            body[a:c] = body[b:c] + body[a:b]
        if body and body[-1] in PREPOSITIONS and random.random() < FRONTING_RATE:
            words[0] = f"{body.pop().capitalize()} {words[0].lower()}"  # "On what does it rely?"
        return " ".join(filter(None, words[:1] + body + words[1:][-1:]))

    def _weigh_choices(self, term: str) -> tuple[Sequence[str], Sequence[float]]:
        """What may stand in for a term, with cumulative odds."""
        index = self.matcher.index
        if term not in index.ids:
            return [], []
        _, (others, codes, weights) = self.matcher.reach.of([index.ids[term]])
        odds = weights * _FITNESS[codes]
        # A term that any edge calls distinct is no stand-in, whatever its other edges say.
        kept = (odds > 0) & ~np.isin(others, others[codes == CODES["distinct"]])
        choices, odds = [index.terms[other] for other in others[kept].tolist()], odds[kept]
        if self.vectors and choices:
            units = self.vectors.unit([term, *choices])
            is_phrase = [" " in term or " " in choice for choice in choices]
            cosines = np.where(is_phrase, PHRASE_COSINE, units[1:] @ units[0])
            commonness = np.minimum(COMMON_RANK / self.vectors.ranks(choices), 1)
            odds = np.sqrt(odds * commonness) * np.exp(cosines / TEMPERATURE)
        return choices, array("d", accumulate(odds.tolist()))


@lru_cache(maxsize=1 << 16)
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
