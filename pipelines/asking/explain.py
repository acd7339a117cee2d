"""Why a reader chose an answer: the links, the rules that they fired, and the attention."""

from torch import Tensor

from nsqa.model.readers.reader import Reader
from nsqa.pipelines.asking.candidates import Candidate
from nsqa.pipelines.asking.records import Explanation, FiredRule
from nsqa.pipelines.features.links import named_links


def explain(reader: Reader, found: Candidate) -> Explanation:
    """What the reader saw of a candidate's passage, and why each link exists."""
    example, matcher = found.example, found.paper.matcher
    rules = [FiredRule(rule=rule.text) for rule in reader.rules.rules if rule.rho is not None]
    if attention := reader.attention(example):
        for rule, bias in zip(rules, attention.rule_biases, strict=True):
            rule["pairs"] = int(bias.count_nonzero())
    return Explanation(
        context_tokens=example.context_tokens.tolist(),
        context_starts=(example.context_starts + found.offset).tolist(),
        question_tokens=example.question_tokens.tolist(),
        pairs=matcher.pairs(
            *map(matcher.analyse, (example.context, example.question)), explain=True
        ),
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
