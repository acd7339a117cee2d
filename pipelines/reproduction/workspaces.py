"""A workspace for each of the grid's graphs. They share the user's data sets and vectors."""

import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.stored import merged_sources
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.make import make_features
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.graphs.build import build_graph
from nsqa.pipelines.graphs.store import dump_path, store_graph
from nsqa.pipelines.training.selection import select
from nsqa.pipelines.training.settings import DataSettings
from nsqa.pipelines.workspace.paths import NESTED, Workspace
from nsqa.pipelines.workspace.storage import replacing


class GridWorkspaces:
    """Builds each graph's workspace when it is first wanted."""

    def __init__(self, workspace: Workspace, dump: Path | None) -> None:
        self.workspace, self.folder = workspace, workspace.home / "reproduce"
        self.dump = dump or dump_path(workspace)
        if not (self.dump and self.dump.exists() and workspace.graph_file.exists()):
            raise NsqaError(
                "The grid needs the workspace's graph and the dump that it came from. "
                "Run `nsqa kg build --dump FILE`, or name a dump that has moved with --dump."
            )
        self.with_graph, self.trained_on = cache(self._with_graph), cache(self._trained_on)

    def _with_graph(self, graph: str) -> Workspace:
        (self.folder / graph).mkdir(parents=True, exist_ok=True)
        (self.folder / graph / NESTED).touch()
        nested = Workspace(self.folder / graph)
        if graph == "conceptnet":
            build_graph(nested, self.dump, fresh=True)
        elif graph == "shuffled":
            # Every term keeps its number of edges, but they lead to random terms.
            with self.with_graph("conceptnet").graph() as real:
                edges = real.edges()
            tails = edges["tail"].take(np.random.default_rng(0).permutation(len(edges)))
            store_graph(nested, merged_sources(edges.set_column(2, "tail", tails)))
        else:
            for name in ("graph_file", "graph_summary"):
                with replacing(getattr(nested, name)) as partial:
                    shutil.copyfile(getattr(self.workspace, name), partial)
        return nested

    def shards(self, graph: str, dataset: str, split: str, make: bool) -> Shards | None:
        """Shards that are up to date. Missing or stale ones are made if `make` says so."""
        nested, variants = self.with_graph(graph), None if graph == "recipe" else 0
        with suppress(NsqaError):
            shards, vectors = Shards.of(nested, dataset, split), Vectors.of(nested)
            chosen_with = vectors and vectors.fingerprint if shards.about["variants"] else None
            if shards.about["vectors"] == chosen_with:
                return shards
        if not make:
            return None
        make_features(nested, split, dataset, variants)
        return Shards.of(nested, dataset, split)

    def _trained_on(self, graph: str, dataset: str) -> str:
        """The fingerprint of the shards, less the questions that other splits hold out."""
        return select(self.with_graph(graph), DataSettings(dataset=(dataset,))).fingerprint
