"""The sources that a graph file holds, whichever version of nsqa wrote it."""

from pathlib import Path

import duckdb
import pyarrow as pa

from nsqa.kg.database import attach, damaged, quoted
from nsqa.kg.sources.source import EDGES, Source, by_label
from nsqa.kg.text.normalise import respell


def stored_sources(path: Path) -> list[Source]:
    """Each source's edges as it spelt them, so that they can be normalised and merged again."""
    db, stats = attach(path)

    def claims(name: str) -> pa.Table:
        rows = db.sql(f"SELECT * EXCLUDE (origin) FROM graph.claims WHERE origin = {quoted(name)}")
        return rows.to_arrow_table().cast(EDGES)

    with db:
        try:
            if stats["format"] > 1:
                return [Source(origin, claims(origin["name"])) for origin in stats["origins"]]
            sources = merged_sources(db.sql("FROM graph.edges").to_arrow_table())
        except duckdb.Error as error:
            raise damaged(path, error) from None
    # Format 1 kept only the merged edges, and one count of what was left out, mostly of the dump.
    for source in sources[:1]:
        source.origin["left_out"] = stats["left_out"]
    return sources


def merged_sources(edges: pa.Table) -> list[Source]:
    """The sources of edges whose terms are already normalised, as in an export."""
    for end in ("head", "tail"):
        terms = edges[end].combine_chunks().dictionary_encode()
        spellings = pa.array(map(respell, terms.dictionary.to_pylist()), pa.string())
        edges = edges.set_column(EDGES.get_field_index(end), end, spellings.take(terms.indices))
    return by_label(edges)
