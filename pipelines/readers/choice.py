"""Which reader answers: the one policy of `ask`, `Papers` and `serve`."""

from nsqa.errors import NsqaError
from nsqa.model.readers.reader import Reader
from nsqa.pipelines.readers.loading import pretrained_reader, trained_reader
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run

TINY_ROBERTA = "deepset/tinyroberta-squad2"
DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
PRETRAINED = (TINY_ROBERTA, DISTILBERT)  # the better one first


def choose_reader(workspace: Workspace, run: str | None = None, model: str | None = None) -> Reader:
    """The run or model that is named; else a pretrained model; failing those, the default run."""
    if run and model:
        raise NsqaError("Choose one reader: --run or --reader.")
    if run:
        reader = trained_reader(Run.trained(workspace, run))
    else:
        reader = pretrained_reader(model) if model else _default_reader(workspace)
    notice(f"Reader: {reader.name}")
    return reader


def _default_reader(workspace: Workspace) -> Reader:
    failures = []
    for model in PRETRAINED:
        try:
            reader = pretrained_reader(model)
            break
        except NsqaError as error:
            failures.append(error)
    else:
        if not (run := Run.default(workspace)):
            raise failures[0]
        reader = trained_reader(run)
    if failures:
        notice(f"{PRETRAINED[0]} reads whole papers better than {reader.name}. {failures[0]}")
    return reader
