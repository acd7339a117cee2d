"""Writing the shards of a split."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.pipelines.datasets.store import GROUP_ROWS, Split
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.changes import signatures, touched_terms, write_signatures
from nsqa.pipelines.features.schema import Job, Receipt, Shard, ShardInputs, shard_name
from nsqa.pipelines.features.shards import Shards, held_out_keys
from nsqa.pipelines.features.workers import make_locally, make_on_ray, prepare_workers
from nsqa.pipelines.terminal import counted, notice, progress
from nsqa.pipelines.workspace.manifests import FORMAT, MANIFEST, ShardsManifest, write_manifest
from nsqa.pipelines.workspace.paths import DEV, TRAIN, Workspace
from nsqa.pipelines.workspace.storage import fingerprint, replacing, replacing_folder, write_json

VARIANTS = 12
UNLINKED_SHOWN = 20
LITTLE_WORK, FEW_SHARDS = 5000, 16  # the first in touched terms times shards
# Without it, `datasets.load_dataset` would take the variants and receipts for data too. The
# fingerprint keeps its cache from giving another folder's rows.
_FOR_DATASETS = """configs:
- config_name: default
  description: "nsqa shards {}"
  data_files:
  - split: "{}"
    path: shard-*.parquet
"""


def make_splits(
    workspace: Workspace,
    splits: Sequence[str],
    dataset: str | None = None,
    variants: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> list[ShardsManifest]:
    """Write the shards of several splits. `variants` is for the train split among them."""
    splits = [name.strip() for listed in splits for name in listed.split(",")]
    if "all" not in splits:
        if variants and TRAIN not in splits:
            raise NsqaError("Only the train split has variants. Leave out --variants.")
        wanted = [(dataset, split) for split in dict.fromkeys(splits)]
    else:
        names = (not dataset and workspace.datasets()) or [_dataset(workspace, dataset, TRAIN)]
        wanted = [(name, split) for name in names for split in workspace.splits(name)]
    made = [make_features(workspace, s, name, variants, workers, ray) for name, s in wanted]
    for name in (about["dataset"] for about in made if about["split"] == TRAIN):
        # Without them, training would give up some of its questions to be scored on.
        if workspace.split_file(name, DEV).exists() and all(a["split"] != DEV for a in made):
            notice(f"Also making {name}/{DEV}, on which training is scored.")
            make_features(workspace, DEV, name, None, workers, ray)
    return made


def make_features(
    workspace: Workspace,
    split: str,
    dataset: str | None = None,
    variants: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> ShardsManifest:
    """Write a split's shards, going on from any that an interrupted call left; describe them."""
    if workers != 1 and not ray and _is_much_work(workspace, dataset, split):
        prepare_workers()
    with workspace.graph() as graph:
        index = graph.index()
    dataset = _dataset(workspace, dataset, split)
    source = Split(workspace, dataset, split)
    source.check()
    old = _old_shards(workspace.features(dataset, split))
    if variants is None:
        variants = old.about["variants"] if old else VARIANTS
    variants *= split == TRAIN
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
    recipe = (data, chosen_with, WORDS_VERSION, variants, sizes)
    job, terms = fingerprint(graph.fingerprint, *recipe), signatures(index)
    # If only the graph differs, most rows of the old shards still hold.
    is_update = old and old.about["fingerprint"] == fingerprint(old.about["graph"], *recipe)
    touched = touched_terms(index, terms, old.folder) if old and is_update else None
    inputs = ShardInputs(index, graph.fingerprint, vectors, variants, touched)

    def job_of(number: int, table: pa.Table) -> Job:
        with suppress(NsqaError):  # a damaged shard is made anew
            if old and touched is not None:
                return Job(usable(table), [old.content(number, v) for v in range(variants + 1)])
        return Job(usable(table))

    with replacing_folder(workspace.features(dataset, split), job) as folder:
        todo = {number for number in numbers if not _receipt(folder, number).exists()}
        if done := len(numbers) - len(todo):
            notice(f"Going on from {done} finished shards of {len(numbers)}.")
        jobs = (job_of(n, table) for n, table in enumerate(source.groups()) if n in todo)
        # For a small change, starting workers would take longer than the work.
        is_little = touched is not None and len(touched) * len(todo) < LITTLE_WORK
        cores = 1 if is_little and len(todo) <= FEW_SHARDS else os.process_cpu_count() or 1
        workers = min(workers or (len(todo) if ray else cores), len(todo))
        shards = (
            make_on_ray(inputs, jobs, workers, ray) if ray else make_locally(inputs, jobs, workers)
        )
        with progress(f"Matching {dataset}/{split}", len(todo)) as advance:
            for number, shard in zip(sorted(todo), shards, strict=True):
                _store(shard, number, folder)
                advance(1)
        receipts: list[Receipt] = [json.loads(_receipt(folder, n).read_bytes()) for n in numbers]
        links, unlinked = Counter[str](), Counter[str]()
        for receipt in receipts:
            links.update(receipt["links"])
            unlinked.update(receipt["unlinked"])
        write_signatures(terms, folder)
        (folder / ".huggingface.yaml").write_text(
            _FOR_DATASETS.format(job, re.sub(r"\W", "_", split)), "utf-8"
        )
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
            checksums={k: crc for receipt in receipts for k, crc in receipt["checksums"].items()},
        )
        if touched is not None:
            about["changed"] = sum(receipt["changed"] for receipt in receipts)
        write_manifest(folder / MANIFEST, about)
        return about


def _is_much_work(workspace: Workspace, dataset: str | None, split: str) -> bool:
    """Whether several shards are to be made anew. What is amiss is reported later."""
    with suppress(NsqaError):
        name = workspace.dataset(dataset, split)
        is_new = not (workspace.features(name, split) / MANIFEST).exists()
        return is_new and Split(workspace, name, split).about["questions"] > GROUP_ROWS
    return False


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


def _old_shards(folder: Path) -> Shards | None:
    with suppress(NsqaError):
        return Shards(folder)
    return None


def _store(shard: Shard, number: int, folder: Path) -> None:
    files = {shard_name(number, variant): content for variant, content in enumerate(shard.files)}
    for name, content in files.items():
        with replacing(folder / name) as partial:
            partial.write_bytes(content)
    checksums = {name: crc32(content) for name, content in files.items()}
    write_json(
        _receipt(folder, number),
        {**shard.coverage, "checksums": checksums, "changed": shard.changed},
    )
