"""Making the reader that `ask` uses: its data, its run, its ranker and its calibration."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from nsqa.errors import NsqaError
from nsqa.pipelines.asking import calibration
from nsqa.pipelines.datasets.add import PAPER_NEGATIVES, add_dataset, store_splits
from nsqa.pipelines.datasets.fetch import downloaded
from nsqa.pipelines.datasets.formats import read_questions
from nsqa.pipelines.datasets.paper_rows import paper_rows
from nsqa.pipelines.datasets.qasper import AnnotatedPaper, is_qasper, read_qasper
from nsqa.pipelines.datasets.questions import Question
from nsqa.pipelines.features.make import make_features
from nsqa.pipelines.readers.folders import save_reader
from nsqa.pipelines.readers.loading import trained_reader
from nsqa.pipelines.reproduction.calibrating import fit_calibration, run_trials
from nsqa.pipelines.reproduction.ranking import fit_ranker
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.train import train
from nsqa.pipelines.workspace.manifests import write_manifest
from nsqa.pipelines.workspace.paths import DEV, TRAIN, Workspace
from nsqa.pipelines.workspace.runs import Run, RunSummary
from nsqa.pipelines.workspace.storage import file_checksum, fingerprint, hash64, locked, replacing

HELD_OUT = 7  # one paper in this many
DATASETS = ("qasper", "squad", "scholarlyread")


class Retrained(TypedDict):
    """The new reader's folder, and its run."""

    folder: str
    run: RunSummary


def retrain(
    workspace: Workspace,
    folder: Path,
    qasper: Sequence[Path] = (),
    squad: Path | None = None,
    scholarlyread: Path | None = None,
) -> Retrained:
    """Make a reader in `folder`, from the workspace's graph. Data that is not named is fetched."""
    matcher = workspace.matcher()
    qasper = qasper or [downloaded(workspace, "qasper")]
    squad = squad or downloaded(workspace, "squad-train")
    scholarlyread = scholarlyread or downloaded(workspace, "scholarlyread")
    inputs = [file_checksum(file) for file in (workspace.graph_file, *qasper, squad, scholarlyread)]
    # A workspace of its own for these inputs, so that a stopped call can go on.
    home = Workspace(workspace.home / "retrain" / fingerprint(inputs))
    with locked(home.home):
        with replacing(home.graph_file) as partial:
            shutil.copyfile(workspace.graph_file, partial)
        papers = split_papers(qasper)
        run = _train(home, papers, qasper[0], squad, scholarlyread)

    notice("Fitting the ranker and the score")
    ranker = fit_ranker(papers[TRAIN], matcher)
    off_topic = [entry for entry in read_questions(squad) if isinstance(entry, Question)]
    trials = run_trials(trained_reader(run), ranker, matcher, papers[DEV], off_topic)
    ranker.save(folder)
    write_manifest(folder / calibration.FILE, fit_calibration(trials))
    save_reader(run, folder)
    return Retrained(folder=str(folder), run=run.summary())


def split_papers(files: Sequence[Path]) -> dict[str, list[AnnotatedPaper]]:
    """The papers to train on, and those held out by their names."""
    for file in (file for file in files if not is_qasper(file)):
        raise NsqaError(
            f"{file} is in neither of QASPER's layouts. Leave out --qasper to fetch it."
        )
    papers = [paper for file in files for listed in read_qasper(file).values() for paper in listed]
    held_out = [paper for paper in papers if not hash64(paper.name) % HELD_OUT]
    if not 0 < len(held_out) < len(papers):
        raise NsqaError("There are too few papers to hold some out. Name more QASPER files.")
    return {TRAIN: [paper for paper in papers if hash64(paper.name) % HELD_OUT], DEV: held_out}


def _train(
    home: Workspace,
    papers: dict[str, list[AnnotatedPaper]],
    qasper: Path,
    squad: Path,
    scholarlyread: Path,
) -> Run:
    """Import the data, make its shards and train; or go on from an earlier call's checkpoint."""
    run = Run(home, "reader")
    if not run.manifest.exists():
        rows = {split: paper_rows(listed, PAPER_NEGATIVES) for split, listed in papers.items()}
        store_splits(home, "qasper", rows, qasper)
        add_dataset(home, "squad", squad, TRAIN, negatives=1)
        add_dataset(home, "scholarlyread", scholarlyread, negatives=1)
        make_features(home, DEV, "qasper")
        for dataset in DATASETS:
            make_features(home, TRAIN, dataset, variants=0)
    train(home, {"preset": "ask", "dataset": DATASETS}, run.name, resume=run.manifest.exists())
    return run
