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


_PRETRAINED = Calibration({"bias": -13.58, "logit": 0.39, "cover": 3.61, "search": 2.21}, 0.118)
# Logits have each model's own scale, so other readers are judged by their probabilities.
_OTHERS = Calibration({"bias": -11.23, "chance": 3.08, "cover": 4.93, "search": 4.78}, 0.039)


def calibration_of(reader: str) -> Calibration:
    return _PRETRAINED if reader in (PRETRAINED, PRETRAINED.partition("/")[2]) else _OTHERS
