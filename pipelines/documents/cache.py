"""Papers that were read before, kept by their content in a private folder of limited size."""

import gzip
import hashlib
import json
import zlib
from contextlib import suppress
from pathlib import Path

from nsqa.kg.relations import WORDS_VERSION
from nsqa.pipelines.documents.document import Block, Box, Document
from nsqa.pipelines.documents.passages import Passage
from nsqa.pipelines.workspace.storage import replacing

PARSER_VERSION = 4  # raise it when the same file would give other blocks or passages
LARGEST_CACHE = 500_000_000  # bytes
_ENTRIES = "*-*-*.json*"  # earlier versions' too


def cache_entry(cache: Path, content: bytes, form: str) -> Path:
    """Where a file's content is kept once it is read in this format."""
    digest = hashlib.sha256(content).hexdigest()
    return cache / f"{digest}-{form}-{PARSER_VERSION}-{WORDS_VERSION}.json.gz"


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
    """Keep a paper. A folder that cannot be written to only costs time."""
    content = json.dumps([*document[1:], passages]).encode()
    with suppress(OSError):
        entry.parent.mkdir(0o700, parents=True, exist_ok=True)
        entry.parent.chmod(0o700)
        with replacing(entry) as partial:
            partial.touch(0o600)
            partial.write_bytes(gzip.compress(content, compresslevel=3))


def prune(cache: Path) -> None:
    """Delete the entries that were used longest ago, until the rest is within the limit."""
    with suppress(OSError):  # another command may be pruning too
        entries = [(entry.stat(), entry) for entry in cache.glob(_ENTRIES)]
        kept = 0
        for status, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime_ns):
            kept += status.st_size
            if kept > LARGEST_CACHE:
                entry.unlink(missing_ok=True)
