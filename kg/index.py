"""The graph in memory: each term's neighbours as slices of flat arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from nsqa.kg.edges import Evidence, Step, spelt
from nsqa.kg.relations import CODES, INVERSE, RELATIONS

type Array = NDArray[Any]

# Both bounds keep the number of indirect links steady as the graph gets denser.
INDIRECT_PER_TERM = 200
HUB_DEGREE = 300

INVERSE_CODE = np.arange(len(RELATIONS), dtype=np.int8)
for _name, _inverse in INVERSE.items():
    INVERSE_CODE[[CODES[_name], CODES[_inverse]]] = CODES[_inverse], CODES[_name]


class Edges(NamedTuple):
    """The graph's edges, an array for each field. Texts and evidence are given by number."""

    heads: Array
    codes: Array
    tails: Array
    weights: Array
    evidence: Array
    private: Array  # whether it rests on one paper's own abbreviation
    head_spellings: Array
    tail_spellings: Array


class Neighbours(NamedTuple):
    """Each entry reads "terms[i] codes[i] the term asked about"."""

    terms: Array
    codes: Array
    weights: Array


class Index:
    """Terms by number, with their edges. No indirect link joins a pair that a user has blocked."""

    def __init__(
        self,
        terms: list[str],
        edges: Edges,
        evidence: Sequence[Evidence] = (),
        blocks: Sequence[tuple[int, int]] = (),
        spellings: Sequence[object] = (),
    ) -> None:
        self.spellings = spellings  # left in Arrow, since few are ever shown
        self.terms, self.edges, self.evidence, self.blocks = terms, edges, evidence, blocks
        self.ids = dict(zip(terms, range(len(terms)), strict=True))
        self.blocked: dict[int, list[int]] = {}
        for head, tail in blocks:
            self.blocked.setdefault(head, []).append(tail)
            self.blocked.setdefault(tail, []).append(head)
        private = np.union1d(edges.heads[edges.private], edges.tails[edges.private])
        self.private_terms = {terms[term] for term in private.tolist()}
        owners = np.concatenate((edges.tails, edges.heads))
        _, order = _sorted(owners)
        self._all = Neighbours(
            np.concatenate((edges.heads, edges.tails))[order],
            np.concatenate((edges.codes, INVERSE_CODE[edges.codes]))[order],
            np.concatenate((edges.weights, edges.weights))[order],
        )
        self._order = order.astype(np.int32)
        self._degrees = np.bincount(owners, minlength=len(terms))
        self._starts = np.cumsum(self._degrees) - self._degrees

    @classmethod
    def empty(cls) -> Index:
        """A graph without terms."""
        none = np.empty(0, np.int32)
        return cls([], Edges(none, none, none, none, none, none.astype(bool), none, none))

    def public(self) -> Index:
        """The graph without the edges that rest on one paper's own abbreviation."""
        edges = Edges(*(column[~self.edges.private] for column in self.edges))
        return Index(self.terms, edges, self.evidence, self.blocks, self.spellings)

    def direct(self, term: int) -> Neighbours:
        """The term's own edges."""
        start = self._starts[term]
        span = slice(start, start + self._degrees[term])
        return Neighbours(self._all.terms[span], self._all.codes[span], self._all.weights[span])

    def step(self, head: int, tail: int, codes: Sequence[int] = range(len(RELATIONS))) -> Step:
        """The strongest edge of these types between two terms that have one."""
        direct = self.direct(tail)
        best = (direct.weights * ((direct.terms == head) & np.isin(direct.codes, codes))).argmax()
        edge = self._order[self._starts[tail] + best] % len(self.edges.heads)
        relation, weight = RELATIONS[direct.codes[best]], round(direct.weights.item(best), 4)
        found = {"head": self.terms[head], "relation": relation, "tail": self.terms[tail]}
        step = found | {"weight": weight} | self.evidence[self.edges.evidence[edge]]
        numbers = self.edges.head_spellings.item(edge), self.edges.tail_spellings.item(edge)
        ends = ("head", "tail") if self.edges.heads[edge] == head else ("tail", "head")
        for end, number in zip(ends, numbers, strict=True):
            step |= spelt(f"{end}_spelling", str(self.spellings[number]), found[end])
        return cast(Step, step)

    def middle(self, head: int, tail: int) -> int:
        """The term through which the strongest path of an indirect link runs."""
        left, right = (self._usable(self.direct(term)) for term in (head, tail))
        first = dict(sorted(zip(left.terms.tolist(), left.weights.tolist(), strict=True)))
        paths = (
            (first.get(term, 0) * weight / self._degrees[term] ** 0.5, term)
            for term, weight in zip(right.terms.tolist(), right.weights.tolist(), strict=True)
        )
        return int(max(paths)[1])

    def neighbours(self, terms: Array) -> tuple[Array, Neighbours]:
        """How many each term has; and its own edges, then what it best reaches in two steps."""
        edges = spans(self._starts[terms], self._degrees[terms])
        owners = np.arange(len(terms)).repeat(self._degrees[terms])
        direct = Neighbours(*(column[edges] for column in self._all))
        reachers, indirect = self._indirect(terms, owners, direct)
        owners, order = _sorted(np.concatenate((owners, reachers)))
        columns = (np.concatenate(pair)[order] for pair in zip(direct, indirect, strict=True))
        return np.bincount(owners, minlength=len(terms)), Neighbours(*columns)

    def _leads_on(self, direct: Neighbours) -> Array:
        """Which edges can begin an indirect link."""
        return np.logical_and(
            direct.codes != CODES["distinct"], self._degrees[direct.terms] <= HUB_DEGREE
        )

    def _usable(self, direct: Neighbours) -> Neighbours:
        return Neighbours(*(column[self._leads_on(direct)] for column in direct))

    def _indirect(
        self, terms: Array, owners: Array, direct: Neighbours
    ) -> tuple[Array, Neighbours]:
        """A path weighs its edges' product, less through a busy term. Paths add up, to 1."""
        usable, size = self._leads_on(direct), len(self.terms)
        middles = direct.terms[usable]
        degrees = self._degrees[middles]
        edges = spans(self._starts[middles], degrees)
        paths = (direct.weights[usable] / np.sqrt(degrees)).repeat(degrees)
        paths *= self._all.weights[edges] * (self._all.codes[edges] != CODES["distinct"])

        # The term itself, and those that it is joined to or blocked from, get an endless penalty.
        barred = [
            at * size + other
            for at, term in enumerate(terms.tolist())
            for other in (term, *self.blocked.get(term, ()))
        ]
        near = np.concatenate((owners * size + direct.terms, barred))
        far = (owners[usable] * size).repeat(degrees) + self._all.terms[edges]
        pairs, order = _sorted(np.concatenate((near, far)))
        paths = np.concatenate((np.full(len(near), -np.inf), paths))[order]
        is_first = np.concatenate(((True,), pairs[1:] != pairs[:-1]))
        totals = np.bincount(is_first.cumsum(), paths)[1:]
        (reachers, ends), totals = np.divmod(pairs[is_first][totals > 0], size), totals[totals > 0]
        best = _strongest(np.bincount(reachers), totals)
        codes = np.full(len(best), CODES["indirect"], np.int8)
        return reachers[best], Neighbours(
            ends[best], codes, np.minimum(totals[best], 1).astype("f")
        )


def _strongest(counts: Array, totals: Array) -> Array:
    """The places of each term's indirect neighbours: all, or the strongest, in that order."""
    starts, kept = counts.cumsum() - counts, np.minimum(counts, INDIRECT_PER_TERM)
    best, ends = spans(starts, kept), kept.cumsum()
    for term in np.flatnonzero(counts > kept).tolist():
        own = totals[starts[term] : starts[term] + counts[term]]
        # Partitioning first leaves little to sort.
        (top,) = (own >= np.partition(own, -INDIRECT_PER_TERM)[-INDIRECT_PER_TERM]).nonzero()
        top = top[(-own[top]).argsort(kind="stable")[:INDIRECT_PER_TERM]]
        best[ends[term] - INDIRECT_PER_TERM : ends[term]] = starts[term] + top
    return best


def spans(starts: Array, sizes: Array) -> Array:
    """The positions in each of these spans, one span after another."""
    positions: Array = (starts - sizes.cumsum() + sizes).repeat(sizes)
    positions += np.arange(len(positions))
    return positions


def _sorted(numbers: Array) -> tuple[Array, Array]:
    """The numbers in order, and where each stood."""
    # Sorting number and position as one is several times as fast as a stable argsort.
    bits = len(numbers).bit_length()
    keys = numbers.astype(np.int64) << bits | np.arange(len(numbers))
    keys.sort()
    return keys >> bits, keys & (1 << bits) - 1
