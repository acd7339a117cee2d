"""What a workspace holds. A damaged part is named, and hides no other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TypedDict

from nsqa.errors import NsqaError
from nsqa.kg.stats import Origin
from nsqa.pipelines.datasets.store import Split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.manifests import GraphSummary, VectorsManifest
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run, RunSummary
from nsqa.pipelines.workspace.storage import file_checksum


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
    settings: dict[str, object]


class Contents(TypedDict):
    """What `data list` reports. `damaged` has a message for each part that cannot be read."""

    home: str
    graph: GraphSummary | None
    vectors: VectorsManifest | None
    splits: list[ListedSplit]
    runs: list[ListedRun]
    damaged: list[str]
    edited: list[str]  # the graph's files that have changed since it read them


def contents(workspace: Workspace) -> Contents:
    """List the workspace."""
    found = Contents(
        home=str(workspace.home),
        graph=None,
        vectors=None,
        splits=[],
        runs=[],
        damaged=[],
        edited=[],
    )

    @contextmanager
    def noting_damage() -> Iterator[None]:
        try:
            yield
        except NsqaError as error:
            found["damaged"].append(str(error))

    with noting_damage():
        found["graph"] = workspace.graph_stats()
        if workspace.graph_file.exists() and find_spec("duckdb"):
            with workspace.graph() as graph:
                found["edited"] = list(_edited(graph.stats["origins"]))
    with noting_damage():
        found["vectors"] = vectors.about if (vectors := Vectors.of(workspace)) else None
    for dataset in workspace.datasets():
        for split in workspace.splits(dataset):
            with noting_damage():
                found["splits"].append(_split(workspace, dataset, split))
    for run in Run.all(workspace):
        with noting_damage():
            found["runs"].append(_run(run))
    return found


def compare_runs(workspace: Workspace, names: Sequence[str] = ()) -> list[ListedRun]:
    """The runs of these names, or all that can be read, the oldest first."""
    if names:
        return [_run(Run.trained(workspace, name)) for name in names]
    listed = []
    for run in Run.all(workspace):
        try:
            listed.append(_run(run))
        except NsqaError as error:
            notice(str(error))
    return listed


def _run(run: Run) -> ListedRun:
    default, finished = Run.default(run.workspace), run.is_finished
    if finished and not run.weights.exists():
        raise NsqaError(f"{run.weights} is missing. Copy it again, or delete the run.")
    is_default = bool(default and default.name == run.name)
    return {
        **run.summary(),
        "finished": finished,
        "default": is_default,
        "settings": run.about["settings"],
    }


def _edited(origins: list[Origin]) -> Iterator[str]:
    """Dumps are too large to read for this, and nobody edits them."""
    for origin in (origin for origin in origins if origin["kind"] in ("glossary", "ontology")):
        file, checksum = origin["file"], origin["sha256"]
        if file and checksum and Path(file).is_file() and file_checksum(Path(file)) != checksum:
            yield file


def _split(workspace: Workspace, dataset: str, split: str) -> ListedSplit:
    is_imported = workspace.split_file(dataset, split).exists()
    imported = Split(workspace, dataset, split).about if is_imported else None
    about = imported or Shards(workspace.features(dataset, split)).about
    try:
        Shards.of(workspace, dataset, split).check_files()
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
