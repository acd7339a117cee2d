import json
import math
import shutil
import signal
import subprocess
import sys
from collections import Counter

import pytest
import torch
from helpers import (
    NSQA,
    TINY,
    IdBatcher,
    jsonl,
    kill_when,
    many_questions,
    sample_rows,
    weights,
    written,
)
from torch.nn import functional as F
from torch.utils._pytree import tree_map

from nsqa.pipelines.datasets import store
from nsqa.pipelines.demo import SAMPLE
from nsqa.pipelines.readers.loading import new_reader
from nsqa.pipelines.training import learner, loader, loop
from nsqa.pipelines.training.learner import Learner
from nsqa.pipelines.training.selection import select
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.training.train import train
from nsqa.pipelines.training.workers import loaded


def assert_same_weights(commands, one, other):
    torch.testing.assert_close(weights(commands, one), weights(commands, other), atol=0, rtol=0)


def add_split(commands, name, split, file):
    commands("data", "add", name, file, "--split", split)
    commands("features", "make", "--dataset", name, "--split", split)


def test_a_trained_run_answers_unseen_questions(trained, tmp_path):
    result = trained.json("eval", "--split", "test", "--predictions", tmp_path / "p.json")
    assert result["f1_interval"][0] <= result["f1"] <= result["f1_interval"][1]
    assert result["f1"] > 70
    assert trained.json("score", SAMPLE / "test.csv", tmp_path / "p.json")["f1"] == result["f1"]
    folder = trained.home / "runs/run-001"
    history = json.loads((folder / "metrics.json").read_text())
    assert trained.json("eval", "--split", "dev")["f1"] == max(epoch["f1"] for epoch in history)
    assert (folder / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_comparing_runs_and_listing_errors(trained):
    trained.train("--run", "weak", "--learning-rate", 0)
    result = trained.json(
        "eval", "--split", "test", "--run", "weak", "--compare", "run-001", "--errors"
    )
    assert result["difference"]["f1"] == pytest.approx(result["f1"] - result["compared"]["f1"])
    assert result["difference"]["f1_interval"][1] < 0
    assert len(result["errors"]) == round(10 - result["exact_match"] / 10)
    for error in result["errors"]:
        overlaps = set(error["prediction"].split()) & set(error["answers"][0].split())
        assert (error["kind"] == "answer boundary") == bool(overlaps)
    assert all(error["links_at_answer"] for error in result["errors"])


def test_runs_never_overwrite_and_names_never_become_the_default(sample):
    assert [sample.train()["run"], sample.train()["run"]] == ["run-001", "run-002"]
    sample.train("--run", "named")
    assert sample.json("eval", "--split", "dev")["run"] == "run-002"
    assert "exists" in sample.fails("train", "--run", "named")
    assert "cannot change" in sample.fails("train", "--run", "named", "--resume", "--seed", 5)


def test_saved_settings_repeat_a_run(sample, tmp_path):
    rules = written(tmp_path / "own.rules", "(same | synonym) & ~distinct -> aligned @ 8\n")
    assert sample.train("--run", "a", "--rule", rules, "--fraction", 0.25)["questions"] == 20
    assert "hides" in sample.fails("train", "--rule", rules, "--relations", "same")
    rules.unlink()
    sample("train", "--run", "a", "--resume", "--config", sample.home / "runs/a/settings.toml")
    sample("train", "--run", "b", "--config", sample.home / "runs/a/settings.toml")
    assert_same_weights(sample, "a", "b")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sede = 1", "Unknown setting"),
        ("epochs = 0", "from 1 to"),
        ("seed = 'x'", "int"),
        ("=", "TOML"),
        ('name = "x"', "Unknown setting 'name'"),
        pytest.param("seed = " + "[" * 2000 + "]" * 2000, "too deeply", id="deep"),
        pytest.param("rho = " + "9" * 5000, "digits", id="digits"),
        pytest.param("rho = 0x" + "9" * 5000, "from 0 to", id="hexadecimal"),
    ],
)
def test_bad_settings(sample, tmp_path, text, cause):
    assert cause in sample.fails("train", "--config", written(tmp_path / "s.toml", text))
    assert not sample.json("data", "list")["runs"]


def test_link_types_are_chosen_at_training_time(sample):
    plain = ("--no-flags", "--relations", "abbreviation")  # the sample has no such link
    sample.train("--run", "unlinked", *plain)
    sample.train("--run", "none", *plain, "--rule", "none")
    assert_same_weights(sample, "unlinked", "none")
    sample.train("--run", "linked", "--no-flags")
    assert not torch.equal(*(weights(sample, run)["end.weight"] for run in ("linked", "none")))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resuming_after_a_signal_reaches_the_same_weights(sample, stop):
    command = (*NSQA, "--home", sample.home, "train", "--epochs", "3", "--hidden", "8")
    command += ("--batch-size", "4")
    subprocess.run((*command, "--run", "whole"), check=True)
    errors = kill_when(command, (sample.home / "runs/run-001/checkpoint.safetensors").exists, stop)
    assert "Traceback" not in errors
    assert "no default run" in sample.fails("eval", "--split", "dev")
    subprocess.run((*command[:6], "--resume"), check=True)
    assert_same_weights(sample, "whole", "run-001")


@pytest.mark.parametrize("fatal", [2, 4, 5, 8])
def test_resuming_within_an_epoch_or_a_save(sample, monkeypatch, fatal):
    settings = {"epochs": 2, "hidden": 8, "batch_size": 8}
    monkeypatch.setattr(loop, "STEPS_BETWEEN_CHECKS", 3)
    train(sample.workspace, settings, "whole", save_every=0)
    calls, write = iter(range(1, 99)), loop.write_tensors

    def dying(path, *tensors, **about):
        if next(calls) == fatal:
            path.with_name(f".{path.name}.tmp-0").write_bytes(b"half")
            raise KeyboardInterrupt
        write(path, *tensors, **about)

    monkeypatch.setattr(loop, "write_tensors", dying)
    with pytest.raises(KeyboardInterrupt):
        train(sample.workspace, settings, "broken", save_every=0)
    assert "Going on from step" in sample("train", "--run", "broken", "--resume").stderr
    assert_same_weights(sample, "whole", "broken")
    assert not list(sample.home.glob("runs/broken/.*"))


def test_a_damaged_shard_or_a_diverging_loss_stops_with_the_cause(sample):
    assert "not finite" in sample.fails("train", *TINY, "--learning-rate", 1e9)
    shard = sample.workspace.features("sample", "train") / "shard-00000.parquet"
    content = shard.read_bytes()
    shard.write_bytes(content[:900] + b"\xff" * 40 + content[940:])
    assert "shard-00000.parquet is damaged" in sample.fails("train", *TINY, "--no-variants")
    shard.write_bytes(content)
    (shard.parent / "_variants/01" / shard.name).unlink()
    assert "Traceback" not in sample.fails("train", *TINY, "--workers", 1)


@pytest.mark.parametrize(("world", "workers"), [(1, 0), (2, 2), (7, 0)])
def test_each_example_once_an_epoch(sample, tmp_path, monkeypatch, world, workers):
    monkeypatch.setattr(store, "GROUP_ROWS", 70)
    monkeypatch.setattr(loader, "GROUPS_IN_POOL", 2)
    add_split(sample, "many", "train", many_questions(tmp_path / "many.jsonl", 333))
    add_split(sample, "many", "dev", SAMPLE / "dev.csv")
    settings = Settings.of({"dataset": "many", "epochs": 2})
    groups, seen, steps = select(sample.workspace, settings.data).train, Counter(), set()
    for rank in range(world):
        epoch = loader.Schedule(groups, IdBatcher(), settings, rank, world)
        listed = list(loaded(epoch, workers))
        steps.add(len(listed))
        seen.update(name for step in listed if step.targets.counts.all() for name in step.batch)
    assert seen == Counter([*map(str, range(1, 334))] * 2)
    assert steps == {sum(epoch.steps)}


def test_two_processes_with_one_shard(sample):
    torchrun = (sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2")
    arguments = ("-m", "nsqa", "--home", sample.home, "train", *TINY, "--json", "--device", "cpu")
    arguments += ("--run", "x")  # like torchrun's --run-path
    command = [*torchrun, "--local-addr=127.0.0.1", *map(str, arguments)]
    result = json.loads(
        subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=200).stdout
    )
    assert (result["run"], result["epochs"]) == ("x", 2)
    assert sample.json("eval", "--split", "dev", "--run", "x")["f1"] == result["dev_f1"]


def test_long_contexts_train_and_are_read_through_windows(trained, tmp_path):
    filler = "Nothing else was seen there that day. " * 150
    for split in ("train", "test"):
        rows = [
            row | {"context": filler + row["context"] + " " + filler} for row in sample_rows(split)
        ]
        add_split(trained, "long", split, jsonl(tmp_path / "long.jsonl", rows))
    trained("train", "--dataset", "long", "--epochs", 14, "--batch-size", 8, "--hidden", 32)
    assert trained.json("eval", "--split", "test")["f1"] > 60


def test_several_data_sets_without_each_others_held_out_questions(sample, tmp_path):
    rows = [*sample_rows("test"), {"context": "A b c.", "question": "Who?", "answer": ""}]
    add_split(sample, "extra", "train", jsonl(tmp_path / "extra.jsonl", rows))
    assert "--dataset" in sample.fails("train")
    assert sample.train("--dataset", "sample", "--dataset", "extra")["questions"] == 81
    assert json.loads((sample.home / "runs/run-001/run.json").read_text())["abstains"]


def test_a_run_outlives_new_edges_and_new_vectors(sample, tmp_path):
    sample("data", "vectors", written(tmp_path / "one.txt", "the 1 2\n"))
    sample.train()
    sample("kg", "build", "--glossary", written(tmp_path / "g.csv", "x,is_a,y"))
    sample("features", "make", "--split", "dev")
    before = sample.json("eval", "--split", "dev")
    sample("data", "vectors", written(tmp_path / "two.txt", "the 2 1 0\n"))
    assert sample.json("eval", "--split", "dev") == before
    shutil.rmtree(sample.workspace.vectors)
    assert "nsqa data vectors one.txt" in sample.fails("eval", "--split", "dev")


def test_questions_that_a_run_was_trained_on_are_not_scored(trained, tmp_path):
    clean = trained.json("eval", "--split", "test")
    mixed = jsonl(tmp_path / "late.jsonl", sample_rows("test") + sample_rows("train")[:7])
    add_split(trained, "sample", "late", mixed)
    result = trained.json("eval", "--split", "late")
    assert (result["f1"], result["left_out"]) == (clean["f1"], {"trained on": 7})
    add_split(trained, "sample", "late", SAMPLE / "train.csv")
    assert "was trained on" in trained.fails("eval", "--split", "late")


def test_answers_are_as_long_as_those_of_the_training_data(sample, tmp_path):
    for split in ("train", "dev"):
        rows = []
        for n in range(40):
            answer = f"first {'then more ' * (17 + n % 5)}last"
            context = f"Notes on {split} {n}. They say {answer}. Done."
            rows.append({"context": context, "question": "What is said?", "answer": answer})
        add_split(sample, "long", split, jsonl(tmp_path / "long.jsonl", rows))
    short = sample.train("--dataset", "sample")["run"]
    notices = sample("eval", "--dataset", "long", "--split", "dev", "--run", short).stderr
    assert "40 answers are longer than the 30 tokens" in notices
    result = sample.json("train", "--dataset", "long", "--hidden", 16, "--batch-size", 4)
    assert result["dev_exact_match"] == 100


def test_an_encoder_trains_on_its_own_windows(sample, tiny_bert):
    settings = Settings.of({"dataset": "sample", "encoder": str(tiny_bert), "decoys": 0})
    batcher = new_reader("test", settings.network, "r1").batcher
    schedule = loader.Schedule(select(sample.workspace, settings.data).train, batcher, settings)
    crops, _ = next(schedule.batches(next(schedule.pools())))
    assert all(first >= 0 for _, (first, _), _ in crops)
    assert 200 < batcher([crop.example for crop in crops]).inputs["input_ids"].size(1) <= 256


def test_one_overflow_in_float16_is_skipped_and_the_scale_is_kept(sample, monkeypatch):
    settings = Settings.of({"dataset": "sample", "hidden": 8})
    reader = new_reader("test", settings.network, "r1")
    groups = select(sample.workspace, settings.data).train
    step = next(iter(loader.Schedule(groups, reader.batcher, settings)))
    reader.half_type = lambda device: torch.float16
    first, second = (Learner(reader, settings.optimiser, torch.device("cpu")) for _ in range(2))
    first._half = None  # not every CPU has float16 kernels; the scaler stays on
    first.learn(step, 0.5)
    monkeypatch.setattr(learner, "answer_loss", lambda reading, _: reading.start[:, 0] * math.inf)
    first.learn(step, 0.5)
    assert math.isfinite(first.mean_loss())
    second.restore(first.state())
    assert second.state()["scaler/scale"] == first.state()["scaler/scale"] < 2**16


def test_the_trainer_needs_only_shards_and_no_language_tools(sample):
    shutil.rmtree(sample.home / "datasets")
    for path in sample.home.glob("graph.*"):
        path.unlink()
    absent = "spacy nltk duckdb simplemma requests isal xopen transformers bm25s bs4 platformdirs"
    code = f"import sys; sys.modules.update(dict.fromkeys({absent.split()}));"
    code += "from nsqa.cli import main; main()"
    for command in (("train", *TINY), ("eval", "--split", "test")):
        subprocess.run(
            [sys.executable, "-c", code, "--home", sample.home, *map(str, command)], check=True
        )
    assert weights(sample, "run-001")


def test_fine_tuning_an_encoder_stores_all_that_it_needs(sample, tiny_bert, tmp_path):
    copy = shutil.copytree(tiny_bert, tmp_path / "bert")
    result = sample.json("train", "--encoder", copy, "--epochs", 1, "--rule", "r2")
    shutil.rmtree(copy)
    assert sample.json("eval", "--split", "dev")["f1"] == result["dev_f1"]


def test_own_epochs_use_the_first_data_set_alone(sample, tmp_path, monkeypatch):
    sample("data", "add", "many", many_questions(tmp_path / "many.jsonl", 40))
    sample("features", "make", "--dataset", "many", "--split", "train", "--variants", 0)
    both, sizes, learn = ("--dataset", "sample", "--dataset", "many"), [], Learner.learn
    monkeypatch.setattr(
        Learner,
        "learn",
        lambda s, step, done: (sizes.extend(step.targets.counts), learn(s, step, done)),
    )
    sample.train(*both, "--own-epochs", 1)
    assert sum(sizes) == (80 + 40) + 80
    assert "Lower --own-epochs" in sample.fails("train", *both, "--epochs", 2, "--own-epochs", 2)


def test_workers_change_no_weight(sample, monkeypatch):
    sample.train("--run", "alone")
    sample.train("--run", "helped", "--workers", 2)
    assert_same_weights(sample, "alone", "helped")


def test_each_rank_decodes_only_its_share(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "GROUP_ROWS", 20)
    add_split(sample, "many", "train", many_questions(tmp_path / "many.jsonl", 333))
    settings = Settings.of({"dataset": "many", "epochs": 1})
    groups = select(sample.workspace, settings.data).train
    for rank in range(4):
        (pool,) = loader.Schedule(groups, IdBatcher(), settings, rank, 4).pools()
        assert len(pool.groups) <= len(groups) / 4 + 3


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_zeros_around_a_step_change_nothing(sample, preset):
    """Captured steps on a GPU rest on this."""
    settings = Settings.of({"dataset": "sample", "preset": preset, "hidden": 8, "batch_size": 7})
    reader = new_reader("test", settings.network, "r2")
    groups = select(sample.workspace, settings.data).train
    step = next(iter(loader.Schedule(groups, reader.batcher, settings)))
    wider = {len(step.targets.counts), step.batch.question.size(1), len(step.batch.words.vectors)}
    wider = {*wider, len(step.batch.links.weights)} - {4, 16}
    padded = tree_map(
        lambda t: F.pad(t, [n for size in t.shape[::-1] for n in (0, 3 * (size in wider))]), step
    )
    assert padded.batch.question.shape > step.batch.question.shape

    def gradients(batch, targets):
        loss = learner.answer_loss(reader.network.eval()(batch), targets) @ targets.counts
        return torch.autograd.grad(loss, list(reader.network.parameters()))

    torch.testing.assert_close(gradients(*padded), gradients(*step), atol=1e-4, rtol=1e-4)
