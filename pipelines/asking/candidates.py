"""What a reader finds in a paper's passages, with the signals that say how far to trust it."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nsqa.kg.relations import CODES
from nsqa.model.readers.example import Example
from nsqa.model.readers.lengths import answer_words
from nsqa.model.readers.reader import Reader
from nsqa.model.readers.replies import Reply
from nsqa.model.readers.search import find_replies
from nsqa.pipelines.asking.calibration import Signals
from nsqa.pipelines.asking.paper_index import PaperIndex, Ranking
from nsqa.pipelines.asking.search import asked_words
from nsqa.pipelines.features.live import example_of

UNMENTIONED_ODDS = 1.6  # by logistic regression on QASPER's yes-or-no training questions
_OFFERS_A_CHOICE = re.compile(r"\b(or|versus|vs|which of)\b|^between\b", re.I)
_LETTER_A = re.compile(r"(?<=\w )A\b")  # of "vitamin A", which scoring takes for an article


class Pick(NamedTuple):
    """A passage to read, by its number in its paper."""

    paper: PaperIndex
    number: int
    ranking: Ranking


class Candidate(NamedTuple):
    """A reply within a passage."""

    paper: PaperIndex
    offset: int  # of the passage, in the paper's text
    example: Example
    reply: Reply
    signals: Signals

    @property
    def extent(self) -> tuple[int, int]:
        """Where it stands in the paper: for a list, from the first item to the last."""
        return self.offset + self.reply.items[0][0], self.offset + self.reply.items[-1][1]

    def overlaps(self, other: Candidate) -> bool:
        """Whether they share any text."""
        (start, end), (other_start, other_end) = self.extent, other.extent
        return self.paper is other.paper and start < other_end and other_start < end


def read_passages(reader: Reader, picks: Sequence[Pick], count: int = 1) -> list[Candidate]:
    """Up to `count` candidates from each passage."""
    examples, headings = [], []
    for paper, number, ranking in picks:
        passage = paper.passages[number]
        context = paper.matcher.analyse(paper.document.text[passage.start : passage.end])
        (links,) = paper.matcher.link(context, [ranking.question])
        examples.append(example_of(context, ranking.question, links))
        # A heading tells the reader the subject. As an answer, it would only echo the question.
        first = paper.document.block(passage.start)
        is_headed = first.kind == "heading" and first.end < passage.end
        headings.append(first.end - passage.start if is_headed else 0)
    return [
        Candidate(
            pick.paper,
            pick.paper.passages[pick.number].start,
            example,
            _judged(reply, pick.ranking),
            _signals(pick, example, reply),
        )
        for pick, example, replies in zip(
            picks, examples, find_replies(reader, examples, count, headings), strict=True
        )
        for reply in replies
        if not is_echo(reply.text(example.context), example.question)
    ]


def is_echo(answer: str, question: str) -> bool:
    """Whether an answer adds no word to its question. One that takes a choice need not."""
    said, asked = ({*answer_words(text), *_LETTER_A.findall(text)} for text in (answer, question))
    return not said or (said <= asked - {"yes", "no"} and not _OFFERS_A_CHOICE.search(question))


def _judged(reply: Reply, ranking: Ranking) -> Reply:
    """A paper that never mentions what a yes-or-no question asks about speaks for no."""
    if reply.kind not in ("yes", "no"):
        return reply
    return reply.with_verdict(reply.yes - UNMENTIONED_ODDS * (1 - ranking.known))


def _signals(pick: Pick, example: Example, reply: Reply) -> Signals:
    question, links = pick.ranking.question, example.links
    agreeing = links.take(links.relation != CODES["distinct"])
    strongest = np.zeros(len(question.words))
    np.maximum.at(strongest, agreeing.question, agreeing.weight)
    asked, is_polar = list(asked_words(question)), reply.kind in ("yes", "no")
    return Signals(
        bias=1,
        is_polar=is_polar,
        logit=reply.logit,
        chance=reply.chance,
        presence=reply.presence,
        agreement=reply.agreement,
        rank=-math.log1p(-pick.ranking.odds[pick.number]),
        search=pick.ranking.search.item(pick.number),
        cover=strongest[asked].mean().item() if asked else 0.5,
        known=pick.ranking.known,
    )
