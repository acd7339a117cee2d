"""What a workspace holds. A damaged part is named, and hides no other."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets.store import Split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.workspace.manifests import GraphSummary, VectorsManifest
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run, RunSummary


class ListedSplit(TypedDict):
    """A split, whose shards are `made`, `stale` or `none`."""

    dataset: str
    split: str
    shards: str
    questions: int
    left_out: dict[str, list[str]] | dict[str, int]
    remarks: dict[str, list[str]]


class ListedRun(RunSummary):
    """A run, and its state."""

    finished: bool
    default: bool


class Contents(TypedDict):
    """What `data list` reports. `damaged` has a message for each part that cannot be read."""

    home: str
    graph: GraphSummary | None
    vectors: VectorsManifest | None
    splits: list[ListedSplit]
    runs: list[ListedRun]
    damaged: list[str]


def contents(workspace: Workspace) -> Contents:
    """List the workspace."""
    found = Contents(
        home=str(workspace.home), graph=None, vectors=None, splits=[], runs=[], damaged=[]
    )

    @contextmanager
    def noting_damage() -> Iterator[None]:
        try:
            yield
        except NsqaError as error:
            found["damaged"].append(str(error))

    default = None
    with noting_damage():
        found["graph"] = workspace.graph_stats()
    with noting_damage():
        found["vectors"] = vectors.about if (vectors := Vectors.of(workspace)) else None
    with noting_damage():
        default = Run.default(workspace)
    for dataset in workspace.datasets():
        for split in workspace.splits(dataset):
            with noting_damage():
                found["splits"].append(_split(workspace, dataset, split))
    for run in Run.all(workspace):
        with noting_damage():
            is_default = bool(default and default.name == run.name)
            found["runs"].append(
                {**run.summary(), "finished": run.is_finished, "default": is_default}
            )
    return found


def _split(workspace: Workspace, dataset: str, split: str) -> ListedSplit:
    is_imported = workspace.split_file(dataset, split).exists()
    imported = Split(workspace, dataset, split).about if is_imported else None
    about = imported or Shards(workspace.features(dataset, split)).about
    try:
        Shards.of(workspace, dataset, split)
        state = "made"
    except NsqaError:
        state = "stale" if workspace.has_features(dataset, split) else "none"
    return ListedSplit(
        dataset=dataset,
        split=split,
        shards=state,
        questions=about["questions"],
        left_out=about["left_out"],
        remarks=imported["remarks"] if imported else {},
    )
