"""Building a workspace's graph, a source at a time."""

from collections.abc import Sequence
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.kg.sources.source import Source
from nsqa.kg.stats import GraphStats
from nsqa.pipelines.graphs.files import dump_source, table_sources, wordnet_source
from nsqa.pipelines.graphs.store import editing
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace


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


def remove_source(workspace: Workspace, name: str) -> GraphStats:
    """Take one source out of the graph. The edges that it had overruled come back."""
    with editing(workspace) as draft:
        named = [
            known
            for known, (origin, _) in draft.sources.items()
            if name in (f"{origin['kind']}:{known}", Path(known).stem)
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
            name = _place(source, draft.sources)
            draft.sources[name] = source.named(name)
        stats = draft.save()
    if replaced := [name for name in old if draft.sources[name] is not old[name]]:
        notice(f"Replaced {', '.join(replaced)}.")
    if kept := [name for name in old if name not in replaced]:
        notice(f"Kept {', '.join(kept)}.")
    return stats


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
    if name in sources and (other := sources[name].origin["kind"]) != kind:
        raise NsqaError(f"The graph's {name} is a source of another kind ({other}). Give a --name.")
    return name
