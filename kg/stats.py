"""What a graph says about itself. Light, since machines without DuckDB read it too."""

from typing import Literal, TypedDict

type Kind = Literal["conceptnet", "wordnet", "glossary", "ontology", "papers"]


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
