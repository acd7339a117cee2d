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
from nsqa.pipelines.terminal import notice

GONE = "That paper has changed or is gone. Load the page, or the list of papers, again."
REST = 10  # times as long as a look at the folders took, before the next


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
        self.latest, self._looking, self._next_look = Snapshot(papers), Lock(), 0.0

    def current(self, matcher: Matcher, look: bool = True) -> Snapshot:
        """One request at a time looks for changed files; the others go on with the old ones."""
        is_due = look and time.monotonic() >= self._next_look
        has_new_graph = matcher is not self.latest.papers.matcher
        if (is_due or has_new_graph) and self._looking.acquire(blocking=has_new_graph):
            began = time.monotonic()
            try:
                if (papers := self.latest.papers.updated(matcher)) is not self.latest.papers:
                    self.latest = Snapshot(papers)
                else:
                    self._next_look = began + REST * (time.monotonic() - began)
            except NsqaError as error:
                notice(f"Keeping the old library. {error}")
            finally:
                self._looking.release()
        return self.latest
