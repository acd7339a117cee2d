"""Imported splits: one Parquet file each, whose row groups become the shards."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets import scholarlyread
from nsqa.pipelines.datasets.formats import read_questions
from nsqa.pipelines.datasets.offsets import locate
from nsqa.pipelines.datasets.questions import (
    LONGEST_QUESTION,
    NOT_FOUND,
    Question,
    Unusable,
    text_key,
    with_distinct_ids,
)
from nsqa.pipelines.workspace.paths import DEV, TRAIN, Workspace
from nsqa.pipelines.workspace.storage import FORMAT, hash64, locked, parse_manifest, replacing

LONGEST_CONTEXT = 2_000_000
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
SCHEMA = pa.schema(
    TEXTS | {"answers": pa.list_(pa.struct({"text": pa.string(), "start": pa.int32()}))}
)


def add_dataset(
    workspace: Workspace, name: str, path: Path, split: str | None = None
) -> dict[str, dict[str, Any]]:
    """Import a file as one split, or the ScholarlyRead archive as three; describe each."""
    splits: dict[str, Iterable[Question | Unusable]]
    if scholarlyread.is_archive(path):
        splits = {**scholarlyread.read_archive(path)}
        if split:
            raise NsqaError(
                "The ScholarlyRead archive has its own three splits. Leave out --split."
            )
        for existing in filter(lambda s: workspace.split_file(name, s).exists(), splits):
            if (source := open_split(workspace, name, existing)[1]["source"]) != path.name:
                raise NsqaError(
                    f"{name} has a {existing} split from {source}. Choose another name."
                )
    else:
        splits = {split or _split_in_name(workspace, name, path): read_questions(path)}
    with ExitStack() as stack:
        stack.enter_context(locked(workspace.split_file(name, TRAIN).parent))
        return {
            split: _write(
                stack.enter_context(replacing(workspace.split_file(name, split))), rows, path
            )
            for split, rows in splits.items()
        }


def _split_in_name(workspace: Workspace, name: str, path: Path) -> str:
    """So that dev-v1.1.json is never trained on for want of --split."""
    parts = "".join(c if c.isalpha() else " " for c in path.name.lower()).split()
    names = {TRAIN: TRAIN, "test": "test"} | dict.fromkeys((DEV, "val", "valid", "validation"), DEV)
    split = next((names[part] for part in parts if part in names), TRAIN)
    if workspace.split_file(name, split).exists():
        raise NsqaError(
            f"{name} already has a {split} split. "
            f"Pass --split {split} to replace it, or another name."
        )
    return split


def _write(target: Path, questions: Iterable[Question | Unusable], source: Path) -> dict[str, Any]:
    left_out: dict[str, list[str]] = defaultdict(list)
    remarks: dict[str, list[str]] = defaultdict(list)
    digest, count = hashlib.sha256(), 0
    with pq.ParquetWriter(target, SCHEMA, compression="zstd") as writer:
        for group in _groups(_checked(questions, left_out, remarks)):
            writer.write_table(pa.Table.from_pylist(group, SCHEMA))
            digest.update(json.dumps(group).encode())
            count += len(group)
        if not count:
            reasons = ", ".join(f"{reason}: {len(ids):,}" for reason, ids in left_out.items())
            raise NsqaError(
                f"{source} has no usable question ({reasons}). "
                "Each needs the fields context, question and answer (or answers)."
            )
        about = {
            "format": FORMAT,
            "fingerprint": digest.hexdigest()[:16],
            "source": source.name,
            "questions": count,
            "left_out": left_out,
            "remarks": remarks,
        }
        writer.add_key_value_metadata({"nsqa": json.dumps(about)})
    return about


def _checked(
    questions: Iterable[Question | Unusable],
    left_out: dict[str, list[str]],
    remarks: dict[str, list[str]],
) -> Iterator[dict[str, Any]]:
    """Rows to store. The ids of the others, and of rows that needed care, are noted by reason."""
    context_key = lru_cache(maxsize=64)(text_key)
    for entry in with_distinct_ids(questions):
        if isinstance(entry, Unusable):
            left_out[entry.reason].append(entry.id)
            continue
        name, context, question, given, _ = entry
        if len(context) > LONGEST_CONTEXT:
            left_out[f"context over {LONGEST_CONTEXT:,} characters"].append(name)
            continue
        if len(question) > LONGEST_QUESTION:
            left_out[f"question over {LONGEST_QUESTION:,} characters"].append(name)
            continue
        answers = [locate(answer, context, question) for answer in given]
        for remark, holds in {
            "unanswerable": not answers,
            "answer not in the context, so scored but not trained on": bool(answers)
            and all(answer.start == NOT_FOUND for answer in answers),
            "offset repaired": any(
                0 <= old.start != new.start >= 0 for old, new in zip(given, answers, strict=True)
            ),
        }.items():
            if holds:
                remarks[remark].append(name)
        yield {
            "id": name,
            "context_key": context_key(context),
            "question_key": hash64(f"{context_key(context)} {text_key(question)}"),
            "context": context,
            "question": question,
            "answers": [answer._asdict() for answer in answers],
        }


def _groups(rows: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += len(row["context"])
        if len(group) == GROUP_ROWS or size >= GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def open_split(
    workspace: Workspace, name: str, split: str
) -> tuple[pq.ParquetFile, dict[str, Any]]:
    """An imported split and its description."""
    path = workspace.split_file(name, split)
    mend = f"Run `nsqa data add {name} PATH --split {split}`."
    if not path.exists():
        others = ", ".join(workspace.splits(name))
        raise NsqaError(f"{name} has no imported {split} split (it has: {others}). {mend}")
    try:
        file = pq.ParquetFile(path)
    except (pa.ArrowException, OSError):
        raise NsqaError(f"{path} is damaged. {mend}") from None
    return file, parse_manifest((file.metadata.metadata or {}).get(b"nsqa", b""), path, mend)
