"""Both BiDAF presets beside the textbook's, on CUDA if there is one. There it also runs the tests.

python benchmarks/training.py DATASET [STEPS], in a workspace with vectors and training shards.
Each side runs in its own process, so that none warms another's caches or allocator.
"""

import gc
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import torch
from textbook import Textbook
from torch.utils._python_dispatch import TorchDispatchMode

from nsqa import Workspace
from nsqa.model.readers.batch import on_device
from nsqa.model.readers.spans import span_loss
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.readers.loading import new_reader
from nsqa.pipelines.startup import GC_THRESHOLD
from nsqa.pipelines.training.crops import targets_of
from nsqa.pipelines.training.learner import Learner
from nsqa.pipelines.training.loader import Schedule, Step
from nsqa.pipelines.training.processes import joined
from nsqa.pipelines.training.selection import select
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.training.workers import default_workers, loaded

ON_GPU = torch.cuda.is_available()
CUDA_TESTS = Path(__file__).parents[1] / "tests/cuda"


class Operations(TorchDispatchMode):
    """Counts what the host asks of the device, views aside, and how often it waits for a value."""

    launched = awaited = 0

    def __torch_dispatch__(self, operation, types, arguments=(), named=None):
        self.launched += not operation.is_view
        self.awaited += operation is torch.ops.aten._local_scalar_dense.default
        return operation(*arguments, **named or {})


def prepare(dataset, preset, **changes):
    gc.set_threshold(GC_THRESHOLD)
    given = {"dataset": dataset, "preset": preset, "epochs": 200, **changes}
    settings, workspace = Settings.of(given, ON_GPU), Workspace()
    reader = new_reader("timed", settings.network, "r1", Vectors.of(workspace))
    schedule = Schedule(select(workspace, settings.data).train, reader.batcher, settings)
    return reader, schedule, settings


def now():
    if ON_GPU:
        torch.cuda.synchronize()
    return time.perf_counter()


def measured(learn, steps, warm_up, count):
    for step in islice(steps, warm_up):
        learn(step)
    began, examples, waiting = now(), 0, 0
    for _ in range(count):
        asked = time.perf_counter()
        step = next(steps)
        if not ON_GPU or torch.cuda.current_stream().query():  # a GPU with work left is not waiting
            waiting += time.perf_counter() - asked
        learn(step)
        examples += len(step.targets.spans)
    seconds = now() - began
    with Operations() as counted:
        learn(step)
    return examples / seconds, waiting / seconds, counted.launched, counted.awaited


def ours(dataset, preset, count, changes):
    with joined() as (_, _, device):
        reader, schedule, settings = prepare(dataset, preset, **changes)
        steps = loaded(schedule, default_workers(device))
        learner = Learner(reader, settings.optimiser, device)
        # On a GPU, long enough to use up what the workers made ahead.
        return measured(lambda step: learner.learn(step, 0.5), steps, count if ON_GPU else 2, count)


def textbook(dataset, preset, count, pack):
    """The preset's crops, batch size and LSTM size. Its shuffled batches are made beforehand."""
    reader, schedule, settings = prepare(dataset, preset)
    crops = [crop for batch, _ in schedule.batches(next(schedule.pools())) for crop in batch]
    draw, warm_up = random.Random(0).sample, 20 if ON_GPU else 2
    drawn = (draw(crops, schedule.batch_size) for _ in range(warm_up + count))
    steps = [Step(reader.batcher([c.example for c in some]), targets_of(some)) for some in drawn]
    device = torch.device("cuda" if ON_GPU else "cpu")
    network = Textbook(Vectors.of(Workspace()).size, settings.network.hidden, pack=pack).to(device)
    optimiser = torch.optim.Adam(network.parameters())

    def learn(step):
        batch, targets = on_device(step, device)
        optimiser.zero_grad()
        span_loss(network(batch), targets.spans).mean().backward()
        optimiser.step()

    return measured(learn, iter(steps), warm_up, count)


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(dataset, count=None):
    count, status = int(count or (600 if ON_GPU else 30)), 0
    if ON_GPU:
        tests = (sys.executable, "-m", "pytest", "-q", CUDA_TESTS, "--confcutdir", CUDA_TESTS)
        status = subprocess.run(tests, check=False).returncode
        print(torch.cuda.get_device_name())
    sides = {
        "nsqa": (ours, count, {}),
        **({} if ON_GPU else {"nsqa, 32-bit": (ours, count, {"mixed_precision": False})}),
        "textbook, unpacked": (textbook, max(count // 10, 3), False),
        "textbook, packed": (textbook, max(count // 30, 3), True),
    }
    for preset in ("fast", "paper"):
        first = float("nan")
        for name, (function, *arguments) in sides.items():
            try:
                speed, waiting, launched, awaited = alone(function, dataset, preset, *arguments)
            except RuntimeError as error:  # such as CUDA's; the other sides are still wanted
                print(f"{preset:6}{name:19}failed: {error}", flush=True)
                status = 1
                continue
            first = speed if name == "nsqa" else first
            print(
                f"{preset:6}{name:19}{speed:8.1f} examples/s, nsqa {first / speed:4.1f} x; "
                f"{waiting:5.1%} waiting for data; {launched} operations, {awaited} values read",
                flush=True,
            )
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
