"""Every command, on an input and on ten times as much, to show that none grows faster than its job.

python benchmarks/commands.py SQUAD_TRAIN.json SMALL_DUMP LARGE_DUMP
A tenth of the articles are the dev split. Each article is also a paper, and the vectors are random.
"""

import json
import re
import sys
from contextlib import chdir
from pathlib import Path
from shlex import split
from tempfile import TemporaryDirectory

import numpy as np
from measure import NSQA, run

WORDS = 40_000
QUESTION = "When was the university founded?"
COMMANDS = f"""
    kg build --dump dump.csv.gz
    kg stats
    kg lookup networks
    kg path dog car
    kg export edges.parquet
    kg export edges.graphml
    data add squad train.json
    data add squad dev.json
    data vectors vectors.txt
    data list
    features show --context "A fast car." --question "What is quick?"
    features make --split dev
    features make --split train
    train --epochs 1
    eval --split dev --predictions answers.json
    score dev.json answers.json
    ask "{QUESTION}" papers
    ask "{QUESTION}" papers --top 3
    ask "{QUESTION}" papers --run run-001
"""


def write_inputs(articles, dump, copies):
    """Each copy's contexts end differently, so no cache or leak filter takes it for another."""
    Path("dump.csv.gz").symlink_to(dump)
    Path("papers").mkdir()
    splits = {"train": [], "dev": []}
    for copy in range(copies):
        for number, article in enumerate(articles):
            paragraphs = [p | {"context": f"{p['context']} Copy {copy}."} for p in article]
            splits["train" if number % 10 else "dev"].append({"paragraphs": paragraphs})
            text = "\n\n".join(paragraph["context"] for paragraph in paragraphs)
            Path(f"papers/{copy}-{number}.txt").write_text(text, encoding="utf-8")
    for name, data in splits.items():
        Path(f"{name}.json").write_text(json.dumps({"data": data}))

    words = sorted(set(re.findall(r"[A-Za-z]+", json.dumps(articles))))[:WORDS]
    words += [f"word{n}" for n in range(len(words), WORDS * copies)]
    table = np.random.default_rng(0).normal(size=(997, 300))
    rows = [" ".join(f"{value:.5f}" for value in row) for row in table]
    with Path("vectors.txt").open("w") as file:
        file.writelines(f"{word} {rows[n % len(rows)]}\n" for n, word in enumerate(words))


def main(file, *dumps):
    articles = [article["paragraphs"] for article in json.loads(Path(file).read_bytes())["data"]]
    results = {command.strip(): [] for command in COMMANDS.strip().splitlines()}
    for dump, copies in zip([Path(dump).resolve() for dump in dumps], (1, 10), strict=True):
        with TemporaryDirectory() as folder, chdir(folder):
            write_inputs(articles, dump, copies)
            for command, measured in results.items():
                measured.append(run(*NSQA, "--home", "data", *split(command)))
    for command, (small, large) in results.items():
        figures = "; ".join(f"{s:6.1f} s {mb:5.0f} MB" for s, mb in (small, large))
        print(f"{command[:60]:60} {figures}; {large[0] / small[0]:4.1f} x")


if __name__ == "__main__":
    main(*sys.argv[1:])
