"""The ScholarlyRead archive, without the leak between its splits."""

import csv
import io
import zipfile
from pathlib import Path, PurePosixPath

from nsqa.errors import NsqaError
from nsqa.files import DAMAGE
from nsqa.pipelines.datasets.questions import Answer, Question, Unusable, words

SPLITS = ("train", "dev", "test")
# Abstracts that share more than this part of their word triples are taken for the same.
SAME_ABSTRACT = 0.5


def is_archive(path: Path) -> bool:
    """Whether the file is the zip that ScholarlyRead's authors publish."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {"train_span.txt", "train.csv"} <= _members(archive).keys()


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    return {PurePosixPath(n).name.lower().replace("-", "_"): n for n in archive.namelist()}


def read_archive(path: Path) -> dict[str, list[Question | Unusable]]:
    """Its three splits, with the training rows that leak or repeat marked as unusable."""
    try:
        with zipfile.ZipFile(path) as archive:
            splits = {split: _read_split(archive, split) for split in SPLITS}
    except (*DAMAGE, KeyError, ValueError, csv.Error) as error:
        raise NsqaError(
            f"{path} is not the whole ScholarlyRead archive ({error}). Download it again."
        ) from None
    held_out = {question.context for split in SPLITS[1:] for question in splits[split]}
    held_triples = list(map(_triples, held_out))
    leaked = {
        context
        for context in {question.context for question in splits["train"]}
        if _is_among(_triples(context), held_triples)
    }
    train: list[Question | Unusable] = []
    seen = set()
    for question in splits["train"]:
        key = (question.context, question.question, question.answers[0].text)
        if question.context in leaked:
            train.append(Unusable(question.id, "abstract is also in dev or test, or nearly so"))
        else:
            train.append(Unusable(question.id, "repeated row") if key in seen else question)
        seen.add(key)
    return {"train": train, "dev": [*splits["dev"]], "test": [*splits["test"]]}


def _read_split(archive: zipfile.ZipFile, split: str) -> list[Question]:
    def text(name: str) -> io.StringIO:
        return io.StringIO(archive.read(_members(archive)[name]).decode("utf-8-sig"), newline="")

    rows = filter(None, csv.reader(text(f"{split}.csv"), delimiter="\t"))
    starts = [int(line.split()[0]) for line in text(f"{split}_span.txt") if line.strip()]
    return [
        # Train offsets mark the first occurrence, so `locate` is left to find the one asked about.
        Question(
            f"{split}-{number}",
            context,
            question.strip(),
            [Answer(answer) if split == "train" else Answer(answer, start)],
        )
        for number, ((context, answer, question), start) in enumerate(
            zip(rows, starts, strict=True)
        )
    ]


def _triples(text: str) -> set[tuple[str, ...]]:
    found = words(text)
    return {tuple(found[at : at + 3]) for at in range(max(len(found) - 2, 1))}


def _is_among(triples: set[tuple[str, ...]], others: list[set[tuple[str, ...]]]) -> bool:
    return any(len(triples & o) > SAME_ABSTRACT * min(len(triples), len(o)) for o in others)
