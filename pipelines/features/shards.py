"""Reading shards, with nothing but Arrow and NumPy."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.pipelines.datasets.store import open_split
from nsqa.pipelines.features.schema import LINKS, ROW_GROUP, shard_name
from nsqa.pipelines.workspace.paths import BENCH, TRAIN, Workspace
from nsqa.pipelines.workspace.storage import MANIFEST, current_folder, read_manifest

FULL_STOP = "."  # ends a sentence; those of abbreviations and numbers are inside their tokens
# Read as they are stored, since spelling them out only to number them again is slow.
_TOKENS = [f"{side}_tokens.list.element" for side in ("context", "question")]


class Example(NamedTuple):
    """One row of a shard. Links are parallel arrays, sorted by context token."""

    id: str
    context_key: int
    context: str
    question: str
    context_tokens: np.ndarray
    context_starts: np.ndarray
    question_tokens: np.ndarray
    question_starts: np.ndarray
    answers: list[dict[str, Any]]
    link_context: np.ndarray
    link_question: np.ndarray
    link_relation: np.ndarray
    link_weight: np.ndarray

    def offsets(self, first: int, last: int) -> tuple[int, int]:
        """Where a run of context tokens stands in the original text."""
        end = self.context_starts[last] + len(self.context_tokens[last])
        return int(self.context_starts[first]), int(end)

    def window(self, start: int, end: int) -> "Example":
        """The same question about some of the context's tokens. Answers keep their old numbers."""
        if start == 0 and end >= len(self.context_tokens):
            return self
        rows = self.link_context
        inside = slice(rows.searchsorted(start), rows.searchsorted(end))
        return self._replace(
            context_tokens=self.context_tokens[start:end],
            context_starts=self.context_starts[start:end],
            link_context=rows[inside] - start,
            link_question=self.link_question[inside],
            link_relation=self.link_relation[inside],
            link_weight=self.link_weight[inside],
        )

    def with_links(self, chosen: np.ndarray) -> "Example":
        return self._replace(**{name: getattr(self, name)[chosen] for name in LINKS})

    def named_links(self, context_mask: np.ndarray | None = None) -> list[dict[str, Any]]:
        """The links, or those into some context tokens, in words and the strongest first."""
        found = self if context_mask is None else self.with_links(context_mask[self.link_context])
        links = zip(
            found.context_tokens[found.link_context],
            (RELATIONS[code] for code in found.link_relation),
            found.question_tokens[found.link_question],
            (round(weight, 4) for weight in found.link_weight.tolist()),
            strict=True,
        )
        return [
            dict(zip(("context", "relation", "question", "weight"), link, strict=True))
            for link in sorted(dict.fromkeys(links), key=lambda link: -link[3])
        ]


def sentence_ends(tokens: np.ndarray) -> np.ndarray:
    return tokens == FULL_STOP


def examples(table: pa.Table) -> list[Example]:
    columns = (_column(table[name].combine_chunks()) for name in Example._fields)
    return list(map(Example._make, zip(*columns, strict=True)))


def _column(column: pa.Array) -> list[Any]:
    """A value per row. Equal strings become one object, and lists views of one array."""
    if pa.types.is_string(column.type):
        return _strings(column).tolist()
    if not pa.types.is_list(column.type) or pa.types.is_struct(column.type.value_type):
        return column.to_pylist()
    is_number = pa.types.is_primitive(column.type.value_type)
    values = column.values.to_numpy() if is_number else _strings(column.values)
    return [values[start:end] for start, end in pairwise(column.offsets.to_pylist())]


def _strings(column: pa.Array) -> np.ndarray:
    encoded = column.dictionary_encode()
    # Interned, equal words of different row groups compare by address.
    distinct = map(sys.intern, encoded.dictionary.to_numpy(zero_copy_only=False))
    return np.fromiter(distinct, object)[encoded.indices.to_numpy()]


class Shards:
    """The finished shards of one split."""

    def __init__(self, folder: Path) -> None:
        self.folder = current_folder(folder)
        self.mend = (
            f"Delete {folder}, and run `nsqa reproduce` again."
            if (folder.parent.parent.parent / BENCH).exists()
            else f"Run `nsqa features make --dataset {folder.parent.name} --split {folder.name}`."
        )
        if not self.folder.exists():
            raise NsqaError(f"There are no shards in {folder}. {self.mend}")
        self.about = read_manifest(self.folder / MANIFEST, self.mend)
        made_with = (self.about["words_version"], tuple(self.about["relations"]))
        if made_with != (WORDS_VERSION, RELATIONS):
            raise NsqaError(f"The shards in {folder} are from another version of nsqa. {self.mend}")

    @classmethod
    def of(cls, workspace: Workspace, dataset: str, split: str) -> "Shards":
        """A workspace's shards, checked against its data set and graph where those are present."""
        is_imported = workspace.split_file(dataset, split).exists()
        if is_imported or not workspace.has_features(dataset, split):
            imported = open_split(workspace, dataset, split)[1]
        shards = cls(workspace.features(dataset, split))
        if is_imported and imported["fingerprint"] != shards.about["data"]:
            raise NsqaError(f"{dataset}/{split} changed after its shards were made. {shards.mend}")
        if graph := workspace.graph_stats():
            shards.check_graph(graph["fingerprint"])
        return shards

    def check_graph(self, fingerprint: str) -> None:
        if self.about["graph"] != fingerprint:
            raise NsqaError(f"The shards in {self.folder} are from another graph. {self.mend}")

    @contextmanager
    def _open(self, number: int, variant: int = 0) -> Iterator[pq.ParquetFile]:
        path = self.folder / shard_name(number, variant)
        try:
            with pq.ParquetFile(
                path, read_dictionary=_TOKENS, page_checksum_verification=True
            ) as file:
                yield file
        except (pa.ArrowException, OSError, KeyError, ValueError) as error:
            cause = str(error).strip()
            raise NsqaError(
                f"The shard {path} is damaged or missing ({cause}). {self.mend}"
            ) from None

    def groups(self) -> Iterator[tuple[int, int]]:
        """The shard and number of each row group: the pieces that are read and shuffled."""
        for number, size in enumerate(self.about["shard_sizes"]):
            yield from ((number, group) for group in range(-(-size // ROW_GROUP)))

    def size(self, number: int, group: int) -> int:
        return min(self.about["shard_sizes"][number] - group * ROW_GROUP, ROW_GROUP)

    def read(
        self, number: int, group: int, variant: int = 0, columns: list[str] | None = None
    ) -> pa.Table:
        with self._open(number, variant) as file:
            table = file.read_row_group(group, columns, use_threads=False)
            if len(table) != self.size(number, group):
                raise ValueError("it has other rows than the manifest lists")
            return table.select(columns or list(Example._fields))

    def __iter__(self) -> Iterator[list[Example]]:
        """The examples, a row group at a time."""
        return (examples(self.read(*place)) for place in self.groups())


def held_out_keys(workspace: Workspace, datasets: Iterable[str]) -> np.ndarray:
    """The `question_key` of everything in these data sets that is not for training."""
    tables = []
    for dataset in datasets:
        for split in set(workspace.splits(dataset)) - {TRAIN}:
            if workspace.split_file(dataset, split).exists():
                tables.append(open_split(workspace, dataset, split)[0].read(["question_key"]))
            else:
                shards = Shards(workspace.features(dataset, split))
                tables += [shards.read(*at, columns=["question_key"]) for at in shards.groups()]
    return np.unique(np.concatenate([np.empty(0, np.int64), *(t[0].to_numpy() for t in tables)]))
