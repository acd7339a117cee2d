import errno
import hashlib
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest
from helpers import NSQA, ROOT, dump_row, written

from nsqa import Graph, Workspace
from nsqa.kg import build, numbering
from nsqa.pipelines.graphs.build import build_graph
from nsqa.pipelines.graphs.store import dump_path


@pytest.fixture
def built(nsqa, tmp_path):
    rows = dump_row("IsA", "dog", "animal", 1) + dump_row("Synonym", "dog", "hound")
    nsqa(
        "kg", "build", "--dump", written(tmp_path / "dump.csv", rows + dump_row("PartOf", "a", "b"))
    )
    return nsqa


@pytest.fixture
def old(nsqa, tmp_path):
    """The workspace that version 1 wrote."""
    shutil.unpack_archive(ROOT / "tests/pipelines/workspace/version-1.tar.xz", tmp_path)
    return nsqa


def glossary(nsqa, path, rows, *options):
    return nsqa("kg", "build", "--glossary", written(path, rows), *options)


def edges(nsqa, term):
    return {edge["term"]: edge["weight"] for edge in nsqa.json("kg", "lookup", term)}


def test_a_build_replaces_only_the_sources_that_it_names(built, tmp_path):
    (tmp_path / "dump.csv").unlink()
    assert "Kept conceptnet" in glossary(built, tmp_path / "g.csv", "dog,is_a,pet").stderr
    assert "Replaced g.csv" in glossary(built, tmp_path / "g.csv", "dog,is_a,friend").stderr
    assert edges(built, "dog") == {"friend": 1, "hound": 1, "animal": 0.5}
    assert built.json("kg", "stats")["left_out"] == {"other relation": 1}
    assert dump_path(built.workspace) == tmp_path / "dump.csv"
    glossary(built, tmp_path / "g.csv", "dog,is_a,pet", "--fresh")
    assert edges(built, "dog") == {"pet": 1}


def test_glossaries_of_one_name_in_two_folders_both_stay(nsqa, tmp_path):
    for folder, kind in (("a", "pet"), ("b", "friend"), ("b", "guard")):
        glossary(nsqa, tmp_path / folder / "terms.csv", f"dog,is_a,{kind}")
    assert edges(nsqa, "dog").keys() == {"pet", "guard"}


def test_a_source_says_where_it_came_from(built, tmp_path):
    (origin,) = built.json("kg", "stats")["origins"]
    assert origin["sha256"] == hashlib.sha256((tmp_path / "dump.csv").read_bytes()).hexdigest()
    assert (origin["name"], origin["licence"], origin["rows"]) == ("conceptnet", "CC BY-SA 4.0", 2)
    assert json.loads(built.workspace.graph_summary.read_text())["format"] == 1


def test_the_glossary_wins_and_blocks_until_it_is_removed(built, tmp_path):
    before = built.json("kg", "stats")
    glossary(built, tmp_path / "g.csv", "dogs,is_a,animal,0.01\nhound,synonym,dog,0")
    built("kg", "build", "--dump", tmp_path / "dump.csv")
    assert edges(built, "dog") == {"animal": 0.01}
    assert built.json("kg", "stats")["left_out"]["blocked"] == 1
    assert "Name one of conceptnet, g.csv" in built.fails("kg", "remove", "wordnet")
    assert built.json("kg", "remove", "g") == before


def test_a_blocked_pair_is_not_linked_another_way(built, tmp_path):
    glossary(built, tmp_path / "g.csv", "hound,is_a,animal\ndog,synonym,hound,0")
    shown = built.json("features", "show", "--context", "A dog.", "--question", "Which hound?")
    assert shown["pairs"] == []


def test_a_dump_keeps_the_acronym_apart_from_the_verb(nsqa, tmp_path):
    nsqa("kg", "add", written(tmp_path / "dump.csv", dump_row("IsA", "aids", "disease")))
    assert edges(nsqa, "AIDS") == {"disease": 1}
    assert nsqa.workspace.matcher().relate("Sleep aids memory.", "Which disease?")["pairs"] == []


def test_builds_at_once_lose_nothing(built, tmp_path):
    def build(kind):
        path = written(tmp_path / f"{kind}.csv", f"dog,is_a,{kind}")
        command = (*NSQA, "--home", built.home, "kg", "build", "--glossary", path)
        subprocess.run(command, capture_output=True, check=True)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(build, ("pet", "friend", "guard")))
    assert edges(built, "dog").keys() == {"pet", "friend", "guard", "animal", "hound"}


@pytest.mark.parametrize("folder", ["what?", "it's 100% #1 *[x]"])
def test_signs_in_the_path(tmp_path, folder):
    workspace = Workspace(tmp_path / folder)
    for kind in ("pet", "friend"):
        build_graph(workspace, glossaries=[written(tmp_path / f"{kind}.csv", f"dog,is_a,{kind}")])
    with workspace.graph() as graph:
        assert [edge["term"] for edge in graph.lookup("dog")] == ["friend", "pet"]


def test_a_locked_graph_is_called_locked(built, tmp_path):
    hold = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    command = (sys.executable, "-c", hold, built.workspace.graph_file)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        rebuild = ("build", "--fresh", "--dump", tmp_path / "dump.csv")
        messages = [built.fails("kg", *words) for words in (["stats"], rebuild)]
        holder.communicate(b"\n")
    assert all("locked by another" in text and "kg build" not in text for text in messages)


def test_a_damaged_graph_is_replaced_only_on_request(built, tmp_path):
    built.workspace.graph_file.write_bytes(b"scrap" * 9999)
    assert "--fresh" in built.fails("kg", "build", "--dump", tmp_path / "dump.csv")
    assert built.json("kg", "build", "--dump", tmp_path / "dump.csv", "--fresh")["edges"] == 2


def test_other_programs_can_read_the_file(built):
    with duckdb.connect(built.workspace.graph_file, read_only=True) as db:
        assert db.sql("FROM edges").columns == ["head", "relation", "tail", "weight", "source"]
        [(tags,)] = db.sql("SELECT tags FROM duckdb_databases() WHERE path NOT NULL").fetchall()
    assert tags["storage_version"].startswith("v1.0")


def test_a_graph_in_memory_lets_go_of_its_file(built):
    with Graph(built.workspace.graph_file, in_memory=True) as graph:
        opener = "import duckdb, sys; duckdb.connect(sys.argv[1]).execute('DROP TABLE links')"
        subprocess.run((sys.executable, "-c", opener, built.workspace.graph_file), check=True)
        assert [step["tail"] for step in graph.path("hound", "animal")] == ["dog", "animal"]


def test_a_version_1_graph_opens_whole_and_stays_untouched(old, tmp_path):
    expected = json.loads((tmp_path / "expected.json").read_text())["edges"]
    before = {path: path.read_bytes() for path in old.home.glob("graph*")}
    with old.workspace.graph() as graph:
        found = graph.edges().to_pylist()
        assert graph.fingerprint == old.workspace.graph_stats()["fingerprint"]
    # Words that are now told from their lower-case twins keep their capitals.
    found = [edge | {"head": edge["head"].lower()} for edge in found]
    assert sorted(found, key=str) == sorted(expected, key=str)
    assert edges(old, "AIDS") == {"disease": 1}
    assert {path: path.read_bytes() for path in old.home.glob("graph*")} == before


def test_a_version_1_graph_is_converted_once(old, tmp_path, monkeypatch):
    first = edges(old, "car")
    (copy,) = old.home.glob(".graph*")
    with monkeypatch.context() as patch:
        patch.delattr(build, "fill")
        assert edges(old, "car") == first
    copy.write_bytes(b"scrap")
    assert edges(old, "car") == first
    glossary(old, tmp_path / "more.csv", "dog,is_a,pet")
    assert not copy.exists()


def test_a_version_1_graph_opens_on_a_read_only_disk(old, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(build, "write_graph", refuse)
    assert edges(old, "AIDS") == {"disease": 1}
    with old.workspace.graph(in_memory=True) as graph:
        assert graph.path("automobile", "car")
    assert not list(old.home.glob(".graph*"))


def test_a_change_normalises_only_what_is_new(built, tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(numbering, "normalise", lambda term: seen.append(term) or term)
    glossary(built, tmp_path / "g.csv", "dog,is_a,pet")
    assert seen == ["pet"]


def test_a_version_1_graph_keeps_its_sources_when_it_changes(old, tmp_path):
    glossary(old, tmp_path / "more.csv", "dog,is_a,pet")
    counts = {"conceptnet:/d/sample": 115, "glossary:terms.csv": 4, "glossary:more.csv": 1}
    assert old.json("kg", "stats")["sources"] == counts
    assert dump_path(old.workspace).name == "edges.csv"
    assert old.json("kg", "remove", "terms.csv")["edges"] == 116
