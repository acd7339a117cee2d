from collections import Counter
from random import Random

import numpy as np
import pytest

from nsqa.kg import index as indexing
from nsqa.kg import reach
from nsqa.kg.index import Edges, Index
from nsqa.kg.relations import CODES

SIZE, MOST, HUB = 40, 6, 9


def random_edges(seed):
    random = Random(seed)
    pairs = sorted({tuple(sorted(random.sample(range(SIZE - 1), 2))) for _ in range(110)})
    kinds = [CODES["synonym"]] * 4 + [CODES["distinct"]]
    return [(a, random.choice(kinds), b, random.randint(1, 256) / 256) for a, b in pairs]


def by_loops(edges, blocks, term):
    both = edges + [(b, code, a, weight) for a, code, b, weight in edges]
    degree = Counter(a for a, *_ in both)
    direct = {(b, code): weight for a, code, b, weight in both if a == term}
    barred = {term, *(b for b, _ in direct), *(b for pair in blocks if term in pair for b in pair)}
    totals = Counter()
    for (middle, first), weight in direct.items():
        for a, second, end, further in both:
            is_path = a == middle and CODES["distinct"] not in (first, second)
            if is_path and degree[middle] <= HUB and end not in barred:
                totals[end] += weight * further / degree[middle] ** 0.5
    return direct | {(end, CODES["indirect"]): min(w, 1) for end, w in totals.most_common(MOST)}


@pytest.mark.parametrize("remembered", [0, 50, 10_000])
@pytest.mark.parametrize("seed", range(3))
def test_neighbours_are_those_of_plain_loops_whatever_is_remembered(monkeypatch, seed, remembered):
    monkeypatch.setattr(indexing, "INDIRECT_PER_TERM", MOST)
    monkeypatch.setattr(indexing, "HUB_DEGREE", HUB)
    monkeypatch.setattr(reach, "BATCH", 4)
    monkeypatch.setattr(reach, "MOST_REMEMBERED", remembered)
    edges, blocks, random = random_edges(seed), [(0, n) for n in range(1, 20)], Random(seed)
    heads, codes, tails, weights = map(np.array, zip(*edges, strict=True))
    none = np.zeros(len(edges), bool)
    columns = Edges(heads, codes, tails, weights.astype("f"), none, none, none, none)
    reaching = reach.Reach(Index(list(map(str, range(SIZE))), columns, blocks=blocks))
    for _ in range(10):
        terms = [0, *random.sample(range(1, SIZE), random.randint(0, 12))]
        owners, found = reaching.of(terms)
        for at, term in enumerate(terms):
            others, codes, weights = (column[owners == at].tolist() for column in found)
            own = dict(zip(zip(others, codes, strict=True), weights, strict=True))
            assert own == pytest.approx(by_loops(edges, blocks, term))
