"""Edges from a user's glossary: term, relation, term and an optional weight."""

import re
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.files import open_text, read_table
from nsqa.kg.source import Edge, Source

# Spellings of each relation, in lower case and without separators.
SPELLINGS = {
    "synonym": ("synonym", "synonyms", "synonymof", "same", "sameas", "abbreviation"),
    "is_a": ("isa", "isan", "kindof", "typeof", "instanceof", "mannerof"),
    "has_kind": ("haskind",),
    "distinct": ("distinct", "distinctfrom", "antonym", "opposite"),
    "derived": ("derived", "derivedfrom"),
    "associated": ("associated", "related", "relatedto"),
}
_RELATION = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
_HEADERS = ("relation", "relationship", "rel", "type", "predicate", "relationtype")
_FORM = (
    f"Each row is term, relation, term and an optional weight; relations: {', '.join(SPELLINGS)}."
)


def read_glossary(path: Path) -> Source:
    with open_text(path) as file:
        rows = [(n, _cells(row)) for n, row in read_table(file, str(path), _is_row)]
    edges = [
        _edge(cells, f"{path}, line {number}", f"glossary:{path.name}")
        for number, cells in rows
        if not cells[0].startswith("#") and not _is_header(cells)
    ]
    if not edges:
        raise NsqaError(f"{path} has no glossary rows. {_FORM}")
    return Source.of(edges)


def _cells(row: list[str]) -> list[str]:
    """Trimmed cells, without the empty columns that spreadsheets leave at the sides."""
    filled = [at for at, cell in enumerate(row) if cell.strip()]
    return [cell.strip() for cell in row[filled[0] : filled[-1] + 1]] if filled else []


def _key(cell: str) -> str:
    return re.sub(r"^/r/|[\W_]", "", cell.lower())


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 2 and _key(cells[1]) in _HEADERS


def _is_row(row: list[str]) -> bool:
    # Three cells suffice, so that a first row with a mistyped relation is no "title".
    cells = _cells(row)
    return len(cells) > 2 and len(cells[1].split()) <= 2 and not cells[0].startswith("#")


def _edge(cells: list[str], place: str, source: str) -> Edge:
    if len(cells) not in (3, 4) or not all(cells):
        raise NsqaError(f"{place} has {sum(map(bool, cells))} filled cells. {_FORM}")
    head, name, tail, weight = [*cells, "1"][:4]
    if (relation := _RELATION.get(_key(name))) is None:
        raise NsqaError(f"{place}: unknown relation {name!r}. {_FORM}")
    is_number = re.fullmatch(r"\d*[.,]?\d+([eE]-?\d+)?", weight)
    if not is_number or not 0 < (truth := float(weight.replace(",", "."))) <= 1:
        raise NsqaError(f"{place}: the weight {weight!r} must be a number above 0 and at most 1.")
    if relation == "has_kind":
        return tail, "is_a", head, truth, source
    return head, relation, tail, truth, source
