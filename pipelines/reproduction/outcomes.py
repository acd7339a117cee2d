"""What a finished cell of the grid gave."""

from typing import NamedTuple, TypedDict

from nsqa.pipelines.evaluation.scores import Scores
from nsqa.pipelines.workspace.runs import EpochMetrics, RunSummary


class Shown(TypedDict):
    """A question of the paper's Table 2, with the run's answer."""

    question: str
    answer: str
    given: str


class Outcome(NamedTuple):
    """A run, its scores on each split, and its answers to Table 2."""

    run: RunSummary
    history: list[EpochMetrics]
    scores: dict[str, Scores]
    examples: list[Shown]
