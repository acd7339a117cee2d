"""Running the grid. Each cell is a named run, so a stopped grid goes on where it was."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets.store import open_split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.evaluation import evaluate
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.progress import notice
from nsqa.pipelines.reproduction import grid
from nsqa.pipelines.reproduction.benches import Benches
from nsqa.pipelines.reproduction.grid import SCHOLARLYREAD, SQUAD, Cell
from nsqa.pipelines.reproduction.results import write_results
from nsqa.pipelines.storage import fingerprint, write_json
from nsqa.pipelines.training.runs import Run
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace import DEV, TRAIN, Workspace

REWORDED = "reworded"


def reproduce(
    workspace: Workspace,
    tables: Sequence[str] = (),
    dump: Path | None = None,
    seeds: int = 3,
    epochs: int | None = None,
) -> dict[str, Any]:
    cells: list[Cell] = []
    for table in dict.fromkeys(tables or grid.TABLES):
        dataset = SQUAD if table == SQUAD else SCHOLARLYREAD
        if {TRAIN, DEV} <= set(workspace.splits(dataset)):
            cells += grid.cells(table, seeds, open_split(workspace, dataset, TRAIN)[1]["questions"])
        elif dataset == SQUAD and not tables:
            notice("Leaving out SQuAD. To have it, run `nsqa data fetch squad`.")
        else:
            raise NsqaError(f"The grid needs {dataset}. Run `nsqa data fetch {dataset}`.")
    benches, outcomes = Benches(workspace, dump), {}
    for number, cell in enumerate(cells, 1):
        notice(f"Cell {number} of {len(cells)}: {cell.dataset}, {cell.preset}, {cell.condition}")
        outcomes[cell] = _outcome(benches, cell, epochs)
        result = write_results(outcomes, benches.folder)
    return result


def _outcome(benches: Benches, cell: Cell, epochs: int | None) -> dict[str, Any]:
    graph, changes = grid.CONDITIONS[cell.condition]
    wanted = [DEV] if cell.dataset == SQUAD else ["test", REWORDED]
    scored = [split for split in wanted if split in benches.workspace.splits(cell.dataset)]
    splits = [TRAIN, DEV, *scored]
    bench = benches.with_shards(graph, cell.dataset, splits)

    settings = changes | {
        key: getattr(cell, key) for key in ("dataset", "preset", "fraction", "seed")
    }
    if epochs or (cell.preset == "paper" and not torch.cuda.is_available()):
        settings["epochs"] = epochs or grid.PAPER_EPOCHS_ON_CPU
    # Named after all that it depends on, so that new data never meets an old result.
    made = [Shards.of(bench, cell.dataset, split).about["fingerprint"] for split in splits]
    vectors = Vectors.of(bench)
    job = fingerprint(Settings.of(**settings).toml(), made[:2], vectors and vectors.fingerprint)
    run = Run(bench, re.sub(r"\W+", "-", f"{cell.dataset} {cell.condition} {job}").lower())
    train(bench, run.name, resume=run.manifest.exists(), **settings)

    stored = run.folder / f"scores-{fingerprint(made)}.json"
    if not stored.exists():
        answers = {split: run.folder / f"{split}-predictions.json" for split in scored}
        f1 = {s: evaluate(bench, s, cell.dataset, run.name, answers[s])["f1"] for s in scored}
        write_json(stored, {"f1": f1, "examples": _table_2(bench, answers.get("test"))})
    return json.loads(stored.read_bytes()) | run.summary() | {"history": run.history}


def _table_2(bench: Workspace, predictions: Path | None) -> list[dict[str, str]]:
    if not predictions:
        return []
    given = json.loads(predictions.read_bytes())
    rows = {
        row["id"]: row for row in open_split(bench, SCHOLARLYREAD, "test")[0].read().to_pylist()
    }
    return [
        {
            "question": row["question"],
            "answer": row["answers"][0]["text"],
            "given": given[row["id"]],
        }
        for row in filter(None, map(rows.get, grid.TABLE_2))
    ]
