"""Scoring a reader on a split: the means, how sure they are, and what went wrong."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nsqa.pipelines.evaluation.scores import score_answer, summarise
from nsqa.pipelines.features.shards import Example, Shards, sentence_ends
from nsqa.pipelines.reading.loading import load_reader
from nsqa.pipelines.reading.reader import Reader
from nsqa.pipelines.terminal import counted, notice, progress
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.storage import write_json

RESAMPLES = 2000


class Prediction(NamedTuple):
    example: Example
    start: int
    text: str
    scores: tuple[float, float]


def predict(reader: Reader, groups: Iterable[Sequence[Example]]) -> Iterator[Prediction]:
    for group in groups:
        for example, (start, end) in zip(group, reader.answers(group), strict=True):
            text, golds = example.context[start:end], [gold["text"] for gold in example.answers]
            yield Prediction(example, start, text, score_answer(text, golds))


def evaluate(
    workspace: Workspace,
    split: str,
    dataset: str | None = None,
    run: str | None = None,
    predictions: Path | None = None,
    compare: str | None = None,
    errors: bool = False,
) -> dict[str, Any]:
    trained = Run.trained(workspace, run)
    rival = load_reader(Run.trained(workspace, compare)) if compare else None
    own = trained.settings.dataset[0]
    dataset = workspace.dataset(dataset or (own if split in workspace.splits(own) else None), split)
    shards = Shards.of(workspace, dataset, split)
    if left_out := shards.about["left_out"]:
        notice(f"Not scored, as they were left out of {dataset}/{split}: {counted(left_out)}.")
    answers, scores, contexts, mistakes = {}, [], [], []
    with progress("Answering", shards.about["questions"]) as advance:
        for prediction in predict(load_reader(trained), shards):
            answers[prediction.example.id] = prediction.text
            scores.append(prediction.scores)
            contexts.append(prediction.example.context_key)
            if errors and not prediction.scores[0]:
                mistakes.append(_mistake(prediction))
            advance(1)
    if predictions:
        write_json(predictions, answers)
    result = {"run": trained.name, "dataset": dataset, "split": split} | summarise(scores)
    result |= {"left_out": left_out} | _intervals(np.array(scores), contexts)
    if rival:
        theirs = [prediction.scores for prediction in predict(rival, shards)]
        gains = np.array(scores) - theirs
        result["compared"] = {"run": compare} | summarise(theirs)
        result["difference"] = summarise(gains.tolist()) | _intervals(gains, contexts)
    if errors:
        result["error_kinds"] = dict(Counter(mistake["kind"] for mistake in mistakes).most_common())
        result["errors"] = mistakes
    return result


def _intervals(scores: np.ndarray, contexts: Sequence[int]) -> dict[str, list[float]]:
    """95% bootstrap intervals. Contexts are drawn whole, as their questions fail together."""
    owners = np.unique(contexts, return_inverse=True)[1]
    totals = np.stack([np.bincount(owners, column) for column in (*scores.T, None)], 1)
    random = np.random.default_rng(0)
    draws = (
        np.bincount(random.integers(len(totals), size=len(totals)), minlength=len(totals))
        for _ in range(RESAMPLES)
    )
    sums = np.array([draw @ totals for draw in draws])
    exact, f1 = np.percentile(100 * sums[:, :2] / sums[:, 2:], (2.5, 97.5), 0).T.tolist()
    return {"exact_match_interval": exact, "f1_interval": f1}


def _mistake(prediction: Prediction) -> dict[str, Any]:
    example = prediction.example
    ends = sentence_ends(example.context_tokens)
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
        "answers": [gold["text"] for gold in example.answers],
        "links_at_prediction": example.named_links(sentences == chosen) if prediction.text else [],
        "links_at_answer": example.named_links(np.isin(sentences, list(right))),
    }
