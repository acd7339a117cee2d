"""The Computer Science Ontology's CSV: a triple in each row."""

import re
from pathlib import Path
from urllib.parse import unquote

from nsqa.errors import NsqaError
from nsqa.kg.sources.ontologies.concepts import OTHER_RELATION, Concepts
from nsqa.tables import read_table

PREDICATE = (
    r"(?:klink:|rdf:type|rdfs:label|<http://(?:cso\.kmi\.open\.ac\.uk/schema|www\.w3\.org)/)"
)

# Early releases have names and `klink:` predicates, later ones addresses.
_CHILD = ("broaderGeneric", "superTopicOf")
_EQUAL = ("relatedEquivalent", "primaryLabel", "preferentialEquivalent")


def read_cso(text: str, path: Path) -> Concepts:
    """The topics, whose names are their identifiers."""
    concepts = Concepts()
    table = read_table(text, path, lambda row: len(row) == 3 and bool(re.match(PREDICATE, row[1])))
    for line, cells in table.rows if table else ():
        if len(cells) != 3 or not all(cells):
            raise NsqaError(
                f"{path}, line {line} is not a triple. "
                "Mend it, or copy the file again if it was cut off."
            )
        predicate = cells[1].removesuffix(">")
        if predicate.endswith(_CHILD + _EQUAL):
            topic, other = _name(cells[0]), _name(cells[2])
            concepts.names[topic], concepts.names[other] = topic, other
            if predicate.endswith(_CHILD):
                concepts.links.append((other, "is_a", topic))
            else:
                concepts.links.append((min(topic, other), "synonym", max(topic, other)))
        elif not predicate.endswith(("type", "label")):
            concepts.left_out[OTHER_RELATION] += 1
    return concepts


def _name(cell: str) -> str:
    return unquote(cell.rpartition("/topics/")[2].removesuffix(">")) if cell[0] == "<" else cell
