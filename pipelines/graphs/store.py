"""Changing the sources of a workspace's graph, one writer at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

import pyarrow as pa

from nsqa.errors import NsqaError
from nsqa.kg.build import write_graph
from nsqa.kg.converted import forget_conversions
from nsqa.kg.database import LockedError, attach
from nsqa.kg.sources.source import Source
from nsqa.kg.stats import GraphStats, Origin
from nsqa.kg.stored import read_graph
from nsqa.pipelines.workspace.manifests import FORMAT
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.storage import locked, read_json, replacing, write_json

QUEUE_SECONDS = 300  # a writer holds the lock while it merges, not while it reads its files


class Inputs(TypedDict):
    """The files behind a graph, as its summary names them."""

    dump: str | None
    wordnet: str | None
    glossaries: list[str]
    relations: list[str]


class Draft:
    """A graph's sources by name, while this process alone may change them."""

    def __init__(
        self, workspace: Workspace, sources: Sequence[Source], known: pa.Table | None = None
    ) -> None:
        self.workspace, self._known = workspace, known
        self.sources = {source.origin["name"]: source for source in sources}

    def save(self) -> GraphStats:
        """Replace the workspace's graph with one of these sources."""
        with replacing(self.workspace.graph_file) as partial:
            stats = write_graph(partial, list(self.sources.values()), self._known)
            # Better no summary than the wrong graph's, should we die just here.
            self.workspace.graph_summary.unlink(missing_ok=True)
        forget_conversions(self.workspace.graph_file)
        summary = {**stats, "format": FORMAT, "inputs": _inputs(stats["origins"])}
        write_json(self.workspace.graph_summary, summary)
        return stats


@contextmanager
def editing(workspace: Workspace, fresh: bool = False) -> Iterator[Draft]:
    """The graph's sources, or none if `fresh`, read under the lock so that no change is lost."""
    with locked(workspace.graph_file, wait=QUEUE_SECONDS):
        if fresh or not workspace.graph_file.exists():
            _refuse_if_locked(workspace.graph_file)
            yield Draft(workspace, [])
        else:
            sources, known = read_graph(workspace.graph_file)
            _recall_files([source.origin for source in sources], _stored_inputs(workspace))
            yield Draft(workspace, sources, known)


def store_graph(workspace: Workspace, sources: Sequence[Source]) -> GraphStats:
    """Replace the workspace's graph with one of these sources alone."""
    with editing(workspace, fresh=True) as draft:
        draft.sources = {source.origin["name"]: source for source in sources}
        return draft.save()


def dump_path(workspace: Workspace) -> Path | None:
    """The ConceptNet dump that the workspace's graph was built from. It may have moved since."""
    dump = _stored_inputs(workspace)["dump"]
    return Path(dump) if dump else None


def _refuse_if_locked(path: Path) -> None:
    """The other program's log would be replayed into the new file."""
    try:
        attach(path)[0].close()
    except LockedError:
        raise
    except NsqaError:
        path.with_name(f"{path.name}.wal").unlink(missing_ok=True)


def _inputs(origins: list[Origin]) -> Inputs:
    def files(kind: str) -> list[str]:
        return [origin["file"] for origin in origins if origin["kind"] == kind and origin["file"]]

    return Inputs(
        dump=next(iter(files("conceptnet")), None),
        wordnet=next(iter(files("wordnet")), None),
        glossaries=files("glossary"),
        relations=[name for origin in origins for name in origin["further_relations"]],
    )


def _stored_inputs(workspace: Workspace) -> Inputs:
    inputs = _inputs([])
    with suppress(NsqaError, LookupError, TypeError, ValueError):  # the next save mends a summary
        inputs.update(read_json(workspace.graph_summary, dict[str, Inputs]())["inputs"])
    return inputs


def _recall_files(origins: list[Origin], inputs: Inputs) -> None:
    """Format 1 named its files only in the summary."""
    files = {Path(file).name: file for file in inputs["glossaries"]}
    for origin in origins:
        if origin["file"] is None and origin["name"] == "conceptnet":
            origin["file"], origin["further_relations"] = inputs["dump"], inputs["relations"]
        elif origin["file"] is None:
            origin["file"] = (files | {"wordnet": inputs["wordnet"]}).get(origin["name"])
