from pathlib import Path

from helpers import sample_rows, scholarlyread_zip, written

from nsqa import Workspace
from nsqa.pipelines.demo import SAMPLE
from nsqa.pipelines.reproduction import grid
from nsqa.pipelines.training.runs import Run


def test_the_grid_goes_on_and_leaves_the_default_run(trained, tmp_path, monkeypatch):
    assert "nsqa data fetch scholarlyread" in trained.fails("reproduce")
    archive = scholarlyread_zip({split: sample_rows(split) for split in ("train", "dev", "test")})
    trained("data", "add", "scholarlyread", written(tmp_path / "Data.zip", archive))
    trained("data", "add", "scholarlyread", SAMPLE / "dev.csv", "--split", "reworded")
    monkeypatch.setattr(grid, "TABLE_2", ("test-2",))
    quick = ("reproduce", "--seeds", 1, "--epochs", 1)
    trained(*quick, "--table", "paper")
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
    assert real.graph().lookup("method") != shuffled.graph().lookup("method")
    assert not any(run.settings.flags or run.settings.variants for run in Run.all(real))


def test_all_of_squad_gives_the_full_grid():
    def sizes(questions):
        return {round(cell.fraction * questions) for cell in grid.cells("squad", 3, questions)}

    assert (sizes(11_877), sizes(87_599)) == ({8760}, {8760, 87_599})
