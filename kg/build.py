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

from nsqa.errors import NsqaError
from nsqa.kg.database import FORMAT, quoted
from nsqa.kg.numbering import SPELLINGS, number_ends
from nsqa.kg.relations import INVERSE, WORDS_VERSION
from nsqa.kg.sources.source import Source, all_edges
from nsqa.kg.stats import GraphStats

# Text is stored once and referred to by number, which makes a large graph quick to write again.
_CLAIMS = f"""
    CREATE TABLE spellings AS FROM new_spellings;
    CREATE TABLE terms AS FROM new_terms;
    CREATE TABLE evidence AS
        SELECT (row_number() OVER (ORDER BY source, paper, sentence, origin) - 1)::INTEGER AS id, *
        FROM (SELECT DISTINCT source, paper, sentence, origin FROM new_edges);
    CREATE TEMP TABLE numbered AS
        SELECT head, relation::ENUM{tuple(sorted(INVERSE))} AS relation, tail, weight,
               head_spelling, tail_spelling, id AS evidence, e.paper,
               starts_with(e.source, 'glossary') AS is_glossary
        FROM new_edges n JOIN evidence e ON n.source = e.source AND n.origin = e.origin
            AND n.paper IS NOT DISTINCT FROM e.paper AND n.sentence IS NOT DISTINCT FROM e.sentence;
    CREATE TABLE stated AS
        SELECT head_spelling, relation, tail_spelling, weight, evidence FROM numbered;
    CREATE VIEW claims AS
        SELECT origin, h.spelling AS head, relation::VARCHAR AS relation, t.spelling AS tail,
               weight, source, paper, sentence
        FROM stated JOIN spellings h ON h.id = head_spelling
                    JOIN spellings t ON t.id = tail_spelling
                    JOIN evidence e ON e.id = stated.evidence;
"""
# A learnt edge is private if it has an end that its own paper made up as an abbreviation.
# Of duplicates, a block wins, and then a glossary's row. Otherwise the highest weight does:
# they are mostly senses of one word, not new evidence.
_MERGE = """
    CREATE TEMP TABLE merged AS
        WITH marked AS (
            SELECT *, EXISTS (
                FROM numbered short WHERE short.paper = n.paper AND short.relation = 'synonym'
                                      AND short.head IN (n.head, n.tail)) AS private
            FROM numbered n WHERE head >= 0 AND paper IS NOT NULL
            UNION ALL SELECT *, false FROM numbered WHERE head >= 0 AND paper IS NULL
        ), ranked AS (
            SELECT *, relation = 'is_a' OR head < tail AS forward,
                   weight::DOUBLE + CASE WHEN weight = 0 THEN 6 WHEN is_glossary THEN 4
                                         WHEN NOT private THEN 2 ELSE 0 END AS rank
            FROM marked
        )
        SELECT if(forward, head, tail) AS head, relation, if(forward, tail, head) AS tail,
               unnest(max({rank: rank, evidence: evidence, weight: weight, private: private,
                           head_spelling: if(forward, head_spelling, tail_spelling),
                           tail_spelling: if(forward, tail_spelling, head_spelling)}))
        FROM ranked GROUP BY 1, 2, 3;
    CREATE TABLE links AS
        SELECT head, relation, tail, weight, evidence, private, head_spelling, tail_spelling
        FROM merged WHERE weight > 0 ORDER BY head, tail, relation;
    CREATE TABLE blocks AS
        SELECT head, relation, tail, weight, evidence, private, head_spelling, tail_spelling
        FROM merged WHERE weight = 0 ORDER BY ALL;
    CREATE VIEW edges AS
        SELECT h.term AS head, relation::VARCHAR AS relation, t.term AS tail, weight, source
        FROM links JOIN terms h ON h.id = links.head JOIN terms t ON t.id = links.tail
                   JOIN evidence e ON e.id = links.evidence;
"""
_FINGERPRINT = """
    SELECT md5(concat((SELECT sum(hash(id, term)) FROM terms), ' ',
                      (SELECT sum(hash(head, relation::VARCHAR, tail, weight)) FROM links),
                      (SELECT sum(hash(head, tail)) FROM blocks)))[:16]
"""


def write_graph(path: Path, sources: Sequence[Source], known: pa.Table | None = None) -> GraphStats:
    """Write a new graph file. `known` has spellings with their terms, from the last one."""
    # In another folder first, since DuckDB cannot write to a path that has a `?`.
    with path.open("wb") as file, TemporaryDirectory() as folder:
        draft = Path(folder, "graph.duckdb")
        try:
            with duckdb.connect() as db:
                db.execute(f"ATTACH {quoted(str(draft))} AS graph (STORAGE_VERSION 'v1.0.0')")
                stats = fill(db, sources, known)
                db.execute("CHECKPOINT graph")  # closing would hide a full disk
        except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
            raise NsqaError(f"Cannot write the graph; is the disk full? {error}") from None
        with draft.open("rb") as written:
            shutil.copyfileobj(written, file)
    return stats


def fill(
    db: duckdb.DuckDBPyConnection, sources: Sequence[Source], known: pa.Table | None = None
) -> GraphStats:
    """Make every table in the empty database that is attached as `graph`."""
    sources = sorted(sources, key=lambda source: source.origin["name"])
    spellings, terms, edges = number_ends(all_edges(sources), known or SPELLINGS.empty_table())
    owners = np.repeat(np.arange(len(sources)), [len(source.edges) for source in sources])
    names = pa.array([source.origin["name"] for source in sources], pa.string())
    db.register("new_spellings", spellings)
    db.register("new_terms", terms)
    db.register("new_edges", edges.append_column("origin", names.take(owners)))
    db.execute(f"USE graph; BEGIN; {_CLAIMS} {_MERGE}")

    def count(table: str) -> int:
        return int(db.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0])

    def by(column: str) -> dict[str, int]:
        rows = f"SELECT {column}, count(*) FROM links JOIN evidence e ON e.id = links.evidence"
        return dict(db.execute(f"{rows} GROUP BY 1 ORDER BY 2 DESC, 1").fetchall())

    left_out = sum((Counter(source.origin["left_out"]) for source in sources), Counter[str]())
    left_out["same term at both ends"] += count("numbered WHERE head < 0")
    left_out["duplicate"] += count("numbered WHERE head >= 0") - count("merged")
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
