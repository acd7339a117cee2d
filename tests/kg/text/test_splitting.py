"""nsqa's splitter against spaCy's."""

import re
import subprocess
import sys
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.lang.en import English
from spacy.symbols import ORTH
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from spacy.vocab import Vocab

from nsqa.kg.text import splitting
from nsqa.kg.text.affixes import rules
from nsqa.kg.text.normalise import JOINERS
from nsqa.kg.text.tokens import tokenise

ALWAYS = rf"[{re.escape(JOINERS)}–—/()\[\];]"
# Contractions stay; "id", "wed" and "cannot" are words, and "8)" is no smiley here.
EXCEPTIONS = {
    text: tokens
    for text, tokens in sorted(English.Defaults.tokenizer_exceptions.items())
    if re.fullmatch(r"[A-Za-z.'’]+", text) and not text.isalpha()
}
RULES = {
    "prefixes": [*filter(None, English.Defaults.prefixes), ALWAYS],
    # Without the rule that splits units from numbers, "3G" is one token.
    "suffixes": [*(r for r in English.Defaults.suffixes if r and "km" not in r), ALWAYS],
    "infixes": [*English.Defaults.infixes, ALWAYS],
}
PIECES = [*".,'’\"()[]-–—/;:+*^=<%$€°…©?!_²aÉé字3", "..", "……", "'s", "US", "Word"]


@cache
def spacy_tokenizer():
    return Tokenizer(
        Vocab(),
        rules=EXCEPTIONS,
        prefix_search=compile_prefix_regex(RULES["prefixes"]).search,
        suffix_search=compile_suffix_regex(RULES["suffixes"]).search,
        infix_finditer=compile_infix_regex(RULES["infixes"]).finditer,
    )


def by_spacy(chunk):
    return [token.text for token in spacy_tokenizer()(chunk)]


def test_the_exceptions_are_spacys():
    expected = {text: [token[ORTH] for token in tokens] for text, tokens in EXCEPTIONS.items()}
    assert rules().exceptions == expected


def test_splitting_does_not_import_spacy():
    code = """
import sys
from nsqa.kg.text.tokens import tokenise
print(*(word.text for word in tokenise("Don't (e.g. 3G).").words), "spacy" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "Do n't ( e.g. 3G ) . False\n"


def test_every_exception_is_split_as_spacy_does():
    for text in EXCEPTIONS:
        for chunk in (text, f"({text}).", f"and/{text}", f"{text}-like", f"'{text}'", text * 2):
            assert splitting.split(chunk) == by_spacy(chunk)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(list(EXCEPTIONS)) | st.text(max_size=2)))
def test_any_text_is_split_as_spacy_does(pieces):
    for chunk in "".join(pieces).split():
        assert splitting.split(chunk) == by_spacy(chunk)


@given(st.lists(st.sampled_from([*PIECES, " ", "\n", "\u2003", "\x1c", " " * 400, "x" * 300])))
def test_tokens_stand_at_their_offsets_and_cover_all_but_white_space(pieces):
    text = "".join(pieces)
    words, starts = tokenise(text)
    assert "".join(word.text for word in words) == "".join(text.split())
    assert starts == sorted(set(starts))
    assert all(text.startswith(word.text, at) for word, at in zip(words, starts, strict=True))
