"""The whole pipeline on the built-in sample."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nsqa.data import sample
from nsqa.pipelines.datasets.store import add_dataset
from nsqa.pipelines.evaluation.evaluate import predict
from nsqa.pipelines.evaluation.scores import summarise
from nsqa.pipelines.features.make import make_features
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.graphs.build import build_graph
from nsqa.pipelines.reading.loading import load_reader
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run

SAMPLE = Path(sample.__file__).parent


def prepare_sample(workspace: Workspace) -> None:
    graph = build_graph(workspace, SAMPLE / "edges.csv")
    notice(f"Built a graph of {graph['edges']} edges.")
    for split in ("train", "dev", "test"):
        add_dataset(workspace, "sample", SAMPLE / f"{split}.csv", split)
    for split in ("train", "dev", "test"):
        notice(f"Matched {make_features(workspace, split)['questions']} {split} questions.")


def run_demo() -> dict[str, Any]:
    with TemporaryDirectory(prefix="nsqa-demo-") as home:
        workspace = Workspace(home)
        prepare_sample(workspace)
        train(workspace, epochs=20, batch_size=8, hidden=32)
        reader = load_reader(Run.trained(workspace, None))
        predictions = list(predict(reader, Shards.of(workspace, "sample", "test")))
    answers = [
        {
            "question": example.question,
            "answer": text,
            "expected": example.answers[0]["text"],
            "links": example.named_links(),
        }
        for example, _, text, _ in predictions
    ]
    return summarise(prediction.scores for prediction in predictions) | {"answers": answers}
