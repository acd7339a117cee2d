"""The epochs of a run: steps, checkpoints, scoring and the learning curve."""

import json
import math
import time
from collections.abc import Iterable
from itertools import islice

from nsqa.errors import NsqaError
from nsqa.model.readers.reader import Reader
from nsqa.model.weights import trained_weights
from nsqa.pipelines.evaluation.predict import predict
from nsqa.pipelines.evaluation.scores import summarise
from nsqa.pipelines.features.shards import examples
from nsqa.pipelines.readers.tensors import read_tensors, write_tensors
from nsqa.pipelines.terminal import notice, progress
from nsqa.pipelines.training.curves import draw_curve, tensorboard_log
from nsqa.pipelines.training.learner import Learner
from nsqa.pipelines.training.loader import Schedule, Step
from nsqa.pipelines.training.processes import Processes
from nsqa.pipelines.training.selection import Selection
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.training.workers import loaded
from nsqa.pipelines.workspace.runs import EpochMetrics, Run, best_epoch
from nsqa.pipelines.workspace.storage import hash64, write_json

STEPS_BETWEEN_CHECKS = 50


class Loop:
    """A run in training, from its checkpoint if it has one."""

    def __init__(
        self, run: Run, settings: Settings, reader: Reader, data: Selection, processes: Processes
    ) -> None:
        self.run, self.settings, self.reader = run, settings, reader
        self.dev, self.processes = data.dev, processes
        self.learner = Learner(reader, settings.optimiser, processes.device)
        self.schedule = Schedule(
            data.train, reader.batcher, settings, processes.rank, processes.world
        )
        self.history: list[EpochMetrics] = []
        self.started = self.saved = time.monotonic()
        if run.checkpoint.exists():
            state, about = read_tensors(run.checkpoint)
            self.learner.restore(state)
            self.schedule.skip = self.learner.steps
            self.history = json.loads(about["history"])
            self.started -= float(about["seconds"])
            notice(f"Going on from step {self.learner.steps:,}, after {len(self.history)} epochs.")

    def finish(self, save_every: float, workers: int) -> None:
        """Train and score the epochs that are left."""
        steps, sizes = loaded(self.schedule, workers), self.schedule.steps
        with tensorboard_log(self.run, self.learner.steps, self.processes.is_first) as self.log:
            for number in range(len(self.history), len(sizes)):
                left = sum(sizes[: number + 1]) - self.learner.steps
                title = f"Epoch {number + 1}/{len(sizes)}"
                self._train(title, islice(steps, left), left, save_every)
                self._score_epoch(number + 1)
        if self.processes.is_first:
            draw_curve(self.run, self.history)

    def _train(self, title: str, steps: Iterable[Step], count: int, save_every: float) -> None:
        learner, processes, total = self.learner, self.processes, sum(self.schedule.steps)
        with progress(title, count) as advance:
            for step in steps:
                # Dropout depends on the step alone, so a resumed run draws the same masks.
                seed = f"{self.settings.data.seed} {learner.steps} {processes.rank}"
                processes.generator.manual_seed(hash64(seed))
                learner.learn(step, (learner.steps + 0.5) / total)
                advance(1)
                if learner.steps % STEPS_BETWEEN_CHECKS == 0:
                    self._checked_loss()
                    if time.monotonic() - self.saved >= save_every:
                        self._save()

    def _checked_loss(self) -> float:
        if not math.isfinite(loss := self.learner.mean_loss()):
            raise NsqaError(
                f"The loss is not finite at step {self.learner.steps:,}. Train with a lower "
                f"--learning-rate than {self.learner.settings.learning_rate:g}, or weaker rules."
            )
        self.log("train/loss_in_epoch", loss, self.learner.steps)
        return loss

    def _score_epoch(self, number: int) -> None:
        loss, (rank, world, _) = self._checked_loss(), self.processes
        self.learner.totals.zero_()
        own = (examples(group.read()) for group in self.dev[rank::world])
        scores = self.processes.gathered([p.scores for p in predict(self.reader, own)])
        seconds = round(time.monotonic() - self.started, 1)
        entry, shown = EpochMetrics(epoch=number, loss=loss, seconds=seconds), ""
        if scores:
            dev = summarise(scores)
            entry |= {"exact_match": dev["exact_match"], "f1": dev["f1"], "questions": len(scores)}
            self.log("dev/exact_match", dev["exact_match"], self.learner.steps)
            self.log("dev/f1", dev["f1"], self.learner.steps)
            shown = f", dev EM {dev['exact_match']:.1f}, F1 {dev['f1']:.1f}"
        self.history.append(entry)
        notice(
            f"Epoch {number}/{len(self.schedule.steps)}: loss {loss:.3f}{shown} ({seconds:.0f} s)"
        )
        if self.processes.is_first:
            if best_epoch(self.history) is entry:
                weights = trained_weights(self.reader.network)
                write_tensors(self.run.weights, weights, run=json.dumps(self.run.about))
            write_json(self.run.metrics, self.history)
            self._save()

    def _save(self) -> None:
        self.saved = time.monotonic()
        if self.processes.is_first:
            about = {"history": json.dumps(self.history), "seconds": str(self.saved - self.started)}
            write_tensors(self.run.checkpoint, self.learner.state(), **about)
