"""The served library. Requests name its papers by id and never by path."""

import hashlib
import time
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from fastapi import HTTPException

from nsqa.errors import NsqaError
from nsqa.kg.matcher import Matcher
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.answers import Answerer
from nsqa.pipelines.asking.collection import Collection
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.serving.messages import ServedFile

GONE = "That paper has changed or is gone. Load the page, or the list of papers, again."
REST = 10  # looking at unchanged folders may take one part in this many of the time


class Snapshot:
    """The library at one time. A paper's id changes with its content."""

    def __init__(self, papers: Collection) -> None:
        self.papers, files = papers, papers.files()
        ids = {
            file["source"]: hashlib.sha256(
                f"{file['digest']} {file['source']}".encode()
            ).hexdigest()[:32]
            for file in files
            if not (file["cause"] or file["copy_of"])
        }
        # A copy's answers count in the text of its original.
        self.ids = {file["source"]: ids.get(file["copy_of"] or file["source"]) for file in files}
        self.files = [ServedFile(id=self.ids[file["source"]], **file) for file in files]
        self._originals = {file["id"]: file for file in self.files if file["source"] in ids}

    def get(self, key: str) -> Shelved | None:
        """The paper with this id."""
        return Shelved(self.papers, file) if (file := self._originals.get(key)) else None


class Shelved(NamedTuple):
    """A paper of the library."""

    papers: Collection
    file: ServedFile

    @property
    def document(self) -> Document:
        """Its text and blocks."""
        return self.papers.document(self.file["source"])

    def content(self) -> bytes:
        """The file, unless it is no longer the one that was read."""
        try:
            content = Path(self.file["source"]).read_bytes()
        except OSError:
            raise HTTPException(404, GONE) from None
        if hashlib.sha256(content).hexdigest() != self.file["digest"]:
            raise HTTPException(404, GONE)
        return content

    def answerer(self, matcher: Matcher, reader: Reader) -> Answerer:
        """Its snapshot already has this matcher and reader."""
        return self.papers.only(self.file["source"])


class Shelf:
    """Keeps the library up to date with its folders and with the graph."""

    def __init__(self, papers: Collection) -> None:
        self._latest, self._looking = Snapshot(papers), Lock()
        self._next_look, self._is_empty = 0.0, False

    def current(self, matcher: Matcher) -> Snapshot:
        """One request at a time looks for changed files; the others go on with the old ones."""
        is_due = time.monotonic() >= self._next_look
        has_new_graph = matcher is not self._latest.papers.matcher
        if (is_due or has_new_graph) and self._looking.acquire(blocking=has_new_graph):
            try:
                self._look(matcher)
            finally:
                self._looking.release()
        if self._is_empty:
            raise HTTPException(404, "The library has no readable paper now. Add one to it.")
        return self._latest

    def _look(self, matcher: Matcher) -> None:
        began, known = time.monotonic(), self._latest.papers
        try:
            papers, self._is_empty = known.updated(matcher), False
        except NsqaError:
            papers, self._is_empty = known, True
        if papers is known:
            self._next_look = began + REST * (time.monotonic() - began)
        else:
            self._latest = Snapshot(papers)
