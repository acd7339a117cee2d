"""Edges from a user's glossary: term, relation, term and an optional weight."""

import re
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.files import read_text
from nsqa.kg.sources.source import Edge, Source
from nsqa.tables import read_table

# Spellings of each relation, in lower case and without separators.
SPELLINGS = {
    "synonym": ("synonym", "synonyms", "synonymof", "same", "sameas", "abbreviation"),
    "is_a": ("isa", "isan", "kindof", "isakindof", "typeof", "isatypeof", "instanceof", "mannerof"),
    "has_kind": ("haskind",),
    "distinct": ("distinct", "distinctfrom", "antonym", "opposite"),
    "derived": ("derived", "derivedfrom"),
    "associated": ("associated", "related", "relatedto"),
}
_RELATION = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
# What a header may call its columns. Any other name is a term's.
_RELATIONS = ("relation", "relationship", "rel", "type", "predicate", "relationtype")
_WEIGHTS = ("weight", "score", "confidence")
_TAILS = ("tail", "term2", "target", "object", "to", "end")
_OTHERS = ("id", "no", "note", "notes", "comment")
_FORM = (
    f"Each row is term, relation, term and an optional weight; relations: {', '.join(SPELLINGS)}."
)


def read_glossary(path: Path) -> Source:
    edges: list[Edge] = []
    columns: list[int] = []
    if table := read_table(read_text(path), path, _is_row):
        for number, row in table.rows:
            if _filled(row)[0].startswith("#"):
                continue
            if not edges and (named := _columns(row)):
                columns = named
            elif not (columns and _columns(row)):
                padded = row + [""] * max(columns or [0])
                cells = [padded[at].strip() for at in columns] if columns else _filled(row)
                edges.append(_edge(cells, f"{path}, line {number}", f"glossary:{path.name}"))
    if not edges:
        raise NsqaError(f"{path} has no glossary rows. {_FORM}")
    return Source.of(edges)


def _filled(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _key(cell: str) -> str:
    return re.sub(r"^/r/|[\W_]", "", cell.lower())


def _columns(row: list[str]) -> list[int]:
    """If the row is a header: where the term, relation, term and any weight stand."""
    keys = {at: _key(cell) for at, cell in enumerate(row) if _key(cell)}
    relation, weight = (
        [at for at, key in keys.items() if key in names][:1] for names in (_RELATIONS, _WEIGHTS)
    )
    terms = [at for at, key in keys.items() if at not in relation + weight and key not in _OTHERS]
    if not relation or len(terms) < 2 or not _RELATION.keys().isdisjoint(keys.values()):
        return []
    head, tail = sorted(terms[:2], key=lambda at: keys[at] in _TAILS)
    return [head, *relation, tail, *weight]


def _is_row(row: list[str]) -> bool:
    # Three cells suffice, so that a first row with a mistyped relation is no "title".
    cells = _filled(row)
    return len(cells) > 2 and not cells[0].startswith("#")


def _edge(cells: list[str], place: str, source: str) -> Edge:
    if len(cells) not in (3, 4) or not all(cells[:3]):
        raise NsqaError(f"{place} has {sum(map(bool, cells))} filled cells. {_FORM}")
    head, name, tail, weight = [*filter(None, cells), "1"][:4]
    if (relation := _RELATION.get(_key(name))) is None:
        raise NsqaError(f"{place}: unknown relation {name!r}. {_FORM}")
    if not 0 < (truth := _number(weight)) <= 1:
        raise NsqaError(f"{place}: the weight {weight!r} must be a number above 0 and at most 1.")
    if len(cells) == 3 and 0 < _number(tail) < 1:
        raise NsqaError(f"{place} has a weight where its second term should be. {_FORM}")
    if (head + name + tail).isupper():  # typed in capitals, so not all acronyms
        head, tail = head.lower(), tail.lower()
    if relation == "has_kind":
        return tail, "is_a", head, truth, source
    return head, relation, tail, truth, source


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return 0
