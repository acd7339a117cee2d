"""Building a workspace's graph, a source at a time."""

from collections.abc import Sequence
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.kg.sources.source import Source
from nsqa.kg.stats import GraphStats, origin_of, origins_of
from nsqa.pipelines.graphs.files import dump_source, file_sources, table_sources, wordnet_source
from nsqa.pipelines.graphs.store import editing
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace, checked


def build_graph(
    workspace: Workspace,
    dump: Path | None = None,
    wordnet: Path | None = None,
    glossaries: Sequence[Path] = (),
    relations: Sequence[str] = (),
    fresh: bool = False,
) -> GraphStats:
    """Read these sources into the graph. Its other sources stay, unless it is to be `fresh`."""
    if not (dump or wordnet or glossaries):
        raise NsqaError("Name a source: --dump FILE, --wordnet DIR or --glossary FILE.")
    if relations and not dump:
        raise NsqaError("--relation chooses among a dump's rows. Name the dump with --dump FILE.")
    # Glossaries first: a typing slip should show before the long reads.
    sources = [source for path in glossaries for source in table_sources(path)]
    sources += [dump_source(dump, relations)] if dump else []
    sources += [wordnet_source(wordnet)] if wordnet else []
    return _put(workspace, sources, fresh)


def add_source(workspace: Workspace, file: Path, name: str | None = None) -> GraphStats:
    """Add an ontology, a glossary, a dump, WordNet or an export. The other sources stay."""
    name = name and checked(name)
    sources = file_sources(file)
    if name and len(sources) > 1:
        raise NsqaError(f"{file} is an export, whose sources have their names. Leave out --name.")
    return _put(workspace, [source.named(name) for source in sources] if name else sources)


def remove_source(workspace: Workspace, name: str) -> GraphStats:
    """Take one source out of the graph. The edges that it had overruled come back."""
    with editing(workspace) as draft:
        named = [
            known
            for known, (origin, _) in draft.sources.items()
            if name.lower()
            in map(str.lower, (known, f"{origin['kind']}:{known}", Path(known).stem))
        ]
        if name not in draft.sources and len(named) != 1:
            choice = f"Name one of {', '.join(named or draft.sources)}."
            raise NsqaError(
                f"The graph has no source called {name!r}. "
                + (choice if draft.sources else "Run `nsqa kg build --dump FILE`.")
            )
        del draft.sources[name if name in draft.sources else named[0]]
        return draft.save()


def _put(workspace: Workspace, sources: list[Source], fresh: bool = False) -> GraphStats:
    with editing(workspace, fresh) as draft:
        old = draft.sources.copy()
        for source in sources:
            if source.origin["file"] is None and source.origin["name"] in old:
                _refuse_excerpt(workspace, source)
            name = _place(source, draft.sources)
            draft.sources[name] = source.named(name)
        stats = draft.save()
    if replaced := [name for name in old if draft.sources[name] is not old[name]]:
        notice(f"Replaced {', '.join(replaced)}.")
    if kept := [name for name in old if name not in replaced]:
        notice(f"Kept {', '.join(kept)}.")
    return stats


def _refuse_excerpt(workspace: Workspace, exported: Source) -> None:
    """A few rows copied from an export are meant as corrections, not as the whole source."""
    with workspace.graph() as graph:
        sizes = {o["name"]: o["rows"] for o in origins_of(graph.stats["sources"].items())}
    if len(exported.edges) < sizes.get(name := exported.origin["name"], 0):
        raise NsqaError(
            f"The export has only some of the graph's edges from {name}. To correct edges, delete "
            f"its column `source`. To replace {name}, first run `nsqa kg remove {name}`."
        )


def _place(new: Source, sources: dict[str, Source]) -> str:
    """A source's name in the graph. It replaces its namesake, unless that is another's work."""
    name, kind, file = new.origin["name"], new.origin["kind"], new.origin["file"]
    if kind == "glossary" and file and name == Path(file).name:
        for origin, _ in sources.values():
            if origin["file"] == file:
                return origin["name"]
        # Another folder's terms.csv is another glossary, unless it has moved here.
        other = sources[name].origin["file"] if name in sources else None
        if other and Path(other).exists():
            folders = Path(file).parts[1:]
            names = ("/".join(folders[-count:]) for count in range(2, len(folders) + 1))
            return next((name for name in names if name not in sources), f"./{name}")
    # The name of a kind is kept for that kind, so that `kg build` and `kg learn` find it free.
    holder = sources[name].origin["kind"] if name in sources else origin_of(name, 0)["kind"]
    if holder != kind and (name in sources or holder == name):
        raise NsqaError(f"The name {name} belongs to another kind of source. Give another --name.")
    return name
