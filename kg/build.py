"""Normalise and merge the sources' edges, and write them as a DuckDB file."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.kg.graph import FORMAT
from nsqa.kg.relations import WORDS_VERSION
from nsqa.kg.sources.source import EDGES, Source
from nsqa.kg.text.normalise import normalise

# Duplicates keep their highest weight: they are mostly senses of one word, not new evidence.
_STORE = """
    CREATE TABLE terms AS FROM new_terms;
    CREATE TABLE links AS
        SELECT if(relation = 'is_a', head, least(head, tail)) AS head, relation,
               if(relation = 'is_a', tail, greatest(head, tail)) AS tail,
               max(weight) AS weight, arg_max(source, (weight, source)) AS source
        FROM new_edges GROUP BY 1, 2, 3 ORDER BY 1, 3, 2;
    CREATE VIEW edges AS
        SELECT h.term AS head, relation, t.term AS tail, weight, source
        FROM links JOIN terms h ON h.id = links.head JOIN terms t ON t.id = links.tail;
"""
_FINGERPRINT = """
    SELECT md5(concat((SELECT sum(hash(id, term)) FROM terms), ' ',
                      (SELECT sum(hash(head, relation, tail, weight)) FROM links)))[:16]
"""


def write_graph(path: Path, sources: Sequence[Source]) -> dict[str, Any]:
    """Write a new graph file and return its statistics."""
    raw = pa.concat_tables([EDGES.empty_table(), *(source.edges for source in sources)])
    terms, edges = _number_terms(raw)
    left_out = sum((source.left_out for source in sources), Counter[str]())
    left_out["same term at both ends"] += len(raw) - len(edges)
    try:
        with duckdb.connect(path) as db:
            db.register("new_terms", terms)
            db.register("new_edges", edges)
            db.execute(_STORE)
            stats = _count(db)
            left_out["duplicate"] += len(edges) - stats["edges"]
            stats["left_out"] = dict((+left_out).most_common())
            db.execute("CREATE TABLE about AS SELECT ? AS stats", [json.dumps(stats)])
            # Closing would hide a full disk.
            db.execute("CHECKPOINT")
    except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise NsqaError(f"Cannot write the graph; is the disk full? {error}") from None
    return stats


def _number_terms(raw: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The sorted terms, and the edges between different terms with numbers for their ends."""
    ends = pa.chunked_array([*raw["head"].chunks, *raw["tail"].chunks], pa.string())
    spellings = ends.combine_chunks().dictionary_encode()
    normal = pa.array(map(normalise, spellings.dictionary.to_pylist()), pa.string())
    normal = normal.dictionary_encode()
    heads, tails = normal.indices.take(spellings.indices).to_numpy().reshape(2, -1)
    blank = pc.index(normal.dictionary, "").as_py()
    kept = (heads != tails) & (heads != blank) & (tails != blank)
    heads, tails = heads[kept], tails[kept]

    used = np.zeros(len(normal.dictionary), bool)
    used[heads] = used[tails] = True
    order = pc.sort_indices(normal.dictionary).to_numpy()
    order = order[used[order]]
    numbers = np.zeros(len(used), np.int32)
    numbers[order] = np.arange(len(order))
    terms = pa.table({"id": numbers[order], "term": normal.dictionary.take(order)})
    edges = raw.drop_columns(["head", "tail"]).filter(pa.array(kept))
    edges = edges.append_column("head", [numbers[heads]]).append_column("tail", [numbers[tails]])
    return terms, edges


def _count(db: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    def by(column: str) -> dict[str, int]:
        counts = f"SELECT {column}, count(*) FROM links GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(db.execute(counts).fetchall())

    relations = by("relation")
    return {
        "format": FORMAT,
        "words_version": WORDS_VERSION,
        "fingerprint": db.execute(_FINGERPRINT).fetchall()[0][0],
        "terms": db.execute("SELECT count(*) FROM terms").fetchall()[0][0],
        "edges": sum(relations.values()),
        "relations": relations,
        "sources": by("source"),
    }
