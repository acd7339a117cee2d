"""Reports on the graph and its links."""

from itertools import groupby
from typing import Any

from nsqa.pipelines.reports.layout import Lines, table

Result = dict[str, Any]


def graph(result: Result) -> Lines:
    yield f"{result['edges']:,} edges between {result['terms']:,} terms ({result['fingerprint']})"
    for key in ("relations", "sources", "left_out"):
        if result[key]:
            yield f"{key.replace('_', ' ').capitalize()}:"
            yield from table(("", name, f"{n:>11,}") for name, n in result[key].items())


def neighbours(result: list[Result]) -> Lines:
    return table(edge.values() for edge in result) if result else iter(["No edges."])


def path(result: list[Result]) -> Lines:
    return table(step.values() for step in result) if result else iter(["They are the same term."])


def exported(result: Result) -> Lines:
    yield f"Wrote {result['edges']:,} edges to {result['file']}"


def relations(result: Result) -> Lines:
    """The matrix's rows and columns that hold a link."""
    cells = {
        place: " + ".join(f"{pair['relation']} {pair['weight']:.2f}" for pair in pairs)
        for place, pairs in groupby(result["pairs"], lambda p: (p["context"], p["question"]))
    }
    if not cells:
        yield "No links."
        return
    rows, columns = (sorted(set(side)) for side in zip(*cells, strict=True))
    header = ["context \\ question", *(f"{q} {result['question_tokens'][q]}" for q in columns)]
    body = (
        [f"{c} {result['context_tokens'][c]}", *(cells.get((c, q), "·") for q in columns)]
        for c in rows
    )
    yield from table([header, *body])
