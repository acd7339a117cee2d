"""Which split a file or a row says it belongs to, so that no test question is trained on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets.questions import Question, Unusable, text_key
from nsqa.pipelines.workspace.paths import DEV, TRAIN

_USUAL = {
    TRAIN: "train(ing)?",
    DEV: "dev(el|elopment)?|val(id|idation)?|eval(uation)?",
    "test": "test(ing)?|heldout|holdout",
}
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
MOST_SPLITS = 20

type Entries = Iterable[Question | Unusable]


def by_split(
    entries: Iterator[Question | Unusable], path: Path, split: str | None
) -> dict[str, Entries]:
    """The file's rows under the split that they, the user or the file's name give them."""
    first = next(entries)
    if not first.split:
        return {split or split_in_name(path.name): _unnamed(chain([first], entries), path)}
    named: dict[str, list[Question | Unusable]] = defaultdict(list)
    for entry in chain([first], entries):
        named[usual_name(entry.split) or entry.split.lower()].append(entry)
    if split and split in named:
        others = chain.from_iterable(rows for name, rows in named.items() if name != split)
        return {split: [*named[split], *(Unusable(e.id, "of another split") for e in others)]}
    if split and (len(named) == 1 or named.keys().isdisjoint(_USUAL)):
        return {split: list(chain.from_iterable(named.values()))}
    if split or "" in named or len(named) > MOST_SPLITS:
        raise _unclear(path, named)
    return {**named}


def divided(entries: Entries, shares: str) -> dict[str, Entries]:
    """Train, dev and test in shares such as 80,10,10, with each context's questions in one."""
    parts = re.split(r"[,/:]", shares.replace("%", "").replace(" ", ""))
    if not (len(parts) in (2, 3) and all(re.fullmatch(r"\d{0,9}\.?\d{1,9}", p) for p in parts)):
        raise NsqaError("--divide takes the shares of train, dev and test, such as 80,10,10.")
    wanted = {name: float(part) for name, part in zip(_USUAL, parts, strict=False) if float(part)}
    contexts: dict[int, list[Question | Unusable]] = defaultdict(list)
    splits: dict[str, list[Question | Unusable]] = {name: [] for name in wanted}
    unusable = []
    for entry in entries:
        if entry.split:
            raise NsqaError("The file's rows name their own splits. Leave out --divide.")
        if isinstance(entry, Question):
            contexts[text_key(entry.context)].append(entry)
        else:
            unusable.append(entry)
    if not 0 < len(wanted) <= len(contexts):
        raise NsqaError(f"{len(contexts)} contexts cannot be divided in the shares {shares}.")
    for key in sorted(contexts):  # by hash, so at random but the same each time
        splits[min(wanted, key=lambda name: len(splits[name]) / wanted[name])] += contexts[key]
    splits[next(iter(splits))] += unusable
    return {**splits}


def _unnamed(entries: Entries, path: Path) -> Entries:
    for entry in entries:
        if entry.split:
            raise _unclear(path, ["", entry.split])
        yield entry


def _unclear(path: Path, names: Iterable[str]) -> NsqaError:
    listed = ", ".join([repr(name[:20]) for name in names][:5])
    return NsqaError(
        f"The split column of {path} holds {listed}. "
        "Give each row train, dev or test, and leave out --split or name one of those."
    )


def usual_name(word: str) -> str | None:
    """Train, dev or test, if the word is a name for one."""
    ending = r"[ _-]?(set|data|dataset|split|file|question|qa)?s?"
    fitting = (
        name for name, forms in _USUAL.items() if re.fullmatch(f"({forms}){ending}", word.lower())
    )
    return next(fitting, None)


def split_in_name(file: str) -> str:
    """The split that a file's name says, or else train."""
    names = sorted(set(filter(None, map(usual_name, _NAME_PARTS.findall(file)))))
    if len(names) > 1:
        raise NsqaError(f"The name {file} says {' and '.join(names)}. Choose with --split.")
    return names[0] if names else TRAIN
