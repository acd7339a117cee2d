from itertools import product

import pytest
import torch
import transformers
from helpers import sample_rows
from torch.utils.data import DataLoader

from nsqa import NsqaError, PieceCollator, RuleLayer, ShardDataset, piece_links, steer
from nsqa.model.readers.search import read
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.readers.loading import new_reader
from nsqa.pipelines.training.settings import Settings

CONTEXT, QUESTION = sample_rows("test")[0]["context"], "What lowers losses?"


@pytest.fixture
def tokenizer(tiny_bert):
    return transformers.AutoTokenizer.from_pretrained(tiny_bert)


@pytest.mark.parametrize("window", [64, 256])
def test_pieces_are_linked_exactly_where_their_words_are(sample, tokenizer, window):
    matcher = sample.workspace.matcher()
    words = matcher.relate(CONTEXT, QUESTION)
    wanted = {
        (c, q, pair["relation"])
        for pair in words["pairs"]
        for c, q in product(
            *(range(*words[f"{s}_offsets"][pair[s]]) for s in ("context", "question"))
        )
    }
    windows, found = piece_links(matcher, tokenizer, CONTEXT, QUESTION, window), set()
    for own in windows:  # each piece is a letter
        links = zip(own["link_context"], own["link_question"], own["link_relation"], strict=True)
        found |= {(own["offsets"][c][0], own["offsets"][q][0], name) for c, q, name in links}
        assert len(own["inputs"]["input_ids"]) <= window
    assert found == wanted and (len(windows) > 1) == (window == 64)
    with pytest.raises(NsqaError, match="half a window"):
        piece_links(matcher, tokenizer, CONTEXT, QUESTION * 20, window)


@pytest.mark.usefixtures("in_32_bits")
def test_a_steered_model_reads_as_the_trainers_does(sample, tokenizer, tiny_bert):
    folder = sample.workspace.features("sample", "test")
    row, example = next(iter(ShardDataset(folder))), next(iter(Shards(folder)))[0]
    batch = PieceCollator(tokenizer, 256)([row])
    start, end = batch.pop("start_positions").item(), batch.pop("end_positions").item()
    assert tokenizer.decode(batch["input_ids"][0, start : end + 1]) == row["answers"][0]["text"]

    model = transformers.AutoModelForQuestionAnswering.from_pretrained(tiny_bert)
    steer(model, "r1")
    steer(model, "r2", rho=50)
    logits = model(**batch).start_logits[0]
    settings = Settings.of({"encoder": str(tiny_bert), "rho": 50}).network
    theirs = read(new_reader("test", settings, "r2"), [example]).start[0]
    first = row["answers"][0]["first_token"]
    torch.testing.assert_close(logits[start] - logits[0], theirs[first], atol=1e-6, rtol=0)
    assert not torch.equal(model(**batch | {"links": 0 * batch["links"]}).start_logits[0], logits)


def test_a_loaders_batch_goes_straight_into_the_rules(sample):
    dataset = ShardDataset(sample.workspace.features("sample", "train"), shuffle=True)
    loader = DataLoader(dataset, batch_size=4)
    first, second = ([name for batch in loader for name in batch["id"]] for _ in range(2))
    assert len(loader) == 20 and first != second and sorted(first) == sorted(second)
    batch = next(iter(loader))
    scores = torch.zeros(*batch["context_mask"].shape, batch["question_mask"].size(1))
    steered = RuleLayer("same -> aligned @ 1", dataset.relations)(scores, batch["links"])[0]
    for row, c, q in steered.nonzero().tolist():
        assert (
            batch["context_tokens"][row][c][:2].lower()
            == batch["question_tokens"][row][q][:2].lower()
        )
    assert steered.any()
