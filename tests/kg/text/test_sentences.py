import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsqa.kg.text.sentences import LONGEST_SENTENCE, sentences


@pytest.mark.parametrize(
    "pieces",
    [
        ["Bees work. ", "Do wasps? ", "No!"],
        ["See Fig. 2 of A. Author et al. (2001), e.g. Table 1."],
        ["It weighs 3.5 kg.[4, 5] ", "That is a lot."],
        ["It was full. [4] ", "That is rare."],
        ["They said “enough.” ", "We stopped."],
        ["A heading\n\n", "its text\ngoes on."],
    ],
)
def test_where_sentences_end(pieces):
    text = "".join(pieces)
    assert [text[start:end] for start, end in sentences(text)] == pieces


@given(st.lists(st.sampled_from(["Word", "x" * 900, ". ", " ", "\n\n", "[1]"]), max_size=40))
def test_sentences_are_short_and_cover_the_text(parts):
    text = "Start" + "".join(parts)
    found = [text[start:end] for start, end in sentences(text)]
    assert "".join(found) == text
    assert all(len(sentence.rstrip()) <= LONGEST_SENTENCE for sentence in found)
