"""An example's links in words, for people to read."""

from typing import TypedDict

import numpy as np

from nsqa.kg.relations import RELATIONS
from nsqa.model.readers.example import Example

LINKS_SHOWN = 8


class NamedLink(TypedDict):
    """Reads "context word RELATION question word"."""

    context: str
    relation: str
    question: str
    weight: float


def named_links(example: Example, context_mask: np.ndarray | None = None) -> list[NamedLink]:
    """The distinct links, or those into some context tokens, the strongest first."""
    links = example.links
    if context_mask is not None:
        links = links.take(context_mask[links.context])
    named = zip(
        example.context_tokens[links.context],
        (RELATIONS[code] for code in links.relation),
        example.question_tokens[links.question],
        (round(weight, 4) for weight in links.weight.tolist()),
        strict=True,
    )
    return [
        NamedLink(context=context, relation=relation, question=question, weight=weight)
        for context, relation, question, weight in sorted(dict.fromkeys(named), key=lambda n: -n[3])
    ]


def links_in_words(found: list[NamedLink]) -> str:
    """The first links, and how many more there are."""
    named = [f"{link['context']} -{link['relation']}-> {link['question']}" for link in found]
    more = f", and {len(named) - LINKS_SHOWN} weaker" if len(named) > LINKS_SHOWN else ""
    return ", ".join(named[:LINKS_SHOWN]) + more or "none"
