"""Exact match and F1, as SQuAD defines them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np

from nsqa.errors import NsqaError
from nsqa.files import parse_json, read_text
from nsqa.model.readers.example import gold_texts
from nsqa.model.readers.lengths import answer_words
from nsqa.pipelines.datasets.formats import read_questions
from nsqa.pipelines.datasets.questions import Unusable, with_distinct_ids
from nsqa.pipelines.terminal import notice

RESAMPLES = 2000


class Scores(TypedDict):
    """Means from 0 to 100, perhaps with 95% intervals. `missing` questions have no prediction."""

    exact_match: float
    f1: float
    questions: int
    exact_match_interval: NotRequired[list[float]]
    f1_interval: NotRequired[list[float]]
    missing: NotRequired[int]


def score_answer(prediction: str, golds: Sequence[str]) -> tuple[float, float]:
    """Exact match and F1 against the nearest gold answer. With none, only silence is right."""
    guess = answer_words(prediction)
    if not golds:
        return float(not guess), float(not guess)
    truths = [answer_words(gold) for gold in golds]
    return float(guess in truths), max(_f1(guess, truth) for truth in truths)


def _f1(guess: list[str], truth: list[str]) -> float:
    shared = (Counter(guess) & Counter(truth)).total()
    return 2 * shared / (len(guess) + len(truth)) if shared else 0.0


def summarise(scores: Iterable[tuple[float, float]]) -> Scores:
    """The means of questions' exact matches and F1."""
    exact, f1 = zip(*scores, strict=True)
    count = len(exact)
    return {
        "exact_match": 100 * sum(exact) / count,
        "f1": 100 * sum(f1) / count,
        "questions": count,
    }


def with_intervals(scores: np.ndarray, contexts: Sequence[int]) -> Scores:
    """The means of scores [questions, 2], with bootstrap intervals."""
    # Contexts are drawn whole, as their questions fail together.
    owners = np.unique(contexts, return_inverse=True)[1]
    totals = np.stack([np.bincount(owners, column) for column in (*scores.T, None)], 1)
    random = np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(len(totals), size=len(totals)), minlength=len(totals))
        for _ in range(RESAMPLES)
    )
    sums = np.array([draw @ totals for draw in draws])
    exact, f1 = np.percentile(100 * sums[:, :2] / sums[:, 2:], (2.5, 97.5), 0).T.tolist()
    return {**summarise(scores.tolist()), "exact_match_interval": exact, "f1_interval": f1}


def score_files(gold: Path, predicted: Path) -> Scores:
    """Means over all gold questions, from 0 to 100. A question with no prediction scores 0."""
    predictions, scores, missing = _read_predictions(predicted), [], 0
    for question in with_distinct_ids(read_questions(gold)):
        if isinstance(question, Unusable) or question.id not in predictions:
            missing += 1
        else:
            scores.append(
                score_answer(
                    predictions[question.id],
                    gold_texts(question.kind, [a.text for a in question.answers]),
                )
            )
    if not scores:
        raise NsqaError(f"{predicted} answers no question of {gold}. Are they of the same split?")
    if missing:
        notice(f"{missing:,} questions have no prediction or no readable answer, and score 0.")
    return {**summarise(scores + [(0.0, 0.0)] * missing), "missing": missing}


def _read_predictions(path: Path) -> dict[str, str]:
    predictions = parse_json(read_text(path), path)
    if not isinstance(predictions, dict) or not all(
        isinstance(v, str) for v in predictions.values()
    ):
        raise NsqaError(
            f'{path} is no prediction file. It must be JSON: {{"question id": "answer"}}.'
        )
    return predictions
