"""An answer's score: a logistic model of its being right."""

import math
from typing import NamedTuple

from nsqa.pipelines.readers.choice import DISTILBERT, TINY_ROBERTA
from nsqa.pipelines.readers.folders import reader_folder
from nsqa.pipelines.workspace.manifests import Manifest, read_manifest

FILE = "calibration.json"


class Signals(NamedTuple):
    """What a score rests on. Each comes from the answer's own paper alone."""

    bias: float
    is_polar: float  # whether it is yes or no
    logit: float  # these four are the reader's, as in a `Reply`
    chance: float
    presence: float
    agreement: float
    rank: float  # how far the ranker puts its passage behind the paper's best, from 0 down
    search: float  # its passage's BM25 score, as a share of the paper's best
    cover: float  # the share of the question's words that its passage has, or has a stand-in for
    known: float  # the same for the whole paper


class Calibration(Manifest):
    """Weights by signal, and the scores below which an answer, or a yes or no, is not given."""

    weights: dict[str, float]
    threshold: float
    polar_threshold: float
    no_below: float  # the reader's log odds of yes under which the answer is no


def score(calibration: Calibration, signals: Signals) -> float:
    """The chance that an answer is right."""
    odds = sum(weight * getattr(signals, name) for name, weight in calibration["weights"].items())
    return (1 + math.tanh(odds / 2)) / 2


def _fitted(threshold: float, **weights: float) -> Calibration:
    return Calibration(
        format=1, weights=weights, threshold=threshold, polar_threshold=threshold, no_below=0
    )


# Other people's models. benchmarks/asking.py fits these numbers.
_FITTED = {
    TINY_ROBERTA: _fitted(0.037, bias=-5.22, logit=0.15, cover=1.83, search=2.41),
    DISTILBERT: _fitted(0.118, bias=-13.58, logit=0.39, cover=3.61, search=2.21),
}
# Logits have each model's own scale, so other readers are judged by their probabilities.
_OTHERS = _fitted(0.039, bias=-11.23, chance=3.08, cover=4.93, search=4.78)


def calibration_of(reader: str) -> Calibration:
    """The calibration that came with a reader, or that was fitted for a model of its name."""
    if (folder := reader_folder(reader)) and (folder / FILE).exists():
        return read_manifest(Calibration, folder / FILE, "Copy the reader's folder again.")
    # The hub also knows some models without their publisher's name.
    found = (fit for model, fit in _FITTED.items() if reader in (model, model.partition("/")[2]))
    return next(found, _OTHERS)
