"""Numbers for the spellings in the sources' edges, and for the terms that they normalise to."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsqa.kg.text.normalise import normalise

SPELLINGS = pa.schema([("spelling", pa.string()), ("term", pa.string())])


class Numbered(NamedTuple):
    """Spellings and terms are numbered in sorted order. An edge that joins no two terms has -1."""

    spellings: pa.Table
    terms: pa.Table
    edges: pa.Table


def number_ends(edges: pa.Table, known: pa.Table) -> Numbered:
    """Number each edge's ends. Only spellings that are not yet `known` are normalised."""
    ends = pa.chunked_array([*edges["head"].chunks, *edges["tail"].chunks], pa.string())
    spellings, spelt = _in_order(ends.combine_chunks())
    normal = known["term"].take(pc.index_in(spellings, known["spelling"])).combine_chunks()
    is_new = normal.is_null()
    new = pa.array(map(normalise, spellings.filter(is_new).to_pylist()), pa.string())
    normal = pc.replace_with_mask(normal, is_new, new)

    terms, term_of = _in_order(normal)
    spelt = spelt.reshape(2, -1)
    pairs = term_of[spelt]
    kept = (pairs[0] != pairs[1]) & (pairs != pc.index(terms, "").as_py()).all(0)
    used = np.zeros(len(terms), bool)
    used[pairs[:, kept]] = True
    pairs = np.where(kept, used.cumsum(dtype=np.int32)[pairs] - 1, -1)

    edges = edges.drop_columns(["head", "tail"])
    for at, end in enumerate(("head", "tail")):
        edges = edges.append_column(end, [pairs[at]]).append_column(f"{end}_spelling", [spelt[at]])
    return Numbered(
        _with_ids(spelling=spellings, term=normal), _with_ids(term=terms.filter(used)), edges
    )


def _in_order(texts: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The different texts, sorted, and where each of the given ones stands among them."""
    encoded = texts.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return encoded.dictionary.take(order), places[encoded.indices.to_numpy()]


def _with_ids(**columns: pa.Array) -> pa.Table:
    return pa.table({"id": np.arange(len(columns["term"]), dtype=np.int32), **columns})
