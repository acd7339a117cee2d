import json
import shutil
import subprocess
import sys

import pytest
import torch
from helpers import sample_rows, written

from nsqa.kg.matcher import Matcher
from nsqa.model.readers.search import read
from nsqa.model.readers.transformer.bert import Bert
from nsqa.model.weights import load_weights, trained_weights
from nsqa.pipelines.features.live import example_of
from nsqa.pipelines.readers.loading import new_reader, pretrained_reader
from nsqa.pipelines.workspace.settings import NetworkSettings

transformers = pytest.importorskip("transformers")
PAIRS = [(row["context"], row["question"]) for row in sample_rows("test")[::3]]
PAIRS += [("Café 北京 costs  5 € <s> [SEP] <pad>.\nBees 🐝 WORK", "Do bees work?")]


@pytest.fixture(scope="module")
def tiny_roberta(tmp_path_factory):
    from tokenizers import ByteLevelBPETokenizer

    folder, pieces = tmp_path_factory.mktemp("roberta"), ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    pieces.train_from_iterator([context for context, _ in PAIRS], 400, special_tokens=special)
    pieces.save_model(str(folder))  # vocab.json and merges.txt alone, as older models have
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 24}
    config = transformers.RobertaConfig(vocab_size=400, num_hidden_layers=3, **sizes)
    torch.manual_seed(0)
    transformers.RobertaForQuestionAnswering(config).save_pretrained(folder)
    return folder


@pytest.fixture(params=["bert", "roberta", "roberta with tokenizer.json"])
def model(request, tmp_path):
    kind, _, more = request.param.partition(" ")
    folder = shutil.copytree(request.getfixturevalue(f"tiny_{kind}"), tmp_path / "model")
    if more:
        transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    return folder


def examples():
    matcher = Matcher()
    texts = [tuple(map(matcher.analyse, pair)) for pair in PAIRS]
    return [example_of(c, q, matcher.link(c, [q])[0]) for c, q in texts]


@pytest.mark.parametrize("rule", ["none", "r1", "r2"])
def test_it_reads_as_transformers_does(model, rule, in_32_bits):
    settings = NetworkSettings(encoder=str(model), adapter=2)
    theirs, ours = (new_reader("", settings, rule, only_answers=own) for own in (False, True))
    assert isinstance(ours.encoder.model, Bert) and not isinstance(theirs.encoder.model, Bert)
    assert ours.frozen == theirs.frozen
    torch.manual_seed(0)
    weights = {name: torch.randn_like(w) for name, w in trained_weights(theirs.network).items()}
    for reader in ours, theirs:
        load_weights(reader.network, weights)
    stored = (model / "model.safetensors").read_bytes()
    ours.freeze()
    torch.testing.assert_close(
        read(ours, examples()), read(theirs, examples()), atol=2e-3, rtol=1e-3
    )
    assert (model / "model.safetensors").read_bytes() == stored


@pytest.mark.parametrize("change", [{"hidden_act": "relu"}, {"is_decoder": True}])
def test_an_unusual_model_is_left_to_transformers(tiny_bert, tmp_path, change):
    config = shutil.copytree(tiny_bert, tmp_path / "model") / "config.json"
    written(config, json.dumps(json.loads(config.read_text()) | change))
    assert isinstance(
        pretrained_reader(str(config.parent)).encoder.model, transformers.BertForQuestionAnswering
    )


def test_asking_does_not_import_transformers(tiny_bert, tmp_path):
    paper = written(tmp_path / "a.txt", "Bees work.")
    code = "import sys, nsqa; nsqa.Papers(sys.argv[1], home=sys.argv[2], reader=sys.argv[3])"
    code += ".ask('Who works?'); sys.exit('transformers' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, paper, tmp_path, tiny_bert], check=True)
