"""The sources in a file that `kg export` wrote."""

import re
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nsqa.errors import NsqaError
from nsqa.files import open_bytes, read_text
from nsqa.kg.export import COLUMNS, GRAPHML_KEYS, GUARDED
from nsqa.kg.relations import INVERSE
from nsqa.kg.sources.source import EDGES, Source
from nsqa.kg.stats import LABEL, origin_of
from nsqa.kg.stored import merged_sources
from nsqa.tables import read_table

_REQUIRED = COLUMNS.names[:5]
_HEADER = re.compile(r"\W*" + r"\W+".join(_REQUIRED))
_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


def read_export(path: Path) -> list[Source] | None:
    """None for any other file, such as a glossary with a `source` column of its own."""
    if not path.is_file():  # a pipe can be read only once
        return None
    with open_bytes(path) as file:
        opening = file.read(1000).replace(b"\0", b"").decode("ascii", "ignore")
    try:
        if opening.startswith("PAR1"):
            return _sources(pq.read_table(pa.BufferReader(path.read_bytes())))
        if "<graphml" in opening:
            return _sources(_graphml(path))
        rows = _csv(path) if _HEADER.match(opening) else None
        is_ours = rows and all(map(LABEL.fullmatch, rows["source"].unique().to_pylist()))
        return _sources(rows) if is_ours else None
    except (pa.ArrowException, KeyError, OSError, ParseError, ValueError) as error:
        raise NsqaError(
            f"{path} is not as `nsqa kg export` writes it ({error}). Export it again."
        ) from None


def _csv(path: Path) -> pa.Table | None:
    table = read_table(read_text(path), path, lambda cells: cells[:5] == _REQUIRED)
    if not table or not set(names := table.rows[0].cells) <= set(COLUMNS.names):
        return None
    rows = [cells + [""] * (len(names) - len(cells)) for _, cells in table.body()]
    columns = (pa.array(column, pa.string()) for column in zip(*rows, strict=True))
    unguarded = [pc.replace_substring_regex(c, GUARDED.replace("^", "^'"), r"\1") for c in columns]
    return pa.table(unguarded, names=names) if rows else None


def _graphml(path: Path) -> pa.Table:
    rows = []
    with open_bytes(path) as file:
        for _, element in iterparse(file):
            if element.tag == f"{_GRAPHML}edge":
                data = {GRAPHML_KEYS[item.attrib["key"]]: item.text for item in element}
                rows.append(data | {"head": element.get("source"), "tail": element.get("target")})
                element.clear()
    return pa.Table.from_pylist(rows, pa.schema((name, pa.string()) for name in COLUMNS.names))


def _sources(rows: pa.Table) -> list[Source]:
    def column(field: pa.Field) -> pa.ChunkedArray:
        if field.name not in rows.column_names + _REQUIRED:
            return pa.nulls(len(rows), field.type)
        cells = rows[field.name].cast(pa.string())
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
        if field.name in _REQUIRED and cells.null_count:
            raise ValueError(f"a row has no {field.name}")
        is_weight = field.name == "weight"  # spreadsheets may write a decimal comma
        return (pc.replace_substring(cells, ",", ".") if is_weight else cells).cast(field.type)

    if not rows:
        raise NsqaError("The export has no edges. Export a graph that has some.")
    edges = pa.table(list(map(column, COLUMNS)), schema=COLUMNS)
    if unknown := set(edges["relation"].unique().to_pylist()) - INVERSE.keys():
        raise ValueError(f"unknown relation {min(unknown)!r}")
    if not all(0 <= weight <= 1 for weight in edges["weight"].unique().to_pylist()):
        raise ValueError("a weight is not from 0 to 1")
    stated = edges.group_by("source").aggregate([("licence", "max")]).to_pylist()
    licences = {origin_of(row["source"], 0)["name"]: row["licence_max"] for row in stated}
    sources = merged_sources(edges.select(EDGES.names))
    for origin, _ in sources:
        origin["licence"] = licences[origin["name"]] or origin["licence"]
    return sources
