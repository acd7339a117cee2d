"""`kg build` against a Python loop and DuckDB's scan: python benchmarks/graph.py DUMP.csv.gz"""

import sys
from tempfile import TemporaryDirectory

from measure import NSQA, report, run

from nsqa.kg.sources.conceptnet import DEFAULT_RELATIONS

WANTED = tuple(f"/r/{name}" for name in DEFAULT_RELATIONS)
LOOP = f"""
import gzip, json, sys
edges, wanted = [], set({WANTED})
for line in gzip.open(sys.argv[1], "rt", encoding="utf-8", newline="\\n"):
    _, relation, head, tail, details = line.split("\\t")
    if relation in wanted and head.startswith("/c/en/") and tail.startswith("/c/en/"):
        edges.append((head, relation, tail, json.loads(details)["weight"]))
"""
SCAN = f"""
import duckdb, sys
duckdb.execute('''
    CREATE TABLE edges AS SELECT r, h, t, j FROM read_csv(?, delim = '\\t', quote = '', escape = '',
        header = false, auto_detect = false,
        columns = {{a: 'TEXT', r: 'TEXT', h: 'TEXT', t: 'TEXT', j: 'TEXT'}})
    WHERE r IN {WANTED} AND h LIKE '/c/en/%' AND t LIKE '/c/en/%'
''', sys.argv[1:])
"""
INFLATE = """
import isal.igzip, sys
file, buffer = isal.igzip.open(sys.argv[1]), bytearray(1 << 21)
while file.readinto(buffer): pass
"""

if __name__ == "__main__":
    (dump,) = sys.argv[1:]
    with TemporaryDirectory() as home:
        ours = run(*NSQA, "--home", home, "kg", "build", "--fresh", "--dump", dump, repeats=3)
        report("nsqa kg build", *ours)
        report("nsqa kg lookup", *run(*NSQA, "--home", home, "kg", "lookup", "networks", repeats=5))
    for name, code in {"Unpacking alone": INFLATE, "DuckDB scan": SCAN, "gzip loop": LOOP}.items():
        report(name, *run(sys.executable, "-c", code, dump), ours[0])
