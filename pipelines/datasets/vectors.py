"""A workspace's word vectors: a memory-mapped table, found by the hashes of its words."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from nsqa.errors import NsqaError
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import MANIFEST, current_folder, hash64, read_manifest

TABLE, KEYS = "table.f16", "keys.npy"
_MEND = "Run `nsqa data vectors PATH`."


class Vectors:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.about = read_manifest(folder / MANIFEST, _MEND)
        self.fingerprint: str = self.about["fingerprint"]
        self.size: int = self.about["size"]
        try:
            shape = (self.about["rows"] + 1, self.size)  # row 0 is zeros, for unknown words
            self.table = np.asarray(np.memmap(folder / TABLE, np.float16, "r", shape=shape))
            self._keys, self._rows = np.asarray(np.load(folder / KEYS, mmap_mode="r"))
        except (OSError, ValueError, EOFError):
            raise NsqaError(f"The vectors in {folder} are damaged. {_MEND}") from None
        self.row = lru_cache(maxsize=1 << 17)(self._find)

    @classmethod
    def of(cls, workspace: Workspace) -> Self | None:
        folder = current_folder(workspace.vectors)
        return cls(folder.resolve()) if folder.exists() else None

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Vectors, (self.folder,)  # another process maps the file itself

    def _find(self, word: str) -> int:
        for spelling in (word, word.lower()):
            key = hash64(spelling)
            at = min(self._keys.searchsorted(key), len(self._keys) - 1)
            if self._keys[at] == key:
                return int(self._rows[at])
        return 0

    def __getitem__(self, words: Sequence[str]) -> np.ndarray:
        """[words, size] in half precision; zeros for a word that the table lacks."""
        return self.table[list(map(self.row, words))]

    def ranks(self, words: Sequence[str]) -> np.ndarray:
        """Tables list the commonest words first. A word that is missing comes last."""
        rows = np.fromiter(map(self.row, words), int)
        return np.where(rows, rows, len(self.table))

    def unit(self, words: Sequence[str]) -> np.ndarray:
        vectors = self[words].astype(np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
