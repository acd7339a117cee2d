"""What is known of some files without opening them. It is stored whole, and with a checksum."""

import json
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from nsqa.errors import NsqaError
from nsqa.pipelines.documents.cache import keep, versioned
from nsqa.pipelines.documents.files import Entry, Read
from nsqa.pipelines.documents.postings import MOST_PASSAGES, Postings
from nsqa.pipelines.workspace.storage import fingerprint

FORMAT = 1


class Index(NamedTuple):
    """Files, and the words of their passages, which are numbered in the files' order."""

    stamps: list[str]  # as `stamp_of` gives them
    entries: list[Entry]
    postings: Postings

    @classmethod
    def load(cls, path: Path) -> Self:
        """A stored index; an empty one if that is missing or damaged."""
        with suppress(OSError, ValueError):
            content = path.read_bytes()
            if int.from_bytes(content[:4]) == zlib.crc32(memoryview(content)[4:]):
                stamps, entries, ends = json.loads(content[4 : (at := content.index(b"\n", 4) + 1)])
                arrays = np.split(np.frombuffer(content, "<u4", offset=at), ends[:-1])
                return cls(stamps, [Entry(*entry) for entry in entries], Postings(*arrays))
        return cls([], [], Postings.of([]))

    def store(self, path: Path) -> None:
        """Of two commands at once the later one wins. Any index is right for its own stamps."""
        head = json.dumps([*self[:2], [*accumulate(map(len, self.postings))]]).encode()
        head += b" " * (3 - len(head) % 4) + b"\n"  # so that the arrays are aligned
        parts = [memoryview(head), *(a.astype("<u4", copy=False).data for a in self.postings)]
        checksum = 0
        for part in parts:
            checksum = zlib.crc32(part, checksum)
        keep(path, checksum.to_bytes(4), *parts)

    def changed(self, stamps: list[str], files: Sequence[int | Read]) -> Index:
        """The index of other files. Each was just read, or is the file of that number here."""
        entries = [self.entries[file] if isinstance(file, int) else file.entry for file in files]
        if entries == self.entries:
            return Index(stamps, entries, self.postings)
        before, after = _firsts(self.entries), _firsts(entries)
        if after[-1] > MOST_PASSAGES:
            raise NsqaError(f"There are over {MOST_PASSAGES:,} passages. Name fewer papers.")
        moved = np.full(before[-1], -1)
        parts = [(self.postings, moved)]
        for at, file in enumerate(files):
            numbers = np.arange(after[at], after[at + 1])
            if isinstance(file, int):
                moved[before[file] : before[file + 1]] = numbers
            else:
                parts.append((file.postings, numbers))
        return Index(stamps, entries, Postings.joined(parts, after[-1]))


def _firsts(entries: list[Entry]) -> list[int]:
    return [0, *accumulate(entry.passages for entry in entries)]


def index_file(cache: Path, paths: Iterable[Path]) -> Path:
    """Where the index of these files and folders is kept."""
    name = fingerprint([str(path.absolute()) for path in paths])
    return versioned(cache, f"{name}-{FORMAT}", "index")
