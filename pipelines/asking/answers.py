"""From a question and papers to ranked answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.calibration import calibration_of, score
from nsqa.pipelines.asking.candidates import Candidate, Pick, read_passages
from nsqa.pipelines.asking.explain import explain
from nsqa.pipelines.asking.paper_index import PaperIndex
from nsqa.pipelines.asking.ranker import ranker_of
from nsqa.pipelines.asking.records import Answer, Item, NearPassage
from nsqa.pipelines.asking.search import Search
from nsqa.pipelines.datasets.questions import LONGEST_QUESTION
from nsqa.pipelines.documents.library import Paper
from nsqa.pipelines.documents.passages import sentence_around

PASSAGES = 10


class Job(NamedTuple):
    """A question for an answerer, with the options of its `ask`."""

    answerer: Answerer
    question: str
    top: int = 1
    passages: int = PASSAGES
    min_score: float | None = None
    explain: bool = False


def answer_jobs(jobs: Sequence[Job]) -> list[list[Answer] | NsqaError]:
    """Each job's answers, or why it was refused. Jobs that share a reader are read together."""
    results: dict[Job, list[Answer] | NsqaError] = {}
    groups = defaultdict(list)
    for job in dict.fromkeys(jobs):
        groups[job.answerer.reader, job.top].append(job)
    for group in groups.values():
        results |= zip(group, _read_or_refuse(group), strict=True)
    return [results[job] for job in jobs]


def _read_or_refuse(jobs: list[Job]) -> Sequence[list[Answer] | NsqaError]:
    try:
        return _read_together(jobs)
    except NsqaError as error:  # one bad question must not cost the others' answers
        return [_read_or_refuse([job])[0] for job in jobs] if jobs[1:] else [error]


def _read_together(jobs: Sequence[Job]) -> list[list[Answer]]:
    """For jobs with one reader and one `top`. A passage is read once for a question."""
    picked = [
        {
            (pick.paper, pick.paper.passages[pick.number].start, job.question): pick
            for pick in job.answerer.pick(job.question, max(job.passages, job.top))
        }
        for job in jobs
    ]
    picks = {key: pick for own in picked for key, pick in own.items()}
    found = defaultdict(list)
    for one in read_passages(jobs[0].answerer.reader, list(picks.values()), jobs[0].top):
        found[one.paper, one.offset, one.example.question].append(one)
    return [
        job.answerer.choose(job, [candidate for key in own for candidate in found[key]])
        for job, own in zip(jobs, picked, strict=True)
    ]


class Answerer:
    """Answers questions from some papers, with one reader."""

    def __init__(self, papers: Sequence[Paper], matcher: Matcher, reader: Reader) -> None:
        self.matcher, self.reader = matcher, reader
        self.calibration, self.ranker = calibration_of(reader.name), ranker_of(reader.name)
        self.papers = [PaperIndex(paper, matcher) for paper in papers]

    def ask(
        self,
        question: str,
        top: int = 1,
        passages: int = PASSAGES,
        min_score: float | None = None,
        explain: bool = False,
    ) -> list[Answer]:
        """The best answers, which do not overlap; none if nothing fits."""
        return _read_together([Job(self, question, top, passages, min_score, explain)])[0]

    def choose(self, job: Job, found: Sequence[Candidate]) -> list[Answer]:
        """The answers among what the reader found."""
        kept: list[Candidate] = []
        for candidate in sorted(found, key=lambda one: -score(self.calibration, one.signals)):
            own = self.calibration["polar_threshold" if candidate.signals.is_polar else "threshold"]
            is_sure = score(self.calibration, candidate.signals) >= (
                own if job.min_score is None else job.min_score
            )
            if is_sure and len(kept) < job.top and not any(map(candidate.overlaps, kept)):
                kept.append(candidate)
        return [self._answer(candidate, job.explain) for candidate in kept]

    def nearest(self, question: str, top: int = 3) -> list[NearPassage]:
        """The passages most like a question, for when none answers it."""
        return [
            NearPassage(
                source=paper.document.source,
                page=paper.document.page((passage := paper.passages[number]).start),
                section=passage.section,
                start=passage.start,
                end=passage.end,
                text=paper.document.text[passage.start : passage.end],
            )
            for paper, number, ranking in self.pick(question, top)
            if ranking.search[number]
        ]

    def pick(self, question: str, count: int) -> list[Pick]:
        """The passages to read. BM25 shares them out among the papers, and each ranks its own."""
        if len(question) > LONGEST_QUESTION:
            raise NsqaError(f"The question has over {LONGEST_QUESTION:,} characters. Shorten it.")
        if not any(map(str.isalnum, question)):
            raise NsqaError("The question has no words. Type one.")
        picks = []
        for paper, share in self._shares(question, count).items():
            ranking = paper.rank(question, self.ranker)
            best = np.argsort(-ranking.odds, kind="stable")[:share].tolist()
            picks += [Pick(paper, number, ranking) for number in best]
        return picks

    def _shares(self, question: str, count: int) -> dict[PaperIndex, int]:
        if len(self.papers) == 1:
            return {self.papers[0]: count}
        return {self.papers[at]: n for at, n in self._best_owners(question, count).items()}

    def _best_owners(self, question: str, count: int) -> Counter[int]:
        search, owners = self._passages
        matcher = self.matcher.for_paper("", "")
        scores = search.hits(matcher.analyse(question), matcher).scores.sum(0)[owners >= 0]
        return Counter(owners[owners >= 0][np.argsort(-scores, kind="stable")[:count]].tolist())

    @cached_property
    def _passages(self) -> tuple[Search, np.ndarray]:
        """A search over all passages, and the number of each one's paper; -1 leaves it out."""
        search = Search([words for paper in self.papers for words in paper.words])
        return search, np.arange(len(self.papers)).repeat([len(p.words) for p in self.papers])

    def _answer(self, found: Candidate, explained: bool) -> Answer:
        document, reply, (start, end) = found.paper.document, found.reply, found.extent
        opens, closes = sentence_around(document, start, end)
        if found.signals.is_polar:
            start, end = opens, closes
            reply = reply.with_verdict(reply.yes - self.calibration["no_below"])
        answer = Answer(
            answer=reply.text(found.example.context),
            kind=reply.kind,
            score=round(score(self.calibration, found.signals), 4),
            source=document.source,
            page=document.page(start),
            section=document.section(start),
            start=start,
            end=end,
            sentence=document.text[min(opens, start) : max(closes, end)],
            sentence_start=min(opens, start),
            reader=self.reader.name,
        )
        if reply.kind == "list":
            spans = ((found.offset + first, found.offset + last) for first, last in reply.items)
            answer["items"] = [Item(text=document.text[a:b], start=a, end=b) for a, b in spans]
        if explained:
            answer["explanation"] = explain(self.reader, found)
        return answer
