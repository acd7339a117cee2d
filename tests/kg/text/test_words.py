import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsqa.kg.text.normalise import lemma, normalise, respell
from nsqa.kg.text.tokens import tokenise

SAME = """networks/network routing/routes analyses/analysis matrices/matrix criteria/criterion
    corpora/corpus embeddings/embedding backhauling/backhaul naïve/naive ﬁlter/filter CNNs/CNN
    indices/index hypotheses/hypothesis datasets/dataset Bases/base"""
DIFFERENT = """number/numb physics/physic news/new university/universe organ/organization first/1
    HTTPS/HTTP LED/lead"""


@pytest.mark.parametrize("pair", SAME.split())
def test_forms_of_one_word_share_a_lemma(pair):
    assert len(set(map(lemma, pair.split("/")))) == 1


@pytest.mark.parametrize("pair", DIFFERENT.split())
def test_different_words_do_not(pair):
    assert len(set(map(lemma, pair.split("/")))) == 2


def test_a_term_has_one_spelling():
    spellings = ["neural network", "Neural-Networks", "neural_network", "the  neural network"]
    assert set(map(normalise, spellings)) == {"neural network"}


WORDS = """the a A AIDS aids HTTPS LED LEDs leaves leave five 5 α TNFα CD4+ Fe(III) DATA SET CNNs
    IL-6 (x) vitamin 's CSVDBSs μm BERT+CRF""".split()  # noqa: SIM905


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=3))
def test_a_respelt_term_stays_as_it_is(words):
    term = normalise(" ".join(words))
    assert normalise(respell(term)) == term


@given(st.text() | st.lists(st.sampled_from([*WORDS, " ", "+", ","])).map("".join))
def test_tokens_are_all_of_the_text_at_their_offsets(text):
    words, starts = tokenise(text)
    assert all(text.startswith(word.text, at) for word, at in zip(words, starts, strict=True))
    assert "".join(word.text for word in words) == "".join(text.split())


def test_content_words():
    words = tokenise("The first two 3G calls (in 1854–1855) cost less.").words
    content = [word.text for word in words if word.is_content]
    assert content == ["first", "two", "3G", "calls", "1854", "1855", "cost", "less"]
