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

    def neighbours(self, term: int) -> Neighbours:
        """The term's own edges, then the terms that it reaches most strongly in two steps."""
        direct = self.direct(term)
        terms, weights = self._indirect(term, direct)
        return Neighbours(
            np.concatenate((direct.terms, terms)),
            np.concatenate((direct.codes, np.full(len(terms), CODES["indirect"], np.int8))),
            np.concatenate((direct.weights, weights)),
        )

    def _usable(self, direct: Neighbours) -> Neighbours:
        """The edges that can begin an indirect link."""
        usable = (direct.codes != CODES["distinct"]) & (self._degrees[direct.terms] <= HUB_DEGREE)
        return Neighbours(direct.terms[usable], direct.codes[usable], direct.weights[usable])

    def _indirect(self, term: int, direct: Neighbours) -> tuple[Array, Array]:
        """A path weighs its edges' product, less through a busy term. Paths add up, to 1."""
        middles, _, weights = self._usable(direct)
        degrees = self._degrees[middles]
        edges = spans(self._starts[middles], degrees)
        paths = (weights / np.sqrt(degrees)).repeat(degrees)
        paths *= self._all.weights[edges] * (self._all.codes[edges] != CODES["distinct"])

        # The term itself, and those that it is joined to or blocked from, get an endless penalty.
        near = np.concatenate((direct.terms, (term, *self.blocked.get(term, ()))))
        ends, order = _sorted(np.concatenate((near, self._all.terms[edges])))
        paths = np.concatenate((np.full(len(near), -np.inf), paths))[order]
        is_first = np.concatenate(((True,), ends[1:] != ends[:-1]))
        totals = np.bincount(is_first.cumsum(), paths)[1:]
        (best,) = (totals > 0).nonzero()
        if len(best) > INDIRECT_PER_TERM:
            # Partitioning first leaves little to sort.
            best = best[
                totals[best] >= np.partition(totals, -INDIRECT_PER_TERM)[-INDIRECT_PER_TERM]
            ]
            best = best[(-totals[best]).argsort(kind="stable")[:INDIRECT_PER_TERM]]
        return ends[is_first][best].astype(np.int32), np.minimum(totals[best], 1).astype(np.float32)


def spans(starts: Array, sizes: Array) -> Array:
    """The positions in each of these spans, one span after another."""
    positions: Array = (starts - sizes.cumsum() + sizes).repeat(sizes)
    positions += np.arange(len(positions))
    return positions


def _sorted(numbers: Array) -> tuple[Array, Array]:
    """The numbers in order, and where each stood."""
    # Sorting number and position as one is several times as fast as a stable argsort.
    keys = numbers.astype(np.int64) << 32 | np.arange(len(numbers))
    keys.sort()
    return keys >> 32, keys & 0xFFFFFFFF
