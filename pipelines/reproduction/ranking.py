"""Fitting the ranker: a question's evidence should come first among its paper's passages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nsqa.kg.matcher import Matcher
from nsqa.model.readers.batch import MASKED
from nsqa.pipelines.asking.paper_index import PaperIndex
from nsqa.pipelines.asking.ranker import Ranker, cue_weight, passage_cues, question_cues
from nsqa.pipelines.datasets.paper_rows import evidence_spans
from nsqa.pipelines.datasets.qasper import AnnotatedPaper
from nsqa.pipelines.documents.library import Paper, text_paper
from nsqa.pipelines.documents.passages import cut_passages

RIVALS = 40  # passages that a question's evidence is set against
LEAST_QUESTIONS, LEAST_PASSAGES = 8, 20  # that a cue must occur in
PENALTY = 0.3  # on the squares of the pairs' weights


class _Case(NamedTuple):
    cues: set[str]
    passages: list[set[str]]
    searches: np.ndarray  # [2, passages]
    is_evidence: list[bool]


def filled_out(paper: AnnotatedPaper, others: Sequence[AnnotatedPaper], paragraphs: int) -> str:
    """The paper's text, then others' paragraphs if fewer of its own are known."""
    random, texts = Random(paper.name), paper.text.split("\n\n")
    strangers = [other for other in others if other is not paper]
    while strangers and len(texts) < paragraphs:
        texts.append(random.choice(random.choice(strangers).text.split("\n\n")))
    return "\n\n".join(texts)


def indexed(text: str, matcher: Matcher) -> PaperIndex:
    """A Markdown text as `ask` holds a paper."""
    document = text_paper(text, "paper.md")
    return PaperIndex(Paper(document, cut_passages(document)), matcher)


def fit_ranker(papers: Sequence[AnnotatedPaper], matcher: Matcher) -> Ranker:
    """The ranker under which the evidence is likeliest, in a softmax over each question's rivals."""
    cases = list(_cases(papers, matcher))
    passages = {frozenset(cues) for case in cases for cues in case.passages}
    asked = _common(Counter(cue for case in cases for cue in case.cues), LEAST_QUESTIONS)
    written = _common(Counter(cue for cues in passages for cue in cues), LEAST_PASSAGES)

    questions = torch.zeros(len(cases), len(asked))
    searches, evidence = torch.zeros(len(cases), RIVALS, 2), torch.zeros(len(cases), RIVALS).bool()
    padding = torch.full(evidence.shape, MASKED)
    slots, cells, weights = [], [], []  # each cue of each rival of each case
    for row, case in enumerate(cases):
        size = len(case.passages)
        questions[row, [asked[cue] for cue in case.cues & asked.keys()]] = 1
        searches[row, :size], padding[row, :size] = torch.tensor(case.searches.T), 0
        evidence[row, :size] = torch.tensor(case.is_evidence)
        for column, cues in enumerate(case.passages):
            known = [row * len(written) + written[cue] for cue in cues if cue in written]
            cells += sorted(known)
            slots += [row * RIVALS + column] * len(known)
            weights += [cue_weight(cues)] * len(known)
    slot, cell, weight = (
        torch.tensor(slots).long(),
        torch.tensor(cells).long(),
        torch.tensor(weights),
    )

    pairs = torch.zeros(len(asked), len(written), requires_grad=True)
    mix = torch.zeros(2, requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [pairs, mix], max_iter=40, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimiser.zero_grad()
        each = (questions @ pairs).flatten().gather(0, cell) * weight
        odds = padding.flatten().index_add(0, slot, each).view_as(padding) + searches @ mix
        total = (odds.logsumexp(1) - odds.masked_fill(~evidence, MASKED).logsumexp(1)).sum()
        (total := total + PENALTY * pairs.square().sum()).backward()
        return total.detach()

    optimiser.step(loss)
    return Ranker(asked, written, pairs.detach().numpy(), mix.detach().numpy())


def _cases(papers: Sequence[AnnotatedPaper], matcher: Matcher) -> Iterator[_Case]:
    for paper in papers:
        index = indexed(filled_out(paper, papers, 30), matcher)
        cues = list(map(passage_cues, index.words))
        for asked in paper.questions:
            spans = evidence_spans(paper, asked.annotations)
            holds = [any(p.start < b and a < p.end for a, b in spans) for p in index.passages]
            question = index.matcher.analyse(asked.question)
            if any(holds) and question.words:
                searches = index.search.hits(question, index.matcher).scores
                rivals = np.lexsort((-searches[1], np.logical_not(holds)))[:RIVALS].tolist()
                listed = [cues[at] for at in rivals]
                yield _Case(
                    question_cues(question),
                    listed,
                    searches[:, rivals],
                    [holds[at] for at in rivals],
                )


def _common(counts: Counter[str], least: int) -> dict[str, int]:
    return {cue: at for at, cue in enumerate(sorted(c for c, n in counts.items() if n >= least))}
