"""What a graph says about itself. Light, since machines without DuckDB read it too."""

import re
from collections.abc import Iterable
from typing import Literal, TypedDict, cast

type Kind = Literal["conceptnet", "wordnet", "glossary", "ontology", "papers"]

LICENCES = {"conceptnet": "CC BY-SA 4.0", "wordnet": "WordNet 3.0 License"}
# An edge's `source`: the kind, the name if that is another, and ConceptNet's own data set.
LABEL = re.compile(r"(conceptnet|wordnet|glossary|ontology|papers)(?::([^/].*?))?(:/.*)?", re.S)


class Origin(TypedDict):
    """Where one source of edges came from, and what of it was left out."""

    name: str
    kind: Kind
    file: str | None
    sha256: str | None
    licence: str | None
    rows: int
    further_relations: list[str]
    left_out: dict[str, int]


class GraphStats(TypedDict):
    """A graph's size and sources. `sources` counts edges by their `source` column."""

    format: int
    words_version: int
    fingerprint: str
    terms: int
    edges: int
    relations: dict[str, int]
    sources: dict[str, int]
    left_out: dict[str, int]
    origins: list[Origin]


class Export(TypedDict):
    """An export's file, and how many edges it holds."""

    file: str
    edges: int


def origin_of(label: str, rows: int) -> Origin:
    """What an edge's `source` tells of its origin."""
    parts = LABEL.fullmatch(label)
    kind, name = (parts[1], parts[2] or parts[1]) if parts else ("ontology", label)
    return Origin(
        name=name,
        kind=cast(Kind, kind),
        file=None,
        sha256=None,
        licence=LICENCES.get(kind),
        rows=rows,
        further_relations=[],
        left_out={},
    )


def origins_of(counts: Iterable[tuple[str, int]]) -> list[Origin]:
    """The origins behind these values of `source`, each given with its number of edges."""
    origins: dict[str, Origin] = {}
    for label, count in sorted(counts):
        origin = origin_of(label, 0)
        origins.setdefault(origin["name"], origin)["rows"] += count
    return list(origins.values())
