"""What the service holds: the newest graph, and a reader if there is one."""

from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from nsqa.errors import NsqaError
from nsqa.kg.graph import Graph
from nsqa.kg.matcher import Matcher
from nsqa.pipelines.asking.calibration import TINY_ROBERTA
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run

if TYPE_CHECKING:
    from nsqa.pipelines.reading.reader import Reader


class Loaded(NamedTuple):
    graph: Graph
    matcher: Matcher


class Service:
    def __init__(self, workspace: Workspace, run: str | None, model: str | None) -> None:
        self.workspace = workspace
        self._loading, self._stamp = Lock(), self._file_stamp()
        self._loaded = self._load()
        self.reader: Reader | None = None
        self.missing = "There is no reader. Run `nsqa train`, or serve with --reader MODEL."
        if run or model:
            self._load_reader(run, model)
        elif default := Run.default(workspace):
            try:
                self._load_reader(default.name, None)
                notice(
                    f"Whole papers are read better, with no heat map, by --reader {TINY_ROBERTA}"
                )
            except NsqaError as error:  # relations are still worth serving
                self.missing = str(error)
        notice(f"Reader: {self.reader.name}" if self.reader else self.missing)

    def _load_reader(self, run: str | None, model: str | None) -> None:
        from nsqa.pipelines.reading.loading import named_reader

        self.reader = named_reader(self.workspace, run, model)

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = self.workspace.graph_file.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def _load(self) -> Loaded:
        graph = self.workspace.graph()
        return Loaded(graph, Matcher(graph))

    def current(self) -> Loaded:
        """The first request to see a new file loads it; the others go on with the old graph."""
        if (stamp := self._file_stamp()) != self._stamp and self._loading.acquire(blocking=False):
            try:
                self._stamp = stamp
                self._loaded = self._load()
            except NsqaError as error:
                notice(f"Keeping the old graph. {error}")
            finally:
                self._loading.release()
        return self._loaded
