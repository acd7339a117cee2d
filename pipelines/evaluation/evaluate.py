"""Scoring a run on a split."""

from collections import Counter
from pathlib import Path
from typing import NotRequired

import numpy as np

from nsqa.errors import NsqaError
from nsqa.pipelines.evaluation.mistakes import Mistake, mistake_of
from nsqa.pipelines.evaluation.predict import predict
from nsqa.pipelines.evaluation.scores import Scores, summarise, with_intervals
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.readers.loading import trained_reader
from nsqa.pipelines.terminal import counted, notice, progress
from nsqa.pipelines.workspace.paths import TRAIN, Workspace
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.storage import write_json

SEEN = "trained on"


class RunScores(Scores):
    """A run's scores."""

    run: str


class Evaluation(RunScores):
    """What `eval` reports. `left_out` counts the split's questions that are not scored."""

    dataset: str
    split: str
    left_out: dict[str, int]
    compared: NotRequired[RunScores]
    difference: NotRequired[Scores]
    error_kinds: NotRequired[dict[str, int]]
    errors: NotRequired[list[Mistake]]


def evaluate(
    workspace: Workspace,
    split: str,
    dataset: str | None = None,
    run: str | None = None,
    predictions: Path | None = None,
    compare: str | None = None,
    errors: bool = False,
) -> Evaluation:
    """Score a run, and perhaps a second, on the split's questions that neither was trained on."""
    runs = [Run.trained(workspace, name) for name in ([run, compare] if compare else [run])]
    reader, *rivals = map(trained_reader, runs)
    own = runs[0].datasets[0]
    dataset = workspace.dataset(dataset or (own if split in workspace.splits(own) else None), split)
    shards = Shards.of(workspace, dataset, split)
    unseen = ~np.isin(shards.question_keys(), [] if split == TRAIN else _trained_keys(runs))
    if not unseen.any():
        raise NsqaError(
            f"Every question of {dataset}/{split} was trained on. Train again: a new run leaves "
            "out the questions of all other splits."
        )
    left_out = shards.about["left_out"] | ({} if unseen.all() else {SEEN: int((~unseen).sum())})
    if left_out:
        notice(f"Left out of {dataset}/{split}, and so not scored: {counted(left_out)}.")

    answers, scores, contexts, mistakes = {}, [], [], []
    longest, too_long = reader.decoding.longest_answer, 0
    with progress("Answering", len(unseen)) as advance:
        for prediction, is_unseen in zip(predict(reader, shards), unseen, strict=True):
            example = prediction.example
            answers[example.id] = prediction.text
            if is_unseen:
                scores.append(prediction.scores)
                contexts.append(example.context_key)
                sizes = [gold["last_token"] - gold["first_token"] + 1 for gold in example.answers]
                too_long += min(sizes, default=0) > longest
                if errors and not prediction.scores[0]:
                    mistakes.append(mistake_of(prediction))
            advance(1)
    if too_long:
        notice(f"{too_long:,} answers are longer than the {longest} tokens that this run can give.")
    if predictions:
        write_json(predictions, answers)
    result: Evaluation = {
        "run": reader.name,
        "dataset": dataset,
        "split": split,
        "left_out": left_out,
        **with_intervals(np.array(scores), contexts),  # type: ignore[typeddict-item]
    }
    for rival in rivals:
        theirs = np.array([prediction.scores for prediction in predict(rival, shards)])[unseen]
        result["compared"] = {"run": rival.name, **summarise(theirs.tolist())}
        result["difference"] = with_intervals(np.array(scores) - theirs, contexts)
    if errors:
        result["error_kinds"] = dict(Counter(mistake["kind"] for mistake in mistakes).most_common())
        result["errors"] = mistakes
    return result


def _trained_keys(runs: list[Run]) -> np.ndarray:
    """The runs' training questions. Version 1 did not list them, so there its shards stand in."""
    keys = [np.load(run.trained_keys) for run in runs if run.trained_keys.exists()]
    keys += [
        Shards(run.workspace.features(dataset, TRAIN)).question_keys()
        for run in runs
        for dataset in run.datasets
        if not run.trained_keys.exists() and run.workspace.has_features(dataset, TRAIN)
    ]
    return np.concatenate([np.empty(0, np.int64), *keys])
