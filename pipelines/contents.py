"""What a workspace holds."""

from typing import Any

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets.store import open_split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run


def contents(workspace: Workspace) -> dict[str, Any]:
    vectors, default = Vectors.of(workspace), Run.default(workspace)
    return {
        "home": str(workspace.home),
        "graph": workspace.graph_stats(),
        "vectors": vectors and vectors.about,
        "splits": [
            _split(workspace, dataset, split)
            for dataset in workspace.datasets()
            for split in workspace.splits(dataset)
        ],
        "runs": [
            run.summary()
            | {"finished": run.is_finished, "default": bool(default and default.name == run.name)}
            for run in Run.all(workspace)
        ],
    }


def _split(workspace: Workspace, dataset: str, split: str) -> dict[str, Any]:
    if workspace.split_file(dataset, split).exists():
        about = open_split(workspace, dataset, split)[1]
    else:
        about = Shards(workspace.features(dataset, split)).about
    try:
        state = Shards.of(workspace, dataset, split) and "made"
    except NsqaError:
        state = "stale" if workspace.has_features(dataset, split) else "none"
    notes = {key: about.get(key, {}) for key in ("questions", "left_out", "remarks")}
    return {"dataset": dataset, "split": split, "shards": state} | notes
