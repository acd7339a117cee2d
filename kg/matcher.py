"""The one matcher: typed, weighted links between the content words of two texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import chain, compress, count, pairwise, product
from typing import TYPE_CHECKING, Any

import numpy as np

from nsqa.kg.index import Index
from nsqa.kg.linking import Related, join
from nsqa.kg.links import ABBREVIATION, SAME, Link, Pair, Relations, StandIn
from nsqa.kg.paper import PaperEdges
from nsqa.kg.reach import Reach
from nsqa.kg.reasons import Match, explain_match
from nsqa.kg.relations import CODES, RELATIONS
from nsqa.kg.text.terms import Text, spoken
from nsqa.kg.text.tokens import Word, content_lemmas

if TYPE_CHECKING:
    from nsqa.kg.graph import Graph

LONGEST_PHRASE = 8


class Matcher:
    """Links two texts through a graph. Without one, only through equal lemmas and abbreviations."""

    def __init__(self, graph: Graph | Index | None = None) -> None:
        self.index = (
            graph if isinstance(graph, Index) else graph.index() if graph else Index.empty()
        )
        self._openings = set[str]()  # of phrases: their first two words, three, and so on
        for term in self.index.terms:
            while " " in term:
                self._openings.add(term)
                term = term.rpartition(" ")[0]
        self.reach = Reach(self.index)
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
        matcher.reach = Reach(matcher.index)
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
        if self._paper.terms:
            result.terms.update(list(self._paper.phrases(result)))
        return result

    def phrases(self, words: Sequence[Word]) -> Iterator[tuple[str, list[int]]]:
        """The graph's terms of several words that occur here, each with its tokens."""
        positions = spoken(words, range(len(words)))
        lemmas = [words[at].lemma for at in positions]
        opens = map(self._openings.__contains__, map(" ".join, pairwise(lemmas)))
        for start in compress(count(), opens):
            for end in range(start + 2, min(start + LONGEST_PHRASE, len(lemmas)) + 1):
                if (run := " ".join(lemmas[start:end])) not in self._openings:
                    break
                if run in self.index.ids:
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

    def _matches(self, context: Text, terms: Iterable[str]) -> dict[str, list[Match]]:
        """For those of the questions' terms that have any, the context's terms related to them."""
        ids, names, asked = self.index.ids, self.index.terms, set(terms)
        found = defaultdict[str, list[Match]](list)
        for term in asked & context.terms.keys():
            if " " not in term:  # the words of a shared phrase are linked one by one
                found[term].append((term, SAME, 1.0))
        if known := list(filter(ids.__contains__, asked)):
            in_context = np.zeros(len(names), bool)
            in_context[[ids[term] for term in context.terms if term in ids]] = True
            owners, hits = self.reach.of([ids[term] for term in known], in_context)
            details = (column.tolist() for column in hits)
            for owner, other, code, weight in zip(owners.tolist(), *details, strict=True):
                found[known[owner]].append((names[other], code, weight))
        for term in asked & self._paper.terms:
            for step in self._paper.into(term):
                if step["head"] in context.terms:
                    found[term].append((step["head"], CODES[step["relation"]], step["weight"]))
        return found

    def related(self, context: Text, questions: Sequence[Text]) -> Related:
        """What `join` makes the questions' links of. They share the work for each term."""
        covered: list[dict[Any, list[int]]] = [question.terms for question in questions]
        matches = self._within(context)._matches(context, chain.from_iterable(covered))
        reached: dict[Any, list[tuple[int, int, float]]] = {
            term: [(c, code, w) for other, code, w in listed for c in context.terms[other]]
            for term, listed in matches.items()
        }
        for at, question in enumerate(questions):
            if context.abbreviations or question.abbreviations:
                for forms in _both_forms(context, question):
                    if tokens := question.find(forms[0]):
                        covered[at] = covered[at] | {forms: tokens}
                        if forms not in reached:
                            reached[forms] = [(c, ABBREVIATION, 1) for c in context.find(forms[1])]
        return Related([question.text for question in questions], covered, reached)

    def link(self, context: Text, questions: Sequence[Text]) -> list[list[Link]]:
        """Each question's links to the context, sorted."""
        owners, *columns = join([self.related(context, questions)])
        links = list(map(Link, *(column.tolist() for column in columns), strict=True))
        bounds = owners.searchsorted(range(len(questions) + 1)).tolist()
        return [links[start:end] for start, end in pairwise(bounds)]

    def pairs(self, context: Text, question: Text, explain: bool = False) -> list[Pair]:
        """One question's links as plain data. With `explain`, each says why it exists."""
        links = self.link(context, [question])[0]
        pairs = [
            Pair(context=c, question=q, relation=RELATIONS[r], weight=w) for c, q, r, w in links
        ]
        if not explain:
            return pairs
        matcher = self._within(context)
        matches = matcher._matches(context, question.terms)
        found = [(term, match) for term in question.terms for match in matches.get(term, ())]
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
