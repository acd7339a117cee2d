"""The papers in some files and folders. Only new and changed files are opened."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.cache import prune
from nsqa.pipelines.documents.files import (
    STREAM,
    Paper,
    Read,
    read_file,
    read_paper,
    source_of,
    stamp_of,
    stored_paper,
)
from nsqa.pipelines.documents.folders import paper_files
from nsqa.pipelines.documents.formats import parse_paper
from nsqa.pipelines.documents.index import Index, index_file
from nsqa.pipelines.documents.plain import text_paper
from nsqa.pipelines.startup import worker_pool
from nsqa.pipelines.terminal import notice, progress

__all__ = ["Library", "Paper", "parse_paper", "read_library", "read_paper", "text_paper"]

FILES_A_WORKER = 4  # fewer are read before it has started


class Library:
    """What came of each file: a paper, a copy of one, or a cause. Files go by number."""

    def __init__(
        self, paths: list[Path], cache: Path, workers: int, earlier: Library | None = None
    ) -> None:
        self.paths, self.cache, self._workers = paths, cache, workers
        self._told: set[str] = earlier._told if earlier else set()
        self._streams: dict[Path, Paper] = earlier._streams if earlier else {}
        self.files = paper_files(paths, self._tell)
        self.sources = list(map(source_of, self.files))
        self.index: Index = self._indexed(earlier.index if earlier else None)
        self.skipped: dict[str, str] = {}  # a file, and why it is unreadable
        self.copies: dict[str, str] = {}  # a file, and the source of the paper that it repeats
        firsts: dict[str, int] = {}
        for number, entry in enumerate(self.index.entries):
            source = self.sources[number]
            if entry.cause:
                self.skipped[source] = entry.cause
                self._tell(f"Skipped {source}: {entry.cause}")
            elif (first := firsts.setdefault(entry.words, number)) != number:
                self.copies[source] = self.sources[first]
            if entry.warning:
                self._tell(f"Read only part of {source}: {entry.warning}")
        self.originals = list(firsts.values())
        if not firsts:
            raise NsqaError(
                "There is no paper to read. Name PDF, DOCX, HTML, XML or text files, or a folder."
            )

    @property
    def papers(self) -> list[Paper]:
        """All the papers at once, without their copies."""
        return list(map(self.paper, self.originals))

    def paper(self, number: int) -> Paper:
        """A readable file's paper, as it was when it was indexed."""
        file = self.files[number]
        return self._streams.get(file) or stored_paper(file, self.index.entries[number], self.cache)

    def updated(self) -> Library:
        """The library with today's files; itself, if nothing has changed."""
        today = Library(self.paths, self.cache, self._workers, self)
        if (today.files, today.index.entries) != (self.files, self.index.entries):
            return today
        self.index = today.index  # only its stamps can differ
        return self

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            notice(message)

    def _indexed(self, old: Index | None) -> Index:
        stamps, path = list(map(stamp_of, self.files)), index_file(self.cache, self.paths)
        old = old or Index.load(path)
        known = {stamp: number for number, stamp in enumerate(old.stamps) if stamp}
        files: dict[int, int | Read] = {
            at: known.pop(stamp) for at, stamp in enumerate(stamps) if stamp in known
        }
        new = [at for at in range(len(stamps)) if at not in files]
        is_stored = len(stamps) > 1 and not any(stamp.startswith(STREAM) for stamp in stamps)
        reads = _read_all([self.files[at] for at in new], self.cache, self._workers)
        for at, read in zip(new, reads, strict=True):
            files[at] = read
            stamps[at] *= read.is_lasting
            if read.stream:
                self._streams[self.files[at]] = read.stream
        index = old.changed(stamps, [files[at] for at in range(len(stamps))])
        if index[:2] != old[:2]:
            if is_stored:
                index.store(path)
            prune(self.cache)
        return index


def read_library(paths: Iterable[Path], cache: Path, workers: int = 1) -> Library:
    """The papers in these files and folders, or `-`. Each has passages, and counts once."""
    return Library(list(paths), cache, workers)


def _read_all(files: list[Path], cache: Path, workers: int) -> Iterator[Read]:
    """Each paper is in the cache as soon as it is read, so an interruption loses none."""
    if not files:
        return
    read: Callable[[Path], Read] = partial(read_file, cache=cache)
    workers = min(workers, len(files) // FILES_A_WORKER)
    # Only this process can read its input and its pipes.
    is_shared = workers > 1 and not any(stamp_of(file).startswith(STREAM) for file in files)
    with progress("Reading papers", len(files)) as advance:
        for one in _in_workers(read, files, workers) if is_shared else map(read, files):
            yield one
            advance(1)


def _in_workers(read: Callable[[Path], Read], files: list[Path], workers: int) -> Iterator[Read]:
    try:
        with worker_pool(workers) as pool:
            yield from pool.map(read, files, buffersize=64 * workers)
    except BrokenProcessPool:
        raise NsqaError(
            "A process that read papers was killed, perhaps for want of memory. Run the command "
            "again, with --workers 1 if it recurs; it goes on from the papers that were read."
        ) from None
