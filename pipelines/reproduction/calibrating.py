"""Fitting a reader's score and thresholds, on papers that it was not trained on."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional as F

from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.calibration import Calibration, Signals, score
from nsqa.pipelines.asking.candidates import Pick, read_passages
from nsqa.pipelines.asking.paper_index import PaperIndex
from nsqa.pipelines.asking.ranker import Ranker
from nsqa.pipelines.datasets.qasper import AnnotatedPaper
from nsqa.pipelines.datasets.questions import Question
from nsqa.pipelines.evaluation.scores import score_answer
from nsqa.pipelines.reproduction.ranking import filled_out, indexed
from nsqa.pipelines.terminal import progress
from nsqa.pipelines.workspace.manifests import FORMAT

READ = 6  # passages for each question
# In whole papers about a third of questions have no answer, or none in the passages that are read.
WITHOUT_EVIDENCE = 0.3
OFF_TOPIC = 80
RIGHT = 0.25  # the F1 from which an answer counts as right; most questions have one wording of it
OFF_TOPIC_REFUSED, HELD_OUT_REFUSED = 0.97, 0.2
SHARE_OF_NO = 1 / 3  # among QASPER's yes-or-no training questions
FITTED = ("bias", "is_polar", "presence", "agreement", "rank", "known")


class Trial(NamedTuple):
    """A question's candidates, with each one's F1."""

    is_off_topic: bool
    signals: list[Signals]
    f1: list[float]
    yes: list[float]  # the reader's log odds, for a yes-or-no question


class _Posed(NamedTuple):
    paper: PaperIndex
    question: str
    golds: list[str] | None  # None if it is off topic
    evidence: str


def run_trials(
    reader: Reader,
    ranker: Ranker,
    matcher: Matcher,
    papers: Sequence[AnnotatedPaper],
    off_topic: Sequence[Question],
) -> list[Trial]:
    """Ask the papers their own questions, and some about other things."""
    posed, trials = list(_posed(papers, off_topic, matcher)), []
    with progress("Calibrating", len(posed)) as advance:
        for paper, question, golds, evidence in posed:
            ranking = paper.rank(question, ranker)
            best = np.argsort(-ranking.odds, kind="stable")[:READ].tolist()
            found = read_passages(reader, [Pick(paper, number, ranking) for number in best])
            f1 = [
                score_answer(one.reply.text(one.example.context), golds or ["?"])[1]
                # A yes or no is right only if it points at the evidence.
                * (not one.signals.is_polar or paper.document.text[slice(*one.extent)] in evidence)
                for one in found
            ]
            yes = [one.reply.yes for one in found if one.signals.is_polar]
            trials.append(Trial(golds is None, [one.signals for one in found], f1, yes))
            advance(1)
    return [trial for trial in trials if trial.signals]


def _posed(
    papers: Sequence[AnnotatedPaper], off_topic: Sequence[Question], matcher: Matcher
) -> Iterator[_Posed]:
    random = Random(0)
    for paper in papers:
        text = filled_out(paper, papers, 16)
        whole = indexed(text, matcher)
        for asked in paper.questions:
            evidence = [p for answer in asked.annotations for p in answer.evidence]
            index, golds = whole, [answer.text for answer in asked.annotations]
            if random.random() < WITHOUT_EVIDENCE:
                rest = "\n\n".join(p for p in text.split("\n\n") if p not in evidence)
                index = indexed(rest or text, matcher)
            yield _Posed(index, asked.question, golds, "\n\n".join(evidence))
    for other in random.sample(list(off_topic), min(OFF_TOPIC, len(off_topic))):
        index = indexed(filled_out(random.choice(papers), papers, 60), matcher)
        yield _Posed(index, other.question, None, "")


def fit_calibration(trials: Sequence[Trial]) -> Calibration:
    """Logistic regression over all candidates; thresholds by the share of questions they refuse."""
    signals = torch.tensor(
        [[float(getattr(s, n)) for n in FITTED] for t in trials for s in t.signals]
    )
    right = torch.tensor([float(f1 >= RIGHT) for trial in trials for f1 in trial.f1])
    weights = torch.zeros(len(FITTED), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = F.binary_cross_entropy_with_logits(signals @ weights, right, reduction="sum")
        (total := total + 0.05 * weights.square().sum()).backward()
        return total.detach()

    optimiser.step(loss)
    named = {name: round(weight, 3) for name, weight in zip(FITTED, weights.tolist(), strict=True)}
    fitted = Calibration(format=FORMAT, weights=named, threshold=0, polar_threshold=0, no_below=0)

    def refusing(share: float, is_off_topic: bool) -> float:
        chosen = (trial for trial in trials if trial.is_off_topic == is_off_topic)
        best = [max(score(fitted, one) for one in trial.signals) for trial in chosen]
        return round(float(np.quantile(best, share)), 3)

    fitted["polar_threshold"] = refusing(OFF_TOPIC_REFUSED, True)
    fitted["threshold"] = max(fitted["polar_threshold"], refusing(HELD_OUT_REFUSED, False))
    # Unsure, the reader leans to the commoner answer, and would say yes to everything.
    odds = [yes for trial in trials for yes in trial.yes if np.isfinite(yes)]
    fitted["no_below"] = round(float(np.quantile(odds or [0], SHARE_OF_NO)), 3)
    return fitted
