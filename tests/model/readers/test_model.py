from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
import transformers
from helpers import jsonl, sample_rows, written
from hypothesis import given
from hypothesis import strategies as st
from textbook import Textbook

from nsqa.model.readers.batch import Reading
from nsqa.model.readers.bidaf import threads
from nsqa.model.readers.search import find_replies, read
from nsqa.model.readers.spans import best_spans, span_loss, windows
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.readers.loading import new_reader
from nsqa.pipelines.training.settings import Settings


@pytest.fixture
def rows(sample, tmp_path):
    """Examples of very different sizes, and word vectors."""
    odd = [("a", "a"), ("I", "?"), ("x y . z", "Is the main goal quick, or what is it to be?")]
    listed = sample_rows("test")[3:7] + [
        {"context": c, "question": q, "answer": c[0]} for c, q in odd
    ]
    sample("data", "add", "odd", jsonl(tmp_path / "dev.jsonl", listed))
    sample("features", "make", "--dataset", "odd", "--split", "dev")
    (examples,) = Shards.of(sample.workspace, "odd", "dev")
    words, random = sorted(set(examples[0].context_tokens)), np.random.default_rng(0)
    lines = (" ".join([word, *map(str, random.normal(size=300))]) for word in words)
    sample("data", "vectors", written(tmp_path / "vectors.txt", "\n".join(lines)))
    return examples, Vectors.of(sample.workspace)


def reader_of(rule="r1", vectors=None, **settings):
    torch.manual_seed(0)
    return new_reader("test", Settings.of(settings).network, rule, vectors)


def answers(reader, examples):
    return [replies[0].items for replies in find_replies(reader, examples)]


def assert_same_alone_and_in_a_batch(reader, examples):
    together = read(reader, examples)
    for number, example in enumerate(examples):
        size = len(example.context_tokens)
        for alone, batched in zip(read(reader, [example])[:2], together, strict=False):
            torch.testing.assert_close(alone[0, :size], batched[number, :size], atol=1e-5, rtol=0)
    assert answers(reader, examples) == [answers(reader, [example])[0] for example in examples]


@pytest.mark.parametrize("preset", ["fast", "paper"])
@pytest.mark.parametrize("has_vectors", [True, False])
def test_a_batch_changes_nothing(rows, preset, has_vectors):
    reader = reader_of("r2", rows[1] if has_vectors else None, preset=preset)
    assert_same_alone_and_in_a_batch(reader, rows[0])


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_threads_change_neither_dropout_nor_gradients(rows, monkeypatch, preset):
    def trained(cores):
        monkeypatch.setattr(torch, "get_num_threads", lambda: cores)
        reader = reader_of("r2", rows[1], preset=preset, hidden=8)
        reading = reader.network(reader.batcher(rows[0]))
        assert ("_Joined" in reading.start.grad_fn.name()) == (cores > 1)
        span_loss(reading, torch.zeros(len(rows[0]), 2, dtype=torch.long)).sum().backward()
        return reading, [parameter.grad for parameter in reader.network.parameters()]

    monkeypatch.setattr(threads, "LEAST_TOKENS", 1)
    monkeypatch.setattr(threads, "_threads", ThreadPoolExecutor)
    torch.testing.assert_close(trained(3), trained(1), atol=1e-5, rtol=1e-4)


def test_the_paper_preset_has_2_6_million_parameters_whatever_the_rule(rows):
    networks = (reader_of(rule, rows[1], preset="paper").network for rule in ("none", "r1", "r2"))
    (count,) = {sum(p.numel() for p in network.parameters()) for network in networks}
    assert count == pytest.approx(2_619_686, abs=1000)


def test_outputs_and_gradients_agree_with_the_textbook(rows):
    reader, oracle = reader_of("r1", rows[1], preset="paper", dropout=0), Textbook(300, dropout=0)
    twins = oracle.twins(reader.network)
    assert len(twins) == len(list(reader.network.parameters()))
    for theirs, ours in twins:
        theirs.data.copy_(ours)
    batch = reader.batcher(rows[0])
    readings = reader.network(batch), oracle(batch)
    torch.testing.assert_close(readings[0][:2], readings[1][:2])
    for reading in readings:
        span_loss(reading, torch.zeros(len(rows[0]), 2, dtype=torch.long)).sum().backward()
    for theirs, ours in twins:
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-5, rtol=1e-4)


def test_rules_steer_a_transformer(rows, tiny_bert):
    def reader(rule, rho):
        return reader_of(rule, encoder=str(tiny_bert), rho=rho)

    plain = read(reader("none", 0), rows[0][:1]).start
    torch.testing.assert_close(read(reader("r1", 0), rows[0][:1]).start, plain)
    assert not torch.allclose(read(reader("r1", 8), rows[0][:1]).start, plain, atol=1e-5)
    short = [example.window(0, 20) for example in rows[0]]
    assert_same_alone_and_in_a_batch(reader("r2", 8), short)


def test_a_model_without_a_fixed_window_and_with_its_null_piece_last(rows, tmp_path):
    pieces = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", *"▁abcdefghilmnorstuvw."]
    transformers.XLNetTokenizer(vocab=[(piece, -1.0) for piece in pieces]).save_pretrained(tmp_path)
    config = transformers.XLNetConfig(vocab_size=40, d_model=8, n_layer=1, n_head=2, d_inner=8)
    transformers.XLNetForQuestionAnsweringSimple(config).save_pretrained(tmp_path)
    reader = reader_of("none", encoder=str(tmp_path))
    example = rows[0][0]
    assert list(reader.batcher.windows(example)) == [(0, len(example.context_tokens))]
    batch = reader.batcher([example])
    assert batch.null_pieces.item() == batch.inputs["attention_mask"].sum() - 1
    assert batch.context_words.max() == len(example.context_tokens) - 1


@given(st.lists(st.integers(0, 12), max_size=60), st.integers(1, 30))
def test_windows_fit_and_skip_nothing(costs, room):
    found = list(windows(np.array(costs, int), room))
    assert {at for start, end in found for at in range(start, end)} == set(range(len(costs)))
    assert all(sum(costs[start:end]) <= room or end - start == 1 for start, end in found)


@given(st.integers(1, 50), st.integers(0, 99))
def test_span_search_equals_trying_every_span(length, seed):
    start, end = torch.randn(2, 1, length, generator=torch.Generator().manual_seed(seed))
    spans = [(a, b) for a in range(length) for b in range(a, min(a + 30, length))]
    scores = (start.T + end).tolist()
    spans.sort(key=lambda span: -scores[span[0]][span[1]])
    assert [span[1:3] for span in best_spans(Reading(start, end), 30, 3)[0]] == spans[:3]
