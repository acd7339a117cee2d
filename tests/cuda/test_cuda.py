"""These need only the trainer's libraries: pytest tests/cuda --confcutdir tests/cuda"""

import tarfile
from pathlib import Path

import pytest
import torch

from nsqa.pipelines.evaluation.evaluate import evaluate
from nsqa.pipelines.readers.loading import new_reader
from nsqa.pipelines.training import capture, loop
from nsqa.pipelines.training.learner import Learner
from nsqa.pipelines.training.loader import Schedule
from nsqa.pipelines.training.selection import select
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
]
SMALL = {"epochs": 20, "batch_size": 7, "hidden": 32, "learning_rate": 0.004, "variants": False}


@pytest.fixture
def workspace(tmp_path):
    """The sample's shards, and runs that a CPU made."""
    with tarfile.open(Path(__file__).parents[1] / "pipelines/workspace/version-1.tar.xz") as file:
        file.extractall(tmp_path, filter="data")
    return Workspace(tmp_path / "home")


@pytest.fixture
def encoder(workspace, tmp_path):
    transformers = pytest.importorskip("transformers")
    shape = workspace.home / "runs/encoder/encoder"
    config = transformers.AutoConfig.from_pretrained(shape)
    transformers.AutoModelForQuestionAnswering.from_config(config).save_pretrained(tmp_path / "e")
    transformers.AutoTokenizer.from_pretrained(shape).save_pretrained(tmp_path / "e")
    return str(tmp_path / "e")


@pytest.mark.parametrize("captures", [False, True])
@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_it_learns_and_no_step_waits_for_the_device(workspace, monkeypatch, preset, captures):
    learn = Learner.learn

    def watched(learner, *step):
        torch.cuda.set_sync_debug_mode("error" if learner.steps > 2 else "default")
        try:
            learn(learner, *step)
        finally:
            torch.cuda.set_sync_debug_mode("default")

    monkeypatch.setattr(Learner, "learn", watched)
    changes = {"preset": preset, "capture": captures}
    run = train(workspace, SMALL | changes, "new", device="cuda", workers=2)
    assert run["dev_f1"] > 60
    assert evaluate(workspace, "dev", run="new", device="cpu")["f1"] == pytest.approx(run["dev_f1"])


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_captured_steps_equal_plain_ones(workspace, monkeypatch, preset):
    changes = {"preset": preset, "dataset": "sample", "dropout": 0, "mixed_precision": False}
    settings = Settings.of(SMALL | changes | {"epochs": 2, "learning_rate": 0.001, "capture": True})

    def losses(plain_steps):
        monkeypatch.setattr(capture, "PLAIN_STEPS", plain_steps)
        torch.manual_seed(0)
        reader = new_reader("test", settings.network, "r2")
        learner, found = Learner(reader, settings.optimiser, torch.device("cuda")), []
        groups = select(workspace, settings.data).train
        for number, step in enumerate(Schedule(groups, reader.batcher, settings)):
            learner.learn(step, (number + 1) / 30)
            found.append(learner.mean_loss())
        assert bool(learner._captured._graphs) == (plain_steps < 99)
        return found

    assert losses(2) == pytest.approx(losses(99), rel=2e-3)


def test_a_stopped_run_goes_on(workspace, monkeypatch):
    train(workspace, SMALL | {"epochs": 4}, "whole", device="cuda", workers=0)
    score = loop.Loop._score_epoch

    def stopping(self, number):
        score(self, number)
        if number == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop.Loop, "_score_epoch", stopping)
    with pytest.raises(KeyboardInterrupt):
        train(workspace, SMALL | {"epochs": 4}, "broken", device="cuda", workers=0)
    train(workspace, {}, "broken", resume=True, device="cuda", workers=0)
    whole, broken = (
        [epoch["loss"] for epoch in Run(workspace, name).history] for name in ("whole", "broken")
    )
    assert broken == pytest.approx(whole, rel=0.05)


@pytest.mark.parametrize("run", ["run-001", "encoder"])
def test_runs_from_a_cpu_answer_the_same(workspace, run, monkeypatch):
    monkeypatch.setattr("nsqa.model.readers.transformer.network.has_bfloat16", lambda _: False)
    scores = {evaluate(workspace, "test", run=run, device=d)["f1"] for d in ("cpu", "cuda")}
    assert len(scores) == 1


def test_a_run_that_a_cpu_began_goes_on(workspace):
    train(workspace, {}, "interrupted", resume=True, device="cuda", workers=0)
    assert Run(workspace, "interrupted").is_finished


@pytest.mark.parametrize("adapter", [0, 4])
def test_a_transformer_learns(workspace, encoder, adapter):
    changes = {"encoder": encoder, "adapter": adapter, "rule": "r2", "epochs": 4}
    train(workspace, SMALL | changes, "new", device="cuda", workers=1)
    first, *_, last = Run(workspace, "new").history
    assert last["loss"] < first["loss"]
