"""Is-a statements: "embeddings such as GloVe and fastText", "BERT, a language model"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nsqa.kg.text.phrases import tagged

# Nouns that, next to a name, say what it names: "the SQuAD dataset", but not "the BERT output".
ROLES = frozenset(
    """
    dataset corpus corpora benchmark treebank database lexicon ontology model baseline algorithm
    method architecture framework system toolkit tool library package software platform classifier
    parser tagger tokenizer optimizer embedding metric measure score test task challenge language
    technique protocol assay kit gene protein enzyme receptor kinase inhibitor antibody virus
    strain pathway telescope satellite survey index questionnaire api
    """.split()  # noqa: SIM905
)
# Nouns too empty to be a kind or a thing.
_EMPTY = frozenset(
    """
    thing way one type kind sort part example case result aspect issue point number set variety
    range lot bit majority subset step work study paper reason fact term form table figure fig
    section appendix equation detail item instance version variant extension combination
    """.split()  # noqa: SIM905
)

# Patterns over the tags of `phrases`.
_THING = r"[ad]?[jNns]{0,4}[Nns](?:(?<=N)q)?(?:\(N\))?"
_NAME = r"N{1,4}(?:q)?(?:\(N\))?"
_NAMED = rf"(?:d?[jn]{{0,2}}{_NAME}|d?[jns]{{1,4}}\(N\))"
_KIND = r"(?P<kind>[jNn]{0,4}[ns])(?![Nns])"
_KINDS = r"(?P<kind>[jNn]{0,3}s)(?:\(N\))?"


def _list(item: str) -> str:
    return rf"(?P<things>{item}(?:,{item}){{0,12}}(?:,?c{item})?)(?![Nnsf])"


def _pairs(item: str) -> str:
    return rf"(?P<things>{item}(?:,{item}){{0,12}}(?:,?c{item}|,{item}))(?![Nnsf])"


class _Pattern(NamedTuple):
    tags: str
    weight: float
    needs_role: bool = False


_PATTERNS = {
    "such as": _Pattern(rf"{_KINDS}[,(]?E[,:]?{_list(_THING)}", 0.9),
    "including": _Pattern(rf"{_KINDS}[,(]?I[,:]?{_list(_NAMED)}", 0.8),
    "and other": _Pattern(rf"(?P<things>{_THING}),?co{_KINDS}", 0.8),
    "colon": _Pattern(rf"q{_KINDS}[:(]{_pairs(_THING)}", 0.8),
    "is a": _Pattern(rf"(?:^|(?<=[,:;]))(?P<things>{_NAMED})ba{_KIND}", 0.9),
    "apposition": _Pattern(rf"(?P<things>{_NAME})[,(:]a{_KIND}(?!b)", 0.8),
    "called": _Pattern(rf"{_KIND},?K(?P<things>{_NAMED})", 0.9),
    "use as": _Pattern(rf"u{_list(_NAMED)}A[ad]?{_KIND}", 0.8),
    "name role": _Pattern(
        rf"(?P<things>{_NAME}(?:(?:,{_NAME}){{0,8}},?c{_NAME})?)(?P<kind>[ns]{{1,3}})", 0.7, True
    ),
}
_COMPILED = {name: (re.compile(p.tags), p) for name, p in _PATTERNS.items()}


class Statement(NamedTuple):
    """That `thing` is a `kind`, and how far the wording can be trusted to mean so."""

    thing: str
    kind: str
    weight: float


def statements(sentence: str) -> Iterator[Statement]:
    """What a sentence says is a kind of what."""
    words, tags = tagged(sentence)
    for compiled, pattern in _COMPILED.values():
        for match in compiled.finditer(tags):
            kind = words[slice(*match.span("kind"))]
            noun = kind[-1].removesuffix("s")
            if noun in _EMPTY or (pattern.needs_role and noun not in ROLES):
                continue
            for item in re.compile(r"[jNns][jNnsq]*").finditer(tags, *match.span("things")):
                yield Statement(
                    " ".join(words[slice(*item.span())]), " ".join(kind), pattern.weight
                )
