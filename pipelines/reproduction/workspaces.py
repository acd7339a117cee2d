"""A workspace for each of the grid's graphs. They share the user's data sets and vectors."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.kg.stored import merged_sources
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.make import make_features
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.graphs.build import build_graph
from nsqa.pipelines.graphs.store import dump_path, store_graph
from nsqa.pipelines.reproduction.grid import SHUFFLED
from nsqa.pipelines.training.selection import select
from nsqa.pipelines.training.settings import DataSettings
from nsqa.pipelines.workspace.paths import NESTED, TRAIN, Workspace
from nsqa.pipelines.workspace.storage import replacing

MOST_COPIES = 20
# The edges that the paper's matrix uses, and the links that each gives.
LINKS_OF = {"synonym": ["synonym"], "is_a": ["is_a", "has_kind"], "distinct": ["distinct"]}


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
        elif graph == SHUFFLED:
            self._shuffle(nested, dict.fromkeys(LINKS_OF, 1))
        elif graph.startswith(SHUFFLED):
            self._shuffle(nested, self._shortfall(graph.removeprefix(f"{SHUFFLED}-")))
        else:
            for name in ("graph_file", "graph_summary"):
                with replacing(getattr(nested, name)) as partial:
                    shutil.copyfile(getattr(self.workspace, name), partial)
        return nested

    def _shuffle(self, nested: Workspace, factors: Mapping[str, float]) -> None:
        """Each relation's edges, `factors` times over. They lead to random terms."""
        with self.with_graph("conceptnet").graph() as real:
            edges = real.edges()
        random, parts = np.random.default_rng(0), []
        for relation, factor in factors.items():
            own = np.flatnonzero(pc.equal(edges["relation"], relation))
            heads = np.resize(random.permutation(own), round(len(own) * factor))
            tails = edges["tail"].take(random.permutation(heads))
            parts.append(edges.take(heads).set_column(2, "tail", tails))
        store_graph(nested, merged_sources(pa.concat_tables(parts)))

    def _shortfall(self, dataset: str) -> dict[str, float]:
        """How many times as often real edges link as shuffled ones, whose terms seldom meet."""

        def links(graph: str, relation: str) -> float:
            shards = self.shards(graph, dataset, TRAIN, make=True)
            assert shards
            return sum(shards.about["links_per_question"][name] for name in LINKS_OF[relation])

        return {
            name: min(links("conceptnet", name) / max(links(SHUFFLED, name), 1e-9), MOST_COPIES)
            for name in LINKS_OF
        }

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
