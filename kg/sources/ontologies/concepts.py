"""What every format's reader collects, and the edges that follow from it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

OBSOLETE = "obsolete terms"
OTHER_LANGUAGE = "names in other languages"
INEXACT = "broad, narrow or related synonyms"
OTHER_RELATION = "other relations"
UNNAMED = "edges to terms that the file does not name in English"


class Ontology(NamedTuple):
    """Edges as (head, relation, tail, weight), and a count of what gave none, by reason."""

    edges: list[tuple[str, str, str, float]]
    left_out: Counter[str]
    licence: str | None


@dataclass
class Concepts:
    """Concepts by their identifiers. A file may refer to one long before it names it."""

    names: dict[str, str] = field(default_factory=dict)
    synonyms: list[tuple[str, str]] = field(default_factory=list)  # identifier, another name
    links: list[tuple[str, str, str]] = field(default_factory=list)  # with a relation between
    obsolete: set[str] = field(default_factory=set)
    left_out: Counter[str] = field(default_factory=Counter)
    licence: str | None = None

    def ontology(self) -> Ontology:
        """The edges between the names of the concepts that are in use, each edge once."""
        names = {key: _spaced(name) for key, name in self.names.items() if key not in self.obsolete}
        left_out = self.left_out + Counter({OBSOLETE: len(self.obsolete)})
        edges = [
            (_spaced(synonym), "synonym", names[key])
            for key, synonym in self.synonyms
            if key in names
        ]
        for head, relation, tail in dict.fromkeys(self.links):
            if head in names and tail in names:
                edges.append((names[head], relation, names[tail]))
            elif head not in self.obsolete and tail not in self.obsolete:
                left_out[UNNAMED] += 1
        kept = [
            (head, relation, tail, 1.0)
            for head, relation, tail in dict.fromkeys(edges)
            if head and tail and head != tail
        ]
        return Ontology(kept, left_out, self.licence)


def _spaced(name: str) -> str:
    return " ".join(name.replace("_", " ").split())
