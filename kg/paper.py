"""One paper's own edges, which hold for that paper alone."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from nsqa.kg.edges import Step, evidence, spelt
from nsqa.kg.index import Index
from nsqa.kg.relations import INVERSE
from nsqa.kg.sources.papers import learnt_edges
from nsqa.kg.text.normalise import normalise
from nsqa.kg.text.terms import Text


class PaperEdges:
    """What a paper defines, less the pairs that the user has blocked in the graph."""

    def __init__(self, text: str, name: str, graph: Index) -> None:
        self._into: dict[str, list[Step]] = defaultdict(list)
        self._phrases: dict[str, set[str]] = defaultdict(set)  # by their first word
        for edge in learnt_edges(text):
            head, tail = normalise(edge.head), normalise(edge.tail)
            if head == tail or graph.ids.get(tail) in graph.blocked.get(
                graph.ids.get(head, -1), ()
            ):
                continue
            back = INVERSE.get(edge.relation, edge.relation)
            spellings = {head: edge.head, tail: edge.tail}
            for start, relation, end in ((head, edge.relation, tail), (tail, back, head)):
                step = (
                    {"head": start, "relation": relation, "tail": end, "weight": edge.weight}
                    | evidence("text", name, edge.sentence)
                    | spelt("head_spelling", spellings[start], start)
                    | spelt("tail_spelling", spellings[end], end)
                )
                self._into[end].append(cast(Step, step))
                if " " in end:
                    self._phrases[end.partition(" ")[0]].add(end)
        self.terms = set(self._into)

    def into(self, term: str) -> list[Step]:
        """The edges whose tail is this term."""
        return self._into.get(term, [])

    def phrases(self, text: Text) -> Iterator[tuple[str, list[int]]]:
        """The paper's terms of several words that occur in a text, each with its content tokens."""
        for first in sorted(text.terms.keys() & self._phrases.keys()):
            for phrase in sorted(self._phrases[first]):
                if tokens := text.find(phrase):
                    yield phrase, tokens
