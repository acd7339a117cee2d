"""What every source of edges hands to the builder."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import pyarrow as pa

from nsqa.kg.stats import Kind, Origin, origin_of

# Terms are as the source spells them. The weight is a truth value up to 1, and 0 blocks the edge.
EDGES = pa.schema(
    [
        ("head", pa.string()),
        ("relation", pa.string()),
        ("tail", pa.string()),
        ("weight", pa.float32()),
        ("source", pa.string()),
        ("paper", pa.string()),
        ("sentence", pa.string()),
    ]
)

type Edge = tuple[str, str, str, float]


class Source(NamedTuple):
    """One source's edges, with the schema `EDGES`, and where they came from."""

    origin: Origin
    edges: pa.Table

    @classmethod
    def of(
        cls,
        kind: Kind,
        edges: pa.Table | Sequence[Edge],
        left_out: Mapping[str, int] | None = None,
        licence: str | None = None,
    ) -> Self:
        """A source that is named after its kind. A table may lack the last columns."""
        if not isinstance(edges, pa.Table):
            columns = [[edge[column] for edge in edges] for column in range(4)]
            edges = pa.table(columns, schema=pa.schema(list(EDGES)[:4]))
        for field in list(EDGES)[edges.num_columns :]:
            filler = pa.scalar(kind if field.name == "source" else None, field.type)
            edges = edges.append_column(field, pa.repeat(filler, len(edges)))
        origin = origin_of(kind, len(edges))
        origin["licence"] = licence or origin["licence"]
        origin["left_out"] = {reason: n for reason, n in (left_out or {}).items() if n}
        return cls(origin, edges.cast(EDGES))

    def named(self, name: str) -> Source:
        """The same source under another name, which its edges then carry."""
        if name == self.origin["name"]:
            return self
        kind, labels = (
            self.origin["kind"],
            self.edges["source"].combine_chunks().dictionary_encode(),
        )
        start = kind if name == kind else f"{kind}:{name}"
        renamed = [
            start + "".join(old.partition(":/")[1:]) for old in labels.dictionary.to_pylist()
        ]
        column = pa.array(renamed, pa.string()).take(labels.indices)
        return Source(self.origin | {"name": name}, self.edges.set_column(4, "source", column))


def all_edges(sources: Iterable[Source]) -> pa.Table:
    """The sources' edges as one table."""
    return pa.concat_tables([EDGES.empty_table(), *(source.edges for source in sources)])
