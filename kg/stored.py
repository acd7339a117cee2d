"""The sources that a graph file holds, whichever version of nsqa wrote it."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.kg.database import attach, damaged, is_current
from nsqa.kg.sources.source import EDGES, Source
from nsqa.kg.stats import GraphStats, Origin, origin_of, origins_of
from nsqa.kg.text.normalise import respell


def read_graph(path: Path) -> tuple[list[Source], pa.Table | None]:
    """The sources in a graph file, and their spellings with terms, if those still hold."""
    db, stats = attach(path)
    with db:
        try:
            known = db.sql("FROM graph.spellings").to_arrow_table() if is_current(stats) else None
            return stored_sources(db, stats), known
        except duckdb.Error as error:
            raise damaged(path, error) from None


def stored_sources(db: duckdb.DuckDBPyConnection, stats: GraphStats) -> list[Source]:
    """Each source's edges as it spelt them, so that they can be normalised and merged again."""
    if stats["format"] == 1:  # it kept only the merged edges
        return merged_sources(db.sql("FROM graph.edges").to_arrow_table(), stats["origins"])
    claims = db.sql("FROM graph.claims").to_arrow_table()
    edges = claims.select(EDGES.names).cast(EDGES)
    return [
        Source(origin.copy(), edges.filter(pc.equal(claims["origin"], origin["name"])))
        for origin in stats["origins"]
    ]


def merged_sources(edges: pa.Table, origins: Sequence[Origin] = ()) -> list[Source]:
    """The sources of edges whose terms are already normalised, as in an export."""
    for end in ("head", "tail"):
        terms = edges[end].combine_chunks().dictionary_encode()
        spellings = pa.array(map(respell, terms.dictionary.to_pylist()), pa.string())
        edges = edges.set_column(EDGES.get_field_index(end), end, spellings.take(terms.indices))
    counts = {row["values"]: row["counts"] for row in edges["source"].value_counts().to_pylist()}
    sources = []
    for origin in origins or origins_of(counts.items()):
        labels = [label for label in counts if origin_of(label, 0)["name"] == origin["name"]]
        own = edges.filter(pc.is_in(edges["source"], pa.array(labels, edges["source"].type)))
        sources.append(Source(origin.copy(), Source.of(origin["kind"], own).edges))
    return sources
