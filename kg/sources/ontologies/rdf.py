"""OWL and SKOS, as RDF/XML, Turtle or N-Triples."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from nsqa.errors import NsqaError
from nsqa.kg.sources.ontologies.concepts import INEXACT, OTHER_LANGUAGE, OTHER_RELATION, Concepts

LONGEST_ENTITY = 300  # characters; a namespace is far shorter

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://www.geneontology.org/formats/oboInOwl#"
CSO = "http://cso.kmi.open.ac.uk/schema/cso#"

_PREDICATES = {
    "name": (f"{SKOS}prefLabel", f"{SKOS_XL}prefLabel"),
    "label": (f"{RDFS}label",),
    "alias": (
        f"{SKOS}altLabel",
        f"{SKOS_XL}altLabel",
        f"{OBO}hasExactSynonym",
        "http://purl.obolibrary.org/obo/IAO_0000118",  # alternative label
    ),
    "spelling": (f"{SKOS_XL}literalForm",),
    "inexact": tuple(f"{OBO}has{scope}Synonym" for scope in ("Broad", "Narrow", "Related")),
    "parent": (f"{RDFS}subClassOf", f"{SKOS}broader", f"{SKOS}broaderTransitive"),
    "child": (f"{SKOS}narrower", f"{SKOS}narrowerTransitive", f"{CSO}superTopicOf"),
    "equal": (f"{OWL}equivalentClass", f"{CSO}preferentialEquivalent"),
    "disjoint": (f"{OWL}disjointWith",),
    "members": (f"{OWL}members",),
    "first": (f"{RDF}first",),
    "rest": (f"{RDF}rest",),
    "related": (f"{SKOS}related", f"{CSO}contributesTo"),
    "type": (f"{RDF}type",),
    "deprecated": (f"{OWL}deprecated",),
    "licence": (
        "http://purl.org/dc/terms/license",
        "http://creativecommons.org/ns#license",
        "http://schema.org/license",
    ),
    "rights": ("http://purl.org/dc/terms/rights", "http://purl.org/dc/elements/1.1/rights"),
}
_ROLES = {NamedNode(iri): role for role, iris in _PREDICATES.items() for iri in iris}
_CLASSES = (f"{OWL}Class", f"{RDFS}Class", f"{OWL}NamedIndividual")
_MOST_DISJOINT = 100  # in one list, since each pair of them is an edge

_ENTITY = re.compile(r"""<!ENTITY(?:\s++([\w.-]++)\s++("[^"<]*+"|'[^'<]*+')\s*+>)?""")
_REFERENCE = re.compile(r"&([\w.-]++);")
_LAST_TAG = re.compile(r"</(?:\w+:)?RDF\s*>")

type Pairs = defaultdict[str, list[tuple[str, str]]]  # subjects and objects, by role


def read_rdf_xml(text: str, path: Path) -> Concepts:
    """The classes and concepts of an RDF/XML file."""
    # The parser does not miss a closing tag.
    if not _LAST_TAG.search(text):
        raise NsqaError(f"{path} is cut off before its end. Download or copy it again.")
    # The text is decoded by now, whatever its declaration says.
    text = re.sub(r"\A\s*<\?xml[^>]*>", "", text, count=1)
    _check_entities(text, path)
    return _read(text, RdfFormat.RDF_XML, path)


def read_turtle(text: str, path: Path) -> Concepts:
    """The classes and concepts of a Turtle file. N-Triples is a part of Turtle."""
    return _read(text, RdfFormat.TURTLE, path)


def _check_entities(text: str, path: Path) -> None:
    """OWL files abbreviate their namespaces with entities. Any other could fill the memory."""
    lengths: dict[str, int] = {}
    for name, value in (entity.groups("") for entity in _ENTITY.finditer(text)):
        lengths[name] = len(value) + sum(lengths.get(used, 0) for used in _REFERENCE.findall(value))
        if not name or lengths[name] > LONGEST_ENTITY:
            raise NsqaError(
                f"{path} declares an XML entity that is not a namespace. "
                "Remove it, or save the ontology as Turtle."
            )


def _read(text: str, syntax: RdfFormat, path: Path) -> Concepts:
    concepts = Concepts()
    try:
        # Lenient, as released ontologies have malformed addresses, which do no harm here.
        pairs = _pairs(parse(text, syntax, base_iri="file:///ontology", lenient=True), concepts)
    except SyntaxError as error:
        raise NsqaError(
            f"{path} is not valid {syntax.name} ({str(error.msg)[:200]}). "
            "Mend it, or copy the file again if it was cut off."
        ) from None
    concepts.obsolete = {key for key, flag in pairs["deprecated"] if flag.lower() in ("true", "1")}
    concepts.obsolete |= {key for key, kind in pairs["type"] if kind == f"{OWL}DeprecatedClass"}
    concepts.obsolete |= {key for key, kind in pairs["parent"] if kind == f"{OBO}ObsoleteClass"}
    concepts.licence = next((value for _, value in pairs["licence"] + pairs["rights"]), None)
    concepts.left_out.update(
        {INEXACT: len(pairs["inexact"]), OTHER_RELATION: len(pairs["related"])}
    )
    _add_names(pairs, concepts)
    _add_links(pairs, concepts)
    return concepts


def _pairs(triples: Iterable[Quad], concepts: Concepts) -> Pairs:
    pairs: Pairs = defaultdict(list)
    for triple in triples:
        if role := _ROLES.get(triple.predicate):
            subject, value = triple.subject, triple.object
            if isinstance(value, Literal):
                if (value.language or "en").lower().partition("-")[0] not in ("en", "eng"):
                    concepts.left_out[OTHER_LANGUAGE] += 1
                    role = "foreign"
            elif role in ("parent", "equal", "disjoint") and isinstance(value, BlankNode):
                role = "related"  # a restriction, such as "part of some heart"
            if hasattr(subject, "value") and hasattr(value, "value"):  # not a quoted triple
                pairs[role].append((subject.value, value.value))
    return pairs


def _add_names(pairs: Pairs, concepts: Concepts) -> None:
    # SKOS-XL makes each label a thing of its own, which has a spelling.
    spellings = dict(pairs["spelling"])
    foreign = {key for key, _ in pairs["foreign"]}
    no_terms = {key for key, kind in pairs["type"] if kind.endswith(("Property", "Ontology"))}
    for key, label in pairs["name"] + pairs["label"] + pairs["alias"]:
        if key not in no_terms and (label in spellings or label not in foreign):
            name = spellings.get(label, label)
            if concepts.names.setdefault(key, name) != name:
                concepts.synonyms.append((key, name))
    # Hand-made ontologies have no labels: the address ends in the name, as in "#NeutronStar".
    classes = [key for key, kind in pairs["type"] if kind in _CLASSES]
    for key in {*classes, *(key for pair in pairs["parent"] for key in pair)} - foreign:
        if key not in concepts.names and not key.startswith(OWL) and (own := _own_name(key)):
            concepts.names[key] = own


def _own_name(address: str) -> str | None:
    name = unquote(address.rpartition("#")[2].rpartition("/")[2])
    if ":" not in address or not re.fullmatch(r"[^\W\d]{2}(?!.*\d{3})[\w -]*", name):
        return None  # a blank node, or a code
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name)


def _add_links(pairs: Pairs, concepts: Concepts) -> None:
    links, names = concepts.links, concepts.names
    links += [(key, "is_a", parent) for key, parent in pairs["parent"] if parent != f"{OWL}Thing"]
    links += [(child, "is_a", key) for key, child in pairs["child"]]
    links += [
        (key, "is_a", kind)
        for key, kind in pairs["type"]
        if kind in names and not kind.startswith((OWL, SKOS, RDFS))
    ]
    links += [(key, "synonym", other) for key, other in pairs["equal"]]
    links += [(key, "distinct", other) for key, other in pairs["disjoint"]]
    first, rest = dict(pairs["first"]), dict(pairs["rest"])
    groups = {key for key, kind in pairs["type"] if kind == f"{OWL}AllDisjointClasses"}
    for cell in (cell for key, cell in pairs["members"] if key in groups):
        members: list[str] = []
        while cell in first:
            members.append(first.pop(cell))  # popped, so that a circular list ends
            cell = rest.get(cell, "")
        if len(members) > _MOST_DISJOINT:
            concepts.left_out[f"lists of over {_MOST_DISJOINT} disjoint classes"] += 1
        else:
            links += [(a, "distinct", b) for at, a in enumerate(members) for b in members[at + 1 :]]
