"""What the service holds: the newest graph, and a reader if there is one."""

from threading import Lock
from typing import NamedTuple

from nsqa.errors import NsqaError
from nsqa.kg.graph import Graph
from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.readers.choice import choose_reader
from nsqa.pipelines.readers.folders import graph_home
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace


class Loaded(NamedTuple):
    """A graph with its matcher."""

    graph: Graph
    matcher: Matcher


class Service:
    """The state behind the routes."""

    def __init__(
        self,
        workspace: Workspace,
        run: str | None = None,
        model: str | None = None,
        device: str = "auto",
        tokenizer: str | None = None,
    ) -> None:
        self.workspace, self.tokenizer = graph_home(workspace, model), None
        if tokenizer:
            from nsqa.model.readers.transformer.hub import load_tokenizer

            self.tokenizer = load_tokenizer(tokenizer)
        self._loading, self._stamp = Lock(), self._file_stamp()
        self._loaded = self._load()
        self.reader: Reader | None = None
        self.missing = ""  # why there is no reader
        try:
            self.reader = choose_reader(workspace, run, model, device)
        except NsqaError as error:
            if run or model or device == "cuda":
                raise
            self.missing = f"There is no reader. {error} Or run `nsqa train`."
            notice(self.missing)  # relations are still worth serving

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = self.workspace.graph_file.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def _load(self) -> Loaded:
        graph = self.workspace.graph(in_memory=True)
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
