"""The terms that a paper defines: its abbreviations and is-a statements."""

from typing import NamedTuple

from nsqa.kg.text.abbreviations import abbreviations
from nsqa.kg.text.sentences import sentences
from nsqa.kg.text.statements import statements


class LearntEdge(NamedTuple):
    """An edge as the paper spells it, and the sentence that states it."""

    head: str
    relation: str
    tail: str
    weight: float
    sentence: str


def learnt_edges(text: str) -> list[LearntEdge]:
    """Each edge that the text states, once, with the first of its most trusted sentences."""
    edges: dict[tuple[str, str, str], LearntEdge] = {}
    for start, end in sentences(text):
        for edge in _sentence_edges(" ".join(text[start:end].split())):
            key = (edge.head, edge.relation, edge.tail.lower())
            if key not in edges or edges[key].weight < edge.weight:
                edges[key] = edge
    return list(edges.values())


def _sentence_edges(sentence: str) -> list[LearntEdge]:
    edges = [
        LearntEdge(pair.short, "abbreviation", pair.long, 1.0, sentence)
        for pair in abbreviations(sentence)
    ]
    for thing, kind, weight in statements(sentence):
        # A question asks "Which embeddings?" where the paper says "word embeddings".
        for tail in dict.fromkeys((kind, kind.rpartition(" ")[2])):
            edges.append(LearntEdge(thing, "is_a", tail, weight, sentence))
    return edges
