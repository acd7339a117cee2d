import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsqa.kg.text.statements import statements


def said(sentence):
    return {(thing, kind) for thing, kind, _ in statements(sentence)}


@pytest.mark.parametrize(
    ("sentence", "things", "kind"),
    [
        ("We try embeddings such as GloVe and fastText.", "GloVe|fastText", "embeddings"),
        ("Tools, e.g., Moses [3] or Marian (Lee et al., 2018), help.", "Moses|Marian", "Tools"),
        ("They visit wet habitats such as marshes and lagoons.", "marshes|lagoons", "wet habitats"),
        ("We test several languages, including Thai and Hausa.", "Thai|Hausa", "languages"),
        ("We tune BERT, a language model, on it.", "BERT", "language model"),
        ("BERT (Devlin et al., 2019) is a language model based on it.", "BERT", "language model"),
        ("A magnetar is a neutron star with a strong field.", "magnetar", "neutron star"),
        ("Magnetars are neutron stars.", "Magnetars", "neutron stars"),
        ("They took aspirin and other drugs.", "aspirin", "drugs"),
        ("We train on the SQuAD dataset.", "SQuAD", "dataset"),
        ("We train on the SNLI and MNLI data sets.", "SNLI|MNLI", "data sets"),
        ("We have two strong baselines: (1) LDA and (2) BM25.", "LDA|BM25", "baselines"),
        ("The metrics are BLEU and METEOR.", "BLEU|METEOR", "metrics"),
        ("We use accuracy as the evaluation metric.", "accuracy", "evaluation metric"),
        ("As a baseline, we use BM25.", "BM25", "baseline"),
        ("We compare with LDA and BM25.", "LDA|BM25", "baseline"),
        ("We release a new corpus called NewsTalk.", "NewsTalk", "corpus"),
        ("We stained cells such as CD4+ lymphocytes.", "CD4+ lymphocytes", "cells"),
    ],
)
def test_wordings(sentence, things, kind):
    found = {(thing, stated.lower()) for thing, stated in said(sentence)}
    assert found == {(thing, kind.lower()) for thing in things.split("|")}


@pytest.mark.parametrize(
    "sentence",
    [
        "We average the BERT output.",
        "We train on the English corpus with Ekman's model.",
        "BERT is not a parser.",
        "It is a language model.",
        "In January, a wolf was seen.",
        "For BERT, a warm start helps.",
        "We note traits of mammals such as fur.",
        "Table 2 is a summary.",
        "ROUGE is a set of tools.",
    ],
)
def test_wordings_that_state_nothing(sentence):
    assert said(sentence) == set()


WORDS = "BERT GloVe models corpus a the is and other such as , : ( ) use called two [1] .".split()  # noqa: SIM905


@given(st.lists(st.sampled_from(WORDS), max_size=25))
def test_things_are_words_of_the_sentence(words):
    for thing, kind, weight in statements(" ".join(words)):
        assert set(thing.split()) <= set(words)
        assert kind
        assert 0 < weight <= 1
