"""Writing a workspace's graph for other tools."""

from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.kg.export import WRITERS, export_table
from nsqa.kg.stats import Export
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import replacing


def export_graph(workspace: Workspace, path: Path) -> Export:
    """Write the graph's edges in the format that the file's ending names."""
    if (write := WRITERS.get(path.suffix.lower())) is None:
        raise NsqaError(f"Cannot tell a format from {path}. End it in {', '.join(WRITERS)}.")
    with workspace.graph() as graph, replacing(path) as partial:
        write(export_table(graph), partial)
        return Export(file=str(path), edges=graph.stats["edges"])
