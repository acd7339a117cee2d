"""The epochs of a run: steps, checkpoints, scoring and the learning curve."""

import json
import math
import time
from dataclasses import replace
from typing import Any

from torch.utils.data import DataLoader

from nsqa.errors import NsqaError
from nsqa.pipelines.evaluation.evaluate import predict
from nsqa.pipelines.evaluation.scores import summarise
from nsqa.pipelines.features.shards import examples
from nsqa.pipelines.reading.loading import read_tensors, write_tensors
from nsqa.pipelines.reading.reader import Reader
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.training.learner import Learner
from nsqa.pipelines.training.loader import Epoch
from nsqa.pipelines.training.processes import Processes
from nsqa.pipelines.training.selection import Selection
from nsqa.pipelines.workspace.runs import Run, best_epoch
from nsqa.pipelines.workspace.storage import hash64, replacing, write_json

STEPS_BETWEEN_CHECKS = 50


class Loop:
    def __init__(self, run: Run, reader: Reader, data: Selection, processes: Processes) -> None:
        self.run, self.settings, self.data, self.processes = run, run.settings, data, processes
        self.learner = Learner(reader.network, self.settings, processes.device)
        self.reader = replace(reader, network=self.learner.average)
        self.epochs = [
            Epoch(
                data.train, reader.batcher, self.settings, number, processes.rank, processes.world
            )
            for number in range(self.settings.epochs)
        ]
        self.history: list[dict[str, Any]] = []
        self.started = self.saved = time.monotonic()
        if run.checkpoint.exists():
            state, about = read_tensors(run.checkpoint)
            self.learner.restore(state)
            self.history = json.loads(about["history"])
            self.started -= float(about["seconds"])
            notice(f"Going on from step {self.learner.steps:,}, after {len(self.history)} epochs.")

    def finish(self, save_every: float, workers: int) -> None:
        while len(self.history) < self.settings.epochs:
            self._train_epoch(len(self.history), save_every, workers)
            self.history.append({"epoch": len(self.history) + 1, "loss": self._checked_loss()})
            self.learner.totals.zero_()
            self._score_epoch()
        if self.processes.is_first:
            _draw_curve(self.run, self.history)

    def _train_epoch(self, number: int, save_every: float, workers: int) -> None:
        settings, learner, (rank, _, device) = self.settings, self.learner, self.processes
        epoch, steps = self.epochs[number], [epoch.steps for epoch in self.epochs]
        epoch.skip = learner.steps - sum(steps[:number])
        loader = DataLoader(epoch, None, num_workers=workers, pin_memory=device.type == "cuda")
        with progress(f"Epoch {number + 1}/{settings.epochs}", epoch.steps) as advance:
            advance(epoch.skip)
            for step in loader:
                if isinstance(step, NsqaError):
                    raise step
                # Dropout depends on the step alone, so a resumed run draws the same masks.
                self.processes.generator.manual_seed(
                    hash64(f"{settings.seed} {learner.steps} {rank}")
                )
                learner.learn(step, (learner.steps + 0.5) / sum(steps))
                advance(1)
                if learner.steps % STEPS_BETWEEN_CHECKS == 0:
                    self._checked_loss()
                    if time.monotonic() - self.saved >= save_every:
                        self._save()

    def _checked_loss(self) -> float:
        if not math.isfinite(loss := self.learner.mean_loss()):
            raise NsqaError(
                f"The loss is not finite at step {self.learner.steps:,}. Train with a lower "
                f"--learning-rate than {self.settings.learning_rate:g}, or with weaker rules."
            )
        return loss

    def _score_epoch(self) -> None:
        entry, (rank, world, _) = self.history[-1], self.processes
        own = (examples(group.read()) for group in self.data.dev[rank::world])
        scores = self.processes.gathered([p.scores for p in predict(self.reader, own)])
        entry |= summarise(scores) if scores else {}
        entry["seconds"] = round(time.monotonic() - self.started, 1)
        shown = f", dev EM {entry['exact_match']:.1f}, F1 {entry['f1']:.1f}" if scores else ""
        notice(
            f"Epoch {entry['epoch']}/{self.settings.epochs}: loss {entry['loss']:.3f}{shown} "
            f"({entry['seconds']:.0f} s)"
        )
        if self.processes.is_first:
            if best_epoch(self.history) is entry:
                weights = self.learner.average.state_dict()
                write_tensors(self.run.weights, weights, run=json.dumps(self.run.about))
            write_json(self.run.metrics, self.history)
            self._save()

    def _save(self) -> None:
        self.saved = time.monotonic()
        if self.processes.is_first:
            about = {"history": json.dumps(self.history), "seconds": str(self.saved - self.started)}
            write_tensors(self.run.checkpoint, self.learner.state(), **about)


def _draw_curve(run: Run, history: list[dict[str, Any]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure((8, 3), layout="constrained")
    panels = {"Training loss": ["loss"], "Dev score": ["f1", "exact_match"]}
    for axes, (title, keys) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for key in keys:
            values = [entry.get(key, math.nan) for entry in history]
            axes.plot(range(1, len(history) + 1), values, marker=".", label=key.replace("_", " "))
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend()
    with replacing(run.folder / "curve.png") as partial:
        figure.savefig(partial, format="png", dpi=120)
