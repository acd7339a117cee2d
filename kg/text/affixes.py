"""The tokeniser's rules, read from the installed spaCy without the seconds that importing it takes.

spaCy keeps them in modules of plain lists. Those are imported under another package name, so that
its `__init__`, which loads thinc and torch, does not run, and a later `import spacy` is unharmed.
"""

import re
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from nsqa.errors import NsqaError
from nsqa.kg.text.normalise import JOINERS

_ALIAS = "_nsqa_spacy"
_ALWAYS_SPLIT = rf"[{re.escape(JOINERS)}–—/()\[\];]"


class Rules(NamedTuple):
    """What comes off the front and the end, where the rest is cut, and what no rule applies to."""

    prefix: re.Pattern[str]
    suffix: re.Pattern[str]
    infix: re.Pattern[str]
    exceptions: dict[str, list[str]]  # each has a full stop or an apostrophe


@cache
def rules() -> Rules:
    """They are loaded on first use."""
    common, english, special = _spacy_modules(
        "punctuation", "en.punctuation", "en.tokenizer_exceptions"
    )

    def any_of(patterns: list[str]) -> str:
        return "|".join([*filter(None, patterns), _ALWAYS_SPLIT])

    # Without the rule that splits units from numbers, "3G" is one token.
    suffixes = [rule for rule in common.TOKENIZER_SUFFIXES if "km" not in rule]
    # Contractions stay; "id", "wed" and "cannot" are words, and "8)" is no smiley here.
    exceptions = {
        text.replace("'", mark): [token["text"].replace("'", mark) for token in tokens]
        for text, tokens in special.TOKENIZER_EXCEPTIONS.items()
        if re.fullmatch(r"[A-Za-z.'’]+", text) and not text.isalpha()
        for mark in "'’"
    }
    return Rules(
        re.compile(any_of(common.TOKENIZER_PREFIXES)),
        # Looking ahead spares most characters a trial of every rule.
        re.compile(f"(?![a-z0-9])(?:{any_of(suffixes)})$"),
        re.compile(f"(?![A-Za-z0-9])(?:{any_of(english.TOKENIZER_INFIXES)})"),
        exceptions,
    )


def _spacy_modules(*names: str) -> list[ModuleType]:
    """Modules of `spacy.lang`, with stand-ins for the heavy ones that they import."""
    if not ((spec := find_spec("spacy")) and spec.origin):
        raise NsqaError("Splitting text into words needs spaCy. Run `pip install spacy`.")
    folder = Path(spec.origin).parent
    stand_ins: dict[str, dict[str, Any]] = {
        _ALIAS: {"__path__": [str(folder)]},
        f"{_ALIAS}.lang.en": {"__path__": [str(folder / "lang" / "en")]},
        f"{_ALIAS}.symbols": {"ORTH": "text", "NORM": "norm"},
        f"{_ALIAS}.util": {"update_exc": dict.__or__},
    }
    for name, content in stand_ins.items():
        module = ModuleType(name)
        vars(module).update(content)
        sys.modules.setdefault(name, module)
    return [import_module(f"{_ALIAS}.lang.{name}") for name in names]
