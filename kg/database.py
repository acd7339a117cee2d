"""Opening a graph's DuckDB file, and saying why it cannot be opened."""

import json
import re
from pathlib import Path

import duckdb

from nsqa.errors import NsqaError
from nsqa.kg.relations import WORDS_VERSION
from nsqa.kg.stats import GraphStats, origins_of

FORMAT = 3
START_AGAIN = "Copy it again, or run `nsqa kg build --fresh --dump FILE`."
_LOCKED = re.compile("Could not set lock on file|File is already open in")  # POSIX, Windows


class LockedError(NsqaError):
    """Another program has the graph open for writing."""


def quoted(text: str) -> str:
    """The text as an SQL string."""
    # ATTACH takes no parameters, and binding one makes DuckDB import NumPy, which slows a look-up.
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


def attach(path: Path) -> tuple[duckdb.DuckDBPyConnection, GraphStats]:
    """A connection that reads the file as `graph`, and the statistics as they were stored."""
    if not path.is_file():
        raise NsqaError(f"There is no graph at {path}. Run `nsqa kg build --dump FILE`.")
    # Attached, since `connect(path)` would share an older graph still open in this process.
    db = duckdb.connect()
    try:
        db.execute(f"ATTACH {quoted(str(path.resolve()))} AS graph (TYPE duckdb, READ_ONLY)")
        stats: GraphStats = json.loads(db.execute("FROM graph.about").fetchall()[0][0])
        is_newer = stats["format"] > FORMAT or stats["words_version"] > WORDS_VERSION
        if stats["format"] == 1:
            # It has one count of the rows left out, and most of those are the dump's.
            stats["origins"] = origins_of(stats["sources"].items())
            for origin in stats["origins"][:1]:
                origin["left_out"] = stats["left_out"]
    except (duckdb.Error, LookupError, TypeError, ValueError) as error:
        db.close()
        if _LOCKED.search(str(error)):
            raise LockedError(
                f"The graph {path} is locked by another program. Close it there, or open it "
                f"there read-only. ({error})"
            ) from None
        raise damaged(path, error) from None
    if is_newer:
        db.close()
        raise NsqaError(f"The graph {path} is from a newer nsqa. Upgrade nsqa.")
    return db, stats


def is_current(stats: GraphStats) -> bool:
    """Whether a graph has today's tables, and today's normaliser made its terms."""
    return (stats["format"], stats["words_version"]) == (FORMAT, WORDS_VERSION)


def damaged(path: Path, error: Exception) -> NsqaError:
    """The error for a file that DuckDB cannot make sense of."""
    return NsqaError(f"The graph {path} is damaged ({error}). {START_AGAIN}")
