"""The columns of a shard. docs/features.md describes them."""

import json
import re
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.kg.relations import RELATIONS
from nsqa.pipelines.datasets.store import LABELS, TEXTS

if TYPE_CHECKING:
    from nsqa.kg.index import Index
    from nsqa.pipelines.datasets.vectors import Vectors

ROW_GROUP = 256
NO_TOKEN = -1

ANSWER = pa.struct(
    [
        ("text", pa.string()),
        ("start", pa.int32()),
        ("first_token", pa.int32()),
        ("last_token", pa.int32()),
    ]
)
LINKS = {
    "link_context": pa.int32(),
    "link_question": pa.int32(),
    "link_relation": pa.int8(),
    "link_weight": pa.float32(),
}
SCHEMA = pa.schema(
    [
        *TEXTS.items(),
        ("context_tokens", pa.list_(pa.string())),
        ("context_starts", pa.list_(pa.int32())),
        ("question_tokens", pa.list_(pa.string())),
        ("question_starts", pa.list_(pa.int32())),
        ("answers", pa.list_(ANSWER)),
        *((name, pa.list_(kind)) for name, kind in LINKS.items()),
        *((name, pa.string()) for name in LABELS),
    ],
    metadata={"relations": json.dumps(RELATIONS)},
)


class Coverage(TypedDict):
    """Counts of a shard's links by type, and of its question words that have none."""

    links: dict[str, int]
    unlinked: dict[str, int]


class Receipt(Coverage):
    """Marks a shard and its variants as finished."""

    checksums: dict[str, int]
    changed: int


class ShardInputs(NamedTuple):
    """What each worker needs besides the questions."""

    terms: "Index"
    graph: str  # its fingerprint
    vectors: "Vectors | None"
    variants: int
    touched_terms: set[str] | None  # since the old shards were made, if those are to be updated


class Job(NamedTuple):
    """A row group of a split and, if they only need bringing up to date, its old shard's files."""

    questions: pa.Table
    old_files: list[bytes] | None = None


class Shard(NamedTuple):
    """A shard's Parquet files: the questions as given, then each variant."""

    files: list[bytes]
    coverage: Coverage
    changed: int  # questions that differ from the old shard's


def shard_name(number: int, variant: int = 0) -> str:
    """Variants stand under a name that Parquet readers skip when given the whole folder."""
    return f"{f'_variants/{variant:02}/' if variant else ''}shard-{number:05}.parquet"


def as_parquet(table: pa.Table, graph: str) -> bytes:
    """A shard's file, whose metadata names the graph by its fingerprint."""
    sink = pa.BufferOutputStream()
    # Without dictionaries zstd sees the repeated contexts, which is both smaller and quicker.
    with pq.ParquetWriter(
        sink,
        SCHEMA,
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        writer.write_table(table, ROW_GROUP)
        writer.add_key_value_metadata({"graph": graph})
    return bytes(sink.getvalue())


def renamed(content: bytes, graph: str) -> bytes:
    """The file with another graph's name. Fingerprints are of one length, so nothing moves."""
    footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    return content[:footer] + re.sub(
        rb"(?s)(?<=graph..)[0-9a-f]{16}", graph.encode(), content[footer:]
    )
