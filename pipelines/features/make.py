"""Writing the shards of a split."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.pipelines.datasets.store import Split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.schema import Coverage, shard_name
from nsqa.pipelines.features.shards import held_out_keys
from nsqa.pipelines.features.workers import ShardInputs, make_locally, make_on_ray
from nsqa.pipelines.terminal import counted, notice, progress
from nsqa.pipelines.workspace.manifests import FORMAT, MANIFEST, ShardsManifest, write_manifest
from nsqa.pipelines.workspace.paths import TRAIN, Workspace
from nsqa.pipelines.workspace.storage import fingerprint, replacing, replacing_folder, write_json

VARIANTS = 12
UNLINKED_SHOWN = 20


def make_splits(
    workspace: Workspace,
    splits: Sequence[str],
    dataset: str | None = None,
    variants: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> list[ShardsManifest]:
    """Write the shards of several splits. `variants` is for the train split among them."""
    if variants and TRAIN not in splits:
        raise NsqaError("Only the train split has variants. Leave out --variants.")
    return [
        make_features(workspace, split, dataset, variants, workers, ray)
        for split in dict.fromkeys(splits)
    ]


def make_features(
    workspace: Workspace,
    split: str,
    dataset: str | None = None,
    variants: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> ShardsManifest:
    """Write a split's shards, going on from any that an interrupted call left; describe them."""
    variants = (VARIANTS if variants is None else variants) * (split == TRAIN)
    with workspace.graph() as graph:
        index = graph.index()
    dataset = _dataset(workspace, dataset, split)
    source = Split(workspace, dataset, split)
    source.check()
    vectors = Vectors.of(workspace) if variants else None
    held_out = pa.array(held_out_keys(workspace, [dataset] if split == TRAIN else []))

    def usable(table: pa.Table) -> pa.Table:
        return table.filter(pc.invert(pc.is_in(table["question_key"], held_out)))

    sizes = [len(usable(table)) for table in source.groups(["question_key"])]
    if not (numbers := [number for number, size in enumerate(sizes) if size]):
        raise NsqaError(f"Every training question of {dataset} is also in one of its other splits.")
    left_out = {reason: len(ids) for reason, ids in source.about["left_out"].items()}
    if leaked := source.about["questions"] - sum(sizes):
        notice(f"Leaving out {leaked:,} questions that another split of {dataset} also has.")
        left_out["question is also in a held-out split"] = leaked
    data, chosen_with = source.about["fingerprint"], vectors.fingerprint if vectors else None
    job = fingerprint(data, graph.fingerprint, chosen_with, WORDS_VERSION, variants, sizes)

    with replacing_folder(workspace.features(dataset, split), job) as folder:
        todo = {number for number in numbers if not _receipt(folder, number).exists()}
        if done := len(numbers) - len(todo):
            notice(f"Going on from {done} finished shards of {len(numbers)}.")
        inputs = ShardInputs(index, vectors, variants)
        tables = (usable(table) for n, table in enumerate(source.groups()) if n in todo)
        workers = min(workers or (len(todo) if ray else os.process_cpu_count() or 1), len(todo))
        shards = (
            make_on_ray(inputs, tables, workers, ray)
            if ray
            else make_locally(inputs, tables, workers)
        )
        with progress(f"Matching {dataset}/{split}", len(todo)) as advance:
            for number, shard in zip(sorted(todo), shards, strict=True):
                for variant, content in enumerate(shard.files):
                    with replacing(folder / shard_name(number, variant)) as partial:
                        partial.write_bytes(content)
                write_json(_receipt(folder, number), shard.coverage)
                advance(1)
        links, unlinked = _coverage([_receipt(folder, number) for number in numbers])
        about = ShardsManifest(
            format=FORMAT,
            fingerprint=job,
            data=data,
            graph=graph.fingerprint,
            vectors=chosen_with,
            words_version=WORDS_VERSION,
            relations=list(RELATIONS),
            variants=variants,
            dataset=dataset,
            split=split,
            shard_sizes=sizes,
            left_out=left_out,
            questions=sum(sizes),
            links_per_question={name: round(n / sum(sizes), 3) for name, n in links.items()},
            unlinked_words=dict(unlinked.most_common(UNLINKED_SHOWN)),
        )
        write_manifest(folder / MANIFEST, about)
        return about


def _dataset(workspace: Workspace, name: str | None, split: str) -> str:
    if not workspace.datasets() and name in (None, "scholarlyread"):
        from nsqa.pipelines.datasets.fetch import fetch_questions

        notice("There is no data set here yet, so ScholarlyRead (0.7 MB) is fetched.")
        left_out = fetch_questions(workspace, "scholarlyread")[TRAIN]["left_out"]
        notice(f"Left out of train: {counted({k: len(ids) for k, ids in left_out.items()})}")
    return workspace.dataset(name, split)


def _receipt(folder: Path, number: int) -> Path:
    """Written after a shard and its variants, so it marks them as finished."""
    return folder / "_coverage" / f"{number:05}.json"


def _coverage(receipts: list[Path]) -> tuple[Counter[str], Counter[str]]:
    links, unlinked = Counter[str](), Counter[str]()
    for receipt in receipts:
        coverage: Coverage = json.loads(receipt.read_bytes())
        links.update(coverage["links"])
        unlinked.update(coverage["unlinked"])
    return links, unlinked
