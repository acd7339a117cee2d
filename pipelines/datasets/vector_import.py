"""Storing word vectors as a workspace's new table."""

import hashlib
import shutil
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets.vector_formats import VectorBlock, read_vectors
from nsqa.pipelines.datasets.vectors import CURRENT, KEYS, TABLE
from nsqa.pipelines.terminal import progress
from nsqa.pipelines.workspace.manifests import FORMAT, MANIFEST, VectorsManifest, write_manifest
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import (
    current_folder,
    hash64,
    locked,
    replacing_folder,
    write_json,
)


def import_vectors(workspace: Workspace, source: str) -> VectorsManifest:
    """Import a file or a spaCy pipeline as the table for new shards and runs."""
    with locked(workspace.vectors):
        root = current_folder(workspace.vectors)
        (incoming := root / ".incoming").mkdir(parents=True, exist_ok=True)
        try:
            about = _write(read_vectors(source), source, incoming)
            with replacing_folder(root / about["fingerprint"], "import") as folder:
                for file in incoming.iterdir():
                    file.replace(folder / file.name)
        finally:
            shutil.rmtree(incoming)
        write_json(root / CURRENT, about["fingerprint"])
    return about


def _write(blocks: Iterable[VectorBlock], source: str, folder: Path) -> VectorsManifest:
    digest, keys, count, size = hashlib.sha256(), [], 0, 0
    with (folder / TABLE).open("wb") as file, progress("Importing vectors") as advance:
        for words, rows, table in blocks:
            if not (np.abs(table) <= np.finfo(np.float16).max).all():
                raise NsqaError(f"{source} has values that are no numbers or are over 65,504.")
            halves = table.astype(np.float16)
            if not count:
                file.write(np.zeros_like(halves[0]).data)
            file.write(halves.data)
            keys.append(np.stack((np.fromiter(map(hash64, words), np.int64), rows + count + 1)))
            digest.update(halves.data)
            count, size = count + len(table), table.shape[1]
            advance(len(table))
    listed = np.concatenate(keys, axis=1)
    # Sorted by hash. A word that is listed twice keeps its first vector.
    index = np.ascontiguousarray(listed[:, np.unique(listed[0], return_index=True)[1]])
    np.save(folder / KEYS, index)
    digest.update(index.data)
    about = VectorsManifest(
        format=FORMAT,
        fingerprint=digest.hexdigest()[:16],
        source=Path(source).name,
        words=index.shape[1],
        rows=count,
        size=size,
    )
    write_manifest(folder / MANIFEST, about)
    return about
