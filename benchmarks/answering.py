"""A run against DistilBERT on a split: python benchmarks/answering.py DATASET SPLIT [RUN]

Both read the shards through the same windows, batches and span search. DistilBERT gets a sample.
"""

import sys

from measure import timed

from nsqa import Workspace
from nsqa.model.readers.search import find_replies
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.readers.choice import DISTILBERT
from nsqa.pipelines.readers.loading import pretrained_reader, trained_reader
from nsqa.pipelines.workspace.runs import Run


def main(dataset, split, run=None):
    workspace = Workspace()
    rows = [row for group in Shards.of(workspace, dataset, split) for row in group]
    readers = trained_reader(Run.trained(workspace, run)), pretrained_reader(DISTILBERT)
    rates = []
    for reader, asked in zip(readers, (rows, rows[:: -(-len(rows) // 60)]), strict=True):
        find_replies(reader, asked[:4])
        rates.append(len(asked) / timed(find_replies, reader, asked)[0])
        print(f"{reader.name}: {rates[-1]:.1f} questions/s")
    print(f"{rates[0] / rates[1]:.0f} x")


if __name__ == "__main__":
    main(*sys.argv[1:])
