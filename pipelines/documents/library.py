"""Reading one paper, or all in some files and folders."""

import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.cache import cache_entry, load, prune, store
from nsqa.pipelines.documents.copies import Originals
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.folders import paper_files
from nsqa.pipelines.documents.formats import format_of, parse_paper
from nsqa.pipelines.documents.passages import Passage, cut_passages
from nsqa.pipelines.documents.plain import text_paper
from nsqa.pipelines.terminal import notice, progress

__all__ = ["Library", "Paper", "parse_paper", "read_library", "read_paper", "text_paper"]

LARGEST_FILE = 500_000_000  # bytes


class Paper(NamedTuple):
    """A document with its passages."""

    document: Document
    passages: list[Passage]


class Library(NamedTuple):
    """What came of each file: a paper, a copy of one, or a cause."""

    papers: list[Paper]
    skipped: dict[str, str]  # a file, and why it is unreadable
    copies: dict[str, str]  # a file, and the source of the paper that it repeats
    digests: dict[str, str]  # a readable file, and its SHA-256
    paths: list[Path]
    cache: Path

    def updated(self) -> Library:
        """The library with today's files; itself, if nothing has changed."""
        today = read_library(self.paths, self.cache)
        return self if today == self else today


def read_paper(path: Path | str) -> Document:
    """The document in a file, or on standard input for `-`."""
    source = _source(Path(path))
    try:
        return _warned(parse_paper(_content(Path(path)), source))
    except (NsqaError, OSError) as error:
        raise NsqaError(f"Cannot read {source}: {_cause(error)}") from None


def read_library(paths: Iterable[Path], cache: Path) -> Library:
    """The papers in these files and folders, or `-`. Each has passages, and counts once."""
    library, originals = Library([], {}, {}, {}, list(paths), cache), Originals()
    files = paper_files(library.paths)
    with progress("Reading papers", len(files)) as advance:
        for file in files:
            source = _source(file)
            try:
                paper = _paper(content := _content(file), source, cache)
            except (NsqaError, OSError) as error:
                library.skipped[source] = _cause(error)
                notice(f"Skipped {source}: {library.skipped[source]}")
            else:
                library.digests[source] = hashlib.sha256(content).hexdigest()
                if original := originals.repeated_by(_warned(paper.document)):
                    library.copies[source] = original
                else:
                    library.papers.append(paper)
            advance(1)
    prune(cache)
    if not library.papers:
        raise NsqaError(
            "There is no paper to read. Name PDF, DOCX, HTML, XML or text files, or a folder."
        )
    return library


def _warned(document: Document) -> Document:
    if document.warning:
        notice(f"Read only part of {document.source}: {document.warning}")
    return document


def _source(path: Path) -> str:
    """A name need not be UTF-8, but what we print must be."""
    return str(path).encode(errors="replace").decode()


def _cause(error: NsqaError | OSError) -> str:
    return getattr(error, "strerror", None) or str(error)


def _content(path: Path) -> bytes:
    too_large = NsqaError(f"it is over {LARGEST_FILE // 10**6} MB. Split it.")
    if str(path) == "-":
        content = sys.stdin.buffer.read(LARGEST_FILE + 1)
    elif path.is_symlink() and not path.exists():
        raise NsqaError(f"it is a broken link to {_source(path.readlink())}. Mend or delete it.")
    elif path.stat().st_size > LARGEST_FILE:
        raise too_large
    else:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)  # a pipe has no size
    if len(content) > LARGEST_FILE:
        raise too_large
    return content


def _paper(content: bytes, source: str, cache: Path) -> Paper:
    entry = cache_entry(cache, content, format_of(content, source))
    if found := load(entry, source):
        return Paper(*found)
    document = parse_paper(content, source)
    if not (passages := cut_passages(document)):
        raise NsqaError("it holds nothing but references.")
    if source != "-":
        store(entry, document, passages)
    return Paper(document, passages)
