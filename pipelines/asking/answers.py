"""From a question and papers to ranked answers."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Link, Matcher, Text
from nsqa.kg.relations import CODES
from nsqa.model.spans import Span
from nsqa.pipelines.asking.documents import Document, sentences
from nsqa.pipelines.asking.explain import explain
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.datasets.store import LONGEST_QUESTION
from nsqa.pipelines.features.schema import LINKS
from nsqa.pipelines.features.shards import Example
from nsqa.pipelines.reading.reader import Reader

PASSAGES = 4
# A logistic model of "this answer is right", and its threshold; benchmarks/asking.py fits them.
WEIGHTS = {"bias": -5.0, "logit": 0.2, "cover": 2.0, "search": 2.0}
MIN_SCORE = 0.1


class Candidate(NamedTuple):
    document: Document
    offset: int  # of the passage
    example: Example
    span: Span
    clues: dict[str, float]

    @property
    def score(self) -> float:
        odds = sum(WEIGHTS[name] * value for name, value in self.clues.items())
        return (1 + math.tanh(odds / 2)) / 2

    @property
    def offsets(self) -> tuple[int, int]:
        start, end = self.example.offsets(self.span.first, self.span.last)
        return self.offset + start, self.offset + end


class Answerer:
    def __init__(self, documents: Sequence[Document], matcher: Matcher, reader: Reader) -> None:
        self.documents, self.matcher, self.reader = documents, matcher, reader
        self.passages = [(doc, *span) for doc in documents for span in doc.passages]
        self.search = Search([lemmas for doc in documents for lemmas in doc.lemmas], matcher)

    def ask(
        self,
        question: str,
        top: int = 1,
        passages: int = PASSAGES,
        min_score: float = MIN_SCORE,
        explain: bool = False,
    ) -> list[dict[str, Any]]:
        """The best answers, which do not overlap; none if nothing fits."""
        asked = self._analyse(question)
        found = self.candidates(asked, self.search.scores(asked), max(passages, top), top)
        return [self._answer(best, explain) for best in _distinct(found, min_score, top)]

    def ask_each(
        self, question: str, passages: int = PASSAGES, min_score: float = MIN_SCORE
    ) -> Iterator[dict[str, Any] | None]:
        """Each paper's own best answer."""
        asked = self._analyse(question)
        scores, first = self.search.scores(asked), 0
        for document in self.documents:
            own = scores[first : first + len(document.passages)]
            best = _distinct(self.candidates(asked, own, passages, 1, first), min_score, 1)
            yield self._answer(best[0], False) if best else None
            first += len(own)

    def _analyse(self, question: str) -> Text:
        if len(question) > LONGEST_QUESTION:
            raise NsqaError(f"The question has over {LONGEST_QUESTION:,} characters. Shorten it.")
        if not any(map(str.isalnum, question)):
            raise NsqaError("The question has no words. Type one, in quotes.")
        return self.matcher.analyse(question)

    def candidates(
        self, question: Text, scores: np.ndarray, passages: int, top: int = 1, first: int = 0
    ) -> list[Candidate]:
        """Spans from the passages that score best. `scores` begins at passage `first`."""
        best = np.argsort(-scores, kind="stable")[:passages]
        chosen = [self.passages[first + number] for number in best]
        contexts = [self.matcher.analyse(doc.text[start:end]) for doc, start, end in chosen]
        links = [self.matcher.link(context, [question])[0] for context in contexts]
        examples = [
            example_of(c, question, found) for c, found in zip(contexts, links, strict=True)
        ]
        spans = self.reader.spans(examples, top, apart=True)
        relative = scores[best] / max(scores.max(), 1e-9)
        return [
            Candidate(
                chosen[n][0],
                chosen[n][1],
                examples[n],
                span,
                {"bias": 1, "logit": span.score, "cover": cover, "search": relative.item(n)},
            )
            for n, cover in enumerate(_cover(question, found) for found in links)
            for span in spans[n]
        ]

    def _answer(self, found: Candidate, explained: bool) -> dict[str, Any]:
        document, (start, end) = found.document, found.offsets
        around = [
            found.offset + at
            for span in sentences(found.example.context)
            if span[0] < end - found.offset and start - found.offset < span[1]
            for at in span
        ]
        answer = {
            "answer": document.text[start:end],
            "score": round(found.score, 4),
            "source": document.source,
            "page": document.page(start),
            "start": start,
            "end": end,
            "sentence": document.text[around[0] : around[-1]].rstrip(),
            "sentence_start": around[0],
            "reader": self.reader.name,
        }
        if explained:
            answer["explanation"] = explain(self.reader, found.example, found.offset)
        return answer


def example_of(context: Text, question: Text, links: list[Link]) -> Example:
    columns = np.array(links).reshape(-1, len(LINKS)).T
    return Example(
        "",
        0,
        context.text,
        question.text,
        np.array(context.tokens, object),
        np.array(context.starts),
        np.array(question.tokens, object),
        np.array(question.starts),
        [],
        *map(np.ndarray.astype, columns, (np.int32, np.int32, np.int8, np.float32)),
    )


def _cover(question: Text, links: list[Link]) -> float:
    """The share of the question's content words that the passage has, or has a stand-in for."""
    strongest = {at: 0.0 for at, word in enumerate(question.words) if word.is_content}
    for link in links:
        if link.code != CODES["distinct"]:
            strongest[link.question] = max(strongest[link.question], link.weight)
    return sum(strongest.values()) / len(strongest) if strongest else 0.5


def _distinct(candidates: list[Candidate], min_score: float, top: int) -> list[Candidate]:
    def overlap(one: Candidate, other: Candidate) -> bool:
        (start, end), (other_start, other_end) = one.offsets, other.offsets
        return one.document is other.document and start < other_end and other_start < end

    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        if len(kept) == top or candidate.score < min_score:
            break
        if not any(overlap(candidate, other) for other in kept):
            kept.append(candidate)
    return kept
