"""A workspace as nsqa 0.1.0 wrote it from the built-in sample, with what that version answered."""

import json
import tarfile
from pathlib import Path

import pytest
from helpers import sample_rows, written


@pytest.fixture
def expected(tmp_path):
    """Unpacks the workspace where the `nsqa` fixture has its home."""
    with tarfile.open(Path(__file__).with_name("version-1.tar.xz")) as archive:
        archive.extractall(tmp_path)
    return json.loads((tmp_path / "expected.json").read_text())


def test_all_of_it_is_listed_as_fresh(nsqa, expected):
    listed = nsqa.json("data", "list")
    assert not listed["damaged"] and listed["vectors"]["source"] == "vectors.txt"
    assert [split["shards"] for split in listed["splits"]] == ["made"] * 3
    runs = {run["run"]: run["finished"] for run in listed["runs"]}
    assert runs == {"run-001": True, "encoder": True, "interrupted": False}


def test_the_graph_has_its_edges_and_gives_the_same_links(nsqa, expected):
    assert len(nsqa.workspace.graph().edges()) == len(expected["edges"])
    row = sample_rows("test")[0]
    assert (
        nsqa.workspace.matcher().relate(row["context"], row["question"])["pairs"]
        == (expected["relations"]["pairs"])
    )


@pytest.mark.parametrize("run", ["run-001", "encoder"])
def test_runs_give_the_same_answers_also_after_new_vectors_and_shards(
    nsqa, expected, tmp_path, run, in_32_bits
):
    def answers():
        nsqa("eval", "--split", "test", "--run", run, "--predictions", tmp_path / "p.json")
        return json.loads((tmp_path / "p.json").read_text())

    assert answers() == expected["predictions"][run]
    nsqa("data", "vectors", written(tmp_path / "v.txt", "bee 1 0\n"))
    nsqa("features", "make", "--split", "test")
    assert answers() == expected["predictions"][run]


def test_the_interrupted_run_goes_on_as_it_would_have(nsqa, expected):
    assert "Going on from step 10" in nsqa("train", "--resume", "--run", "interrupted").stderr
    history = json.loads((nsqa.home / "runs/interrupted/metrics.json").read_text())
    assert [epoch["loss"] for epoch in history] == pytest.approx(expected["resumed_losses"], 1e-3)
