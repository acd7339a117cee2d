"""A workspace for each of the grid's graphs. They share the user's data sets and vectors."""

import os
import shutil
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.source import EDGES, Source
from nsqa.pipelines.features.make import make_features
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.graphs import build_graph, graph_inputs, store_graph
from nsqa.pipelines.storage import replacing
from nsqa.pipelines.workspace import Workspace


class Benches:
    def __init__(self, workspace: Workspace, dump: Path | None) -> None:
        self.workspace, self.folder = workspace, workspace.home / "reproduce"
        self.dump = dump or graph_inputs(workspace).get("dump")
        if not (self.dump and self.dump.exists() and workspace.graph_file.exists()):
            raise NsqaError(
                "The grid needs the workspace's graph and the dump that it came from. "
                "Run `nsqa kg build --dump FILE`, or name a dump that has moved with --dump."
            )
        self.with_graph = cache(self._with_graph)

    def _with_graph(self, graph: str) -> Workspace:
        bench = Workspace(self.folder / graph)
        bench.home.mkdir(parents=True, exist_ok=True)
        # Links make it a whole workspace, so that `nsqa --home` can look into its runs.
        for link in (bench.vectors, bench.imported):
            if not os.path.lexists(link):
                link.symlink_to(Path("..", "..", link.name), target_is_directory=True)
        if graph == "conceptnet":
            build_graph(bench, self.dump)
        elif graph == "shuffled":
            # Every term keeps its number of edges, but they lead to random terms.
            edges = self.with_graph("conceptnet").graph().edges()
            tails = edges["tail"].take(np.random.default_rng(0).permutation(len(edges)))
            shuffled = edges.set_column(2, "tail", tails).cast(EDGES)
            store_graph(bench, [Source(shuffled, Counter())], {})
        else:
            for name in ("graph_file", "graph_summary"):
                with replacing(getattr(bench, name)) as partial:
                    shutil.copyfile(getattr(self.workspace, name), partial)
        return bench

    def shards(self, graph: str, dataset: str, split: str, make: bool) -> Shards | None:
        """Shards that are up to date. Missing or stale ones are made if `make` says so."""
        bench = self.with_graph(graph)
        try:
            return Shards.of(bench, dataset, split)
        except NsqaError:
            if not make:
                return None
        make_features(bench, split, dataset, None if graph == "recipe" else 0)
        return Shards.of(bench, dataset, split)
