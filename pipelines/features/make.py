"""Writing the shards of a split."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.pipelines.datasets.store import open_split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.schema import shard_name
from nsqa.pipelines.features.shards import held_out_keys
from nsqa.pipelines.features.workers import make_locally, make_on_ray
from nsqa.pipelines.terminal import counted, notice, progress
from nsqa.pipelines.workspace.paths import TRAIN, Workspace
from nsqa.pipelines.workspace.storage import (
    MANIFEST,
    fingerprint,
    replacing,
    replacing_folder,
    write_json,
    write_manifest,
)

VARIANTS = 12
UNLINKED_SHOWN = 20


def make_features(
    workspace: Workspace,
    split: str,
    dataset: str | None = None,
    variants: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> dict[str, Any]:
    """Write a split's shards, going on from any that an interrupted call left; describe them."""
    if variants and split != TRAIN:
        raise NsqaError("Only the train split has variants. Leave out --variants.")
    variants = VARIANTS * (split == TRAIN) if variants is None else variants
    with workspace.graph() as graph:
        index = graph.index()
    if not workspace.datasets() and dataset in (None, "scholarlyread"):
        from nsqa.pipelines.datasets.fetch import fetch

        notice("There is no data set here yet, so ScholarlyRead (0.7 MB) is fetched.")
        left_out = fetch(workspace, "scholarlyread")[TRAIN]["left_out"]
        notice(f"Left out of train: {counted({k: len(ids) for k, ids in left_out.items()})}")
    dataset = workspace.dataset(dataset, split)
    source, imported = open_split(workspace, dataset, split)
    vectors = Vectors.of(workspace) if variants else None

    held_out = pa.array(held_out_keys(workspace, [dataset] if split == TRAIN else []))

    def usable(number: int, columns: list[str] | None = None) -> pa.Table:
        table = source.read_row_group(number, columns)
        return table.filter(pc.invert(pc.is_in(table["question_key"], held_out)))

    sizes = [len(usable(number, ["question_key"])) for number in range(source.num_row_groups)]
    numbers = [number for number, size in enumerate(sizes) if size]
    if not numbers:
        raise NsqaError(f"Every training question of {dataset} is also in one of its other splits.")
    inputs = {
        "data": imported["fingerprint"],
        "graph": graph.fingerprint,
        "vectors": vectors and vectors.fingerprint,
        "words_version": WORDS_VERSION,
        "relations": RELATIONS,
        "variants": variants,
    }
    job = fingerprint(inputs, sizes)
    with replacing_folder(workspace.features(dataset, split), job) as folder:
        todo = [number for number in numbers if not _receipt(folder, number).exists()]
        if done := len(numbers) - len(todo):
            notice(f"Going on from {done} finished shards of {len(numbers)}.")
        arguments, tables = (index, vectors, variants), map(usable, todo)
        if ray:
            shards = make_on_ray(arguments, tables, min(workers or len(todo), len(todo)), ray)
        else:
            shards = make_locally(arguments, tables, min(workers or _cores(), len(todo)))
        with progress(f"Matching {dataset}/{split}", len(todo)) as advance:
            for number, shard in zip(todo, shards, strict=True):
                for variant, content in enumerate(shard.files):
                    with replacing(folder / shard_name(number, variant)) as partial:
                        partial.write_bytes(content)
                write_json(_receipt(folder, number), shard.summary)
                advance(1)
        left_out = {reason: len(ids) for reason, ids in imported["left_out"].items()}
        if leaked := imported["questions"] - sum(sizes):
            left_out["question is also in a held-out split"] = leaked
        return write_manifest(
            folder / MANIFEST,
            fingerprint=job,
            **inputs,
            dataset=dataset,
            split=split,
            shard_sizes=sizes,
            left_out=left_out,
            **_coverage([_receipt(folder, number) for number in numbers]),
        )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _receipt(folder: Path, number: int) -> Path:
    """Written after a shard and its variants, so it marks them as finished."""
    return folder / "_coverage" / f"{number:05}.json"


def _coverage(receipts: list[Path]) -> dict[str, Any]:
    questions, links, unlinked = 0, Counter[str](), Counter[str]()
    for receipt in receipts:
        summary = json.loads(receipt.read_bytes())
        questions += summary["questions"]
        links.update(summary["links"])
        unlinked.update(summary["unlinked"])
    return {
        "questions": questions,
        "links_per_question": {name: round(count / questions, 3) for name, count in links.items()},
        "unlinked_words": dict(unlinked.most_common(UNLINKED_SHOWN)),
    }
