"""A reader's answers to examples, each with its score."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nsqa.model.readers.example import Example
from nsqa.model.readers.reader import Reader
from nsqa.model.readers.search import find_replies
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
        for example, replies in zip(group, find_replies(reader, group), strict=True):
            start, text = 0, ""
            if replies and not (reader.decoding.abstains and replies[0].logit < 0):
                start, text = replies[0].items[0][0], replies[0].text(example.context)
            yield Prediction(example, start, text, score_answer(text, example.gold_texts))
