"""Papers that were read before, kept by their content in a private folder of limited size."""

import gzip
import json
import re
import zlib
from contextlib import suppress
from pathlib import Path

from nsqa.kg.relations import WORDS_VERSION
from nsqa.pipelines.documents.document import Block, Box, Document
from nsqa.pipelines.documents.passages import Passage
from nsqa.pipelines.workspace.storage import replacing

PARSER_VERSION = 4  # raise it when the same file would give other blocks or passages
LARGEST_CACHE = 2_000_000_000  # bytes
_ENTRIES = re.compile(r".*-.*-.*\.(json|json\.gz|index|survey)")  # earlier versions' too


def versioned(cache: Path, name: str, ending: str) -> Path:
    """A place for something that holds only while papers are read as they are today."""
    return cache / f"{name}-{PARSER_VERSION}-{WORDS_VERSION}.{ending}"


def cache_entry(cache: Path, digest: str, form: str) -> Path:
    """Where the content with this SHA-256 is kept once it is read in this format."""
    return versioned(cache, f"{digest}-{form}", "json.gz")


def load(entry: Path, source: str) -> tuple[Document, list[Passage]] | None:
    """What an entry holds, unless it is missing or fails gzip's checksum."""
    try:
        title, text, stored, warning, passages = json.loads(gzip.decompress(entry.read_bytes()))
        blocks = [_block(Block(*fields)) for fields in stored]
        document = Document(source, title, text, blocks, warning)
        found = document, [Passage(*fields) for fields in passages]
    except OSError, EOFError, zlib.error, ValueError, TypeError:
        return None
    with suppress(OSError):
        entry.touch()  # pruning goes by this time
    return found


def _block(stored: Block) -> Block:
    return stored._replace(boxes=[Box(*box) for box in stored.boxes] or (), rows=stored.rows or ())


def store(entry: Path, document: Document, passages: list[Passage]) -> None:
    """Keep a paper."""
    keep(entry, gzip.compress(json.dumps([*document[1:], passages]).encode(), compresslevel=3))


def keep(entry: Path, *parts: bytes | memoryview) -> None:
    """Write a private file, whole. A folder that cannot be written to only costs time."""
    with suppress(OSError):
        entry.parent.mkdir(0o700, parents=True, exist_ok=True)
        entry.parent.chmod(0o700)
        with replacing(entry) as partial:
            partial.touch(0o600)
            with partial.open("wb") as file:
                file.writelines(parts)


def prune(cache: Path) -> None:
    """Delete the entries that were used longest ago, until the rest is within the limit."""
    with suppress(OSError):  # another command may be pruning too
        entries = [(path.stat(), path) for path in cache.iterdir() if _ENTRIES.fullmatch(path.name)]
        kept = 0
        for status, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime_ns):
            kept += status.st_size
            if kept > LARGEST_CACHE:
                entry.unlink(missing_ok=True)
