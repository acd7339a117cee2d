"""Starting a run, or taking one up again."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from nsqa.errors import NsqaError
from nsqa.files import read_settings_text
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.model.logic.rules import BUILT_IN
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.reading.lengths import length_shift
from nsqa.pipelines.reading.loading import new_reader, vectors_of
from nsqa.pipelines.reading.reader import Reader
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.loop import Loop
from nsqa.pipelines.training.processes import joined
from nsqa.pipelines.training.selection import Group, Selection, select
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.workspace.paths import TRAIN, Workspace
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.storage import locked, write_manifest

CUDA_WORKERS = 2


def train(
    workspace: Workspace,
    name: str | None = None,
    resume: bool = False,
    device: str = "auto",
    workers: int | None = None,
    save_every: float = 30,
    **given: Any,
) -> dict[str, Any]:
    """Train a reader with the `Settings` that are given, and describe the run."""
    old = Run.to_resume(workspace, name) if resume else None
    if old:
        settings = _unchanged(old, given)
        if old.is_finished:
            notice(f"The run {old.name} is already finished.")
            return old.summary()
        rules, vectors = old.about["rules"], vectors_of(old)
    else:
        if resume:
            notice("There is no run to resume, so a new one starts.")
        settings = Settings.of(**given)
        names = [workspace.dataset(dataset, TRAIN) for dataset in settings.dataset or [None]]
        settings = replace(settings, dataset=tuple(names))
        rules, vectors = _rule_text(settings.rule), _vectors(workspace, settings)

    with joined(device) as processes, ExitStack() as stack:
        run = Run(workspace, processes.gathered([(old or Run.new(workspace, name)).name])[0])
        data = select(workspace, settings)
        _check_own_epochs(settings, data)
        made = data.train[0].shards
        if settings.variants and made.about["variants"] and vectors and not made.about["vectors"]:
            notice(f"The variants were made without the vectors, which improve them. {made.mend}")
        torch.manual_seed(settings.seed)
        reader = new_reader(run.name, settings, rules, vectors, run.encoder if old else None)
        named = {name for rule in reader.rules.rules for name in rule.names}
        if hidden := sorted(named & set(RELATIONS) - set(settings.relations)):
            raise NsqaError(
                f"The rules use {', '.join(hidden)}, which this run hides. Add that to --relations."
            )
        reader.abstains = data.has_unanswerable
        if settings.length_shift:
            reader.length_shift = length_shift(_answers(data.train), _answers(data.dev))
        if old:
            _check_same_job(old, data, processes.world)
        if processes.is_first:
            stack.enter_context(locked(run.folder))
            if not old:
                about = {"rules": rules, "unnamed": name is None, "processes": processes.world}
                _create(run, settings, reader, data, vectors=vectors and vectors.about, **about)
        processes.gathered([])
        notice(
            f"Run {run.name}: {run.about['questions']:,} questions, "
            f"{run.about['parameters']:,} parameters, on {processes.device.type}."
        )
        if workers is None:
            workers = CUDA_WORKERS * (processes.device.type == "cuda")
        Loop(run, reader, data, processes).finish(save_every, workers)
        if processes.is_first:
            if run.about["unnamed"]:
                run.make_default()
            run.checkpoint.unlink()
        processes.gathered([])
    return run.summary()


def _check_own_epochs(settings: Settings, data: Selection) -> None:
    own, *others = settings.dataset
    if others and settings.own_epochs >= settings.epochs:
        raise NsqaError(f"No epoch is left for {', '.join(others)}. Lower --own-epochs.")
    if settings.own_epochs and all(group.shards.about["dataset"] != own for group in data.train):
        raise NsqaError(f"No question of {own} is left for --own-epochs. Raise --fraction.")


def _rule_text(rule: str) -> str:
    if rule.lower() in BUILT_IN:
        return BUILT_IN[rule.lower()]
    if not Path(rule).is_file():
        raise NsqaError(f"The rule {rule!r} is not one of {', '.join(BUILT_IN)}, nor a file.")
    text = read_settings_text(Path(rule))
    if not any("->" in line.partition("#")[0].replace("<->", "") for line in text.splitlines()):
        raise NsqaError(f"{rule} has no rule such as `related -> aligned @ 2`. Add one.")
    return text


def _vectors(workspace: Workspace, settings: Settings) -> Vectors | None:
    if settings.encoder:
        return None
    if settings.rule.lower() == "none" and settings.flags:
        notice("The links still reach the network as flags. For plain BiDAF, add --no-flags.")
    if not (vectors := Vectors.of(workspace)):
        notice(
            "There are no word vectors, so words are learnt from scratch. For a better reader, "
            "first run `nsqa data fetch glove` or `nsqa data vectors PATH`."
        )
    return vectors


def _answers(groups: list[Group]) -> Iterator[str]:
    for group in groups:
        for answers in group.read(columns=["answers"])["answers"].to_pylist():
            yield from (answer["text"] for answer in answers)


def _unchanged(run: Run, given: dict[str, Any]) -> Settings:
    settings = run.settings
    wanted = asdict(Settings.of(**asdict(settings) | given))
    for key, value in asdict(settings).items():
        if key == "rule" and "rule" in given and _rule_text(given["rule"]) == run.about["rules"]:
            continue
        if wanted[key] != value:
            raise NsqaError(
                f"The run {run.name} has {key} = {value}, and --resume cannot change that. "
                "Leave the setting out, or start a new run."
            )
    return settings


def _check_same_job(run: Run, data: Selection, processes: int) -> None:
    if run.about["data"] != data.fingerprint:
        raise NsqaError(f"The shards changed after {run.name} began. Start a new run.")
    if (began_with := run.about["processes"]) != processes:
        raise NsqaError(f"{run.name} began with {began_with} processes. Resume it with as many.")


def _create(run: Run, settings: Settings, reader: Reader, data: Selection, **about: Any) -> None:
    if run.manifest.exists() or run.weights.exists():
        raise NsqaError(f"The run {run.name} exists. Add --resume, or choose another --run.")
    run.folder.mkdir(exist_ok=True)
    # With its own copy of the rules, the settings file repeats the run whatever else is edited.
    has_file = settings.rule.lower() not in BUILT_IN
    repeatable = replace(settings, rule="rules.txt") if has_file else settings
    (run.folder / "rules.txt").write_text(about["rules"], encoding="utf-8")
    (run.folder / "settings.toml").write_text(repeatable.toml(), encoding="utf-8")
    if settings.encoder:
        from nsqa.pipelines.reading.pieces import save_encoder

        save_encoder(reader, run.encoder)
    write_manifest(
        run.manifest,
        settings=asdict(settings),
        data=data.fingerprint,
        questions=sum(len(group.rows) for group in data.train),
        parameters=sum(parameter.numel() for parameter in reader.network.parameters()),
        abstains=reader.abstains,
        length_shift=reader.length_shift,
        words_version=WORDS_VERSION,
        relations=RELATIONS,
        **about,
    )
