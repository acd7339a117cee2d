"""Label shift: answers are as long as the dev split's, not as long as the training data's."""

from collections.abc import Iterable

import numpy as np

from nsqa.pipelines.evaluation.scores import answer_words

LENGTHS = 10  # answers of 0, 1, ... and 9 or more words
PRIOR_ANSWERS = 30  # so that a small dev split shifts little


def length_of(answer: str) -> int:
    return min(len(answer_words(answer)), LENGTHS - 1)


def length_shift(train: Iterable[str], dev: Iterable[str]) -> list[float]:
    """Log odds to add to a span's score, for each length."""
    seen, wanted = (
        np.bincount(np.fromiter(map(length_of, answers), int), minlength=LENGTHS)
        for answers in (train, dev)
    )
    taught = (seen + 1) / (seen + 1).sum()
    return np.log(
        (wanted + PRIOR_ANSWERS * taught) / (wanted.sum() + PRIOR_ANSWERS) / taught
    ).tolist()
