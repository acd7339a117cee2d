"""A large train split with its variants: made anew, updated, and made by an earlier nsqa.

python benchmarks/variants.py SQUAD_TRAIN.json DUMP COPIES [FOLDER_WITH_EARLIER_NSQA]
The input is that of commands.py.
"""

import json
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import write_inputs
from measure import NSQA, run, watch

MAKE = ("features", "make", "--split", "train")


def make(name, *nsqa):
    seconds, megabytes, cpu = watch(*nsqa, *MAKE)
    print(f"{name:28} {seconds:6.1f} s {cpu:6.1f} CPU s {megabytes:5.0f} MB", flush=True)
    return seconds


def from_scratch(name, *nsqa):
    run(*nsqa, "kg", "build", "--dump", "dump.csv.gz")
    run(*nsqa, "data", "add", "squad", "train.json")
    run(*nsqa, "data", "vectors", "vectors.txt")
    return make(name, *nsqa)


def main(file, dump, copies, earlier=None):
    articles = [article["paragraphs"] for article in json.loads(Path(file).read_bytes())["data"]]
    dump, earlier = Path(dump).resolve(), earlier and Path(earlier).resolve()
    with TemporaryDirectory() as folder, chdir(folder):
        write_inputs(articles, dump, int(copies))
        nsqa = (*NSQA, "--home", "now")
        anew = from_scratch("Anew", *nsqa)
        # A row of two rare terms, then one with a word that many questions have.
        for number, row in enumerate(("sonar,synonym,asdic", "city,synonym,conurbation")):
            Path(f"{number}.csv").write_text(f"head,relation,tail\n{row}\n")
            run(*nsqa, "kg", "add", f"{number}.csv")
            print(f"  {anew / make(row, *nsqa):.1f} times as fast as anew")
        if earlier:
            old = ("env", f"PYTHONPATH={earlier}", *NSQA, "--home", "earlier")
            print(f"  {from_scratch('The earlier nsqa', *old) / anew:.1f} times nsqa's time")


if __name__ == "__main__":
    main(*sys.argv[1:])
