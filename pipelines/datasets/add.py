"""Importing a file of questions into a workspace."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets import scholarlyread
from nsqa.pipelines.datasets.formats import read_questions
from nsqa.pipelines.datasets.negatives import with_negatives
from nsqa.pipelines.datasets.offsets import locate
from nsqa.pipelines.datasets.qasper import is_qasper, read_qasper
from nsqa.pipelines.datasets.questions import (
    LONGEST_QUESTION,
    NOT_FOUND,
    PAIR,
    Unusable,
    text_key,
    with_distinct_ids,
)
from nsqa.pipelines.datasets.split_names import Entries, by_split, divided, split_in_name
from nsqa.pipelines.datasets.store import IdsByReason, Split, StoredQuestion, write_split
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.manifests import SplitManifest
from nsqa.pipelines.workspace.paths import TRAIN, Workspace
from nsqa.pipelines.workspace.storage import hash64, locked, replacing

LONGEST_CONTEXT = 2_000_000
PAPER_NEGATIVES = 3


def add_dataset(
    workspace: Workspace,
    name: str,
    path: Path,
    split: str | None = None,
    negatives: int | None = None,
    divide: str | None = None,
    **columns: str | None,
) -> dict[str, SplitManifest]:
    """Import a file as one split or, if it holds several, as those; describe each.

    `divide` gives the shares of train, dev and test. `columns` names those of the `context`,
    the `question` and the `answers`.
    """
    splits: dict[str, Entries]
    if split and split.lower() in (TRAIN, "dev", "test"):  # some file systems ignore case
        split = split.lower()
    if is_archive := scholarlyread.is_archive(path):
        splits = {**scholarlyread.read_archive(path)}
    elif is_qasper(path):
        from nsqa.pipelines.datasets.paper_rows import paper_rows

        files, count = read_qasper(path), PAPER_NEGATIVES if negatives is None else negatives
        is_archive, negatives = path.name not in files, 0
        splits = {
            (None if is_archive else split) or split_in_name(file): paper_rows(papers, count)
            for file, papers in files.items()
        }
    else:
        entries = read_questions(path, {name: named for name, named in columns.items() if named})
        splits = divided(entries, divide) if divide else by_split(entries, path, split)
    if divide and (split or is_archive or is_qasper(path)):
        raise NsqaError("--divide is for a file of questions without splits. Leave out --split.")
    if is_archive and split:
        raise NsqaError(f"{path} has its own splits. Leave out --split.")
    if negatives:
        splits = {key: with_negatives(entries, negatives) for key, entries in splits.items()}

    # Checked under the lock, or two commands could both find the place free.
    with locked(workspace.split_file(name, TRAIN).parent):
        for taken in (s for s in splits if not split and workspace.split_file(name, s).exists()):
            source = Split(workspace, name, taken).about["source"]
            if not (is_archive and source == path.name):
                how = (
                    "Choose"
                    if is_archive or divide
                    else f"Pass --split {taken} to replace it, or choose"
                )
                raise NsqaError(
                    f"{name} already has a {taken} split, from {source}. {how} another name."
                )
        stored = store_splits(workspace, name, splits, path)
    _warn_of_shared_contexts(workspace, name, stored)
    return stored


def _warn_of_shared_contexts(workspace: Workspace, name: str, new: Collection[str]) -> None:
    contexts = {}
    for split in workspace.splits(name):
        with suppress(NsqaError):  # a split that only has shards here, or is damaged
            groups = Split(workspace, name, split).groups(["context_key"])
            contexts[split] = {key for group in groups for key in group[0].to_pylist()}
    for split in sorted(contexts.keys() - {TRAIN}):
        shared = contexts[split] & contexts.get(TRAIN, set())
        if shared and (split in new or TRAIN in new):
            notice(
                f"{len(shared):,} of the {len(contexts[split]):,} contexts of {name}/{split} are "
                "also in its train split, which flatters scores. --divide keeps contexts apart."
            )


def store_splits(
    workspace: Workspace, name: str, splits: Mapping[str, Entries], source: Path
) -> dict[str, SplitManifest]:
    """Write all of these splits or none, in place of any of the same names."""
    result = {}
    with ExitStack() as stack:
        for split, entries in splits.items():
            target = stack.enter_context(replacing(workspace.split_file(name, split)))
            notes: tuple[IdsByReason, IdsByReason] = defaultdict(list), defaultdict(list)
            result[split] = write_split(target, _checked(entries, *notes), source, *notes)
    return result


def _checked(
    entries: Entries, left_out: IdsByReason, remarks: IdsByReason
) -> Iterator[StoredQuestion]:
    """Rows to store. The ids of the others, and of rows that needed care, are noted by reason."""
    context_key = lru_cache(maxsize=64)(text_key)
    for entry in with_distinct_ids(entries):
        if isinstance(entry, Unusable):
            left_out[entry.reason].append(entry.id)
            continue
        name, context, question, given = entry.id, entry.context, entry.question, entry.answers
        if len(context) > LONGEST_CONTEXT:
            left_out[f"context over {LONGEST_CONTEXT:,} characters"].append(name)
            continue
        if len(question) > LONGEST_QUESTION:
            left_out[f"question over {LONGEST_QUESTION:,} characters"].append(name)
            continue
        answers = [locate(answer, context, question) for answer in given]
        for remark, holds in {
            "unanswerable": not answers and entry.kind != PAIR,
            "no field for answers, so matched but neither trained on nor scored": entry.kind
            == PAIR,
            "answer not in the context, so scored but not trained on": bool(answers)
            and all(answer.start == NOT_FOUND for answer in answers),
            "offset repaired": any(
                0 <= old.start != new.start >= 0 for old, new in zip(given, answers, strict=True)
            ),
        }.items():
            if holds:
                remarks[remark].append(name)
        yield StoredQuestion(
            id=name,
            context_key=context_key(context),
            question_key=hash64(f"{context_key(context)} {text_key(question)}"),
            context=context,
            question=question,
            answers=[{"text": answer.text, "start": answer.start} for answer in answers],
            kind=entry.kind,
            paper=entry.paper,
            extra=entry.extra,
        )
