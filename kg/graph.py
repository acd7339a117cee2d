"""Reading a stored graph."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Self, cast

import duckdb

from nsqa.kg.converted import converted, forget_conversions
from nsqa.kg.database import attach, damaged, is_current, quoted
from nsqa.kg.edges import Neighbour, Step, evidence, spelt
from nsqa.kg.relations import INVERSE, RELATIONS
from nsqa.kg.text.normalise import spellings

if TYPE_CHECKING:
    import pyarrow as pa

    from nsqa.kg.index import Index

_TABLES = ("spellings", "terms", "links", "blocks", "evidence", "stated")
_JOINED = """
    JOIN graph.evidence e ON e.id = l.evidence
    JOIN graph.terms h ON h.id = l.head JOIN graph.terms t ON t.id = l.tail
"""
_COLUMNS = "h.term AS head, relation::VARCHAR AS relation, t.term AS tail, weight, source"
_EDGES = f"SELECT {_COLUMNS} FROM graph.links l {_JOINED}"
# Every paper's abbreviations, short form first, since they tell which of its edges are private.
_WHOLE = f"""
    SELECT {_COLUMNS}, paper, sentence
    FROM (FROM graph.links UNION ALL FROM graph.blocks) l {_JOINED}
    WHERE paper IS NULL OR relation != 'synonym'
    UNION ALL SELECT DISTINCT {_COLUMNS}, paper, sentence
    FROM graph.stated s JOIN graph.evidence e ON e.id = s.evidence
         JOIN graph.spellings h ON h.id = head_spelling
         JOIN graph.spellings t ON t.id = tail_spelling
    WHERE paper IS NOT NULL AND relation = 'synonym' AND h.term != t.term
"""


class Graph:
    """A graph file, read-only. It stays the graph that was opened when the file is replaced."""

    def __init__(self, path: Path | str, in_memory: bool = False) -> None:
        """`in_memory` copies the graph and lets go of the file, so that Windows can replace it."""
        self._path = Path(path)
        self._db, self.stats = attach(self._path)
        self.fingerprint = self.stats["fingerprint"]
        self._is_old, self._converting = not is_current(self.stats), Lock()
        if in_memory:
            memory = duckdb.connect().execute("ATTACH ':memory:' AS graph")
            with self._cursor() as cursor:
                for table in _TABLES:
                    memory.register("stored", cursor.sql(f"FROM graph.{table}").to_arrow_table())
                    memory.execute(f"CREATE TABLE graph.{table} AS FROM stored")
            self.close()
            self._db = memory

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file."""
        self._db.close()

    @contextmanager
    def _connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._db.cursor() as cursor:  # a cursor each, so that threads can share us
            try:
                yield cursor
            except duckdb.Error as error:
                forget_conversions(self._path)  # should the damage be in the copy
                raise damaged(self._path, error) from None

    def _cursor(self) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        """An older graph is converted when first queried. Shards hold its fingerprint: it stays."""
        with self._converting:
            if self._is_old:
                with self._connect() as cursor:
                    db = converted(cursor, self.stats, self._path)
                self.close()
                self._db, self._is_old = db, False
        return self._connect()

    def lookup(self, term: str) -> list[Neighbour]:
        """The term's edges, strongest first. Each reads "TERM relation term"."""
        return next(filter(None, map(self._edges_of, spellings(term))), [])

    def _edges_of(self, term: str) -> list[Neighbour]:
        with self._cursor() as cursor:
            rows = cursor.sql(f"""
                WITH wanted AS (SELECT id FROM graph.terms WHERE term = {quoted(term)}), found AS (
                    SELECT relation, true AS forward, tail AS other, weight, evidence,
                           tail_spelling AS spelt
                    FROM graph.links JOIN wanted ON head = id
                    UNION ALL SELECT relation, false, head, weight, evidence, head_spelling
                    FROM graph.links JOIN wanted ON tail = id)
                SELECT relation, forward, t.term, spelling, round(weight::DOUBLE, 4),
                       source, paper, sentence
                FROM found JOIN graph.terms t ON t.id = other JOIN graph.spellings s ON s.id = spelt
                           JOIN graph.evidence e ON e.id = found.evidence
                ORDER BY weight DESC, t.term, relation, forward
            """).fetchall()
        return [
            cast(
                Neighbour,
                {"relation": name if forward else INVERSE[name], "term": other, "weight": weight}
                | evidence(*about)
                | spelt("spelling", spelling, other),
            )
            for name, forward, other, spelling, weight, *about in rows
        ]

    def path(self, start: str, end: str) -> list[Step]:
        """The strongest of the shortest chains of edges; empty if both are one term."""
        from nsqa.kg.paths import find_path

        return find_path(self.index(), start, end)

    def edges(self, whole: bool = False) -> pa.Table:
        """Head, relation, tail, weight and source. `whole` is all that an export needs."""
        with self._cursor() as cursor:
            return cursor.sql(f"{_WHOLE if whole else _EDGES} ORDER BY ALL").to_arrow_table()

    def index(self) -> Index:
        """The graph in memory, for matching."""
        from nsqa.kg.index import Edges, Index

        code = f"(list_position({list(RELATIONS)}, relation) - 1)::TINYINT"
        with self._cursor() as cursor:
            terms = cursor.sql("SELECT term FROM graph.terms ORDER BY id").to_arrow_table()
            spelling = cursor.sql(
                "SELECT spelling FROM graph.spellings ORDER BY id"
            ).to_arrow_table()
            links = cursor.sql(f"SELECT * REPLACE ({code} AS relation) FROM graph.links")
            columns = links.fetchnumpy()
            rows = cursor.sql("SELECT source, paper, sentence FROM graph.evidence ORDER BY id")
            return Index(
                terms["term"].to_pylist(),
                Edges(*columns.values()),
                [evidence(*row) for row in rows.fetchall()],
                cursor.sql("SELECT head, tail FROM graph.blocks").fetchall(),
                spelling["spelling"],
            )
