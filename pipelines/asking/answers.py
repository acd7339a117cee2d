"""From a question and papers to ranked answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Link, Matcher, Text
from nsqa.kg.relations import CODES
from nsqa.model.readers.example import Example, Links
from nsqa.model.readers.reader import Reader
from nsqa.model.readers.search import find_spans
from nsqa.model.readers.spans import Span
from nsqa.pipelines.asking.calibration import calibration_of
from nsqa.pipelines.asking.explain import explain
from nsqa.pipelines.asking.records import Answer
from nsqa.pipelines.asking.search import ASKING_WORDS, Search
from nsqa.pipelines.datasets.questions import LONGEST_QUESTION
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.library import Paper
from nsqa.pipelines.documents.passages import sentence_around

PASSAGES = 4
OPENING = 1200  # characters


class Candidate(NamedTuple):
    """A span of a passage, with the signals that its score rests on."""

    document: Document
    offset: int  # of the passage
    example: Example
    span: Span
    signals: dict[str, float]
    score: float

    @property
    def offsets(self) -> tuple[int, int]:
        """Where it stands in the paper."""
        start, end = self.example.offsets(self.span.first, self.span.last)
        return self.offset + start, self.offset + end

    def overlaps(self, other: Candidate) -> bool:
        """Whether they share any text."""
        (start, end), (other_start, other_end) = self.offsets, other.offsets
        return self.document is other.document and start < other_end and other_start < end


class Answerer:
    """Answers questions from some papers, with one reader."""

    def __init__(self, papers: Sequence[Paper], matcher: Matcher, reader: Reader) -> None:
        self.matcher, self.reader = matcher, reader
        self.calibration = calibration_of(reader.name)
        self.passages = [
            (paper.document, passage) for paper in papers for passage in paper.passages
        ]
        self.search = Search([passage.lemmas for _, passage in self.passages], matcher)

    def ask(
        self,
        question: str,
        top: int = 1,
        passages: int = PASSAGES,
        min_score: float | None = None,
        explain: bool = False,
    ) -> list[Answer]:
        """The best answers, which do not overlap; none if nothing fits."""
        asked = self._analyse(question)
        found = self.candidates(asked, self.search.scores(asked), max(passages, top), top)
        return [self._answer(best, explain) for best in self._best(found, min_score, top)]

    def _analyse(self, question: str) -> Text:
        if len(question) > LONGEST_QUESTION:
            raise NsqaError(f"The question has over {LONGEST_QUESTION:,} characters. Shorten it.")
        if not any(map(str.isalnum, question)):
            raise NsqaError("The question has no words. Type one, in quotes.")
        return self.matcher.analyse(question)

    def candidates(
        self, question: Text, scores: np.ndarray, passages: int, top: int = 1
    ) -> list[Candidate]:
        """Spans from the passages that score best."""
        ranked = np.argsort(-scores, kind="stable").tolist()
        # A paper's opening states its main facts, in words too common there for BM25 to prize.
        places = self.passages
        paper = places[ranked[0]][0]
        end = next(passage.start for document, passage in places if document is paper) + OPENING
        opening = next(n for n in ranked if places[n][0] is paper and places[n][1].start < end)
        best = list(dict.fromkeys([*ranked[:passages], opening]))
        chosen = [(places[n][0], places[n][1].start, places[n][1].end) for n in best]
        contexts = [self.matcher.analyse(doc.text[start:end]) for doc, start, end in chosen]
        links = [self.matcher.link(context, [question])[0] for context in contexts]
        examples = [
            example_of(c, question, found) for c, found in zip(contexts, links, strict=True)
        ]
        spans = find_spans(self.reader, examples, top, apart=True)
        candidates = []
        for n, (document, start, _) in enumerate(chosen):
            search = scores.item(best[n]) / max(scores.max().item(), 1e-9)
            cover = _cover(question, links[n])
            search = max(search, cover) if best[n] == opening else search
            shared = {"bias": 1, "cover": cover, "search": search}
            for span in spans[n]:
                signals = shared | {"logit": span.score, "chance": span.chance}
                score = self.calibration.score(signals)
                candidates.append(Candidate(document, start, examples[n], span, signals, score))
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

    def _answer(self, found: Candidate, explained: bool) -> Answer:
        document, (start, end) = found.document, found.offsets
        opens, closes = sentence_around(document, start, end)
        answer = Answer(
            answer=document.text[start:end],
            score=round(found.score, 4),
            source=document.source,
            page=document.page(start),
            section=document.section(start),
            start=start,
            end=end,
            sentence=document.text[opens:closes],
            sentence_start=opens,
            reader=self.reader.name,
        )
        if explained:
            answer["explanation"] = explain(self.reader, found.example, found.offset)
        return answer


def example_of(context: Text, question: Text, links: list[Link]) -> Example:
    """Two matched texts as a reader takes them."""
    rows, columns, codes, weights = np.array(links).reshape(-1, len(Link._fields)).T
    return Example(
        id="",
        context_key=0,
        question_key=0,
        context=context.text,
        question=question.text,
        context_tokens=np.array(context.tokens, object),
        context_starts=np.array(context.starts),
        question_tokens=np.array(question.tokens, object),
        question_starts=np.array(question.starts),
        answers=[],
        links=Links(rows.astype(int), columns.astype(int), codes.astype(int), weights.astype("f")),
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
