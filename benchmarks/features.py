"""`features make` against a trained spaCy pipeline with a loop over token pairs.

python benchmarks/features.py SQUAD_DEV.json SPACY_PIPELINE GRAPH.duckdb...
The baseline uses the first graph.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import NSQA, report, run


def baseline(file, pipeline, graph, *excluded):
    import spacy

    from nsqa import Graph

    edges = Graph(graph).edges().to_pydict()
    known = dict(
        zip(zip(edges["head"], edges["tail"], strict=True), edges["relation"], strict=True)
    )
    nlp, matrices = spacy.load(pipeline, exclude=excluded), []
    paragraphs = [p for a in json.loads(Path(file).read_bytes())["data"] for p in a["paragraphs"]]
    questions = nlp.pipe(qa["question"] for p in paragraphs for qa in p["qas"])
    for paragraph, context in zip(
        paragraphs, nlp.pipe(p["context"] for p in paragraphs), strict=True
    ):
        for _, question in zip(paragraph["qas"], questions, strict=False):
            matrices.append(links := [])
            for c in context:
                for q in question:
                    if not (c.is_stop or q.is_stop or c.is_punct or q.is_punct):
                        a, b = c.lemma_.lower(), q.lemma_.lower()
                        if kind := "same" if a == b else known.get((a, b)) or known.get((b, a)):
                            links.append((c.i, q.i, kind))


def ours(file, graph):
    """In a new workspace each time, since shards that exist are only brought up to date."""
    with TemporaryDirectory() as home:
        shutil.copy(graph, Path(home, "graph.duckdb"))
        run(*NSQA, "--home", home, "data", "add", "squad", file, "--split", "dev")
        return run(*NSQA, "--home", home, "features", "make", "--split", "dev")


def main(file, pipeline, *graphs):
    results = [sorted(ours(file, graph) for _ in range(3))[1] for graph in graphs]
    for graph, result in zip(graphs, results, strict=True):
        report(f"nsqa, graph of {Path(graph).parent.name}", *result)
    with TemporaryDirectory() as folder:
        tenfold = Path(folder, "tenfold.json")
        tenfold.write_text(json.dumps({"data": json.loads(Path(file).read_bytes())["data"] * 10}))
        report("nsqa, ten times the input", *ours(tenfold, graphs[0]), results[0][0])
    usual = (sys.executable, __file__, "--baseline", file, pipeline, graphs[0])
    report("spaCy and a loop", *run(*usual), results[0][0])
    report("the same without parser and entities", *run(*usual, "parser", "ner"), results[0][0])


if __name__ == "__main__":
    baseline(*sys.argv[2:]) if sys.argv[1] == "--baseline" else main(*sys.argv[1:])
