"""Picking the wanted rows from a block of a ConceptNet dump, by their first bytes."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nsqa.errors import NsqaError

_ROW_START = b"/a/[/r/"
FIELDS = pa.schema([(name, pa.string()) for name in ("relation", "head", "tail", "details")])
_NO_ROWS = FIELDS.empty_table()


def _line_ends(buffer: NDArray[Any], size: int) -> NDArray[Any]:
    """Line ends are sparse, so it is faster to look first for groups of 64 bytes that have one."""
    found = buffer[: -(-size // 64) * 64] == ord("\n")
    found[size:] = False
    groups = np.packbits(found, bitorder="little").view("<u8")
    (places,) = (groups != 0).nonzero()
    below = groups[places] - np.uint64(1)  # the bits under a group's line end, if it has only one
    if (groups[places] & below).any():
        return np.flatnonzero(found)
    return np.asarray(places * 64 + np.bitwise_count(below))


def sift(buffer: NDArray[Any], size: int, relations: list[str]) -> tuple[pa.Table, Counter[str]]:
    """A block's English rows of the wanted relations, and counts of the others."""
    bounds = np.concatenate(([0], _line_ends(buffer, size) + 1))
    starts = bounds[:-1]
    # The eight bytes at every offset, as one number, so that one comparison tests a prefix.
    eights = np.ndarray(len(buffer) - 7, "<u8", buffer.data, strides=(1,))

    def begin_with(at: NDArray[Any], prefix: bytes) -> NDArray[Any]:
        for skip in range(0, len(prefix), 8):
            piece = prefix[skip : skip + 8]
            mask, value = (1 << 8 * len(piece)) - 1, int.from_bytes(piece, "little")
            at = at[eights[at + skip] & np.uint64(mask) == np.uint64(value)]
        return at

    openings = eights[starts]  # `_ROW_START`, and the relation's first letter
    is_usual = openings << 8 == int.from_bytes(_ROW_START, "little") << 8
    usual, initials = starts[is_usual], (openings[is_usual] >> 56).astype(np.uint8)
    chosen = [starts[~is_usual]]  # rows with an unusual first field are parsed in full
    left_out = Counter({"other relation": len(usual)})
    present = initials.tobytes()
    for name in relations:
        if ord(name[0]) in present:
            rows = usual[initials == ord(name[0])]
            rows = begin_with(rows + len(_ROW_START), f"{name}/,".encode())
            english = begin_with(rows + len(name) + 2, b"/c/en/")
            left_out["other relation"] -= len(rows)
            left_out["not English"] += len(rows) - len(english)
            chosen.append(english - len(_ROW_START) - len(name) - 2)
    picked = np.searchsorted(starts, np.concatenate(chosen))
    if not len(picked):
        return _NO_ROWS, left_out
    data = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(buffer)]
    lines = pa.Array.from_buffers(pa.binary(), len(starts), data).take(picked)
    return _parse(lines, relations, left_out), left_out


def _parse(lines: pa.Array, relations: list[str], left_out: Counter[str]) -> pa.Table:
    def keep(rows: Any, wanted: pa.Array, reason: str) -> Any:
        left_out[reason] += wanted.false_count
        return rows.filter(wanted) if wanted.false_count else rows

    lines = keep(lines, pc.greater(pc.binary_length(lines), len("\r\n")), "empty")
    rows = pc.split_pattern(lines, "\t")
    rows = keep(rows, pc.equal(pc.list_value_length(rows), 5), "malformed")
    rows = keep(rows, pc.starts_with(pc.list_element(rows, 1), "/r/"), "malformed")
    names = pa.array([f"/r/{name}".encode() for name in relations])
    rows = keep(rows, pc.is_in(pc.list_element(rows, 1), names), "other relation")
    for end in (3, 2):
        rows = keep(rows, pc.starts_with(pc.list_element(rows, end), "/c/en/"), "not English")
    try:
        return pa.table([pc.list_element(rows, at) for at in range(1, 5)], schema=FIELDS)
    except pa.ArrowInvalid:
        raise NsqaError("The dump is not UTF-8 text. Download it again.") from None
