"""A run's learning curves: as a picture, and as a log for TensorBoard."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from nsqa.pipelines.workspace.runs import EpochMetrics, Run
from nsqa.pipelines.workspace.storage import replacing

type Log = Callable[[str, float, int], object]  # a name, its value and the step


@contextmanager
def tensorboard_log(run: Run, first_step: int, is_wanted: bool) -> Iterator[Log]:
    """Log into the run's folder. A machine that is set up only to train may lack the writer."""
    try:
        from tensorboardX import SummaryWriter
    except ImportError:
        is_wanted = False
    if not is_wanted:
        yield lambda name, value, step: None
        return
    # A resumed run repeats the steps after its checkpoint, so their old entries are dropped.
    writer = SummaryWriter(
        str(run.folder / "tensorboard"), purge_step=first_step + 1, flush_secs=10
    )
    with closing(writer):
        yield writer.add_scalar


def draw_curve(run: Run, history: list[EpochMetrics]) -> None:
    """Write the loss and the dev scores by epoch as curve.png."""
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
