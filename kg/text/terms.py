"""A text as the matcher sees it: its terms, and the abbreviations that it defines."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from nsqa.kg.text.abbreviations import abbreviations, may_define
from nsqa.kg.text.normalise import ARTICLES, BRACKETS, POSSESSIVE, SPLITTERS
from nsqa.kg.text.tokens import Word, tokenise

_UNSPOKEN = {*ARTICLES, *SPLITTERS, *BRACKETS, POSSESSIVE, "'"}


@dataclass
class Text:
    """A tokenised text, with the content tokens that each of its terms covers."""

    text: str
    words: list[Word]
    starts: list[int]
    terms: dict[str, list[int]]
    abbreviations: list[tuple[str, str]]  # short and long, as terms

    @classmethod
    def of(cls, text: str) -> Self:
        """The text with its terms of one word. A matcher adds the longer ones that it knows."""
        words, starts = tokenise(text)
        terms: dict[str, list[int]] = {}
        for at, (_, lemma, is_content, twin) in enumerate(words):
            if is_content:
                terms.setdefault(lemma, []).append(at)
                if twin:
                    terms.setdefault(twin, []).append(at)
        if not may_define(text):
            return cls(text, words, starts, terms, [])

        def term(start: int, end: int) -> str:
            span = range(bisect_left(starts, start), bisect_left(starts, end))
            return " ".join(words[at].lemma for at in spoken(words, span))

        defined = {
            (term(pair.short_start, pair.short_end), term(pair.long_start, pair.long_end))
            for pair in abbreviations(text, unbracketed=True)
        }
        return cls(text, words, starts, terms, sorted(defined))

    @property
    def tokens(self) -> list[str]:
        """The tokens as they are written."""
        return [word.text for word in self.words]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Where each token begins and ends, in characters."""
        return [(at, at + len(w.text)) for at, w in zip(self.starts, self.words, strict=True)]

    def find(self, term: str) -> list[int]:
        """The content tokens that spell a term, which need not be in the graph."""
        if term in self.terms or " " not in term:
            return self.terms.get(term, [])
        lemmas = term.split(" ")
        found = []
        for start in self.terms.get(lemmas[0], []):
            window = range(start, min(start + 3 * len(lemmas), len(self.words)))
            span = spoken(self.words, window)[: len(lemmas)]
            if [self.words[at].lemma for at in span] == lemmas:
                found += [at for at in span if self.words[at].is_content]
        return found


def spoken(words: Sequence[Word], positions: range) -> list[int]:
    """The tokens that a term would have. The A of "vitamin A" is no article."""
    return [
        at
        for at in positions
        if words[at].lemma not in _UNSPOKEN
        or (words[at].text == "A" and at and words[at - 1].is_content)
    ]
