"""From related terms to links between their tokens, for many pairs of texts at once."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from nsqa.errors import NsqaError
from nsqa.kg.index import Array, spans
from nsqa.kg.links import INDIRECT, SAME
from nsqa.kg.relations import RELATIONS

MOST_LINKS = 500_000  # of one pair; a paragraph has about a hundred


class Related(NamedTuple):
    """The questions about one context, with the tokens that their terms cover and reach."""

    questions: list[str]
    covered: Sequence[Mapping[Hashable, list[int]]]  # for each question, its tokens by term
    reached: Mapping[Hashable, list[tuple[int, int, float]]]  # context token, code and weight


class Links(NamedTuple):
    """Links in order of question, then as `Link`s sort. `owners` numbers the questions."""

    owners: Array
    context: Array
    question: Array
    code: Array
    weight: Array


def join(groups: Iterable[Related]) -> Links:
    """Link each token of a question's term with each token that the term reaches."""
    questions, term_counts, slots = list[str](), list[int](), list[int]()
    covered, reached = list[list[int]](), [list[tuple[int, int, float]]()]
    for group in groups:
        slot_of = {term: slot for slot, term in enumerate(group.reached, len(reached))}
        reached += group.reached.values()
        questions += group.questions
        term_counts += map(len, group.covered)
        slots += map(slot_of.get, chain.from_iterable(group.covered), repeat(0))
        for terms in group.covered:
            covered += terms.values()

    # An entry for each token of each term of each question.
    widths, sizes = _numbers(map(len, covered)), _numbers(map(len, reached))
    tokens, slot = _numbers(chain.from_iterable(covered)), _numbers(slots).repeat(widths)
    owners = np.arange(len(questions)).repeat(term_counts).repeat(widths)
    counts = sizes[slot]
    for owner in np.flatnonzero(np.bincount(owners, counts) > MOST_LINKS):
        raise NsqaError(
            f"The question {questions[owner][:40]!r} has over {MOST_LINKS:,} links to its "
            "context. Shorten one of them."
        )
    ends = np.fromiter(chain.from_iterable(reached), "i8,i8,f8")
    at = spans((sizes.cumsum() - sizes)[slot], counts)
    context, code, weight = (ends[field][at] for field in ("f0", "f1", "f2"))
    return _settled(Links(owners.repeat(counts), context, tokens.repeat(counts), code, weight))


def _numbers(values: Iterable[int]) -> Array:
    return np.fromiter(values, np.int64)


def _settled(links: Links) -> Links:
    """One link per pair and type, the strongest. `same` stands alone, and `indirect` comes last."""
    if not len(links.owners):
        return links
    pairs = np.ravel_multi_index(links[:3], [column.max() + 1 for column in links[:3]])
    keys = pairs * len(RELATIONS) + links.code
    order = keys.argsort()
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    weights, order = np.maximum.reduceat(links.weight[order], firsts), order[firsts]
    codes, opens = links.code[order], np.diff(pairs[order], prepend=-1) != 0
    kept = opens | ((codes != INDIRECT) & (codes[opens][opens.cumsum() - 1] != SAME))
    order = order[kept]
    return Links(*(column[order] for column in links[:3]), codes[kept], weights[kept])  # type: ignore[call-arg]
