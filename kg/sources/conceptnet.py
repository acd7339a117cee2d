"""English edges from a ConceptNet dump.

One thread unpacks the file. Two more sift each block by the first bytes of its rows, so that only
the few rows in a hundred that can be wanted are ever parsed.
"""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nsqa.errors import NsqaError
from nsqa.files import open_bytes
from nsqa.kg.sources.sifting import FIELDS, sift
from nsqa.kg.sources.source import Source
from nsqa.kg.text.normalise import dictionary, is_lost_acronym

DEFAULT_RELATIONS = {
    "Synonym": "synonym",
    "IsA": "is_a",
    "InstanceOf": "is_a",
    "MannerOf": "is_a",
    "Antonym": "distinct",
    "DistinctFrom": "distinct",
}
FURTHER_RELATIONS = dict.fromkeys(["DerivedFrom", "FormOf"], "derived") | dict.fromkeys(
    """
    RelatedTo SimilarTo PartOf HasA UsedFor CapableOf AtLocation Causes HasSubevent
    HasFirstSubevent HasLastSubevent HasPrerequisite HasProperty MotivatedByGoal ObstructedBy
    Desires CreatedBy SymbolOf DefinedAs LocatedNear HasContext EtymologicallyRelatedTo
    EtymologicallyDerivedFrom CausesDesire MadeOf ReceivesAction Entails
    """.split(),  # noqa: SIM905
    "associated",
)

BLOCK = 1 << 21
LONGEST_ROW = 1 << 20
BLOCKS_IN_FLIGHT = 6

# WordNet's edges weigh 2 in the dump, which is taken as certain.
_PARSE = """
    SELECT split_part(head, '/', 4) AS head, $types[list_position($names, relation)] AS relation,
           split_part(tail, '/', 4) AS tail, least(weight / 2, 1)::FLOAT AS weight,
           'conceptnet' || coalesce(':' || dataset, '') AS source
    FROM (SELECT *, try_cast(found[1] AS DOUBLE) AS weight, found[2] AS dataset
          FROM (SELECT *, try(json_extract_string(details, ['weight', 'dataset'])) AS found
                FROM fields))
    WHERE weight > 0 AND isfinite(weight)
"""


def read_conceptnet(
    path: Path, further: Iterable[str] = (), advance: Callable[[int], None] = lambda size: None
) -> Source:
    """Read the default relations and `further` ones, telling `advance` the bytes unpacked."""
    relations = DEFAULT_RELATIONS | dict(map(_further_relation, further))
    tables, left_out = [FIELDS.empty_table()], Counter[str]()
    with open_bytes(path) as file:
        for table, counts in _sifted(file, path, list(relations), advance):
            tables.append(table)
            left_out += counts
            if left_out.keys() <= {"malformed", "empty"} and not any(map(len, tables)):
                raise _no_dump(path)
    fields = pa.concat_tables(tables)
    if not left_out and not fields:
        raise _no_dump(path)
    with duckdb.connect() as db:
        db.register("fields", fields)
        names = [f"/r/{name}" for name in relations]
        parsed = db.sql(_PARSE, params={"names": names, "types": list(relations.values())})
        edges = parsed.to_arrow_table()
    if not edges:
        raise NsqaError(
            f"{path} has no English-to-English edges of the relations {', '.join(relations)}. "
            "Get the whole dump with `nsqa data fetch conceptnet`."
        )
    left_out["no positive weight"] = len(fields) - len(edges)
    source = Source.of("conceptnet", _with_acronyms(edges), left_out)
    source.origin["further_relations"] = [name for name in relations if name in FURTHER_RELATIONS]
    return source


def _with_acronyms(edges: pa.Table) -> pa.Table:
    """The dump has no capitals, and without them the edges of AIDS would go to "aid"."""
    for at in (0, 2):
        terms = edges.column(at)
        short = terms.filter(pc.less_equal(pc.binary_length(terms), 5)).unique().to_pylist()
        lost = pc.is_in(terms, pa.array(filter(is_lost_acronym, short), pa.string()))
        edges = edges.set_column(
            at, edges.field(at), pc.if_else(lost, pc.ascii_upper(terms), terms)
        )
    return edges


def is_dump(start: bytes) -> bool:
    """Whether a file that begins with these bytes has ConceptNet's rows."""
    return re.search(rb"\t/r/[\w/]+\t/c/", start) is not None


def _further_relation(name: str) -> tuple[str, str]:
    for known, relation in (DEFAULT_RELATIONS | FURTHER_RELATIONS).items():
        if known.lower() == name.removeprefix("/r/").lower():
            return known, relation
    raise NsqaError(f"Unknown relation {name!r}. Choose from {', '.join(FURTHER_RELATIONS)}.")


def _no_dump(path: Path) -> NsqaError:
    return NsqaError(
        f"{path} is not a ConceptNet dump, whose rows are five tab-separated fields starting with "
        "/a/[/r/. Get one with `nsqa data fetch conceptnet`."
    )


def _sifted(
    file: Any, path: Path, relations: list[str], advance: Callable[[int], None]
) -> Iterator[tuple[pa.Table, Counter[str]]]:
    pending: deque[Future[tuple[pa.Table, Counter[str]]]] = deque()
    # Buffers are used again, as fresh memory costs a page fault every 4 kB.
    buffers = [np.zeros(BLOCK + LONGEST_ROW + 64, np.uint8) for _ in range(BLOCKS_IN_FLIGHT)]
    with ThreadPoolExecutor(1) as sifter:
        sifter.submit(dictionary)  # needed next, and unpacking leaves a core to load it
        for buffer in cycle(buffers):
            if len(pending) == len(buffers):
                yield pending.popleft().result()
            if not (size := _fill(buffer, file, path)):
                break
            pending.append(sifter.submit(sift, buffer, size, relations))
            advance(size)
        yield from (future.result() for future in pending)


def _fill(buffer: NDArray[Any], file: Any, path: Path) -> int:
    """Read whole rows into the buffer and return their size."""
    view = memoryview(buffer.data)
    size: int = file.readinto(view[:BLOCK])
    if not size:
        return 0
    rest = file.readline(LONGEST_ROW)
    if len(rest) == LONGEST_ROW:
        raise _no_dump(path)
    view[size : size + len(rest)] = rest
    size += len(rest)
    if view[size - 1] != ord("\n"):
        last_row = bytes(view[:size]).rpartition(b"\n")[2].rstrip()
        if last_row.startswith(b"/") and not last_row.endswith(b"}"):
            raise EOFError
        view[size] = ord("\n")
        size += 1
    return size
