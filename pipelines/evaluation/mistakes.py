"""Wrong answers by kind, with the links that led to them."""

from typing import TypedDict

import numpy as np

from nsqa.model.readers.example import FULL_STOP
from nsqa.pipelines.evaluation.predict import Prediction
from nsqa.pipelines.features.links import NamedLink, named_links


class Mistake(TypedDict):
    """An inexact answer, with the links into its sentence and into the right one."""

    id: str
    kind: str
    question: str
    prediction: str
    answers: list[str]
    links_at_prediction: list[NamedLink]
    links_at_answer: list[NamedLink]


class Change(TypedDict):
    """A question that exactly one of two runs answers exactly."""

    id: str
    question: str
    answers: list[str]
    prediction: str
    f1: float
    compared_prediction: str
    compared_f1: float
    is_fixed: bool


def mistake_of(prediction: Prediction) -> Mistake:
    """What went wrong with a prediction that is not an exact match."""
    example = prediction.example
    ends = example.context_tokens == FULL_STOP
    sentences = ends.cumsum() - ends
    chosen = sentences[max(example.context_starts.searchsorted(prediction.start, "right") - 1, 0)]
    golds = [gold for gold in example.answers if gold["start"] >= 0]
    right = {sentences[gold["first_token"]] for gold in golds}
    end = prediction.start + len(prediction.text)
    if not example.answers:
        kind = "should not answer"
    elif not prediction.text:
        kind = "no answer given"
    elif not golds:
        kind = "gold answer not in the context"
    elif any(g["start"] < end and prediction.start < g["start"] + len(g["text"]) for g in golds):
        kind = "answer boundary"
    else:
        kind = "wrong place in the right sentence" if chosen in right else "wrong sentence"
    return {
        "id": example.id,
        "kind": kind,
        "question": example.question,
        "prediction": prediction.text,
        "answers": example.gold_texts,
        "links_at_prediction": named_links(example, sentences == chosen) if prediction.text else [],
        "links_at_answer": named_links(example, np.isin(sentences, list(right))),
    }


def change_of(prediction: Prediction, other: Prediction) -> Change:
    """Two runs' answers to one question."""
    return Change(
        id=prediction.example.id,
        question=prediction.example.question,
        answers=prediction.example.gold_texts,
        prediction=prediction.text,
        f1=prediction.scores[1],
        compared_prediction=other.text,
        compared_f1=other.scores[1],
        is_fixed=bool(prediction.scores[0]),
    )
