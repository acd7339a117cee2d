"""The one matcher: typed, weighted links between the content words of two texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple, TypedDict

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.graph import Graph
from nsqa.kg.index import Index
from nsqa.kg.relations import CODES, RELATIONS
from nsqa.kg.text.abbreviations import definitions
from nsqa.kg.text.normalise import ARTICLES, POSSESSIVE, SPLITTERS
from nsqa.kg.text.tokens import Word, tokenise

LONGEST_PHRASE = 6
MOST_LINKS = 500_000  # of one pair; a paragraph has about a hundred
SAME, ABBREVIATION, INDIRECT = CODES["same"], CODES["abbreviation"], CODES["indirect"]
_UNSPOKEN = {*ARTICLES, *SPLITTERS, POSSESSIVE, "'"}


class Link(NamedTuple):
    """Two tokens by position, and their relation by its code."""

    context: int
    question: int
    code: int
    weight: float


class Pair(TypedDict):
    context: int
    question: int
    relation: str
    weight: float


class Relations(TypedDict):
    context_tokens: list[str]
    question_tokens: list[str]
    context_offsets: list[tuple[int, int]]
    question_offsets: list[tuple[int, int]]
    pairs: list[Pair]


@dataclass
class Text:
    """A tokenised text, with the content tokens that each of its terms covers."""

    text: str
    words: list[Word]
    starts: list[int]
    terms: dict[str, list[int]]
    abbreviations: list[tuple[str, str]]

    @property
    def tokens(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return [(at, at + len(w.text)) for at, w in zip(self.starts, self.words, strict=True)]

    def find(self, term: str) -> list[int]:
        """The content tokens that spell a term, which need not be in the graph."""
        if term in self.terms or " " not in term:
            return self.terms.get(term, [])
        lemmas = term.split(" ")
        found = []
        for start in self.terms.get(lemmas[0], []):
            window = range(start, min(start + 3 * len(lemmas), len(self.words)))
            span = _spoken(self.words, window)[: len(lemmas)]
            if [self.words[at].lemma for at in span] == lemmas:
                found += [at for at in span if self.words[at].is_content]
        return found


def _spoken(words: Sequence[Word], positions: range) -> list[int]:
    """The tokens that a term would have. The A of "vitamin A" is no article."""
    return [
        at
        for at in positions
        if words[at].lemma not in _UNSPOKEN
        or (words[at].text == "A" and at and words[at - 1].is_content)
    ]


class Matcher:
    def __init__(self, graph: Graph | Index | None = None) -> None:
        """Without a graph, only equal lemmas and abbreviations are linked."""
        self.index = graph.index() if isinstance(graph, Graph) else graph or Index.empty()
        self._openings = {" ".join(t.split(" ", 2)[:2]) for t in self.index.terms if " " in t}
        self.neighbours = lru_cache(maxsize=1 << 14)(self.index.neighbours)

    def analyse(self, text: str) -> Text:
        words, starts = tokenise(text)
        terms = defaultdict(list)
        for at, word in enumerate(words):
            if word.is_content:
                terms[word.lemma].append(at)
        for phrase, span in self.phrases(words):
            if content := [at for at in span if words[at].is_content]:
                terms[phrase] += content
        abbreviations = {
            (short.lemma, " ".join(word.lemma for word in long if word.lemma not in _UNSPOKEN))
            for short, long in definitions(words)
        }
        return Text(text, words, starts, dict(terms), sorted(abbreviations))

    def phrases(self, words: Sequence[Word]) -> Iterator[tuple[str, list[int]]]:
        """The graph's terms of several words that occur here, each with its tokens."""
        positions = _spoken(words, range(len(words)))
        lemmas = [words[at].lemma for at in positions]
        for start, opening in enumerate(map(" ".join, pairwise(lemmas))):
            if opening in self._openings:
                for end in range(start + 2, min(start + LONGEST_PHRASE, len(lemmas)) + 1):
                    if (run := " ".join(lemmas[start:end])) in self.index.ids:
                        yield run, positions[start:end]

    def link(self, context: Text, questions: Sequence[Text]) -> list[list[Link]]:
        """Each question's links to the context, sorted. Questions share the work per term."""
        ids, names = self.index.ids, self.index.terms
        in_context = np.zeros(len(names), bool)
        in_context[[ids[term] for term in context.terms if term in ids]] = True

        @lru_cache(maxsize=None)  # noqa: UP033
        def matches(term: str) -> list[tuple[int, int, float]]:
            # The words of a shared phrase are linked one by one.
            found = [] if " " in term else [(at, SAME, 1.0) for at in context.terms.get(term, ())]
            if term in ids:
                others, codes, weights = self.neighbours(ids[term])
                for hit in in_context[others].nonzero()[0].tolist():
                    code, weight = codes.item(hit), weights.item(hit)
                    found += [(at, code, weight) for at in context.terms[names[others[hit]]]]
            return found

        def found_links(question: Text) -> Iterator[tuple[int, int, int, float]]:
            for term, tokens in question.terms.items():
                for q in tokens:
                    yield from [(c, q, code, weight) for c, code, weight in matches(term)]
            for forms in context.abbreviations + question.abbreviations:
                for asked, written in (forms, forms[::-1]):
                    for q in question.find(asked):
                        yield from [(c, q, ABBREVIATION, 1.0) for c in context.find(written)]

        results = []
        for question in questions:
            if len(links := list(islice(found_links(question), MOST_LINKS + 1))) > MOST_LINKS:
                raise NsqaError(
                    f"The question {question.text[:40]!r} has over {MOST_LINKS:,} links to its "
                    "context. Shorten one of them."
                )
            results.append(_settle(links))
        return results

    def relate(self, context: str, question: str) -> Relations:
        """Tokens, offsets and links of one pair of texts, as plain data."""
        passage, asked = self.analyse(context), self.analyse(question)
        return Relations(
            context_tokens=passage.tokens,
            question_tokens=asked.tokens,
            context_offsets=passage.offsets,
            question_offsets=asked.offsets,
            pairs=[
                Pair(context=c, question=q, relation=RELATIONS[code], weight=weight)
                for c, q, code, weight in self.link(passage, [asked])[0]
            ],
        )


def _settle(links: list[tuple[int, int, int, float]]) -> list[Link]:
    """One link per pair and type, the strongest. `same` stands alone, and `indirect` comes last."""
    kept: list[Link] = []
    last = Link(-1, -1, SAME, 0)
    for link in sorted(links):
        if link[0] == last.context and link[1] == last.question:
            if link[2] == last.code:
                kept.pop()
            elif last.code == SAME or link[2] == INDIRECT:
                continue
        kept.append(last := Link._make(link))
    return kept
