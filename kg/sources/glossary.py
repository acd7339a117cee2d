"""Edges from a user's glossary: term, relation, term and an optional weight."""

from collections.abc import Iterator
from math import isnan, nan
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.files import read_text
from nsqa.kg.sources.source import Edge, Source
from nsqa.tables import Row, Table, column_key, read_table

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
# What a header may call its columns, the likeliest name first.
_RELATIONS = ("relation", "relationship", "relationtype", "predicate", "rel", "type")
_WEIGHTS = ("weight", "score", "confidence", "strength")
_HEADS = ("head", "term", "term1", "subject", "from", "start")
_TAILS = ("tail", "term2", "target", "object", "to", "end")
_NOTES = ("id", "no", "note", "notes", "comment", "comments", "remarks", "reference")
_FORM = (
    f"Each row is term, relation, term and an optional weight; relations: {', '.join(SPELLINGS)}."
)


def read_glossary(path: Path) -> Source:
    """Read a CSV or TSV file. Nothing that could be an edge or a weight is skipped."""
    table = read_table(read_text(path), path, _is_row)
    rows = [row for row in table.rows if not _is_comment(row.cells)] if table else []
    if table and rows:
        _check_title(table)
        table = Table(path, table.title, rows)
        rows = list(_under_header(table)) if _is_header(rows[0].cells) else _bare(rows)
    if not rows:
        raise NsqaError(f"{path} has no glossary rows. {_FORM}")
    return Source.of("glossary", [_edge(cells, f"{path}, line {line}") for line, cells in rows])


def _relation(cell: str) -> str | None:
    return _RELATION.get(column_key(cell.strip().removeprefix("/r/")))


def _filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def _is_comment(cells: list[str]) -> bool:
    # A column of row numbers may be headed "#".
    return _filled(cells)[0].startswith("#") and not (cells[0] == "#" and _is_header(cells))


def _is_row(cells: list[str]) -> bool:
    # Neither a first row that lacks a term nor one with a mistyped relation is a title.
    filled = _filled(cells)
    return len(filled) > (1 if any(map(_relation, filled)) else 2) and not _is_comment(cells)


def _is_header(cells: list[str]) -> bool:
    return not set(map(column_key, cells)).isdisjoint(_RELATIONS) and not any(map(_relation, cells))


def _check_title(table: Table) -> None:
    """An edge that was typed without separators would pass for a title."""
    for line, text in enumerate(table.title, 1):
        if not text.lstrip(' "').startswith("#") and {"is_a", "has_kind"} & set(text.split()):
            raise NsqaError(f"{table.name}, line {line} has no separators. {_FORM}")


def _bare(rows: list[Row]) -> list[Row]:
    return [Row(line, _filled(cells)) for line, cells in rows]


def _under_header(table: Table) -> Iterator[Row]:
    """Each row's term, relation, term and weight. Other columns may hold notes, but no numbers."""
    header = table.rows[0].cells
    relation, weight = table.column(_RELATIONS), table.column(_WEIGHTS)
    keys = {at: column_key(name) for at, name in enumerate(header) if at not in (relation, weight)}
    terms = _term_columns(keys)
    if len(terms) != 2 or relation is None:
        raise NsqaError(
            f"{table.name} must have two columns of terms, but has "
            f"{', '.join(repr(header[at]) for at in terms) or 'none'}. Name the columns head, "
            "relation, tail and weight."
        )
    head, tail = sorted(terms, key=lambda at: keys[at] in _TAILS)
    # Row numbers stand first.
    unknown = [at for at in keys if at and at not in terms and keys[at] not in _NOTES]
    for line, cells in table.body():
        cells = [cell.strip() for cell in cells] + [""] * len(header)
        for at in unknown:
            if not isnan(_number(cells[at])) or (cells[at] and not keys[at]):
                raise NsqaError(
                    f"{table.name}, line {line}: {cells[at]!r} stands in the unknown column "
                    f"{header[at]!r}. Name that column weight or note."
                )
        truth = [cells[weight]] if weight is not None and cells[weight] else []
        yield Row(line, [cells[head], cells[relation], cells[tail], *truth])


def _term_columns(keys: dict[int, str]) -> list[int]:
    """Of more than two candidates, those that are named as terms; else all but a source."""
    terms = [at for at, key in keys.items() if key and key not in _NOTES]
    named = [at for at in terms if keys[at] in _HEADS + _TAILS]
    unsourced = [at for at in terms if keys[at] != "source"]
    return next((columns for columns in (terms, named, unsourced) if len(columns) == 2), terms)


def _edge(cells: list[str], place: str) -> Edge:
    if not all(cells):
        raise NsqaError(f"{place} lacks a term or its relation. {_FORM}")
    if len(cells) not in (3, 4):
        raise NsqaError(f"{place} has {len(cells)} filled cells. {_FORM}")
    head, name, tail, weight = [*cells, "1"][:4]
    if (relation := _relation(name)) is None:
        raise NsqaError(f"{place}: unknown relation {name!r}. {_FORM}")
    if not 0 <= (truth := _number(weight)) <= 1:
        raise NsqaError(f"{place}: the weight {weight!r} must be a number from 0 to 1.")
    if len(cells) == 3 and 0 < _number(tail) < 1:
        raise NsqaError(f"{place} has a weight where its second term should be. {_FORM}")
    if (head + name + tail).isupper():  # typed in capitals, so not all acronyms
        head, tail = head.lower(), tail.lower()
    return (tail, "is_a", head, truth) if relation == "has_kind" else (head, relation, tail, truth)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").removesuffix("%")) / (100 if "%" in cell else 1)
    except ValueError:
        return nan
