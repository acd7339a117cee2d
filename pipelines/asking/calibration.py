"""An answer's score: a logistic model of its being right. benchmarks/asking.py fits the numbers."""

import math
from typing import NamedTuple

PRETRAINED = "distilbert/distilbert-base-cased-distilled-squad"


class Calibration(NamedTuple):
    weights: dict[str, float]
    threshold: float

    def score(self, clues: dict[str, float]) -> float:
        odds = sum(weight * clues[name] for name, weight in self.weights.items())
        return (1 + math.tanh(odds / 2)) / 2


_PRETRAINED = Calibration({"bias": -14.91, "logit": 0.45, "cover": 3.38, "search": 2.6}, 0.25)
# Logits have each model's own scale, so other readers are judged by their probabilities.
_OTHERS = Calibration({"bias": -8, "chance": 3, "cover": 5, "search": 2}, 0.1)


def calibration_of(reader: str) -> Calibration:
    return _PRETRAINED if reader in (PRETRAINED, PRETRAINED.partition("/")[2]) else _OTHERS
