"""The graph in memory: each term's neighbours as slices of flat arrays."""

from typing import Any, NamedTuple

import numpy as np

from nsqa.kg.relations import CODES, INVERSE, RELATIONS

# Both bounds keep the number of indirect links steady as the graph gets denser.
INDIRECT_PER_TERM = 200
HUB_DEGREE = 300

INVERSE_CODE = np.arange(len(RELATIONS), dtype=np.int8)
for _name, _inverse in INVERSE.items():
    INVERSE_CODE[[CODES[_name], CODES[_inverse]]] = CODES[_inverse], CODES[_name]


class Neighbours(NamedTuple):
    """Each entry reads "terms[i] codes[i] the term asked about"."""

    terms: np.ndarray
    codes: np.ndarray
    weights: np.ndarray


class Index:
    def __init__(self, terms: list[str], heads: Any, tails: Any, codes: Any, weights: Any) -> None:
        self.terms = terms
        self.ids = dict(zip(terms, range(len(terms)), strict=True))
        owners = np.concatenate((tails, heads))
        # Sorting owner and position as one number is several times as fast as a stable argsort.
        order = np.sort(owners.astype(np.int64) << 32 | np.arange(len(owners))) & 0xFFFFFFFF
        self._all = Neighbours(
            np.concatenate((heads, tails))[order],
            np.concatenate((codes, INVERSE_CODE[codes]))[order],
            np.concatenate((weights, weights))[order],
        )
        self._degrees = np.bincount(owners, minlength=len(terms))
        self._starts = np.cumsum(self._degrees) - self._degrees

    @classmethod
    def empty(cls) -> Index:
        return cls([], *[np.empty(0, np.int32)] * 4)

    def direct(self, term: int) -> Neighbours:
        start = self._starts[term]
        span = slice(start, start + self._degrees[term])
        return Neighbours(self._all.terms[span], self._all.codes[span], self._all.weights[span])

    def neighbours(self, term: int) -> Neighbours:
        """The term's own edges, then the terms that it reaches most strongly in two steps."""
        direct = self.direct(term)
        terms, weights = self._indirect(term, direct)
        return Neighbours(
            np.concatenate((direct.terms, terms)),
            np.concatenate((direct.codes, np.full(len(terms), CODES["indirect"], np.int8))),
            np.concatenate((direct.weights, weights)),
        )

    def _indirect(self, term: int, direct: Neighbours) -> tuple[np.ndarray, np.ndarray]:
        """A path weighs its edges' product, less through a busy term. Paths add up, to 1."""
        degrees = self._degrees[direct.terms]
        usable = (direct.codes != CODES["distinct"]) & (degrees <= HUB_DEGREE)
        middles, degrees = direct.terms[usable], degrees[usable]
        ends = np.cumsum(degrees)
        edges = np.repeat(self._starts[middles] - ends + degrees, degrees)
        edges += np.arange(len(edges))
        paths = np.repeat(direct.weights[usable] / np.sqrt(degrees), degrees)
        paths *= self._all.weights[edges] * (self._all.codes[edges] != CODES["distinct"])

        near = np.append(direct.terms, np.int32(term))
        reached, slots = np.unique(np.append(near, self._all.terms[edges]), return_inverse=True)
        totals = np.bincount(slots[len(near) :], paths, len(reached))
        totals[slots[: len(near)]] = 0
        best = np.flatnonzero(totals)
        if len(best) > INDIRECT_PER_TERM:
            best = best[np.argsort(-totals[best], kind="stable")[:INDIRECT_PER_TERM]]
        return reached[best], np.minimum(totals[best], 1).astype(np.float32)
