"""The whole pipeline on the built-in sample."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

from nsqa.data import sample
from nsqa.pipelines.datasets.add import add_dataset
from nsqa.pipelines.evaluation.predict import predict
from nsqa.pipelines.evaluation.scores import Scores, summarise
from nsqa.pipelines.features.links import NamedLink, named_links
from nsqa.pipelines.features.make import make_features
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.graphs.build import build_graph
from nsqa.pipelines.readers.loading import trained_reader
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run

SAMPLE = Path(sample.__file__).parent


class DemoAnswer(TypedDict):
    """A held-out question, with the reader's answer and the links that it saw."""

    question: str
    answer: str
    expected: str
    links: list[NamedLink]


class Demo(Scores):
    """The demo's scores and answers."""

    answers: list[DemoAnswer]


def prepare_sample(workspace: Workspace) -> None:
    """Fill a workspace with the sample's graph, questions and shards."""
    graph = build_graph(workspace, SAMPLE / "edges.csv")
    notice(f"Built a graph of {graph['edges']} edges.")
    for split in ("train", "dev", "test"):
        add_dataset(workspace, "sample", SAMPLE / f"{split}.csv", split)
    for split in ("train", "dev", "test"):
        notice(f"Matched {make_features(workspace, split)['questions']} {split} questions.")


def run_demo() -> Demo:
    """Train on the sample in a temporary workspace, and answer its test questions."""
    with TemporaryDirectory(prefix="nsqa-demo-") as home:
        workspace = Workspace(home)
        prepare_sample(workspace)
        train(workspace, {"epochs": 20, "batch_size": 8, "hidden": 32})
        reader = trained_reader(Run.trained(workspace, None))
        predictions = list(predict(reader, Shards.of(workspace, "sample", "test")))
    answers: list[DemoAnswer] = [
        {
            "question": example.question,
            "answer": text,
            "expected": example.answers[0]["text"],
            "links": named_links(example),
        }
        for example, _, text, _ in predictions
    ]
    return {**summarise(prediction.scores for prediction in predictions), "answers": answers}
