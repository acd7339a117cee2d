"""Reading a stored graph."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict

import duckdb

from nsqa.errors import NsqaError
from nsqa.kg.relations import INVERSE, RELATIONS, WORDS_VERSION
from nsqa.kg.text.normalise import spellings

if TYPE_CHECKING:
    import pyarrow as pa

    from nsqa.kg.index import Index

FORMAT = 1
_REBUILD = "Run `nsqa kg build --dump FILE`."


class Neighbour(TypedDict):
    relation: str
    term: str
    weight: float
    source: str


def _quoted(text: str) -> str:
    # ATTACH takes no parameters, and binding one makes DuckDB import NumPy, which slows a look-up.
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


class Graph:
    """A graph file, read-only. It stays the graph that was opened when the file is replaced."""

    def __init__(self, path: Path | str) -> None:
        if not Path(path).is_file():
            raise NsqaError(f"There is no graph at {path}. {_REBUILD}")
        # Attached, since `connect(path)` would share an older graph still open in this process.
        self._db = duckdb.connect()
        try:
            self._db.execute(f"ATTACH {_quoted(str(Path(path).resolve()))} AS graph (READ_ONLY)")
        except duckdb.Error as error:
            raise NsqaError(f"The graph {path} cannot be read ({error}). {_REBUILD}") from None
        self.stats: dict[str, Any] = json.loads(self._query("FROM graph.about")[0][0])
        if (self.stats["format"], self.stats["words_version"]) != (FORMAT, WORDS_VERSION):
            raise NsqaError(f"The graph {path} is from another version of nsqa. {_REBUILD}")
        self.fingerprint: str = self.stats["fingerprint"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def _query(self, sql: str, fetch: str = "fetchall") -> Any:
        try:
            with self._db.cursor() as cursor:  # a cursor each, so that threads can share us
                return getattr(cursor.sql(sql), fetch)()
        except duckdb.Error as error:
            raise NsqaError(f"The graph is damaged ({error}). {_REBUILD}") from None

    def lookup(self, term: str) -> list[Neighbour]:
        """The term's edges, strongest first. Each reads "TERM relation term"."""
        return next(filter(None, map(self._edges_of, spellings(term))), [])

    def _edges_of(self, term: str) -> list[Neighbour]:
        key = _quoted(term)
        rows = self._query(f"""
            WITH wanted AS (SELECT id FROM graph.terms WHERE term = {key}), found AS (
                SELECT relation, true AS forward, tail AS other, weight, source
                FROM graph.links JOIN wanted ON head = id
                UNION ALL SELECT relation, false, head, weight, source
                FROM graph.links JOIN wanted ON tail = id)
            SELECT relation, forward, term, round(weight::DOUBLE, 4), source
            FROM found JOIN graph.terms ON other = id ORDER BY weight DESC, term, relation, forward
        """)
        return [
            Neighbour(relation=name if forward else INVERSE[name], term=t, weight=w, source=source)
            for name, forward, t, w, source in rows
        ]

    def edges(self) -> pa.Table:
        """Every edge: head, relation, tail, weight, source."""
        return self._query("FROM graph.edges ORDER BY head, relation, tail", "to_arrow_table")

    def index(self) -> Index:
        """The graph in memory, for matching."""
        from nsqa.kg.index import Index

        terms = self._query("SELECT term FROM graph.terms ORDER BY id", "to_arrow_table")["term"]
        links = self._query(
            f"""
            SELECT head, tail, (list_position({list(RELATIONS)}, relation) - 1)::TINYINT AS code,
                   weight FROM graph.links
        """,
            "fetchnumpy",
        )
        return Index(terms.to_pylist(), *links.values())
