"""How papers mark their parts in words, whatever the format."""

import re

CAPTION = re.compile(
    r"(?:Supplementary |Extended Data |Appendix )?"
    r"(?P<what>(?i:fig(?:ure|\.)?|table|tab\.|scheme|algorithm|listing|chart|plate|box|map|exhibit))"
    r" ?(?:[A-Z]\.?)?(?:\d+(?:\.\d+)?[a-z]?|[IVX]+\b)"
    r"(?P<stop> ?[:.|—–](?!\d)|\Z| (?=[A-Z(]))"
)
SECTION_NUMBER = re.compile(r"(?:(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.?|[IVX]{1,4}\.)\s+(?=[^\Wa-z])")
_USUAL_HEADING = re.compile(
    r"(?:abstract|summary|introduction|background|related works?|(?:materials? and )?methods?"
    r"|methodology|experiments?|results?(?: and discussions?)?|discussion|limitations"
    r"|conclusions?|acknowledge?ments?|references|bibliography|funding"
    r"|appendix(?: [A-Z\d])?|appendices|supplementary materials?)[:.]?",
    re.I,
)
_NUMBERED_HEADING = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.? [A-Z][^.,;:!?]{2,70}")


def is_usual_heading(text: str) -> bool:
    """Whether most papers could have this heading, with or without a number."""
    number = SECTION_NUMBER.match(text)
    return bool(_USUAL_HEADING.fullmatch(text, number.end() if number else 0))


def numbered_level(text: str) -> int:
    """How deep a heading's number is: 2 for `3.1 Data`, and 0 without one."""
    number = SECTION_NUMBER.match(text)
    return number[0].strip().rstrip(".").count(".") + 1 if number else 0


def heading_level(line: str) -> int:
    """The level of a line that its words alone show to be a heading; else 0."""
    if is_usual_heading(line) or _NUMBERED_HEADING.fullmatch(line):
        return numbered_level(line) or 1
    return 0
