"""The graph's edges in formats for other tools."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from nsqa.files import FORMULA


def _write_csv(edges: pa.Table, path: Path) -> None:
    columns = [
        pc.replace_substring_regex(column, FORMULA, r"'\1")
        if pa.types.is_string(column.type)
        else column
        for column in edges.columns
    ]
    pyarrow.csv.write_csv(pa.table(columns, names=edges.column_names), path)


def _write_graphml(edges: pa.Table, path: Path) -> None:
    import networkx as nx

    graph = nx.MultiDiGraph()
    graph.add_edges_from((edge.pop("head"), edge.pop("tail"), edge) for edge in edges.to_pylist())
    nx.write_graphml(graph, path)


WRITERS = {".parquet": pq.write_table, ".csv": _write_csv, ".graphml": _write_graphml}
