"""Imported splits: one Parquet file each, whose row groups become the shards."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.errors import NsqaError
from nsqa.pipelines.workspace.manifests import FORMAT, SplitManifest, parse_manifest
from nsqa.pipelines.workspace.paths import Workspace

GROUP_ROWS = 1024
GROUP_CHARACTERS = 2_000_000

# Shards begin with the same columns.
TEXTS = {
    "id": pa.string(),
    "context_key": pa.int64(),
    "question_key": pa.int64(),
    "context": pa.string(),
    "question": pa.string(),
}
# And end with these. Version 1 lacks them, and is read as if it had these values.
LABELS = {"kind": "span", "paper": "", "extra": ""}
SCHEMA = pa.schema(
    TEXTS
    | {"answers": pa.list_(pa.struct({"text": pa.string(), "start": pa.int32()}))}
    | dict.fromkeys(LABELS, pa.string())
)

type IdsByReason = dict[str, list[str]]


class StoredAnswer(TypedDict):
    """An answer and its offset in characters, which is -1 if the context lacks it."""

    text: str
    start: int


class StoredQuestion(TypedDict):
    """A row of a split. The keys hash the context's words, and both texts' words."""

    id: str
    context_key: int
    question_key: int
    context: str
    question: str
    answers: list[StoredAnswer]
    kind: str
    paper: str
    extra: str


class Split:
    """An imported split. It holds no file open, so the split can be replaced on Windows too."""

    def __init__(self, workspace: Workspace, dataset: str, split: str) -> None:
        self.path = workspace.split_file(dataset, split)
        self.mend = f"Run `nsqa data add {dataset} PATH --split {split}`."
        if not self.path.exists():
            others = ", ".join(workspace.splits(dataset))
            raise NsqaError(
                f"{dataset} has no imported {split} split (it has: {others}). {self.mend}"
            )
        with self._open() as file:
            content = (file.metadata.metadata or {}).get(b"nsqa", b"")
        self.about = parse_manifest(SplitManifest, content, self.path, self.mend)

    def groups(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """The rows, a row group at a time."""
        with self._open() as file:
            yield from (file.read_row_group(n, columns) for n in range(file.num_row_groups))

    def check(self) -> None:
        """Refuse the split unless its rows still give its fingerprint."""
        digest = hashlib.sha256()
        with self._open() as file:
            for number in range(file.num_row_groups):
                digest.update(json.dumps(file.read_row_group(number).to_pylist()).encode())
        if digest.hexdigest()[:16] != self.about["fingerprint"]:
            raise NsqaError(f"{self.path} is damaged (its checksum differs). {self.mend}")

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(self.path, page_checksum_verification=True) as file:
                yield file
        except (pa.ArrowException, OSError, ValueError, TypeError):
            raise NsqaError(f"{self.path} is damaged. {self.mend}") from None


def labelled(table: pa.Table) -> pa.Table:
    """The rows of a split or a shard, with any label that their version lacks."""
    for name, value in LABELS.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.repeat(value, len(table)))
    return table


def write_split(
    target: Path,
    rows: Iterable[StoredQuestion],
    source: Path,
    left_out: IdsByReason,
    remarks: IdsByReason,
) -> SplitManifest:
    """Write the rows. `left_out` and `remarks` may fill up while they are read."""
    digest, count = hashlib.sha256(), 0
    with pq.ParquetWriter(target, SCHEMA, compression="zstd", write_page_checksum=True) as writer:
        for group in _groups(rows):
            writer.write_table(pa.Table.from_pylist(group, SCHEMA))
            digest.update(json.dumps(group).encode())
            count += len(group)
        if not count:
            reasons = ", ".join(f"{reason}: {len(ids):,}" for reason, ids in left_out.items())
            raise NsqaError(
                f"{source} has no usable question ({reasons}). "
                "Each needs the fields context, question and answer (or answers)."
            )
        about = SplitManifest(
            format=FORMAT,
            fingerprint=digest.hexdigest()[:16],
            source=source.name,
            questions=count,
            left_out=left_out,
            remarks=remarks,
        )
        writer.add_key_value_metadata({"nsqa": json.dumps(about)})
    return about


def _groups(rows: Iterable[StoredQuestion]) -> Iterator[list[StoredQuestion]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += len(row["context"])
        if len(group) == GROUP_ROWS or size >= GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
