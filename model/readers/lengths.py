"""Label shift: answers are as long as the dev split's, not as long as the training data's."""

import re
import string
from collections.abc import Iterable

import numpy as np

LENGTHS = 10  # answers of 0, 1, ... and 9 or more words
PRIOR_ANSWERS = 30  # so that a small dev split shifts little
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def answer_words(text: str) -> list[str]:
    """An answer's words as SQuAD counts them: in lower case, without punctuation or articles."""
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


def length_of(answer: str) -> int:
    """Which of the lengths an answer has."""
    return min(len(answer_words(answer)), LENGTHS - 1)


def length_shift(train: Iterable[str], dev: Iterable[str]) -> list[float]:
    """Log odds to add to a span's score, for each length."""
    seen, wanted = (
        np.bincount(np.fromiter(map(length_of, answers), int), minlength=LENGTHS)
        for answers in (train, dev)
    )
    taught = (seen + 1) / (seen + 1).sum()
    expected = (wanted + PRIOR_ANSWERS * taught) / (wanted.sum() + PRIOR_ANSWERS)
    return list(map(float, np.log(expected / taught)))
