"""The columns of a shard. docs/features.md describes them."""

import json
from typing import NamedTuple, TypedDict

import pyarrow as pa

from nsqa.kg.relations import RELATIONS
from nsqa.pipelines.datasets.store import LABELS, TEXTS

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


class Shard(NamedTuple):
    """A shard's Parquet files: the questions as given, then each variant."""

    files: list[bytes]
    coverage: Coverage


def shard_name(number: int, variant: int = 0) -> str:
    """Variants stand under a name that Parquet readers skip when given the whole folder."""
    return f"{f'_variants/{variant:02}/' if variant else ''}shard-{number:05}.parquet"
