"""How two terms connect."""

from itertools import pairwise

import networkx as nx

from nsqa.errors import NsqaError
from nsqa.kg.edges import Step
from nsqa.kg.index import Index
from nsqa.kg.text.normalise import spellings

LONGEST_PATH = 6


def find_path(index: Index, start: str, end: str) -> list[Step]:
    """The strongest of the shortest chains of edges; empty if both are one term."""
    first, last = _find(index, start), _find(index, end)

    # Only the terms around the two ends go into networkx; the whole graph would take seconds.
    nearby = nx.Graph()
    seen, frontiers = [{first}, {last}], [{first}, {last}]
    for _ in range(LONGEST_PATH):
        if seen[0] & seen[1]:
            break
        side = int(len(frontiers[1]) < len(frontiers[0]))
        reached = set()
        for term_id in frontiers[side]:
            others, _codes, weights = index.direct(term_id)
            for weight, other in sorted(zip(weights.tolist(), others.tolist(), strict=True)):
                if other not in seen[side]:
                    nearby.add_edge(term_id, other, cost=LONGEST_PATH + 1 - weight)
                    reached.add(other)
        frontiers[side] = reached
        seen[side] |= reached
    if not seen[0] & seen[1]:
        raise NsqaError(f"No chain of up to {LONGEST_PATH} edges joins {start!r} and {end!r}.")
    chain = nx.shortest_path(nearby, first, last, weight="cost") if first != last else []
    return [index.step(head, tail) for head, tail in pairwise(chain)]


def _find(index: Index, term: str) -> int:
    for key in spellings(term):
        if key in index.ids:
            return index.ids[key]
    raise NsqaError(f"{term!r} is not in the graph. A glossary among its sources can add it.")
