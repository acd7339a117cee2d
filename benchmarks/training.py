"""The `paper` preset against the textbook BiDAF, on CUDA if there is one, and the loader alone.

python benchmarks/training.py DATASET [STEPS], in a workspace with vectors and training shards.
With 0 steps only the loader is timed.
Each side runs in its own process, so that neither warms the other's caches or allocator.
"""

import gc
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context

import torch
from measure import timed
from textbook import Textbook
from torch.utils.data import DataLoader

from nsqa import Workspace
from nsqa.model.devices import best_device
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

WARM_UP = 2


def prepare(dataset, **changes):
    settings, workspace = Settings.of({"dataset": dataset, **changes}), Workspace()
    reader = new_reader("timed", settings.network, "r1", Vectors.of(workspace))
    schedule = Schedule(select(workspace, settings.data).train, reader.batcher, settings)
    return reader, schedule, settings


def finish():
    if torch.cuda.is_available():
        torch.cuda.synchronize()


def rate(learn, steps, count):
    """Examples a second, and the batches' mean length: a short sample should be typical."""
    steps = iter(steps)
    for step in islice(steps, WARM_UP):
        learn(step)
    finish()
    began, examples, tokens = time.perf_counter(), 0, 0
    for step in islice(steps, count):
        learn(step)
        examples, tokens = examples + step.size, tokens + (step.batch.context > 0).sum().item()
    finish()
    return examples / (time.perf_counter() - began), tokens / examples


def ours(dataset, count, mixed):
    with joined() as (_, _, device):
        reader, schedule, settings = prepare(dataset, preset="paper", mixed_precision=mixed)
        learner, is_cuda = Learner(reader, settings.optimiser, device), device.type == "cuda"
        steps = DataLoader(schedule, None, num_workers=2 * is_cuda, pin_memory=is_cuda)
        return rate(lambda step: learner.learn(step, 0.5), steps, count)


def textbook(dataset, count, pack):
    """Its shuffled batches are made beforehand, so only its network is timed."""
    reader, schedule, _ = prepare(dataset, preset="paper", epochs=1)
    crops = [crop for batch, _ in schedule.share() for crop in batch]
    steps, size, draw = [], schedule.batch_size, random.Random(0).sample
    for _ in range(WARM_UP + count):
        drawn = draw(crops, size)
        steps.append(Step(reader.batcher([c.example for c in drawn]), targets_of(drawn), size))
    network = Textbook(Vectors.of(Workspace()).size, pack=pack).to(device := best_device())
    optimiser = torch.optim.Adam(network.parameters())

    def learn(step):
        batch, targets, _ = on_device(step, device)
        optimiser.zero_grad()
        span_loss(network(batch), targets.spans).mean().backward()
        optimiser.step()

    return rate(learn, steps, count)


def loader(dataset, preset):
    torch.set_num_threads(1)
    gc.set_threshold(GC_THRESHOLD)
    _, schedule, _ = prepare(dataset, preset=preset, epochs=4)
    rates, steps = [], iter(schedule)
    for count in schedule.steps:
        seconds, examples = timed(sum, (step.size for step in islice(steps, count)))
        rates.append(examples / seconds)
    return sum(rates[1:]) / 3, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def alone(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(dataset, count="30"):
    sides = {
        "nsqa": (ours, int(count), True),
        "nsqa, 32-bit": (ours, int(count), False),
        "textbook, unpacked": (textbook, int(count) // 3, False),
        "textbook, packed": (textbook, max(int(count) // 10, 1), True),
    }
    first = None
    for name, (function, *arguments) in sides.items() if int(count) else ():
        speed, length = alone(function, dataset, *arguments)
        first = first or speed
        print(
            f"{name:20} {speed:7.1f} examples/s of {length:.0f} tokens; nsqa {first / speed:.1f} x"
        )
    for preset in ("paper", "fast"):
        speed, megabytes = alone(loader, dataset, preset)
        print(f"loader, {preset:12} {speed:7.0f} examples/s on one core, {megabytes:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
