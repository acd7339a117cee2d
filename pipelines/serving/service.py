"""What the service holds: the newest graph, papers, and a reader if there is one."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from fastapi import HTTPException, Request

from nsqa.errors import NsqaError
from nsqa.kg.graph import Graph
from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.collection import Collection
from nsqa.pipelines.documents.library import read_library
from nsqa.pipelines.readers.choice import choose_reader
from nsqa.pipelines.readers.folders import graph_home
from nsqa.pipelines.serving.lanes import Lanes
from nsqa.pipelines.serving.shelf import GONE, Shelf, Shelved, Snapshot
from nsqa.pipelines.serving.uploads import Upload, Uploads
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace

type Held = Upload | Shelved


class Loaded(NamedTuple):
    """A graph with its matcher. A library is also served without one."""

    graph: Graph | None
    matcher: Matcher
    fingerprint: str


class Service:
    """The state behind the routes."""

    def __init__(
        self,
        workspace: Workspace,
        run: str | None = None,
        model: str | None = None,
        device: str = "auto",
        tokenizer: str | None = None,
        paths: Sequence[Path] = (),
        workers: int = 1,
    ) -> None:
        self.workspace, self.tokenizer = graph_home(workspace, model), None
        if tokenizer:
            from nsqa.model.readers.transformer.hub import load_tokenizer

            self.tokenizer = load_tokenizer(tokenizer)
        self._loading, self._stamp = Lock(), self._file_stamp()
        if paths and not self._stamp:
            self._loaded = Loaded(None, Matcher(), "")
        else:
            self._loaded = self._load()
        library = read_library(paths, workspace.cache, workers) if paths else None
        self.reader: Reader | None = None
        self.missing = ""  # why there is no reader
        try:
            self.reader = choose_reader(workspace, run, model, device)
        except NsqaError as error:
            if run or model or paths or device == "cuda":
                raise
            self.missing = f"There is no reader. {error} Or run `nsqa train`."
            notice(self.missing)  # relations are still worth serving
        self.uploads, self._lanes = Uploads(), self.reader and Lanes(self.reader)
        self.shelf: Shelf | None = None
        if library and self.reader:
            self.shelf = Shelf(Collection(library, self._loaded.matcher, self.reader))

    @property
    def lanes(self) -> Lanes:
        """Where questions are answered."""
        if not self._lanes:
            raise HTTPException(503, self.missing)
        return self._lanes

    def library(self, request: Request) -> Snapshot:
        """The library with today's files."""
        if not self.shelf:
            raise HTTPException(404, "There is no library. Name a folder: `nsqa serve papers/`.")
        self.current(request)
        return self.shelf.current(self._loaded.matcher)

    def paper(self, key: str) -> Held:
        """The upload, or the library's paper, with this id."""
        found: Held | None = self.uploads.get(key)
        if not found and self.shelf:
            found = self.shelf.current(self._loaded.matcher).get(key)
        if not found:
            raise HTTPException(404, GONE)
        return found

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = self.workspace.graph_file.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def _load(self) -> Loaded:
        graph = self.workspace.graph(in_memory=True)
        return Loaded(graph, Matcher(graph), graph.fingerprint)

    def current(self, request: Request) -> Loaded:
        """The first request to see a new file loads it; the others go on with the old graph."""
        if (stamp := self._file_stamp()) != self._stamp and self._loading.acquire(blocking=False):
            try:
                self._stamp = stamp
                self._loaded = self._load()
            except NsqaError as error:
                notice(f"Keeping the old graph. {error}")
            finally:
                self._loading.release()
        loaded = self._loaded
        request.state.graph = loaded.fingerprint  # for the reply to name
        return loaded
