"""Telling an ontology's format by its content, and reading it."""

import re
from contextlib import suppress
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.files import LARGEST_TEXT, decode, open_bytes, read_whole
from nsqa.kg.sources.ontologies.concepts import Concepts, Ontology
from nsqa.kg.sources.ontologies.cso import PREDICATE, read_cso
from nsqa.kg.sources.ontologies.obo import read_obo

_OPENING = 1 << 16  # bytes that tell the format
_COMMENTS = r"\A(?:\s++|[#!].*+)*+"
_ADDRESS = r"(?:<[^\s<>]*+>|_:\S++)"
_XML = r"\A\s*+(?=<)(?s:.*?)<"
# The first that matches decides. Those that cannot be read are here to be refused by name.
_FORMATS = {
    "OBO": rf"{_COMMENTS}(?:(?:format-version|data-version|ontology):|\[(?:Term|Typedef)\])"
    r"|(?m:^\[Term\]\s*+^id:)",
    "CSO": rf'\A\s*+[^\n\t]+[;,]"?{PREDICATE}[^\s;,]*+[;,]',
    "MeSH": rf"{_XML}DescriptorRecordSet\b",
    "RDF/XML": rf"{_XML}(?:\w++:)?RDF\s",
    "Turtle": rf"{_COMMENTS}(?:@prefix\s|@base\s|(?i:prefix\s++\S*:|base)\s*+<"
    rf"|{_ADDRESS}\s++(?:a\s++)?<\w++:[^\s<>]*+>\s++[^\s])",
    "OWL/XML": rf"{_XML}Ontology\s",
    "a web page, or XML of another kind": r"\A\s*+<(?i:\?xml|!DOCTYPE|html)",
    "OWL's functional or Manchester syntax": rf"{_COMMENTS}(?:Prefix|Ontology)(?:\(|: )",
    "JSON": r'\A\s*+(?:\{\s*+"|\[\s*+[\[{])',
}


def is_ontology(path: Path) -> bool:
    """Whether the file is for `read_ontology`, and so is neither a glossary nor ConceptNet."""
    return _format(path) is not None


def is_readable(path: Path) -> bool:
    """Whether the file is an ontology in a format that `read_ontology` does not refuse."""
    return _format(path) in ("OBO", "CSO", "MeSH", "RDF/XML", "Turtle")


def read_ontology(path: Path) -> Ontology:
    """The synonyms, parents and disjoint classes in an OBO, OWL, SKOS, MeSH or CSO file."""
    ontology = _concepts(path).ontology()
    if not ontology.edges:
        raise NsqaError(
            f"{path} has no English terms with synonyms, parents or disjoint classes. "
            "If it only imports other ontologies, add those."
        )
    return ontology


def _concepts(path: Path) -> Concepts:
    # Each parser's library is imported only for its own format, to start quickly.
    match _format(path):
        case "OBO":
            return read_obo(_text(path), path)
        case "CSO":
            return read_cso(_text(path), path)
        case "MeSH":
            from nsqa.kg.sources.ontologies.mesh import read_mesh

            return read_mesh(path)
        case "RDF/XML" | "Turtle" as syntax:
            from nsqa.kg.sources.ontologies.rdf import read_rdf_xml, read_turtle

            return (read_turtle if syntax == "Turtle" else read_rdf_xml)(_text(path), path)
        case other:
            raise NsqaError(
                f"{path} is {other or 'no ontology'}. nsqa reads OBO, OWL and SKOS (as RDF/XML, "
                "Turtle or N-Triples), MeSH's descriptors and the Computer Science Ontology's CSV. "
                "Convert it to one of these, or to a glossary. For a paper, run `nsqa kg learn`."
            )


def _format(path: Path) -> str | None:
    with open_bytes(path) as file:
        # The signs are all ASCII, so dropping the rest serves for UTF-16 and byte-order marks too.
        opening = file.read(_OPENING).replace(b"\0", b"").decode("ascii", "ignore")
    opening = opening.replace("\r", "\n")
    return next((name for name, sign in _FORMATS.items() if re.search(sign, opening)), None)


def _text(path: Path) -> str:
    with open_bytes(path) as file:
        content = read_whole(file, path, LARGEST_TEXT)  # XML may be all on one line
    # Nearly every ontology is UTF-8, and the library that tells encodings is slow to import.
    with suppress(UnicodeDecodeError):
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    return decode(content, path)
