"""Links on word pieces against links on words: python benchmarks/pieces.py DATASET SPLIT TOKENISER

And `features make` after one new glossary row against making the train split anew, in a copy of
the workspace: python benchmarks/pieces.py DATASET ROW...
"""

import shutil
import sys
import time
from itertools import batched, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from fastapi.testclient import TestClient
from measure import NSQA, run
from torch.utils.data import DataLoader

from nsqa import PieceCollator, ShardDataset, Workspace, piece_links
from nsqa.pipelines.datasets.store import Split
from nsqa.pipelines.features.rows import ShardMaker
from nsqa.pipelines.features.schema import Job, ShardInputs
from nsqa.pipelines.serving.app import make_app
from nsqa.pipelines.serving.service import Service

PAIRS, BATCH = 1500, 16


def seconds(work):
    """CPU time, the least of three; the first also fills the caches."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def pieces(dataset, split, name):
    service = Service(workspace := Workspace(), tokenizer=name)
    matcher, tokenizer = workspace.matcher(), service.tokenizer
    client = TestClient(make_app(service), "http://localhost")
    rows = ShardDataset(workspace.features(dataset, split))
    pairs = [{key: row[key] for key in ("context", "question")} for row in islice(rows, PAIRS)]

    def load(collate):
        for _ in islice(DataLoader(rows, BATCH, collate_fn=collate), PAIRS // BATCH):
            pass

    table = pa.concat_tables(Split(workspace, dataset, split).groups()).slice(0, PAIRS)

    def make():
        maker.make(Job(table))

    def post(query):
        for batch in batched(pairs, 128, strict=False):
            client.post(f"/v1/relations{query}", json={"batch": batch}).raise_for_status()

    maker = ShardMaker(ShardInputs(matcher.index, "", None, 0, None))
    collator = PieceCollator(tokenizer)
    ways = {
        "shards, loading alone": (lambda: load(None), lambda: load(collator)),
        "shards, making and loading": (
            lambda: (make(), load(None)),
            lambda: (make(), load(collator)),
        ),
        "Python": (
            lambda: [matcher.relate(**pair) for pair in pairs],
            lambda: [piece_links(matcher, tokenizer, **pair) for pair in pairs],
        ),
        "HTTP": (lambda: post(""), lambda: post("?pieces=true")),
    }
    alone = seconds(lambda: [tokenizer(pair["question"], pair["context"]) for pair in pairs])
    print(f"the tokeniser alone: {1000 * alone / len(pairs):.2f} ms a pair")
    for way, works in ways.items():
        words, cut = (1000 * seconds(work) / len(pairs) for work in works)
        print(f"{way}: words {words:.2f} ms, pieces {cut:.2f} ms, {cut / words:.2f} x")


def update(dataset, *rows):
    with TemporaryDirectory() as folder:
        left_out = shutil.ignore_patterns("features", "runs", "retrain", "cache")
        home = shutil.copytree(Workspace().home, Path(folder, "home"), ignore=left_out)
        make = (*NSQA, "--home", home, "features", "make", "--dataset", dataset, "--split", "train")
        anew, _ = run(*make)
        for number, row in enumerate(rows):
            (glossary := Path(folder, f"row-{number}.csv")).write_text(row)
            run(*NSQA, "--home", home, "kg", "add", glossary)
            taken, _ = run(*make)
            print(f"{row}: {taken:.1f} s against {anew:.1f} s anew, {anew / taken:.1f} x")


if __name__ == "__main__":
    (update if "," in sys.argv[2] else pieces)(*sys.argv[1:])
