"""How often each rule's condition holds in the training data."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
import torch

from nsqa.model.logic.layer import RuleLayer
from nsqa.pipelines.features.schema import LINKS
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.selection import Group
from nsqa.pipelines.workspace.settings import NetworkSettings


class Firing(NamedTuple):
    """A rule, the questions in which it fires, and the linked pairs on which it does."""

    rule: str
    questions: int
    pairs: int


def count_firings(rules: RuleLayer, settings: NetworkSettings, groups: list[Group]) -> list[Firing]:
    """`attends` is the network's own, so it counts as whatever lets a rule fire."""
    texts = [rule.text for rule in rules.rules if rule.rho is not None]
    counts, shown = np.zeros((len(texts), 2), int), np.isin(rules.relations, settings.relations)
    for group in groups if texts else ():
        table = group.read(columns=list(LINKS)).combine_chunks()
        rows = pc.list_parent_indices(table["link_weight"]).to_numpy()
        context, question, relation, weight = (pc.list_flatten(table[n]).to_numpy() for n in LINKS)
        # Links are sorted, so those of one pair follow each other.
        is_new = np.diff(np.stack((rows, context, question)), prepend=-1).any(0)
        links = np.zeros((len(shown), is_new.sum() + 1), "f")  # the last pair has no link
        links[relation, is_new.cumsum() - 1] = shown[relation] * (
            weight > 0 if settings.binary else weight
        )
        # Over two columns, these scores make `attends` 0 and 1.
        scores = torch.tensor([-1e4, 0]).expand(links.shape[1], 2)
        biases = rules.firings(scores, torch.from_numpy(links)[:, :, None].expand(-1, -1, 2))
        for count, (_, bias) in zip(counts, biases, strict=True):
            *fires, fires_unlinked = bias.any(1).tolist()
            count += len(table) if fires_unlinked else len(set(rows[is_new][fires])), sum(fires)
    return [Firing(text, *count) for text, count in zip(texts, counts.tolist(), strict=True)]


def report_firings(firings: list[Firing], questions: int) -> None:
    """Say how often each rule fires, and warn of one that never does."""
    for rule, fired, pairs in firings:
        if fired:
            share = f"{fired / questions:.1%} of the questions"
            notice(f"Rule `{rule}` fires in {share}, on {pairs / fired:.1f} linked pairs each.")
        else:
            notice(f"Warning: the rule `{rule}` never fires. Does the graph have such links?")
