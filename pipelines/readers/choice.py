"""Which reader answers: the one policy of `ask`, `Papers` and `serve`."""

import torch

from nsqa.errors import NsqaError
from nsqa.model.devices import best_device
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.readers.folders import OWN, folder_reader, reader_folder
from nsqa.pipelines.readers.loading import pretrained_reader, trained_reader
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run

TINY_ROBERTA = "deepset/tinyroberta-squad2"
DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
DEFAULTS = (OWN, DISTILBERT)  # the better one first


def choose_reader(
    workspace: Workspace, run: str | None = None, model: str | None = None, device: str = "auto"
) -> Reader:
    """The run or model that is named; else the first default that loads, or the default run."""
    if run and model:
        raise NsqaError("Choose one reader: --run or --reader.")
    place = best_device(device)
    if run:
        reader = trained_reader(Run.trained(workspace, run), place)
    else:
        reader = _named_reader(model, place) if model else _default_reader(workspace, place)
    notice(f"Reader: {reader.name}")
    return reader


def _named_reader(name: str, device: torch.device) -> Reader:
    folder = reader_folder(name)
    return folder_reader(name, folder, device) if folder else pretrained_reader(name, device)


def _default_reader(workspace: Workspace, device: torch.device) -> Reader:
    failures = []
    for model in DEFAULTS:
        try:
            reader = _named_reader(model, device)
            break
        except NsqaError as error:
            failures.append(error)
    else:
        if not (run := Run.default(workspace)):
            raise failures[0]
        reader = trained_reader(run, device)
    if failures:
        notice(f"The default reader reads whole papers better than {reader.name}. {failures[0]}")
    return reader
