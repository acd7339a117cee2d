import subprocess
import sys

from nsqa.kg.sources.papers import LearntEdge, learnt_edges


def triples(text):
    return {edge[:3] for edge in learnt_edges(text)}


def test_an_edge_keeps_its_sentence_and_reaches_the_head_noun():
    text = "Words matter. We try word embeddings such as\nGloVe. We report mean rank (MR)."
    sentence = "We try word embeddings such as GloVe."
    assert learnt_edges(text) == [
        LearntEdge("GloVe", "is_a", "word embeddings", 0.9, sentence),
        LearntEdge("GloVe", "is_a", "embeddings", 0.9, sentence),
        LearntEdge("MR", "abbreviation", "mean rank", 1.0, "We report mean rank (MR)."),
    ]


def test_a_repeated_edge_keeps_its_plainest_sentence():
    (edge,) = learnt_edges(
        "We read the SQuAD dataset. SQuAD is a dataset. The SQuAD dataset is big."
    )
    assert edge.sentence == "SQuAD is a dataset."


def test_kinds_also_take_the_names_that_questions_use():
    found = triples("We train on the Europarl corpus, and give the BLEU score.")
    assert {("Europarl", "is_a", "dataset"), ("BLEU", "is_a", "metric")} <= found


def test_what_a_model_is_for_is_no_model():
    text = "We study named entity recognition (NER). The NER model solves the NER task."
    assert triples(text) == {
        ("NER", "abbreviation", "named entity recognition"),
        ("NER", "is_a", "task"),
    }


def test_learning_needs_no_spacy():
    code = "import sys, nsqa.kg.sources.papers; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
