"""One file of a library: whether it has changed, and what it holds."""

import hashlib
import stat
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.cache import cache_entry, load, store
from nsqa.pipelines.documents.copies import words_digest
from nsqa.pipelines.documents.document import Document
from nsqa.pipelines.documents.formats import format_of, parse_paper
from nsqa.pipelines.documents.passages import Passage, cut_passages, searched_words
from nsqa.pipelines.documents.postings import Postings
from nsqa.pipelines.terminal import notice

STREAM = "stream "  # opens the stamp of what can be read only once
CLOCK_TICK = 2  # seconds, on the coarsest file systems
LARGEST_FILE = 500_000_000  # bytes


class Paper(NamedTuple):
    """A document with its passages."""

    document: Document
    passages: list[Passage]


class Entry(NamedTuple):
    """What an index keeps of a file. An unreadable one has only its `cause`."""

    digest: str = ""  # SHA-256
    form: str = ""
    words: str = ""  # the same for copies
    title: str = ""
    pages: int = 0
    passages: int = 0
    warning: str = ""
    cause: str = ""


class Read(NamedTuple):
    """A file that was just read."""

    entry: Entry
    postings: Postings
    is_lasting: bool = True  # whether it reads the same while its stamp is the same
    stream: Paper | None = None  # the paper, if the file cannot be read again


def read_paper(path: Path | str) -> Document:
    """The document in a file, or on standard input for `-`."""
    source = source_of(Path(path))
    try:
        document = parse_paper(_content(Path(path)), source)
    except (NsqaError, OSError) as error:
        raise NsqaError(f"Cannot read {source}: {_cause(error)}") from None
    if document.warning:
        notice(f"Read only part of {source}: {document.warning}")
    return document


def read_file(file: Path, cache: Path) -> Read:
    """Read a paper into the cache, or find out why that cannot be done."""
    try:
        paper, digest, form = _paper(file, cache)
    except (NsqaError, OSError) as error:  # a disk or a network may be back the next time
        return Read(Entry(cause=_cause(error)), Postings.of([]), isinstance(error, NsqaError))
    document, passages = paper
    words, pages = words_digest(document), document.page(len(document.text) - 1)
    entry = Entry(digest, form, words, document.title, pages, len(passages), document.warning)
    stream = paper if stamp_of(file).startswith(STREAM) else None
    return Read(entry, Postings.of(searched_words(passages)), stream=stream)


def stored_paper(file: Path, entry: Entry, cache: Path) -> Paper:
    """An entry's paper: from the cache or, if that has lost it, from the file."""
    if found := load(cache_entry(cache, entry.digest, entry.form), source_of(file)):
        return Paper(*found)
    with suppress(NsqaError, OSError):
        paper, digest, _ = _paper(file, cache)
        if digest == entry.digest:
            return paper
    raise NsqaError(f"{source_of(file)} has changed or is gone since it was listed. Ask again.")


def stamp_of(file: Path) -> str:
    """What differs once a file has changed; empty if that could not be told."""
    try:
        status = None if str(file) == "-" else file.stat()
    except OSError:
        return ""
    if not status or not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return f"{STREAM}{file}"
    if abs(time.time() - status.st_mtime) < CLOCK_TICK:  # it could change again at the same time
        return ""
    times = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return f"{file.absolute()} {status.st_ino} {status.st_size} {times}"


def source_of(path: Path) -> str:
    """A name need not be UTF-8, but what we print must be."""
    return str(path).encode(errors="replace").decode()


def _cause(error: NsqaError | OSError) -> str:
    return getattr(error, "strerror", None) or str(error)


def _content(path: Path) -> bytes:
    too_large = NsqaError(f"it is over {LARGEST_FILE // 10**6} MB. Split it.")
    if str(path) == "-":
        content = sys.stdin.buffer.read(LARGEST_FILE + 1)
    elif path.is_symlink() and not path.exists():
        raise NsqaError(f"it is a broken link to {source_of(path.readlink())}. Mend or delete it.")
    elif path.stat().st_size > LARGEST_FILE:
        raise too_large
    else:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)  # a pipe has no size
    if len(content) > LARGEST_FILE:
        raise too_large
    return content


def _paper(file: Path, cache: Path) -> tuple[Paper, str, str]:
    """With the file's SHA-256 and format."""
    content, source = _content(file), source_of(file)
    key = hashlib.sha256(content).hexdigest(), format_of(content, source)
    if found := load(entry := cache_entry(cache, *key), source):
        return Paper(*found), *key
    document = parse_paper(content, source)
    if not (passages := cut_passages(document)):
        raise NsqaError("it holds nothing but references.")
    if source != "-":
        store(entry, document, passages)
    return Paper(document, passages), *key
