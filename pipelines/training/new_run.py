"""A new run: its reader, what the training data says about answers, and its folder."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from nsqa.errors import NsqaError
from nsqa.files import read_settings_text
from nsqa.kg.relations import RELATIONS, WORDS_VERSION
from nsqa.model.logic.rules import BUILT_IN
from nsqa.model.readers.example import GoldAnswer
from nsqa.model.readers.lengths import length_shift
from nsqa.model.readers.reader import LONGEST_ANSWER, Decoding, Reader
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.evaluation.evaluate import trained_keys
from nsqa.pipelines.readers.loading import check_frozen, new_reader
from nsqa.pipelines.terminal import notice
from nsqa.pipelines.training.selection import Group, Selection
from nsqa.pipelines.training.settings import Settings, as_toml
from nsqa.pipelines.workspace.manifests import FORMAT, RunManifest, VectorsManifest, write_manifest
from nsqa.pipelines.workspace.runs import Run
from nsqa.pipelines.workspace.storage import file_checksum


class ReaderInputs(NamedTuple):
    """What a reader was built from, besides its settings."""

    rules: str
    vectors: VectorsManifest | None
    parent: Run | None  # the run whose weights it begins with


def rule_text(rule: str) -> str:
    """The rules that --rule names: built in, or in a file."""
    if rule.lower() in BUILT_IN:
        return BUILT_IN[rule.lower()]
    if not Path(rule).is_file():
        raise NsqaError(f"The rule {rule!r} is not one of {', '.join(BUILT_IN)}, nor a file.")
    text = read_settings_text(Path(rule))
    if not any("->" in line.partition("#")[0].replace("<->", "") for line in text.splitlines()):
        raise NsqaError(f"{rule} has no rule such as `related -> aligned @ 2`. Add one.")
    return text


def prepare_reader(
    run: Run, settings: Settings, data: Selection, parent: Run | None, device: torch.device
) -> tuple[Reader, ReaderInputs]:
    """An untrained reader for these settings and data."""
    if parent:
        parent.check()
        is_inherited = settings.network.rule == parent.network_settings.rule
        rules = parent.about["rules"] if is_inherited else rule_text(settings.network.rule)
        vectors = parent.about["vectors"] and Vectors.stored(run.workspace, parent.about["vectors"])
    else:
        rules = rule_text(settings.network.rule)
        vectors = None if settings.network.encoder else _vectors(run, settings, data)
    reader = new_reader(
        run.name, settings.network, rules, vectors, parent.encoder if parent else None, device
    )
    if parent:
        check_frozen(reader, parent.about.get("frozen"))
    named = {name for rule in reader.rules.rules for name in rule.names}
    if hidden := sorted(named & set(RELATIONS) - set(settings.network.relations)):
        raise NsqaError(
            f"The rules use {', '.join(hidden)}, which this run hides. Add that to --relations."
        )
    taught, wanted = _answers(data.train), _answers(data.dev)
    longest = max([LONGEST_ANSWER, *(a["last_token"] - a["first_token"] + 1 for a in taught)])
    shift = length_shift((a["text"] for a in taught), (a["text"] for a in wanted))
    reader.decoding = Decoding(longest, data.has_unanswerable, shift * settings.data.length_shift)
    return reader, ReaderInputs(rules, vectors.about if vectors else None, parent)


def _vectors(run: Run, settings: Settings, data: Selection) -> Vectors | None:
    if settings.network.rule.lower() == "none" and settings.network.flags:
        notice("The links still reach the network as flags. For plain BiDAF, add --no-flags.")
    made = data.train[0].shards
    if not (vectors := Vectors.of(run.workspace)):
        notice(
            "There are no word vectors, so words are learnt from scratch. For a better reader, "
            "first run `nsqa data fetch glove` or `nsqa data vectors PATH`."
        )
    elif settings.data.variants and made.about["variants"] and not made.about["vectors"]:
        notice(f"The variants were made without the vectors, which improve them. {made.mend}")
    return vectors


def _answers(groups: list[Group]) -> list[GoldAnswer]:
    columns = (group.read(columns=["answers"])["answers"] for group in groups)
    return [
        answer for column in columns for answer in column.combine_chunks().flatten().to_pylist()
    ]


def create_run(
    run: Run,
    settings: Settings,
    reader: Reader,
    inputs: ReaderInputs,
    data: Selection,
    is_unnamed: bool,
    processes: int,
) -> None:
    """Write all that the run keeps besides its weights, the manifest last."""
    if run.manifest.exists() or run.weights.exists():
        raise NsqaError(f"The run {run.name} exists. Add --resume, or choose another --run.")
    run.folder.mkdir(exist_ok=True)
    # With its own copy of the rules, the settings file repeats the run whatever else is edited.
    own_rules = {} if settings.network.rule.lower() in BUILT_IN else {"rule": "rules.txt"}
    (run.folder / "rules.txt").write_text(inputs.rules, encoding="utf-8")
    (run.folder / "settings.toml").write_text(as_toml({**settings.flat(), **own_rules}), "utf-8")
    reader.save_shape(run.encoder)
    inherited = trained_keys([inputs.parent] if inputs.parent else [])
    np.save(run.trained_keys, np.concatenate((data.question_keys, inherited)))
    fixed = [run.trained_keys, *run.encoder.glob("*")]
    about = RunManifest(
        format=FORMAT,
        settings=settings.flat(),
        data=data.fingerprint,
        graph=data.train[0].shards.about["graph"],
        parent=inputs.parent.name if inputs.parent else None,
        frozen=reader.frozen,
        questions=len(data.question_keys),
        parameters=sum(
            parameter.numel()
            for parameter in reader.network.parameters()
            if parameter.requires_grad
        ),
        abstains=reader.decoding.abstains,
        length_shift=list(reader.decoding.length_shift),
        longest_answer=reader.decoding.longest_answer,
        words_version=WORDS_VERSION,
        relations=list(RELATIONS),
        vectors=inputs.vectors,
        rules=inputs.rules,
        unnamed=is_unnamed,
        processes=processes,
        files={path.relative_to(run.folder).as_posix(): file_checksum(path) for path in fixed},
    )
    write_manifest(run.manifest, about)
