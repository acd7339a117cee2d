"""Scoring a run on a split."""

import json
from collections import Counter
from pathlib import Path
from typing import NotRequired

import numpy as np

from nsqa.errors import NsqaError
from nsqa.model.devices import best_device
from nsqa.pipelines.datasets.questions import PAIR
from nsqa.pipelines.evaluation.mistakes import Change, Mistake, change_of, mistake_of
from nsqa.pipelines.evaluation.predict import Prediction, predict
from nsqa.pipelines.evaluation.scores import Scores, summarise, with_intervals
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.readers.loading import trained_reader
from nsqa.pipelines.terminal import counted, notice, progress
from nsqa.pipelines.workspace.paths import TRAIN, Workspace
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.storage import write_json
from nsqa.tables import column_key

SEEN = "trained on"


class RunScores(Scores):
    """A run's scores."""

    run: str


class Evaluation(RunScores):
    """What `eval` reports. `left_out` counts the split's questions that are not scored."""

    dataset: str
    split: str
    graph: str  # that made the shards
    left_out: dict[str, int]
    groups: NotRequired[dict[str, Scores]]
    compared: NotRequired[RunScores]
    difference: NotRequired[Scores]
    error_kinds: NotRequired[dict[str, int]]
    errors: NotRequired[list[Mistake]]
    fixed: NotRequired[list[Change]]
    broke: NotRequired[list[Change]]


class _Tally:
    """What is kept of the scored questions, whose examples would fill the memory."""

    def __init__(self, longest_answer: int, with_errors: bool) -> None:
        self.longest_answer, self.with_errors, self.too_long = longest_answer, with_errors, 0
        self.scores: list[list[tuple[float, float]]] = []  # [question, run]
        self.contexts: list[int] = []
        self.mistakes: list[Mistake] = []
        self.changes: list[Change] = []

    def add(self, own: Prediction, *others: Prediction) -> None:
        self.scores.append([prediction.scores for prediction in (own, *others)])
        self.contexts.append(own.example.context_key)
        sizes = [gold["last_token"] - gold["first_token"] + 1 for gold in own.example.answers]
        self.too_long += min(sizes, default=0) > self.longest_answer
        if self.with_errors:
            self.mistakes += [] if own.scores[0] else [mistake_of(own)]
            self.changes += [change_of(own, o) for o in others if o.scores[0] != own.scores[0]]


def evaluate(
    workspace: Workspace,
    split: str,
    dataset: str | None = None,
    run: str | None = None,
    predictions: Path | None = None,
    compare: str | None = None,
    errors: bool = False,
    by: str | None = None,
    device: str = "auto",
) -> Evaluation:
    """Score a run, and perhaps a second, on the split's questions that neither was trained on."""
    runs = [Run.trained(workspace, name) for name in ([run, compare] if compare else [run])]
    readers = [trained_reader(one, best_device(device)) for one in runs]
    own = runs[0].datasets[0]
    dataset = workspace.dataset(dataset or (own if split in workspace.splits(own) else None), split)
    shards = Shards.of(workspace, dataset, split)
    scored, left_out = _to_score(shards, runs)
    labels = _labels(shards, by)[scored] if by else None

    answers, tally = {}, _Tally(readers[0].decoding.longest_answer, errors)
    with progress("Answering", len(scored)) as advance:
        for is_scored, *given in zip(scored, *(predict(r, shards) for r in readers), strict=True):
            answers[given[0].example.id] = given[0].text
            if is_scored:
                tally.add(*given)
            advance(1)
    if tally.too_long:
        limit = f"the {tally.longest_answer} tokens that this run can give"
        notice(f"{tally.too_long:,} answers are longer than {limit}.")
    if predictions:
        write_json(predictions, answers)

    scores, *others = np.array(tally.scores).swapaxes(0, 1)
    result: Evaluation = {
        "run": runs[0].name,
        "dataset": dataset,
        "split": split,
        "graph": shards.about["graph"],
        "left_out": left_out,
        **with_intervals(scores, tally.contexts),  # type: ignore[typeddict-item]
    }
    if labels is not None:
        result["groups"] = {
            name: summarise(scores[labels == name].tolist()) for name in sorted(set(labels))
        }
    if compare:
        result["compared"] = {"run": compare, **summarise(others[0].tolist())}
        result["difference"] = with_intervals(scores - others[0], tally.contexts)
    if errors:
        result["error_kinds"] = dict(Counter(m["kind"] for m in tally.mistakes).most_common())
        result["errors"] = tally.mistakes
    if errors and compare:
        result["fixed"] = [change for change in tally.changes if change["is_fixed"]]
        result["broke"] = [change for change in tally.changes if not change["is_fixed"]]
    return result


def _to_score(shards: Shards, runs: list[Run]) -> tuple[np.ndarray, dict[str, int]]:
    """[questions] whether each is scored, and how many are not, by reason."""
    dataset, split = shards.about["dataset"], shards.about["split"]
    for run in runs:
        if (graph := run.about.get("graph", shards.about["graph"])) != shards.about["graph"]:
            notice(f"{run.name} was trained with another graph ({graph}) than made these links.")
    # Whoever scores a run on its own training split means to.
    unaware = [run for run in runs if not (split == TRAIN and dataset in run.datasets)]
    is_seen = np.isin(shards.column("question_key"), trained_keys(unaware))
    has_no_gold = (shards.column("kind") == PAIR) & ~is_seen
    if is_seen.all():
        raise NsqaError(
            f"Every question of {dataset}/{split} was trained on. Train again: a new run leaves "
            "out the questions of all other splits."
        )
    if (is_seen | has_no_gold).all():
        raise NsqaError(
            f"{dataset}/{split} has no answers to score. Import it with --answers COLUMN."
        )
    counts = {SEEN: int(is_seen.sum()), "no field for answers": int(has_no_gold.sum())}
    if left_out := shards.about["left_out"] | {reason: n for reason, n in counts.items() if n}:
        notice(f"Left out of {dataset}/{split}, and so not scored: {counted(left_out)}.")
    return ~(is_seen | has_no_gold), left_out


def _labels(shards: Shards, column: str) -> np.ndarray:
    """[questions] each one's value in a column that its file had, or in `kind` or `paper`."""
    extras, key = (
        [json.loads(extra or "{}") for extra in shards.column("extra")],
        column_key(column),
    )
    if key in (known := {name for extra in extras for name in extra}):
        return np.array([extra.get(key, "") for extra in extras], object)
    if key not in ("kind", "paper"):
        names = ", ".join(sorted({*known, "kind", "paper"}))
        raise NsqaError(f"The split has no column {column!r}. Choose from {names}.")
    return shards.column(key)


def trained_keys(runs: list[Run]) -> np.ndarray:
    """The runs' training questions. Version 1 did not list them, so there its shards stand in."""
    keys = [np.load(run.trained_keys) for run in runs if run.trained_keys.exists()]
    keys += [
        Shards(run.workspace.features(dataset, TRAIN)).column("question_key")
        for run in runs
        for dataset in run.datasets
        if not run.trained_keys.exists() and run.workspace.has_features(dataset, TRAIN)
    ]
    return np.concatenate([np.empty(0, np.int64), *keys])
