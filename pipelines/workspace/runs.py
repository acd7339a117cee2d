"""A run's folder: its settings, weights and metrics."""

from pathlib import Path
from typing import Any, Self

from nsqa.errors import NsqaError
from nsqa.pipelines.training.settings import Settings
from nsqa.pipelines.workspace.paths import Workspace, checked
from nsqa.pipelines.workspace.storage import read_json, read_manifest, write_json


class Run:
    def __init__(self, workspace: Workspace, name: str) -> None:
        self.workspace, self.name = workspace, checked(name)
        self.folder = workspace.runs / name
        self.manifest = self.folder / "run.json"
        self.weights = self.folder / "model.safetensors"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.metrics = self.folder / "metrics.json"
        self.encoder = self.folder / "encoder"

    @classmethod
    def all(cls, workspace: Workspace) -> list[Self]:
        """The oldest first."""
        found = sorted(workspace.runs.glob("*/run.json"), key=lambda path: path.stat().st_mtime)
        return [cls(workspace, path.parent.name) for path in found]

    @classmethod
    def default(cls, workspace: Workspace) -> Self | None:
        name = read_json(_pointer(workspace), None)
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
        if name is None:
            taken = (path.name.removeprefix("run-") for path in workspace.runs.glob("run-*"))
            name = f"run-{max(map(int, filter(str.isdecimal, taken)), default=0) + 1:03}"
        return cls(workspace, name)

    @classmethod
    def to_resume(cls, workspace: Workspace, name: str | None) -> Self | None:
        """The run of that name, or else the last one started without a name."""
        runs = [r for r in cls.all(workspace) if (r.name == name if name else r.about["unnamed"])]
        return runs[-1] if runs else None

    @property
    def about(self) -> dict[str, Any]:
        return read_manifest(self.manifest, "Train again under another name.")

    @property
    def settings(self) -> Settings:
        return Settings.of(**self.about["settings"])

    @property
    def history(self) -> list[dict[str, Any]]:
        return read_json(self.metrics, [])

    @property
    def is_finished(self) -> bool:
        return len(self.history) == self.settings.epochs and not self.checkpoint.exists()

    def summary(self) -> dict[str, Any]:
        history = self.history
        best = best_epoch(history) if history else {}
        return {
            "run": self.name,
            "folder": str(self.folder),
            "questions": self.about["questions"],
            "parameters": self.about["parameters"],
            "epochs": len(history),
            "best_epoch": best.get("epoch"),
            "dev_exact_match": best.get("exact_match"),
            "dev_f1": best.get("f1"),
            "seconds": history[-1]["seconds"] if history else 0,
        }

    def make_default(self) -> None:
        write_json(_pointer(self.workspace), self.name)


def _pointer(workspace: Workspace) -> Path:
    return workspace.runs / ".default"


def best_epoch(history: list[dict[str, Any]]) -> dict[str, Any]:
    """By dev F1; among equals, and with nothing to score on, the last."""
    return max(reversed(history), key=lambda epoch: epoch.get("f1", 0))
