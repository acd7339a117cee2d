"""Why a reader chose an answer: the links, the rules that they fired, and the attention."""

from torch import Tensor

from nsqa.kg.matcher import Pair
from nsqa.kg.relations import RELATIONS
from nsqa.model.readers.example import Example
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.records import Explanation, FiredRule
from nsqa.pipelines.features.links import named_links


def explain(reader: Reader, example: Example, offset: int) -> Explanation:
    """What the reader saw of a passage that stands at `offset` in its paper."""
    rules = [FiredRule(rule=rule.text) for rule in reader.rules.rules if rule.rho is not None]
    if attention := reader.attention(example):
        for rule, bias in zip(rules, attention.rule_biases, strict=True):
            rule["pairs"] = int(bias.count_nonzero())
    return Explanation(
        context_tokens=example.context_tokens.tolist(),
        context_starts=(example.context_starts + offset).tolist(),
        question_tokens=example.question_tokens.tolist(),
        pairs=[
            Pair(context=c, question=q, relation=RELATIONS[code], weight=weight)
            for c, q, code, weight in zip(*(c.tolist() for c in example.links), strict=True)
        ],
        links=named_links(example),
        rules=rules,
        attention=attention
        and {
            "without_rules": _listed(attention.without_rules),
            "with_rules": _listed(attention.with_rules),
        },
    )


def _listed(attention: Tensor) -> list[list[float]]:
    return attention.double().round(decimals=3).tolist()
