"""A reader's answers to examples, each with its score."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nsqa.model.readers.example import Example
from nsqa.model.readers.reader import Reader
from nsqa.model.readers.search import find_answers
from nsqa.pipelines.evaluation.scores import score_answer


class Prediction(NamedTuple):
    """An answer, where it starts in the context, and its exact match and F1."""

    example: Example
    start: int
    text: str
    scores: tuple[float, float]


def predict(reader: Reader, groups: Iterable[Sequence[Example]]) -> Iterator[Prediction]:
    """Answer each group of examples together."""
    for group in groups:
        for example, (start, end) in zip(group, find_answers(reader, group), strict=True):
            text, golds = example.context[start:end], [gold["text"] for gold in example.answers]
            yield Prediction(example, start, text, score_answer(text, golds))
