"""The graph's edges in formats for other tools."""

import re
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from nsqa.kg.graph import Graph
from nsqa.kg.sources.source import EDGES
from nsqa.kg.stats import LICENCES, origin_of
from nsqa.tables import FORMULA

COLUMNS = EDGES.append(pa.field("licence", pa.string()))
GRAPHML_KEYS = dict(zip("rwspel", ("relation", *COLUMNS.names[3:]), strict=True))

# A cell that already looks guarded gets a further quote, so that one can always be taken off.
GUARDED = FORMULA.replace("^(", "^('*")

_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_GRAPHML_START = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
"""


def export_table(graph: Graph) -> pa.Table:
    """All that a graph can be built from again. The last three columns are left out if empty."""
    edges = graph.edges(whole=True)
    stated = {o["name"]: o["licence"] for o in graph.stats["origins"] if o["kind"] not in LICENCES}
    labels = edges["source"].combine_chunks().dictionary_encode()
    licences = [stated.get(origin_of(s, 0)["name"]) for s in labels.dictionary.to_pylist()]
    edges = edges.append_column("licence", pa.array(licences, pa.string()).take(labels.indices))
    return edges.drop_columns([n for n in COLUMNS.names[5:] if edges[n].null_count == len(edges)])


def _write_csv(edges: pa.Table, path: Path) -> None:
    columns = [
        pc.replace_substring_regex(column, GUARDED, r"'\1")
        if pa.types.is_string(column.type)
        else column
        for column in edges.columns
    ]
    pyarrow.csv.write_csv(pa.table(columns, names=edges.column_names), path)


def _write_graphml(edges: pa.Table, path: Path) -> None:
    """Line by line: building the graph in networkx first takes ten times the time."""
    xml = cache(lambda text: escape(_NOT_XML.sub("\ufffd", text), {'"': "&quot;"}))
    keys = {key: name for key, name in GRAPHML_KEYS.items() if name in edges.column_names}

    @cache
    def data(*values: str | None) -> str:
        pairs = zip(keys, values, strict=True)
        return "".join(f'<data key="{key}">{xml(value)}</data>' for key, value in pairs if value)

    terms = pa.chunked_array([*edges["head"].chunks, *edges["tail"].chunks], pa.string()).unique()
    with path.open("w", encoding="utf-8") as file:
        file.write(_GRAPHML_START)
        for key, name in keys.items():
            kind = "double" if name == "weight" else "string"
            file.write(f'<key id="{key}" for="edge" attr.name="{name}" attr.type="{kind}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        file.writelines(f'<node id="{xml(term)}"/>\n' for term in terms.to_pylist())
        for batch in edges.select(["head", "tail", *keys.values()]).to_batches(1 << 16):
            columns = (column.cast(pa.string()).to_pylist() for column in batch.columns)
            file.writelines(
                f'<edge source="{xml(head)}" target="{xml(tail)}">{data(*values)}</edge>\n'
                for head, tail, *values in zip(*columns, strict=True)
            )
        file.write("</graph>\n</graphml>\n")


WRITERS = {".parquet": pq.write_table, ".csv": _write_csv, ".graphml": _write_graphml}
