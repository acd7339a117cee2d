"""Adding the terms that papers define to a workspace's graph."""

import os
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from nsqa.kg.sources.papers import learnt_edges
from nsqa.kg.sources.source import EDGES, Source
from nsqa.kg.stats import GraphStats
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.library import read_library
from nsqa.pipelines.graphs.store import editing
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.paths import Workspace

PAPERS = "papers"
_PROSE = ("paragraph", "list_item", "caption", "footnote")


def learn_terms(workspace: Workspace, paths: Iterable[Path]) -> GraphStats:
    """Add these papers' edges to the source `papers`. One that is read again replaces itself."""
    papers = read_library(paths, workspace.cache, os.process_cpu_count() or 1).papers
    files = [str(Path(paper.document.source).resolve()) for paper in papers]
    rows = []
    with progress("Learning terms", len(papers)) as advance:
        for paper, file in zip(papers, files, strict=True):
            for edge in learnt_edges(prose(paper.document)):
                # The graph has no type of its own for these. The short form is the head.
                relation = "synonym" if edge.relation == "abbreviation" else edge.relation
                rows.append(
                    edge._asdict() | {"relation": relation, "source": PAPERS, "paper": file}
                )
            advance(1)
    edges = pa.Table.from_pylist(rows, EDGES)
    with editing(workspace) as draft:
        if PAPERS in draft.sources:
            old = draft.sources[PAPERS].edges
            kept = old.filter(pc.invert(pc.is_in(old["paper"], pa.array(files))))
            edges = pa.concat_tables([kept, edges])
        draft.sources[PAPERS] = Source.of("papers", edges)
        stats = draft.save()
    notice(f"Learnt {len(rows):,} edges from {len(papers):,} paper{'s' * (len(papers) != 1)}.")
    return stats


def prose(document: Document) -> str:
    """The paper's running text, without its headings, tables and references."""
    blocks = (block for block in document.blocks if block.kind in _PROSE)
    return "\n\n".join(document.text[block.start : block.end] for block in blocks)
