import json
import shutil

import pyarrow.parquet as pq
import pytest
from helpers import written

MAKE = ("features", "make", "--split", "train")


def rows(commands):
    folder = commands.workspace.features("sample", "train")
    return {f.relative_to(folder): pq.read_table(f).to_pylist() for f in folder.rglob("*.parquet")}


@pytest.mark.parametrize(
    ("row", "changes"),
    [
        ("zebra,is_a,quagga", False),
        ("limitation,synonym,method,0.4", True),
        ("main limitation,synonym,sensor", True),
        ("reduce,synonym,lower,0", True),
        ("reduce,associated,detect", True),  # also links that run through these
    ],
)
def test_an_update_gives_the_shards_that_are_made_anew(sample, tmp_path, row, changes):
    sample(*MAKE, "--variants", 3)
    before = rows(sample)
    graph = sample.json("kg", "build", "--glossary", written(tmp_path / "g.csv", row))
    updated, after = sample.json(*MAKE), rows(sample)
    shard = sample.workspace.features("sample", "train") / "_variants/03/shard-00000.parquet"
    assert pq.read_metadata(shard).metadata[b"graph"].decode() == graph["fingerprint"]

    shutil.rmtree(sample.home / "features")
    anew = sample.json(*MAKE, "--variants", 3)
    differing = {a["id"] for f in after for a, b in zip(after[f], before[f], strict=True) if a != b}
    assert after == rows(sample)
    assert updated.pop("changed") == len(differing) and bool(differing) == changes
    assert updated | {"checksums": None} == anew | {"checksums": None}


def test_a_damaged_shard_is_made_anew(sample):
    before = rows(sample)
    written(sample.workspace.features("sample", "train") / "shard-00000.parquet", "?")
    assert sample.json("data", "list")["splits"][2]["shards"] == "stale"
    assert len(sample.json("features", "make", "--split", "all")) == 3
    assert rows(sample) == before


def test_an_edited_glossary_and_another_graph_are_noticed(trained, tmp_path):
    graph = trained.json("kg", "add", written(tmp_path / "g.csv", "x,is_a,y"))
    assert not trained.json("data", "list")["edited"]
    written(tmp_path / "g.csv", "x,is_a,z")
    assert "g.csv was edited" in trained("data", "list").stdout
    trained("features", "make", "--split", "dev")
    result = trained("eval", "--split", "dev", "--json")
    assert "another graph" in result.stderr
    assert json.loads(result.stdout)["graph"] == graph["fingerprint"]
