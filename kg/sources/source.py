"""What every source of edges hands to the builder."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa

# Terms are as the source spells them; the weight is a truth value in (0, 1].
EDGES = pa.schema(
    [
        ("head", pa.string()),
        ("relation", pa.string()),
        ("tail", pa.string()),
        ("weight", pa.float32()),
        ("source", pa.string()),
    ]
)

Edge = tuple[str, str, str, float, str]


class Source(NamedTuple):
    edges: pa.Table
    left_out: Counter[str]

    @classmethod
    def of(cls, edges: list[Edge]) -> Source:
        columns = [[edge[column] for edge in edges] for column in range(len(EDGES))]
        return cls(pa.table(columns, schema=EDGES), Counter())
