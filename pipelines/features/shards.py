"""Reading shards, with nothing but Arrow and NumPy."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.model.readers.example import Example, Links
from nsqa.pipelines.datasets.store import Split, labelled
from nsqa.pipelines.features.schema import LINKS, ROW_GROUP, SCHEMA, shard_name
from nsqa.pipelines.workspace.manifests import MANIFEST, ShardsManifest, read_manifest
from nsqa.pipelines.workspace.paths import NESTED, TRAIN, Workspace
from nsqa.pipelines.workspace.storage import current_folder

# Read as they are stored, since spelling them out only to number them again is slow.
_TOKENS = [f"{side}_tokens.list.element" for side in ("context", "question")]


def examples(table: pa.Table) -> list[Example]:
    """The rows of a shard's table."""
    columns = {name: _column(table[name].combine_chunks()) for name in SCHEMA.names}
    columns["links"] = list(map(Links, *(columns[name] for name in LINKS)))
    return list(map(Example, *(columns[name] for name in Example._fields)))


def _column(column: pa.Array) -> list[Any]:
    """A value per row. Equal strings become one object, and lists views of one array."""
    if pa.types.is_string(column.type):
        return list(_strings(column))
    if not pa.types.is_list(column.type) or pa.types.is_struct(column.type.value_type):
        return list(column.to_pylist())
    is_number = pa.types.is_primitive(column.type.value_type)
    values = column.values.to_numpy() if is_number else _strings(column.values)
    return [values[start:end] for start, end in pairwise(column.offsets.to_pylist())]


def _strings(column: pa.Array) -> np.ndarray:
    encoded = column.dictionary_encode()
    # Interned, equal words of different row groups compare by address.
    distinct = map(sys.intern, encoded.dictionary.to_numpy(zero_copy_only=False))
    return np.asarray(np.fromiter(distinct, object)[encoded.indices.to_numpy()])


class Shards:
    """The finished shards of one split."""

    def __init__(self, folder: Path) -> None:
        self.folder = current_folder(folder)
        self.mend = (
            f"Delete {folder}, and run `nsqa reproduce` again."
            if (folder.parent.parent.parent / NESTED).exists()
            else f"Run `nsqa features make --dataset {folder.parent.name} --split {folder.name}`."
        )
        if not self.folder.exists():
            raise NsqaError(f"There are no shards in {folder}. {self.mend}")
        self.about = read_manifest(ShardsManifest, self.folder / MANIFEST, self.mend)
        # Shards hold their own tokens, so those of an earlier tokeniser still serve.
        if self.about["words_version"] > WORDS_VERSION or self.about["relations"] != [*RELATIONS]:
            raise NsqaError(f"The shards in {folder} are from a newer nsqa. {self.mend}")

    @classmethod
    def of(cls, workspace: Workspace, dataset: str, split: str) -> "Shards":
        """A workspace's shards, checked against its data set and graph where those are present."""
        is_imported = workspace.split_file(dataset, split).exists()
        if is_imported or not workspace.has_features(dataset, split):
            imported = Split(workspace, dataset, split).about
        shards = cls(workspace.features(dataset, split))
        if is_imported and imported["fingerprint"] != shards.about["data"]:
            raise NsqaError(f"{dataset}/{split} changed after its shards were made. {shards.mend}")
        if graph := workspace.graph_stats():
            shards.check_graph(graph["fingerprint"])
        return shards

    def check_graph(self, fingerprint: str) -> None:
        """Refuse shards that another graph made."""
        if self.about["graph"] != fingerprint:
            raise NsqaError(f"The shards in {self.folder} are from another graph. {self.mend}")

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, KeyError, ValueError) as error:
            cause = str(error).strip()
            raise NsqaError(
                f"The shard {self.folder / name} is damaged or missing ({cause}). {self.mend}"
            ) from None

    def groups(self) -> Iterator[tuple[int, int]]:
        """The shard and number of each row group: the pieces that are read and shuffled."""
        for number, size in enumerate(self.about["shard_sizes"]):
            yield from ((number, group) for group in range(-(-size // ROW_GROUP)))

    def size(self, number: int, group: int) -> int:
        """How many rows a row group has."""
        return min(self.about["shard_sizes"][number] - group * ROW_GROUP, ROW_GROUP)

    def read(
        self, number: int, group: int, variant: int = 0, columns: list[str] | None = None
    ) -> pa.Table:
        """A row group, checked against its checksums."""
        content = pa.py_buffer(self.content(number, variant))
        with self._explained(shard_name(number, variant)):
            file = pq.ParquetFile(content, read_dictionary=_TOKENS, page_checksum_verification=True)
            table = file.read_row_group(group, columns, use_threads=False)
            if len(table) != self.size(number, group):
                raise ValueError("it has other rows than the manifest lists")
            return labelled(table).select(columns or SCHEMA.names)

    def column(self, name: str) -> np.ndarray:
        """Each row's value in a column of numbers or texts."""
        tables = (self.read(*place, columns=[name]) for place in self.groups())
        return np.concatenate([table[0].to_numpy() for table in tables])

    def content(self, number: int, variant: int = 0) -> bytes:
        """A shard's file, checked against the manifest."""
        name = shard_name(number, variant)
        with self._explained(name):
            content = (self.folder / name).read_bytes()
            if self.about.get("checksums", {}).get(name, crc := crc32(content)) != crc:
                raise ValueError("its checksum differs")
        return content

    def check_files(self) -> None:
        """Refuse shards of which a file is missing or damaged."""
        for number in {number for number, _ in self.groups()}:
            for variant in range(self.about["variants"] + 1):
                self.content(number, variant)

    def __iter__(self) -> Iterator[list[Example]]:
        """The examples, a row group at a time."""
        return (examples(self.read(*place)) for place in self.groups())


def held_out_keys(workspace: Workspace, datasets: Iterable[str]) -> np.ndarray:
    """The `question_key` of everything in these data sets that is not for training."""
    keys = [np.empty(0, np.int64)]
    for dataset in datasets:
        for split in set(workspace.splits(dataset)) - {TRAIN}:
            if workspace.split_file(dataset, split).exists():
                groups = Split(workspace, dataset, split).groups(["question_key"])
                keys += [table[0].to_numpy() for table in groups]
            else:
                keys.append(Shards(workspace.features(dataset, split)).column("question_key"))
    return np.unique(np.concatenate(keys))
