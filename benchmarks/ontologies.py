"""`kg add` against loading with rdflib or obonet: python benchmarks/ontologies.py FILE..."""

import gzip
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import obonet
import rdflib
from measure import NSQA, report, run

from nsqa.kg.sources.ontologies.reading import read_ontology

REPEATS = 5
OBONET = "import obonet, sys; obonet.read_obo(sys.argv[1])"
RDFLIB = "import rdflib, sys; rdflib.Graph().parse(sys.argv[1])"


def least_time(function, path):
    """In CPU seconds, and without the imports."""
    times = []
    for _ in range(REPEATS):
        began = time.process_time()
        function(path)
        times.append(time.process_time() - began)
    return min(times)


def compare(path, folder):
    # Unpacked for both, as rdflib reads no packed file.
    plain = folder / path.name.removesuffix(".gz")
    plain.write_bytes((gzip.open if path.suffix == ".gz" else open)(path, "rb").read())
    if plain.suffix == ".obo":
        rival, code, load = "obonet", OBONET, obonet.read_obo
    else:
        rival, code, load = "rdflib", RDFLIB, lambda path: rdflib.Graph().parse(path)
    ours, theirs = least_time(read_ontology, plain), least_time(load, plain)
    print(f"{plain.name}: read in {ours:.2f} s; {rival} takes {theirs / ours:.1f} times as long")
    seconds, megabytes = run(*NSQA, "--home", folder / "home", "kg", "add", plain, repeats=REPEATS)
    report("  nsqa kg add", seconds, megabytes)
    report(f"  {rival}", *run(sys.executable, "-c", code, plain, repeats=REPEATS), seconds)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        with TemporaryDirectory() as folder:
            compare(Path(name), Path(folder))
