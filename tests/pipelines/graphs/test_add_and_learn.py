import gzip
from itertools import product

import pytest
from helpers import dump_row, written

from nsqa import Matcher, Workspace
from nsqa.pipelines.graphs.build import add_source
from nsqa.pipelines.reports.graph import reason

OBO = """format-version: 1.2
property_value: http://purl.org/dc/terms/license https://example.org/free

[Term]
id: X:1
name: neutron star

[Term]
id: X:2
name: magnetar
is_a: X:1
"""
ANTS = "Ant colony optimization (ACO) is slow. We use embeddings such as GloVe and fastText."
CLINICS = "An accountable care organization (ACO) pays the doctors."


@pytest.fixture
def mixed(nsqa, tmp_path):
    """A graph with a source of each kind but WordNet."""
    rows = dump_row("IsA", "dog", "animal", 0.7) + dump_row("Synonym", "dog", "hound")
    terms = "dog,synonym,hound,0\nHTTPS,is_a,=protocol,0.123456789\nAIDS,is_a,vitamin A lack"
    terms += "\n'=quoted,is_a,''+twice"
    nsqa("kg", "add", written(tmp_path / "dump.csv", rows))
    nsqa("kg", "add", written(tmp_path / "terms.csv", terms))
    nsqa("kg", "add", written(tmp_path / "stars.obo.gz", gzip.compress(OBO.encode())))
    nsqa("kg", "learn", written(tmp_path / "papers/ants.txt", ANTS).parent)
    return nsqa


def licences(stats):
    return {origin["name"]: origin["licence"] for origin in stats["origins"]}


def linked(matcher, context, question):
    return {pair["relation"] for pair in matcher.relate(context, question)["pairs"]}


def test_each_file_is_told_by_its_content(mixed):
    assert licences(mixed.json("kg", "stats")) == {
        "conceptnet": "CC BY-SA 4.0",
        "papers": None,
        "stars": "https://example.org/free",
        "terms.csv": None,
    }
    assert "example.org/free" in mixed("kg", "stats").stdout
    assert mixed.json("kg", "path", "magnetars", "neutron star")[0]["source"] == "ontology:stars"
    mixed("kg", "remove", "stars")
    assert mixed.json("kg", "lookup", "magnetar") == []


def test_names(mixed, tmp_path):
    add = ("kg", "add", tmp_path / "stars.obo.gz", "--name")
    assert "sky" in licences(mixed.json(*add, "sky"))
    for taken in ("terms.csv", "wordnet"):
        assert "another kind" in mixed.fails(*add, taken)
    assert "cannot be a name" in mixed.fails(*add, "a:/b")
    assert "kg learn" in mixed.fails("kg", "add", written(tmp_path / "a.pdf", "%PDF-1.4"))


def test_a_learnt_edge_shows_its_paper_and_sentence(mixed, tmp_path):
    (edge,) = mixed.json("kg", "lookup", "GloVe")
    assert edge["paper"] == str(tmp_path / "papers/ants.txt")
    assert edge["sentence"] == "We use embeddings such as GloVe and fastText."
    show = ("features", "show", "--context", "GloVe", "--question", "Which embeddings?")
    for words in (("kg", "lookup", "GloVe"), ("kg", "path", "GloVe", "fastText"), show):
        assert f'ants.txt: "{edge["sentence"]}"' in mixed(*words).stdout


def test_terms_are_shown_as_their_source_spells_them(mixed):
    (edge,) = mixed.json("kg", "lookup", "GloVe")
    assert (edge["term"], edge["spelling"]) == ("embed", "embeddings")
    assert "spelling" not in mixed.json("kg", "lookup", "magnetar")[0]
    assert "embeddings  0.90" in mixed("kg", "lookup", "GloVe").stdout
    graph, paper = mixed.workspace.matcher(), Matcher().for_paper(ANTS, "ants")
    for matcher, (context, question, said) in product(
        (graph, paper),
        [
            ("glove", "embedding", "GloVe is_a embeddings"),
            ("embedding", "glove", "embeddings has_kind GloVe"),
        ],
    ):
        assert reason(matcher.relate(context, question, explain=True)["pairs"][0]).startswith(said)


@pytest.mark.parametrize(("stored", "typed"), list(product(["IL-6", "IL6", "IL 6"], repeat=2)))
def test_a_numbered_name_is_found_with_or_without_its_hyphen(nsqa, tmp_path, stored, typed):
    nsqa("kg", "add", written(tmp_path / "terms.csv", f"{stored},is_a,cytokine"))
    assert nsqa.json("kg", "lookup", typed) and nsqa.json("kg", "path", typed, "cytokine")


def test_papers_given_to_add_point_to_learn(nsqa, tmp_path):
    paper = written(tmp_path / "papers/a.xml", '<?xml version="1.0"?><article/>')
    assert all("kg learn" in nsqa.fails("kg", "add", path) for path in (paper, paper.parent))


@pytest.mark.parametrize("ending", ["parquet", "graphml"])
def test_an_empty_export_is_called_empty(nsqa, tmp_path, ending):
    nsqa("kg", "learn", written(tmp_path / "a.txt", "Nothing is defined here."))
    nsqa("kg", "export", file := tmp_path / f"edges.{ending}")
    assert "no edges" in nsqa.fails("kg", "add", file)


def test_learning_adds_papers_and_replaces_those_read_again(mixed, tmp_path):
    mixed("kg", "learn", written(tmp_path / "clinics.txt", CLINICS))
    assert len(mixed.json("kg", "lookup", "ACO")) == 2
    mixed("kg", "learn", written(tmp_path / "papers/ants.txt", "Nothing is defined here."))
    assert [edge["sentence"] for edge in mixed.json("kg", "lookup", "ACO")] == [CLINICS]


def test_a_learnt_abbreviation_does_not_leak_into_another_paper(mixed, tmp_path):
    text = "Tabu search (TS) is old. We tried heuristics such as TS and GRASP."
    mixed("kg", "learn", written(tmp_path / "search.txt", text))
    matcher, question = mixed.workspace.matcher(), "Ant colony optimization?"
    assert linked(matcher, "ACO won.", question) == {"synonym"}
    assert linked(matcher.for_paper(ANTS, "ants"), "ACO won.", question) == {"abbreviation"}
    assert not linked(matcher, CLINICS, question)
    other = matcher.for_paper("The ACO pays.", "clinics")
    assert not linked(other, "ACO and TS won.", f"Which heuristic? {question}")
    assert [stand_in.words for stand_in in other.stand_ins("aco")] == [("aco",)]
    assert linked(other, "GloVe won.", "Which embeddings?") == {"is_a"}


@pytest.mark.parametrize("ending", ["csv", "parquet", "graphml"])
def test_an_export_built_again_is_the_same_graph(mixed, tmp_path, ending):
    mixed("kg", "export", file := tmp_path / f"edges.{ending}")
    copy = Workspace(tmp_path / "copy")
    before, after = mixed.json("kg", "stats"), add_source(copy, file)
    assert all(after[key] == before[key] for key in ("fingerprint", "sources"))
    assert licences(after) == licences(before)
    with mixed.workspace.graph() as old, copy.graph() as new:
        assert new.edges(whole=True) == old.edges(whole=True)
    rebuilt = mixed.json("kg", "build", "--fresh", "--glossary", file)
    assert rebuilt["fingerprint"] == before["fingerprint"]


def test_an_export_keeps_each_papers_abbreviations_private(nsqa, tmp_path):
    kinds = ("insurer", "employer")
    for kind in kinds:
        written(tmp_path / f"papers/{kind}.txt", f"{CLINICS} ACO is an {kind}.")
    nsqa("kg", "learn", tmp_path / "papers")
    assert len(nsqa.json("kg", "lookup", "ACO")) == 3
    nsqa("kg", "export", file := tmp_path / "edges.csv")
    add_source(copy := Workspace(tmp_path / "copy"), file)
    other = copy.matcher().for_paper(ANTS, "ants")
    assert not any(linked(other, "ACO won.", f"Which {kind}?") for kind in kinds)


@pytest.mark.parametrize("row", ["a,likes,b,1", "a,is_a,b,2", "a,is_a,b,nan", "a,is_a,,1"])
def test_a_spoilt_export_is_refused(nsqa, tmp_path, row):
    file = written(tmp_path / "edges.csv", f"head,relation,tail,weight,source\n{row},wordnet")
    assert "Export it again" in nsqa.fails("kg", "add", file)


def test_rows_copied_from_an_export_do_not_replace_their_source(sample, tmp_path):
    rows = "head,relation,tail,weight,source\ncar,is_a,vehicle,0,{}"
    file = written(tmp_path / "fix.csv", rows.format("conceptnet:/d/sample"))
    assert "delete its column" in sample.fails("kg", "add", file)
    assert sample.json("kg", "add", written(file, rows.format("my notes")))["edges"] == 114
