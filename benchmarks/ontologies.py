"""`kg add` against loading with rdflib or obonet: python benchmarks/ontologies.py FILE..."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import obonet
import rdflib
from measure import NSQA

from nsqa.files import open_bytes
from nsqa.kg.sources.ontologies.reading import read_ontology

REPEATS = 3
OBONET = "import obonet, sys; obonet.read_obo(sys.argv[1])"
RDFLIB = "import rdflib, sys; rdflib.Graph().parse(sys.argv[1])"


def cpu_seconds(function):
    """The least of several runs, with the processes that they start."""
    times = []
    for _ in range(REPEATS):
        began = sum(os.times()[:4])
        function()
        times.append(sum(os.times()[:4]) - began)
    return min(times)


def command(*words):
    subprocess.run(words, check=True, capture_output=True)


def add(path):
    with TemporaryDirectory() as home:
        command(*NSQA, "--home", home, "kg", "add", path)


def compare(path):
    if path.suffix == ".obo":
        rival, code, load = "obonet", OBONET, obonet.read_obo
    else:
        rival, code, load = "rdflib", RDFLIB, lambda path: rdflib.Graph().parse(path)
    print(f"{path.name}, {path.stat().st_size / 1e6:.1f} MB")
    for name, functions in {
        "reading alone": (lambda: read_ontology(path), lambda: load(path)),
        "whole command": (lambda: add(path), lambda: command(sys.executable, "-c", code, path)),
    }.items():
        ours, theirs = map(cpu_seconds, functions)
        print(f"  {name}: nsqa {ours:.2f} s, {rival} {theirs:.2f} s, {theirs / ours:.1f} x nsqa's")


if __name__ == "__main__":
    for given in map(Path, sys.argv[1:]):
        # Unpacked for both, as rdflib reads no packed file.
        with TemporaryDirectory() as folder, open_bytes(given) as file:
            (plain := Path(folder, given.name.removesuffix(".gz"))).write_bytes(file.read())
            compare(plain)
