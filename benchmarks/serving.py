"""The service under load, on loopback: python benchmarks/serving.py DATASET SPLIT [REQUESTS]

First, answers a second for one client and for many, in turns. Then a mix of all routes, in which
every request has words that no earlier one had, so a store of strings that grows would show.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from threading import local

import numpy as np
import psutil
import pyarrow.parquet as pq
from measure import NSQA, timed

from nsqa import Workspace

CLIENTS, ROUNDS, BATCH, QUESTIONS = 32, 5, 128, 64
MIX = {"relations": 70, "batch": 5, "lookup": 10, "path": 5, "health": 5, "answers": 5}


def request(number, pairs):
    draw = random.Random(number)
    fresh = " ".join("".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=9)) for _ in range(20))
    pair = draw.choice(pairs)
    pair = pair | {"context": f"{pair['context']} {fresh}"}
    (kind,) = draw.choices(list(MIX), MIX.values())
    return kind, *{
        "relations": ("relations", pair),
        "batch": ("relations", {"batch": [pair, *draw.sample(pairs, 7)]}),
        "lookup": (f"lookup?term={draw.choice(['network', 'model', fresh[:9]])}", None),
        "path": ("path?start=dog&end=car", None),
        "health": ("health", None),
        "answers": ("answers", {"text": pair["context"], "question": pair["question"]}),
    }[kind]


def caller(port, errors):
    """A function that calls the service, on a kept connection for each thread."""
    own = local()

    def call(path, body):
        own.connection = getattr(own, "connection", None) or HTTPConnection("127.0.0.1", port)
        method, headers = "POST" if body else "GET", {"Content-Type": "application/json"}
        own.connection.request(method, f"/v1/{path}", body and json.dumps(body).encode(), headers)
        reply = own.connection.getresponse()
        reply.read()
        errors.extend([reply.status] * (reply.status != 200))

    return call


def answering(port, pairs):
    """Both sides get the same questions, after a round that fills the caches."""
    call = caller(port, errors := [])
    asked = [
        {"text": pair["context"], "question": pair["question"]}
        for pair in random.Random(0).sample(pairs, QUESTIONS)
    ]

    def rate(count):
        with ThreadPoolExecutor(count) as clients:
            return QUESTIONS / timed(list, clients.map(partial(call, "answers"), asked))[0]

    rate(CLIENTS)
    for _ in range(3):
        one, many = rate(1), rate(CLIENTS)
        print(f"answers/s: {one:.1f} for one client, {many:.1f} for {CLIENTS},", end=" ")
        print(f"{many / one:.2f} times as many, {len(errors)} errors", flush=True)


def mixing(server, port, pairs, count):
    errors, latencies = [], defaultdict(list)

    def client(number):
        kind, path, body = request(number, pairs)
        latencies[kind].append(timed(call, path, body)[0])

    with ThreadPoolExecutor(CLIENTS) as clients:
        for numbers in np.array_split(range(count), ROUNDS):
            call = caller(port, errors)  # the service closes a connection that is idle
            seconds, _ = timed(list, clients.map(client, numbers.tolist()))
            print(f"{numbers[-1] + 1:,} requests, {len(numbers) / seconds:.0f}/s,", end=" ")
            print(f"{len(errors)} errors, {server.memory_info().rss / 1e6:.0f} MB", flush=True)
    for kind, seconds in latencies.items():
        print(
            "{}: median {:.0f} ms, 99th percentile {:.0f} ms".format(
                kind, *1000 * np.percentile(seconds, (50, 99))
            )
        )

    matcher = Workspace().matcher()
    batches = [pairs[at : at + BATCH] for at in range(0, len(pairs), BATCH)]
    for _ in range(2):  # the first round fills both sides' caches
        direct = sum(timed(lambda b: [matcher.relate(**pair) for pair in b], b)[0] for b in batches)
        call = caller(port, errors)
        served = sum(timed(call, "relations", {"batch": batch})[0] for batch in batches)
    alone = np.median([timed(call, "relations", pair)[0] for pair in pairs[:300]])
    print(f"pairs/s: {len(pairs) / direct:.0f} in process, {len(pairs) / served:.0f} over HTTP")
    print(f"one client: {1000 * alone:.1f} ms")


def main(dataset, split, count="20000"):
    file = Workspace().split_file(dataset, split)
    pairs = pq.read_table(file, columns=["context", "question"]).to_pylist()
    server = psutil.Popen((*NSQA, "serve", "--port", "0"), stderr=subprocess.PIPE, text=True)
    try:
        address = next(line.split()[2] for line in server.stderr if line.startswith("Serving on"))
        answering(port := int(address.rpartition(":")[2]), pairs)
        if int(count):
            mixing(server, port, pairs, int(count))
    finally:
        server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
