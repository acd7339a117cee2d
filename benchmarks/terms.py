"""What is learnt from papers: python benchmarks/terms.py AB3P.jsonl [PAPER...]

Scores the abbreviations, and prints a seeded sample of the papers' is-a edges to be labelled.
"""

import json
import sys
import time
from pathlib import Path
from random import Random
from statistics import median

from nsqa.kg.sources.papers import learnt_edges
from nsqa.kg.text.abbreviations import abbreviations
from nsqa.pipelines.documents.library import read_paper
from nsqa.pipelines.graphs.learn import prose

SAMPLE = 200


def score(name, records):
    right = found = labelled = present = 0
    for record in records:
        text = record["text"]
        gold = {(short.strip(), long.strip()) for short, long in record["pairs"]}
        ours = {(pair.short, pair.long) for pair in abbreviations(text)}
        right, found, labelled = right + len(gold & ours), found + len(ours), labelled + len(gold)
        present += sum(short in text and long in text for short, long in gold)
    print(
        f"{name:5} precision {right / found:.1%}, recall {right / present:.1%} of the {present} "
        f"pairs that stand in the text, {right / labelled:.1%} of all {labelled}"
    )


def learn(paths):
    papers, reading, learning = [], [], []
    for path in paths:
        began = time.process_time()
        paper = read_paper(path)
        reading.append(time.process_time() - began)
        began = time.process_time()
        papers.append(learnt_edges(prose(paper)))
        learning.append(time.process_time() - began)
    for relation in ("abbreviation", "is_a"):
        counts = [sum(edge.relation == relation for edge in edges) for edges in papers]
        print(f"{relation}: {sum(counts)} edges, median {median(counts)} a paper")
    print(
        f"Median: {median(learning) * 1000:.0f} ms to learn, {median(reading) * 1000:.0f} to read"
    )
    return [edge for edges in papers for edge in edges if edge.relation == "is_a"]


if __name__ == "__main__":
    labels, *paths = sys.argv[1:]
    records = list(map(json.loads, Path(labels).read_text("utf-8").splitlines()))
    for name, part in {"even": records[::2], "odd": records[1::2], "all": records}.items():
        score(name, part)
    edges = learn(sorted(paths)) if paths else []
    for number, edge in enumerate(Random(0).sample(edges, min(SAMPLE, len(edges))), 1):
        print(number, edge.head, edge.tail, edge.sentence, sep="\t")
