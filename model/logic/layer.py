"""Rules as a layer without parameters: Łukasiewicz logic added to attention scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import torch
from torch import Tensor, nn

from nsqa.model.logic.rules import BUILT_IN, TARGETS, Clauses, Rule, parse_rules


class Directions(NamedTuple):
    """Both are [..., context, question]."""

    context_to_question: Tensor
    question_to_context: Tensor


class RuleLayer(nn.Module):
    """`rules` is a rule text, or the name of a built-in one. `rho` serves rules without `@`."""

    def __init__(self, rules: str, relations: Sequence[str], rho: float = 2.0) -> None:
        super().__init__()
        self.relations = tuple(name.lower() for name in relations)
        self.rules = parse_rules(
            BUILT_IN.get(rules, rules), (*self.relations, "related", "attends"), rho
        )
        self._used = {name for rule in self.rules for name in rule.names}

    def forward(self, scores: Tensor, links: Tensor) -> Directions:
        """Steer scores [..., context, question], with padding masked, by links [relations, ...]."""
        return Directions(*(scores + bias for bias in self.biases(scores, links)))

    def biases(self, scores: Tensor, links: Tensor) -> Directions:
        """What the rules add to scores [..., C, Q], given links [relations, ..., C, Q]."""
        totals = [scores.new_zeros(())] * 2
        for rule, bias in self.firings(scores, links):
            totals = [
                t + bias if on else t for t, on in zip(totals, TARGETS[rule.head], strict=True)
            ]
        return Directions(*totals)

    def firings(self, scores: Tensor, links: Tensor) -> Iterator[tuple[Rule, Tensor]]:
        """Each steering rule with its share [..., C, Q] of `biases`: strength times truth."""
        truths = dict(zip(self.relations, links, strict=True))
        if "related" in self._used:
            truths["related"] = links.amax(0)
        if "attends" in self._used:
            truths["attends"] = scores.softmax(-1)
        for rule in self.rules:
            if rule.rho is None:
                truths[rule.head] = truth(rule.clauses, truths)
            else:
                yield rule, rule.rho * truth(rule.clauses, truths)


def truth(clauses: Clauses, truths: Mapping[str, Tensor]) -> Tensor:
    """Or is min(1, sum), and is max(0, sum - n + 1), not is 1 - z; all tensors have one shape."""
    values = []
    for clause in clauses:
        total = _sum(1 - truths[name] if negated else truths[name] for name, negated in clause)
        values.append(total.clamp(max=1) if len(clause) > 1 else total)
    return (_sum(values) - len(values) + 1).relu() if len(values) > 1 else values[0]


def _sum(values: Iterable[Tensor]) -> Tensor:
    return reduce(torch.add, values)
