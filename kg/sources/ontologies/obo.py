"""OBO, the format of the Gene Ontology and most other biomedical ontologies."""

import re
from pathlib import Path

from nsqa.errors import NsqaError
from nsqa.kg.sources.ontologies.concepts import INEXACT, OTHER_RELATION, Concepts

_RELATIONS = {"is_a": "is_a", "instance_of": "is_a", "disjoint_from": "distinct"}
_RELATIONS |= {"equivalent_to": "synonym"}
_STANZA = re.compile(r"\n[ \t]*+\[(\w++)\]")
_TAG = re.compile(
    rf"\n[ \t]*+(id|name|is_obsolete|relationship|(?:[a-z]++_)?synonym|{'|'.join(_RELATIONS)}):(.*)"
)
_VALUE = re.compile(r"(?:[^\\ ]++|\\.| (?!!|\{\S{1,200}=))*+")  # up to a comment or qualifiers
_SYNONYM = re.compile(r'\s*+"((?:[^"\\]++|\\.)*+)"\s*+(\w*)')
_LICENCE = re.compile(r'^property_value: *\S*[:/]licen[cs]e +(?:"([^"\n]+)"|(\S+))', re.M)
_LICENCE_REMARK = re.compile(r"^remark: *(.*\blicen[cs]e.*)", re.M | re.I)


def read_obo(text: str, path: Path) -> Concepts:
    """The file's terms and instances."""
    text = "\n" + text.replace("\r\n", "\n").replace("\r", "\n")
    header, *stanzas = _STANZA.split(text)
    concepts = Concepts(licence=_licence(header))
    for kind, stanza in zip(stanzas[::2], stanzas[1::2], strict=True):
        if kind in ("Term", "Instance"):
            _add_term(_TAG.findall(stanza), concepts, path)
    # OBO has no closing mark, but a cut leaves half a line and loses terms that others refer to.
    if not text.endswith("\n") and _lacks_own_terms(concepts):
        raise NsqaError(f"{path} is cut off before its end. Download or copy it again.")
    return concepts


def _add_term(tags: list[tuple[str, str]], concepts: Concepts, path: Path) -> None:
    key = next((_plain(value) for tag, value in tags if tag == "id"), None)
    if not key:
        raise NsqaError(f"{path} has a term without an id. Download or copy it again.")
    for tag, value in tags:
        if tag == "name":
            concepts.names[key] = _plain(value)
        elif tag in _RELATIONS:
            concepts.links.append((key, _RELATIONS[tag], _plain(value)))
        elif tag == "relationship":
            concepts.left_out[OTHER_RELATION] += 1
        elif tag == "is_obsolete" and _plain(value) == "true":
            concepts.obsolete.add(key)
        elif tag.endswith("synonym"):
            if not (synonym := _SYNONYM.match(value)):
                raise NsqaError(
                    f"{path}: a synonym of {key} is not in double quotes. "
                    "Mend it, or copy the file again if it was cut off."
                )
            if synonym[2] == "EXACT" or tag == "exact_synonym":
                concepts.synonyms.append((key, _unescaped(synonym[1])))
            else:
                concepts.left_out[INEXACT] += 1


def _plain(value: str) -> str:
    kept = _VALUE.match(value)
    return _unescaped(kept[0]).strip() if kept else ""


def _unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nWt" else escape[1], value)


def _licence(header: str) -> str | None:
    found = _LICENCE.search(header) or _LICENCE_REMARK.search(header)
    return (found[1] or found[2]).strip() if found else None


def _lacks_own_terms(concepts: Concepts) -> bool:
    prefixes = {key.partition(":")[0] for key in concepts.names}
    missing = {tail for _, _, tail in concepts.links} - concepts.names.keys()
    return any(key.partition(":")[0] in prefixes for key in missing)
