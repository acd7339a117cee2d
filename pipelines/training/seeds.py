"""The same training with several seeds, to tell a gain from luck."""

import re
from collections.abc import Mapping
from statistics import mean, stdev
from typing import Any, TypedDict

from nsqa.errors import NsqaError
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run, RunSummary


class Spread(TypedDict):
    """A mean over seeds, and its standard deviation."""

    mean: float
    deviation: float


class SeededRuns(TypedDict):
    """A run for each seed, and their dev scores if they have any."""

    runs: list[RunSummary]
    dev_exact_match: Spread | None
    dev_f1: Spread | None


def train_seeds(
    workspace: Workspace,
    changes: Mapping[str, object],
    name: str | None,
    seeds: str,
    **options: Any,
) -> SeededRuns:
    """Train NAME-seed0, NAME-seed1 and so on, for seeds given as 0,1,2."""
    if "seed" in changes or not re.fullmatch(r" *\d{1,9}( *, *\d{1,9})+ *", seeds):
        raise NsqaError("--seeds takes two or more numbers, such as 0,1,2, in place of --seed.")
    if options.get("resume") and not name:
        raise NsqaError("To go on with --seeds, give --run the name before their `-seed`.")
    name = name or Run.new(workspace, None).name
    runs = [
        train(workspace, {**changes, "seed": seed}, f"{name}-seed{seed}", **options)
        for seed in dict.fromkeys(map(int, seeds.split(",")))
    ]
    exact, f1 = [run["dev_exact_match"] for run in runs], [run["dev_f1"] for run in runs]
    return SeededRuns(runs=runs, dev_exact_match=_spread(exact), dev_f1=_spread(f1))


def _spread(scores: list[float | None]) -> Spread | None:
    known = [score for score in scores if score is not None]
    return Spread(mean=mean(known), deviation=stdev(known)) if len(known) > 1 else None
