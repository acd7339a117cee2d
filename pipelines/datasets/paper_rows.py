"""A whole paper's questions as rows: each with its passage, and with some that do not answer it."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random

from nsqa.kg.text.sentences import sentences
from nsqa.kg.text.tokens import tokenise
from nsqa.pipelines.datasets.qasper import AnnotatedPaper, Annotation, PaperQuestion
from nsqa.pipelines.datasets.questions import Answer, Question, Unusable, words
from nsqa.pipelines.documents.passages import Passage, cut_passages
from nsqa.pipelines.documents.plain import text_paper

MOST_PASSAGES = 2  # with parts of one answer
LEAST_FIT = 0.35  # the F1 that a span must reach to stand for an answer in free text
LONGEST_FIT = 60  # words

type Span = tuple[int, int]


def paper_rows(papers: Sequence[AnnotatedPaper], negatives: int) -> Iterator[Question | Unusable]:
    """Rows for each question, with up to `negatives` other passages that look most like it."""
    cut = [
        cut_passages(text_paper(paper.text, "paper.md")) if paper.text else [] for paper in papers
    ]
    everywhere = [
        (p.name, p.text[s.start : s.end]) for p, own in zip(papers, cut, strict=True) for s in own
    ]
    for paper, passages in zip(papers, cut, strict=True):
        for asked in paper.questions:
            rows = next(
                filter(None, (_rows(paper, passages, asked, a) for a in asked.annotations)), []
            )
            if not rows and all(answer.kind != "none" for answer in asked.annotations):
                yield Unusable(asked.id, "answer is not in the paper's words")
                continue
            others = [paper.text[p.start : p.end] for p in _others(paper, passages, asked)]
            if len(others) < negatives and everywhere:  # little of this paper is known
                name, stranger = Random(asked.id).choice(everywhere)
                others += [stranger] * (name != paper.name)
            yield from rows
            for number, context in enumerate(others[:negatives], 1):
                yield Question(
                    f"{asked.id}/not-{number}", context, asked.question, [], paper=paper.name
                )


def evidence_spans(paper: AnnotatedPaper, annotations: Sequence[Annotation]) -> list[Span]:
    """Where the paragraphs that people gave as evidence stand in the paper's text."""
    starts = {p: paper.text.find(p) for answer in annotations for p in answer.evidence if p}
    return [(start, start + len(paragraph)) for paragraph, start in starts.items() if start >= 0]


def _others(paper: AnnotatedPaper, passages: list[Passage], asked: PaperQuestion) -> list[Passage]:
    evidence, lemmas = evidence_spans(paper, asked.annotations), _lemmas(asked.question)
    outside = [p for p in passages if not any(p.start < b and a < p.end for a, b in evidence)]
    return sorted(outside, key=lambda passage: -len(lemmas.intersection(passage.lemmas.split())))


def _lemmas(text: str) -> set[str]:
    return {word.lemma for word in tokenise(text).words if word.is_content}


def _rows(
    paper: AnnotatedPaper, passages: list[Passage], asked: PaperQuestion, answer: Annotation
) -> list[Question]:
    spans = sorted(set(_answer_spans(paper, asked.question, answer)))
    held = {}
    for passage in passages:
        clipped = ((max(a, passage.start), min(b, passage.end), b - a) for a, b in spans)
        if inside := [(a, b) for a, b, size in clipped if 2 * (b - a) > size]:
            held[passage] = inside
    rows, given = [], set[Span]()
    for passage in sorted(held, key=lambda p: sum(a - b for a, b in held[p]))[:MOST_PASSAGES]:
        if not given.issuperset(parts := held[passage]):
            given.update(parts)
            kind = answer.kind if answer.kind in ("yes", "no") else "list" if parts[1:] else "span"
            answers = [Answer(paper.text[a:b], a - passage.start) for a, b in parts]
            context = paper.text[passage.start : passage.end]
            rows.append(
                Question(asked.id, context, asked.question, answers, kind=kind, paper=paper.name)
            )
    return rows


def _answer_spans(paper: AnnotatedPaper, question: str, answer: Annotation) -> Iterator[Span]:
    """Its spans; for free text the nearest; for yes or no the sentence most like the question."""
    text, evidence = paper.text, evidence_spans(paper, [answer])
    if answer.kind == "spans":
        after = 0  # a list's items mostly follow each other
        for part in answer.parts:
            pattern = re.compile(rf"(?<!\w){re.escape(part)}(?!\w)")
            found = [match.span() for a, b in evidence for match in pattern.finditer(text, a, b)]
            if found:
                yield (span := next((span for span in found if span[0] >= after), found[0]))
                after = span[1]
    elif answer.kind == "free":
        fit, span = max(
            (_nearest(text, *where, answer.text) for where in evidence), default=(0, (0, 0))
        )
        if fit >= LEAST_FIT:
            yield span
    elif answer.kind != "none" and evidence:
        lemmas = _lemmas(question)
        spans = [(at + a, at + b) for at, end in evidence for a, b in sentences(text[at:end])]
        start, end = max(spans, key=lambda span: len(lemmas & _lemmas(text[slice(*span)])))
        yield start, start + len(text[start:end].rstrip())


def _nearest(text: str, start: int, end: int, answer: str) -> tuple[float, Span]:
    """The span that shares most words with the answer, and its F1."""
    wanted, found = words(answer), list(re.compile(r"\w+").finditer(text, start, end))
    tokens, best = [match[0].casefold() for match in found], (0.0, (0, 0))
    for first in (at for at, token in enumerate(tokens) if token in wanted):
        left, run = list(wanted), tokens[first : first + LONGEST_FIT]
        hits = (token in left and left.remove(token) is None for token in run)  # type: ignore[func-returns-value]
        for size, shared in enumerate(accumulate(map(int, hits)), 1):
            if (fit := 2 * shared / (size + len(wanted))) > best[0]:
                best = fit, (found[first].start(), found[first + size - 1].end())
    return best
