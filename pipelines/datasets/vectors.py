"""A workspace's word vectors: memory-mapped tables, each found by the hashes of its words."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from nsqa.errors import NsqaError
from nsqa.pipelines.workspace.manifests import MANIFEST, VectorsManifest, read_manifest
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import current_folder, hash64, read_json

TABLE, KEYS = "table.f16", "keys.npy"
CURRENT = "current.json"  # names the folder of the table that new shards and runs use
_MEND = "Run `nsqa data vectors PATH`."


class Vectors:
    """One table. No import replaces it, so the runs that were trained with it keep working."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.about = read_manifest(VectorsManifest, folder / MANIFEST, _MEND)
        self.fingerprint, self.size = self.about["fingerprint"], self.about["size"]
        try:
            shape = (self.about["rows"] + 1, self.size)  # row 0 is zeros, for unknown words
            self.table = np.asarray(np.memmap(folder / TABLE, np.float16, "r", shape=shape))
            self._index = np.asarray(np.load(folder / KEYS, mmap_mode="r"))
            self._keys, self._rows = self._index
        except (OSError, ValueError, EOFError):
            raise self._damaged() from None
        self.row = lru_cache(maxsize=1 << 17)(self._find)

    @classmethod
    def of(cls, workspace: Workspace) -> Self | None:
        """The table that was imported last, if any."""
        root = current_folder(workspace.vectors).resolve()
        if not (name := read_json(root / CURRENT, "")) and not (root / TABLE).exists():
            return None
        return cls(root / name).checked()  # version 1 has its one table in the root

    @classmethod
    def stored(cls, workspace: Workspace, wanted: VectorsManifest) -> Self:
        """The table that a run was trained with."""
        root = current_folder(workspace.vectors).resolve()
        for folder in (root / wanted["fingerprint"], root):
            if (folder / TABLE).exists() and (table := cls(folder)).fingerprint == wanted[
                "fingerprint"
            ]:
                return table.checked()
        raise NsqaError(
            f"The run was trained with word vectors that {root} no longer has. "
            f"Run `nsqa data vectors {wanted['source']}`, or train again."
        )

    def checked(self) -> Self:
        """The table, unless its content no longer gives its fingerprint."""
        digest = hashlib.sha256(self.table[1:].data)
        digest.update(self._index.data)
        if digest.hexdigest()[:16] != self.fingerprint or self.table[0].any():
            raise self._damaged()
        return self

    def _damaged(self) -> NsqaError:
        return NsqaError(f"The vectors in {self.folder} are damaged. {_MEND}")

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
        """[words, size] vectors of length 1, or 0."""
        vectors = self[words].astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
        return vectors
