import json

import pytest
from helpers import flip_a_bit, written

from nsqa.pipelines.workspace.storage import replacing


def test_two_writers_never_publish_each_others_file(tmp_path):
    target = tmp_path / "out.txt"
    with replacing(target) as slow:
        slow.write_text("half")
        with replacing(target) as quick:
            quick.write_text("quick")
        assert target.read_text() == "quick"
        slow.write_text(slow.read_text() + " and the rest")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["half and the rest"]


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5])
def test_a_flipped_bit_in_a_split_is_noticed(sample, share):
    flip_a_bit(sample.workspace.split_file("sample", "train"), share)
    assert "train.parquet is damaged" in sample.fails("features", "make", "--split", "train")


@pytest.mark.parametrize("name", ["model.safetensors", "run.json", "trained_on.npy"])
def test_a_flipped_bit_in_a_run_is_noticed(trained, name):
    flip_a_bit(trained.home / "runs/run-001" / name, 0.6)
    message = trained.fails("eval", "--split", "dev")
    assert name in message and "damaged" in message


def test_a_flipped_bit_in_the_vectors_is_noticed_and_an_import_mends_it(sample, tmp_path):
    file = written(tmp_path / "v.txt", "cat 1 2\ndog 3 4\n")
    sample("data", "vectors", file)
    flip_a_bit(next(sample.workspace.vectors.glob("*/table.f16")), 0.6)
    assert "damaged" in sample.fails("train")
    sample("data", "vectors", file)
    assert sample.train()["epochs"] == 2


@pytest.mark.parametrize("name", ["runs/run-001/run.json", "features/sample/dev/_manifest.json"])
def test_a_manifest_with_a_key_missing_or_of_another_type(trained, name):
    whole = json.loads((trained.home / name).read_text())
    del whole["checksum"]
    for key in ("questions", "relations", "words_version"):
        for broken in (whole | {key: "x"}, {k: v for k, v in whole.items() if k != key}):
            written(trained.home / name, json.dumps(broken))
            assert "damaged" in trained.fails("eval", "--split", "dev")


def test_a_damaged_file_hides_nothing_else(trained):
    trained.train()
    for name in ("datasets/sample/dev.parquet", "runs/run-001/run.json"):
        written(trained.home / name, (trained.home / name).read_bytes()[:100])
    listed = trained.json("data", "list")
    assert [split["split"] for split in listed["splits"]] == ["test", "train"]
    assert [run["run"] for run in listed["runs"]] == ["run-002"]
    assert trained("data", "list").stdout.count("Unreadable") == 2
