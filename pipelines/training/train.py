"""Starting a run, or taking one up again."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import torch

from nsqa.errors import NsqaError
from nsqa.model.devices import best_device
from nsqa.model.weights import load_weights
from nsqa.pipelines.readers.loading import untrained_reader
from nsqa.pipelines.readers.tensors import read_tensors
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.firing import count_firings, report_firings
from nsqa.pipelines.training.loop import Loop
from nsqa.pipelines.training.new_run import create_run, prepare_reader, rule_text
from nsqa.pipelines.training.processes import joined
from nsqa.pipelines.training.selection import Selection, select
from nsqa.pipelines.training.settings import Settings, read_config
from nsqa.pipelines.training.workers import default_workers
from nsqa.pipelines.workspace.paths import TRAIN, Workspace
from nsqa.pipelines.workspace.runs import Run, RunSummary
from nsqa.pipelines.workspace.storage import locked

SHAPE = ("preset", "encoder", "adapter", "hidden", "flags", "endings")  # which weights must fit
OF_THE_DATA = ("dataset", "fraction", "others", "own_epochs")  # those that --from does not inherit


def train(
    workspace: Workspace,
    changes: Mapping[str, object],
    name: str | None = None,
    config: Path | None = None,
    resume: bool = False,
    device: str = "auto",
    workers: int | None = None,
    parent: str | None = None,
    save_every: float = 30,
) -> RunSummary:
    """Train with a preset, the settings in `config` and these changes; describe the run."""
    given = {**(read_config(config) if config else {}), **changes}
    if isinstance(listed := given.get("workers"), int) and listed >= 0:
        workers = listed if workers is None else workers
        del given["workers"]
    old = Run.to_resume(workspace, name) if resume else None
    if resume and not old:
        notice("There is no run to resume, so a new one starts.")
    parent = old.about.get("parent") if old else parent
    start = (
        Run.trained(workspace, parent)
        if parent and not (old and (old.checkpoint.exists() or old.is_finished))
        else None
    )
    on_gpu = best_device(device).type == "cuda"
    settings = _unchanged(old, given) if old else _new_settings(workspace, given, start, on_gpu)
    if old and old.is_finished:
        notice(f"The run {old.name} is already finished.")
        return old.summary()

    with joined(device) as processes, ExitStack() as stack:
        run = Run(workspace, processes.gathered([(old or Run.new(workspace, name)).name])[0])
        data = select(workspace, settings.data)
        _check_own_epochs(settings, data)
        torch.manual_seed(settings.data.seed)
        if old:
            _check_same_job(old, data, processes.world)
            reader = untrained_reader(old, processes.device)
        else:
            reader, inputs = prepare_reader(run, settings, data, start, processes.device)
        if start:
            load_weights(reader.network, read_tensors(start.weights)[0])
        if processes.is_first:
            stack.enter_context(locked(run.folder))
            if not old:
                create_run(run, settings, reader, inputs, data, name is None, processes.world)
        processes.gathered([])
        notice(
            f"Run {run.name}: {run.about['questions']:,} questions, "
            f"{run.about['parameters']:,} parameters, on {processes.device.type}."
        )
        firings = count_firings(reader.rules, settings.network, data.train)
        report_firings(firings, len(data.question_keys))
        if workers is None:
            workers = default_workers(processes.device)
        Loop(run, settings, reader, data, processes).finish(save_every, workers)
        if processes.is_first:
            if run.about["unnamed"]:
                run.make_default()
            run.checkpoint.unlink()
        processes.gathered([])
    return run.summary()


def _new_settings(
    workspace: Workspace, given: Mapping[str, object], parent: Run | None, on_gpu: bool
) -> Settings:
    if parent:
        theirs = Settings.of(parent.about["settings"]).flat()
        if str(Path(str(given.get("encoder"))).resolve()) == theirs["encoder"]:
            given = {**given, "encoder": theirs["encoder"]}
        for key in (key for key in SHAPE if given.get(key, theirs[key]) != theirs[key]):
            raise NsqaError(
                f"{parent.name} has {key} = {theirs[key]}, and --from cannot change that."
            )
        given = {key: value for key, value in theirs.items() if key not in OF_THE_DATA} | dict(
            given
        )
    network, data, _ = Settings.of(given)
    if network.adapter and Path(network.encoder).is_dir():  # the run needs it from any folder
        given = {**given, "encoder": str(Path(network.encoder).resolve())}
    datasets = [workspace.dataset(name, TRAIN) for name in data.dataset or [None]]
    return Settings.of({**given, "dataset": datasets}, on_gpu, workspace.vectors.exists())


def _unchanged(run: Run, given: Mapping[str, object]) -> Settings:
    settings = Settings.of(run.about["settings"])
    wanted = Settings.of(settings.flat() | dict(given)).flat()
    for key, value in settings.flat().items():
        if key == "rule" and "rule" in given and rule_text(str(wanted[key])) == run.about["rules"]:
            continue
        if wanted[key] != value:
            raise NsqaError(
                f"The run {run.name} has {key} = {value}, and --resume cannot change that. "
                "Leave the setting out, or start a new run."
            )
    return settings


def _check_own_epochs(settings: Settings, data: Selection) -> None:
    (own, *others), own_epochs = settings.data.dataset, settings.data.own_epochs
    if others and own_epochs >= settings.optimiser.epochs:
        raise NsqaError(f"No epoch is left for {', '.join(others)}. Lower --own-epochs.")
    if own_epochs and all(group.shards.about["dataset"] != own for group in data.train):
        raise NsqaError(f"No question of {own} is left for --own-epochs. Raise --fraction.")


def _check_same_job(run: Run, data: Selection, processes: int) -> None:
    if run.about["data"] != data.fingerprint:
        raise NsqaError(f"The shards changed after {run.name} began. Start a new run.")
    if (began_with := run.about["processes"]) != processes:
        raise NsqaError(f"{run.name} began with {began_with} processes. Resume it with as many.")
