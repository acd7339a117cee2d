import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from nsqa import Matcher
from nsqa.kg.links import Link
from nsqa.kg.relations import CODES
from nsqa.model.readers.items import items_of
from nsqa.model.readers.replies import agreements, is_denied, is_polar
from nsqa.model.readers.spans import Span
from nsqa.model.readers.transformer.adapter import adapt, merge
from nsqa.pipelines.features.live import example_of

DISTINCT = CODES["distinct"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Do they use BERT?", True),
        ("is it public or not", True),
        ("In the second test, was any graph or table used?", True),
        ("Do they use BERT or GloVe?", False),
        ("Can you list the baselines?", False),
        ("Isotopes of which element?", False),
    ],
)
def test_which_questions_want_yes_or_no(question, expected):
    assert is_polar(question) == expected


def test_a_list_is_cut_only_where_its_items_stand_apart():
    text = Matcher().analyse("the LDA model (Ba, 2010), a new SVM and CRF")
    example, inside = example_of(text, text, []), {"LDA", "model", "a", "SVM", "CRF"}
    logits = np.array([1 if token in inside else -1 for token in text.tokens])
    items = items_of(example, Span(0, 1, len(logits) - 1, 0), logits)
    assert [text.text[a:b] for a, b in items] == ["LDA model", "a new SVM", "CRF"]


def test_no_item_ends_with_a_comma():
    text = Matcher().analyse("SVM, and CRF")
    items = items_of(example_of(text, text, []), Span(0, 0, 3, 0), np.array([1, 1, -1, 1]))
    assert [text.text[a:b] for a, b in items] == ["SVM", "CRF"]


@pytest.mark.parametrize(
    ("text", "end", "items"),
    [
        ("LDA (Ba, 2010), SVM [3], and CRF.", ".", ["LDA", "SVM", "CRF"]),
        ("a map (x, y) of bees (Ba, 2010)", "2010", ["a map (x, y) of bees"]),
        ("the GloVe [3] vectors (GV)", "GV", ["the GloVe [3] vectors (GV)"]),
    ],
)
def test_brackets_stay_whole_and_citations_end_no_item(text, end, items):
    analysed = Matcher().analyse(text)
    inside = np.array([-1 if token in ("x", "Ba") else 1 for token in analysed.tokens])
    span = Span(0, 0, analysed.tokens.index(end), 0)
    assert [
        text[a:b] for a, b in items_of(example_of(analysed, analysed, []), span, inside)
    ] == items


@given(st.lists(st.tuples(st.floats(-9, 9), st.integers(0, 9), st.integers(0, 5)), min_size=1))
def test_agreement_is_the_expected_f1(drawn):
    spans = [Span(score, first, first + more, 0) for score, first, more in drawn]
    tokens = [set(range(span.first, span.last + 1)) for span in spans]
    chances = torch.tensor([span.score for span in spans]).softmax(0).tolist()
    f1 = [[2 * len(a & b) / (len(a) + len(b)) for b in tokens] for a in tokens]
    assert agreements(spans) == pytest.approx(np.dot(f1, chances), abs=1e-5)


def test_an_adapter_starts_as_no_change_and_merges_into_the_same_function():
    network, inputs = nn.Sequential(*(nn.Linear(6, 6) for _ in range(3))), torch.randn(4, 6)
    before = network.requires_grad_(False)(inputs)
    adapt(network, 2)
    torch.testing.assert_close(network(inputs), before)
    nn.init.normal_(network[2].up)
    changed = network(inputs)
    merge(network)
    torch.testing.assert_close(network(inputs), changed)
    assert not torch.allclose(changed, before) and isinstance(network[2], nn.Linear)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The raters were not blinded.", True),
        ("We used no blinded raters.", True),
        ("The raters were blinded, not paid.", False),
        ("We not only blinded the raters.", False),
    ],
)
def test_a_sentence_that_negates_the_question(sentence, expected):
    matcher = Matcher()
    context, question = matcher.analyse(sentence), matcher.analyse("Were the raters blinded?")
    example = example_of(context, question, matcher.link(context, [question])[0])
    assert is_denied(example, Span(0, 0, len(context.tokens) - 1, 0), DISTINCT) == expected


def test_a_negated_opposite_denies_nothing():
    context, question = map(Matcher().analyse, ("It is not private.", "Is it public?"))
    example = example_of(context, question, [Link(3, 2, DISTINCT, 1)])
    assert not is_denied(example, Span(0, 0, 4, 0), DISTINCT)
