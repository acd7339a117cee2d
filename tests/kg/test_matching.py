from itertools import product
from random import Random
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsqa import Matcher, NsqaError, Workspace
from nsqa.kg.build import write_graph
from nsqa.kg.relations import INVERSE
from nsqa.kg.reword import Reworder
from nsqa.kg.sources.source import Source
from nsqa.kg.text.normalise import lemma
from nsqa.kg.text.tokens import tokenise

TERMS = ["cat", "dog", "animal", "run", "network", "hot"]
texts = st.lists(st.sampled_from([*TERMS, "Cats", "running", "the", "of", ",", "3g"]), max_size=9)
term, weight = st.sampled_from(TERMS), st.sampled_from([0.25, 0.5, 1.0])


def matcher_of(*edges):
    with TemporaryDirectory() as home:
        workspace = Workspace(home)
        write_graph(workspace.graph_file, [Source.of("ontology", edges)])
        return workspace.matcher()


def links(matcher, context, question):
    found = matcher.relate(context, question)
    c, q = found["context_tokens"], found["question_tokens"]
    return {(c[p["context"]], p["relation"], q[p["question"]]) for p in found["pairs"]}


@settings(max_examples=40)
@given(st.lists(st.tuples(term, st.sampled_from(list(INVERSE)), term, weight)), texts, texts)
def test_the_matrix_equals_a_plain_loop_over_token_pairs(edges, context, question):
    context, question = " ".join(context), " ".join(question)
    both_ways = edges + [(b, INVERSE[relation], a, w) for a, relation, b, w in edges]
    steps = {(a, b) for a, relation, b, _ in both_ways if relation != "distinct" and a != b}
    expected, indirect = {}, set()
    for (c, left), (q, right) in product(
        *(enumerate(tokenise(t).words) for t in (context, question))
    ):
        if not (left.is_content and right.is_content):
            continue
        a, b = lemma(left.text), lemma(right.text)
        direct = [(r, w) for head, r, tail, w in both_ways if (head, tail) == (a, b)]
        for relation, w in [("same", 1)] if a == b else direct:
            expected[c, q, relation] = max(w, expected.get((c, q, relation), 0))
        if a != b and not direct and any({(a, m), (m, b)} <= steps for m in TERMS):
            indirect.add((c, q))

    pairs = matcher_of(*edges).relate(context, question)["pairs"]
    found = {(p["context"], p["question"], p["relation"]): p["weight"] for p in pairs}
    assert len(found) == len(pairs)
    assert {key: w for key, w in found.items() if key[2] != "indirect"} == expected
    assert {key[:2] for key in found if key[2] == "indirect"} == indirect
    assert all(0 < w <= 1 for w in found.values())


@pytest.mark.parametrize("phrase", ["neural network", "Neural-Networks", "neural_network"])
def test_phrases(phrase):
    matcher = matcher_of(("neural network", "synonym", "connectionist model", 1))
    found = links(matcher, "We use connectionist models, not a model.", f"Which {phrase}?")
    assert {(c, r, lemma(q)) for c, r, q in found} == set(
        product(["connectionist", "models"], ["synonym"], ["neural", "network"])
    )


@pytest.mark.parametrize("short", ["(ACO)", "ACO"])
def test_abbreviations_that_the_text_defines(short):
    matcher, context = matcher_of(), f"The Ant Colony Optimization {short} method works."
    expected = {(word, "abbreviation", "ACO") for word in ("Ant", "Colony", "Optimization")}
    assert links(matcher, context, "What is ACO?") == expected | {("ACO", "same", "ACO")}
    assert ("ACO", "abbreviation", "ant") in links(matcher, context, "ant colony optimization?")
    assert links(matcher, "The bee method ACO works.", "Is ACO?") == {("ACO", "same", "ACO")}


@pytest.mark.parametrize("term", ["Alzheimer’s disease", "TCP/IP", "vitamin A", "farmers' market"])
def test_a_term_matches_its_own_spelling_and_no_less(term):
    matcher = matcher_of((term, "synonym", "thing", 1))
    assert links(matcher, f"We saw {term} there.", "Thing?")
    assert not links(matcher, "Alzheimer, TCP, vitamin C and a market.", "Thing?")


@pytest.mark.parametrize(
    ("term", "written", "other"),
    [
        ("CD4+ T cell", "CD4+ T cells", "CD4− T cells"),
        ("Ca2+", "Ca²⁺", "Ca2"),
        ("Ca", "Ca", "can't"),
        ("C#", "C#", "C and C++"),
        ("poly(A)", "poly(A)", "poly(U)"),
        ("poly(ethylene glycol)", "poly(ethylene glycol)", "ethylene glycol"),
        ("IL-6", "IL6", "IL-8"),
        ("Crohn's_disease", "Crohn’s disease", "Crohn"),
        ("diabetes, type 2", "diabetes, type 2", "diabetes"),
        ("IL6", "IL-6", "IL-8"),
        ("TNF-alpha", "TNFα", "TNF-β"),
        ("NF-κB", "NF-kappaB", "NF"),
        ("β", "beta", "B"),
        ("CRF", "BERT+CRF", "BERT"),
        ("AIDS", "AIDS", "aids"),
        ("LOT", "LOTs", "a lot"),
        ("aid", "aids", "AIDS"),
        ("cpu", "CPU", "GPU"),
        ("data", "THE DATA SET", "dates"),
        ("leaf", "Leaves", "left"),
        ("leave", "leaves", "leaf"),
        ("type two diabetes", "type 2 diabetes", "type 1 diabetes"),
        ("vitamin A deficiency", "vitamin A deficiency", "vitamin deficiency"),
    ],
)
def test_scientific_words(term, written, other):
    matcher = matcher_of((term, "synonym", "thing", 1))
    assert links(matcher, f"We saw ({written}), then.", "Thing?")
    assert not links(matcher, f"We saw {other} then.", "Thing?")


@pytest.mark.parametrize("pair", ["Leaves/leaf", "5/five", "α/alpha", "IL6/IL-6", "Ca/Ca"])
def test_two_ways_to_write_a_word_link_without_a_graph(pair):
    assert {relation for _, relation, _ in links(Matcher(), *pair.split("/"))} == {"same"}


def test_acronyms_are_not_their_everyday_words():
    assert not links(Matcher(), "Sleep aids memory a lot.", "Is AIDS a LOT?")


def test_abbreviations_with_digits_or_the_short_form_first():
    context = "The MTR (mean tidal range) and interleukin-6 (IL-6) rose."
    found = links(Matcher(), context, "Did IL-6 follow the mean tidal range?")
    assert {("MTR", "abbreviation", "tidal"), ("interleukin", "abbreviation", "IL")} <= found


PAPER = "Ant colony optimization (ACO) is slow. We use word embeddings such as GloVe and fastText."


def test_a_paper_teaches_its_own_matcher_alone():
    shared = matcher_of(("fast", "synonym", "quick", 1))
    own = shared.for_paper(PAPER, "a.pdf")
    context, question = "ACO with GloVe is fast.", "Which embeddings suit ant colony optimization?"
    found = links(own, context, question)
    assert {("GloVe", "is_a", "embeddings"), ("ACO", "abbreviation", "colony")} <= found
    assert ("colony", "abbreviation", "ACO") in links(own, "Ant colony optimization.", "ACO?")
    assert links(own, context, "Quick?") and own.index is shared.index
    assert not links(shared, context, question)
    assert not links(own.for_paper("Other words.", "b.pdf"), context, question)
    (step,) = own.relate(context, "Embeddings?", explain=True)["pairs"][0]["why"]["steps"]
    assert step["paper"] == "a.pdf" and step["sentence"].startswith("We use word")


def test_stand_ins_include_terms_of_several_words():
    matcher = matcher_of(
        ("MI", "synonym", "death of heart muscle", 0.5), ("MI", "distinct", "x", 1)
    )
    assert matcher.stand_ins("mi") == [
        (("mi",), "same", 1),
        (("death", "heart", "muscle"), "synonym", 0.5),
    ]
    own = matcher.for_paper(PAPER, "a.pdf")
    terms = own.analyse("Is ant colony optimization slow?").terms
    assert (("aco",), "abbreviation", 1) in [s for term in terms for s in own.stand_ins(term)]


@settings(max_examples=25)
@given(st.lists(st.tuples(term, st.sampled_from(list(INVERSE)), term, weight)), texts, texts)
def test_every_link_says_why_it_exists(edges, context, question):
    matcher, texts = matcher_of(*edges), (" ".join(context), " ".join(question))
    stated = edges + [(b, INVERSE[relation], a, w) for a, relation, b, w in edges]
    pairs = matcher.relate(*texts, explain=True)["pairs"]
    for pair in pairs:
        why = pair.pop("why")
        chain = [why["context_term"], *(step["tail"] for step in why["steps"])]
        assert chain[-1] == why["question_term"]
        assert chain[1:-1] == ([why["middle"]] if pair["relation"] == "indirect" else [])
        for head, step in zip(chain, why["steps"], strict=False):
            assert (head, step["relation"], step["tail"], step["weight"]) in stated
            assert step["source"] == "ontology"
    assert pairs == matcher.relate(*texts)["pairs"]


def test_too_many_links_are_refused():
    with pytest.raises(NsqaError, match="links"):
        matcher_of().relate("x " * 50_000, "x " * 1000)


def test_rewording_never_uses_a_distinct_term():
    matcher = matcher_of(
        ("hot", "synonym", "warm", 1), ("hot", "distinct", "cold", 1), ("warm", "is_a", "cold", 1)
    )
    question = matcher.analyse("What is hot today?")
    words = set(" ".join(Reworder(matcher).reword(question, map(Random, range(100)))).split())
    assert "warm" in words and "cold" not in words
