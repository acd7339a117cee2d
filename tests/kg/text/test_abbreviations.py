import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsqa.kg.text.abbreviations import abbreviations


def pairs(text, **options):
    return [(pair.short, pair.long) for pair in abbreviations(text, **options)]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We ran ant colony optimization (ACO) twice.", "ACO", "ant colony optimization"),
        ("The WTD (water table depth) rose.", "WTD", "water table depth"),
        ("A trait (leaf area index [LAI]) was measured.", "LAI", "leaf area index"),
        ("in adults with type 1 diabetes (T1D)", "T1D", "type 1 diabetes"),
        ("We measured interleukin-10 (IL-10).", "IL-10", "interleukin-10"),
        ("by tumour necrosis factor alpha (TNF-α)", "TNF-α", "tumour necrosis factor alpha"),
        (
            "with transforming growth factor β (TGF-beta)",
            "TGF-beta",
            "transforming growth factor β",
        ),
        ("Two recurrent neural networks (RNNs) read it.", "RNNs", "recurrent neural networks"),
        ("a sequence to sequence (seq2seq) model", "seq2seq", "sequence to sequence"),
        ("in a two-dimensional (2D) grid", "2D", "two-dimensional"),
        ("It uses the web ontology language (OWL).", "OWL", "web ontology language"),
        ("The body mass index (BMI; n = 40) fell.", "BMI", "body mass index"),
        ("A tagger (conditional random field; CRF) won.", "CRF", "conditional random field"),
        ("Errors (SD: standard deviation) are small.", "SD", "standard deviation"),
        ("We use hidden Markov models [12] (HMMs).", "HMMs", "hidden Markov models"),
        ("We use random forests (Ho, 1995) (RF).", "RF", "random forests"),
        ("the “mean squared error” (MSE)", "MSE", "mean squared error"),
        ("the mean squared\nerror (MSE)", "MSE", "mean squared\nerror"),
        ("They were anti-hepatitis B virus (HBV) positive.", "HBV", "hepatitis B virus"),
        ("Soils lack nitrogen (N).", "N", "nitrogen"),
    ],
)
def test_forms(text, short, long):
    assert pairs(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "The lower effect is shown in the first table (left).",
        "The patients improved (P < 0.05).",
        "We found it in Paris (France).",
        "It follows the figures (Fig. 2).",
        "It binds at the site(s) of the amino poly(A) tail.",
        "We counted all cells. Dead ones (CD) were few.",
        "Ant Colony Optimization ACO",
        "(ABC)",
        "",
    ],
)
def test_other_brackets_define_nothing(text):
    assert pairs(text) == []


def test_a_long_form_does_not_reach_into_earlier_brackets():
    found = pairs("We test English-French (En-Fr) and English-Italian (En-It).")
    assert found == [("En-Fr", "English-French"), ("En-It", "English-Italian")]


def test_text_that_has_lost_its_brackets():
    text = "The Ant Colony Optimization ACO method beats the internet IT, and mean rank (MR)."
    assert pairs(text, unbracketed=True) == [
        ("ACO", "Ant Colony Optimization"),
        ("MR", "mean rank"),
    ]


def test_a_record_also_reads_as_a_mapping():
    (pair,) = abbreviations("mean rank (MR)")
    assert (pair["short"], pair["long_end"]) == ("MR", 9)
    assert json.loads(json.dumps(dict(pair)))["long"] == "mean rank"
    with pytest.raises(KeyError):
        pair["keys"]


PIECES = ["mean", "rank", "MR", "α", "2", "İ", "ß", "ﬁ", *" ()[],;:-'\n."]


@given(st.lists(st.sampled_from([*PIECES, " mean rank ", " (MR) "]), max_size=30).map("".join))
def test_offsets_point_at_the_forms(text):
    for pair in abbreviations(text, unbracketed=True):
        assert text[pair.short_start : pair.short_end] == pair.short != ""
        assert text[pair.long_start : pair.long_end] == pair.long != ""


def test_medline_records(shared):
    right = found = labelled = 0
    for line in (shared / "abbreviations/ab3p.jsonl").read_text("utf-8").splitlines():
        record = json.loads(line)
        gold = {(short.strip(), long.strip()) for short, long in record["pairs"]}
        ours = set(pairs(record["text"]))
        right, found = right + len(gold & ours), found + len(ours)
        # Some texts stop before the sentences that their labels come from.
        labelled += sum(all(form in record["text"] for form in pair) for pair in gold)
    assert right / found > 0.96
    assert right / labelled > 0.88
