import json
import shutil
from statistics import stdev

import pytest
import torch
import transformers
from helpers import TINY, jsonl, sample_rows, weights, written

from nsqa.model.readers.search import read
from nsqa.model.readers.transformer import reader
from nsqa.pipelines.features.shards import Shards
from nsqa.pipelines.readers.folders import folder_reader
from nsqa.pipelines.readers.loading import trained_reader
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.workspace.manifests import write_manifest
from nsqa.pipelines.workspace.runs import Run


@pytest.mark.parametrize(
    ("given", "on_gpu", "has_vectors", "rate"),
    [
        ({}, False, True, 0.004),
        ({}, False, False, 0.007),
        ({}, True, False, 0.009),
        ({"batch_size": 8}, False, False, 0.004),
        ({"preset": "paper"}, False, False, 0.001),
        ({"encoder": "model"}, False, False, 0.0001),
    ],
)
def test_the_learning_rate_suits_the_device_and_the_words(given, on_gpu, has_vectors, rate):
    assert Settings.of(given, on_gpu, has_vectors).optimiser.learning_rate == rate


def test_a_run_that_lacks_the_endings_setting_reads_without_them(sample, tmp_path):
    def logits(reader):
        rows = next(iter(Shards.of(sample.workspace, "sample", "test")))
        return read(reader, rows).start

    sample.train("--run", "old", "--no-endings")
    sample("export", "old", tmp_path / "reader")
    run, cpu = Run(sample.workspace, "old"), torch.device("cpu")
    before = logits(trained_reader(run, cpu))
    for changes, is_same in (({}, True), ({"endings": True}, False)):
        for file in run.manifest, tmp_path / "reader/reader.json":
            about = json.loads(file.read_text())
            del about["checksum"]
            about["settings"].pop("endings", None)
            write_manifest(file, about | {"settings": about["settings"] | changes})
        readers = trained_reader(run, cpu), folder_reader("old", tmp_path / "reader", cpu)
        assert [logits(reader).equal(before) for reader in readers] == [is_same] * 2


def test_how_often_rules_fire(sample, tmp_path):
    rules = "same & attends -> aligned\nabbreviation -> aligned\n~related -> ~aligned"
    notices = sample("train", *TINY, "--rule", written(tmp_path / "r.txt", rules)).stderr
    same = sample.json("features", "make", "--split", "train")["links_per_question"]["same"]
    assert f"-> aligned` fires in 100.0% of the questions, on {same:.1f} linked pairs" in notices
    assert "`abbreviation -> aligned` never fires" in notices and notices.count("never") == 1
    assert next(sample.home.glob("runs/run-001/tensorboard/*")).stat().st_size > 200


def test_fine_tuning_begins_with_the_runs_weights_and_remembers_its_data(trained, tmp_path):
    for split, rows in (("train", sample_rows("dev")), ("late", sample_rows("train"))):
        trained("data", "add", "new", jsonl(tmp_path / "new.jsonl", rows[:9]), "--split", split)
    shutil.rmtree(trained.home / "datasets/sample")
    shutil.rmtree(trained.home / "features/sample")
    trained("features", "make", "--split", "all")
    trained("train", "--from", "run-001", "--epochs", 1, "--learning-rate", 0, "--run", "b")
    torch.testing.assert_close(weights(trained, "b"), weights(trained, "run-001"))
    assert "was trained on" in trained.fails("eval", "--split", "late", "--run", "b")
    assert "cannot change" in trained.fails("train", "--from", "run-001", "--hidden", 8)


def test_seeds_and_the_list_of_runs(sample):
    result = sample.train("--seeds", "0,1", "--run", "a")
    scores = [run["dev_f1"] for run in result["runs"]]
    assert result["dev_f1"] == pytest.approx({"mean": sum(scores) / 2, "deviation": stdev(scores)})
    shutil.copytree(sample.home / "runs/a-seed0", sample.home / "runs/a-seed0 copy")
    header, *lines = sample("runs").stdout.splitlines()
    assert header.split()[-2:] == ["graph", "seed"]
    assert [(line.split()[0], line[-1]) for line in lines] == [("a-seed0", "0"), ("a-seed1", "1")]


def test_what_was_fixed_and_scores_by_column(trained, tmp_path):
    rows = [row | {"Topic": "ab"[n >= 3]} for n, row in enumerate(sample_rows("test"))]
    trained("data", "add", "sample", jsonl(tmp_path / "t.jsonl", rows), "--split", "test")
    trained("features", "make", "--split", "test")
    trained.train("--run", "weak", "--learning-rate", 0)
    result = trained.json(
        "eval", "--split", "test", "--compare", "weak", "--errors", "--by", "topic"
    )
    assert (
        10 * (len(result["fixed"]) - len(result["broke"]))
        == result["difference"]["exact_match"]
        > 0
    )
    a, b = result["groups"].values()
    assert a["questions"] == 3 and 0.3 * a["f1"] + 0.7 * b["f1"] == pytest.approx(result["f1"])
    assert "Choose from kind, paper, topic" in trained.fails("eval", "--split", "test", "--by", "x")


@pytest.mark.parametrize("kind", ["bidaf", "encoder", "adapter"])
def test_an_exported_reader_needs_nothing_else(sample, nsqa, tiny_bert, tmp_path, kind):
    bert = shutil.copytree(tiny_bert, tmp_path / "bert")
    sample("data", "vectors", written(tmp_path / "v.txt", "winter 1 2\nlosses 2 1\n"))
    options = {"encoder": ("--encoder", bert), "adapter": ("--encoder", bert, "--adapter", 2)}
    sample("train", "--epochs", 1, "--fraction", 0.2, *options.get(kind, ()))
    paper = written(tmp_path / "a.txt", sample_rows("test")[0]["context"])
    ask = (
        "ask",
        "What lowers winter losses?",
        paper,
        "--min-score",
        0,
        "--explain",
        "--device",
        "cpu",
    )
    (own,) = sample.json(*ask, "--run", "run-001")
    sample("export", "run-001", tmp_path / "out")
    assert "not empty" in sample.fails("export", "run-001", tmp_path / "out")
    shutil.rmtree(sample.home)
    shutil.rmtree(bert)
    (theirs,) = nsqa.json(*ask, "--reader", tmp_path / "out")
    assert (theirs["answer"], theirs["explanation"]) == (own["answer"], own["explanation"])


def test_an_adapter_refuses_another_encoder(sample, tiny_bert, tmp_path):
    bert = shutil.copytree(tiny_bert, tmp_path / "bert")
    sample("train", "--encoder", bert, "--adapter", 2, "--epochs", 1, "--fraction", 0.1)
    config = transformers.AutoConfig.from_pretrained(bert)
    transformers.BertForQuestionAnswering(config).save_pretrained(bert)
    assert "other weights" in sample.fails("eval", "--split", "dev")


def test_an_adapters_encoder_has_the_type_of_the_chosen_device(sample, tiny_bert, monkeypatch):
    asked = []
    monkeypatch.setattr(reader, "best_device", lambda: torch.device("cuda"))
    monkeypatch.setattr(reader, "has_bfloat16", asked.append)
    small = ("--adapter", 2, "--epochs", 1, "--fraction", 0.1)
    sample("train", "--encoder", tiny_bert, *small, "--device", "cpu")
    assert set(asked) == {torch.device("cpu")}
