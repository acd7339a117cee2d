"""Building a workspace's graph, and exporting it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nsqa.errors import NsqaError
from nsqa.kg.build import write_graph
from nsqa.kg.sources.conceptnet import read_conceptnet
from nsqa.kg.sources.glossary import read_glossary
from nsqa.kg.sources.source import Source
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import locked, replacing, write_json


def build_graph(
    workspace: Workspace,
    dump: Path | None = None,
    wordnet: Path | None = None,
    glossaries: Sequence[Path] = (),
    relations: Sequence[str] = (),
) -> dict[str, Any]:
    """Replace the workspace's graph with one from these sources; return its statistics."""
    if not (dump or wordnet or glossaries):
        raise NsqaError("Name a source: --dump FILE, --wordnet DIR or --glossary FILE.")
    relations = [name for listed in relations for name in listed.replace(",", " ").split()]
    # Glossaries first: a typing slip should show before the long reads.
    sources = [read_glossary(path) for path in glossaries]
    if dump:
        with progress(f"Reading {dump.name}") as advance:
            sources.append(read_conceptnet(dump, relations, advance))
    if wordnet:
        from nsqa.kg.sources.wordnet import read_wordnet

        notice("Reading WordNet")
        sources.append(read_wordnet(wordnet))
    inputs = {
        "dump": dump and str(dump.resolve()),
        "wordnet": wordnet and str(wordnet.resolve()),
        "glossaries": [str(path.resolve()) for path in glossaries],
        "relations": relations,
    }
    before: dict[str, Any] = {}
    with suppress(NsqaError):  # a damaged summary is what this build mends
        before = graph_inputs(workspace)
    stats = store_graph(workspace, sources, inputs)
    old = {before.get("dump"), before.get("wordnet"), *before.get("glossaries", ())}
    if lost := old - {None, *(path.resolve() for path in (dump, wordnet, *glossaries) if path)}:
        names = ", ".join(sorted(map(str, lost)))
        notice(f"The new graph lacks the old one's {names}. A build needs all its sources named.")
    return stats


def store_graph(
    workspace: Workspace, sources: list[Source], inputs: dict[str, Any]
) -> dict[str, Any]:
    with locked(workspace.graph_file):
        with replacing(workspace.graph_file) as partial:
            stats = write_graph(partial, sources)
            # Better no summary than the wrong graph's, should we die just here.
            workspace.graph_summary.unlink(missing_ok=True)
        write_json(workspace.graph_summary, stats | {"inputs": inputs})
    return stats


def graph_inputs(workspace: Workspace) -> dict[str, Any]:
    """The arguments that built the workspace's graph; none if it has no graph."""
    if not (stats := workspace.graph_stats()):
        return {}
    inputs = stats["inputs"]
    paths = {name: inputs[name] and Path(inputs[name]) for name in ("dump", "wordnet")}
    return inputs | paths | {"glossaries": list(map(Path, inputs["glossaries"]))}


def add_to_graph(workspace: Workspace, **source: Path) -> dict[str, Any]:
    """Build again with a new dump or WordNet, keeping the graph's other sources."""
    inputs: dict[str, Any] = graph_inputs(workspace) | source
    for path in (inputs.get("dump"), inputs.get("wordnet"), *inputs.get("glossaries", ())):
        if path and not path.exists():
            options = " ".join(f"--{name} {file}" for name, file in source.items())
            raise NsqaError(
                f"The graph was built from {path}, which is gone. "
                f"Run `nsqa kg build {options}` with the other sources that you want."
            )
    return build_graph(workspace, **inputs)


def export_graph(workspace: Workspace, path: Path) -> dict[str, Any]:
    from nsqa.kg.export import WRITERS

    if (write := WRITERS.get(path.suffix.lower())) is None:
        raise NsqaError(f"Cannot tell a format from {path}. End it in {', '.join(WRITERS)}.")
    with workspace.graph() as graph, replacing(path) as partial:
        write(graph.edges(), partial)
        return {"file": str(path), "edges": graph.stats["edges"]}
