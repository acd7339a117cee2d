"""An older graph in today's form. The conversion is kept beside it, so that it is paid once."""

import hashlib
import json
import secrets
import shutil
from contextlib import suppress
from glob import escape
from pathlib import Path

import duckdb

from nsqa.errors import NsqaError
from nsqa.kg.database import FORMAT, attach
from nsqa.kg.relations import WORDS_VERSION
from nsqa.kg.stats import GraphStats


def converted(
    old: duckdb.DuckDBPyConnection, stats: GraphStats, path: Path
) -> duckdb.DuckDBPyConnection:
    """A connection to the converted graph. The old file is only read."""
    key = hashlib.sha256(json.dumps([FORMAT, WORDS_VERSION, stats]).encode()).hexdigest()[:16]
    copy = path.with_name(f".{path.name}.converted-{key}")
    with suppress(NsqaError, OSError):
        return attach(copy)[0]

    from nsqa.kg.build import fill, write_graph
    from nsqa.kg.stored import stored_sources

    sources = stored_sources(old, stats)
    partial = copy.with_name(f"{copy.name}-{secrets.token_hex(4)}")
    with suppress(NsqaError, OSError):
        forget_conversions(path)
        write_graph(partial, sources)
        shutil.copymode(path, partial)
        return attach(partial.replace(copy))[0]
    # The disk is read-only or full.
    with suppress(OSError):
        partial.unlink()
    memory = duckdb.connect().execute("ATTACH ':memory:' AS graph")
    fill(memory, sources)
    return memory


def forget_conversions(path: Path) -> None:
    """Delete the converted copies of a graph, whole or not. Windows keeps one that is open."""
    for copy in path.parent.glob(f".{escape(path.name)}.converted-*"):
        with suppress(OSError):
            copy.unlink()
