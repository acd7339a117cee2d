"""Exact match and F1, as SQuAD defines them."""

import re
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from nsqa.errors import NsqaError
from nsqa.files import parse_json, read_text
from nsqa.pipelines.datasets.formats import read_questions
from nsqa.pipelines.datasets.questions import Unusable, with_distinct_ids
from nsqa.pipelines.terminal import notice

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def answer_words(text: str) -> list[str]:
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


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


def summarise(scores: Iterable[tuple[float, float]]) -> dict[str, Any]:
    exact, f1 = zip(*scores, strict=True)
    count = len(exact)
    return {
        "exact_match": 100 * sum(exact) / count,
        "f1": 100 * sum(f1) / count,
        "questions": count,
    }


def score_files(gold: Path, predicted: Path) -> dict[str, Any]:
    """Means over all gold questions, from 0 to 100. A question with no prediction scores 0."""
    predictions, scores, missing = read_predictions(predicted), [], 0
    for question in with_distinct_ids(read_questions(gold)):
        if isinstance(question, Unusable) or question.id not in predictions:
            missing += 1
        else:
            scores.append(
                score_answer(predictions[question.id], [a.text for a in question.answers])
            )
    if not scores:
        raise NsqaError(f"{predicted} answers no question of {gold}. Are they of the same split?")
    if missing:
        notice(f"{missing:,} questions have no prediction or no readable answer, and score 0.")
    return summarise(scores + [(0.0, 0.0)] * missing) | {"missing": missing}


def read_predictions(path: Path) -> dict[str, str]:
    predictions = parse_json(read_text(path), path)
    if not isinstance(predictions, dict) or not all(
        isinstance(v, str) for v in predictions.values()
    ):
        raise NsqaError(
            f'{path} is no prediction file. It must be JSON: {{"question id": "answer"}}.'
        )
    return predictions
