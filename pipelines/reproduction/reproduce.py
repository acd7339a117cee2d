"""Running the grid. Each cell is a named run, so a stopped grid goes on where it was."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets.store import Split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.evaluation.evaluate import evaluate
from nsqa.pipelines.reproduction import grid
from nsqa.pipelines.reproduction.grid import SCHOLARLYREAD, SQUAD, Cell
from nsqa.pipelines.reproduction.outcomes import Outcome, Shown
from nsqa.pipelines.reproduction.results import Outcomes, Results, write_results
from nsqa.pipelines.reproduction.workspaces import GridWorkspaces
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace.paths import DEV, TRAIN, Workspace
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.storage import fingerprint, read_json, write_json

SCORED = {SCHOLARLYREAD: ("test", "reworded"), SQUAD: (DEV,)}  # all but the first are optional


def reproduce(
    workspace: Workspace,
    tables: Sequence[str] = (),
    dump: Path | None = None,
    seeds: int = 3,
    epochs: int | None = None,
) -> Results:
    """Run the cells of `tables`, or of all. The results also hold what earlier calls finished."""
    cells: dict[Cell, bool] = {}  # whether to run it
    for table in grid.TABLES:
        dataset, is_wanted = (
            SQUAD if table == SQUAD else SCHOLARLYREAD,
            table in (tables or [table]),
        )
        if {TRAIN, DEV, SCORED[dataset][0]} <= set(workspace.splits(dataset)):
            questions = Split(workspace, dataset, TRAIN).about["questions"]
            cells |= dict.fromkeys(grid.cells(table, seeds, questions), is_wanted)
        elif dataset == SQUAD and not tables:
            notice("Leaving out SQuAD. To have it, run `nsqa data fetch squad`.")
        elif is_wanted:
            raise NsqaError(
                f"The grid needs all splits of {dataset}. Run `nsqa data fetch {dataset}`."
            )
    homes = GridWorkspaces(workspace, dump)

    def finished() -> Outcomes:
        """Read anew each time, since another call may be running another table."""
        return {cell: _outcome(homes, cell, epochs, make=False) for cell in cells}

    todo = [cell for cell, outcome in finished().items() if cells[cell] and not outcome]
    for number, cell in enumerate(todo, 1):
        notice(f"Cell {number} of {len(todo)}: {cell.dataset}, {cell.preset}, {cell.condition}")
        _outcome(homes, cell, epochs, make=True)
        write_results(finished(), homes.folder)
    return write_results(finished(), homes.folder)


def _outcome(homes: GridWorkspaces, cell: Cell, epochs: int | None, make: bool) -> Outcome | None:
    """A cell's outcome. Without `make`, only if an earlier call finished the cell."""
    home, settings = homes.with_graph(cell.graph), cell.settings(epochs)
    scored = [split for split in SCORED[cell.dataset] if split in home.splits(cell.dataset)]
    made = []
    for split in (TRAIN, DEV, *scored):
        if not (shards := homes.shards(cell.graph, cell.dataset, split, make)):
            return None
        made.append(shards.about["fingerprint"])

    # Named after all that it depends on, so that new data never meets an old result.
    vectors, data = Vectors.of(home), homes.trained_on(cell.graph, cell.dataset)
    job = fingerprint(Settings.of(settings).flat(), data, vectors and vectors.fingerprint)
    run = Run(home, re.sub(r"\W+", "-", f"{cell.dataset} {cell.condition} {job}").lower())
    stored = run.folder / f"outcome-{fingerprint(made)}.json"
    if make:
        train(home, settings, run.name, resume=run.manifest.exists())
        answers = {split: run.folder / f"{split}-predictions.json" for split in scored}
        scores = {s: evaluate(home, s, cell.dataset, run.name, answers[s]) for s in scored}
        write_json(stored, {"scores": scores, "examples": _table_2(home, answers.get("test"))})
    found = read_json(stored, dict[str, Any]())
    return Outcome(run.summary(), run.history, **found) if found else None


def _table_2(home: Workspace, predictions: Path | None) -> list[Shown]:
    if not predictions:
        return []
    given, groups = (
        json.loads(predictions.read_bytes()),
        Split(home, SCHOLARLYREAD, "test").groups(),
    )
    rows = {row["id"]: row for group in groups for row in group.to_pylist()}
    return [
        Shown(question=row["question"], answer=row["answers"][0]["text"], given=given[row["id"]])
        for row in filter(None, map(rows.get, grid.TABLE_2))
    ]
