import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse, serialize

from nsqa.errors import NsqaError
from nsqa.kg.sources.ontologies.reading import is_ontology, read_ontology

OBO = r"""format-version: 1.2
property_value: terms:license "CC0" xsd:string

[Term]
id: S:2
name: magnetar ! a comment
synonym: "magnetic \"étoile\"" EXACT []
synonym: "burster" RELATED []
is_a: S:1 {source="X:1"} ! neutron star
disjoint_from: S:3
relationship: part_of S:3

[Term]
id: S:3
name: white dwarf

[Term]
id: S:4
name: dark star
is_a: S:1
is_obsolete: true

[Typedef]
id: part_of
name: part of
is_a: S:1

[Term]
id: S:1
name: neutron_star
"""
PREFIXES = """@prefix : <http://example.org/stars#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix obo: <http://www.geneontology.org/formats/oboInOwl#> .
"""
TURTLE = rf"""# Stars
{PREFIXES}
: a owl:Ontology; <http://purl.org/dc/terms/license> "CC0" .
:S2 a owl:Class; rdfs:label "Magnetstern"@de, "magnetar"@en-GB;
    obo:hasExactSynonym "magnetic \"étoile\""; obo:hasRelatedSynonym "burster";
    rdfs:subClassOf :S1, [a owl:Restriction; owl:someValuesFrom :S3]; owl:disjointWith :S3 .
:S1 a owl:Class; rdfs:label "neutron star"; rdfs:subClassOf owl:Thing .
:S3 a owl:Class; rdfs:label "white dwarf" .
:S4 a owl:Class; rdfs:label "dark star"; rdfs:subClassOf :S1; owl:deprecated true .
"""
XML, TRIPLES = (
    serialize(parse(TURTLE, RdfFormat.TURTLE), format=syntax).decode()
    for syntax in (RdfFormat.RDF_XML, RdfFormat.N_TRIPLES)
)
STARS = {
    ('magnetic "étoile"', "synonym", "magnetar"),
    ("magnetar", "is_a", "neutron star"),
    ("magnetar", "distinct", "white dwarf"),
}
MESH = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "descriptors.dtd">
<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D2</DescriptorUI>
 <DescriptorName><String>Fever, Yellow</String></DescriptorName>
 <TreeNumberList><TreeNumber>C01.5</TreeNumber></TreeNumberList>
 <ConceptList>
  <Concept PreferredConceptYN="Y"><TermList>
   <Term IsPermutedTermYN="N"><String>Yellow Jack</String></Term>
   <Term IsPermutedTermYN="Y"><String>Jacks, Yellow</String></Term></TermList></Concept>
  <Concept PreferredConceptYN="N"><ConceptUI>M2</ConceptUI>
   <ConceptName><String>Jungle Fever</String></ConceptName>
   <ConceptRelationList><ConceptRelation RelationName="NRW">
    <Concept2UI>M2</Concept2UI></ConceptRelation></ConceptRelationList></Concept>
 </ConceptList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D1</DescriptorUI>
 <DescriptorName><String>Infections</String></DescriptorName>
 <TreeNumberList><TreeNumber>C01</TreeNumber></TreeNumberList></DescriptorRecord>
</DescriptorRecordSet>
"""
WITH_ENTITIES = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [{}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
  <rdfs:Class rdf:about="&s;Magnetar"><rdfs:subClassOf rdf:resource="&s;NeutronStar"/></rdfs:Class>
</rdf:RDF>
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "download"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        assert is_ontology(path)
        return read_ontology(path)

    return read


def triples(ontology):
    return {edge[:3] for edge in ontology.edges}


@pytest.mark.parametrize("text", [OBO, TURTLE, XML, TRIPLES], ids=["obo", "ttl", "xml", "nt"])
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        lambda text: f"\n{text.strip()}".encode(),
    ],
    ids=["plain", "packed", "windows", "utf-16", "latin-1", "pasted"],
)
def test_every_syntax_gives_the_same_edges(read, text, save):
    ontology = read(save(text))
    assert triples(ontology) == STARS
    assert ontology.licence == "CC0"
    assert ontology.left_out == {
        "obsolete terms": 1,
        "broad, narrow or related synonyms": 1,
        "other relations": 1,
    } | ({} if text is OBO else {"names in other languages": 1})


def test_skos_with_labels_that_are_things(read):
    text = """:c1 skos:prefLabel "Stars"@en; skos:narrower :c2 .
        :c2 xl:prefLabel :l1; xl:altLabel :l2, :l3; skos:broader :c1 .
        :l1 xl:literalForm "Pulsars"@en . :l2 xl:literalForm "PSR" .
        :l3 xl:literalForm "Pulsare"@de .
    """
    assert read(PREFIXES + text).edges == [
        ("PSR", "synonym", "Pulsars", 1.0),
        ("Pulsars", "is_a", "Stars", 1.0),
    ]


def test_a_hand_made_ontology_without_labels(read):
    text = """:RedGiant a owl:Class . :White_dwarf a owl:Class .
        :Betelgeuse a owl:NamedIndividual, :RedGiant .
        :X_000123 rdfs:subClassOf :RedGiant .
        [] a owl:AllDisjointClasses; owl:members (:RedGiant :White_dwarf) .
    """
    assert triples(read(PREFIXES + text)) == {
        ("Betelgeuse", "is_a", "Red Giant"),
        ("Red Giant", "distinct", "White dwarf"),
    }


def test_mesh(read):
    assert triples(read(MESH)) == {
        ("Yellow Jack", "synonym", "Yellow Fever"),
        ("Jungle Fever", "is_a", "Yellow Fever"),
        ("Yellow Fever", "is_a", "Infections"),
    }


def test_computer_science_ontology_runs_from_parent_to_child(read):
    early = '"data mining";klink:broaderGeneric;clustering\nkdd;klink:primaryLabel;"data mining"\n'
    topic, schema = "<https://example.org/topics/", "<http://cso.kmi.open.ac.uk/schema/cso#"
    late = (
        f'"{topic}data_mining>","{schema}superTopicOf>","{topic}clustering>"\n'
        f'"{topic}kdd>","{schema}relatedEquivalent>","{topic}data_mining>"\n'
    )
    expected = {("clustering", "is_a", "data mining"), ("data mining", "synonym", "kdd")}
    assert triples(read(early)) == triples(read(late)) == expected


@pytest.mark.parametrize(
    "entities",
    [
        '<!ENTITY s "http://example.org/stars#">',
        "<!ENTITY s 'http://example.org/stars#'>",
        '<!ENTITY site "http://example.org/"> <!ENTITY s "&site;stars#" >',
    ],
)
def test_namespace_entities(read, entities):
    assert triples(read(WITH_ENTITIES.format(entities))) == {("Magnetar", "is_a", "Neutron Star")}


@pytest.mark.parametrize(
    "entities",
    [
        '<!ENTITY s SYSTEM "notes.txt">',
        f'<!ENTITY a "{"a" * 50}"><!ENTITY b "{"&a;" * 5}"><!ENTITY s "{"&b;" * 5}">',
    ],
)
def test_other_entities_are_refused(read, entities):
    with pytest.raises(NsqaError, match="entity"):
        read(WITH_ENTITIES.format(entities))


def test_mesh_reads_no_other_file(read, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("private")
    text = MESH.replace('SYSTEM "descriptors.dtd"', f'[<!ENTITY n SYSTEM "{notes.as_uri()}">]')
    assert "private" not in str(read(text.replace("Yellow Jack", "Jack &n;")))


@pytest.mark.parametrize(
    "content",
    [
        OBO[: OBO.index("dwarf")],
        TURTLE[:-20],
        XML[: XML.rindex("</rdf:RDF")],
        TRIPLES[:-20],
        MESH[:-30],
        "a;klink:broaderGeneric;b\nb;klink:broa",
    ],
    ids=["obo", "ttl", "xml", "nt", "mesh", "cso"],
)
def test_a_cut_off_file_is_refused(read, content):
    with pytest.raises(NsqaError, match="cut off"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"graphs": []}', "is JSON"),
        ('<?xml version="1.0"?>\n<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "OWL/XML"),
        ("Prefix(:=<http://example.org/>)\nOntology()", "functional"),
        ("<!DOCTYPE html><html>Not found</html>", "web page"),
        (PREFIXES, "no English terms"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, message):
    with pytest.raises(NsqaError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "",
        "# ontology: mine\nhead,relation,tail\nmagnetar,is_a,star\n",
        "base,synonym,alkali\n",
        "magnetar,rdfs:subClassOf,star\n",
        "/a/[/r/IsA/,/c/en/cat/,/c/en/pet/]\t/r/IsA\t/c/en/cat\t/c/en/pet\t{}\n",
    ],
)
def test_glossaries_and_conceptnet_are_no_ontologies(tmp_path, content):
    (path := tmp_path / "terms.csv").write_text(content)
    assert not is_ontology(path)


@given(st.sampled_from([OBO, TURTLE, XML, MESH]), st.integers(0, 1500), st.binary(max_size=3))
def test_damage_gives_edges_or_a_message(tmp_path_factory, text, at, noise):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(text.encode()[:at] + noise + text.encode()[at + 2 :])
    try:
        assert all(head and tail for head, _, tail, _ in read_ontology(path).edges)
    except NsqaError as error:
        assert str(path) in str(error)


@pytest.mark.parametrize(
    ("name", "edge"),
    [
        ("doid.obo.gz", ("angiosarcoma", "is_a", "vascular cancer")),
        ("UAT.rdf.gz", ("Magnetars", "is_a", "Neutron stars")),
        ("cso.csv.gz", ("artificial intelligence", "is_a", "computer science")),
        ("mesh-desc-samples.xml", ("Diabetes Complications", "is_a", "Diabetes Mellitus")),
    ],
)
def test_released_ontologies(shared, name, edge):
    assert edge in triples(read_ontology(shared / "ontologies" / name))


def test_pato_is_the_same_as_obo_and_as_owl(shared):
    obo, owl = (
        read_ontology(shared / "ontologies" / name) for name in ("pato.obo", "pato-simple.owl.gz")
    )
    assert triples(obo) == triples(owl)
    assert obo.licence == owl.licence
