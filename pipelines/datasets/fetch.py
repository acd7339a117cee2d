"""The public inputs that nsqa can download and import."""

import os
from pathlib import Path

from nsqa.pipelines.datasets.download import Download, download
from nsqa.pipelines.workspace.manifests import GraphSummary, SplitManifest, VectorsManifest
from nsqa.pipelines.workspace.paths import Workspace

_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_QASPER = "https://qasper-dataset.s3.us-west-2.amazonaws.com"
DOWNLOADS = {
    "conceptnet": Download(
        "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz",
        "accd65fe94038584295574ddc26e1500c1919c8c4532bf771811cafd0948af7e",
        "nsqa kg build --dump {}",
    ),
    "scholarlyread": Download(
        "https://raw.githubusercontent.com/92komal/Neuro-Symbolic-QA-Model-on-Scholarly-Articles/"
        "67a3fe6d89208014edd643288454eabea90158cc/Data.zip",
        "227ca4380f254a5bfa400017ba58d73170f544d7f6577e8acc93cf1f89c85559",
        "nsqa data add scholarlyread {}",
    ),
    "squad-train": Download(
        f"{_SQUAD}/train-v1.1.json",
        "3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955",
        "nsqa data add squad {} --split train",
    ),
    "squad-dev": Download(
        f"{_SQUAD}/dev-v1.1.json",
        "95aa6a52d5d6a735563366753ca50492a658031da74f301ac5238b03966972c9",
        "nsqa data add squad {} --split dev",
    ),
    "qasper": Download(
        f"{_QASPER}/qasper-train-dev-v0.3.tgz",
        "a28fdf966db827bcee3d873107d6b6669864fb7ca8fbf73a192f5e39191bdb5a",
        "nsqa data add qasper {}",
    ),
    "qasper-test": Download(
        f"{_QASPER}/qasper-test-and-evaluator-v0.3.tgz",
        "72a52a41193e2838b8074f80ac074b94f956b84886c36a61c58a7df4171bdd72",
        "nsqa data add qasper {}",
    ),
    "glove": Download(
        "https://downloads.cs.stanford.edu/nlp/data/glove.840B.300d.zip",
        "c06db255e65095393609f19a4cfca20bf3a71e20cc53e892aafa490347e3849f",
        "nsqa data vectors {}",
    ),
    # NLTK's copy, at a commit, since its branch moves.
    "wordnet": Download(
        "https://raw.githubusercontent.com/nltk/nltk_data/"
        "96f9b3252457a2b97e52aec64c3dfceeb5c312d5/packages/corpora/wordnet.zip",
        "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59",
        "nsqa kg build --wordnet {}",
    ),
}


def fetch(
    workspace: Workspace, name: str
) -> GraphSummary | VectorsManifest | dict[str, SplitManifest]:
    """Download and import one input; return what the import reports."""
    if name == "glove":
        from nsqa.pipelines.datasets.vector_import import import_vectors

        return import_vectors(workspace, str(downloaded(workspace, name)))
    if name in ("conceptnet", "wordnet"):
        from nsqa.pipelines.graphs.build import build_graph

        path = downloaded(workspace, name)
        return (
            build_graph(workspace, path)
            if name == "conceptnet"
            else build_graph(workspace, wordnet=path)
        )
    return fetch_questions(workspace, name)


def fetch_questions(workspace: Workspace, name: str) -> dict[str, SplitManifest]:
    """Download and import a data set's splits."""
    from nsqa.pipelines.datasets.add import add_dataset

    if name == "squad":
        files = {split: downloaded(workspace, f"squad-{split}") for split in ("train", "dev")}
        return {s: add_dataset(workspace, name, path, s)[s] for s, path in files.items()}
    splits = add_dataset(workspace, name, downloaded(workspace, name))
    if name == "qasper":
        splits |= add_dataset(workspace, name, downloaded(workspace, "qasper-test"))
    return splits


def downloaded(workspace: Workspace, name: str) -> Path:
    """One of the DOWNLOADS, from NSQA_MIRROR if that is set."""
    wanted = DOWNLOADS[name]
    if mirror := os.environ.get("NSQA_MIRROR"):
        wanted = wanted._replace(url=f"{mirror.rstrip('/')}/{wanted.name}")
    return download(wanted, workspace.downloads)
