import csv
import gzip
import random
import resource
import subprocess

import networkx as nx
import pyarrow.parquet as pq
import pytest
from helpers import NSQA, dump_row, kill_when, written

from nsqa.kg.sources import conceptnet

ROWS = [
    dump_row("Antonym", "hot", "cold", 0.5),
    dump_row("ExternalURL", "cat", "http://example.org/cat"),
    dump_row("InstanceOf", "paris", "city"),
    dump_row("IsA", "/c/en/cats/n/wn/animal", "/c/en/animal/n", 1.0),
    dump_row("IsA", "cat", "animal", 0.4),
    dump_row("IsA", "dog", "animal"),
    dump_row("MannerOf", "sprint", "run", 7),
    dump_row("RelatedTo", "cat", "whisker"),
    dump_row("Synonym", "cat", "/c/fr/chat"),
    dump_row("Synonym", "/c/de/katze", "cat"),
    dump_row("Synonym", "cat", "cats"),
    dump_row("Synonym", "neural_networks", "connectionist_model"),
]


@pytest.fixture
def built(nsqa, tmp_path):
    dump = written(tmp_path / "dump.csv.gz", gzip.compress("".join(ROWS).encode()))
    nsqa("kg", "build", "--dump", dump)
    return nsqa


def edges(nsqa, term):
    return [(e["relation"], e["term"], e["weight"]) for e in nsqa.json("kg", "lookup", term)]


def test_edges_are_normalised_typed_and_merged(built):
    assert edges(built, "Cats") == [("is_a", "animal", 0.5)]
    assert edges(built, "animal") == [("has_kind", "dog", 1), ("has_kind", "cat", 0.5)]
    assert edges(built, "cold") == [("distinct", "hot", 0.25)]
    assert edges(built, "sprinting") == [("is_a", "run", 1)]
    assert edges(built, "neural-network") == [("synonym", "connectionist model", 1)]
    assert edges(built, "'; DROP TABLE terms; --") == []


def test_every_row_is_an_edge_or_counted(built):
    stats = built.json("kg", "stats")
    reasons = {"other relation": 2, "not English": 2, "same term at both ends": 1, "duplicate": 1}
    assert stats["left_out"] == reasons
    assert stats["edges"] == len(ROWS) - 6


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("title\n\n", "\n\n")])
def test_order_packing_and_line_ends_do_not_matter(built, tmp_path, monkeypatch, start, end):
    monkeypatch.setattr(conceptnet, "BLOCK", 300)
    rows = random.Random(0).sample(ROWS, len(ROWS))
    dump = written(tmp_path / "plain.csv", start + end.join(row.rstrip() for row in rows))
    before = built.json("kg", "stats")["fingerprint"]
    assert built.json("kg", "build", "--dump", dump)["fingerprint"] == before


def test_further_relations(built, tmp_path):
    build = ("kg", "build", "--dump", tmp_path / "dump.csv.gz", "--relation")
    built(*build, "relatedto")
    assert edges(built, "whiskers") == [("associated", "cat", 1)]
    assert "Unknown relation" in built.fails(*build, "Likes")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.csv.gz", gzip.compress("".join(ROWS).encode())[:-30], "cut off"),
        ("cut.csv", "".join(ROWS)[:-9], "cut off"),
        ("page.csv.gz", "<html>Not found</html>", "not a ConceptNet dump"),
        ("other.csv", "a,b,c\n1,2,3\n", "not a ConceptNet dump"),
        ("empty.csv", "", "not a ConceptNet dump"),
        ("french.csv", dump_row("IsA", "/c/fr/chat", "/c/fr/animal"), "no English"),
    ],
    ids=lambda value: value if len(value) < 14 else "",
)
def test_a_bad_dump_leaves_the_old_graph(built, tmp_path, name, content, cause):
    before = built.json("kg", "stats")
    assert cause in built.fails("kg", "build", "--dump", written(tmp_path / name, content))
    assert built.json("kg", "stats") == before


def big_dump(folder):
    rows = (dump_row("IsA", f"w{n}x", f"w{n * 7919 % 50021}y") for n in range(60_000))
    return written(folder / "big.csv", "".join(rows))


def test_a_killed_build_leaves_the_old_graph(built, tmp_path):
    command = (*NSQA, "--home", built.home, "kg", "build", "--dump", big_dump(tmp_path))
    kill_when(command, lambda: any(built.home.glob(".graph.duckdb.tmp-*")))
    assert edges(built, "dog") == [("is_a", "animal", 1)]
    assert built.json(*command[5:])["edges"] == 60_000


def test_a_full_disk_leaves_the_old_graph(built, tmp_path):
    result = subprocess.run(
        (*NSQA, "--home", built.home, "kg", "build", "--dump", big_dump(tmp_path)),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "disk full" in result.stderr and "Traceback" not in result.stderr
    assert edges(built, "dog") == [("is_a", "animal", 1)]


def test_an_open_graph_outlives_a_rebuild(built, tmp_path):
    with built.workspace.graph() as old:
        built("kg", "build", "--glossary", written(tmp_path / "g.csv", "dog,synonym,hound"))
        assert [edge["term"] for edge in old.lookup("dog")] == ["animal"]
        assert edges(built, "dog") == [("is_a", "animal", 1), ("synonym", "hound", 1)]


def test_path(built):
    steps = [(s["head"], s["relation"], s["tail"]) for s in built.json("kg", "path", "cats", "dog")]
    assert steps == [("cat", "is_a", "animal"), ("animal", "has_kind", "dog")]
    assert "No chain" in built.fails("kg", "path", "cat", "hot")
    assert "not in the graph" in built.fails("kg", "path", "cat", "zebra")


def test_export(nsqa, tmp_path):
    nsqa("kg", "build", "--glossary", written(tmp_path / "g.csv", "=sum,is_a,formula\n"))
    for suffix in ("parquet", "csv", "graphml"):
        nsqa("kg", "export", tmp_path / f"out.{suffix}")
    assert pq.read_table(tmp_path / "out.parquet")["head"].to_pylist() == ["=sum"]
    assert list(nx.read_graphml(tmp_path / "out.graphml").edges()) == [("=sum", "formula")]
    assert next(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))["head"] == "'=sum"


def test_an_output_is_written_through_a_link(built, tmp_path):
    (tmp_path / "link.csv").symlink_to(written(tmp_path / "real.csv", ""))
    built("kg", "export", tmp_path / "link.csv")
    assert "animal" in (tmp_path / "real.csv").read_text()


def test_the_real_interrupted_download(nsqa, shared):
    dump = shared / "conceptnet/interrupted-download.csv.gz"
    assert "cut off" in nsqa.fails("kg", "build", "--dump", dump)


def test_graphml_keeps_markup_as_text(nsqa, tmp_path):
    rows = 'r&d\tis_a\t<b>"work"\t0.3\nr&d\tsynonym\t<b>"work"\nbell\x07\tis_a\tr&d\n'
    nsqa("kg", "build", "--glossary", written(tmp_path / "a&b.tsv", rows))
    nsqa("kg", "export", tmp_path / "out.graphml")
    graph, stored = nx.read_graphml(tmp_path / "out.graphml"), nsqa.workspace.graph().edges()
    edges = [{"head": h, "tail": t} | about for h, t, about in graph.edges(data=True)]
    wanted = [e | {"head": e["head"].replace("\x07", "\ufffd")} for e in stored.to_pylist()]
    assert len(edges) == 3
    assert all(edge | {"weight": round(edge["weight"], 6)} in edges for edge in wanted)
