"""The terms that a paper defines: its abbreviations and is-a statements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nsqa.kg.text.abbreviations import abbreviations
from nsqa.kg.text.sentences import sentences
from nsqa.kg.text.statements import BESIDE, head_noun, statements

# What questions call the kinds that papers have other words for.
_ASKED_AS = dict.fromkeys(
    ("corpus", "corpora", "treebank", "treebanks", "data set", "data sets"), "dataset"
) | dict.fromkeys(("score", "scores"), "metric")
_ACTIVITY = re.compile(r"(?:[ts]ion|ing|sis|ence|ment|val)$")
_WAY_TO_ACT = re.compile(r"task|method|technique|approach|algorithm|protocol|assay|score|metric")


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
        for edge in _stated(" ".join(text[start:end].split())):
            key = (edge.head, edge.relation, edge.tail.lower().removesuffix("s"))
            if key not in edges or edges[key].weight < edge.weight:
                edges[key] = edge
    # In "the NER model", NER says what the model is for, and is no model itself.
    activities = {edge.head for edge in edges.values() if _is_activity(edge)}
    return [
        edge
        for edge in edges.values()
        if edge.weight != BESIDE
        or _WAY_TO_ACT.search(edge.tail)
        or not (_ACTIVITY.search(edge.head) or edge.head.rpartition(" ")[2] in activities)
    ]


def _stated(sentence: str) -> Iterator[LearntEdge]:
    for pair in abbreviations(sentence):
        yield LearntEdge(pair.short, "abbreviation", pair.long, 1.0, sentence)
    for thing, kind, weight in statements(sentence):
        # A question asks "Which embeddings?" where the paper says "word embeddings".
        noun = head_noun(kind)
        for tail in (kind, noun, _ASKED_AS.get(noun, noun)):
            yield LearntEdge(thing, "is_a", tail, weight, sentence)


def _is_activity(edge: LearntEdge) -> bool:
    if edge.relation == "abbreviation":
        return bool(_ACTIVITY.search(edge.tail))
    return edge.tail in ("task", "tasks") and edge.weight != BESIDE
