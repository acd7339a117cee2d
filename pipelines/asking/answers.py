"""From a question and papers to ranked answers."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Link, Matcher, Text
from nsqa.kg.relations import CODES
from nsqa.model.readers.spans import Span
from nsqa.pipelines.asking.calibration import calibration_of
from nsqa.pipelines.asking.explain import explain
from nsqa.pipelines.asking.search import ASKING_WORDS, Search
from nsqa.pipelines.datasets.store import LONGEST_QUESTION
from nsqa.pipelines.documents.library import Document, sentences
from nsqa.pipelines.features.schema import LINKS
from nsqa.pipelines.features.shards import Example
from nsqa.pipelines.reading.reader import Reader

PASSAGES = 4
OPENING = 1200  # characters


class Candidate(NamedTuple):
    document: Document
    offset: int  # of the passage
    example: Example
    span: Span
    clues: dict[str, float]
    score: float

    @property
    def offsets(self) -> tuple[int, int]:
        start, end = self.example.offsets(self.span.first, self.span.last)
        return self.offset + start, self.offset + end

    def overlaps(self, other: Candidate) -> bool:
        (start, end), (other_start, other_end) = self.offsets, other.offsets
        return self.document is other.document and start < other_end and other_start < end


class Answerer:
    def __init__(self, documents: Sequence[Document], matcher: Matcher, reader: Reader) -> None:
        self.documents, self.matcher, self.reader = documents, matcher, reader
        self.calibration = calibration_of(reader.name)
        self.passages = [(doc, *span) for doc in documents for span in doc.passages]
        self.search = Search([lemmas for doc in documents for lemmas in doc.lemmas], matcher)

    def ask(
        self,
        question: str,
        top: int = 1,
        passages: int = PASSAGES,
        min_score: float | None = None,
        explain: bool = False,
    ) -> list[dict[str, Any]]:
        """The best answers, which do not overlap; none if nothing fits."""
        asked = self._analyse(question)
        found = self.candidates(asked, self.search.scores(asked), max(passages, top), top)
        return [self._answer(best, explain) for best in self._best(found, min_score, top)]

    def ask_each(
        self, question: str, passages: int = PASSAGES, min_score: float | None = None
    ) -> Iterator[dict[str, Any] | None]:
        """Each paper's own best answer."""
        asked = self._analyse(question)
        scores, first = self.search.scores(asked), 0
        for document in self.documents:
            own = scores[first : first + len(document.passages)]
            best = self._best(self.candidates(asked, own, passages, 1, first), min_score, 1)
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
        ranked = np.argsort(-scores, kind="stable").tolist()
        # A paper's opening states its main facts, in words too common there for BM25 to prize.
        paper, places = (
            self.passages[first + ranked[0]][0],
            self.passages[first : first + len(scores)],
        )
        end = paper.passages[0][0] + OPENING
        opening = next(n for n in ranked if places[n][0] is paper and places[n][1] < end)
        best = list(dict.fromkeys([*ranked[:passages], opening]))
        chosen = [places[number] for number in best]
        contexts = [self.matcher.analyse(doc.text[start:end]) for doc, start, end in chosen]
        links = [self.matcher.link(context, [question])[0] for context in contexts]
        examples = [
            example_of(c, question, found) for c, found in zip(contexts, links, strict=True)
        ]
        spans = self.reader.spans(examples, top, apart=True)
        candidates = []
        for n, (document, start, _) in enumerate(chosen):
            search = scores.item(best[n]) / max(scores.max().item(), 1e-9)
            cover = _cover(question, links[n])
            search = max(search, cover) if best[n] == opening else search
            shared = {"bias": 1, "cover": cover, "search": search}
            for span in spans[n]:
                clues = shared | {"logit": span.score, "chance": span.chance}
                score = self.calibration.score(clues)
                candidates.append(Candidate(document, start, examples[n], span, clues, score))
        return candidates

    def _best(self, found: list[Candidate], min_score: float | None, top: int) -> list[Candidate]:
        threshold = self.calibration.threshold if min_score is None else min_score
        kept: list[Candidate] = []
        for candidate in sorted(found, key=lambda candidate: -candidate.score):
            if candidate.score >= threshold and not any(map(candidate.overlaps, kept)):
                kept.append(candidate)
                if len(kept) == top:
                    break
        return kept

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
    strongest = {
        at: 0.0
        for at, word in enumerate(question.words)
        if word.is_content and word.lemma not in ASKING_WORDS
    }
    for link in links:
        if link.code != CODES["distinct"] and link.question in strongest:
            strongest[link.question] = max(strongest[link.question], link.weight)
    return sum(strongest.values()) / len(strongest) if strongest else 0.5
