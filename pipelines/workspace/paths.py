"""Where everything lives in a workspace."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from nsqa.errors import NsqaError
from nsqa.pipelines.workspace.manifests import GraphSummary, read_manifest
from nsqa.pipelines.workspace.storage import current_folder

if TYPE_CHECKING:
    from nsqa.kg.graph import Graph
    from nsqa.kg.matcher import Matcher

TRAIN, DEV = "train", "dev"
# Marks a workspace in another's reproduce/ folder, which shares that one's data sets and vectors.
NESTED = ".bench"
NAME = re.compile(r"\w[\w.-]{0,79}")


def checked(name: str) -> str:
    """A user's name for a data set, split or run, which becomes a file name."""
    if not NAME.fullmatch(name):
        raise NsqaError(f"{name!r} cannot be a name. Use up to 80 letters, digits, '.', '-', '_'.")
    return name


def _names(folder: Path, pattern: str = "*") -> list[Path]:
    """Not what file managers leave, such as "run-001 copy"."""
    return sorted(path for path in folder.glob(pattern) if NAME.fullmatch(path.name))


class Workspace:
    """The folder of a graph, data sets, shards and runs: `home`, NSQA_HOME, or else ./data."""

    def __init__(self, home: Path | str | None = None) -> None:
        self._named = home or os.environ.get("NSQA_HOME")
        self.home = Path(self._named or "data").expanduser()
        self.graph_file = self.home / "graph.duckdb"
        # The graph's statistics again, for the trainer, which has no DuckDB.
        self.graph_summary = self.home / "graph.json"
        shared = self.home.resolve().parents[1] if (self.home / NESTED).exists() else self.home
        self.vectors = shared / "vectors"
        self.imported = shared / "datasets"
        self.downloads = self.home / "downloads"
        self.runs = self.home / "runs"

    @property
    def cache(self) -> Path:
        """Where parsed papers are kept: without a workspace, in the user's own cache folder."""
        from platformdirs import user_cache_path

        is_in_use = self.graph_file.exists() or any(self.runs.glob("*/run.json"))
        if self.home.is_dir() and (self._named or is_in_use):
            return self.home / "cache"
        return user_cache_path("nsqa", appauthor=False) / "papers"

    def graph(self, in_memory: bool = False) -> "Graph":
        """The graph, opened for reading. A copy `in_memory` leaves the file free."""
        from nsqa.kg.graph import Graph

        return Graph(self.graph_file, in_memory=in_memory)

    def graph_stats(self) -> GraphSummary | None:
        """The graph's own statistics; its summary where DuckDB or the graph is not to be had."""
        if self.graph_file.exists():
            try:
                with self.graph() as graph:
                    return graph.stats
            except ImportError:
                pass
            except NsqaError:  # such as a lock, which need not keep anyone from training
                if not self.graph_summary.exists():
                    raise
        elif not self.graph_summary.exists():
            return None
        return read_manifest(GraphSummary, self.graph_summary, "Run `nsqa kg build` again.")

    def matcher(self) -> "Matcher":
        """A matcher on the graph."""
        with self.graph() as graph:
            from nsqa.kg.matcher import Matcher

            return Matcher(graph)

    def split_file(self, dataset: str, split: str) -> Path:
        """Where an imported split is stored."""
        return self.imported / checked(dataset) / f"{checked(split)}.parquet"

    def features(self, dataset: str, split: str) -> Path:
        """The folder of a split's shards."""
        return self.home / "features" / checked(dataset) / checked(split)

    def has_features(self, dataset: str, split: str) -> bool:
        """Whether a split has shards, fresh or not."""
        return current_folder(self.features(dataset, split)).exists()

    def splits(self, dataset: str) -> list[str]:
        """Splits that were imported or, on a machine that only trains, that have shards."""
        imported = _names(self.imported / checked(dataset), "*.parquet")
        made = _names(self.home / "features" / dataset, "*/")
        return sorted({path.stem for path in imported} | {path.name for path in made})

    def datasets(self) -> list[str]:
        """The names of the data sets."""
        folders = _names(self.imported) + _names(self.home / "features")
        return sorted({path.name for path in folders if path.is_dir() and self.splits(path.name)})

    def dataset(self, name: str | None, split: str) -> str:
        """The data set that was named or else the only one, or the only one with that split."""
        names = self.datasets()
        if not names:
            raise NsqaError(
                f"There is no data set in {self.home}. Run `nsqa data add NAME PATH` or "
                "`nsqa data fetch scholarlyread`, then `nsqa features make --split train`."
            )
        if name is None:
            fitting = [other for other in names if split in self.splits(other)] or names
            if len(fitting) > 1:
                raise NsqaError(f"Choose a data set with --dataset: {', '.join(fitting)}.")
            return fitting[0]
        if name not in names:
            raise NsqaError(
                f"There is no data set {name!r}, only {', '.join(names)}. "
                f"Run `nsqa data add {name} PATH`."
            )
        return name
