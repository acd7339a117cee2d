"""The one matcher: typed, weighted links between the content words of two texts."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise, product

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.graph import Graph
from nsqa.kg.index import Index
from nsqa.kg.links import ABBREVIATION, SAME, Link, Pair, Relations, StandIn, settle
from nsqa.kg.paper import PaperEdges
from nsqa.kg.reasons import Match, explain_match
from nsqa.kg.relations import CODES, RELATIONS
from nsqa.kg.text.terms import Text, spoken
from nsqa.kg.text.tokens import Word, content_lemmas

LONGEST_PHRASE = 8
MOST_LINKS = 500_000  # of one pair; a paragraph has about a hundred


class Matcher:
    """Links two texts through a graph. Without one, only through equal lemmas and abbreviations."""

    def __init__(self, graph: Graph | Index | None = None) -> None:
        self.index = graph.index() if isinstance(graph, Graph) else graph or Index.empty()
        self._openings = {" ".join(t.split(" ", 2)[:2]) for t in self.index.terms if " " in t}
        self.neighbours = lru_cache(maxsize=1 << 14)(self.index.neighbours)
        self._paper = PaperEdges("", "", self.index)

    def for_paper(self, text: str, name: str) -> Matcher:
        """A matcher that knows what this paper defines, and no other paper's abbreviations."""
        matcher = copy(self._public)
        matcher._paper = PaperEdges(text, name, self.index)
        return matcher

    @cached_property
    def _public(self) -> Matcher:
        if not self.index.private_terms:
            return self
        matcher = copy(self)
        matcher.index = self.index.public()
        matcher.neighbours = lru_cache(maxsize=1 << 14)(matcher.index.neighbours)
        return matcher

    def _within(self, context: Text) -> Matcher:
        """A context that defines a short form does not mean what a learnt paper meant by it."""
        is_redefined = any(short in self.index.private_terms for short, _ in context.abbreviations)
        return self._public if is_redefined else self

    def analyse(self, text: str) -> Text:
        """The text's tokens and terms."""
        result = Text.of(text)
        for phrase, span in self.phrases(result.words):
            if content := [at for at in span if result.words[at].is_content]:
                result.terms.setdefault(phrase, []).extend(content)
        result.terms.update(list(self._paper.phrases(result)))
        return result

    def phrases(self, words: Sequence[Word]) -> Iterator[tuple[str, list[int]]]:
        """The graph's terms of several words that occur here, each with its tokens."""
        positions = spoken(words, range(len(words)))
        lemmas = [words[at].lemma for at in positions]
        for start, opening in enumerate(map(" ".join, pairwise(lemmas))):
            if opening in self._openings:
                for end in range(start + 2, min(start + LONGEST_PHRASE, len(lemmas)) + 1):
                    if (run := " ".join(lemmas[start:end])) in self.index.ids:
                        yield run, positions[start:end]

    def stand_ins(self, term: str) -> list[StandIn]:
        """What a passage may say for one of a question's terms: itself, then its neighbours."""
        found = [
            (step["head"], step["relation"], step["weight"]) for step in self._paper.into(term)
        ]
        if term in self.index.ids:
            others, codes, weights = (a.tolist() for a in self.index.direct(self.index.ids[term]))
            opposed = {o for o, c in zip(others, codes, strict=True) if c == CODES["distinct"]}
            found += [
                (self.index.terms[other], RELATIONS[code], weight)
                for other, code, weight in zip(others, codes, weights, strict=True)
                if other not in opposed
            ]
        return [
            StandIn(words, relation, weight)
            for other, relation, weight in [(term, "same", 1.0), *found]
            if (words := content_lemmas(other))
        ]

    def _matches(self, context: Text) -> Callable[[str], list[Match]]:
        """A function from a question's term to the context's terms that it is related to."""
        ids, names = self.index.ids, self.index.terms
        in_context = np.zeros(len(names), bool)
        in_context[[ids[term] for term in context.terms if term in ids]] = True

        def matches(term: str) -> list[Match]:
            # The words of a shared phrase are linked one by one.
            found = [(term, SAME, 1.0)] if term in context.terms and " " not in term else []
            if term in ids:
                others, codes, weights = self.neighbours(ids[term])
                for hit in in_context.take(others).nonzero()[0].tolist():
                    found.append((names[others.item(hit)], codes.item(hit), weights.item(hit)))
            for step in self._paper.into(term):
                if step["head"] in context.terms:
                    found.append((step["head"], CODES[step["relation"]], step["weight"]))
            return found

        return matches

    def link(self, context: Text, questions: Sequence[Text]) -> list[list[Link]]:
        """Each question's links to the context, sorted. Questions share the work per term."""
        matches, in_context = self._within(context)._matches(context), cache(context.find)

        @cache
        def tokens_of(term: str) -> list[tuple[int, int, float]]:
            return [(c, code, w) for other, code, w in matches(term) for c in context.terms[other]]

        def found_links(question: Text) -> Iterator[tuple[int, int, int, float]]:
            for term, tokens in question.terms.items():
                for q in tokens:
                    yield from [(c, q, code, weight) for c, code, weight in tokens_of(term)]
            for asked, written in _both_forms(context, question):
                for q in question.find(asked):
                    yield from [(c, q, ABBREVIATION, 1.0) for c in in_context(written)]

        results = []
        for question in questions:
            if len(links := list(islice(found_links(question), MOST_LINKS + 1))) > MOST_LINKS:
                raise NsqaError(
                    f"The question {question.text[:40]!r} has over {MOST_LINKS:,} links to its "
                    "context. Shorten one of them."
                )
            results.append(settle(links))
        return results

    def pairs(self, context: Text, question: Text, explain: bool = False) -> list[Pair]:
        """One question's links as plain data. With `explain`, each says why it exists."""
        links = self.link(context, [question])[0]
        pairs = [
            Pair(context=c, question=q, relation=RELATIONS[r], weight=w) for c, q, r, w in links
        ]
        if not explain:
            return pairs
        matcher = self._within(context)
        matches = matcher._matches(context)
        found = [(term, match) for term in question.terms for match in matches(term)]
        found += [(a, (w, ABBREVIATION, 1.0)) for a, w in _both_forms(context, question)]
        unexplained = dict(zip(links, pairs, strict=True))
        for asked, (written, code, weight) in found:
            why = None
            for c, q in product(context.find(written), question.find(asked)):
                if pair := unexplained.pop(Link(c, q, code, weight), None):
                    why = why or explain_match(
                        asked, (written, code, weight), matcher.index, self._paper
                    )
                    pair["why"] = why
        return pairs

    def relate(self, context: str, question: str, explain: bool = False) -> Relations:
        """Tokens, offsets and links of one pair of texts, as plain data."""
        passage, asked = self.analyse(context), self.analyse(question)
        return Relations(
            context_tokens=passage.tokens,
            question_tokens=asked.tokens,
            context_offsets=passage.offsets,
            question_offsets=asked.offsets,
            pairs=self.pairs(passage, asked, explain),
        )


def _both_forms(context: Text, question: Text) -> Iterator[tuple[str, str]]:
    """The abbreviations that either text defines, each way round."""
    for short, long in context.abbreviations + question.abbreviations:
        yield from ((short, long), (long, short))
