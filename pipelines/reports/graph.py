"""Reports on the graph and its links."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from nsqa.pipelines.reports.layout import Lines, table

if TYPE_CHECKING:
    from nsqa.kg.edges import Evidence, Neighbour, Step
    from nsqa.kg.links import Pair, Relations
    from nsqa.kg.stats import Export, GraphStats


def graph(stats: "GraphStats") -> Lines:
    """A graph's size, its sources, and what was left out."""
    yield f"{stats['edges']:,} edges between {stats['terms']:,} terms ({stats['fingerprint']})"
    for title, counts in (
        ("Relations", stats["relations"]),
        ("Edges by source", stats["sources"]),
        ("Left out", stats["left_out"]),
    ):
        if counts:
            yield f"{title}:"
            yield from table(("", name, f"{count:>11,}") for name, count in counts.items())
    if stats["origins"]:
        yield "Sources:"
        yield from table(
            ("", source["name"], source["kind"], source["licence"] or "no licence stated")
            for source in stats["origins"]
        )


def neighbours(edges: "list[Neighbour]") -> Lines:
    """A term's edges, one a line."""
    rows = table(
        (e["relation"], e.get("spelling", e["term"]), e["weight"], e["source"]) for e in edges
    )
    return _with_sentences(rows, edges) if edges else iter(["No edges."])


def path(steps: "list[Step]") -> Lines:
    """A chain of edges, one a line."""
    rows = table((*_statement(s), s["weight"], s["source"]) for s in steps)
    return _with_sentences(rows, steps) if steps else iter(["They are the same term."])


def _statement(step: "Step") -> tuple[str, str, str]:
    head, tail = step.get("head_spelling", step["head"]), step.get("tail_spelling", step["tail"])
    return head, step["relation"], tail


def _with_sentences(lines: Lines, edges: "Sequence[Evidence]") -> Lines:
    for line, edge in zip(lines, edges, strict=True):
        yield line
        if "paper" in edge:
            yield f"    {_quote(edge)}"


def _quote(edge: "Evidence") -> str:
    return f'{edge["paper"]}: "{edge["sentence"]}"' if "paper" in edge else edge["source"]


def exported(export: "Export") -> Lines:
    """Where an export went."""
    yield f"Wrote {export['edges']:,} edges to {export['file']}"


def reason(pair: "Pair") -> str:
    """Why a link exists: the chain of edges from the context's term to the question's."""
    why = pair["why"]
    chain = "; ".join(f"{' '.join(_statement(s))} ({_quote(s)})" for s in why["steps"])
    return chain or f"both are {why['question_term']}"


def relations(found: "Relations") -> Lines:
    """The matrix's rows and columns that hold a link, then the reasons."""
    cells = {
        place: " + ".join(f"{pair['relation']} {pair['weight']:.2f}" for pair in pairs)
        for place, pairs in groupby(found["pairs"], lambda p: (p["context"], p["question"]))
    }
    if not cells:
        yield "No links."
        return
    rows, columns = (sorted(set(side)) for side in zip(*cells, strict=True))
    header = ["context \\ question", *(f"{q} {found['question_tokens'][q]}" for q in columns)]
    body = (
        [f"{c} {found['context_tokens'][c]}", *(cells.get((c, q), "·") for q in columns)]
        for c in rows
    )
    yield from table([header, *body])
    if reasons := dict.fromkeys(reason(pair) for pair in found["pairs"] if "why" in pair):
        yield "Why:"
        yield from (f"  {line}" for line in reasons)
