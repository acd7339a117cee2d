"""The descriptors of MeSH, in the National Library of Medicine's XML."""

from pathlib import Path

from lxml import etree

from nsqa.errors import NsqaError
from nsqa.files import open_bytes
from nsqa.kg.sources.ontologies.concepts import INEXACT, Concepts


def read_mesh(path: Path) -> Concepts:
    """The descriptors and their concepts, one record at a time, as the whole file has 300 MB."""
    concepts = Concepts()
    places: dict[str, str] = {}  # the descriptor at each tree number
    try:
        with open_bytes(path) as file:
            for _, record in etree.iterparse(file, tag="DescriptorRecord", resolve_entities=False):
                key = _add_descriptor(record, concepts)
                numbers = record.iterfind("TreeNumberList/TreeNumber")
                places |= {(number.text or "").strip(): key for number in numbers}
                record.clear()
    except etree.XMLSyntaxError as error:
        raise NsqaError(
            f"{path} is cut off or damaged ({error.msg}). Download or copy it again."
        ) from None
    for number, key in places.items():
        if parent := number.rpartition(".")[0]:
            concepts.links.append((key, "is_a", places.get(parent, parent)))
    return concepts


def _add_descriptor(record: etree._Element, concepts: Concepts) -> str:
    key: str = record.findtext("DescriptorUI", "")
    concepts.names[key] = _in_order(record.findtext("DescriptorName/String", ""))
    for concept in record.iterfind("ConceptList/Concept"):
        # Only the preferred concept means the same as the descriptor. The others are its kinds,
        # or merely filed with it.
        own = key
        if concept.get("PreferredConceptYN") != "Y":
            own = concept.findtext("ConceptUI", "")
            concepts.names[own] = _in_order(concept.findtext("ConceptName/String", ""))
            relations = concept.iterfind("ConceptRelationList/ConceptRelation[@RelationName='NRW']")
            if any(relation.findtext("Concept2UI") == own for relation in relations):
                concepts.links.append((own, "is_a", key))
            else:
                concepts.left_out[INEXACT] += 1
        for term in concept.iterfind("TermList/Term"):
            if term.get("IsPermutedTermYN") != "Y":  # those are plurals and inversions
                concepts.synonyms.append((own, _in_order(term.findtext("String", ""))))
    for action in record.iterfind("PharmacologicalActionList/*/DescriptorReferredTo"):
        kind = action.findtext("DescriptorUI", "")
        concepts.names.setdefault(kind, _in_order(action.findtext("DescriptorName/String", "")))
        concepts.links.append((key, "is_a", kind))
    return key


def _in_order(name: str) -> str:
    """As papers write it: MeSH files "Type 2 Diabetes Mellitus" as "Diabetes Mellitus, Type 2"."""
    parts = name.split(", ")
    is_list = any(part.startswith(("and ", "or ")) or " and " in part for part in parts[1:])
    return name if is_list else " ".join(reversed(parts))
