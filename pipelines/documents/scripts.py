"""Raised and lowered text in plain characters: `10^5`, `x_i`, `CO2`, the citation in `41 [9]`."""

import re

_MARKS = re.compile(r"\d{1,3}(?: ?[,–\-−] ?\d{1,3})*,?")
_ORDINALS = ("st", "nd", "rd", "th")
_SYMBOLS = re.compile(r"[*∗†‡§¶®™©′’'°◦∘,]+|\[.*\]|\(\d[\d,–\- ]*\)")
# What takes an exponent: ten, two, a variable, a unit, or a bracket that closes a term.
_BASE = re.compile(
    r"(?:(?<![\d.,])(?<![^\W\d]-)(?:10|2)|(?<![^\W\d])(?<![\-’'])(?:[^\W\d]|[kcdmnµμ]m|ft|mi|sin|cos|tan|log)"
    r"|[+−=].*[)\]]|[|‖])\Z"
)
_SIMPLE = re.compile(r"[+\-]?[^\W_]+(?:\.\d+)?|[+\-]|\d[+\-]")


def raised(before: str, script: str) -> str:
    """What to write after the text `before` for a superscript."""
    if script in _ORDINALS or _SYMBOLS.fullmatch(script):
        is_citation = script[0] in "[(" and before[-1:].isalnum()
        return " " + script if is_citation else script.replace("◦", "°").replace("∘", "°")
    if not before or before[-1] in " ([":  # an isotope, or the mark of a footnote
        return "^" + script
    if _MARKS.fullmatch(script) and not (script.isdigit() and _BASE.search(before[-30:])):
        return f" [{script}]" if before[-1].isalnum() else f"[{script}]"
    return "^" + _grouped(script)


def lowered(before: str, script: str) -> str:
    """What to write after the text `before` for a subscript."""
    is_formula = script.isdigit() and (before[-1:].isalpha() or before.endswith(")"))
    return script if is_formula else "_" + _grouped(script)


def _grouped(script: str) -> str:
    script = script.replace("−", "-").replace("–", "-")
    return script if _SIMPLE.fullmatch(script) else f"{{{script}}}"
