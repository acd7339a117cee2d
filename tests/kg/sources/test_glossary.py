import pytest
from helpers import written

PLAIN = "LSTM,is_a,network,0.5\nACO,synonym,ant colony\n"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("utf-16"),
        f"Café terms\n{PLAIN}".encode("cp1252"),
        "\ufeffMy terms\r\n\r\nTerm;Relation;Term;Weight\r\nlstm;IsA;Networks;0,5\r\n;;;\r\n"
        "ACO;SYNONYM;ant-colony;\r\n",
        "id,weight,tail,relation,head,notes\n1,5E-01,network,is_a,LSTM,ok\n2,,ant colony,same,ACO",
        "# a comment\nnetwork\thas kind\tLSTM\t.5\nant_colony \t synonym\tACO",
        "source,term,relation,target,strength\nwiki,LSTM,is_a,network,.5\nme,ACO,same,ant colony",
        "field,term,relation,target,weight,by\nml,LSTM,is_a,network,.5,me\n,ACO,same,ant colony",
        "#,target,type,source,score\n1,network,is_a,LSTM,50%\n2,ant colony,same,ACO",
        ",head,relation,tail,weight\n0,LSTM,is_a,network,0.5\n1,ACO,same,ant colony,1",
    ],
)
def test_glossaries_as_people_save_them(nsqa, tmp_path, content):
    nsqa("kg", "build", "--glossary", written(tmp_path / "terms.csv", content))
    with nsqa.workspace.graph() as graph:
        found = [tuple(edge.values())[:4] for edge in graph.edges().to_pylist()]
    assert found == [("aco", "synonym", "ant colony", 1), ("lstm", "is_a", "network", 0.5)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("x,is_a,y\na,likes,b", "line 2: unknown relation"),
        ("x,is_a,y\na,is_a,b,3", "line 2: the weight"),
        ("x,is_a,y\na,is_a,b,high", "line 2: the weight"),
        ("x,is_a,y\na,is_a", "line 2 has 2 filled cells"),
        ("x,is_a,y\na,is_a,,0.5", "line 2 has a weight where"),
        ("LSTM,is_a\nx,is_a,y", "line 1 has 2 filled cells"),
        ("LSTM is_a network\nx,is_a,y", "line 1 has no separators"),
        ("head,relation,tail\nx,is_a,y,0.5", "line 2 has more cells"),
        ("head,relation,tail,\nx,is_a,y,0.5", "line 2: '0.5' stands in the unknown"),
        ("head,relation,tail,certainty\nx,is_a,y,0.5", "'certainty'"),
        ("field,word,relation,kind\nml,x,is_a,y", "'field'"),
        ("head,relation,tail,weight\nx,is_a,,0.5", "line 2 lacks a term"),
        ("head,relation,tail,weight,score\nx,is_a,y,1,0.5", "'score'"),
        ("head,relation,tail,weight,weight\nx,is_a,y,1,0.5", "more than one column"),
        ("head,relation,tail\n", "no glossary rows"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(nsqa, tmp_path, content, cause):
    assert cause in nsqa.fails("kg", "build", "--glossary", written(tmp_path / "g.csv", content))
