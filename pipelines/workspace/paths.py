"""Where everything lives in a workspace."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nsqa.errors import NsqaError
from nsqa.pipelines.workspace.storage import current_folder, read_manifest

if TYPE_CHECKING:
    from nsqa.kg.graph import Graph
    from nsqa.kg.matcher import Matcher

TRAIN, DEV = "train", "dev"
# Marks a workspace in another's reproduce/ folder, which shares that one's data sets and vectors.
BENCH = ".bench"


def checked(name: str) -> str:
    """A user's name for a data set, split or run, which becomes a file name."""
    if not re.fullmatch(r"\w[\w.-]{0,79}", name):
        raise NsqaError(f"{name!r} cannot be a name. Use up to 80 letters, digits, '.', '-', '_'.")
    return name


def _names(folder: Path, pattern: str = "*") -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


class Workspace:
    def __init__(self, home: Path | str | None = None) -> None:
        self.home = Path(home or os.environ.get("NSQA_HOME") or "data").expanduser()
        self.graph_file = self.home / "graph.duckdb"
        # The graph's statistics again, for the trainer, which has no DuckDB.
        self.graph_summary = self.home / "graph.json"
        shared = self.home.resolve().parents[1] if (self.home / BENCH).exists() else self.home
        self.vectors = shared / "vectors"
        self.imported = shared / "datasets"
        self.downloads = self.home / "downloads"
        self.cache = self.home / "cache"
        self.runs = self.home / "runs"

    def graph(self) -> "Graph":
        from nsqa.kg.graph import Graph

        return Graph(self.graph_file)

    def graph_stats(self) -> dict[str, Any] | None:
        if not self.graph_summary.exists():
            return None
        return read_manifest(self.graph_summary, "Run `nsqa kg build --dump FILE`.")

    def matcher(self) -> "Matcher":
        with self.graph() as graph:
            from nsqa.kg.matcher import Matcher

            return Matcher(graph)

    def split_file(self, dataset: str, split: str) -> Path:
        return self.imported / checked(dataset) / f"{checked(split)}.parquet"

    def features(self, dataset: str, split: str) -> Path:
        return self.home / "features" / checked(dataset) / checked(split)

    def has_features(self, dataset: str, split: str) -> bool:
        return current_folder(self.features(dataset, split)).exists()

    def splits(self, dataset: str) -> list[str]:
        """Splits that were imported or, on a machine that only trains, that have shards."""
        imported = _names(self.imported / checked(dataset), "*.parquet")
        made = _names(self.home / "features" / dataset)
        return sorted({path.stem for path in imported} | {path.name for path in made})

    def datasets(self) -> list[str]:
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
