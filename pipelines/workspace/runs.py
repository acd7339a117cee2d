"""A run's folder: its settings, weights and metrics."""

from pathlib import Path
from typing import NotRequired, Self, TypedDict, cast

from nsqa.errors import NsqaError
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.pipelines.workspace.manifests import RunManifest, fits, read_manifest
from nsqa.pipelines.workspace.paths import NAME, Workspace, checked
from nsqa.pipelines.workspace.settings import UNSTORED, NetworkSettings, settings_from
from nsqa.pipelines.workspace.storage import file_checksum, read_json, write_json


class EpochMetrics(TypedDict):
    """An entry of metrics.json. The scores are on dev questions, if there are any."""

    epoch: int
    loss: float
    seconds: float
    exact_match: NotRequired[float]
    f1: NotRequired[float]
    questions: NotRequired[int]


class RunSummary(TypedDict):
    """How far a run has come, and its best epoch's scores."""

    run: str
    folder: str
    questions: int
    parameters: int
    epochs: int
    best_epoch: int | None
    dev_exact_match: float | None
    dev_f1: float | None
    seconds: float
    graph: str | None


class Run:
    """A run's folder, which need not exist yet."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, checked(name)
        self.folder = workspace.runs / name
        self.manifest = self.folder / "run.json"
        self.weights = self.folder / "model.safetensors"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.metrics = self.folder / "metrics.json"
        self.encoder = self.folder / "encoder"
        self.trained_keys = self.folder / "trained_on.npy"  # each question's `question_key`

    @classmethod
    def all(cls, workspace: Workspace) -> list[Self]:
        """The oldest first."""
        found = sorted(workspace.runs.glob("*/run.json"), key=lambda path: path.stat().st_mtime)
        return [
            cls(workspace, path.parent.name) for path in found if NAME.fullmatch(path.parent.name)
        ]

    @classmethod
    def default(cls, workspace: Workspace) -> Self | None:
        """The last run that was finished without a name."""
        name = read_json(_pointer(workspace), "")
        run = cls(workspace, name) if name else None
        return run if run and run.weights.exists() else None

    @classmethod
    def trained(cls, workspace: Workspace, name: str | None) -> Self:
        """The run of that name, or else the default run."""
        run = cls(workspace, name) if name else cls.default(workspace)
        if run and run.weights.exists():
            return run
        if run and run.manifest.exists():
            raise NsqaError(f"{name} has no weights yet. Run `nsqa train --resume --run {name}`.")
        others = ", ".join(run.name for run in cls.all(workspace))
        raise NsqaError(
            f"There is no {f'run {name!r}' if name else 'default run'} in {workspace.home}. "
            f"Run `nsqa train`{f', or choose with --run: {others}' if others else ''}."
        )

    @classmethod
    def new(cls, workspace: Workspace, name: str | None) -> Self:
        """The run of that name, or else the next numbered one."""
        if name is None:
            taken = (path.name.split("-")[1] for path in workspace.runs.glob("run-*"))
            name = f"run-{max(map(int, filter(str.isdecimal, taken)), default=0) + 1:03}"
        return cls(workspace, name)

    @classmethod
    def to_resume(cls, workspace: Workspace, name: str | None) -> Self | None:
        """The run of that name, or else the last one started without a name."""
        runs = reversed(cls.all(workspace))
        return next((r for r in runs if (r.name == name if name else r.about["unnamed"])), None)

    @property
    def about(self) -> RunManifest:
        """The run's manifest."""
        about = read_manifest(RunManifest, self.manifest, "Copy it again, or delete the run.")
        return {**about, "settings": UNSTORED | about["settings"]}

    @property
    def network_settings(self) -> NetworkSettings:
        """The settings that its reader is built from."""
        return settings_from(NetworkSettings, self.about["settings"])

    @property
    def datasets(self) -> list[str]:
        """The data sets that it trains on; the first chose its checkpoint."""
        if not (names := self.about["settings"].get("dataset")) or not fits(names, list[str]):
            raise NsqaError(f"{self.manifest} is damaged. Copy it again, or delete the run.")
        return cast(list[str], names)

    @property
    def history(self) -> list[EpochMetrics]:
        """The metrics of each finished epoch."""
        if not fits(history := read_json(self.metrics, list[EpochMetrics]()), list[EpochMetrics]):
            raise NsqaError(f"{self.metrics} is damaged. Copy it again, or delete it.")
        return history

    @property
    def is_finished(self) -> bool:
        """Whether all its epochs are done."""
        epochs = self.about["settings"].get("epochs")
        return len(self.history) == epochs and not self.checkpoint.exists()

    def check(self) -> None:
        """Refuse a run that a later nsqa made, or whose fixed files have changed."""
        about = self.about
        if about["words_version"] > WORDS_VERSION or tuple(about["relations"]) != RELATIONS:
            raise NsqaError(f"The run {self.name} needs a newer nsqa.")
        for name, checksum in about.get("files", {}).items():
            if not (path := self.folder / name).is_file() or file_checksum(path) != checksum:
                raise NsqaError(f"{path} is missing or damaged. Copy it again, or train anew.")

    def summary(self) -> RunSummary:
        """What `train` and `data list` report of it."""
        history = self.history
        best = best_epoch(history) if history else None
        return RunSummary(
            run=self.name,
            folder=str(self.folder),
            questions=self.about["questions"],
            parameters=self.about["parameters"],
            epochs=len(history),
            best_epoch=best["epoch"] if best else None,
            dev_exact_match=best.get("exact_match") if best else None,
            dev_f1=best.get("f1") if best else None,
            seconds=history[-1]["seconds"] if history else 0,
            graph=self.about.get("graph"),
        )

    def make_default(self) -> None:
        """Make it the run that commands use when none is named."""
        write_json(_pointer(self.workspace), self.name)


def _pointer(workspace: Workspace) -> Path:
    return workspace.runs / ".default"


def best_epoch(history: list[EpochMetrics]) -> EpochMetrics:
    """By dev F1; among equals, and with nothing to score on, the last."""
    return max(reversed(history), key=lambda epoch: epoch.get("f1", 0))
