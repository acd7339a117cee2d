import os
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from helpers import NSQA, jsonl, kill_when, many_questions, sample_rows, written
from torch.utils.data import DataLoader

from nsqa import ShardDataset
from nsqa.kg.relations import RELATIONS
from nsqa.pipelines.datasets import store
from nsqa.pipelines.features import changes

MAKE = ("features", "make", "--dataset", "many", "--split", "train", "--variants", 2)


def contents(commands):
    folder = commands.workspace.features("many", "train")
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.parquet")}


@pytest.fixture
def many(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "GROUP_ROWS", 50)
    sample("data", "add", "many", many_questions(tmp_path / "many.jsonl", 600))
    return sample


def test_shards_hold_what_show_prints(sample):
    for row in pq.read_table(sample.workspace.features("sample", "test")).to_pylist():
        shown = sample.json(
            "features", "show", "--context", row["context"], "--question", row["question"]
        )
        columns = (row[f"link_{name}"] for name in ("context", "question", "relation", "weight"))
        links = [(c, q, RELATIONS[r], w) for c, q, r, w in zip(*columns, strict=True)]
        assert links and links == [tuple(pair.values())[:4] for pair in shown["pairs"]]
        assert shown["context_tokens"] == row["context_tokens"]


def test_show_is_readable(sample):
    output = sample("features", "show", "--context", "A fast car.", "--question", "Quick?").stdout
    assert output.split("\n")[1].split() == ["1", "fast", "synonym", "1.00"]


def test_only_train_has_variants(sample):
    train, dev = (sample.workspace.features("sample", split) for split in ("train", "dev"))
    plain, variant = (pq.read_table(path) for path in (train, train / "_variants/01"))
    assert plain["answers"] == variant["answers"] and plain["question"] != variant["question"]
    assert not (dev / "_variants").exists()
    assert "Only the train" in sample.fails("features", "make", "--split", "dev", "--variants", 1)


def test_held_out_questions_stay_out_of_train(sample, tmp_path):
    leaked = [row | {"question": row["question"].upper()} for row in sample_rows("test")]
    file = jsonl(tmp_path / "rows.jsonl", sample_rows("train") + leaked)
    sample("data", "add", "sample", file, "--split", "train")
    assert "Leaving out 10" in sample("features", "make", "--split", "train").stderr
    result = sample.json("features", "make", "--split", "train")
    assert (result["questions"], sum(result["left_out"].values())) == (80, 10)
    assert result["links_per_question"]["same"] > 1


def test_any_number_of_workers_gives_the_same_rows(many):
    many(*MAKE, "--workers", 1)
    alone = contents(many)
    shutil.rmtree(many.home / "features/many")
    many(*MAKE, "--workers", 3)
    assert len(alone) == 36 and contents(many) == alone


# Every Python process loads this. It notes and stops any use of an address that is not loopback.
LOOPBACK_ONLY = """
import pathlib, sys

def check(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        place = arguments if event == "socket.getaddrinfo" else arguments[1]
        if type(place) is tuple and place[0] not in (None, "localhost", "127.0.0.1", "::1"):
            with pathlib.Path(__file__).with_name("stopped").open("a") as file:
                print(place[0], file=file)
            raise OSError("not loopback")

sys.addaudithook(check)
"""


def test_ray_gives_the_same_rows_and_stays_on_this_machine(many, tmp_path):
    pytest.importorskip("ray", reason="Ray has no build for this Python")
    many(*MAKE)
    local = contents(many)
    shutil.rmtree(many.home / "features/many")
    site = written(tmp_path / "site/sitecustomize.py", LOOPBACK_ONLY)
    stopped = written(site.with_name("stopped"), "")
    command = map(str, (*NSQA, "--home", many.home, *MAKE, "--ray", "local"))
    subprocess.run(list(command), env=os.environ | {"PYTHONPATH": str(site.parent)}, check=True)
    assert contents(many) == local
    assert not stopped.read_text()


def test_a_killed_job_keeps_the_old_shards_and_goes_on(many):
    many(*MAKE)
    whole, parent = contents(many), many.home / "features/many"
    (parent / "train" / changes.TERMS).unlink()  # so that all is made anew, which takes a while
    kill_when((*NSQA, "--home", many.home, *MAKE), lambda: any(parent.glob(".*/_coverage/0*")))
    assert contents(many) == whole
    assert "Going on from" in many(*MAKE).stderr
    assert contents(many) == whole


def test_a_torch_dataset_yields_each_row_once(many):
    many(*MAKE)
    rows = list(
        DataLoader(ShardDataset(many.workspace.features("many", "train")), None, num_workers=2)
    )
    assert sorted(int(row["id"]) for row in rows) == list(range(1, 601))
    assert rows[0]["links"].shape[1] == len(rows[0]["context_tokens"])


@pytest.mark.parametrize("world", [2, 7])
def test_ranks_get_as_many_batches(sample, world):
    dataset = ShardDataset(sample.workspace.features("sample", "train"))
    dataset.world, shares = world, []
    for dataset.rank in range(world):
        shares.append(list(dataset))
    assert set(map(len, shares)) == {-(-80 // world)}
    once = [int(row["id"]) for share in shares for row in share if not row["is_repeat"]]
    assert once == list(range(1, 81))


def test_several_splits_at_once(sample):
    made = sample.json("features", "make", "--split", "dev", "--split", "test")
    assert [about["split"] for about in made] == ["dev", "test"]
    assert "one value" in sample.fails("eval", "--split", "dev", "--split", "test")


def test_without_ray_the_reason_is_given(sample, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    assert "Python 3.15" in sample.fails("features", "make", "--split", "dev", "--ray", "local")


def test_stale_shards_name_the_command_that_mends_them(sample, tmp_path):
    sample("kg", "build", "--glossary", written(tmp_path / "g.csv", "x,is_a,y"))
    sample.workspace.graph_summary.unlink()
    message = sample.fails("train")
    assert "another graph" in message and "features make --dataset sample --split train" in message
    assert {split["shards"] for split in sample.json("data", "list")["splits"]} == {"stale"}
