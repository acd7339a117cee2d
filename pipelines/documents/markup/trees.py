"""Parsing XML and HTML with no entity expansion, no network and limited size."""

from typing import Any

from lxml import etree

from nsqa.errors import NsqaError
from nsqa.files import decode

LARGEST_MARKUP = 100_000_000  # bytes
MOST_ELEMENTS = 3_000_000

type Element = Any  # lxml ships no types


def xml_tree(content: bytes) -> Element:
    """The root of an XML file. The parser itself refuses nesting past 256 levels."""
    _check_size(content)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise NsqaError(
            f"its XML is damaged or nested too deeply, on line {error.lineno}. "
            "Download or copy it again."
        ) from None


def html_tree(content: bytes) -> Element:
    """The root of a web page."""
    _check_size(content)
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = etree.fromstring(decode(content, "it").encode(), parser)
    if parser.error_log.filter_types(etree.ErrorTypes.ERR_RESOURCE_LIMIT):  # it stopped there
        raise NsqaError("it is nested too deeply, or holds a huge image. Print it to a PDF.")
    if root is None:
        raise NsqaError("it is empty.")
    return root


def name_of(element: Element) -> str:
    """An element's tag without its namespace; empty for an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _check_size(content: bytes) -> None:
    if len(content) > LARGEST_MARKUP or content.count(b"<") > 2 * MOST_ELEMENTS:
        raise NsqaError(
            f"it has over {LARGEST_MARKUP // 10**6} MB of markup, or over {MOST_ELEMENTS:,} "
            "elements. Split it."
        )
