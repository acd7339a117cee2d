"""A reader as a folder that needs no workspace: an exported run, or nsqa's own reader."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import TypedDict

import torch

from nsqa.errors import NsqaError
from nsqa.model.readers.reader import Decoding, Reader
from nsqa.pipelines.datasets.vectors import KEYS, TABLE, Vectors
from nsqa.pipelines.readers.loading import (
    check_frozen,
    decoding_of,
    new_reader,
    untrained_reader,
    with_weights,
)
from nsqa.pipelines.readers.tensors import read_tensors, write_tensors
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.workspace import manifests
from nsqa.pipelines.workspace.manifests import FORMAT, Manifest, read_manifest, write_manifest
from nsqa.pipelines.workspace.paths import Workspace
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.settings import UNSTORED, NetworkSettings, settings_from
from nsqa.pipelines.workspace.storage import replacing_folder

OWN = "nsqa"  # the name of the reader in SHIPPED
SHIPPED = Path(__file__).with_name("default")
MANIFEST, WEIGHTS, VECTORS, ENCODER = "reader.json", "weights.safetensors", "vectors", "encoder"


class ReaderManifest(Manifest):
    """What builds the network that the weights go into, and how it answers."""

    settings: dict[str, object]
    rules: str
    frozen: str
    has_vectors: bool
    longest_answer: int
    abstains: bool
    length_shift: list[float]


class Exported(TypedDict):
    """An exported run's folder, and whether the graph went with it."""

    run: str
    folder: str
    has_graph: bool


def reader_folder(name: str) -> Path | None:
    """The folder of such a reader, if the name is of one."""
    folder = SHIPPED if name == OWN else Path(name)
    return folder if (folder / MANIFEST).is_file() else None


def graph_home(workspace: Workspace, reader: str | None) -> Workspace:
    """Whose graph links the texts: the workspace's or, if it has none, the reader's own."""
    folder = reader_folder(reader or OWN)
    if not folder or not (own := Workspace(folder)).graph_file.exists():
        return workspace
    if not (ours := workspace.graph_stats()) or not workspace.graph_file.exists():
        return own
    if (theirs := own.graph_stats()) and theirs["fingerprint"] != ours["fingerprint"]:
        notice(f"Using the graph in {workspace.home}. For the reader's own, add --home {folder}.")
    return workspace


def folder_reader(name: str, folder: Path, device: torch.device) -> Reader:
    """The reader in a folder."""
    about = read_manifest(ReaderManifest, folder / MANIFEST, "Copy the reader's folder again.")
    settings = settings_from(NetworkSettings, UNSTORED | about["settings"])
    vectors = Vectors(folder / VECTORS).checked() if about["has_vectors"] else None
    if (folder / ENCODER).exists():
        settings = replace(settings, encoder=str(folder / ENCODER))
    reader = new_reader(
        name, settings, about["rules"], vectors, folder / ENCODER, device, only_answers=True
    )
    check_frozen(reader, about["frozen"])
    reader.decoding = Decoding(about["longest_answer"], about["abstains"], about["length_shift"])
    return with_weights(reader, folder / WEIGHTS, device)


def export_run(workspace: Workspace, name: str, folder: Path) -> Exported:
    """Write a run, with its vectors and the graph, as a folder for `--reader`."""
    run = Run.trained(workspace, name)
    if folder.exists() and any(folder.iterdir()):
        raise NsqaError(f"{folder} is not empty. Name a new folder.")
    if (stats := workspace.graph_stats()) and run.about.get("graph") not in (
        None,
        stats["fingerprint"],
    ):
        notice(f"The graph has changed since {run.name} was trained. Today's goes with it.")
    with replacing_folder(folder.resolve(), "export") as partial:
        save_reader(run, partial)
        if has_graph := workspace.graph_file.exists():
            shutil.copyfile(workspace.graph_file, Workspace(partial).graph_file)
    return Exported(run=run.name, folder=str(folder), has_graph=has_graph)


def save_reader(run: Run, folder: Path) -> None:
    """Write what builds a run's reader. An adapter is kept in half precision, and small."""
    untrained_reader(run)  # refuses a run that could not answer
    settings, weights = run.network_settings, read_tensors(run.weights)[0]
    write_tensors(
        folder / WEIGHTS, {k: w.half() if settings.adapter else w for k, w in weights.items()}
    )
    if settings.encoder and not settings.adapter:
        shutil.copytree(run.encoder, folder / ENCODER, dirs_exist_ok=True)
    elif settings.encoder and Path(settings.encoder).is_dir():  # nobody else can download it
        shutil.copytree(settings.encoder, folder / ENCODER, dirs_exist_ok=True)
    if wanted := run.about["vectors"]:
        (folder / VECTORS).mkdir(exist_ok=True)
        source = Vectors.stored(run.workspace, wanted).folder
        for file in (TABLE, KEYS, manifests.MANIFEST):
            shutil.copyfile(source / file, folder / VECTORS / file)
    longest, abstains, shift = decoding_of(run)
    about = ReaderManifest(
        format=FORMAT,
        settings=asdict(settings),
        rules=run.about["rules"],
        frozen=run.about.get("frozen", ""),
        has_vectors=bool(wanted),
        longest_answer=longest,
        abstains=abstains,
        length_shift=list(shift),
    )
    write_manifest(folder / MANIFEST, about)
