"""Normalise and merge the sources' edges, and write them as a DuckDB file."""

import json
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.kg.database import FORMAT, quoted
from nsqa.kg.relations import WORDS_VERSION
from nsqa.kg.sources.source import Source, all_edges
from nsqa.kg.stats import GraphStats
from nsqa.kg.text.normalise import normalise

# A learnt edge is private if it has an end that its own paper made up as an abbreviation.
# Of duplicates, a block wins, and then a glossary's row. Otherwise the highest weight does:
# they are mostly senses of one word, not new evidence.
_MERGE = """
    CREATE TABLE terms AS FROM new_terms;
    CREATE TABLE evidence AS
        SELECT (row_number() OVER (ORDER BY source, paper, sentence) - 1)::INTEGER AS id, *
        FROM (SELECT DISTINCT source, paper, sentence FROM numbered);
    CREATE TEMP TABLE merged AS
        WITH marked AS (
            SELECT head, relation, tail, weight, n.source, id AS evidence, EXISTS (
                FROM numbered short WHERE short.paper = n.paper AND short.relation = 'synonym'
                                      AND short.head IN (n.head, n.tail)) AS private
            FROM numbered n JOIN evidence e ON n.source = e.source
                AND n.paper = e.paper AND n.sentence = e.sentence
            UNION ALL SELECT head, relation, tail, weight, n.source, id, false
            FROM numbered n JOIN evidence e ON n.source = e.source
            WHERE n.paper IS NULL AND e.paper IS NULL
        ), ranked AS (
            SELECT *, weight::DOUBLE + CASE WHEN weight = 0 THEN 6
                                            WHEN starts_with(source, 'glossary') THEN 4
                                            WHEN NOT private THEN 2 ELSE 0 END AS rank
            FROM marked
        )
        SELECT if(relation = 'is_a', head, least(head, tail)) AS head, relation,
               if(relation = 'is_a', tail, greatest(head, tail)) AS tail,
               unnest(max({rank: rank, evidence: evidence, weight: weight, private: private}))
        FROM ranked GROUP BY 1, 2, 3;
    CREATE TABLE links AS
        SELECT head, relation, tail, weight, evidence, private FROM merged
        WHERE weight > 0 ORDER BY head, tail, relation;
    CREATE TABLE blocks AS
        SELECT head, relation, tail, weight, evidence, private FROM merged
        WHERE weight = 0 ORDER BY ALL;
    CREATE VIEW edges AS
        SELECT h.term AS head, relation, t.term AS tail, weight, source
        FROM links JOIN terms h ON h.id = links.head JOIN terms t ON t.id = links.tail
                   JOIN evidence e ON e.id = links.evidence;
"""
_FINGERPRINT = """
    SELECT md5(concat((SELECT sum(hash(id, term)) FROM terms), ' ',
                      (SELECT sum(hash(head, relation, tail, weight)) FROM links),
                      (SELECT sum(hash(head, tail)) FROM blocks)))[:16]
"""


def write_graph(path: Path, sources: Sequence[Source]) -> GraphStats:
    """Write a new graph file and return its statistics."""
    # In another folder first, since DuckDB cannot write to a path that has a `?`.
    with path.open("wb") as file, TemporaryDirectory() as folder:
        draft = Path(folder, "graph.duckdb")
        try:
            with duckdb.connect() as db:
                db.execute(f"ATTACH {quoted(str(draft))} AS graph (STORAGE_VERSION 'v1.0.0')")
                stats = fill(db, sources)
                db.execute("CHECKPOINT graph")  # closing would hide a full disk
        except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
            raise NsqaError(f"Cannot write the graph; is the disk full? {error}") from None
        with draft.open("rb") as written:
            shutil.copyfileobj(written, file)
    return stats


def fill(db: duckdb.DuckDBPyConnection, sources: Sequence[Source]) -> GraphStats:
    """Make every table in the empty database that is attached as `graph`."""
    sources = sorted(sources, key=lambda source: source.origin["name"])
    raw = all_edges(sources)
    terms, numbered = _number_terms(raw)
    owners = np.repeat(np.arange(len(sources)), [len(source.edges) for source in sources])
    names = pa.array([source.origin["name"] for source in sources], pa.string())
    db.register("new_claims", raw.add_column(0, "origin", names.take(owners)))
    db.register("new_terms", terms)
    db.register("numbered", numbered)
    db.execute(f"USE graph; BEGIN; CREATE TABLE claims AS FROM new_claims; {_MERGE}")

    def count(table: str) -> int:
        return int(db.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0])

    def by(column: str) -> dict[str, int]:
        rows = f"SELECT {column}, count(*) FROM links JOIN evidence e ON e.id = links.evidence"
        return dict(db.execute(f"{rows} GROUP BY 1 ORDER BY 2 DESC, 1").fetchall())

    left_out = sum((Counter(source.origin["left_out"]) for source in sources), Counter[str]())
    left_out["same term at both ends"] += len(raw) - len(numbered)
    left_out["duplicate"] += len(numbered) - count("merged")
    left_out["blocked"] += count("blocks")
    stats = GraphStats(
        format=FORMAT,
        words_version=WORDS_VERSION,
        fingerprint=db.execute(_FINGERPRINT).fetchall()[0][0],
        terms=len(terms),
        edges=count("links"),
        relations=by("relation"),
        sources=by("source"),
        left_out=dict((+left_out).most_common()),
        origins=[source.origin for source in sources],
    )
    db.execute(f"CREATE TABLE about AS SELECT {quoted(json.dumps(stats))} AS stats; COMMIT")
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
