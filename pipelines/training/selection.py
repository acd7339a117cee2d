"""Which rows of the shards a run trains on, and which choose its checkpoint."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.errors import NsqaError
from nsqa.pipelines.datasets.questions import PAIR
from nsqa.pipelines.features.shards import Shards, held_out_keys
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.settings import DataSettings
from nsqa.pipelines.workspace.paths import DEV, TRAIN, Workspace
from nsqa.pipelines.workspace.storage import fingerprint

HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 200
# Questions scored after each epoch. Within these, as many as are trained on, or scoring would take
# most of a small run's time.
LEAST_DEV, MOST_DEV = 500, 2500


class Group(NamedTuple):
    """Some rows of one row group."""

    shards: Shards
    place: tuple[int, int]
    rows: np.ndarray

    def read(self, variant: int = 0, columns: list[str] | None = None) -> pa.Table:
        """Those rows, as given or in a variant."""
        table = self.shards.read(*self.place, variant, columns)
        return table if len(self.rows) == len(table) else table.take(self.rows)


class Selection(NamedTuple):
    """The rows to train on, with their `question_key`s, and those to score each epoch on."""

    train: list[Group]
    dev: list[Group]
    question_keys: np.ndarray
    has_unanswerable: bool
    fingerprint: str


def select(workspace: Workspace, settings: DataSettings) -> Selection:
    """Choose the rows, leaving out any question that a held-out split has."""
    sources = [Shards.of(workspace, name, TRAIN) for name in settings.dataset]
    first = settings.dataset[0]
    dev = [Shards.of(workspace, first, DEV)] if workspace.has_features(first, DEV) else []
    for shards in sources + dev:
        shards.check_graph(sources[0].about["graph"])

    groups = _all_rows(sources)
    columns = zip(*map(_keys, groups), strict=True)
    contexts, questions, has_span, unanswerable = map(np.concatenate, columns)
    leaked = np.isin(questions, held_out_keys(workspace, workspace.datasets()))
    if leaked.any():
        notice(f"Leaving out {leaked.sum():,} questions that a held-out split also has.")
    usable = (has_span | unanswerable) & ~leaked
    held_out = np.zeros_like(usable)
    if not dev:
        own = np.unique(contexts[: sources[0].about["questions"]])
        count = min(int(np.ceil(len(own) * HELD_OUT_SHARE)), MOST_HELD_OUT, len(own) - 1)
        held_out = np.isin(contexts, own[:count])
        notice(f"{first} has no dev shards, so {count} of its training contexts are held out.")
    rows = np.flatnonzero(usable & ~held_out)
    if not len(rows):
        raise NsqaError(
            "No question is left to train on: each is in a held-out split, or has no answer in "
            "its context. See `nsqa data list`."
        )
    rows = np.random.default_rng(settings.seed).permutation(rows)
    if settings.others:
        owners = np.cumsum([shards.about["questions"] for shards in sources]).searchsorted(
            rows, "right"
        )
        taken = [rows[owners == n][: settings.others if n else None] for n in range(len(sources))]
        rows = rows[np.isin(rows, np.concatenate(taken))]
    chosen = np.zeros_like(usable)
    chosen[rows[: max(round(len(rows) * settings.fraction), 1)]] = True
    return Selection(
        _only(groups, chosen),
        _spread(_all_rows(dev) or _only(groups, held_out), int(chosen.sum())),
        questions[chosen],
        bool(unanswerable[chosen].any()),
        fingerprint([shards.about["fingerprint"] for shards in sources + dev], len(rows)),
    )


def _all_rows(sources: Sequence[Shards]) -> list[Group]:
    return [
        Group(shards, place, np.arange(shards.size(*place), dtype=np.int16))
        for shards in sources
        for place in shards.groups()
    ]


def _spread(groups: list[Group], trained_on: int) -> list[Group]:
    most = min(max(trained_on, LEAST_DEV), MOST_DEV)
    step = -(-sum(len(group.rows) for group in groups) // most)
    return [group._replace(rows=group.rows[::step]) for group in groups]


def _keys(group: Group) -> tuple[np.ndarray, ...]:
    table = group.read(columns=["context_key", "question_key", "answers", "kind"])
    answers = table["answers"].combine_chunks()
    is_located = answers.flatten().field("start").to_numpy() >= 0
    has_span = np.isin(group.rows, pc.list_parent_indices(answers).to_numpy()[is_located])
    return (
        table[0].to_numpy(),
        table[1].to_numpy(),
        has_span,
        (answers.value_lengths().to_numpy() == 0) & (table["kind"].to_numpy() != PAIR),
    )


def _only(groups: list[Group], wanted: np.ndarray) -> list[Group]:
    masks = np.split(wanted, np.cumsum([len(group.rows) for group in groups])[:-1])
    return [g._replace(rows=g.rows[m]) for g, m in zip(groups, masks, strict=True) if m.any()]
