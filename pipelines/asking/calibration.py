"""An answer's score: a logistic model of its being right. benchmarks/asking.py fits the numbers."""

import math
from typing import NamedTuple

from nsqa.pipelines.readers.choice import DISTILBERT, TINY_ROBERTA


class Calibration(NamedTuple):
    """A weight for each signal, and the score below which nothing fits."""

    weights: dict[str, float]
    threshold: float

    def score(self, signals: dict[str, float]) -> float:
        """From 0 to 1."""
        odds = sum(weight * signals[name] for name, weight in self.weights.items())
        return (1 + math.tanh(odds / 2)) / 2


_FITTED = {
    TINY_ROBERTA: Calibration({"bias": -5.22, "logit": 0.15, "cover": 1.83, "search": 2.41}, 0.037),
    DISTILBERT: Calibration({"bias": -13.58, "logit": 0.39, "cover": 3.61, "search": 2.21}, 0.118),
}
# Logits have each model's own scale, so other readers are judged by their probabilities.
_OTHERS = Calibration({"bias": -11.23, "chance": 3.08, "cover": 4.93, "search": 4.78}, 0.039)


def calibration_of(reader: str) -> Calibration:
    """The hub also knows some models without their publisher's name."""
    found = (fit for model, fit in _FITTED.items() if reader in (model, model.partition("/")[2]))
    return next(found, _OTHERS)
