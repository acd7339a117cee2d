"""The whole `nsqa ask` on one paper and on a library, and against release 0.1.0.

    python benchmarks/library.py PAPER.pdf QASPER.jsonl FOLDER [--sizes 1000 10000] [--old SITE]

The library's papers are made in FOLDER from the evidence paragraphs of QASPER.jsonl, 40 at random
for each, and with words of its own. SITE is where `pip install --target` put the older release.
Its workspace is FOLDER/old: if yours has a graph, have that release build the same one there.
"""

import argparse
import json
import random
import shutil
import time
from pathlib import Path
from statistics import median

from measure import NSQA, report, run, timed

from nsqa.pipelines.documents.files import CLOCK_TICK

QUESTION = "What baselines did they compare with?"
SECTIONS = "Introduction", "Data", "Method", "Experiments", "Results"


def write_paper(folder, number, paragraphs):
    draw = random.Random(number)
    text = f"# Paper {number}\n\n"
    for section in SECTIONS:
        names = ", ".join("".join(draw.choices("abcdefghijklmnop", k=8)) for _ in range(10))
        text += "\n\n".join([f"## {section}", *draw.sample(paragraphs, 8), f"See {names}.\n\n"])
    (folder / f"{number:05}.md").write_text(text)


def compare(commands, repeats):
    """They take turns, so that a busy machine slows all alike. The first is the measure."""
    rounds = [[run(*command) for command in commands.values()] for _ in range(repeats + 1)][1:]
    medians = [[*map(median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)]
    for name, (seconds, megabytes) in zip(commands, medians, strict=True):
        report(name, seconds, megabytes, medians[0][0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in "paper", "qasper", "folder":
        parser.add_argument(name, type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000])
    parser.add_argument("--old", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    rows = map(json.loads, options.qasper.read_text().splitlines())
    paragraphs = sorted({text for row in rows for text in row["evidence"] if len(text) > 200})

    ask = (*NSQA, "ask", QUESTION)
    commands = {"one paper": (*ask, options.paper)}
    if options.old:  # with a workspace of its own, since it cannot open a newer graph
        old = "env", f"PYTHONPATH={options.old}", f"NSQA_HOME={options.folder / 'old'}"
        commands["one paper, release 0.1.0"] = (*old, *ask, options.paper)
    for size in options.sizes:
        folder = options.folder / str(size)
        if not folder.exists():
            folder.mkdir(parents=True)
            shutil.copy(options.paper, folder)
            for number in range(1, size):
                write_paper(folder, number, paragraphs)
            time.sleep(CLOCK_TICK)
            report(f"{size:,} papers, the first time", *run(*ask, folder))
        write_paper(folder, size - 1, paragraphs[random.randrange(100) :])
        time.sleep(CLOCK_TICK)
        report(f"{size:,} papers, one of them changed", *run(*ask, folder))
        commands[f"{size:,} papers"] = (*ask, folder)
    compare(commands, options.repeats)

    from nsqa import Papers

    for name, command in commands.items():
        if command[0] != "env":
            papers = Papers(command[-1])
            times = [timed(papers.updated)[0] for _ in range(3)]
            print(f"{name}: looking for changed files takes {median(times):.3f} s")


if __name__ == "__main__":
    main()
