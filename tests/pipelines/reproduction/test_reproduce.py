import shutil
from pathlib import Path

from helpers import jsonl, sample_rows, scholarlyread_zip, written

from nsqa import Workspace
from nsqa.pipelines.demo import SAMPLE
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.reproduction import grid
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.workspace.runs import Run


def add_scholarlyread(commands, tmp_path):
    archive = scholarlyread_zip({split: sample_rows(split) for split in ("train", "dev", "test")})
    commands("data", "add", "scholarlyread", written(tmp_path / "Data.zip", archive))


def test_the_grid_goes_on_and_leaves_the_default_run(trained, tmp_path, monkeypatch):
    assert "nsqa data fetch scholarlyread" in trained.fails("reproduce")
    add_scholarlyread(trained, tmp_path)
    trained("data", "add", "scholarlyread", SAMPLE / "dev.csv", "--split", "reworded")
    monkeypatch.setattr(grid, "TABLE_2", ("test-2",))
    quick = ("reproduce", "--seeds", 1, "--epochs", 1)
    assert trained.json(*quick, "--table", "paper")["unfinished"] == 12
    assert trained(*quick).stderr.count("Cell ") == 12

    # One part leaves the results of the others in place.
    result = trained.json(*quick, "--table", "paper")
    assert len(result["rows"]) == 15
    assert [row["published"] for row in result["rows"][6:9]] == [37.3, 74.9, 74.6]
    assert result["rows"][0]["table"] == "scholarlyread, 8 questions, fast"
    assert all(list(row["f1"]) == ["test", "reworded"] for row in result["rows"])
    assert result["examples"][0]["answer"] == "Early treatment"
    assert (trained.home / "reproduce/results.png").exists()
    assert [(r["run"], r["default"]) for r in trained.json("data", "list")["runs"]] == [
        ("run-001", True)
    ]

    assert [(time["reached"], time["epoch"]) for time in result["times"].values()] == [
        (False, 1)
    ] * 2
    plain, steered = (Path(row["runs"][0]) for row in result["rows"][6:8])
    compared = trained.json(
        *("eval", "--home", plain.parents[1], "--split", "test"),
        *("--run", steered.name, "--compare", plain.name),
    )
    assert [compared["compared"]["f1"]] == result["rows"][6]["f1"]["test"]

    real, shuffled = (
        Workspace(trained.home / "reproduce" / name) for name in ("conceptnet", "shuffled")
    )
    kept, moved = (
        {(e["head"], e["tail"]) for e in w.graph().edges().to_pylist()} for w in (real, shuffled)
    )
    assert len(moved) > 0.9 * len(kept) and len(moved & kept) < 0.1 * len(kept)
    assert not any(
        run.about["settings"][way] for way in ("flags", "variants") for run in Run.all(real)
    )


def test_new_inputs_never_meet_old_results(sample, tmp_path, monkeypatch):
    def run(commands):
        (row,) = commands.json("reproduce", "--table", "scholarlyread", "--epochs", 1)["rows"]
        assert len(row["f1"]["test"]) == 2
        return row

    def two_seeds(table, *_):
        cell = grid.Cell("scholarlyread", "fast", 1, True, grid.RECIPE, 0)
        return [cell, cell._replace(seed=1)] if table == "scholarlyread" else []

    monkeypatch.setattr(grid, "cells", two_seeds)
    add_scholarlyread(sample, tmp_path)
    assert "80 questions" in run(sample)["table"]

    copy = type(sample)(shutil.copytree(sample.home, tmp_path / "copy"))
    copy("data", "add", "other", jsonl(tmp_path / "dev.jsonl", sample_rows("train")[:2]))
    assert "78 questions" in run(copy)["table"]

    vectors = copy.json("data", "vectors", written(tmp_path / "v.txt", "bee 1 0\nhive 0 1\n"))
    bench = Workspace(Path(run(copy)["runs"][0]).parents[1])
    assert Shards.of(bench, "scholarlyread", "train").about["vectors"] == vectors["fingerprint"]


def test_a_gpu_takes_the_same_steps():
    for cell in (cell for table in grid.TABLES for cell in grid.cells(table, 1, 9000)):
        assert Settings.of(cell.settings(None), on_gpu=True) == Settings.of(cell.settings(None))


def test_all_of_squad_gives_the_full_grid():
    def sizes(questions):
        return {round(cell.fraction * questions) for cell in grid.cells("squad", 3, questions)}

    assert (sizes(11_877), sizes(87_599)) == ({8760}, {8760, 87_599})
