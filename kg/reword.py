"""Questions asked again in other words, as training data."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from random import Random

import numpy as np

from nsqa.kg.matcher import Matcher, Text
from nsqa.kg.relations import CODES, RELATIONS

# Unit vectors for words, with zeros for those that have none.
Embed = Callable[[Sequence[str]], np.ndarray]

UNCHANGED = 0.15
SWAP_RATES = (0.3, 0.9)
DROP_RATE = 0.1
REORDER_RATE = 0.4
# How readily each type of neighbour stands in for a word.
FITNESS = {
    "synonym": 1,
    "derived": 0.7,
    "is_a": 0.3,
    "has_kind": 0.3,
    "associated": 0.3,
    "indirect": 1,
}
_FITNESS = np.array([FITNESS.get(name, 0) for name in RELATIONS])
# A neighbour whose cosine is higher by this much is picked e times as often.
TEMPERATURE = 0.15
PHRASE_COSINE = 0.3


class Reworder:
    def __init__(self, matcher: Matcher, embed: Embed | None = None) -> None:
        self.matcher, self.embed = matcher, embed
        self._choices = lru_cache(maxsize=1 << 13)(self._weigh_choices)

    def reword(self, question: Text, random: Random) -> str:
        """Swap words and phrases for graph neighbours, drop a few words, and move a few."""
        words = question.tokens
        if random.random() < UNCHANGED:
            return " ".join(words)
        rate = random.uniform(*SWAP_RATES)
        singles = [(w.lemma, [at]) for at, w in enumerate(question.words) if w.is_content]
        swapped: set[int] = set()
        for term, span in [*self.matcher.phrases(question.words), *singles]:
            if random.random() < rate and swapped.isdisjoint(span) and term in question.terms:
                choices, odds = self._choices(term)
                if choices:
                    (choice,) = random.choices(choices, cum_weights=odds)
                    words[span[0] : span[-1] + 1] = [choice] + [""] * (span[-1] - span[0])
                    swapped.update(span)
        # The opening word says what is asked for, and the closing mark stays last.
        body = [word for word in words[1:-1] if word and random.random() >= DROP_RATE]
        if len(body) > 3 and random.random() < REORDER_RATE:
            a, b, c = sorted(random.sample(range(1, len(body) + 1), 3))
            body[a:c] = body[b:c] + body[a:b]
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
        if self.embed and choices:
            vectors = self.embed([term, *choices])
            is_phrase = [" " in term or " " in choice for choice in choices]
            cosines = np.where(is_phrase, PHRASE_COSINE, vectors[1:] @ vectors[0])
            odds = np.sqrt(odds) * np.exp(cosines / TEMPERATURE)
        return choices, list(accumulate(odds.tolist()))
