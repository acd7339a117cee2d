"""Which terms a change of the graph touches, so that only their questions are matched again."""

from pathlib import Path
from zlib import adler32, crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nsqa.kg.index import Index

TERMS = "_terms.arrow"  # beside the shards: each term of their graph, with a hash of its edges
_ODD = np.uint64(0x9E3779B97F4A7C15)


def signatures(index: Index) -> pa.Table:
    """Each term with a number that changes when any of its edges or blocks does."""
    encoded = [term.encode() for term in index.terms]
    names = np.fromiter(map(crc32, encoded), np.uint64) << 32 | np.fromiter(
        map(adler32, encoded), np.uint64
    )
    edges, totals = index.edges, np.zeros(len(names), np.uint64)
    weights = edges.weights.astype("f").view(np.uint32).astype(np.uint64)
    details = weights << 8 | edges.codes.astype(np.uint64) << 1 | edges.private
    blocked = np.array(index.blocks, int).reshape(-1, 2).T
    for heads, tails, detail in (
        (edges.heads, edges.tails, details),
        (*blocked, np.zeros(1, np.uint64)),
    ):
        mixed = _mixed(_mixed(_mixed(names[heads]) ^ names[tails]) ^ detail)
        np.add.at(totals, heads, mixed)
        np.add.at(totals, tails, mixed)
    return pa.table({"term": pa.array(index.terms, pa.string()), "signature": totals})


def _mixed(values: np.ndarray) -> np.ndarray:
    values = values * _ODD
    return np.asarray(values ^ values >> 29)


def write_signatures(table: pa.Table, folder: Path) -> None:
    """Keep them with the shards that their graph made."""
    pq.write_table(
        table, folder / TERMS, use_dictionary=False, compression="zstd", write_page_checksum=True
    )


def touched_terms(index: Index, new: pa.Table, folder: Path) -> set[str] | None:
    """The terms whose links may differ from those in a folder's shards; None if it cannot tell."""
    try:
        with pq.ParquetFile(folder / TERMS, page_checksum_verification=True) as file:
            old = file.read()
    except (pa.ArrowException, OSError):
        return None
    both = old.join(new, "term", join_type="full outer", right_suffix="_now")
    differs = pc.fill_null(pc.not_equal(both["signature"], both["signature_now"]), True)
    changed = set(both["term"].filter(differs).to_pylist())
    # An indirect link runs through a term's neighbour, so its neighbours' links may change too.
    near = (index.direct(index.ids[term]).terms.tolist() for term in changed if term in index.ids)
    return changed | {index.terms[other] for others in near for other in others}
