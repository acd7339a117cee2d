"""Reports on data sets, vectors, shards and the workspace."""

from typing import TYPE_CHECKING, Any

from nsqa.pipelines.reports.graph import graph
from nsqa.pipelines.reports.layout import Lines, table
from nsqa.pipelines.reports.runs import run
from nsqa.pipelines.terminal import counted
from nsqa.pipelines.workspace.manifests import ShardsManifest, SplitManifest, VectorsManifest

if TYPE_CHECKING:
    from nsqa.pipelines.contents import Contents

IDS_SHOWN = 3


def splits(result: dict[str, SplitManifest]) -> Lines:
    """Each imported split, with the rows that were left out or needed care."""
    for split, about in result.items():
        yield f"{split}: {about['questions']:,} questions"
        for title, reasons in (("left out", about["left_out"]), ("kept", about["remarks"])):
            for reason, ids in reasons.items():
                more = ", ...; --json lists all" if len(ids) > IDS_SHOWN else ""
                yield f"  {title}, {reason}: {len(ids):,} ({', '.join(ids[:IDS_SHOWN])}{more})"


def vectors(result: VectorsManifest) -> Lines:
    """The table's size and source."""
    yield f"{result['words']:,} word vectors of size {result['size']}, from {result['source']}"


def fetched(result: Any) -> Lines:
    """The report of whichever import followed the download."""
    if "edges" in result:
        return graph(result)
    return vectors(result) if "words" in result else splits(result)


def shards(result: ShardsManifest | list[ShardsManifest]) -> Lines:
    """Each split's size, and how well the graph covers its questions."""
    for about in result if isinstance(result, list) else [result]:
        variants = f", each in {about['variants']} variants too" if about["variants"] else ""
        yield f"{about['dataset']}/{about['split']}: {about['questions']:,} questions{variants}"
        if "changed" in about:
            yield f"Brought up to date with the graph: {about['changed']:,} questions changed"
        if about["left_out"]:
            yield f"Left out: {counted(about['left_out'])}"
        links = about["links_per_question"].items()
        yield "Links per question: " + ", ".join(f"{name} {count:.2f}" for name, count in links)
        yield f"Commonest question words with no link: {counted(about['unlinked_words']) or 'none'}"


def contents(result: "Contents") -> Lines:
    """A line for each part of the workspace."""
    about = result["graph"]
    size = about and "{edges:,} edges between {terms:,} terms ({fingerprint})".format_map(about)
    yield f"Workspace: {result['home']}"
    yield f"Graph: {size or 'none'}"
    for file in result["edited"]:
        yield f"  {file} was edited after the graph read it. Run `nsqa kg add` on it."
    yield f"Vectors: {next(vectors(result['vectors'])) if result['vectors'] else 'none'}"
    yield "Data:" if result["splits"] else "Data: none"
    yield from table(
        ("", s["dataset"], s["split"], f"{s['questions']:,} questions", f"shards: {s['shards']}")
        for s in result["splits"]
    )
    yield "Runs:" if result["runs"] else "Runs: none"
    for entry in result["runs"]:
        marks = ", default" * entry["default"] + ", unfinished" * (not entry["finished"])
        yield f"  {next(run(entry))}{marks}"
    yield from (f"Unreadable: {message}" for message in result["damaged"])
