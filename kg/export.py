"""The graph's edges in formats for other tools."""

import re
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from nsqa.tables import FORMULA

_NOT_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_GRAPHML_START = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="r" for="edge" attr.name="relation" attr.type="string"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"/>
<key id="s" for="edge" attr.name="source" attr.type="string"/>
<graph edgedefault="directed">
"""


def _write_csv(edges: pa.Table, path: Path) -> None:
    columns = [
        pc.replace_substring_regex(column, FORMULA, r"'\1")
        if pa.types.is_string(column.type)
        else column
        for column in edges.columns
    ]
    pyarrow.csv.write_csv(pa.table(columns, names=edges.column_names), path)


def _write_graphml(edges: pa.Table, path: Path) -> None:
    """Line by line: building the graph in networkx first takes ten times the time."""
    xml = cache(lambda text: escape(_NOT_XML.sub("\ufffd", text), {'"': "&quot;"}))
    terms = pa.chunked_array([*edges["head"].chunks, *edges["tail"].chunks], pa.string()).unique()
    with path.open("w", encoding="utf-8") as file:
        file.write(_GRAPHML_START)
        file.writelines(f'<node id="{xml(term)}"/>\n' for term in terms.to_pylist())
        for batch in edges.to_batches(1 << 16):
            file.writelines(
                f'<edge source="{xml(head)}" target="{xml(tail)}"><data key="r">{relation}</data>'
                f'<data key="w">{weight:.7g}</data><data key="s">{xml(source)}</data></edge>\n'
                for head, relation, tail, weight, source in zip(
                    *batch.to_pydict().values(), strict=True
                )
            )
        file.write("</graph>\n</graphml>\n")


WRITERS = {".parquet": pq.write_table, ".csv": _write_csv, ".graphml": _write_graphml}
