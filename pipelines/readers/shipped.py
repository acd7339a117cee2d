"""A reader as a small folder: an adapter over a model on the hub. nsqa's own is one."""

from dataclasses import asdict
from pathlib import Path

from nsqa.model.readers.reader import LONGEST_ANSWER, Decoding, Reader
from nsqa.pipelines.readers.loading import new_reader, with_weights
from nsqa.pipelines.readers.tensors import read_tensors, write_tensors
from nsqa.pipelines.workspace.manifests import FORMAT, Manifest, read_manifest, write_manifest
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.settings import NetworkSettings, settings_from

OWN = "nsqa"  # the name of the reader in SHIPPED
SHIPPED = Path(__file__).with_name("default")
MANIFEST, ADAPTER = "reader.json", "adapter.safetensors"


class ReaderManifest(Manifest):
    """What builds the network that the adapter's weights go into."""

    settings: dict[str, object]
    rules: str
    longest_answer: int


def reader_folder(name: str) -> Path | None:
    """The folder of such a reader, if the name is of one."""
    folder = SHIPPED if name == OWN else Path(name)
    return folder if (folder / MANIFEST).is_file() else None


def folder_reader(name: str, folder: Path) -> Reader:
    """The reader in a folder."""
    about = read_manifest(ReaderManifest, folder / MANIFEST, "Copy the reader's folder again.")
    reader = new_reader(name, settings_from(NetworkSettings, about["settings"]), about["rules"])
    reader.decoding = Decoding(about["longest_answer"], abstains=True)
    return with_weights(reader, folder / ADAPTER)


def save_adapter(run: Run, folder: Path) -> None:
    """Write a run's adapter, in half precision, with what builds its network."""
    weights = read_tensors(run.weights)[0]
    write_tensors(folder / ADAPTER, {name: weight.half() for name, weight in weights.items()})
    about = ReaderManifest(
        format=FORMAT,
        settings=asdict(run.network_settings),
        rules=run.about["rules"],
        longest_answer=run.about.get("longest_answer", LONGEST_ANSWER),
    )
    write_manifest(folder / MANIFEST, about)
